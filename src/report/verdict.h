/* How well one state of a flow is resolved: the figures, and the verdict on them. docs/resolution.md has the
 * definitions and the limits. */
#ifndef WH_REPORT_VERDICT_H
#define WH_REPORT_VERDICT_H

#include "report/curves.h"
#include <stdio.h>

enum { WH_WORST_ELEMENTS = 5 };
#define WH_MOST_RANS_Y_PLUS 2 /* in the mean over a wall */
#define WH_LARGE_ERROR 0.02   /* of one element, as a share of the field's range */

typedef struct {
  double error, centre[3];
  int64_t number; /* from 1, or 0 if there is none */
} wh_worst_element;

/* Errors are shares of `range`. */
typedef struct {
  const char *name;
  double range;
  double rms;    /* over the elements */
  int64_t large; /* elements with more than WH_LARGE_ERROR */
  wh_worst_element worst[WH_WORST_ELEMENTS];
} wh_field_errors;

/* Means over a no-slip zone. The spacings are along the friction and across it. */
typedef struct {
  const char *name;
  int32_t label;
  double friction_velocity, y_plus, x_plus, z_plus, largest_y_plus;
} wh_wall_units;

/* Means over the volume, for a unit of mass: change = sources + boundaries - viscous - eddy - filter. */
typedef struct {
  const char *obstacle; /* to closing it, or NULL */
  double change, sources, boundaries, viscous, eddy, filter;
  double imbalance; /* the change less what the other terms give, as a share of the largest of them */
} wh_energy_balance;

typedef struct {
  double time;
  int order, dimension;
  int64_t elements;
  const char *why_no_velocity; /* if set, only the scalars have been measured */
  bool is_averaged;            /* by RANS */
  bool has_other_losses;       /* by an explicit filter or a jump penalty, which the balance lacks */
  bool is_modelled;            /* by an LES model or a filter */
  bool seems_turbulent;
  int field_count, wall_count;
  wh_field_errors *field; /* the velocity, and the scalars that are not frozen */
  wh_wall_units *wall;
  double kolmogorov,
      largest_kolmogorov; /* the spacing over that length; the mean is weighted by dissipation */
  wh_energy_balance energy;
} wh_resolution;

/* `energy` is the run's history of it. Needs the C locale. */
void wh_write_verdict(FILE *page, const wh_resolution *r, const wh_curve_data *energy);

#endif
