/* Immersed bodies, as a particle sees them. How solid a place is goes linearly from node to node. For C and
 * CUDA. */
#ifndef WH_PARTICLES_GRAIN_H
#define WH_PARTICLES_GRAIN_H

#include "particles/terrain.h"
#include "sem/points/box_walk.h"

/* The true surface lies halfway to a solid node, in the mean. But the flow stops only at that node, so a wall
 * halfway would catch dust that follows the fluid. */
#define WH_AT_SURFACE 0.5
#define WH_AT_IMPACT 0.8

WH_SEARCH bool wh_is_near_body(const wh_terrain *t, int32_t element) {
  return t->solids.is_near && t->solids.is_near[element];
}

/* The body that is more solid than `least` at this place of an element near one, or -1. */
WH_SEARCH_APART int32_t wh_body_at(const wh_terrain *t, int32_t element, const double r[3], double least) {
  const int nq = t->basis.nq, axes = t->is_plane ? 2 : 3;
  const double *node = t->basis.node;
  int low[3] = {0, 0, 0};
  double share[3] = {0, 0, 0}, sum = 0, largest = 0;
  for (int d = 0; d < axes; d++) {
    while (low[d] < nq - 2 && r[d] > node[low[d] + 1]) low[d]++;
    share[d] = fmin(fmax((r[d] - node[low[d]]) / (node[low[d] + 1] - node[low[d]]), 0.0), 1.0);
  }
  int32_t body = -1;
  WH_SEARCH_ROLLED
  for (int n = 0; n < 1 << axes; n++) {
    const uint32_t grain = t->solids.grain[wh_node_at(t->solids.parts + 27 * (size_t)element, nq,
                                                      low[0] + n % 2, low[1] + n / 2 % 2, low[2] + n / 4)];
    double term = grain % WH_GRADES;
    for (int d = 0; d < 3; d++) term *= n >> d & 1 ? share[d] : 1 - share[d];
    sum += term;
    if (term > largest) largest = term, body = (int32_t)(grain / WH_GRADES);
  }
  return sum > least * (WH_GRADES - 1) ? body : -1;
}

/* The first body on a line through the element, or -1. If there is one, `to` becomes the place of impact. The
 * strides miss no body that holds a layer of nodes. */
WH_SEARCH_APART int32_t wh_body_on_way(const wh_terrain *t, int32_t element, const double from[3],
                                       double to[3]) {
  enum { HALVINGS = 24 };
  const double way[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  const double length = fmin(fmax(fmax(fabs(way[0]), fabs(way[1])), fabs(way[2])), 4.0);
  const int strides = 1 + (int)(8 * length / (t->basis.node[1] - t->basis.node[0]));
  int32_t body = -1;
  double clear = 0, held = 0, r[3];
  WH_SEARCH_ROLLED
  for (int n = 0, halvings = 0; body < 0 ? n <= strides : halvings++ < HALVINGS; n++) {
    const double s = body < 0 ? (double)n / strides : (clear + held) / 2;
    for (int d = 0; d < 3; d++) r[d] = from[d] + s * way[d];
    const int32_t there = wh_body_at(t, element, r, WH_AT_IMPACT);
    if (there < 0)
      clear = s;
    else
      held = s, body = there;
  }
  for (int d = 0; d < 3 && body >= 0; d++) to[d] = from[d] + held * way[d];
  return body;
}

#endif
