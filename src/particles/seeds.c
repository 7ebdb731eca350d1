#include "particles/seeds.h"

#include "base/random.h"
#include "base/route.h"
#include "mesh/parts.h"
#include "mesh/slices.h"
#include "particles/grain.h"
#include <stdlib.h>
#include <string.h>

enum { WHOLE = 6, PARTS = 7, MOST_LOTS = 1 << 22, MOST_DRAWS = 1 << 18 };
#define REACH 1e-6 /* as a share of the mesh's diagonal */

typedef struct wh_plot {
  int64_t first, lots;
  int32_t element, part; /* a face, or WHOLE */
} plot;

static void fill_row(int32_t element, double id, const double x[3], const double r[3], double *row) {
  const wh_berth berth = {.element = element, .state = WH_FLYING};
  memcpy(row + WH_BERTH, &berth, sizeof berth);
  row[WH_ID] = id;
  memcpy(row + WH_POSITION, x, 3 * sizeof *x);
  memcpy(row + WH_REFERENCE, r, 3 * sizeof *r);
}

static whorl_status deal_points(wh_pool *work, int32_t count, const double *position, int32_t outside[2],
                                wh_route *route, wh_seeds *seeds) {
  const wh_mesh *mesh = seeds->tracks->space->mesh;
  whorl_location *found = wh_pool_host(work, count, sizeof *found, "places of particles");
  double(*row)[WH_SEED_COLUMNS] = wh_pool_host(work, count, sizeof *row, "places of particles");
  int *to = wh_pool_host(work, count, sizeof *to, "ranks of particles");
  double *place = wh_pool_host(work, count, 3 * sizeof *place, "places of particles");
  WH_CHECK(wh_agree(mesh->ctx, work->status));
  if (count > 0) memcpy(place, position, 3 * sizeof *place * count);
  WH_CHECK(wh_tracks_find(seeds->tracks, work, count, place, REACH, found));
  int32_t kept = 0;
  for (int32_t n = outside[0] = 0; n < count; n++) {
    if (found[n].rank >= 0) {
      fill_row(found[n].element, n, place + 3 * (size_t)n, found[n].r, row[kept]);
      to[kept++] = found[n].rank;
    } else if (outside[0]++ == 0) {
      outside[1] = n;
    }
  }
  WH_CHECK(wh_route_plan(mesh->ctx, kept, to, route));
  seeds->count = route->received;
  seeds->point = wh_pool_host(seeds->pool, seeds->count, sizeof *row, "places of particles");
  WH_CHECK(wh_agree(mesh->ctx, seeds->pool->status));
  return wh_route_send(route, row, sizeof *row, seeds->point);
}

whorl_status wh_seeds_at_points(const wh_tracks *tracks, wh_pool *pool, int32_t count, const double *position,
                                int32_t outside[2], wh_seeds *seeds) {
  *seeds = (wh_seeds){tracks, pool, .amount = count};
  MPI_Bcast(&seeds->amount, 1, MPI_INT64_T, 0, pool->ctx->comm);
  wh_pool work = {.ctx = pool->ctx};
  wh_route route = {0};
  const whorl_status st = deal_points(&work, count, position, outside, &route, seeds);
  wh_route_free(&route);
  wh_pool_free(&work);
  return st;
}

/* Moves r onto the part, sets x, and returns the volume or the area for a unit of r there. */
static double size_at(const wh_terrain *t, int32_t element, int part, double r[3], double x[3]) {
  if (part != WHOLE) r[part / 2] = part % 2 ? 1 : -1;
  if (t->is_plane) r[2] = 0;
  const wh_mapped at = wh_cell_map(t, t->coordinates, element, r);
  double cofactor[3][3];
  const double jacobian = wh_cell_cofactors(&at, cofactor);
  memcpy(x, at.x, sizeof at.x);
  return (t->is_axisymmetric ? fabs(x[1]) : 1) *
         (part == WHOLE ? fabs(jacobian) : sqrt(wh_dot(cofactor[part / 2], cofactor[part / 2])));
}

static bool is_in_body(const wh_seeds *seeds, const double *row) {
  const wh_terrain *t = &seeds->tracks->host;
  wh_berth berth;
  memcpy(&berth, row + WH_BERTH, sizeof berth);
  return wh_is_near_body(t, berth.element) &&
         wh_body_at(t, berth.element, row + WH_REFERENCE, WH_AT_SURFACE) >= 0;
}

static bool is_wanted(const wh_seeds *seeds, const double x[3]) {
  return !seeds->where || fabs(wh_formula_value(seeds->where, x, 0)) > 0;
}

