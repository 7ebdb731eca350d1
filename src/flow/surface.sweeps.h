/* Renews the points of a surface on a mesh that has moved. */
#ifndef WH_FLOW_SURFACE_SWEEPS_H
#define WH_FLOW_SURFACE_SWEEPS_H

#include "flow/surface_point.h"
#include "sem/face_entry.h"

/* What a point is renewed from. */
typedef struct {
  wh_face_entry entry;
  double first[3]; /* its position at rest */
  int32_t node;
} wh_surface_anchor;

/* Over the points. */
typedef struct {
  wh_sweep on;
  wh_metrics_table table;
  const wh_surface_anchor *anchors;
  const double *displacement;
  double turn; /* as in wh_elements */
  wh_surface_point *points;
} wh_resurface_args;

#ifdef WH_BITS

WH_BODY void resurface_point(wh_point p, const wh_resurface_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_surface_anchor *anchor = a->anchors + p.i;
  wh_surface_point *point = a->points + p.i;
  const double jacobian = wh_entry_metric(a->table, &anchor->entry, 3, 0);
  wh_entry_area(a->table, &anchor->entry, point->area);
  for (int x = 0; x < 3; x++) {
    point->position[x] = anchor->first[x] + a->displacement[x * a->on.stride + anchor->node];
    for (int axis = 0; axis < 3; axis++)
      point->inverse[axis][x] = wh_entry_metric(a->table, &anchor->entry, axis, x) / jacobian;
  }
  point->curvature = a->turn * point->inverse[2][2];
}

#endif

WH_SWEEP_KERNEL(resurface, wh_resurface_args, WH_FP64, 1, 0, WH_SUM, .vectors = 36)

#endif
