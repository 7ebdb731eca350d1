/* The vector work of a multigrid level. */
#ifndef WH_KERNELS_SWEEP_MULTIGRID_H
#define WH_KERNELS_SWEEP_MULTIGRID_H

#include "kernels/sweep/point.h"

WH_BODY float level_share(wh_point p, const wh_level_args *a) {
  return p.region == WH_SINGLE ? 1 : p.region == WH_PAIRED ? 0.5F : a->share[p.i - a->on.nodes.list_start];
}

WH_BODY void residual_point(wh_point p, const wh_level_args *a) {
  const float share = level_share(p, a), source = p.variant & WH_HAS_SOURCE ? a->source[p.i] : 0;
  const float sum = wh_sum(p, &a->on, a->split, 0), r = p.variant & WH_HAS_SOURCE ? source - sum : sum;
  a->r[p.i] = p.variant & WH_WEIGHTED ? share * r : share != 0 ? r : 0;
}

WH_BODY void smooth_point(wh_point p, const wh_level_args *a) {
  const float x = p.variant & WH_HAS_X ? a->x[p.i] : 0, before = p.variant & WH_HAS_D ? a->source[p.i] : 0;
  const float d = a->keep * before + a->take * level_share(p, a) * wh_sum(p, &a->on, a->split, 0);
  a->x[p.i] = x + a->step * d;
  if (a->d) a->d[p.i] = d;
}

#endif
