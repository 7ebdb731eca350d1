/* Carries a snapshot onto a mesh, at any order. */
#include "io/snapshot.h"

#include "results/sampler.h"
#include <math.h>
#include <string.h>
#include <whorl/points.h>

enum { BATCH_NODES = 1 << 20 }; /* that a rank searches for at once */

static whorl_status move_field(wh_snapshot *s, const wh_slices *slices, int nq, double **values) {
  const size_t from = wh_snapshot_nodes(s), to = (size_t)nq * nq * nq;
  const int32_t count = slices->route.sent;
  double old_node[WH_MAX_NQ], new_node[WH_MAX_NQ], matrix[WH_MAX_NQ * WH_MAX_NQ];
  wh_lobatto_rule(s->nq, old_node, NULL);
  wh_lobatto_rule(nq, new_node, NULL);
  wh_interpolation_matrix(nq, new_node, s->nq, old_node, matrix);
  double *mine = wh_pool_host(&s->pool, count, from * sizeof *mine, "field of a start");
  double *result = wh_pool_host(&s->pool, count, to * sizeof *result, "field of a start");
  WH_CHECK(wh_agree(s->pool.ctx, s->pool.status));
  WH_CHECK(wh_slices_scatter(slices, from, *values, mine));
#pragma omp parallel for
  for (int32_t e = 0; e < count; e++) wh_apply_cubed(nq, s->nq, matrix, mine + e * from, result + e * to);
  wh_pool_drop(&s->pool, mine);
  wh_pool_drop(&s->pool, *values);
  *values = result;
  return WHORL_OK;
}

whorl_status wh_snapshot_by_element(wh_snapshot *s, const wh_mesh *mesh, int nq) {
  wh_slices slices;
  whorl_status st = wh_snapshot_plan(s, mesh, &slices);
  for (int level = 0; level < s->levels; level++)
    for (int field = 0; field < WH_SNAPSHOT_FIELDS && st == WHORL_OK; field++)
      if (s->values[level][field]) st = move_field(s, &slices, nq, &s->values[level][field]);
  wh_slices_free(&slices);
  return st;
}

static bool vanishes(const wh_snapshot *s, int field, int32_t element) {
  const double *values = s->values[0][field] + element * wh_snapshot_nodes(s);
  for (size_t n = 0; n < wh_snapshot_nodes(s); n++)
    if (values[n] != 0) return false;
  return true;
}

/* For other codes' files. A pressure that has been solved for is zero in no whole element of a fluid, and nor
 * is a density. Before the first step, a case with solids goes by the velocity alone. */
static whorl_status guess_solids(wh_snapshot *s, const wh_mesh *mesh) {
  const int density = wh_snapshot_find(s, "rho"), witness = density >= 0 ? density : WH_SNAPSHOT_PRESSURE;
  int any[2] = {0}; /* element with a witness, and that seems fluid */
  bool *in_solid = wh_pool_host(&s->pool, s->count, sizeof *in_solid, "solids of a file");
  WH_CHECK(wh_agree(s->pool.ctx, s->pool.status));
  for (int32_t e = 0; e < s->count && s->values[0][witness] && s->values[0][0]; e++) {
    in_solid[e] = vanishes(s, witness, e);
    any[0] |= !in_solid[e];
    for (int c = 0; c < 3; c++) in_solid[e] &= !s->values[0][c] || vanishes(s, c, e);
    any[1] |= !in_solid[e];
  }
  MPI_Allreduce(MPI_IN_PLACE, any, 2, MPI_INT, MPI_LOR, s->pool.ctx->comm);
  s->knows_solids = any[0];
  s->in_solid = any[0] || (mesh->whole && any[1]) ? in_solid : NULL;
  return WHORL_OK;
}

whorl_status wh_snapshot_find_solids(wh_snapshot *s, const wh_mesh *mesh) {
  const bool has_pressure = !s->is_named || wh_snapshot_find(s, "p") == WH_SNAPSHOT_PRESSURE;
  if (s->format == WH_NEK_FIELDS && !s->knows_solids && has_pressure) WH_CHECK(guess_solids(s, mesh));
  s->knows_solids |= s->format == WH_VTKHDF_FIELDS;
  s->solids = 0;
  for (int32_t e = 0; e < s->count && s->in_solid; e++) s->solids += s->in_solid[e];
  MPI_Allreduce(MPI_IN_PLACE, &s->solids, 1, MPI_INT64_T, MPI_SUM, s->pool.ctx->comm);
  if (mesh->has_solids) s->in_solid = NULL; /* which needs them */
  return WHORL_OK;
}

