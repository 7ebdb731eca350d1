/* The Helmholtz operator of an element: stiffness D^T G D + mass B. */
#ifndef WH_KERNELS_ELEMENT_HELMHOLTZ_H
#define WH_KERNELS_ELEMENT_HELMHOLTZ_H

#include "kernels/element/shape.h"

typedef struct {
  wh_real stiffness, mass;
  bool has_mass; /* a constant, so that the Laplacian neither loads nor keeps what the mass needs */
} wh_helmholtz;

/* Turns the gradient into the flux, and u into the mass term. Adds the column's share of u . (operator u). */
WH_BODY void helmholtz_flux(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on,
                            wh_helmholtz op, int i, int j, wh_lanes *u, wh_lanes *slope, wh_lanes *product) {
  const wh_shape shape =
      wh_shape_of(kind, t, on, basis, wh_node_grid(nq, on->geometry.factors, WH_FACTORS), i, j);
  const wh_pair pair = wh_pair_at(t.tiles, 0, nq, i, j);
  wh_lanes sum = *product;
  WH_UNROLL
  for (int k = 0; k < nq; k++) {
    const wh_lanes gradient[3] = {*wh_on(pair.r, k), *wh_on(pair.s, k), slope[k]};
    wh_lanes flux[3] = {gradient[0], gradient[1], gradient[2]};
    const wh_lanes mass = wh_apply_factors(&shape, k, op.stiffness, flux);
    *wh_on(pair.r, k) = flux[0];
    *wh_on(pair.s, k) = flux[1];
    slope[k] = flux[2];
    sum += wh_dot(gradient, flux);
    if (op.has_mass) {
      const wh_lanes value = u[k];
      u[k] = op.mass * mass * value;
      sum += u[k] * value;
    }
  }
  *product = sum;
}

/* Sets the columns `result` to the operator applied to the columns u, which are lost.
 * Uses a pair of tiles. */
WH_BODY void wh_apply_helmholtz(wh_team t, int nq, const wh_real *basis, const wh_elements *on,
                                wh_helmholtz op, wh_lanes *u, wh_lanes *result, wh_lanes *products) {
  wh_gradient(t, nq, basis, 1, u, result, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq)
    WH_BY_CLASS(t, helmholtz_flux, t, nq, basis, on, op, i, j, wh_column(u, 0, nq, i, j),
                wh_column(result, 0, nq, i, j), wh_column(products, 0, nq, i, j));
  wh_gradient_transposed(t, nq, basis, result, t.tiles);
  if (!op.has_mass) return;
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < nq; k++) wh_column(result, 0, nq, i, j)[k] += wh_column(u, 0, nq, i, j)[k];
  }
}

WH_BODY void helmholtz_fields(wh_team t, int nq, const wh_real *basis, const wh_helmholtz_args *a,
                              wh_helmholtz op) {
  WH_COLUMNS(t, u, 1, nq);
  WH_COLUMNS(t, result, 1, nq);
  WH_COLUMNS(t, products, 1, nq);
  WH_EACH_LINE (t, i, j, nq, nq) *wh_column(products, 0, nq, i, j) = wh_splat(0);
  for (int f = 0; f < (op.has_mass ? a->fields : 1); f++) {
    wh_gather(t, nq, a->on.read, (const wh_real *)a->x + f * a->on.stride, u, 0);
    if (op.has_mass && f + 1 < a->fields)
      wh_gather_soon(t, nq, a->on.read, (const wh_real *)a->x + (f + 1) * a->on.stride);
    wh_apply_helmholtz(t, nq, basis, &a->on, op, u, result, products);
    wh_scatter(t, nq, a->on.write, result, 0, (wh_real *)a->y + f * a->on.split_stride);
  }
  wh_write_products(t, nq, products, a->rows);
}

WH_SIZES wh_needs helmholtz_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 2 * wh_tile_size(nq, nq), WH_BITS == 32 ? 80 : 128};
  return needs;
}

WH_BODY void helmholtz_body(wh_team t, int nq, int m, const wh_real *basis, const wh_helmholtz_args *a) {
  (void)m;
  const wh_helmholtz op = {(wh_real)wh_fetch(a->coefficients), (wh_real)wh_fetch(a->coefficients + 1), true};
  helmholtz_fields(t, nq, basis, a, op);
}

WH_SIZES wh_needs laplacian_needs(int nq, int m) {
  wh_needs needs = helmholtz_needs(nq, m);
  needs.registers = WH_BITS == 32 ? 64 : 96;
  return needs;
}

WH_BODY void laplacian_body(wh_team t, int nq, int m, const wh_real *basis, const wh_helmholtz_args *a) {
  (void)m;
  const wh_helmholtz op = {1, 0, false};
  helmholtz_fields(t, nq, basis, a, op);
}

#endif
