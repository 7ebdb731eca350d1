/* The record of every allocation of a context. */
#ifndef WH_DEVICE_MEMORY_H
#define WH_DEVICE_MEMORY_H

#include "device/runtime.h"

typedef struct wh_allocation {
  void *memory; /* first, as the key of the tree */
  size_t bytes;
  int kind;
  void (*close)(void *memory); /* if not NULL, runs before the memory is freed */
  struct wh_allocation *newer, *older;
  struct wh_allocation *pool_newer, *pool_older;
  char label[]; /* name (file:line) */
} wh_allocation;

typedef struct {
  const char *name, *file;
  int line;
} wh_origin;

whorl_status wh_allocate(whorl_context *ctx, int kind, size_t bytes, wh_origin origin, wh_allocation **out);

/* The allocation that starts at `memory`, or NULL. */
wh_allocation *wh_find_allocation(const whorl_context *ctx, const void *memory);
void wh_release(whorl_context *ctx, wh_allocation *allocation);

/* Frees all that is newer than `kept`, with a warning. */
void wh_release_leaks(whorl_context *ctx, const wh_allocation *kept);

#endif
