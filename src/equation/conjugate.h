/* A scalar that lives in solids too: conjugate heat transfer.
 *
 * Its equation keeps the fluid's part, and finds the explicit terms there as any other does. The conditions
 * and the implicit solve are in a second system, on the mesh's `whole`, from which the fluid takes its
 * values. The weak form makes the flux continuous. All calls are collective. */
#ifndef WH_EQUATION_CONJUGATE_H
#define WH_EQUATION_CONJUGATE_H

#include "equation/equation.h"

typedef struct wh_conjugate {
  wh_system system;
  wh_variable variable[2]; /* a system's first is its velocity, which has no values here */
  wh_variable *u;
  wh_solids solids;
  wh_conditions conditions;
} wh_conjugate;

/* These are parts of their namesakes in equation.h. */
whorl_status wh_conjugate_begin(wh_equation *equation);
whorl_status wh_conjugate_complete(wh_equation *equation);

/* The rest of a step, once the fluid has its right-hand side. */
whorl_status wh_conjugate_step(wh_equation *equation, const wh_real *of_fluid, double time,
                               wh_solve_report *report);

/* Replaces the newest level by values as for wh_write_elementwise, over the whole. */
whorl_status wh_conjugate_place(const wh_equation *equation, const double *values);

/* After the fluid's levels have been changed from outside, changes so many of the whole's to suit. */
void wh_conjugate_follow_fluid(const wh_equation *equation, int levels);

/* Takes over what an explicit filter did to the fluid in the step to `time`, but for Dirichlet values. */
void wh_conjugate_take_filtered(const wh_equation *equation, double time);

/* Between steps. That of the whole over settings.conductivity, as a split vector. */
whorl_status wh_conjugate_conductivity(const wh_equation *equation, const wh_real **conductivity);

/* Evaluates the given fluxes as a step to this time would. */
whorl_status wh_conjugate_show_fluxes(const wh_equation *equation, double time);

/* All of an equation's variable, and the system that has it. */
static inline const wh_variable *wh_whole_of(const wh_equation *eq) {
  return eq->conjugate ? eq->conjugate->u : eq->u;
}
static inline const wh_system *wh_system_of(const wh_equation *eq) {
  return eq->conjugate ? &eq->conjugate->system : eq->system;
}

#endif
