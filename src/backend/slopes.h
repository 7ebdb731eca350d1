/* The gradients of fields at the nodes of a column, for the bodies of kernels. */
#ifndef WH_BACKEND_SLOPES_H
#define WH_BACKEND_SLOPES_H

#include "backend/shape.h"

/* Entry k of a column's gradient in r, s, t, where wh_gradient has left it. */
WH_BODY void wh_slopes_at(wh_pair pair, const wh_lanes *column, int k, wh_lanes *slopes) {
  slopes[0] = *wh_on(pair.r, k);
  slopes[1] = *wh_on(pair.s, k);
  slopes[2] = column[k];
}

WH_BODY void wh_set_slopes(wh_pair pair, wh_lanes *column, int k, const wh_lanes *slopes) {
  *wh_on(pair.r, k) = slopes[0];
  *wh_on(pair.s, k) = slopes[1];
  column[k] = slopes[2];
}

/* g[c][x] = J du_c/dx, for three fields. */
WH_BODY void wh_tensor_at(wh_team t, int nq, const wh_metric *metric, wh_lanes *columns, int i, int j, int k,
                          wh_lanes g[3][3]) {
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) {
    wh_lanes slopes[3];
    wh_slopes_at(wh_pair_at(t.tiles, c, nq, i, j), wh_column(columns, c, nq, i, j), k, slopes);
    WH_UNROLL_FIXED
    for (int x = 0; x < 3; x++) g[c][x] = wh_physical(metric, slopes, x);
  }
}

WH_BODY wh_shape wh_metric_shape(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on,
                                 int i, int j) {
  return wh_shape_of(kind, t, on, basis, wh_node_grid(nq, on->geometry.metrics, WH_METRICS), i, j);
}

#endif
