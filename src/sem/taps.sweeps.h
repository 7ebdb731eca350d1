/* Interpolation at fixed points. Each layer of a point's element is an item, so that few points fill a GPU.
 */
#ifndef WH_SEM_TAPS_SWEEPS_H
#define WH_SEM_TAPS_SWEEPS_H

#include "backend/sweep.h"

/* `tap_layers` goes over [layer][point] and sets the parts, and `tap_total` over [point][field]. */
typedef struct {
  wh_sweep on;
  int32_t points, nq, layers, fields;
  const int32_t *element; /* of each point, among those that `node` lists */
  const int32_t *node;    /* [element][layer][j][i] */
  const double *weight;   /* [axis][index][point] */
  const wh_real *vector;
  double *part;  /* [field][layer][point] */
  double *value; /* [point][field] */
} wh_tap_args;

#ifdef WH_BITS

WH_BODY void tap_layers_point(wh_point p, const wh_tap_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t point = p.i % a->points, layer = p.i / a->points, nq = a->nq;
  const size_t points = a->points;
  const int32_t *node = a->node + ((size_t)a->element[point] * a->layers + layer) * nq * nq;
  const double *weight = a->weight + point;
  double sum[3] = {0, 0, 0};
  WH_LOOP
  for (int j = 0; j < nq; j++)
    for (int i = 0; i < nq; i++) {
      const double w = weight[i * points] * weight[(nq + j) * points];
      const wh_real *at = a->vector + node[j * nq + i];
      for (int f = 0; f < 3; f++)
        if (f < a->fields) sum[f] += w * at[f * a->on.stride];
    }
  const double across = weight[(2 * nq + layer) * points];
  for (int f = 0; f < 3; f++)
    if (f < a->fields) a->part[f * points * a->layers + p.i] = across * sum[f];
}

WH_BODY void tap_total_point(wh_point p, const wh_tap_args *a) {
  if (p.region != WH_SINGLE) return;
  const double *part = a->part + (size_t)(p.i % a->fields) * a->layers * a->points + p.i / a->fields;
  double sum = 0;
  for (int layer = 0; layer < a->layers; layer++) sum += part[(size_t)layer * a->points];
  a->value[p.i] = sum;
}

#endif

WH_SWEEP_KERNEL(tap_layers, wh_tap_args, WH_BOTH, 1, 0, WH_SUM, .vectors = a->nq + 2 * a->fields)
WH_SWEEP_KERNEL(tap_total, wh_tap_args, WH_FP64, 1, 0, WH_SUM, .vectors = a->layers + 1)

#endif