static bool holds_at_a_node(const wh_seeds *seeds, int32_t element) {
  const wh_space *space = seeds->tracks->space;
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(&seeds->tracks->at_rest, element, nq, xyz);
  for (int n = 0; n < nq * nq * wh_layers(space->mesh, nq); n++)
    if (is_wanted(seeds, (double[3]){xyz[n], xyz[nodes + n], space->mesh->is_plane ? 0 : xyz[2 * nodes + n]}))
      return true;
  return false;
}

/* From a lattice, with a margin for what lies between its points. */
static double bound_on_size(const wh_terrain *t, int32_t element, int part) {
  const bool is_affine = t->cell[element].is_affine;
  const int m = is_affine ? 2 : 5;
  double largest = 0;
  for (int n = 0; n < m * m * (t->is_plane ? 1 : m); n++) {
    const int index[3] = {n % m, n / m % m, n / m / m};
    double r[3], x[3];
    for (int d = 0; d < 3; d++) r[d] = 2.0 * index[d] / (m - 1) - 1;
    largest = fmax(largest, size_at(t, element, part, r, x));
  }
  return is_affine ? largest : 1.25 * largest;
}

/* Collective. Replaces each element's value by the sum over those with lower ids. */
static whorl_status sum_by_id(wh_pool *work, const wh_mesh *mesh, double *values, double *total) {
  wh_slices slices;
  whorl_status st;
  WH_TRY(wh_slices_plan(mesh, &slices));
  double *run = wh_pool_host(work, slices.count, sizeof *run, "sizes of elements"), own = 0, sum;
  WH_TRY(wh_agree(mesh->ctx, work->status));
  WH_TRY(wh_slices_gather(&slices, 1, values, run));
  for (int32_t n = 0; n < slices.count; n++) own += run[n];
  MPI_Allreduce(&own, total, 1, MPI_DOUBLE, MPI_SUM, mesh->ctx->comm);
  MPI_Scan(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, mesh->ctx->comm);
  for (int32_t n = slices.count; n-- > 0;) run[n] = sum -= run[n];
  st = wh_slices_scatter(&slices, 1, run, values);
done:
  wh_slices_free(&slices);
  return st;
}

static int by_first_lot(const void *a, const void *b) {
  return (((const plot *)a)->first > ((const plot *)b)->first) -
         (((const plot *)a)->first < ((const plot *)b)->first);
}

static whorl_status lay_out_plots(wh_pool *work, const bool *zones, wh_seeds *seeds) {
  const wh_mesh *mesh = seeds->tracks->space->mesh;
  double(*size)[PARTS] = wh_pool_host(work, mesh->count, sizeof *size, "sizes of elements");
  double *first = wh_pool_host(work, mesh->count, sizeof *first, "sizes of elements"), largest = 0, total;
  WH_CHECK(wh_agree(mesh->ctx, work->status));
#pragma omp parallel for schedule(static, 16) reduction(max : largest)
  for (int32_t e = 0; e < mesh->count; e++)
    for (int part = zones ? 0 : WHOLE; part < (zones ? WHOLE : PARTS); part++) {
      if (zones && (mesh->element[e].zone[part] == WH_NO_ZONE || !zones[mesh->element[e].zone[part]]))
        continue;
      if (!seeds->where || holds_at_a_node(seeds, e))
        size[e][part] = bound_on_size(&seeds->tracks->host, e, part);
      largest = fmax(largest, size[e][part]);
    }
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  if (largest == 0) return WHORL_OK;
  seeds->lot_size = largest / (MOST_LOTS - 0.3); /* so that rounding does not part elements of one size */
  for (size_t n = 0; n < PARTS * (size_t)mesh->count; n++) {
    double *lots = &size[n / PARTS][n % PARTS];
    first[n / PARTS] += *lots = ceil(*lots / seeds->lot_size);
    seeds->count += *lots > 0;
  }
  WH_CHECK(sum_by_id(work, mesh, first, &total));
  seeds->lots = (int64_t)total;
  plot *next = seeds->plot = wh_pool_host(seeds->pool, seeds->count, sizeof *next, "places of particles");
  WH_CHECK(wh_agree(mesh->ctx, seeds->pool->status));
  for (int32_t e = 0; e < mesh->count; e++)
    for (int part = 0; part < PARTS; part++) {
      if (size[e][part] > 0) *next++ = (plot){(int64_t)first[e], (int64_t)size[e][part], e, part};
      first[e] += size[e][part];
    }
  if (seeds->count > 0) qsort(seeds->plot, seeds->count, sizeof *next, by_first_lot);
  return WHORL_OK;
}

