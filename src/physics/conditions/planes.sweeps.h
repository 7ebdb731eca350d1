/* Interpolates stored planes in space and time. */
#ifndef WH_PHYSICS_CONDITIONS_PLANES_SWEEPS_H
#define WH_PHYSICS_CONDITIONS_PLANES_SWEEPS_H

#include "backend/sweep.h"

enum { WH_KEPT_PLANES = 4 };

/* Over [component][node]. */
typedef struct {
  wh_sweep on;
  int32_t count, nq, rows; /* a face has so many rows of nq points */
  const int32_t *face;     /* of each node */
  const double *weight;    /* [axis][index][node] */
  const double *planes;    /* [plane][component][face][row][point] */
  size_t per_component, per_plane;
  double in_time[WH_KEPT_PLANES];
  double *values;
} wh_planes_args;

#ifdef WH_BITS

WH_BODY void stored_planes_point(wh_point p, const wh_planes_args *a) {
  if (p.region != WH_SINGLE) return;
  const size_t count = a->count, node = p.i % a->count;
  const double *weight = a->weight + node;
  const double *stored =
      a->planes + p.i / a->count * a->per_component + (size_t)a->face[node] * a->rows * a->nq;
  double sum = 0;
  WH_LOOP
  for (int j = 0; j < a->rows; j++)
    for (int i = 0; i < a->nq; i++) {
      double value = 0;
      for (int n = 0; n < WH_KEPT_PLANES; n++)
        value += a->in_time[n] * stored[n * a->per_plane + j * a->nq + i];
      sum += weight[i * count] * weight[(a->nq + j) * count] * value;
    }
  a->values[p.i] = sum;
}

#endif

WH_SWEEP_KERNEL(stored_planes, wh_planes_args, WH_FP64, 1, 0, WH_SUM,
                .vectors = 2 * a->nq + WH_KEPT_PLANES + 1)

#endif
