/* Evaluates fields at points that have been found. */
#include "sem/points/points.h"

#include "base/sized.h"
#include "base/typed.h"

static whorl_status read_stride(whorl_context *ctx, const char *name, const void *array, size_t length,
                                size_t *stride) {
  if (length > 0 && !array) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%s is NULL on rank %d", name, ctx->rank);
  if (*stride == 0) *stride = length;
  if (*stride >= length) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%s_stride is %zu on rank %d, where a field has %zu values", name,
                 *stride, ctx->rank, length);
}

/* Fills in the defaults. */
static whorl_status read_data(const whorl_points *points, const whorl_stream *stream,
                              const whorl_points_data *given, whorl_points_data *data) {
  whorl_context *ctx = points->pool.ctx;
  if (!stream || stream->ctx != ctx)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "an evaluation needs a stream of the points' context");
  WH_CHECK(wh_read_sized(ctx, "whorl_points_data", given, data, sizeof *data));
  if (data->type != WHORL_FLOAT64 && data->type != WHORL_FLOAT32)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "an evaluation takes WHORL_FLOAT64 or WHORL_FLOAT32, not type %d",
                   data->type);
  if (data->fields < 0)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "an evaluation cannot have %d fields", data->fields);
  if (data->fields == 0) data->fields = 1;
  if (data->order == 0) data->order = points->order;
  WH_CHECK(wh_check_point_order(ctx, data->order));
  const size_t nq = (size_t)data->order + 1;
  WH_CHECK(read_stride(ctx, "u", data->u, nq * nq * nq * points->elements, &data->u_stride));
  WH_CHECK(read_stride(ctx, "v", data->v, points->count, &data->v_stride));
  return whorl_context_bind(ctx);
}

static whorl_status reserve_buffers(whorl_points *points, size_t bytes) {
  if (bytes <= points->most_bytes) return WHORL_OK;
  wh_pool *pool = &points->buffers;
  const wh_route *route = &points->route;
  wh_pool_free(pool);
  points->evaluate.answers = wh_pool_device(pool, route->received, bytes, "values for other ranks");
  points->host_answers = wh_pool_pinned(pool, route->received, bytes, "values for other ranks");
  points->host_replies = wh_pool_pinned(pool, route->sent, bytes, "values from other ranks");
  points->place.replies = wh_pool_device(pool, route->sent, bytes, "values from other ranks");
  points->most_bytes = pool->status == WHORL_OK ? bytes : 0;
  return pool->status;
}

/* Collective. */
static whorl_status prepare_exchange(whorl_points *points, const whorl_points_data *data, size_t bytes) {
  whorl_context *ctx = points->pool.ctx;
  WH_CHECK(wh_check_alike(ctx, "the type", data->type));
  WH_CHECK(wh_check_alike(ctx, "the number of fields", data->fields));
  WH_CHECK(wh_check_alike(ctx, "the order", data->order));
  return wh_agree(ctx, reserve_buffers(points, bytes));
}

/* Collective. */
static whorl_status exchange(whorl_points *points, whorl_stream *stream, size_t bytes) {
  const wh_route *route = &points->route;
  whorl_copy_async(stream, points->host_answers, points->evaluate.answers, bytes * route->received);
  WH_CHECK(wh_agree(stream->ctx, whorl_stream_synchronize(stream)));
  WH_CHECK(wh_route_reply(route, points->host_answers, bytes, points->host_replies));
  whorl_copy_async(stream, (void *)points->place.replies, points->host_replies, bytes * route->sent);
  return WHORL_OK;
}

static void evaluate_own(whorl_points *points, whorl_stream *stream, const whorl_points_data *data) {
  wh_evaluate_args *args = &points->evaluate;
  if (args->basis.nq != data->order + 1) args->basis = wh_lobatto_lagrange(data->order);
  args->fields = data->fields;
  args->u = data->u;
  args->v = data->v;
  args->u_stride = data->u_stride;
  args->v_stride = data->v_stride;
  if (args->chunk_count > 0) WH_BACKEND(stream->ctx, wh_points_kernels)->evaluate[data->type](stream, args);
}

static void place_others(whorl_points *points, whorl_stream *stream, const whorl_points_data *data) {
  wh_place_args *args = &points->place;
  args->fields = data->fields;
  args->v = data->v;
  args->v_stride = data->v_stride;
  if (args->count > 0) WH_BACKEND(stream->ctx, wh_points_kernels)->place[data->type](stream, args);
}

whorl_status whorl_points_evaluate(whorl_points *points, whorl_stream *stream,
                                   const whorl_points_data *data) {
  if (!points) return WHORL_ERR_ARGUMENT;
  whorl_context *ctx = points->pool.ctx;
  const bool alone = ctx->ranks == 1;
  whorl_points_data known = {0};
  WH_CHECK(wh_agree(ctx, read_data(points, stream, data, &known)));
  const size_t bytes = known.fields * wh_type_size(known.type);
  if (!alone) WH_CHECK(prepare_exchange(points, &known, bytes));
  evaluate_own(points, stream, &known);
  if (!alone) WH_CHECK(exchange(points, stream, bytes));
  place_others(points, stream, &known);
  /* The next call, on whatever stream, reuses the buffers. */
  return alone ? stream->status : wh_agree(ctx, whorl_stream_synchronize(stream));
}
