/* The terms of Germano's identity, for the dynamic Smagorinsky model. With a test filter F,
 *   L = Fu Fu - F(u u),  and  M = ratio^2 F|S| FS - F(|S| S).
 * The square of the filter width is left out of M, since it cancels in the eddy viscosity. */
#ifndef WH_PHYSICS_MODELS_LES_DYNAMIC_ELEMENTS_H
#define WH_PHYSICS_MODELS_LES_DYNAMIC_ELEMENTS_H

#include "backend/elements.h"
#include "base/polynomial.h"

/* y = B (L : M / |M|, |M|, |S|), with |M|^2 = M : M. That square would leave the range of FP32. */
typedef struct {
  wh_elements on; /* with the tiles of a grid of 3 nq / 2 + 1 points */
  union {
    double wide[WH_MAX_NQ * WH_MAX_NQ / 2];
    float narrow[WH_MAX_NQ * WH_MAX_NQ / 2];
  } filter; /* folded. Among the arguments, a GPU reads it at no cost. */
  double ratio;
  const wh_real *u;
  wh_real *y;
} wh_germano_args;

#ifdef WH_BITS
#include "physics/models/les_strain.h"

/* Tiles: S as xx, yy, zz, xy, yz, zx; Fu; and two for products. */
enum { SMOOTH_VELOCITY = 6, PRODUCTS = SMOOTH_VELOCITY + 3, GERMANO_TILES = PRODUCTS + 2 };

/* Columns. The first three hold a velocity or two of its components as well. */
enum { STRAIN_RATE = 2, MASS, SMOOTH_RATE, CROSS_SUM, SQUARE_SUM, GERMANO_COLUMNS };

WH_BODY const wh_real *test_filter(const wh_germano_args *a) {
#if WH_BITS == 32
  return a->filter.narrow;
#else
  return a->filter.wide;
#endif
}

WH_BODY wh_line tile_column(wh_team t, int nq, int tile, int i, int j) {
  return wh_along(WH_T, t.tiles + tile * wh_tile_size(nq, nq), nq, i, j);
}

/* Filters along t on the way. */
WH_BODY void put_filtered(int nq, const wh_germano_args *a, const wh_lanes *column, wh_line to) {
  wh_map_from_column(test_filter(a), WH_EVEN, nq, nq, column, to);
}

/* Along r and s, in one tile and in `more` from `next` on. */
WH_BODY void filter_across(wh_team t, int nq, const wh_germano_args *a, int first, int next, int more) {
  WH_UNROLL_FIXED
  for (int axis = 0; axis < 2; axis++) {
    wh_sync();
    WH_EACH_ACROSS (t, nq, p, q, nq, nq) {
      WH_LOOP
      for (int n = -1; n < more; n++) {
        wh_lanes *tile = t.tiles + (n < 0 ? first : next + n) * wh_tile_size(nq, nq);
        const wh_line line = wh_along(axis ? WH_S : WH_R, tile, nq, p, q);
        wh_map_line(test_filter(a), WH_EVEN, nq, nq, line, line);
      }
    }
  }
  wh_sync();
}

/* Less its value at the element's first node. L is the same in any frame, but its rounding is not. */
WH_BODY void gather_relative(wh_team t, int nq, const wh_germano_args *a, int component, wh_lanes *columns,
                             int field) {
  const wh_real *u = a->u + component * a->on.stride;
  wh_lanes origin = wh_splat(0);
  WH_EACH_LANE (t, lane, e) *wh_lane(&origin, lane) = wh_fetch(u + a->on.read[27 * (size_t)e].base);
  wh_gather(t, nq, a->on.read, u, columns, field);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) wh_column(columns, field, nq, i, j)[k] -= origin;
  }
}

/* Replaces a column's gradient by S, and starts its sums and the filter of |S|. */
WH_BODY void begin_column(wh_team t, int nq, const wh_germano_args *a, int i, int j, wh_lanes *columns) {
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    wh_lanes g[3][3];
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++)
      wh_slopes_at(wh_pair_at(t.tiles, c, nq, i, j), wh_column(columns, c, nq, i, j), k, g[c]);
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      *wh_on(tile_column(t, nq, c, i, j), k) = g[c][c];
      *wh_on(tile_column(t, nq, 3 + c, i, j), k) = (g[c][(c + 1) % 3] + g[(c + 1) % 3][c]) / 2;
    }
    wh_column(columns, STRAIN_RATE, nq, i, j)[k] = eddy_root(2 * strain_squared(g));
    wh_column(columns, CROSS_SUM, nq, i, j)[k] = wh_column(columns, SQUARE_SUM, nq, i, j)[k] = wh_splat(0);
  }
  put_filtered(nq, a, wh_column(columns, STRAIN_RATE, nq, i, j), tile_column(t, nq, PRODUCTS, i, j));
}