static void drop_solids(wh_snapshot *s) {
  const size_t nodes = wh_snapshot_nodes(s);
  int32_t kept = 0;
  if (!s->in_solid) return;
  for (int32_t e = 0; e < s->count; e++) {
    if (s->in_solid[e]) continue;
    for (int n = 0; n < 3 + WH_SNAPSHOT_FIELDS; n++) {
      double *array = n < 3 ? s->xyz[n] : s->values[0][n - 3];
      if (array) memmove(array + kept * nodes, array + e * nodes, nodes * sizeof *array);
    }
    kept++;
  }
  s->count = kept;
  s->in_solid = NULL;
}

typedef struct {
  wh_snapshot *snapshot;
  const wh_mesh *mesh;
  int nq;
  size_t nodes; /* of an element of the mesh */
  double reach;
  wh_pool pool;
  whorl_locator *locator;                     /* unless the nodes have been found before */
  double *source[WH_SNAPSHOT_FIELDS], *found; /* on the device */
  double *position;
} search;

static whorl_status require_reached(const search *s, const whorl_points *points, int32_t count) {
  const whorl_location *location = whorl_points_locations(points);
  for (int32_t n = 0; n < count; n++)
    if (location[n].status == WHORL_POINT_OUTSIDE && !(location[n].distance <= s->reach)) {
      const double *at = s->position + 3 * (size_t)n;
      return wh_fail(
          s->pool.ctx, WHORL_ERR_INPUT,
          "%s: the node at (%g, %g, %g) lies %.3g outside this file's mesh; a tolerance above that gives it the nearest value",
          s->snapshot->path, at[0], at[1], at[2], location[n].distance);
    }
  return WHORL_OK;
}

/* Where a node of the mesh lies in the snapshot. Its coordinates are `stride` apart. */
static void place_node(const wh_snapshot *s, bool turns, const double *node, size_t stride, double place[3]) {
  for (int x = 0; x < 3; x++) {
    place[x] = node[(x + (x >= s->lacked_axis && x < 2)) * stride];
    if (s->period[x] > 0) place[x] -= s->period[x] * floor((place[x] - s->origin[x]) / s->period[x]);
  }
  if (turns) place[1] = hypot(node[stride], node[2 * stride]);
  if (s->is_flat) place[2] = 0.5;
}

/* Collective. Finds the nodes of `count` elements from `first` on. */
static whorl_status find_batch(const search *s, int32_t first, int32_t count, whorl_points **points) {
  whorl_context *ctx = s->pool.ctx;
#pragma omp parallel for
  for (int32_t e = 0; e < count; e++) {
    double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ];
    wh_mesh_nodes(s->mesh, first + e, s->nq, xyz);
    for (size_t n = 0; n < s->nodes; n++)
      place_node(s->snapshot, wh_snapshot_turns(s->snapshot, s->mesh), xyz + n, s->nodes,
                 s->position + 3 * (s->nodes * e + n));
  }
  const whorl_points_query query = {sizeof query, (int32_t)(count * s->nodes), s->position, s->reach};
  WH_CHECK(whorl_points_find(s->locator, ctx->stream, &query, points));
  return wh_agree(ctx, require_reached(s, *points, query.count));
}

/* Collective. Fills the values of those elements. */
static whorl_status fill_batch(const search *s, int32_t first, int32_t count, whorl_points *points) {
  whorl_context *ctx = s->pool.ctx;
  whorl_status st = WHORL_OK;
  for (int field = 0; field < WH_SNAPSHOT_FIELDS && st == WHORL_OK; field++) {
    if (!s->source[field]) continue;
    const whorl_points_data data = {.size = sizeof data, .u = s->source[field], .v = s->found};
    st = whorl_points_evaluate(points, ctx->stream, &data);
    if (st == WHORL_OK)
      st = whorl_copy(ctx, s->snapshot->values[0][field] + first * s->nodes, s->found,
                      count * s->nodes * sizeof(double));
    st = wh_agree(ctx, st);
  }
  return st;
}

/* From the radial and the azimuthal velocity to those along y and z. */
static void turn_velocity(const search *s) {
  double *v = s->snapshot->values[0][1], *w = s->snapshot->values[0][2];
#pragma omp parallel for
  for (int32_t e = 0; e < (v && w ? s->mesh->count : 0); e++) {
    double xyz[3 * WH_MAX_NODES];
    wh_mesh_nodes(s->mesh, e, s->nq, xyz);
    for (size_t n = 0, at = e * s->nodes; n < s->nodes; n++, at++) {
      const double angle = atan2(xyz[2 * s->nodes + n], xyz[s->nodes + n]), radial = v[at];
      v[at] = cos(angle) * radial - sin(angle) * w[at];
      w[at] = sin(angle) * radial + cos(angle) * w[at];
    }
  }
}

