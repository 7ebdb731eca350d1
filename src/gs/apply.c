/* Running a plan. All packing is one kernel, and all unpacking another,
 * so no rank sends a partly summed value. */
#include "base/sized.h"
#include "base/typed.h"
#include "gs/plan.h"

#include <string.h>

/* A call's arguments, checked and with their defaults. */
typedef struct {
  whorl_gs_data data;
  const wh_gs_direction *direction;
  wh_gs_form form;
  wh_gs_view points, buffer;
  wh_transfer transfer;
} call;

/* Sets a stride of zero to the length. */
static whorl_status check_array(whorl_context *ctx, const char *name, const void *values, int32_t length,
                                int32_t fields, size_t *stride) {
  if (*stride == 0) *stride = (size_t)length;
  if (!values && length > 0)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "gather-scatter got NULL for %d %s", length, name);
  if (fields > 1 && *stride < (size_t)length)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "fields of %d %s overlap at a stride of %zu", length, name,
                   *stride);
  return WHORL_OK;
}

static whorl_status check_data(const whorl_gs *gs, whorl_gs_data *data) {
  whorl_context *ctx = gs->pool.ctx;
  data->size = sizeof *data;
  data->transpose = data->transpose != 0;
  if (data->fields == 0) data->fields = 1;
  if (data->fields < 0 || data->fields > gs->max_fields)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%d fields, in a gather-scatter plan whose max_fields is %d",
                   data->fields, gs->max_fields);
  if (data->type < 0 || data->type > WHORL_INT64)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%d is no whorl_type", data->type);
  if (data->op < 0 || data->op > WHORL_OP_MAX)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%d is no whorl_op", data->op);
  return check_array(ctx, "points", data->values, gs->points, data->fields, &data->stride);
}

static whorl_status read_call(const whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *given, call *c) {
  whorl_context *ctx = gs->pool.ctx;
  if (!stream || stream->ctx != ctx)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "gather-scatter needs a stream of the plan's context");
  WH_CHECK(wh_read_sized(ctx, "whorl_gs_data", given, &c->data, sizeof c->data));
  WH_CHECK(check_data(gs, &c->data));
  const whorl_gs_data *data = &c->data;
  c->direction = &gs->direction[data->transpose];
  c->form = (wh_gs_form){data->fields, data->type, data->op};
  c->points = (wh_gs_view){data->values, .item = 1, .field = data->stride};
  c->buffer = (wh_gs_view){gs->buffer, .item = data->fields, .field = 1};
  const size_t item = (size_t)data->fields * wh_type_size(data->type);
  char *received = gs->buffer ? (char *)gs->buffer + c->direction->received_from * item : NULL;
  c->transfer = (wh_transfer){stream, gs->buffer, received, item};
  return whorl_context_bind(ctx);
}

static whorl_status send_halo(const whorl_gs *gs, const call *c) {
  if (gs->begun.size)
    return wh_fail(gs->pool.ctx, WHORL_ERR_ARGUMENT,
                   "the plan's last whorl_gs_begin has had no whorl_gs_end");
  wh_gs_combine(c->transfer.stream, c->form, c->direction->pack, c->points, c->buffer);
  if (c->direction->channel) wh_channel_begin(c->direction->channel, c->transfer);
  return WHORL_OK;
}

static void receive_halo(const call *c, wh_gs_lists write, wh_gs_view to) {
  const wh_gs_groups unpack = {c->direction->unpack.count, c->direction->unpack.read, write};
  if (c->direction->channel) wh_channel_end(c->direction->channel, c->transfer);
  wh_gs_combine(c->transfer.stream, c->form, unpack, c->buffer, to);
}

whorl_status whorl_gs_begin(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data) {
  call c;
  WH_CHECK(read_call(gs, stream, data, &c));
  WH_CHECK(send_halo(gs, &c));
  gs->begun = c.data;
  return WHORL_OK; /* even if the stream has failed: the other ranks need the second half */
}

whorl_status whorl_gs_end(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data) {
  call c;
  WH_CHECK(read_call(gs, stream, data, &c));
  if (memcmp(&c.data, &gs->begun, sizeof c.data) != 0)
    return wh_fail(stream->ctx, WHORL_ERR_ARGUMENT,
                   "whorl_gs_end needs a whorl_gs_begin with the same data before it");
  gs->begun.size = 0;
  if (gs->tiles.count > 0)
    (*WH_BACKEND(stream->ctx, wh_gs_kernels))[c.form.type]->tiles(stream, c.form, gs->tiles, c.points);
  wh_gs_combine(stream, c.form, c.direction->local, c.points, c.points);
  receive_halo(&c, c.direction->unpack.write, c.points);
  return stream->status;
}

void wh_gs_abandon(whorl_gs *gs) {
  call c;
  if (gs->begun.size && read_call(gs, gs->pool.ctx->stream, &gs->begun, &c) == WHORL_OK &&
      c.direction->channel)
    wh_channel_end(c.direction->channel, c.transfer);
}

whorl_status whorl_gs_apply(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data) {
  WH_CHECK(whorl_gs_begin(gs, stream, data));
  return whorl_gs_end(gs, stream, data);
}

whorl_status whorl_gs_assembled(const whorl_gs *gs, int32_t *count, int32_t *owned, const int64_t **ids) {
  if (!gs->ids)
    return wh_fail(gs->pool.ctx, WHORL_ERR_ARGUMENT,
                   "assembled vectors need a plan created with the option `assembled`");
  if (count) *count = gs->count;
  if (owned) *owned = gs->owned;
  if (ids) *ids = gs->ids;
  return WHORL_OK;
}

static whorl_status check_assembled(const whorl_gs *gs, const call *c, wh_gs_view *vector) {
  WH_CHECK(whorl_gs_assembled(gs, NULL, NULL, NULL));
  return check_array(gs->pool.ctx, "assembled entries", vector->values, gs->count, c->form.fields,
                     &vector->field);
}

whorl_status whorl_gs_gather(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data, void *assembled,
                             size_t stride) {
  call c;
  wh_gs_view vector = {assembled, .item = 1, .field = stride};
  WH_CHECK(read_call(gs, stream, data, &c));
  WH_CHECK(check_assembled(gs, &c, &vector));
  WH_CHECK(send_halo(gs, &c));
  wh_gs_combine(stream, c.form, c.direction->gather, c.points, vector);
  receive_halo(&c, gs->halo_entries, vector);
  return stream->status;
}

whorl_status whorl_gs_scatter(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data,
                              const void *assembled, size_t stride) {
  call c;
  wh_gs_view vector = {(void *)assembled, .item = 1, .field = stride};
  WH_CHECK(read_call(gs, stream, data, &c));
  WH_CHECK(check_assembled(gs, &c, &vector));
  wh_gs_combine(stream, c.form, c.direction->scatter, vector, c.points);
  return stream->status;
}
