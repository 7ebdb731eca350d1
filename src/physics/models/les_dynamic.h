/* The dynamic Smagorinsky model (Germano, Piomelli, Moin and Cabot, Phys. Fluids A 3, 1991), with means in
 * time at each node. */
#ifndef WH_PHYSICS_MODELS_LES_DYNAMIC_H
#define WH_PHYSICS_MODELS_LES_DYNAMIC_H

#include "equation/model.h"
#include "physics/models/les_dynamic.elements.h"

typedef struct {
  bool keeps_ends; /* its test filter does */
  wh_germano_args args;
  wh_real *mean[2]; /* as in wh_dynamic_mean_args */
} wh_dynamic_model;

whorl_status wh_dynamic_read(const wh_entry *entry, wh_dynamic_model *model);

/* These are collective. The first registers the means as state. */
whorl_status wh_dynamic_create(wh_system *system, wh_dynamic_model *model);

/* Takes this velocity into the means, and sets the eddy viscosity. `limit` is the square of the longest
 * mixing length, over the mass. */
void wh_dynamic_update(const wh_system *system, const wh_dynamic_model *model, const wh_real *u,
                       const wh_real *limit, wh_real *eddy);

#endif
