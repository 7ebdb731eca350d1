/* The traction that lets shear and expansion pass through an outflow. */
#ifndef WH_FLOW_OUTFLOW_SWEEPS_H
#define WH_FLOW_OUTFLOW_SWEEPS_H

#include "flow/surface_point.h"

/* Over the nodes of wh_zone_nodes: adds to the first copies in `split` the integral of
 *   (viscosity + eddy) (n . grad u along the surface + expansion_share expansion n),
 * where u is the sum of the levels times their weights. */
typedef struct {
  wh_sweep on;
  const int32_t *node, *start, *point;
  wh_surface surface;
  const wh_real *level[3];
  double weight[3];
  const wh_real *eddy, *expansion; /* either may be NULL */
  double viscosity, expansion_share;
  double wave; /* as in wh_elements */
  wh_real *split;
} wh_outflow_args;

#ifdef WH_BITS

/* Over the viscosity, on the area that the point stands for, and in the element's frame. */
WH_BODY void outflow_traction(const wh_outflow_args *a, const wh_surface_point *point, int32_t node,
                              double traction[3]) {
  double gradient[3][3] = {{0}};
  WH_LOOP
  for (int j = 0; j < 3; j++) {
    if (a->weight[j] == 0) continue;
    const wh_real *u = a->level[j] + node;
    wh_add_gradient(&a->surface, point, a->level[j], 3, a->weight[j], gradient);
    gradient[1][2] -= a->weight[j] * point->curvature * u[2 * a->on.stride];
    for (int c = 0; c < 2; c++)
      gradient[c][2] -= a->weight[j] * a->wave * point->inverse[2][2] * u[c * a->on.stride];
  }
  const double *area = point->area;
  for (int x = 0; x < 3; x++)
    traction[x] = area[0] * gradient[0][x] + area[1] * gradient[1][x] + area[2] * gradient[2][x];
  const double normal = (a->expansion ? a->expansion_share * a->expansion[node] : 0) -
                        wh_dot3(traction, area) / wh_dot3(area, area);
  for (int x = 0; x < 3; x++) traction[x] += normal * area[x];
}

WH_BODY void outflow_point(wh_point p, const wh_outflow_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t node = a->node[p.i];
  double force[3] = {0, 0, 0};
  WH_LOOP
  for (int32_t n = a->start[p.i]; n < a->start[p.i + 1]; n++) {
    const wh_surface_point *point = a->surface.points + a->point[n];
    const double *frame = point->frame;
    double own[3];
    outflow_traction(a, point, node, own);
    for (int c = 0; c < 3; c++)
      force[c] += frame ? frame[c] * own[0] + frame[3 + c] * own[1] + frame[6 + c] * own[2] : own[c];
  }
  const double viscosity = a->viscosity + (a->eddy ? a->eddy[node] : 0);
  for (int c = 0; c < 3; c++) a->split[c * a->on.split_stride + node] += (wh_real)(viscosity * force[c]);
}

#endif

WH_SWEEP_KERNEL(outflow, wh_outflow_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 24 + 9 * a->surface.nq)

#endif
