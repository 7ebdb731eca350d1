/* The geometry tables of a mesh that moves, from the displacement of its nodes. All is computed in FP64.
 *
 * In 3D a cofactor is the curl of one coordinate times the gradient of another (Kopriva, J. Sci. Comput. 26,
 * 2006). Its divergence is then zero at every node, so a uniform flow stays uniform. */
#ifndef WH_SEM_RESHAPE_ELEMENTS_H
#define WH_SEM_RESHAPE_ELEMENTS_H

#include "backend/elements.h"

/* A table of backend/elements.h in both precisions. Either may be NULL. */
typedef struct {
  double *wide;
  float *narrow;
} wh_tables;

/* y gets the mass, the diagonal of the stiffness matrix and, round an axis, the mass over the square of the
 * radius. The rows' largest value is the most by which a Jacobian has fallen, as a share of that at rest. */
typedef struct {
  wh_elements on;
  const double *first; /* a table of x, y and z at rest, from a point of the element, and of 1 / J */
  const double *displacement;
  const double *squares; /* see wh_fold_squared_slopes */
  wh_tables metrics, factors;
  int narrow_lanes;
  double half_depth, least_radius; /* of a plane; round an axis, y counts from that */
  double *y, *rows;
} wh_reshape_args;

#ifdef WH_BITS
#include "backend/slopes.h"

/* Where a column starts in a table of each precision. */
typedef struct {
  wh_lanes *wide;
  float *narrow;
  int plane, points, lanes;
  bool writes;
} table_column;

WH_BODY table_column column_in(wh_team t, int nq, const wh_reshape_args *a, wh_tables tables, int values,
                               int i, int j) {
  const int points = nq * nq * wh_depth(nq), lanes = WH_LANES == 1 ? 1 : a->narrow_lanes;
  const size_t narrow = ((size_t)(t.group / lanes) * values * points + j * nq + i) * lanes + t.group % lanes;
  const table_column column = {
      tables.wide ? (wh_lanes *)tables.wide + wh_column_start(t, wh_node_grid(nq, NULL, values), i, j) : NULL,
      tables.narrow ? tables.narrow + narrow : NULL,
      nq * nq,
      points,
      lanes,
      t.element < t.end};
  return column;
}

WH_BODY void put(table_column c, int value, int k, wh_lanes to) {
  const int at = value * c.points + k * c.plane;
  if (c.wide && c.writes) c.wide[at] = to;
  if (!c.narrow || !c.writes) return;
  WH_UNROLL_FIXED
  for (int lane = 0; lane < WH_LANES; lane++) c.narrow[at * c.lanes + lane] = (float)*wh_lane(&to, lane);
}

WH_BODY wh_lanes get(table_column c, int value, int k) {
  const int at = value * c.points + k * c.plane;
  wh_lanes widened = wh_splat(1);
  if (!c.writes) return widened;
  if (c.wide) return c.wide[at];
  WH_UNROLL_FIXED
  for (int lane = 0; lane < WH_LANES; lane++) *wh_lane(&widened, lane) = c.narrow[at * c.lanes + lane];
  return widened;
}

WH_BODY wh_lanes first_at(wh_team t, int nq, const wh_reshape_args *a, int value, int i, int j, int k) {
  return wh_fetch((const wh_lanes *)a->first + wh_column_start(t, wh_node_grid(nq, NULL, 4), i, j) +
                  (value * wh_depth(nq) + k) * nq * nq);
}

WH_BODY void load_coordinate(wh_team t, int nq, const wh_reshape_args *a, int x, wh_lanes *columns,
                             int field) {
  wh_gather(t, nq, a->on.read, a->displacement + x * a->on.stride, columns, field);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++)
      wh_column(columns, field, nq, i, j)[k] += first_at(t, nq, a, x, i, j, k);
  }
}

