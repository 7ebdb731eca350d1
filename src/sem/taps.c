#include "sem/taps.h"

#include "base/route.h"
#include "mesh/geometry.h"
#include "mesh/parts.h"
#include "sem/rotate.h"
#include <string.h>

whorl_status wh_find_in_elements(whorl_context *ctx, const whorl_locator_mesh *elements, int32_t count,
                                 const double *position, whorl_location *found) {
  const whorl_points_query query = {sizeof query, count, position, 0};
  whorl_locator *locator = NULL;
  whorl_points *points = NULL;
  whorl_status st;
  WH_TRY(whorl_locator_create(ctx, elements, &locator));
  WH_TRY(whorl_points_find(locator, ctx->stream, &query, &points));
  if (count > 0) memcpy(found, whorl_points_locations(points), count * sizeof *found);
done:
  whorl_points_destroy(points);
  whorl_locator_destroy(locator);
  return st;
}

/* The box is -low and then high. */
static bool is_near(const wh_element *element, const double box[6]) {
  double low[3], high[3];
  wh_element_reach(element, false, low, high);
  for (int x = 0; x < 3; x++)
    if (high[x] < -box[x] || low[x] > box[3 + x]) return false;
  return true;
}

static whorl_status find_near(wh_pool *work, const wh_mesh *mesh, int nq, int32_t count,
                              const double *position, whorl_location *found) {
  const size_t nodes = (size_t)nq * nq * nq;
  double box[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}, *xyz[3];
  for (size_t n = 0; n < 6 * (size_t)count; n++)
    box[n % 6] = fmax(box[n % 6], (n % 6 < 3 ? -1 : 1) * position[n / 6 * 3 + n % 3]);
  MPI_Allreduce(MPI_IN_PLACE, box, 6, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  int32_t *element = wh_pool_host(work, mesh->count, sizeof *element, "elements near points"), near = 0;
  for (int32_t e = 0; element && e < mesh->count; e++)
    if (is_near(&mesh->element[e], box)) element[near++] = e;
  for (int x = 0; x < 3; x++) xyz[x] = wh_pool_host(work, near, nodes * sizeof(double), "coordinates");
  WH_CHECK(wh_agree(mesh->ctx, work->status));
  for (int32_t n = 0; n < near; n++) {
    double own[3 * WH_MAX_NODES];
    wh_mesh_nodes(mesh, element[n], nq, own);
    for (int x = 0; x < 3; x++) memcpy(xyz[x] + n * nodes, own + x * nodes, nodes * sizeof *own);
  }
  const whorl_locator_mesh elements = {sizeof elements, near, nq - 1, xyz[0], xyz[1], xyz[2], 0};
  WH_CHECK(wh_find_in_elements(mesh->ctx, &elements, count, position, found));
  /* Only the rank that holds an element knows its number in the mesh. */
  int *start = wh_pool_host(work, 2 * (size_t)mesh->ctx->ranks + 1, sizeof *start, "elements near points");
  WH_CHECK(wh_agree(mesh->ctx, work->status));
  int *counts = start + mesh->ctx->ranks + 1;
  MPI_Allgather(&near, 1, MPI_INT, counts, 1, MPI_INT, mesh->ctx->comm);
  for (int rank = 0; rank < mesh->ctx->ranks; rank++) start[rank + 1] = start[rank] + counts[rank];
  int32_t *all = wh_pool_host(work, start[mesh->ctx->ranks], sizeof *all, "elements near points");
  WH_CHECK(wh_agree(mesh->ctx, work->status));
  MPI_Allgatherv(element, near, MPI_INT32_T, all, counts, start, MPI_INT32_T, mesh->ctx->comm);
  for (whorl_location *at = found; at - found < count; at++)
    if (at->rank >= 0) at->element = all[start[at->rank] + at->element];
  return WHORL_OK;
}

whorl_status wh_find_near(const wh_mesh *mesh, int nq, int32_t count, const double *position,
                          whorl_location *found) {
  wh_pool work = {.ctx = mesh->ctx};
  const whorl_status st = find_near(&work, mesh, nq, count, position, found);
  wh_pool_free(&work);
  return st;
}

/* For the points that lie in this rank's elements. */
static whorl_status describe_points(wh_pool *work, wh_pool *pool, const whorl_location *at, wh_taps *taps) {
  const wh_space *space = taps->space;
  wh_tap_args *a = &taps->args;
  const size_t points = a->points, nq = a->nq, nodes = a->layers * nq * nq;
  int32_t *listed_as = wh_pool_host(work, space->mesh->count, sizeof *listed_as, "elements with points"),
          used = 0;
  int32_t *element = wh_pool_host(work, points, sizeof *element, "elements of points");
  double *weight = wh_pool_host(work, 3 * nq * points, sizeof *weight, "weights of points");
  WH_CHECK(work->status);
  for (size_t n = 0; n < points; n++) {
    if (listed_as[at[n].element] == 0) listed_as[at[n].element] = ++used;
    element[n] = listed_as[at[n].element] - 1;
    double line[3 * WH_MAX_NQ];
    wh_interpolation_matrix(3, at[n].r, a->nq, space->reference.node, line);
    if (space->mesh->is_plane) line[2 * nq] = 1;
    for (size_t m = 0; m < 3 * nq; m++) weight[m * points + n] = line[m];
  }
  int32_t *node = wh_pool_host(work, used * nodes, sizeof *node, "nodes round points");
  WH_CHECK(work->status);
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (size_t n = 0; listed_as[e] > 0 && n < nodes; n++)
      node[(listed_as[e] - 1) * nodes + n] =
          a->fields == 3 ? wh_vector_node(space, e, (int)n) : wh_node_of(&space->numbering, e, (int)n);
  a->element = wh_pool_upload(pool, element, points, sizeof *element, "elements of points");
  a->node = wh_pool_upload(pool, node, used * nodes, sizeof *node, "nodes round points");
  a->weight = wh_pool_upload(pool, weight, 3 * nq * points, sizeof *weight, "weights of points");
  a->part = wh_pool_device(pool, points * a->layers, a->fields * sizeof(double), "values at points");
  a->value = wh_pool_device(pool, points, a->fields * sizeof(double), "values at points");
  return pool->status;
}

static whorl_status plan(wh_pool *work, wh_pool *pool, int32_t count, const double *position, wh_route *route,
                         wh_taps *taps) {
  whorl_context *ctx = pool->ctx;
  const int fields = taps->args.fields;
  whorl_location *found = wh_pool_host(work, count, sizeof *found, "locations");
  int *to = wh_pool_host(work, count, sizeof *to, "ranks of points");
  int32_t *index = wh_pool_host(work, count, sizeof *index, "places of points");
  wh_place *from = wh_pool_host(work, count, fields * sizeof *from, "places of points");
  WH_CHECK(wh_agree(ctx, work->status));
  WH_CHECK(wh_find_near(taps->space->mesh, taps->args.nq, count, position, found));
  const int32_t sent = count > 0 && found->rank >= 0 ? count : 0;
  for (int32_t n = 0; n < sent; n++) to[n] = found[n].rank;
  WH_CHECK(wh_route_plan(ctx, sent, to, route));
  taps->args.points = route->received;
  whorl_location *held = wh_pool_host(work, route->received, sizeof *held, "locations");
  int32_t *number = wh_pool_host(work, route->received, sizeof *number, "places of points");
  WH_CHECK(wh_agree(ctx, work->status));
  for (int32_t n = 0; n < route->received; n++) number[n] = n;
  WH_CHECK(wh_route_send(route, found, sizeof *found, held));
  WH_CHECK(wh_route_reply(route, number, sizeof *number, index));
  for (int f = 0; f < fields; f++)
    for (int32_t n = 0; n < count; n++)
      from[f * count + n] = sent > 0 ? (wh_place){to[n], index[n] * fields + f} : WH_NOWHERE;
  WH_CHECK(wh_agree(ctx, describe_points(work, pool, held, taps)));
  return wh_redistribution_create(ctx, WHORL_FLOAT64, fields * count, from, &taps->to_askers);
}

whorl_status wh_taps_create(const wh_space *space, wh_pool *pool, int fields, int32_t count,
                            const double *position, wh_taps *taps) {
  const int nq = space->reference.nq;
  *taps = (wh_taps){space, .args = {.nq = nq, .layers = wh_layers(space->mesh, nq), .fields = fields}};
  wh_pool work = {.ctx = pool->ctx};
  wh_route route = {0};
  const whorl_status st = plan(&work, pool, count, position, &route, taps);
  wh_route_free(&route);
  wh_pool_free(&work);
  return st;
}

void wh_taps_release(wh_taps *taps) {
  wh_redistribution_destroy(taps->to_askers);
  taps->to_askers = NULL;
}

void wh_taps_read(const wh_taps *taps, const wh_real *vector, double *values) {
  const wh_space *space = taps->space;
  wh_tap_args args = taps->args;
  args.vector = vector;
  if (args.fields == 3) wh_fill_ghosts(space, vector);
  args.on = wh_sweep_over(space, args.points * args.layers);
  WH_SWEEP(space, space->type, tap_layers, args);
  args.on = wh_sweep_over(space, args.points * args.fields);
  WH_SWEEP(space, WHORL_FLOAT64, tap_total, args);
  wh_redistribute(taps->to_askers, args.value, values);
}