/* About the size of M, which the sums are divided by. */
WH_BODY wh_lanes size_of_model(wh_lanes *columns, int nq, int i, int j, int k) {
  const wh_lanes rate = wh_column(columns, STRAIN_RATE, nq, i, j)[k];
  const wh_lanes smooth = wh_column(columns, SMOOTH_RATE, nq, i, j)[k];
  return rate * rate + smooth * smooth + WH_TINY;
}

/* Adds entry n of L and M to the sums. */
WH_BODY void add_entry(wh_team t, int nq, const wh_germano_args *a, int n, wh_lanes *columns) {
  const int row = n % 3, column = (n + n / 3) % 3;
  const wh_real copies = n < 3 ? 1 : 2, square = (wh_real)(a->ratio * a->ratio);
  gather_relative(t, nq, a, row, columns, 0);
  gather_relative(t, nq, a, column, columns, 1);
  WH_EACH_LINE (t, i, j, nq, nq) {
    wh_lanes *product = wh_column(columns, 0, nq, i, j), *strain = wh_column(columns, 1, nq, i, j);
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) product[k] *= strain[k];
    put_filtered(nq, a, product, tile_column(t, nq, PRODUCTS, i, j));
    wh_load(tile_column(t, nq, n, i, j), wh_depth(nq), strain);
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++)
      product[k] = wh_column(columns, STRAIN_RATE, nq, i, j)[k] * strain[k];
    put_filtered(nq, a, product, tile_column(t, nq, PRODUCTS + 1, i, j));
    put_filtered(nq, a, strain, tile_column(t, nq, n, i, j));
  }
  filter_across(t, nq, a, n, PRODUCTS, 2);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      const wh_lanes *at = t.tiles + wh_tile_at(nq, i, j, k);
      const int size = wh_tile_size(nq, nq);
      const wh_lanes leonard =
          at[(SMOOTH_VELOCITY + row) * size] * at[(SMOOTH_VELOCITY + column) * size] - at[PRODUCTS * size];
      const wh_lanes model =
          (square * wh_column(columns, SMOOTH_RATE, nq, i, j)[k] * at[n * size] - at[(PRODUCTS + 1) * size]) *
          wh_reciprocal(size_of_model(columns, nq, i, j, k));
      wh_column(columns, CROSS_SUM, nq, i, j)[k] += copies * leonard * model;
      wh_column(columns, SQUARE_SUM, nq, i, j)[k] += copies * model * model;
    }
  }
}

WH_SIZES wh_needs germano_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, GERMANO_TILES * wh_tile_size(nq, nq), WH_DIM == 2 || WH_BITS == 32 ? 128 : 255};
  return needs;
}

WH_BODY void germano_body(wh_team t, int nq, int m, const wh_real *basis, const wh_germano_args *a) {
  (void)m;
  WH_COLUMNS(t, columns, GERMANO_COLUMNS, nq);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, a->u + c * a->on.stride, columns, c);
  wh_gradient(t, nq, basis, 3, columns, columns, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_BY_CLASS(t, eddy_column, t, nq, basis, &a->on, i, j, columns, wh_column(columns, MASS, nq, i, j));
    begin_column(t, nq, a, i, j, columns);
  }
  WH_LOOP
  for (int c = 0; c < 3; c++) {
    gather_relative(t, nq, a, c, columns, 0);
    WH_EACH_LINE (t, i, j, nq, nq)
      put_filtered(nq, a, wh_column(columns, 0, nq, i, j), tile_column(t, nq, SMOOTH_VELOCITY + c, i, j));
  }
  filter_across(t, nq, a, PRODUCTS, SMOOTH_VELOCITY, 3);
  WH_EACH_LINE (t, i, j, nq, nq)
    wh_load(tile_column(t, nq, PRODUCTS, i, j), wh_depth(nq), wh_column(columns, SMOOTH_RATE, nq, i, j));
  WH_LOOP
  for (int n = 0; n < 6; n++) add_entry(t, nq, a, n, columns);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      const wh_lanes mass = wh_column(columns, MASS, nq, i, j)[k];
      const wh_lanes length = eddy_root(wh_column(columns, SQUARE_SUM, nq, i, j)[k]);
      wh_column(columns, 0, nq, i, j)[k] = wh_column(columns, CROSS_SUM, nq, i, j)[k] *
                                           wh_reciprocal(wh_max(length, wh_splat((wh_real)1e-15))) * mass;
      wh_column(columns, 1, nq, i, j)[k] = length * size_of_model(columns, nq, i, j, k) * mass;
      wh_column(columns, STRAIN_RATE, nq, i, j)[k] *= mass;
    }
  }
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_scatter(t, nq, a->on.write, columns, c, a->y + c * a->on.split_stride);
}

#endif

WH_ELEMENT_KERNEL(germano, wh_germano_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = 3, .splits = 3,
                  .per_curved_node = WH_METRICS)

#endif
