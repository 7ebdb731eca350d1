#include "device/pool.h"

#include "base/typed.h"
#include "device/memory.h"

static whorl_status initialise(whorl_context *ctx, const wh_allocation *block, const void *initial) {
  const bool on_device = block->kind == WHORL_MEMORY_DEVICE;
  const wh_runtime *runtime = on_device ? wh_bound_runtime(ctx) : &wh_runtime_cpu;
  void *stream = ctx->stream->native;
  const char *failure = initial ? runtime->copy(stream, block->memory, initial, block->bytes)
                                : runtime->fill(stream, block->memory, 0, block->bytes);
  return wh_device_status(ctx, "initialise memory", failure ? failure : runtime->finish_stream(stream));
}

void *wh_pool_allocate(wh_pool *pool, wh_pool_kind kind, size_t count, size_t size, const void *initial,
                       const char *name, const char *file, int line) {
  static const int kinds[] = {[WH_POOL_HOST] = WH_MEMORY_HOST,
                              [WH_POOL_PINNED] = WHORL_MEMORY_PINNED,
                              [WH_POOL_DEVICE] = WHORL_MEMORY_DEVICE};
  if (pool->status != WHORL_OK) return NULL;
  const size_t bytes = size && count > SIZE_MAX / size ? SIZE_MAX : count * size;
  wh_allocation *block = NULL;
  pool->status = wh_allocate(pool->ctx, kinds[kind], bytes, (wh_origin){name, file, line}, &block);
  if (pool->status != WHORL_OK) return NULL;
  block->pool_older = pool->blocks;
  if (pool->blocks) pool->blocks->pool_newer = block;
  pool->blocks = block;
  pool->status = initialise(pool->ctx, block, initial);
  return pool->status == WHORL_OK ? block->memory : NULL;
}

void *wh_pool_upload_as(wh_pool *pool, whorl_type type, const double *host, size_t count, const char *name) {
  void *typed = wh_pool_host(pool, count, wh_type_size(type), name);
  for (size_t i = 0; typed && host && i < count; i++) wh_set_value(type, typed, i, host[i]);
  void *device = wh_pool_upload(pool, typed, count, wh_type_size(type), name);
  wh_pool_drop(pool, typed);
  return device;
}

void wh_pool_drop(wh_pool *pool, void *memory) {
  if (!memory) return;
  wh_allocation *block = wh_find_allocation(pool->ctx, memory);
  if (block->pool_older) block->pool_older->pool_newer = block->pool_newer;
  *(block->pool_newer ? &block->pool_newer->pool_older : &pool->blocks) = block->pool_older;
  wh_release(pool->ctx, block);
}

void wh_pool_free(wh_pool *pool) {
  whorl_context *ctx = pool->ctx;
  wh_allocation *block = pool->blocks;
  *pool = (wh_pool){.ctx = ctx};
  while (block) {
    wh_allocation *older = block->pool_older;
    wh_release(ctx, block);
    block = older;
  }
}
