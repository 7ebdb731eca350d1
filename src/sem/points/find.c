/* Finds the points of a query, and plans their evaluation. */
#include "sem/points/points.h"

#include "base/sized.h"

#include <string.h>

static whorl_status read_query(whorl_context *ctx, const whorl_stream *stream,
                               const whorl_points_query *given, whorl_points_query *query) {
  if (!stream || stream->ctx != ctx)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "a search needs a stream of the locator's context");
  WH_CHECK(wh_read_sized(ctx, "whorl_points_query", given, query, sizeof *query));
  if (query->count < 0)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "rank %d cannot ask for %d points", ctx->rank, query->count);
  if (query->count > 0 && !query->position)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the positions of rank %d's points are NULL", ctx->rank);
  if (!(query->reach >= 0))
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the reach of a search cannot be %g", query->reach);
  return whorl_context_bind(ctx);
}

static whorl_status fetch_positions(wh_pool *work, whorl_stream *stream, const whorl_points_query *query,
                                    double **position) {
  *position = wh_pool_host(work, query->count, sizeof(double[3]), "positions");
  WH_CHECK(work->status);
  whorl_copy_async(stream, *position, query->position, sizeof(double[3]) * query->count);
  WH_CHECK(whorl_stream_synchronize(stream));
  for (size_t i = 0; i < 3 * (size_t)query->count; i++)
    if (!isfinite((*position)[i]))
      return wh_fail(work->ctx, WHORL_ERR_ARGUMENT, "%c of point %zu of rank %d is %g", "xyz"[i % 3], i / 3,
                     work->ctx->rank, (*position)[i]);
  return WHORL_OK;
}

static whorl_status make_points(const whorl_locator *locator, int32_t count, whorl_points **out) {
  wh_pool first = {.ctx = locator->pool.ctx};
  whorl_points *points = *out = wh_pool_host(&first, 1, sizeof *points, "a set of points");
  if (!points) return first.status;
  *points = (whorl_points){.pool = first,
                           .count = count,
                           .elements = locator->mesh.elements,
                           .order = locator->mesh.basis.nq - 1,
                           .evaluate = {.basis = locator->mesh.basis},
                           .buffers = {.ctx = first.ctx}};
  points->locations = wh_pool_host(&points->pool, count, sizeof(whorl_location), "locations");
  return points->pool.status;
}

/* Collective. The search for the nearest point reaches further and costs more, so it gets only the points
 * that no element holds. Overwrites `position`. */
static whorl_status locate_outside(wh_pool *work, whorl_locator *locator, whorl_stream *stream,
                                   double *position, whorl_points *points) {
  int32_t outside = 0;
  for (size_t i = 0; i < (size_t)points->count; i++)
    if (points->locations[i].status == WHORL_POINT_OUTSIDE)
      memmove(position + 3 * (size_t)outside++, position + 3 * i, sizeof(double[3]));
  whorl_location *nearest = wh_pool_host(work, outside, sizeof *nearest, "nearest points");
  WH_CHECK(wh_agree(work->ctx, work->status));
  WH_CHECK(wh_locate(locator, stream, outside, position, INFINITY, nearest));
  for (int32_t i = 0; i < points->count && outside > 0; i++)
    if (points->locations[i].status == WHORL_POINT_OUTSIDE) points->locations[i] = *nearest++;
  return WHORL_OK;
}

/* The rank that evaluates a point, or -1 for none. */
static int evaluator(const whorl_location *location, double reach) {
  return location->status != WHORL_POINT_OUTSIDE || location->distance <= reach ? location->rank : -1;
}

/* Collective. Sends points in other ranks' elements there, and lists them and those without a value. */
static whorl_status send_requests(wh_pool *work, whorl_points *points, double reach,
                                  whorl_location **received) {
  whorl_context *ctx = work->ctx;
  int32_t foreign = 0, sent = 0;
  for (int32_t i = 0; i < points->count; i++) foreign += evaluator(&points->locations[i], reach) != ctx->rank;
  int *to = wh_pool_host(work, foreign, sizeof *to, "ranks of points");
  int32_t *target = wh_pool_host(work, foreign, sizeof *target, "points of other ranks");
  whorl_location *requests = wh_pool_host(work, foreign, sizeof *requests, "points of other ranks");
  WH_CHECK(wh_agree(ctx, work->status));
  for (int32_t i = 0, unvalued = foreign; sent < unvalued; i++) {
    const int rank = evaluator(&points->locations[i], reach);
    if (rank < 0) target[--unvalued] = i;
    if (rank < 0 || rank == ctx->rank) continue;
    to[sent] = rank;
    target[sent] = i;
    requests[sent++] = points->locations[i];
  }
  WH_CHECK(wh_route_plan(ctx, sent, to, &points->route));
  points->place = (wh_place_args){.replied = sent, .count = foreign};
  points->place.target =
      wh_pool_upload(&points->pool, target, foreign, sizeof *target, "points of other ranks");
  *received = wh_pool_host(work, points->route.received, sizeof **received, "points for other ranks");
  WH_CHECK(wh_agree(ctx, work->status != WHORL_OK ? work->status : points->pool.status));
  return wh_route_send(&points->route, requests, sizeof *requests, *received);
}

