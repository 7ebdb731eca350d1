/* The device runtime: memory, copies and streams. Without a GPU the same calls act on the host, at once. */
#ifndef WHORL_DEVICE_H
#define WHORL_DEVICE_H

#include <whorl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whorl_stream whorl_stream;
typedef enum { WHORL_MEMORY_DEVICE = 0, WHORL_MEMORY_PINNED = 1, WHORL_MEMORY_MANAGED = 2 } whorl_memory;

/** Allocates uninitialised memory, aligned to 64 bytes at least, and records its name and origin. */
whorl_status whorl_malloc_at(whorl_context *ctx, whorl_memory kind, size_t bytes, const char *name,
                             const char *file, int32_t line, void **out);
#define whorl_malloc(ctx, kind, bytes, name, out)                                                            \
  whorl_malloc_at(ctx, kind, bytes, name, __FILE__, __LINE__, out)
whorl_status whorl_free(whorl_context *ctx, void *memory); /**< Accepts NULL. */

/** Copies in any direction, after the work on the context's own stream, and waits for the end. */
whorl_status whorl_copy(whorl_context *ctx, void *to, const void *from, size_t bytes);
whorl_status whorl_copy_async(whorl_stream *stream, void *to, const void *from, size_t bytes);
whorl_status whorl_memset_async(whorl_stream *stream, void *memory, int32_t byte, size_t bytes);

/** The context's own stream. */
whorl_stream *whorl_context_stream(whorl_context *ctx);

/** Waits for the stream's work, and returns the first failure in it since the last such call. */
whorl_status whorl_stream_synchronize(whorl_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
