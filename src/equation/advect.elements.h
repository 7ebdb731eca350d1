/* Dealiased advection with the relaxation filter.
 *
 * C(c) u = I^T [ W sum_a (J grad r_a . I c) (I D_a u) ], where I interpolates to m points a direction. The
 * last step of each interpolation, along t, goes into the columns, so tiles are only nq deep and nothing that
 * has m^3 values is ever in one.
 *
 * Round an axis the weight 2 pi r is applied afterwards, at the nodes. So the axis, which has no mass, gets
 * no explicit term either.
 *
 * On a mesh that moves, J grad r_a . c is taken at the nodes and then interpolated. So it needs no table at
 * the m points, which would have to be renewed at every step. */
#ifndef WH_EQUATION_ADVECT_ELEMENTS_H
#define WH_EQUATION_ADVECT_ELEMENTS_H

#include "backend/elements.h"

/* A sum of tables of curved elements. Each holds a velocity's weighted fluxes along r, s and t. */
typedef struct {
  int count;
  const void *table[3];
  double weight[3];
} wh_flux_sum;

enum { WH_MOST_RIDERS = 3 };

/* y = -C(velocity) u - filter_weight B (u - F u) for up to three fields, and then for the riders, with C
 * integrated on the basis's m points. */
typedef struct wh_advect_args {
  wh_elements on;
  int fields;
  const void *cofactors; /* of curved elements, at those points */
  const void *velocity;  /* NULL for the filter alone */
  const void
      *frame; /* the velocity of a mesh that moves: it is taken from the other, or from 0 if it is that */
  wh_flux_sum fluxes; /* if it has terms, curved elements take it in place of the advecting velocity */
  void *new_fluxes;   /* if set, with no fields: such a table to fill from the advecting velocity */
  const void *u;
  int riders;
  const void *rider[WH_MOST_RIDERS];
  unsigned unfiltered; /* a bit for each field of y */
  double filter_weight;
  void *y;
} wh_advect_args;

/* For the profile: the values that a node of a curved element reads or writes in tables. */
static inline double wh_advect_tables(const wh_advect_args *a) {
  const double finer = (double)a->on.basis.m / a->on.nq;
  const double tables = a->fluxes.count ? 3 * a->fluxes.count : WH_COFACTORS + (a->new_fluxes ? 3 : 0);
  if (a->velocity && a->frame) return WH_COFACTORS;
  return a->velocity ? tables * finer * finer * (a->on.is_plane ? 1 : finer) : 1;
}

#ifdef WH_BITS
#include "sem/girth.h"

typedef struct {
  wh_lanes *field, *filtered;          /* nq^3 */
  wh_lanes *value, *slope_r, *slope_s; /* m x m x nq */
} advect_tiles;

WH_SIZES wh_needs advect_needs(int nq, int m) {
  const wh_needs needs = {m, 2 * wh_tile_size(nq, nq) + 3 * wh_tile_size(m, nq),
                          WH_BITS == 32 ? (m > 12  ? 168
                                           : m > 6 ? 96
                                                   : 64)
                                        : (m > 12  ? 255
                                           : m > 6 ? 168
                                                   : 128)};
  return needs;
}

WH_BODY void gather_to_tile(wh_team t, int nq, const wh_part *parts, const wh_real *x, wh_lanes *tile,
                            int n) {
  WH_COLUMNS(t, columns, 1, nq);
  wh_gather(t, nq, parts, x, columns, 0);
  WH_EACH_LINE (t, i, j, nq, nq)
    wh_store(wh_along(WH_T, tile, n, i, j), wh_depth(nq), wh_column(columns, 0, nq, i, j));
}

