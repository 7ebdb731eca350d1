/* The element terms in the right-hand sides of the Pn-Pn splitting. */
#ifndef WH_KERNELS_ELEMENT_SPLITTING_H
#define WH_KERNELS_ELEMENT_SPLITTING_H

#include "kernels/element/diffusion.h"
#include "kernels/element/helmholtz.h"

/* Replaces the three slopes along t by the mass times the curl. */
WH_BODY void curl_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on, int i,
                         int j, wh_lanes *columns) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  WH_UNROLL
  for (int k = 0; k < nq; k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    wh_lanes g[3][3];
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      const wh_pair pair = wh_pair_at(t.tiles, c, nq, i, j);
      g[c][0] = *wh_on(pair.r, k);
      g[c][1] = *wh_on(pair.s, k);
      g[c][2] = wh_column(columns, c, nq, i, j)[k];
    }
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      const int next = (c + 1) % 3, last = (c + 2) % 3;
      wh_column(columns, c, nq, i, j)[k] = wh_weight_at(&shape, k) * (wh_physical(&metric, g[last], next) -
                                                                      wh_physical(&metric, g[next], last));
    }
  }
}

WH_SIZES wh_needs curl_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 6 * wh_tile_size(nq, nq), 168};
  return needs;
}

WH_BODY void curl_body(wh_team t, int nq, int m, const wh_real *basis, const wh_curl_args *a) {
  (void)m;
  WH_COLUMNS(t, columns, 3, nq);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, a->u + c * a->on.stride, columns, c);
  wh_gradient(t, nq, basis, 3, columns, columns, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) WH_BY_CLASS(t, curl_column, t, nq, basis, &a->on, i, j, columns);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_scatter(t, nq, a->on.write, columns, c, a->y + c * a->on.split_stride);
}

/* Replaces the gradient of p in r, s, t by the weighted flux of g - grad p. */
WH_BODY void divergence_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on,
                               int i, int j, wh_lanes *g, wh_lanes *slope) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  const wh_pair pair = wh_pair_at(t.tiles, 0, nq, i, j);
  WH_UNROLL
  for (int k = 0; k < nq; k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_lanes gradient[3] = {*wh_on(pair.r, k), *wh_on(pair.s, k), slope[k]};
    const wh_lanes inverse = wh_reciprocal(metric.jacobian);
    wh_lanes rest[3];
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++)
      rest[c] = wh_weight_at(&shape, k) *
                (wh_column(g, c, nq, i, j)[k] - inverse * wh_physical(&metric, gradient, c));
    *wh_on(pair.r, k) = wh_dot(metric.cofactor[0], rest);
    *wh_on(pair.s, k) = wh_dot(metric.cofactor[1], rest);
    slope[k] = wh_dot(metric.cofactor[2], rest);
  }
}

WH_SIZES wh_needs divergence_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 2 * wh_tile_size(nq, nq), nq > 8 ? 168 : 128};
  return needs;
}

WH_BODY void divergence_body(wh_team t, int nq, int m, const wh_real *basis, const wh_divergence_args *a) {
  (void)m;
  WH_COLUMNS(t, p, 1, nq);
  WH_COLUMNS(t, g, 3, nq);
  wh_gather(t, nq, a->on.read, a->p, p, 0);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, a->g + c * a->on.stride, g, c);
  wh_gradient(t, nq, basis, 1, p, p, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq)
    WH_BY_CLASS(t, divergence_column, t, nq, basis, &a->on, i, j, g, wh_column(p, 0, nq, i, j));
  wh_gradient_transposed(t, nq, basis, p, t.tiles);
  wh_scatter(t, nq, a->on.write, p, 0, a->y);
}

/* Puts the components of B grad p into the three tiles after the first pair. */
WH_BODY void pressure_force(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on, int i,
                            int j, const wh_lanes *slope) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  const wh_pair pair = wh_pair_at(t.tiles, 0, nq, i, j);
  WH_UNROLL
  for (int k = 0; k < nq; k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_real w = wh_weight_at(&shape, k);
    const wh_lanes gradient[3] = {w * *wh_on(pair.r, k), w * *wh_on(pair.s, k), w * slope[k]};
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++)
      t.tiles[(2 + c) * wh_tile_size(nq, nq) + wh_tile_at(nq, i, j, k)] = wh_physical(&metric, gradient, c);
  }
}

WH_SIZES wh_needs momentum_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 5 * wh_tile_size(nq, nq), 168};
  return needs;
}

WH_BODY void momentum_body(wh_team t, int nq, int m, const wh_real *basis, const wh_momentum_args *a) {
  (void)m;
  const wh_helmholtz op = {-a->viscosity, -a->mass, true};
  WH_COLUMNS(t, u, 1, nq);
  WH_COLUMNS(t, result, 1, nq);
  WH_COLUMNS(t, unused, 1, nq);
  wh_gather(t, nq, a->on.read, a->p, u, 0);
  wh_gather_soon(t, nq, a->on.read, a->u);
  wh_gradient(t, nq, basis, 1, u, u, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_BY_CLASS(t, pressure_force, t, nq, basis, &a->on, i, j, wh_column(u, 0, nq, i, j));
    *wh_column(unused, 0, nq, i, j) = wh_splat(0);
  }
  WH_LOOP
  for (int c = 0; c < 3; c++) {
    const wh_lanes *force = t.tiles + (2 + c) * wh_tile_size(nq, nq);
    wh_gather(t, nq, a->on.read, a->u + c * a->on.stride, u, 0);
    if (c < 2) wh_gather_soon(t, nq, a->on.read, a->u + (c + 1) * a->on.stride);
    wh_apply_helmholtz(t, nq, basis, &a->on, op, u, result, unused);
    WH_EACH_LINE (t, i, j, nq, nq) {
      WH_UNROLL
      for (int k = 0; k < nq; k++) wh_column(result, 0, nq, i, j)[k] -= force[wh_tile_at(nq, i, j, k)];
    }
    wh_scatter(t, nq, a->on.write, result, 0, a->y + c * a->on.split_stride);
  }
}

#endif
