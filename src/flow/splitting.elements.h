/* The element terms in the right-hand side of the pressure equation. */
#ifndef WH_FLOW_SPLITTING_ELEMENTS_H
#define WH_FLOW_SPLITTING_ELEMENTS_H

#include "backend/elements.h"

/* y = the integral of grad q . (g - grad p), for each basis function q. */
typedef struct {
  wh_elements on;
  const wh_real *g, *p;
  const wh_real *mass;      /* if set, g is yet to be divided by it */
  const wh_real *lightness; /* if set, the bracket is multiplied by 1 + this */
  wh_real *y;
} wh_divergence_args;

/* y = B (grad u + its transpose) grad eddy. If the flow expands, that is less 2 B div u grad eddy. */
typedef struct {
  wh_elements on;
  const wh_real *u, *eddy;
  bool expands;
  wh_real *y;
} wh_strain_args;

#ifdef WH_BITS
#include "backend/slopes.h"

/* Replaces the gradient of p in r, s, t by the weighted flux of g - grad p. */
WH_BODY void divergence_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on,
                               int i, int j, wh_lanes *g, wh_lanes *slope) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  const wh_pair pair = wh_pair_at(t.tiles, 0, nq, i, j);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_lanes gradient[3] = {*wh_on(pair.r, k), *wh_on(pair.s, k), slope[k]};
    const wh_lanes inverse = wh_reciprocal(metric.jacobian);
    wh_lanes rest[3];
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++)
      rest[c] = wh_weight_at(&shape, k) *
                (wh_column(g, c, nq, i, j)[k] - inverse * wh_physical(&metric, gradient, c));
    *wh_on(pair.r, k) = wh_flux(&metric, 0, rest);
    *wh_on(pair.s, k) = wh_flux(&metric, 1, rest);
    slope[k] = wh_flux(&metric, 2, rest);
  }
}

WH_BODY void divide_by_mass(wh_team t, int nq, const wh_divergence_args *a, wh_lanes *g) {
  WH_COLUMNS(t, mass, 1, nq);
  wh_gather(t, nq, a->on.read, a->mass, mass, 0);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      const wh_lanes inverse = wh_reciprocal(wh_column(mass, 0, nq, i, j)[k]);
      WH_UNROLL_FIXED
      for (int c = 0; c < 3; c++) wh_column(g, c, nq, i, j)[k] *= inverse;
    }
  }
}

WH_BODY void lighten_flux(wh_team t, int nq, const wh_divergence_args *a, wh_lanes *room, wh_lanes *slope) {
  wh_gather(t, nq, a->on.read, a->lightness, room, 0);
  WH_EACH_LINE (t, i, j, nq, nq) {
    const wh_pair pair = wh_pair_at(t.tiles, 0, nq, i, j);
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      const wh_lanes factor = 1 + wh_column(room, 0, nq, i, j)[k];
      *wh_on(pair.r, k) *= factor;
      *wh_on(pair.s, k) *= factor;
      wh_column(slope, 0, nq, i, j)[k] *= factor;
    }
  }
}

WH_SIZES wh_needs divergence_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 2 * wh_tile_size(nq, nq),
                          WH_BITS == 32 ? (nq > 8 ? 96 : 80) : (nq > 8 ? 168 : 128)};
  return needs;
}

WH_BODY void divergence_body(wh_team t, int nq, int m, const wh_real *basis, const wh_divergence_args *a) {
  (void)m;
  WH_COLUMNS(t, p, 1, nq);
  WH_COLUMNS(t, g, 3, nq);
  wh_gather(t, nq, a->on.read, a->p, p, 0);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, a->g + c * a->on.stride, g, c);
  if (a->mass) divide_by_mass(t, nq, a, g);
  wh_gradient(t, nq, basis, 1, p, p, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq)
    WH_BY_CLASS(t, divergence_column, t, nq, basis, &a->on, i, j, g, wh_column(p, 0, nq, i, j));
  if (a->lightness) lighten_flux(t, nq, a, g, p);
  wh_gradient_transposed(t, nq, basis, p, t.tiles);
  wh_scatter(t, nq, a->on.write, p, 0, a->y);
}

/* Replaces the slopes of the velocity along t by 2 B S grad eddy, given that gradient in r, s, t. */
WH_BODY void strain_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_strain_args *a, int i,
                           int j, wh_lanes *columns, wh_lanes *eddy) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, &a->on, i, j);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_lanes by = wh_weight_at(&shape, k) * wh_reciprocal(metric.jacobian);
    wh_lanes g[3][3], slopes[3], gradient[3];
    wh_tensor_at(t, nq, &metric, columns, i, j, k, g);
    WH_UNROLL_FIXED
    for (int axis = 0; axis < 3; axis++) slopes[axis] = by * wh_column(eddy, axis, nq, i, j)[k];
    WH_UNROLL_FIXED
    for (int x = 0; x < 3; x++) gradient[x] = wh_physical(&metric, slopes, x);
    const wh_lanes expansion = (wh_real)(2 * a->expands) * (g[0][0] + g[1][1] + g[2][2]);
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      const wh_lanes strain[3] = {g[c][0] + g[0][c], g[c][1] + g[1][c], g[c][2] + g[2][c]};
      wh_column(columns, c, nq, i, j)[k] = wh_dot(strain, gradient) - expansion * gradient[c];
    }
  }
}

WH_SIZES wh_needs strain_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 6 * wh_tile_size(nq, nq), WH_BITS == 32 ? 128 : 168};
  return needs;
}

WH_BODY void strain_body(wh_team t, int nq, int m, const wh_real *basis, const wh_strain_args *a) {
  (void)m;
  WH_COLUMNS(t, u, 3, nq);
  WH_COLUMNS(t, eddy, 3, nq);
  wh_gather(t, nq, a->on.read, a->eddy, eddy, 0);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, a->u + c * a->on.stride, u, c);
  wh_gradient(t, nq, basis, 1, eddy, eddy, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      wh_lanes slopes[3];
      wh_slopes_at(wh_pair_at(t.tiles, 0, nq, i, j), wh_column(eddy, 0, nq, i, j), k, slopes);
      WH_UNROLL_FIXED
      for (int axis = 0; axis < 3; axis++) wh_column(eddy, axis, nq, i, j)[k] = slopes[axis];
    }
  }
  wh_gradient(t, nq, basis, 3, u, u, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) WH_BY_CLASS(t, strain_column, t, nq, basis, a, i, j, u, eddy);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_scatter(t, nq, a->on.write, u, c, a->y + c * a->on.split_stride);
}

#endif

WH_ELEMENT_KERNEL(divergence, wh_divergence_args, WH_BOTH, WH_LEVEL_SIZES,
                  .vectors = 4 + !!a->mass + !!a->lightness, .splits = 1, .per_curved_node = WH_METRICS)
WH_ELEMENT_KERNEL(strain, wh_strain_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = 4, .splits = 3,
                  .per_curved_node = WH_METRICS)

#endif