/* From the advecting velocity's x, y, z components to its weighted fluxes along r, s, t. */
WH_BODY void to_fluxes(int kind, wh_team t, int nq, int m, const wh_real *basis, const wh_advect_args *a,
                       int i, int j, wh_lanes *velocity) {
  const wh_grid grid = {m, wh_basis_at(nq, m).point, wh_basis_at(nq, m).point_weight, a->cofactors,
                        WH_COFACTORS};
  const wh_shape shape = wh_shape_of(kind, t, &a->on, basis, grid, i, j);
  wh_lanes *x = wh_column(velocity, 0, m, i, j), *y = wh_column(velocity, 1, m, i, j);
  wh_lanes *z = wh_column(velocity, 2, m, i, j); /* NOLINT(*DeadStores): in a plane */
  if (kind == WH_GROUP_CURVED && a->frame) {
    WH_UNROLL
    for (int k = 0; k < wh_depth(m); k++) {
      x[k] *= -wh_weight_at(&shape, k);
      y[k] *= -wh_weight_at(&shape, k);
      if (WH_DIM == 3) z[k] *= -wh_weight_at(&shape, k);
    }
    return;
  }
  WH_UNROLL
  for (int k = 0; k < wh_depth(m); k++) {
    const wh_real w = -wh_weight_at(&shape, k);
    const wh_lanes c[3] = {w * x[k], w * y[k], WH_DIM == 3 ? w * z[k] : wh_splat(0)};
    x[k] = wh_flux_at(&shape, k, 0, c);
    y[k] = wh_flux_at(&shape, k, 1, c);
    if (WH_DIM == 3) z[k] = wh_flux_at(&shape, k, 2, c);
  }
}

/* Turns the velocity in three tiles into its fluxes through a mesh that moves. */
WH_BODY void relate_to_frame(wh_team t, int nq, int m, const wh_real *basis, const wh_advect_args *a,
                             wh_lanes *tiles) {
  const int size = wh_tile_size(m, nq);
  const wh_real own = a->velocity != a->frame;
  WH_COLUMNS(t, frame, 1, nq);
  WH_LOOP
  for (int c = 0; c < WH_DIM; c++) {
    wh_gather(t, nq, a->on.read, (const wh_real *)a->frame + c * a->on.stride, frame, 0);
    WH_EACH_LINE (t, i, j, nq, nq) {
      WH_UNROLL
      for (int k = 0; k < wh_depth(nq); k++) {
        wh_lanes *value = tiles + c * size + wh_tile_at(m, i, j, k);
        *value = own * *value - wh_column(frame, 0, nq, i, j)[k];
      }
    }
  }
  WH_EACH_LINE (t, i, j, nq, nq) {
    const wh_shape shape = wh_shape_of(WH_GROUP_CURVED, t, &a->on, basis,
                                       wh_node_grid(nq, a->on.geometry.metrics, WH_METRICS), i, j);
    const wh_lanes by = WH_DIM == 2 && a->on.turn != 0 ? 1 / wh_girth_at(t, nq, &a->on, i, j) : wh_splat(1);
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      wh_lanes *at = tiles + wh_tile_at(m, i, j, k);
      const wh_lanes c[3] = {at[0], at[size], WH_DIM == 3 ? at[2 * size] : wh_splat(0)};
      WH_UNROLL_FIXED
      for (int axis = 0; axis < WH_DIM; axis++) at[axis * size] = by * wh_flux_at(&shape, k, axis, c);
    }
  }
}

/* Leaves the advecting velocity in three tiles, interpolated along r and s. A team that is not `busy` only
 * keeps step with the others of its block. */
