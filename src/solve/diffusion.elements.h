/* The Helmholtz operators whose coefficient varies from node to node:
 * for a scalar, and for the full stress. */
#ifndef WH_SOLVE_DIFFUSION_ELEMENTS_H
#define WH_SOLVE_DIFFUSION_ELEMENTS_H

#include "backend/elements.h"

/* y = (stiffness A + mass B) x, where A has the coefficient 1 + eddy_scale eddy. `diffusion` takes one field.
 * `stress` takes three, and its A is that of the full stress; it adds B grad p, if p is set. */
typedef struct {
  wh_elements on;
  const double *coefficients; /* stiffness and mass on the device, or NULL for these two: */
  double stiffness, mass;
  double eddy_scale;
  const void *eddy, *x, *p;
  /* If set, for one field: B has this coefficient, and A has `eddy` itself. That is a split vector, unless
   * both have one value for each element. */
  const void *capacity;
  bool by_element;
  void *y, *rows;
} wh_diffusion_args;

#ifdef WH_BITS
#include "backend/slopes.h"

WH_BODY wh_real diffusion_coefficient(const wh_diffusion_args *a, int which) {
  return (wh_real)(a->coefficients ? wh_fetch(a->coefficients + which) : which ? a->mass : a->stiffness);
}

/* Turns the gradient into the flux, and the eddy coefficient into the mass term. */
WH_BODY void diffusion_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_diffusion_args *a,
                              int i, int j, wh_lanes *slope, wh_lanes *eddy, wh_lanes *product) {
  const wh_shape shape =
      wh_shape_of(kind, t, &a->on, basis, wh_node_grid(nq, a->on.geometry.factors, WH_FACTORS), i, j);
  const wh_pair pair = wh_pair_at(t.tiles, 0, nq, i, j);
  const wh_real stiffness = diffusion_coefficient(a, 0), mass = diffusion_coefficient(a, 1);
  wh_lanes sum = wh_splat(0);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_lanes ratio = (wh_real)!a->capacity + (a->capacity ? 1 : (wh_real)a->eddy_scale) * eddy[k];
    wh_lanes gradient[3];
    wh_slopes_at(pair, slope, k, gradient);
    wh_lanes flux[3] = {ratio * gradient[0], ratio * gradient[1], ratio * gradient[2]};
    eddy[k] = mass * wh_apply_factors(&shape, k, stiffness, flux);
    wh_set_slopes(pair, slope, k, flux);
    sum += wh_dot(gradient, flux);
  }
  *product = sum;
}

/* Adds the mass term of a field to its result and to the product, and scatters the result. The field is
 * gathered again, which is cheaper than keeping it. */
WH_BODY void diffusion_finish(wh_team t, int nq, const wh_diffusion_args *a, int field, wh_lanes *results,
                              wh_lanes *mass, wh_lanes *products) {
  WH_COLUMNS(t, u, 1, nq);
  wh_gather(t, nq, a->on.read, (const wh_real *)a->x + field * a->on.stride, u, 0);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      const wh_lanes value = wh_column(u, 0, nq, i, j)[k], term = wh_column(mass, 0, nq, i, j)[k] * value;
      wh_column(results, field, nq, i, j)[k] += term;
      *wh_column(products, 0, nq, i, j) += term * value;
    }
  }
  wh_scatter(t, nq, a->on.write, results, field, (wh_real *)a->y + field * a->on.split_stride);
}

WH_BODY void diffusion_gather(wh_team t, int nq, const wh_diffusion_args *a, const wh_part *parts,
                              const void *values, wh_lanes *columns) {
  if (!a->by_element) {
    wh_gather(t, nq, parts, (const wh_real *)values, columns, 0);
    return;
  }
  const wh_lanes value = wh_fetch((const wh_lanes *)values + wh_batch(t));
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) wh_column(columns, 0, nq, i, j)[k] = value;
  }
}

WH_BODY void diffusion_weigh(wh_team t, int nq, const wh_diffusion_args *a, wh_lanes *mass) {
  WH_COLUMNS(t, capacity, 1, nq);
  diffusion_gather(t, nq, a, a->on.read, a->capacity, capacity);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++)
      wh_column(mass, 0, nq, i, j)[k] *= wh_column(capacity, 0, nq, i, j)[k];
  }
}

WH_SIZES wh_needs diffusion_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 2 * wh_tile_size(nq, nq), WH_BITS == 32 ? 80 : 128};
  return needs;
}

