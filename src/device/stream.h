/* The inside of a stream, and graphs of its work. */
#ifndef WH_DEVICE_STREAM_H
#define WH_DEVICE_STREAM_H

#include "base/context.h"
#include <whorl/device.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Kernels return nothing. The first failure stays in `status` until the stream is next synchronised. */
struct whorl_stream {
  whorl_context *ctx;
  void *native; /* a cudaStream_t */
  whorl_status status;
};

static inline void wh_stream_note(whorl_stream *stream, whorl_status status) {
  if (stream->status == WHORL_OK) stream->status = status;
}

/* For CUDA files, after a launch: notes the runtime's last error, if any, under the kernel's name. */
void wh_stream_launched(whorl_stream *stream, const char *kernel);

typedef struct {
  void *recorded; /* zero before the first run */
} wh_graph;

/* Has the effect of enqueue(data), which may only put work on the stream. A GPU records that work at the
 * first call and replays it from then on, so it must not depend on anything that changes on the host. */
void wh_graph_run(wh_graph *graph, whorl_stream *stream, void (*enqueue)(void *data), void *data);

/* Forgets the recording. */
void wh_graph_reset(wh_graph *graph);

#ifdef __cplusplus
}
#endif
#endif
