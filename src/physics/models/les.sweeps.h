/* The mean of an eddy viscosity where elements meet. */
#ifndef WH_PHYSICS_MODELS_LES_SWEEPS_H
#define WH_PHYSICS_MODELS_LES_SWEEPS_H

#include "backend/sweep.h"

/* y = weight split, for one field. */
typedef struct {
  wh_sweep on;
  const wh_real *split, *weight;
  wh_real *y;
} wh_eddy_mean_args;

#ifdef WH_BITS

WH_BODY void eddy_mean_point(wh_point p, const wh_eddy_mean_args *a) {
  a->y[p.i] = a->weight[p.i] * wh_sum(p, &a->on, a->split, 0);
}

#endif

WH_SWEEP_KERNEL(eddy_mean, wh_eddy_mean_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 2, .splits = 1)

#endif