#if WH_DIM == 2
/* Round an axis, pi r takes the place of half the depth. */
WH_BODY void find_metrics(wh_team t, int nq, const wh_real *basis, const wh_reshape_args *a) {
  WH_COLUMNS(t, at, 2, nq);
  for (int x = 0; x < 2; x++) load_coordinate(t, nq, a, x, at, x);
  wh_gradient(t, nq, basis, 2, at, at, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) {
    const table_column to = column_in(t, nq, a, a->metrics, WH_METRICS, i, j);
    wh_lanes x[3], y[3], depth = wh_splat(a->half_depth), on_axis = wh_splat(0);
    wh_slopes_at(wh_pair_at(t.tiles, 0, nq, i, j), wh_column(at, 0, nq, i, j), 0, x);
    wh_slopes_at(wh_pair_at(t.tiles, 1, nq, i, j), wh_column(at, 1, nq, i, j), 0, y);
    if (a->on.turn != 0) {
      on_axis = get(to, WH_ON_AXIS, 0);
      depth = a->on.turn * (on_axis * a->least_radius + (1 - on_axis) * y[2]);
      put(to, WH_GIRTH, 0, 2 * depth);
    }
    const wh_lanes area = x[0] * y[1] - x[1] * y[0];
    put(to, 0, 0, depth * y[1]);
    put(to, 1, 0, -depth * x[1]);
    put(to, 3, 0, -depth * y[0]);
    put(to, 4, 0, depth * x[0]);
    put(to, 8, 0, (1 - on_axis) * area);
    put(to, WH_COFACTORS, 0, depth * area);
  }
}
#else
/* Turns the gradient of one coordinate into its product with the other, for the slopes of the curl: along t
 * they are taken here. With the gradient of x, the cofactors of x give the Jacobian. */
WH_BODY void multiply_gradient(wh_team t, int nq, const wh_real *basis, table_column table, bool is_of_x,
                               int i, int j, const wh_lanes *factor, wh_lanes *of_r, wh_lanes *of_s) {
  const wh_pair first = wh_pair_at(t.tiles, 0, nq, i, j), second = wh_pair_at(t.tiles, 1, nq, i, j);
  WH_UNROLL
  for (int k = 0; k < nq; k++) {
    wh_lanes g[3];
    wh_slopes_at(first, of_s, k, g);
    if (is_of_x)
      put(table, WH_COFACTORS, k,
          get(table, 0, k) * g[0] + get(table, 3, k) * g[1] + get(table, 6, k) * g[2]);
    *wh_on(first.r, k) = *wh_on(first.s, k) = factor[k] * g[2];
    *wh_on(second.r, k) = of_s[k] = factor[k] * g[1];
    *wh_on(second.s, k) = of_r[k] = factor[k] * g[0];
  }
  wh_multiply_column(basis + wh_basis_at(nq, 0).derivative, WH_ODD, nq, of_r, of_r);
  wh_multiply_column(basis + wh_basis_at(nq, 0).derivative, WH_ODD, nq, of_s, of_s);
}

WH_BODY void find_metrics(wh_team t, int nq, const wh_real *basis, const wh_reshape_args *a) {
  WH_COLUMNS(t, factor, 1, nq);
  WH_COLUMNS(t, other, 1, nq);
  WH_COLUMNS(t, of_r, 1, nq);
  WH_COLUMNS(t, of_s, 1, nq);
  load_coordinate(t, nq, a, 1, factor, 0);
  WH_LOOP
  for (int x = 0; x < 3; x++) {
    load_coordinate(t, nq, a, (x + 2) % 3, other, 0);
    wh_gradient(t, nq, basis, 1, other, of_s, t.tiles);
    WH_EACH_LINE (t, i, j, nq, nq)
      multiply_gradient(t, nq, basis, column_in(t, nq, a, a->metrics, WH_METRICS, i, j), x == 1, i, j,
                        wh_column(factor, 0, nq, i, j), wh_column(of_r, 0, nq, i, j),
                        wh_column(of_s, 0, nq, i, j));
    wh_map_pairs(t, nq, basis + wh_basis_at(nq, 0).derivative, t.tiles, 2);
    WH_EACH_LINE (t, i, j, nq, nq) {
      const table_column to = column_in(t, nq, a, a->metrics, WH_METRICS, i, j);
      const wh_pair first = wh_pair_at(t.tiles, 0, nq, i, j), second = wh_pair_at(t.tiles, 1, nq, i, j);
      WH_UNROLL
      for (int k = 0; k < nq; k++) {
        put(to, x, k, *wh_on(first.s, k) - wh_column(of_s, 0, nq, i, j)[k]);
        put(to, 3 + x, k, wh_column(of_r, 0, nq, i, j)[k] - *wh_on(first.r, k));
        put(to, 6 + x, k, *wh_on(second.r, k) - *wh_on(second.s, k));
        wh_column(factor, 0, nq, i, j)[k] = wh_column(other, 0, nq, i, j)[k];
      }
    }
  }
}
#endif

/* The derivative of a node's own polynomial, at that node. */
WH_BODY wh_real own_slope(int nq, int i) { return (wh_real)(((i == nq - 1) - (i == 0)) * nq * (nq - 1)) / 4; }

