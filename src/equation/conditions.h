/* The boundary conditions of one equation at work. A velocity's Dirichlet values are left to the flow. */
#ifndef WH_EQUATION_CONDITIONS_H
#define WH_EQUATION_CONDITIONS_H

#include "equation/condition.h"

typedef struct {
  wh_system *system;
  int components;
  double inertia, diffusivity;
  const wh_condition *of_zone;
  wh_patches dirichlet, flux[3], transfer;
  wh_real *surface; /* with a transfer: the vector of its term in the operator */
  int32_t count;
  wh_active_condition *active; /* those that have code of their own */
} wh_conditions;

/* Collective. `of_zone` has one for each zone of the mesh. The inertia and the diffusivity are the
 * equation's. */
whorl_status wh_conditions_create(wh_system *system, const wh_variable *u, double inertia, double diffusivity,
                                  const wh_condition *of_zone, wh_conditions *all);

/* Collective. Of a scalar. */
whorl_status wh_conditions_constrain(const wh_conditions *all, const wh_condition *of_zone,
                                     wh_constraint *constraint);

/* Collective. Before the fluxes of that time are added: fails if a transfer coefficient is negative. */
whorl_status wh_conditions_check(const wh_conditions *all, double time);

/* Collective. Adds the surface integrals of the fluxes, over the inertia, and renews `surface`. */
void wh_conditions_add_fluxes(const wh_conditions *all, double time, wh_real *rhs);

const wh_active_condition *wh_conditions_active(const wh_conditions *all, int32_t zone); /* or NULL */

/* The stress that the last step applied on a zone; false if it is not given there. */
bool wh_conditions_stress(const wh_conditions *all, int32_t zone, wh_stress *stress);

#endif