WH_BODY void widen_advecting(wh_team t, int nq, int m, const wh_real *basis, const wh_advect_args *a,
                             bool busy, wh_lanes *tiles) {
  const wh_real *up = basis + wh_basis_at(nq, m).interpolation;
  const int size = wh_tile_size(m, nq);
  if (busy) {
    WH_UNROLL_FIXED
    for (int c = 0; c < WH_DIM; c++)
      gather_to_tile(t, nq, a->on.read, (const wh_real *)a->velocity + c * a->on.stride, tiles + c * size, m);
    if (a->frame) relate_to_frame(t, nq, m, basis, a, tiles);
  }
  wh_sync();
  if (busy)
    WH_EACH_ACROSS (t, m, j, k, nq, nq)
      for (wh_lanes *tile = tiles; tile < tiles + WH_DIM * size; tile += size)
        wh_map_line(up, WH_EVEN, m, nq, wh_along(WH_R, tile, m, j, k), wh_along(WH_R, tile, m, j, k));
  wh_sync();
  if (busy)
    WH_EACH_ACROSS (t, m, i, k, m, nq)
      for (wh_lanes *tile = tiles; tile < tiles + WH_DIM * size; tile += size)
        wh_map_line(up, WH_EVEN, m, nq, wh_along(WH_S, tile, m, i, k), wh_along(WH_S, tile, m, i, k));
  wh_sync();
}

WH_BODY void compute_fluxes(wh_team t, int nq, int m, const wh_real *basis, const wh_advect_args *a,
                            wh_lanes *tiles, wh_lanes *velocity) {
  WH_EACH_LINE (t, i, j, m, m) {
    WH_UNROLL_FIXED
    for (int c = 0; c < WH_DIM; c++)
      wh_map_to_column(basis + wh_basis_at(nq, m).interpolation, WH_EVEN, m, nq,
                       wh_along(WH_T, tiles + c * wh_tile_size(m, nq), m, i, j),
                       wh_column(velocity, c, m, i, j));
    WH_BY_CLASS(t, to_fluxes, t, nq, m, basis, a, i, j, velocity);
  }
}

WH_BODY size_t flux_start(wh_team t, int m, int i, int j) {
  const wh_grid grid = {m, 0, 0, NULL, 3};
  return wh_column_start(t, grid, i, j);
}

WH_BODY void add_up_fluxes(wh_team t, int m, const wh_flux_sum *sum, wh_lanes *velocity) {
  WH_EACH_LINE (t, i, j, m, m) {
    WH_UNROLL_FIXED
    for (int c = 0; c < WH_DIM; c++) {
      WH_UNROLL
      for (int k = 0; k < wh_depth(m); k++) wh_column(velocity, c, m, i, j)[k] = wh_splat(0);
    }
    WH_LOOP
    for (int n = 0; n < sum->count; n++) {
      const wh_lanes *table = (const wh_lanes *)sum->table[n] + flux_start(t, m, i, j);
      WH_UNROLL_FIXED
      for (int c = 0; c < WH_DIM; c++) {
        WH_UNROLL
        for (int k = 0; k < wh_depth(m); k++)
          wh_column(velocity, c, m, i, j)[k] +=
              (wh_real)sum->weight[n] * wh_fetch(table + (c * wh_depth(m) + k) * m * m);
      }
    }
  }
}

WH_BODY void store_fluxes(wh_team t, int m, wh_lanes *velocity, wh_lanes *table) {
  WH_EACH_LINE (t, i, j, m, m) {
    WH_UNROLL_FIXED
    for (int c = 0; c < WH_DIM; c++) {
      WH_UNROLL
      for (int k = 0; k < wh_depth(m); k++)
        table[flux_start(t, m, i, j) + (c * wh_depth(m) + k) * m * m] = wh_column(velocity, c, m, i, j)[k];
    }
  }
}

/* Sets the columns `velocity` to the fluxes. */
WH_BODY void load_advecting(wh_team t, int nq, int m, const wh_real *basis, const wh_advect_args *a,
                            wh_lanes *tiles, wh_lanes *velocity) {
  const bool curved = t.group >= WH_GROUP_CURVED, reads = curved && a->fluxes.count > 0;
  const bool computes = a->new_fluxes ? curved && t.element < t.end : !reads;
  widen_advecting(t, nq, m, basis, a, computes, tiles);
  if (reads) {
    add_up_fluxes(t, m, &a->fluxes, velocity);
  } else if (computes) {
    compute_fluxes(t, nq, m, basis, a, tiles, velocity);
    if (a->new_fluxes) store_fluxes(t, m, velocity, (wh_lanes *)a->new_fluxes);
  }
}

