/* What a back end gives the device runtime. Calls return NULL, or the text of their failure. */
#ifndef WH_DEVICE_RUNTIME_H
#define WH_DEVICE_RUNTIME_H

#include "device/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The public kinds of memory, then the library's own. */
enum { WH_MEMORY_HOST = WHORL_MEMORY_MANAGED + 1, WH_MEMORY_KINDS };

typedef struct {
  /* Only a GPU has these four. */
  const char *(*count)(int *count);
  int (*version)(whorl_cuda_part part);
  int (*bus_address)(int device);
  const char *(*open)(int device); /* binds it, and tests that this build's kernels can run on it */

  const char *(*describe)(int device, whorl_device_info *info);
  const char *(*bind)(int device);

  const char *(*allocate)(int kind, size_t bytes, void **out);
  void (*release)(int kind, void *memory);
  const char *(*available)(size_t *bytes);
  const char *(*copy)(void *stream, void *to, const void *from, size_t bytes);
  const char *(*fill)(void *stream, void *memory, int byte, size_t bytes);
  const char *(*prefetch)(void *stream, const void *memory, size_t bytes, int device);

  const char *(*create_stream)(whorl_priority priority, void **out);
  void (*destroy_stream)(void *stream);
  bool (*is_busy)(void *stream);
  const char *(*finish_stream)(void *stream);
  const char *(*await_event)(void *stream, void *event);

  const char *(*create_event)(void **out);
  void (*destroy_event)(void *event);
  const char *(*record_event)(void *event, void *stream);
  const char *(*finish_event)(void *event);
  const char *(*elapsed)(void *start, void *stop, double *seconds);

  bool (*is_recording)(void *stream);
  const char *(*run_graph)(void **graph, void *stream, void (*enqueue)(void *data), void *data);
  void (*destroy_graph)(void *graph); /* only a GPU records any */

  const char *(*profile)(bool on);
  void (*range)(const char *name); /* NULL closes the innermost */
} wh_runtime;

extern const wh_runtime wh_runtime_cpu, wh_runtime_cuda;

struct wh_device {
  const wh_runtime *runtime;
  int number;                   /* of the GPU, or WHORL_DEVICE_HOST */
  int node_ranks;               /* how many ranks run on this node */
  bool shared;                  /* whether any two ranks of the context use the same GPU */
  void *by_address;             /* every allocation, as a tree of tsearch */
  struct wh_allocation *newest; /* and as a list */
  size_t used[WH_MEMORY_KINDS], peak[WH_MEMORY_KINDS];
  /* If set, it runs again and again while the host waits for a stream. */
  void (*watch)(void *watched);
  void *watched;
  /* The kernels that have been compiled for it, if any. The self-test goes without, to reach the general
   * ones. */
  struct wh_compiled_kernels *compiled;
  void (*release_compiled)(struct wh_compiled_kernels *compiled);
  bool takes_general_kernels;
};

/* Collective. Chooses the back end and the device, and creates the context's stream. */
whorl_status wh_device_open(whorl_context *ctx, const whorl_context_options *options);
void wh_device_close(whorl_context *ctx);

/* The context's back end, with the calling thread bound to its device. */
const wh_runtime *wh_bound_runtime(const whorl_context *ctx);

/* Waits for the stream's work, and leaves its status alone. */
const char *wh_finish_stream(const whorl_stream *stream);

/* The status of a back end's call that was to `action`. */
whorl_status wh_device_status(whorl_context *ctx, const char *action, const char *failure);

/* The same, kept for the stream's next synchronisation too: the library's own callers look only then. */
whorl_status wh_noted(whorl_stream *stream, const char *action, const char *failure);

/* Destroys every graph that is still recorded. Those who made them may not use them again. */
void wh_release_graphs(whorl_context *ctx);

#ifdef __cplusplus
}
#endif
#endif
