/* The gradients that the models of k and tau need. */
#ifndef WH_PHYSICS_MODELS_RANS_ELEMENTS_H
#define WH_PHYSICS_MODELS_RANS_ELEMENTS_H

#include "backend/elements.h"

/* y = B times two fields: 2 S : S, and grad u : grad u. */
typedef struct {
  wh_elements on;
  const wh_real *u;
  wh_real *y;
} wh_shear_args;

/* y = B times three fields: |grad sqrt(tau)|^2, grad k . grad sqrt(tau), and the diffusivity of a front. That
 * is what k tau gains if k and sqrt(tau) count as no less than their change from node to node, so it is 0
 * where they are resolved. */
typedef struct {
  wh_elements on;
  const wh_real *k, *tau;
  wh_real *y;
} wh_fronts_args;

#ifdef WH_BITS
#include "backend/slopes.h"

WH_BODY wh_lanes wh_root(wh_lanes a) {
  for (int lane = 0; lane < WH_LANES; lane++)
    *wh_lane(&a, lane) = *wh_lane(&a, lane) > 0 ? wh_sqrt(*wh_lane(&a, lane)) : 0;
  return a;
}

WH_BODY void shear_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on, int i,
                          int j, wh_lanes *columns) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_lanes inverse = wh_reciprocal(metric.jacobian);
    wh_lanes g[3][3], strain = wh_splat(0), all = wh_splat(0);
    wh_tensor_at(t, nq, &metric, columns, i, j, k, g);
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      const wh_lanes shear = inverse * (g[c][(c + 1) % 3] + g[(c + 1) % 3][c]);
      const wh_lanes row[3] = {inverse * g[c][0], inverse * g[c][1], inverse * g[c][2]};
      strain += 2 * row[c] * row[c] + shear * shear;
      all += wh_dot(row, row);
    }
    const wh_lanes mass = wh_weight_at(&shape, k) * metric.jacobian;
    wh_column(columns, 0, nq, i, j)[k] = mass * strain;
    wh_column(columns, 1, nq, i, j)[k] = mass * all;
  }
}

/* The first two columns have the slopes of k and of the root, and `values` has those two. */
WH_BODY void fronts_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_fronts_args *a, int i,
                           int j, wh_lanes *columns, wh_lanes *values) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, &a->on, i, j);
  const wh_real spacing = (wh_real)2 / (nq - 1);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_lanes inverse = wh_reciprocal(metric.jacobian), mass = wh_weight_at(&shape, k) * metric.jacobian;
    wh_lanes slopes[3], g[2][3], value[2], blurred[2];
    WH_UNROLL_FIXED
    for (int f = 0; f < 2; f++) {
      wh_slopes_at(wh_pair_at(t.tiles, f, nq, i, j), wh_column(columns, f, nq, i, j), k, slopes);
      WH_UNROLL_FIXED
      for (int x = 0; x < 3; x++) g[f][x] = inverse * wh_physical(&metric, slopes, x);
      const wh_lanes change =
          wh_abs(slopes[0]) + wh_abs(slopes[1]) + (WH_DIM == 3 ? wh_abs(slopes[2]) : wh_splat(0));
      value[f] = wh_max(wh_column(values, f, nq, i, j)[k], wh_splat(0));
      blurred[f] = wh_max(value[f], spacing * change);
    }
    wh_column(columns, 0, nq, i, j)[k] = mass * wh_dot(g[1], g[1]);
    wh_column(columns, 1, nq, i, j)[k] = mass * wh_dot(g[0], g[1]);
    wh_column(values, 0, nq, i, j)[k] = mass * ((blurred[0] - value[0]) * blurred[1] * blurred[1] +
                                                value[0] * (blurred[1] - value[1]) * (blurred[1] + value[1]));
  }
}

WH_SIZES wh_needs shear_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 6 * wh_tile_size(nq, nq), WH_BITS == 32 ? 96 : 168};
  return needs;
}

WH_BODY void shear_body(wh_team t, int nq, int m, const wh_real *basis, const wh_shear_args *a) {
  (void)m;
  WH_COLUMNS(t, columns, 3, nq);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, a->u + c * a->on.stride, columns, c);
  wh_gradient(t, nq, basis, 3, columns, columns, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) WH_BY_CLASS(t, shear_column, t, nq, basis, &a->on, i, j, columns);
  WH_UNROLL_FIXED
  for (int f = 0; f < 2; f++) wh_scatter(t, nq, a->on.write, columns, f, a->y + f * a->on.split_stride);
}

WH_SIZES wh_needs fronts_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 4 * wh_tile_size(nq, nq), WH_BITS == 32 ? 96 : 168};
  return needs;
}

WH_BODY void fronts_body(wh_team t, int nq, int m, const wh_real *basis, const wh_fronts_args *a) {
  (void)m;
  WH_COLUMNS(t, values, 2, nq);
  WH_COLUMNS(t, columns, 2, nq);
  wh_gather(t, nq, a->on.read, a->k, values, 0);
  wh_gather(t, nq, a->on.read, a->tau, values, 1);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++)
      wh_column(values, 1, nq, i, j)[k] = wh_root(wh_column(values, 1, nq, i, j)[k]);
  }
  wh_gradient(t, nq, basis, 2, values, columns, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) WH_BY_CLASS(t, fronts_column, t, nq, basis, a, i, j, columns, values);
  WH_UNROLL_FIXED
  for (int f = 0; f < 2; f++) wh_scatter(t, nq, a->on.write, columns, f, a->y + f * a->on.split_stride);
  wh_scatter(t, nq, a->on.write, values, 0, a->y + 2 * a->on.split_stride);
}

#endif

WH_ELEMENT_KERNEL(shear, wh_shear_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = 3, .splits = 2,
                  .per_curved_node = WH_METRICS)
WH_ELEMENT_KERNEL(fronts, wh_fronts_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = 2, .splits = 3,
                  .per_curved_node = WH_METRICS)

#endif
