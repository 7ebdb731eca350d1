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
  return WHORL_OK;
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
  WH_CHECK(wh_locate(locator, stream, outside, position, WH_FIND_NEAREST, nearest));
  for (int32_t i = 0; i < points->count && outside > 0; i++)
    if (points->locations[i].status == WHORL_POINT_OUTSIDE) points->locations[i] = *nearest++;
  return WHORL_OK;
}

/* Collective. Sends points in other ranks' elements there, and lists them and those without a value. */
static whorl_status send_requests(wh_pool *work, whorl_points *points, double reach,
                                  whorl_location **received) {
  whorl_context *ctx = work->ctx;
  int32_t foreign = 0, sent = 0;
  for (int32_t i = 0; i < points->count; i++)
    foreign += wh_evaluator(&points->locations[i], reach) != ctx->rank;
  int *to = wh_pool_host(work, foreign, sizeof *to, "ranks of points");
  int32_t *target = wh_pool_host(work, foreign, sizeof *target, "points of other ranks");
  whorl_location *requests = wh_pool_host(work, foreign, sizeof *requests, "points of other ranks");
  WH_CHECK(wh_agree(ctx, work->status));
  for (int32_t i = 0, unvalued = foreign; sent < unvalued; i++) {
    const int rank = wh_evaluator(&points->locations[i], reach);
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

static whorl_status cut_into_chunks(wh_pool *work, whorl_points *points, const int32_t *first) {
  const size_t most = (size_t)points->elements + first[points->elements] / WH_CHUNK_POINTS;
  wh_chunk *chunks = wh_pool_host(work, most, sizeof *chunks, "chunks");
  WH_CHECK(work->status);
  int32_t count = 0;
  for (int32_t element = 0; element < points->elements; element++)
    for (int32_t next = first[element], end = first[element + 1]; next < end; next += chunks[count++].count)
      chunks[count] = (wh_chunk){element, next, end - next < WH_CHUNK_POINTS ? end - next : WH_CHUNK_POINTS};
  points->evaluate.chunk_count = count;
  points->evaluate.chunks = wh_pool_upload(&points->pool, chunks, count, sizeof *chunks, "chunks");
  return points->pool.status;
}

/* `found`, on the device, has this rank's points and then those received. Gives the bins' first places. */
static whorl_status sort_by_element(wh_pool *work, whorl_stream *stream, whorl_points *points,
                                    const whorl_location *found, double reach, const int32_t **first) {
  wh_deal_args deal = {points->count + points->route.received,
                       points->elements,
                       stream->ctx->rank,
                       .own = points->count,
                       .reach = reach,
                       .found = found};
  *first = wh_count_bins(work, stream, &deal);
  if (!*first) return work->status;
  const size_t valued = (size_t)(*first)[points->elements];
  double *r = wh_pool_device(&points->pool, valued, sizeof(double[3]), "reference coordinates");
  deal.order = wh_pool_device(&points->pool, deal.count, sizeof *deal.order, "the order of points");
  WH_CHECK(points->pool.status);
  points->evaluate.target = deal.order;
  for (int d = 0; d < 3; d++) points->evaluate.r[d] = deal.r[d] = r + d * valued;
  if (deal.count > 0) WH_BACKEND(stream->ctx, wh_points_kernels)->deal(stream, &deal);
  WH_CHECK(whorl_stream_synchronize(stream));
  return cut_into_chunks(work, points, *first);
}

/* On one rank only the answers come to the host. */
static whorl_status find_alone(wh_pool *work, whorl_locator *locator, whorl_stream *stream,
                               const whorl_points_query *query, whorl_points *points) {
  whorl_location *found = wh_pool_device(work, query->count, sizeof *found, "locations");
  const int32_t *first;
  double *position;
  WH_CHECK(work->status);
  WH_CHECK(wh_search_here(work, locator, stream, query->count, query->position,
                          WH_FIND_HELD | WH_FIND_NEAREST, found));
  /* The host clears these pages while a GPU searches. */
  points->locations = wh_pool_host(&points->pool, query->count, sizeof *found, "locations");
  WH_CHECK(points->pool.status);
  WH_CHECK(sort_by_element(work, stream, points, found, query->reach, &first));
  if (first[points->elements + WH_BIN_NOT_FINITE] < query->count)
    WH_CHECK(fetch_positions(work, stream, query, &position)); /* which names the point */
  const int32_t valued = first[points->elements];
  points->place = (wh_place_args){.count = query->count - valued, .target = points->evaluate.target + valued};
  return wh_fetch_locations(locator, stream, query->count, found, points->locations);
}

static whorl_status sort_with_received(wh_pool *work, whorl_stream *stream, whorl_points *points,
                                       const whorl_location *received, double reach) {
  const size_t total = (size_t)points->count + points->route.received;
  if (total > INT32_MAX)
    return wh_fail(work->ctx, WHORL_ERR_UNSUPPORTED, "rank %d asks for and holds over 2^31 points",
                   work->ctx->rank);
  whorl_location *found = wh_pool_device(work, total, sizeof *found, "locations");
  const int32_t *first;
  WH_CHECK(work->status);
  whorl_copy_async(stream, found, points->locations, sizeof *found * points->count);
  whorl_copy_async(stream, found + points->count, received, sizeof *found * points->route.received);
  return sort_by_element(work, stream, points, found, reach, &first);
}

/* Collective. On several ranks the points pass through the host. */
static whorl_status find_together(wh_pool *work, whorl_locator *locator, whorl_stream *stream,
                                  const whorl_points_query *query, whorl_points *points) {
  whorl_context *ctx = work->ctx;
  whorl_location *received = NULL;
  double *position = NULL;
  WH_CHECK(wh_agree(ctx, fetch_positions(work, stream, query, &position)));
  points->locations = wh_pool_host(&points->pool, query->count, sizeof(whorl_location), "locations");
  WH_CHECK(wh_agree(ctx, points->pool.status));
  WH_CHECK(wh_locate(locator, stream, query->count, position, WH_FIND_HELD, points->locations));
  WH_CHECK(locate_outside(work, locator, stream, position, points));
  WH_CHECK(send_requests(work, points, query->reach, &received));
  return wh_agree(ctx, sort_with_received(work, stream, points, received, query->reach));
}

whorl_status whorl_points_find(whorl_locator *locator, whorl_stream *stream, const whorl_points_query *query,
                               whorl_points **out) {
  *out = NULL;
  if (!locator) return WHORL_ERR_ARGUMENT;
  whorl_context *ctx = locator->pool.ctx;
  wh_pool work = {.ctx = ctx};
  whorl_points_query known = {0};
  whorl_points *points = NULL;
  whorl_status st;
  WH_TRY(wh_agree(ctx, read_query(ctx, stream, query, &known)));
  WH_TRY(wh_agree(ctx, make_points(locator, known.count, &points)));
  WH_TRY((ctx->ranks == 1 ? find_alone : find_together)(&work, locator, stream, &known, points));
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