/* Interpolates a line and its slope. */
WH_BODY void spread(int nq, int m, const wh_real *basis, wh_line from, wh_line value, wh_line slope) {
  const wh_real *up = basis + wh_basis_at(nq, m).interpolation,
                *d = basis + wh_basis_at(nq, m).point_derivative;
  if (!wh_is_inlined(nq * m)) {
    wh_map_line(d, WH_ODD, m, nq, from, slope);
    wh_map_line(up, WH_EVEN, m, nq, from, value);
    return;
  }
  wh_lanes in[WH_MAX_FINE];
  wh_load(from, nq, in);
  wh_map_from_column(up, WH_EVEN, m, nq, in, value);
  wh_map_from_column(d, WH_ODD, m, nq, in, slope);
}

/* Leaves -C u of the tile `field` in the tile `value`. */
WH_BODY void convect(wh_team t, int nq, int m, const wh_real *basis, advect_tiles in, wh_lanes *velocity) {
  const wh_basis_layout at = wh_basis_at(nq, m);
  const wh_real *up = basis + at.interpolation, *down = basis + at.interpolation_transposed;
  WH_EACH_ACROSS (t, m, j, k, nq, nq)
    spread(nq, m, basis, wh_along(WH_R, in.field, nq, j, k), wh_along(WH_R, in.value, m, j, k),
           wh_along(WH_R, in.slope_r, m, j, k));
  wh_sync();
  WH_EACH_ACROSS (t, m, i, k, m, nq) {
    const wh_line value = wh_along(WH_S, in.value, m, i, k), slope_r = wh_along(WH_S, in.slope_r, m, i, k);
    spread(nq, m, basis, value, value, wh_along(WH_S, in.slope_s, m, i, k));
    wh_map_line(up, WH_EVEN, m, nq, slope_r, slope_r);
  }
  wh_sync();
  WH_EACH_LINE (t, i, j, m, m) {
    wh_lanes sum[WH_MAX_FINE], slope[WH_MAX_FINE];
    WH_UNROLL_FIXED
    for (int axis = 0; axis < WH_DIM; axis++) {
      const wh_lanes *flux = wh_column(velocity, axis, m, i, j);
      wh_map_to_column(axis == 2 ? basis + at.point_derivative : up, axis == 2 ? WH_ODD : WH_EVEN, m, nq,
                       wh_along(WH_T,
                                axis == 0   ? in.slope_r
                                : axis == 1 ? in.slope_s
                                            : in.value,
                                m, i, j),
                       slope);
      WH_UNROLL
      for (int k = 0; k < wh_depth(m); k++) sum[k] = axis ? sum[k] + flux[k] * slope[k] : flux[k] * slope[k];
    }
    wh_map_from_column(down, WH_EVEN, nq, m, sum, wh_along(WH_T, in.value, m, i, j));
  }
  wh_sync();
  WH_EACH_ACROSS (t, m, i, k, m, nq)
    wh_map_line(down, WH_EVEN, nq, m, wh_along(WH_S, in.value, m, i, k), wh_along(WH_S, in.value, m, i, k));
  wh_sync();
  WH_EACH_ACROSS (t, m, j, k, nq, nq)
    wh_map_line(down, WH_EVEN, nq, m, wh_along(WH_R, in.value, m, j, k), wh_along(WH_R, in.value, m, j, k));
}

