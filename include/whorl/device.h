/* The device runtime: memory, copies, streams and events. Without a GPU they act on the host, at once. Any
 * thread may use a context, one at a time; for collective calls, only if MPI's thread level allows that. */
#ifndef WHORL_DEVICE_H
#define WHORL_DEVICE_H

#include <whorl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Devices */

enum { WHORL_DEVICE_HOST = -1 /**< The CPU, where a device's number is wanted. */ };

typedef struct {
  size_t size; /**< sizeof this struct, set by the caller. New fields go last. */
  char name[256];
  size_t memory_bytes;
  size_t cache_bytes;   /**< Of the last level; 0 if unknown. */
  int32_t processors;   /**< A GPU's multiprocessors, or the host's logical cores. */
  int32_t major, minor; /**< Compute capability; 0 for the host. */
} whorl_device_info;

typedef enum { WHORL_CUDA_DRIVER = 0, WHORL_CUDA_RUNTIME = 1, WHORL_CUDA_COMPILER = 2 } whorl_cuda_part;

/** How many GPUs this process sees: 0 without a driver, and in a build without CUDA. */
int32_t whorl_device_count(void);
whorl_status whorl_device_describe(int32_t device, whorl_device_info *info);

/** 1000 major + 10 minor, or 0 if that part is missing. */
int32_t whorl_cuda_version(whorl_cuda_part part);

/** The number of the context's GPU, or WHORL_DEVICE_HOST. */
int32_t whorl_context_device(const whorl_context *ctx);

/** Makes that GPU the calling thread's current one, for the caller's own kernels. Whorl's calls do so
 *  themselves, and the threads of OpenMP are bound when the context is created. */
whorl_status whorl_context_bind(whorl_context *ctx);

/* Memory */

typedef enum { WHORL_MEMORY_DEVICE = 0, WHORL_MEMORY_PINNED = 1, WHORL_MEMORY_MANAGED = 2 } whorl_memory;

/** Allocates uninitialised memory, aligned to 64 bytes at least, and records its name and origin. Managed
 *  memory beyond what the device has free is refused. */
whorl_status whorl_malloc_at(whorl_context *ctx, whorl_memory kind, size_t bytes, const char *name,
                             const char *file, int32_t line, void **out);
#define whorl_malloc(ctx, kind, bytes, name, out)                                                            \
  whorl_malloc_at(ctx, kind, bytes, name, __FILE__, __LINE__, out)
whorl_status whorl_free(whorl_context *ctx, void *memory); /**< Accepts NULL. */

/** The bytes of this kind that the context holds on this rank, now and at most so far. Either may be NULL. */
whorl_status whorl_memory_used(whorl_context *ctx, whorl_memory kind, size_t *current, size_t *peak);

/** The bytes that are free on the context's device, whoever holds the rest. */
whorl_status whorl_memory_available(whorl_context *ctx, size_t *bytes);

/* Streams */

typedef struct whorl_stream whorl_stream;
typedef enum { WHORL_PRIORITY_NORMAL = 0, WHORL_PRIORITY_HIGH = 1 } whorl_priority;

/** The context's own stream. Like one from whorl_stream_create, it does not wait for CUDA's default one. */
whorl_stream *whorl_context_stream(whorl_context *ctx);
whorl_status whorl_stream_create(whorl_context *ctx, whorl_priority priority, whorl_stream **out);

/** Wraps a cudaStream_t, which stays the caller's. NULL is CUDA's default stream. */
whorl_status whorl_stream_adopt(whorl_context *ctx, void *native, whorl_stream **out);
void whorl_stream_destroy(whorl_stream *stream); /**< Accepts NULL. Leaves the context's own alone. */

/** The cudaStream_t, for the caller's own kernels. */
void *whorl_stream_native(const whorl_stream *stream);

/** Waits for the stream's work, and returns the first failure in it since the last such call. */
whorl_status whorl_stream_synchronize(whorl_stream *stream);

/** Copies in any direction, after the work on the context's own stream, and waits for the end. */
whorl_status whorl_copy(whorl_context *ctx, void *to, const void *from, size_t bytes);
whorl_status whorl_copy_async(whorl_stream *stream, void *to, const void *from, size_t bytes);
whorl_status whorl_memset_async(whorl_stream *stream, void *memory, int32_t byte, size_t bytes);

/** Moves managed memory ahead of its use, to whorl_context_device(ctx) or to WHORL_DEVICE_HOST. */
whorl_status whorl_prefetch_async(whorl_stream *stream, const void *memory, size_t bytes, int32_t device);

/* Events */

typedef struct whorl_event whorl_event;

whorl_status whorl_event_create(whorl_context *ctx, whorl_event **out);
void whorl_event_destroy(whorl_event *event); /**< Accepts NULL. */
whorl_status whorl_event_record(whorl_event *event, whorl_stream *stream);

/** The host, or later work on a stream, waits for the work that came before the event's last recording. */
whorl_status whorl_event_synchronize(whorl_event *event);
whorl_status whorl_stream_wait(whorl_stream *stream, whorl_event *event);

/** Waits for both events, and gives the time from one to the other. */
whorl_status whorl_event_elapsed(whorl_event *start, whorl_event *stop, double *seconds);

/* Profiling */

/** Start and stop the capture of a profiler such as Nsight Systems. */
whorl_status whorl_profiler_start(whorl_context *ctx);
whorl_status whorl_profiler_stop(whorl_context *ctx);

/** Open and close a named NVTX range. Ranges nest. */
void whorl_range_push(whorl_context *ctx, const char *name);
void whorl_range_pop(whorl_context *ctx);

#ifdef __cplusplus
}
#endif
#endif
