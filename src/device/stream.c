/* Streams, the work that the runtime itself puts on them, and events. */
#include "device/memory.h"

struct whorl_event {
  whorl_context *ctx;
  void *native;
  bool recorded;
};

static void close_stream(void *memory) {
  const whorl_stream *stream = memory;
  wh_bound_runtime(stream->ctx)->destroy_stream(stream->native);
}

whorl_status whorl_stream_adopt(whorl_context *ctx, void *native, whorl_stream **out) {
  wh_allocation *record = NULL;
  *out = NULL;
  WH_CHECK(
      wh_allocate(ctx, WH_MEMORY_HOST, sizeof **out, (wh_origin){"a stream", __FILE__, __LINE__}, &record));
  *out = record->memory;
  **out = (whorl_stream){.ctx = ctx, .native = native};
  return WHORL_OK;
}

whorl_status whorl_stream_create(whorl_context *ctx, whorl_priority priority, whorl_stream **out) {
  *out = NULL;
  if ((unsigned)priority > WHORL_PRIORITY_HIGH)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%d is no priority of a stream", (int)priority);
  const wh_runtime *runtime = wh_bound_runtime(ctx);
  void *native = NULL;
  WH_CHECK(wh_device_status(ctx, "create a stream", runtime->create_stream(priority, &native)));
  const whorl_status status = whorl_stream_adopt(ctx, native, out);
  if (status == WHORL_OK)
    wh_find_allocation(ctx, *out)->close = close_stream;
  else
    runtime->destroy_stream(native);
  return status;
}

void whorl_stream_destroy(whorl_stream *stream) {
  if (stream && stream != stream->ctx->stream)
    wh_release(stream->ctx, wh_find_allocation(stream->ctx, stream));
}

whorl_stream *whorl_context_stream(whorl_context *ctx) { return ctx->stream; }
void *whorl_stream_native(const whorl_stream *stream) { return stream->native; }

whorl_status wh_noted(whorl_stream *stream, const char *action, const char *failure) {
  if (!failure) return WHORL_OK;
  if (stream->status == WHORL_OK) stream->status = wh_device_status(stream->ctx, action, failure);
  return stream->status;
}

const char *wh_finish_stream(const whorl_stream *stream) {
  const struct wh_device *device = stream->ctx->device;
  const wh_runtime *runtime = wh_bound_runtime(stream->ctx);
  while (device->watch && runtime->is_busy(stream->native)) device->watch(device->watched);
  return runtime->finish_stream(stream->native);
}

whorl_status whorl_stream_synchronize(whorl_stream *stream) {
  wh_noted(stream, "finish the work on a stream", wh_finish_stream(stream));
  const whorl_status status = stream->status;
  stream->status = WHORL_OK;
  return status;
}

whorl_status whorl_copy_async(whorl_stream *stream, void *to, const void *from, size_t bytes) {
  if (bytes == 0 || (to && to == from)) return WHORL_OK;
  if (!to || !from)
    return wh_fail(stream->ctx, WHORL_ERR_ARGUMENT, "a copy of %zu bytes %s NULL", bytes, to ? "from" : "to");
  return wh_noted(stream, "copy", wh_bound_runtime(stream->ctx)->copy(stream->native, to, from, bytes));
}

whorl_status whorl_copy(whorl_context *ctx, void *to, const void *from, size_t bytes) {
  const whorl_status copied = whorl_copy_async(ctx->stream, to, from, bytes);
  const whorl_status finished = whorl_stream_synchronize(ctx->stream);
  return finished != WHORL_OK ? finished : copied;
}

whorl_status whorl_memset_async(whorl_stream *stream, void *memory, int32_t byte, size_t bytes) {
  if (bytes == 0) return WHORL_OK;
  if (!memory) return wh_fail(stream->ctx, WHORL_ERR_ARGUMENT, "a memset of %zu bytes at NULL", bytes);
  return wh_noted(stream, "set memory",
                  wh_bound_runtime(stream->ctx)->fill(stream->native, memory, byte, bytes));
}

whorl_status whorl_prefetch_async(whorl_stream *stream, const void *memory, size_t bytes, int32_t device) {
  whorl_context *ctx = stream->ctx;
  if (device != WHORL_DEVICE_HOST && device != ctx->device->number)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "a prefetch to device %d, which is not the context's", device);
  if (bytes == 0) return WHORL_OK;
  return wh_noted(stream, "prefetch", wh_bound_runtime(ctx)->prefetch(stream->native, memory, bytes, device));
}

static void close_event(void *memory) {
  const whorl_event *event = memory;
  wh_bound_runtime(event->ctx)->destroy_event(event->native);
}

whorl_status whorl_event_create(whorl_context *ctx, whorl_event **out) {
  wh_allocation *record = NULL;
  *out = NULL;
  WH_CHECK(
      wh_allocate(ctx, WH_MEMORY_HOST, sizeof **out, (wh_origin){"an event", __FILE__, __LINE__}, &record));
  whorl_event *event = record->memory;
  *event = (whorl_event){.ctx = ctx};
  const char *failure = wh_bound_runtime(ctx)->create_event(&event->native);
  if (failure) {
    wh_release(ctx, record);
    return ctx->backend == WHORL_BACKEND_CPU ? wh_fail(ctx, WHORL_ERR_MEMORY, "out of memory for an event")
                                             : wh_device_status(ctx, "create an event", failure);
  }
  record->close = close_event;
  *out = event;
  return WHORL_OK;
}

void whorl_event_destroy(whorl_event *event) {
  if (event) wh_release(event->ctx, wh_find_allocation(event->ctx, event));
}

whorl_status whorl_event_record(whorl_event *event, whorl_stream *stream) {
  event->recorded = true;
  return wh_noted(stream, "record an event",
                  wh_bound_runtime(event->ctx)->record_event(event->native, stream->native));
}

whorl_status whorl_event_synchronize(whorl_event *event) {
  return wh_device_status(event->ctx, "wait for an event",
                          wh_bound_runtime(event->ctx)->finish_event(event->native));
}

whorl_status whorl_stream_wait(whorl_stream *stream, whorl_event *event) {
  return wh_noted(stream, "wait for an event",
                  wh_bound_runtime(stream->ctx)->await_event(stream->native, event->native));
}

whorl_status whorl_event_elapsed(whorl_event *start, whorl_event *stop, double *seconds) {
  whorl_context *ctx = start->ctx;
  if (!start->recorded || !stop->recorded)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "an event must be recorded before it is timed");
  WH_CHECK(whorl_event_synchronize(start));
  WH_CHECK(whorl_event_synchronize(stop));
  return wh_device_status(ctx, "time events",
                          wh_bound_runtime(ctx)->elapsed(start->native, stop->native, seconds));
}
