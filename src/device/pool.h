/* A pool owns allocations that end together. After a failure its calls return NULL and `status` says why, so
 * several allocations need one check. Start from `wh_pool pool = {.ctx = ctx}`.
 * A count of zero is no failure. */
#ifndef WH_DEVICE_POOL_H
#define WH_DEVICE_POOL_H

#include "device/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  whorl_context *ctx;
  whorl_status status;
  struct wh_allocation *blocks;
} wh_pool;

typedef enum { WH_POOL_HOST, WH_POOL_PINNED, WH_POOL_DEVICE } wh_pool_kind;

/* `count` items of `size` bytes: a copy of the host array `initial`, or zeros if that is NULL. */
void *wh_pool_allocate(wh_pool *pool, wh_pool_kind kind, size_t count, size_t size, const void *initial,
                       const char *name, const char *file, int line);

#define wh_pool_host(pool, count, size, name)                                                                \
  wh_pool_allocate(pool, WH_POOL_HOST, count, size, NULL, name, __FILE__, __LINE__)
#define wh_pool_pinned(pool, count, size, name)                                                              \
  wh_pool_allocate(pool, WH_POOL_PINNED, count, size, NULL, name, __FILE__, __LINE__)
#define wh_pool_device(pool, count, size, name)                                                              \
  wh_pool_allocate(pool, WH_POOL_DEVICE, count, size, NULL, name, __FILE__, __LINE__)
#define wh_pool_upload(pool, host, count, size, name)                                                        \
  wh_pool_allocate(pool, WH_POOL_DEVICE, count, size, host, name, __FILE__, __LINE__)

/* A copy on the device in this type, or zeros for NULL. */
void *wh_pool_upload_as(wh_pool *pool, whorl_type type, const double *host, size_t count, const char *name);

/* Frees one allocation early. Accepts NULL. */
void wh_pool_drop(wh_pool *pool, void *memory);

/* Frees all, and leaves the pool empty and usable. The pool may lie in one of its own allocations. */
void wh_pool_free(wh_pool *pool);

#ifdef __cplusplus
}
#endif
#endif