whorl_status wh_seeds_at_random(const wh_tracks *tracks, wh_pool *pool, const bool *zones,
                                const wh_formula *where, wh_seeds *seeds) {
  *seeds = (wh_seeds){tracks, pool, .is_random = true, .where = where};
  wh_pool work = {.ctx = pool->ctx};
  const whorl_status st = lay_out_plots(&work, zones, seeds);
  wh_pool_free(&work);
  return st;
}

static int place_of_lot(const void *lot, const void *of) {
  const int64_t past = *(const int64_t *)lot - ((const plot *)of)->first;
  return (past >= ((const plot *)of)->lots) - (past < 0);
}

/* Whether the draw is this rank's, and is kept. */
static bool draw(const wh_seeds *seeds, int64_t number, double *row) {
  const uint64_t key = 5 * (uint64_t)number;
  const int64_t lot = (int64_t)((wh_random(key) + 1) / 2 * (double)seeds->lots);
  const plot *p = seeds->count > 0 ? bsearch(&lot, seeds->plot, seeds->count, sizeof *p, place_of_lot) : NULL;
  if (!p) return false;
  double r[3] = {wh_random(key + 1), wh_random(key + 2), wh_random(key + 3)}, x[3];
  const double size = size_at(&seeds->tracks->host, p->element, p->part, r, x);
  fill_row(p->element, 0, x, r, row);
  return (wh_random(key + 4) + 1) / 2 * (double)p->lots * seeds->lot_size < size && is_wanted(seeds, x) &&
         !is_in_body(seeds, row);
}

/* The draws that are kept take the ids in turn. Each round doubles if the last was too short. */
static whorl_status sow_at_random(wh_pool *work, wh_seeds *seeds, int64_t id, int64_t end,
                                  wh_particle_store *store) {
  enum { MOST_IN_VAIN = 1 << 24 };
  whorl_context *ctx = work->ctx;
  int64_t in_vain = 0;
  for (int64_t wanted = 2 * (end - id) + 16; id < end; wanted *= 2) {
    if (wanted > MOST_DRAWS) wanted = MOST_DRAWS;
    double(*row)[WH_SEED_COLUMNS] = wh_pool_host(work, wanted, sizeof *row, "new particles");
    uint8_t *is_own = wh_pool_host(work, wanted, 2, "new particles");
    WH_CHECK(wh_agree(ctx, work->status));
    uint8_t *is_kept = is_own + wanted;
#pragma omp parallel for schedule(static) if (wanted > 1024)
    for (int64_t n = 0; n < wanted; n++) is_own[n] = draw(seeds, seeds->draws + n, row[n]);
    MPI_Allreduce(is_own, is_kept, (int)wanted, MPI_BYTE, MPI_BOR, ctx->comm);
    int32_t own = 0;
    for (int64_t n = 0; n < wanted && id < end; n++, seeds->draws++) {
      row[n][WH_ID] = (double)id;
      if (is_own[n]) memmove(row[own++], row[n], sizeof *row);
      id += is_kept[n];
      in_vain = is_kept[n] ? 0 : in_vain + 1;
    }
    WH_CHECK(wh_agree(ctx, wh_store_append(store, own, WH_SEED_COLUMNS, *row)));
    if (in_vain > MOST_IN_VAIN)
      return wh_fail(ctx, WHORL_ERR_INPUT,
                     "%s: too little of the place lies in the fluid to release particles in",
                     seeds->where ? "where" : "amount");
    wh_pool_free(work);
  }
  return WHORL_OK;
}

static whorl_status sow_at_points(wh_pool *work, const wh_seeds *seeds, int64_t first, int64_t end,
                                  wh_particle_store *store) {
  const int64_t count = (end - first) / seeds->amount * seeds->count;
  if (store->count == 0 || count > INT32_MAX) WH_CHECK(wh_store_reserve(store, count));
  double(*row)[WH_SEED_COLUMNS] = wh_pool_host(work, count, sizeof *row, "new particles");
  WH_CHECK(work->status);
  int32_t kept = 0;
  for (int64_t n = 0; n < count; n++) {
    const int64_t first_id = first + n / seeds->count * seeds->amount;
    memcpy(row[kept], seeds->point[n % seeds->count], sizeof *row);
    row[kept][WH_ID] += (double)first_id;
    kept += !is_in_body(seeds, row[kept]);
  }
  return wh_store_append(store, kept, WH_SEED_COLUMNS, (double *)row);
}

whorl_status wh_sow(wh_seeds *seeds, int64_t first, int64_t end, wh_particle_store *store) {
  wh_pool work = {.ctx = seeds->pool->ctx};
  const whorl_status st = seeds->is_random
                              ? sow_at_random(&work, seeds, first, end, store)
                              : wh_agree(work.ctx, sow_at_points(&work, seeds, first, end, store));
  wh_pool_free(&work);
  return st;
}
