/* The Helmholtz operator of an element: stiffness D^T G D + mass B. */
#ifndef WH_SEM_HELMHOLTZ_ELEMENTS_H
#define WH_SEM_HELMHOLTZ_ELEMENTS_H

#include "backend/elements.h"

/* y = (c[0] A + c[1] B) x. If `rows` is set, it gets nq terms an element that add up to x . y. */
typedef struct {
  wh_elements on;
  int fields;
  const double *coefficients;
  const void *x;
  void *y, *rows;
} wh_helmholtz_args;

#ifdef WH_BITS
#include "backend/stiffness.h"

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

/* y = A x, for one field. */
WH_ELEMENT_KERNEL(laplacian, wh_helmholtz_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = 1, .splits = 1,
                  .per_curved_node = WH_FACTORS - 1)
WH_ELEMENT_KERNEL(helmholtz, wh_helmholtz_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = a->fields,
                  .splits = a->fields, .per_curved_node = WH_FACTORS)

#endif