/* Filters the column along t, the last of the three directions, and adds the force to the result. */
WH_BODY void relax(int kind, wh_team t, int nq, int m, const wh_real *basis, const wh_advect_args *a,
                   advect_tiles in, int i, int j, wh_lanes *result) {
  const wh_grid grid = wh_node_grid(nq, a->on.geometry.factors, WH_FACTORS);
  const wh_shape shape = wh_shape_of(kind, t, &a->on, basis, grid, i, j);
  wh_lanes filtered[WH_MAX_FINE];
  wh_map_to_column(basis + wh_basis_at(nq, m).filter, WH_EVEN, nq, nq, wh_along(WH_T, in.filtered, nq, i, j),
                   filtered);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++)
    result[k] +=
        (wh_real)a->filter_weight * wh_mass_at(&shape, k) * (filtered[k] - in.field[wh_tile_at(nq, i, j, k)]);
}

WH_BODY const wh_real *advected(const wh_advect_args *a, int field) {
  const int n = field - a->fields;
  if (n < 0) return (const wh_real *)a->u + field * a->on.stride;
  return (const wh_real *)(n == 0 ? a->rider[0] : n == 1 ? a->rider[1] : a->rider[2]);
}

/* The velocity is in the cache already. */
WH_BODY void advect_soon(wh_team t, int nq, const wh_advect_args *a, int field) {
  (void)t, (void)nq;
  if (field < a->fields ? a->u != a->velocity : field < a->fields + a->riders)
    wh_gather_soon(t, nq, a->on.read, advected(a, field));
}

WH_BODY void advect_body(wh_team t, int nq, int m, const wh_real *basis, const wh_advect_args *a) {
  const int small = wh_tile_size(nq, nq), large = wh_tile_size(m, nq);
  wh_lanes *wide = t.tiles + 2 * small;
  const advect_tiles in = {t.tiles, t.tiles + small, wide, wide + large, wide + 2 * large};
  const wh_real *filter = basis + wh_basis_at(nq, m).filter;
  WH_COLUMNS(t, velocity, 3, m);
  WH_COLUMNS(t, result, 1, nq);
  advect_soon(t, nq, a, 0);
  if (a->velocity) load_advecting(t, nq, m, basis, a, wide, velocity);
  WH_LOOP
  for (int f = 0; f < a->fields + a->riders; f++) {
    const bool filters = a->filter_weight != 0 && !(a->unfiltered >> f & 1);
    gather_to_tile(t, nq, a->on.read, advected(a, f), in.field, nq);
    advect_soon(t, nq, a, f + 1);
    wh_sync();
    if (filters)
      WH_EACH_ACROSS (t, m, j, k, nq, nq)
        wh_map_line(filter, WH_EVEN, nq, nq, wh_along(WH_R, in.field, nq, j, k),
                    wh_along(WH_R, in.filtered, nq, j, k));
    if (a->velocity)
      convect(t, nq, m, basis, in, velocity);
    else
      wh_sync();
    if (filters)
      WH_EACH_ACROSS (t, m, i, k, nq, nq)
        wh_map_line(filter, WH_EVEN, nq, nq, wh_along(WH_S, in.filtered, nq, i, k),
                    wh_along(WH_S, in.filtered, nq, i, k));
    wh_sync();
    WH_EACH_LINE (t, i, j, nq, nq) {
      wh_lanes *column = wh_column(result, 0, nq, i, j);
      WH_UNROLL
      for (int k = 0; k < wh_depth(nq); k++)
        column[k] = a->velocity ? in.value[wh_tile_at(m, i, j, k)] : wh_splat(0);
      if (WH_DIM == 2 && a->on.turn != 0) *column *= wh_girth_at(t, nq, &a->on, i, j);
      if (filters) WH_BY_CLASS(t, relax, t, nq, m, basis, a, in, i, j, column);
    }
    wh_scatter(t, nq, a->on.write, result, 0, (wh_real *)a->y + f * a->on.split_stride);
  }
}

#endif

WH_ELEMENT_KERNEL(advect, wh_advect_args, WH_BOTH, WH_DEALIAS_SIZES,
                  .vectors = a->fields + a->riders + (a->velocity && a->velocity != a->u ? 3 : 0) +
                             (a->frame ? 3 : 0),
                  .splits = a->fields + a->riders, .per_curved_node = wh_advect_tables(a))

#endif
