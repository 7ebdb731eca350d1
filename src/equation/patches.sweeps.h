/* Values on a zone of the boundary. */
#ifndef WH_EQUATION_PATCHES_SWEEPS_H
#define WH_EQUATION_PATCHES_SWEEPS_H

#include "backend/sweep.h"

enum { WH_PATCH_ADDS = 1 }; /* a variant */

/* Over a list of distinct nodes: y[node] = scale values, or y[node] += area scale values. */
typedef struct {
  wh_sweep on;
  const int32_t *node;
  const double *values, *area;
  double scale;
  wh_real *y;
} wh_patch_args;

#ifdef WH_BITS

WH_BODY void patch_point(wh_point p, const wh_patch_args *a) {
  wh_real *y = a->y + a->node[p.i];
  const double value = a->scale * a->values[p.i];
  *y = (wh_real)(p.variant & WH_PATCH_ADDS ? *y + a->area[p.i] * value : value);
}

#endif

WH_SWEEP_KERNEL(patch, wh_patch_args, WH_BOTH, 2, 0, WH_SUM, .vectors = 2.5 + 2 * a->on.variant)

#endif
