/* What follows from the tables of a mesh that has moved, node by node. */
#ifndef WH_SEM_RESHAPE_SWEEPS_H
#define WH_SEM_RESHAPE_SWEEPS_H

#include "backend/sweep.h"
#include "sem/face_entry.h"

/* Adds up what `reshape` has left into these members of a space, and sums the volume. */
typedef struct {
  wh_sweep on;
  const double *split;
  bool is_narrow;
  void *mass, *hoop;
  float *mass32, *diagonal, *norm_mass;
} wh_reweigh_args;

/* Over the listed nodes, from 0: y[0 to 2] = the sum of factor n dA over a node's entries, and y[3] that of
 * dA. */
typedef struct {
  wh_sweep on;
  wh_metrics_table table;
  const int32_t *start; /* [node + 1] */
  const wh_face_entry *entry;
  const double *factor;
  double *y; /* [4][node] */
} wh_skin_args;

/* For points on these nodes, or on all: their positions, and from a skin their areas and normals. Any may be
 * NULL. */
typedef struct {
  wh_sweep on;
  const int32_t *node;
  const double *first, *displacement;
  const double *skin;
  int32_t list_start, listed;
  double *position, *area, *normal;
  size_t pitch; /* between the axes of a position */
} wh_place_args;

/* y = base (x + offset)^power */
typedef struct {
  wh_sweep on;
  bool is_narrow;
  const void *base, *x;
  double offset, power;
  void *y;
} wh_rescale_args;

#ifdef WH_BITS

/* Nodes on an axis keep their mass for norms. */
WH_BODY void reweigh_point(wh_point p, const wh_reweigh_args *a) {
  const double mass = wh_sum(p, &a->on, a->split, 0), diagonal = wh_sum(p, &a->on, a->split, 1);
  const double hoop = a->hoop ? wh_sum(p, &a->on, a->split, 2) : 0;
  if (!a->is_narrow) ((double *)a->mass)[p.i] = mass;
  a->mass32[p.i] = (float)mass;
  a->diagonal[p.i] = (float)diagonal;
  if (a->hoop) wh_write_either(a->hoop, a->is_narrow, p.i, hoop);
  if (hoop != 0) a->norm_mass[p.i] = (float)mass;
  wh_add(p, &a->on, 0, mass);
}

WH_BODY void skin_point(wh_point p, const wh_skin_args *a) {
  if (p.region != WH_SINGLE) return;
  double sum[4] = {0};
  WH_LOOP
  for (int32_t n = a->start[p.i]; n < a->start[p.i + 1]; n++) {
    double area[3];
    wh_entry_area(a->table, a->entry + n, area);
    for (int x = 0; x < 3; x++) sum[x] += a->factor[n] * area[x];
    sum[3] += sqrt(wh_dot3(area, area));
  }
  for (int x = 0; x < 4; x++) a->y[(size_t)x * a->on.nodes.count + p.i] = sum[x];
}

WH_BODY void place_point(wh_point p, const wh_place_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t node = a->node ? a->node[p.i] : p.i;
  for (int x = 0; x < 3 && a->position; x++)
    a->position[x * a->pitch + p.i] =
        a->first[x * a->on.stride + node] + a->displacement[x * a->on.stride + node];
  if (!a->skin) return;
  double sum[4];
  for (int x = 0; x < 4; x++) sum[x] = a->skin[(size_t)x * a->listed + (node - a->list_start)];
  const double length = sqrt(wh_dot3(sum, sum));
  if (a->area) a->area[p.i] = sum[3];
  for (int x = 0; x < 3 && a->normal; x++)
    a->normal[(size_t)x * a->on.nodes.count + p.i] = length > 0 ? sum[x] / length : 0;
}

WH_BODY void rescale_point(wh_point p, const wh_rescale_args *a) {
  if (p.region != WH_SINGLE) return;
  wh_write_either(a->y, a->is_narrow, p.i,
                  wh_read_either(a->base, a->is_narrow, p.i) *
                      pow(wh_read_either(a->x, a->is_narrow, p.i) + a->offset, a->power));
}

#endif

WH_SWEEP_KERNEL(reweigh, wh_reweigh_args, WH_FP64, 1, 1, WH_SUM, .vectors = 2, .splits = 2)
WH_SWEEP_KERNEL(skin, wh_skin_args, WH_FP64, 1, 0, WH_SUM, .vectors = 4.5)
WH_SWEEP_KERNEL(place, wh_place_args, WH_FP64, 1, 0, WH_SUM, .vectors = 9)
WH_SWEEP_KERNEL(rescale, wh_rescale_args, WH_FP64, 1, 0, WH_SUM, .vectors = 3)

#endif