/* Targets from -route.received up to count - 1 name all that this rank may have to evaluate. */
static const whorl_location *own_location(const whorl_points *points, const whorl_location *received,
                                          double reach, int32_t target) {
  if (target < 0) return &received[~target];
  return evaluator(&points->locations[target], reach) == points->pool.ctx->rank ? &points->locations[target]
                                                                                : NULL;
}

/* Turns the number of points in each element into its first point's place, and lists the chunks. */
static int32_t cut_into_chunks(int32_t elements, int32_t *first, wh_chunk *chunks) {
  int32_t count = 0;
  for (int32_t element = 0, next = 0; element < elements; element++) {
    int32_t left = first[element];
    first[element] = next;
    while (left > 0) {
      const int32_t taken = left < WH_CHUNK_POINTS ? left : WH_CHUNK_POINTS;
      chunks[count++] = (wh_chunk){element, next, taken};
      next += taken;
      left -= taken;
    }
  }
  return count;
}

static whorl_status sort_by_element(wh_pool *work, whorl_points *points, const whorl_location *received,
                                    double reach) {
  const size_t total = (size_t)points->count - points->place.count + points->route.received;
  if (total > INT32_MAX)
    return wh_fail(work->ctx, WHORL_ERR_UNSUPPORTED, "over 2^31 points lie on rank %d", work->ctx->rank);
  int32_t *next = wh_pool_host(work, points->elements, sizeof *next, "points in each element");
  wh_chunk *chunks = wh_pool_host(work, points->elements + total / WH_CHUNK_POINTS, sizeof *chunks, "chunks");
  int32_t *target = wh_pool_host(work, total, sizeof *target, "the order of points");
  double *r = wh_pool_host(work, total, sizeof(double[3]), "reference coordinates");
  WH_CHECK(work->status);
  const whorl_location *at;
  for (int32_t t = -points->route.received; t < points->count; t++)
    if ((at = own_location(points, received, reach, t))) next[at->element]++;
  wh_evaluate_args *plan = &points->evaluate;
  plan->chunk_count = cut_into_chunks(points->elements, next, chunks);
  for (int32_t t = -points->route.received; t < points->count; t++)
    if ((at = own_location(points, received, reach, t))) target[next[at->element]++] = t;
#pragma omp parallel for schedule(static) if (total > 1 << 16)
  for (size_t i = 0; i < total; i++)
    for (int d = 0; d < 3; d++) r[d * total + i] = own_location(points, received, reach, target[i])->r[d];
  wh_pool *pool = &points->pool;
  plan->chunks = wh_pool_upload(pool, chunks, plan->chunk_count, sizeof *chunks, "chunks");
  plan->target = wh_pool_upload(pool, target, total, sizeof *target, "the order of points");
  for (int d = 0; d < 3; d++)
    plan->r[d] = wh_pool_upload(pool, r + d * total, total, sizeof *r, "reference coordinates");
  return pool->status;
}

whorl_status whorl_points_find(whorl_locator *locator, whorl_stream *stream, const whorl_points_query *query,
                               whorl_points **out) {
  *out = NULL;
  if (!locator) return WHORL_ERR_ARGUMENT;
  whorl_context *ctx = locator->pool.ctx;
  wh_pool work = {.ctx = ctx};
  whorl_points_query known = {0};
  whorl_points *points = NULL;
  whorl_location *received = NULL;
  double *position = NULL;
  whorl_status st;
  WH_TRY(wh_agree(ctx, read_query(ctx, stream, query, &known)));
  WH_TRY(wh_agree(ctx, fetch_positions(&work, stream, &known, &position)));
  WH_TRY(wh_agree(ctx, make_points(locator, known.count, &points)));
  WH_TRY(wh_locate(locator, stream, known.count, position, locator->mesh.tolerance, points->locations));
  WH_TRY(locate_outside(&work, locator, stream, position, points));
  WH_TRY(send_requests(&work, points, known.reach, &received));
  WH_TRY(wh_agree(ctx, sort_by_element(&work, points, received, known.reach)));
  *out = points;
  points = NULL;
done:
  wh_pool_free(&work);
  whorl_points_destroy(points);
  return st;
}

void whorl_points_destroy(whorl_points *points) {
  if (!points) return;
  wh_route_free(&points->route);
  wh_pool_free(&points->buffers);
  wh_pool_free(&points->pool);
}

const whorl_location *whorl_points_locations(const whorl_points *points) { return points->locations; }