WH_BODY void diffusion_body(wh_team t, int nq, int m, const wh_real *basis, const wh_diffusion_args *a) {
  (void)m;
  WH_COLUMNS(t, u, 1, nq);
  WH_COLUMNS(t, eddy, 1, nq);
  WH_COLUMNS(t, products, 1, nq);
  wh_gather(t, nq, a->on.read, (const wh_real *)a->x, u, 0);
  diffusion_gather(t, nq, a, a->capacity ? a->on.write : a->on.read, a->eddy, eddy);
  wh_gradient(t, nq, basis, 1, u, u, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq)
    WH_BY_CLASS(t, diffusion_column, t, nq, basis, a, i, j, wh_column(u, 0, nq, i, j),
                wh_column(eddy, 0, nq, i, j), wh_column(products, 0, nq, i, j));
  wh_gradient_transposed(t, nq, basis, u, t.tiles);
  if (a->capacity) diffusion_weigh(t, nq, a, eddy);
  diffusion_finish(t, nq, a, 0, u, eddy, products);
  wh_write_products(t, nq, products, a->rows);
}

/* Likewise for three fields, whose flux is that of grad u + its transpose. */
WH_BODY void stress_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_diffusion_args *a,
                           int i, int j, wh_lanes *columns, wh_lanes *eddy, wh_lanes *product) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, &a->on, i, j);
  const wh_real stiffness = diffusion_coefficient(a, 0), mass = diffusion_coefficient(a, 1);
  wh_lanes sum = wh_splat(0);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_real w = wh_weight_at(&shape, k);
    const wh_lanes by =
        stiffness * w * wh_reciprocal(metric.jacobian) * (1 + (wh_real)a->eddy_scale * eddy[k]);
    wh_lanes g[3][3], stress[3][3];
    wh_tensor_at(t, nq, &metric, columns, i, j, k, g);
    WH_UNROLL_FIXED
    for (int n = 0; n < 9; n++) stress[n / 3][n % 3] = by * (g[n / 3][n % 3] + g[n % 3][n / 3]);
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      wh_lanes flux[3];
      wh_tensor_flux(&metric, stress, c, flux);
      wh_set_slopes(wh_pair_at(t.tiles, c, nq, i, j), wh_column(columns, c, nq, i, j), k, flux);
      sum += wh_dot(g[c], stress[c]);
    }
    eddy[k] = mass * w * metric.jacobian;
  }
  *product = sum;
}

WH_BODY void stress_pressure_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on,
                                    int i, int j, const wh_lanes *slope, wh_lanes *results) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    wh_lanes gradient[3];
    wh_slopes_at(wh_pair_at(t.tiles, 0, nq, i, j), slope, k, gradient);
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++)
      wh_column(results, c, nq, i, j)[k] += wh_weight_at(&shape, k) * wh_physical(&metric, gradient, c);
  }
}

WH_BODY void stress_add_pressure(wh_team t, int nq, const wh_real *basis, const wh_diffusion_args *a,
                                 wh_lanes *results) {
  WH_COLUMNS(t, p, 1, nq);
  wh_gather(t, nq, a->on.read, (const wh_real *)a->p, p, 0);
  wh_gradient(t, nq, basis, 1, p, p, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq)
    WH_BY_CLASS(t, stress_pressure_column, t, nq, basis, &a->on, i, j, wh_column(p, 0, nq, i, j), results);
}

WH_SIZES wh_needs stress_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 6 * wh_tile_size(nq, nq), WH_BITS == 32 ? 96 : 168};
  return needs;
}

WH_BODY void stress_body(wh_team t, int nq, int m, const wh_real *basis, const wh_diffusion_args *a) {
  (void)m;
  const wh_real *dt = basis + wh_basis_at(nq, 0).derivative_transposed;
  WH_COLUMNS(t, u, 3, nq);
  WH_COLUMNS(t, eddy, 1, nq);
  WH_COLUMNS(t, products, 1, nq);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, (const wh_real *)a->x + c * a->on.stride, u, c);
  wh_gather(t, nq, a->on.read, (const wh_real *)a->eddy, eddy, 0);
  wh_gradient(t, nq, basis, 3, u, u, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq)
    WH_BY_CLASS(t, stress_column, t, nq, basis, a, i, j, u, wh_column(eddy, 0, nq, i, j),
                wh_column(products, 0, nq, i, j));
  wh_map_pairs(t, nq, dt, t.tiles, 3);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      const wh_pair pair = wh_pair_at(t.tiles, c, nq, i, j);
      wh_lanes *column = wh_column(u, c, nq, i, j);
      wh_multiply_column(dt, WH_ODD, nq, column, column);
      WH_UNROLL
      for (int k = 0; k < wh_depth(nq); k++) column[k] += *wh_on(pair.r, k) + *wh_on(pair.s, k);
    }
  }
  if (a->p) stress_add_pressure(t, nq, basis, a, u);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) diffusion_finish(t, nq, a, c, u, eddy, products);
  wh_write_products(t, nq, products, a->rows);
}

#endif

WH_ELEMENT_KERNEL(diffusion, wh_diffusion_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = 2 - a->by_element,
                  .splits = 1 + (a->capacity && !a->by_element), .per_curved_node = WH_FACTORS)
WH_ELEMENT_KERNEL(stress, wh_diffusion_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = a->p ? 5 : 4, .splits = 3,
                  .per_curved_node = WH_METRICS)

#endif