/* Leaves the factors along r, s and t in the first three tiles, the fall of the Jacobian in the fourth, and
 * the mixed terms of the diagonal in its column. */
WH_BODY void find_factors(wh_team t, int nq, const wh_real *basis, const wh_reshape_args *a, int i, int j,
                          wh_lanes *mass, wh_lanes *diagonal) {
  const table_column from = column_in(t, nq, a, a->metrics, WH_METRICS, i, j),
                     to = column_in(t, nq, a, a->factors, WH_FACTORS, i, j);
  const wh_real *weight = (const wh_real *)a->on.basis.device + wh_basis_at(nq, 0).weight;
  const wh_real area = wh_fetch(weight + i) * wh_fetch(weight + j);
  wh_lanes fall = wh_splat(0);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_real w = area * (WH_DIM == 2 ? 2 : basis[wh_basis_at(nq, 0).weight + k]);
    wh_lanes c[3][3], f[WH_FACTORS];
    WH_UNROLL_FIXED
    for (int v = 0; v < WH_COFACTORS; v++)
      c[v / 3][v % 3] = WH_DIM == 2 && (v / 3 == 2) != (v % 3 == 2) ? wh_splat(0) : get(from, v, k);
    const wh_lanes jacobian = get(from, WH_COFACTORS, k), by = w * wh_reciprocal(jacobian);
    WH_UNROLL_FIXED
    for (int v = 0; v < 6; v++) f[v] = by * wh_dot(c[v < 3 ? v : v == 5], c[v < 3 ? v : 1 + (v > 3)]);
    mass[k] = f[6] = w * jacobian;
    WH_UNROLL_FIXED
    for (int v = 0; v < WH_FACTORS; v++) put(to, v, k, f[v]);
    WH_UNROLL_FIXED
    for (int v = 0; v < 3; v++) t.tiles[v * wh_tile_size(nq, nq) + wh_tile_at(nq, i, j, k)] = f[v];
    diagonal[k] = 2 * own_slope(nq, i) * own_slope(nq, j) * f[3] +
                  2 * own_slope(nq, k) * (own_slope(nq, i) * f[4] + own_slope(nq, j) * f[5]);
    fall = wh_max(fall, 1 - jacobian * first_at(t, nq, a, 3, i, j, k));
  }
  t.tiles[3 * wh_tile_size(nq, nq) + wh_tile_at(nq, i, j, 0)] = fall;
}

WH_SIZES wh_needs reshape_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 4 * wh_tile_size(nq, nq), 128};
  return needs;
}

WH_BODY void reshape_body(wh_team t, int nq, int m, const wh_real *basis, const wh_reshape_args *a) {
  (void)m;
  const int size = wh_tile_size(nq, nq);
  find_metrics(t, nq, basis, a);
  WH_COLUMNS(t, y, 2, nq);
  WH_EACH_LINE (t, i, j, nq, nq)
    find_factors(t, nq, basis, a, i, j, wh_column(y, 0, nq, i, j), wh_column(y, 1, nq, i, j));
  wh_scatter(t, nq, a->on.write, y, 0, a->y);
  wh_write_rows(t, nq, t.tiles + 3 * size, true, a->rows);
  WH_EACH_ACROSS (t, nq, p, q, nq, nq) {
    WH_UNROLL_FIXED
    for (int axis = 0; axis < WH_DIM; axis++) {
      const wh_line line = wh_along((wh_axis)axis, t.tiles + axis * size, nq, p, q);
      wh_map_line(a->squares, WH_EVEN, nq, nq, line, line);
    }
  }
  wh_sync();
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      const wh_lanes *part = t.tiles + wh_tile_at(nq, i, j, k);
      wh_column(y, 1, nq, i, j)[k] += part[0] + part[size] + (WH_DIM == 3 ? part[2 * size] : wh_splat(0));
      if (WH_DIM == 2) *wh_column(y, 0, nq, i, j) = a->on.turn * a->on.turn * part[2 * size];
    }
  }
  wh_scatter(t, nq, a->on.write, y, 1, a->y + a->on.split_stride);
  if (WH_DIM == 2 && a->on.turn != 0) wh_scatter(t, nq, a->on.write, y, 0, a->y + 2 * a->on.split_stride);
}

#endif

WH_ELEMENT_KERNEL(reshape, wh_reshape_args, WH_FP64, WH_LEVEL_SIZES, .vectors = 3, .splits = 2,
                  .per_curved_node = 4 + (WH_METRICS + WH_FACTORS) * (a->metrics.wide ? 1.5 : 0.5))

#endif
