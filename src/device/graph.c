/* The graphs of stream.h. Each recording is an allocation of its context, which can thus end them all. */
#include "device/memory.h"

typedef struct {
  whorl_context *ctx;
  void *native;
} recording;

static void close_recording(void *memory) {
  const recording *r = memory;
  wh_bound_runtime(r->ctx)->destroy_graph(r->native);
}

/* With no room to keep it, the next run records it again. */
static recording *keep(recording made) {
  const wh_origin origin = {"a graph", __FILE__, __LINE__};
  wh_allocation *record = NULL;
  if (wh_allocate(made.ctx, WH_MEMORY_HOST, sizeof made, origin, &record) != WHORL_OK) return NULL;
  record->close = close_recording;
  *(recording *)record->memory = made;
  return record->memory;
}

void wh_graph_run(wh_graph *graph, whorl_stream *stream, void (*enqueue)(void *data), void *data) {
  const wh_runtime *runtime = wh_bound_runtime(stream->ctx);
  if (runtime->is_recording(stream->native)) {
    enqueue(data); /* into the graph around this one */
    return;
  }
  recording r = graph->recorded ? *(const recording *)graph->recorded : (recording){stream->ctx, NULL};
  wh_noted(stream, "run a graph", runtime->run_graph(&r.native, stream->native, enqueue, data));
  if (graph->recorded || !r.native) return;
  /* A launch that failed is missing from the recording, and a replay would not say so. */
  if (stream->status == WHORL_OK) graph->recorded = keep(r);
  if (!graph->recorded) close_recording(&r);
}

void wh_graph_reset(wh_graph *graph) {
  const recording *r = graph->recorded;
  if (r) wh_release(r->ctx, wh_find_allocation(r->ctx, r));
  graph->recorded = NULL;
}

void wh_release_graphs(whorl_context *ctx) {
  for (wh_allocation *a = ctx->device->newest, *older; a; a = older) {
    older = a->older;
    if (a->close == close_recording) wh_release(ctx, a);
  }
}