double wh_least_reach(const wh_mesh *mesh) {
  double low[3], high[3];
  wh_mesh_extent(mesh, low, high);
  return 1e-3 * fmin(high[0] - low[0], fmin(high[1] - low[1], high[2] - low[2]));
}

static whorl_status prepare(search *s, int32_t batch) {
  wh_snapshot *from = s->snapshot;
  s->position = wh_pool_host(&s->pool, batch, 3 * s->nodes * sizeof(double), "nodes to find");
  s->found = wh_pool_device(&s->pool, batch, s->nodes * sizeof(double), "values found");
  for (int field = 0; field < WH_SNAPSHOT_FIELDS; field++) {
    double **values = &from->values[0][field];
    if (!*values) continue;
    s->source[field] = wh_pool_upload(&s->pool, *values, from->count,
                                      wh_snapshot_nodes(from) * sizeof(double), "field of a start");
    wh_pool_drop(&from->pool, *values);
    *values = wh_pool_host(&from->pool, s->mesh->count, s->nodes * sizeof(double), "field of a start");
  }
  return wh_agree(s->pool.ctx, s->pool.status != WHORL_OK ? s->pool.status : from->pool.status);
}

whorl_status wh_snapshot_locator(const wh_snapshot *s, whorl_locator **locator) {
  whorl_context *ctx = s->pool.ctx;
  const whorl_locator_mesh old = {sizeof old, s->count, s->nq - 1, s->xyz[0], s->xyz[1], s->xyz[2], 0};
  const whorl_status st = whorl_locator_create(ctx, &old, locator);
  if (st != WHORL_ERR_ARGUMENT) return st;
  return wh_fail(ctx, WHORL_ERR_INPUT, "%s: its mesh cannot be searched: %s", s->path, whorl_last_error(ctx));
}

static whorl_status make_room(whorl_context *ctx, int32_t batches, wh_found_nodes *found) {
  found->pool.ctx = ctx;
  found->points = wh_pool_host(&found->pool, batches, sizeof(whorl_points *), "nodes found");
  found->batches = found->points ? batches : 0;
  return wh_agree(ctx, found->pool.status);
}

/* With no `found`, each batch is let go before the next. */
whorl_status wh_snapshot_by_kept_search(wh_snapshot *snapshot, const wh_mesh *mesh, int nq, double reach,
                                        wh_found_nodes *found) {
  search s = {snapshot,
              mesh,
              nq,
              (size_t)nq * nq * nq,
              fmax(reach, wh_least_reach(mesh)),
              .pool = {.ctx = mesh->ctx}};
  int32_t most = mesh->count;
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT32_T, MPI_MAX, mesh->ctx->comm);
  const int32_t batch = (int32_t)fmin(most, BATCH_NODES / (double)s.nodes);
  const bool searches = !found || !found->points;
  snapshot->levels = 1;
  drop_solids(snapshot);
  whorl_status st = prepare(&s, batch);
  if (st == WHORL_OK && searches) st = wh_snapshot_locator(snapshot, &s.locator);
  if (st == WHORL_OK && searches && found) st = make_room(mesh->ctx, (most - 1) / batch + 1, found);
  for (int32_t next = 0; next < most && st == WHORL_OK; next += batch) {
    const int32_t first = next < mesh->count ? next : mesh->count, left = mesh->count - first;
    const int32_t count = left < batch ? left : batch;
    whorl_points *own = NULL, **points = found ? &found->points[next / batch] : &own;
    if (searches) st = find_batch(&s, first, count, points);
    if (st == WHORL_OK) st = fill_batch(&s, first, count, *points);
    whorl_points_destroy(own);
  }
  if (st == WHORL_OK && wh_snapshot_turns(snapshot, mesh)) turn_velocity(&s);
  whorl_locator_destroy(s.locator);
  wh_pool_free(&s.pool);
  return st;
}

whorl_status wh_snapshot_by_search(wh_snapshot *snapshot, const wh_mesh *mesh, int nq, double reach) {
  return wh_snapshot_by_kept_search(snapshot, mesh, nq, reach, NULL);
}

void wh_found_nodes_release(wh_found_nodes *found) {
  for (int32_t n = 0; n < found->batches; n++) whorl_points_destroy(found->points[n]);
  wh_pool_free(&found->pool);
  *found = (wh_found_nodes){0};
}
