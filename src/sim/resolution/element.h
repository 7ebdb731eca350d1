/* What the velocity's gradient gives in one element. That is the element's own, and not averaged where
 * elements meet, so the dissipation is the one that the equations have. */
#ifndef WH_SIM_RESOLUTION_ELEMENT_H
#define WH_SIM_RESOLUTION_ELEMENT_H

#include "equation/equation.h"

typedef struct {
  const wh_space *space;
  const wh_equation_settings *velocity;
  const double *u, *p, *viscosity, *eddy; /* host copies of vectors; the last two may be NULL */
  bool filters;
  double filter[WH_MAX_NQ * WH_MAX_NQ];
} wh_flow_copy;

/* Integrals over an element, with S the rate of strain. */
enum {
  WH_VISCOUS_LOSS,
  WH_EDDY_LOSS,
  WH_FILTER_LOSS,
  WH_BOUNDARY_GAIN,
  WH_BOUNDARY_TRAFFIC, /* the same, with all its parts counted as positive */
  WH_STRAIN_CUBED,     /* -tr S^3, which is in proportion to the stretching of vortices */
  WH_STRAIN_SIZE,      /* (S:S)^(3/2) */
  WH_VISCOSITY,
  WH_VOLUME,
  WH_ELEMENT_INTEGRALS
};

/* Over a face on a no-slip wall. The last is no integral. */
enum {
  WH_WALL_AREA,
  WH_FRICTION_VELOCITY,
  WH_Y_PLUS,
  WH_X_PLUS,
  WH_Z_PLUS,
  WH_LARGEST_Y_PLUS,
  WH_WALL_FIGURES
};

typedef struct {
  double integral[WH_ELEMENT_INTEGRALS];
  double wall[6][WH_WALL_FIGURES];
} wh_element_figures;

/* Adds to zeroed figures. Threads may call it at once. */
void wh_measure_element(const wh_flow_copy *flow, int32_t index, wh_element_figures *figures);

static inline bool wh_is_no_slip(const wh_condition *condition) {
  return condition->type->fixes == WH_FIXES_ALL && !condition->type->has_values;
}

#endif
