/* The mean of an eddy viscosity where elements meet, and the dynamic model's means in time. */
#ifndef WH_PHYSICS_MODELS_LES_SWEEPS_H
#define WH_PHYSICS_MODELS_LES_SWEEPS_H

#include "backend/sweep.h"

/* y = weight split, for one field. */
typedef struct {
  wh_sweep on;
  const wh_real *split, *weight;
  wh_real *y;
} wh_eddy_mean_args;

/* From the result of `germano`: the means move by `share` of the way to L : M and M : M, and y is the eddy
 * viscosity. So that FP32 can hold them, they are kept as <L : M> / <M : M>^(1/2) and that root. */
typedef struct {
  wh_sweep on;
  const wh_real *split, *mass, *limit; /* the last, times the mass, is the most that y / |S| may be */
  double share;
  wh_real *mean[2], *y;
} wh_dynamic_mean_args;

#ifdef WH_BITS

WH_BODY void eddy_mean_point(wh_point p, const wh_eddy_mean_args *a) {
  a->y[p.i] = a->weight[p.i] * wh_sum(p, &a->on, a->split, 0);
}

WH_BODY void dynamic_mean_point(wh_point p, const wh_dynamic_mean_args *a) {
  const double mass = a->mass[p.i], inverse = 1 / mass, limit = a->limit[p.i] * mass;
  const double stress = wh_sum(p, &a->on, a->split, 0) * inverse,
               model = wh_sum(p, &a->on, a->split, 1) * inverse;
  const double rate = wh_sum(p, &a->on, a->split, 2) * inverse;
  const double old_stress = a->share < 1 ? a->mean[0][p.i] : 0,
               old_model = a->share < 1 ? a->mean[1][p.i] : 0;
  const double cross = a->share * stress * model + (1 - a->share) * old_stress * old_model;
  const double root = sqrt(a->share * model * model + (1 - a->share) * old_model * old_model);
  const double over = root > 0 ? 1 / root : 0, area = cross * over * over / 2;
  a->mean[0][p.i] = (wh_real)(cross * over);
  a->mean[1][p.i] = (wh_real)root;
  a->y[p.i] = (wh_real)((area < 0 ? 0 : area > limit ? limit : area) * rate);
}

#endif

WH_SWEEP_KERNEL(eddy_mean, wh_eddy_mean_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 2, .splits = 1)
WH_SWEEP_KERNEL(dynamic_mean, wh_dynamic_mean_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 7, .splits = 3)

#endif
