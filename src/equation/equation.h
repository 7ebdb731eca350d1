/* The equation of the velocity or of a scalar:
 *   du/dt + (velocity . grad) u = div((diffusivity + eddy_share eddy) grad u) + sources.
 * All calls are collective. */
#ifndef WH_EQUATION_EQUATION_H
#define WH_EQUATION_EQUATION_H

#include "equation/advection.h"
#include "equation/conditions.h"
#include "equation/implicit.h"
#include "equation/inlet.h"
#include "equation/material.h"
#include "equation/solid.h"
#include "sem/vector.h"

/* Its formulas and arrays serve only for creation. */
typedef struct {
  const char *name;
  double inertia; /* the density, or a scalar's capacity: fluxes are divided by it, and a scalar's sources. 0
                     means 1 */
  double diffusivity;
  double conductivity; /* their product, as the case gives it */
  /* If set, these take the places of that, and of a factor of the inertia: see equation/material.h. */
  const wh_formula *varying_conductivity, *varying_capacity;
  const char *eddy; /* the name of a variable, or NULL */
  double eddy_share;
  bool full_stress, has_varying_density;
  bool has_local_steps;         /* see `delay` in equation/material.h */
  bool lags_stress;             /* where it is stiff, the pressure takes that of the start of the step */
  const wh_formula *initial[3]; /* NULL means zero, */
  bool user_start;              /* unless this is set */
  const wh_condition *boundary; /* one for each zone of the mesh */
  bool frozen, no_advection;    /* the first does not change at all */
  bool takes_no_steps;          /* so it needs no solver */
  int32_t source_count;
  const wh_source *source;
  int32_t solid_count; /* of a scalar. With any, `boundary` has only its inlets, and these hold: */
  const wh_solid *solid;
  int32_t whole_zones;
  const wh_condition *whole_boundary; /* one for each zone of the mesh's `whole` */
  wh_filter filter;
  wh_solver_settings solver;
} wh_equation_settings;

typedef struct wh_equation {
  wh_system *system;
  wh_equation_settings settings;
  wh_variable *u;
  const wh_variable *eddy; /* that of the settings, unless a model or the material has set another */
  wh_material material;
  wh_explicit explicit_part;
  wh_conditions conditions;
  wh_inlets inlets; /* the flow makes them */
  wh_implicit implicit;
  struct wh_conjugate *conjugate; /* of a scalar with solids: see equation/conjugate.h */
  double mean_eddy;               /* of its eddy diffusivity, as last measured */
  wh_means means;                 /* of a scalar, at the start of the last step */
  double first_mean;              /* of a scalar, at the start of the first step taken here; or NaN */
  int64_t last_moved;             /* the step when it was last seen to change by more than its rounding */
  bool has_warned;                /* of that rounding */
} wh_equation;

/* Adds the variable to the system, with its initial values. Equations may refer to each other's, so all begin
 * first. */
whorl_status wh_equation_begin(wh_system *system, const wh_equation_settings *settings, int components,
                               wh_equation *equation);

/* Makes the rest, and registers the state. A velocity is given its constraint. Release it whether or not this
 * fails. */
whorl_status wh_equation_complete(wh_equation *equation, const wh_advection *advection,
                                  const wh_constraint *constraint);
void wh_equation_release(wh_equation *equation); /* Accepts a zeroed one. */

/* The first part of a scalar's step to `time`: sets all that is known of the right-hand side, times the mass,
 * and the operator's coefficients. The newest level is then the extrapolation, with its Dirichlet values. */
whorl_status wh_equation_gather(wh_equation *equation, const wh_advection *advection, double time,
                                wh_real *rhs);

/* Between steps. Gives all levels of a scalar the Dirichlet values of this time, as if it had always had
 * them. */
void wh_equation_hold_dirichlet(const wh_equation *equation, double time);

/* A whole step of a scalar, to `time`. */
whorl_status wh_equation_step(wh_equation *equation, const wh_advection *advection, double time,
                              wh_solve_report *report);

/* Sets `sum` to the sources and fluxes that the last step to `time` applied, and its advection term, times
 * the mass. */
void wh_equation_terms(const wh_equation *equation, double time, wh_real *sum);

#endif
