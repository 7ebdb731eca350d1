#include "device/memory.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ANY_KIND = -1, LISTED = 5, LABEL_SIZE = 200 };
static const char *const kind_names[WH_MEMORY_KINDS] = {"device", "pinned", "managed", "host"};

static int compare_addresses(const void *left, const void *right) {
  const uintptr_t a = (uintptr_t)(*(void *const *)left), b = (uintptr_t)(*(void *const *)right);
  return (a > b) - (a < b);
}

/* Writes a line for each of the largest allocations of a kind that are newer than `end`. */
static void list_largest(const wh_allocation *newest, const wh_allocation *end, int kind, char *text,
                         size_t size) {
  const wh_allocation *largest[LISTED + 1] = {NULL};
  for (const wh_allocation *a = newest; a != end; a = a->older) {
    if (kind != ANY_KIND && a->kind != kind) continue;
    int at = LISTED;
    for (; at > 0 && (!largest[at - 1] || largest[at - 1]->bytes < a->bytes); at--)
      largest[at] = largest[at - 1];
    largest[at] = a;
  }
  *text = '\0';
  for (int i = 0; i < LISTED && largest[i]; i++) {
    const size_t used = strlen(text);
    snprintf(text + used, size - used, "\n  %zu bytes: %s", largest[i]->bytes, largest[i]->label);
  }
}

static whorl_status out_of_memory(whorl_context *ctx, int kind, size_t bytes, const char *label,
                                  const char *why) {
  char holders[WH_MESSAGE_SIZE];
  list_largest(ctx->device->newest, NULL, kind, holders, sizeof holders);
  return wh_fail(
      ctx, WHORL_ERR_MEMORY,
      "cannot allocate %zu bytes of %s memory for %s: %s. Rank %d holds %zu bytes of that kind%s%s", bytes,
      kind_names[kind], label, why, ctx->rank, ctx->device->used[kind], *holders ? ", the most in" : "",
      holders);
}

static const wh_runtime *runtime_for(const whorl_context *ctx, int kind) {
  return kind == WH_MEMORY_HOST ? &wh_runtime_cpu : wh_bound_runtime(ctx);
}

/* Managed memory takes no room until it is touched,
 * so all that we hold of it counts against the free room. */
static const char *obtain(whorl_context *ctx, int kind, size_t bytes, void **out) {
  const wh_runtime *runtime = runtime_for(ctx, kind);
  if (kind == WHORL_MEMORY_MANAGED) {
    size_t available = 0;
    const char *failure = runtime->available(&available);
    if (failure) return failure;
    if (bytes > available || ctx->device->used[kind] > available - bytes)
      return "that is more than the device has free";
  }
  return runtime->allocate(kind, bytes ? bytes : 1, out);
}

static void enlist(struct wh_device *device, wh_allocation *allocation) {
  allocation->older = device->newest;
  if (device->newest) device->newest->newer = allocation;
  device->newest = allocation;
  const int kind = allocation->kind;
  device->used[kind] += allocation->bytes;
  if (device->used[kind] > device->peak[kind]) device->peak[kind] = device->used[kind];
}

whorl_status wh_allocate(whorl_context *ctx, int kind, size_t bytes, wh_origin origin, wh_allocation **out) {
  char label[LABEL_SIZE];
  const char *slash = strrchr(origin.file, '/');
  snprintf(label, sizeof label, "%s (%s:%d)", origin.name, slash ? slash + 1 : origin.file, origin.line);
  void *memory = NULL;
  const char *failure = obtain(ctx, kind, bytes, &memory);
  if (failure) return out_of_memory(ctx, kind, bytes, label, failure);

  wh_allocation *allocation = malloc(sizeof *allocation + strlen(label) + 1);
  if (allocation) *allocation = (wh_allocation){.memory = memory, .bytes = bytes, .kind = kind};
  if (!allocation || !tsearch(allocation, &ctx->device->by_address, compare_addresses)) {
    free(allocation);
    runtime_for(ctx, kind)->release(kind, memory);
    return out_of_memory(ctx, kind, bytes, label, "the host has no room for its record");
  }
  memcpy(allocation->label, label, strlen(label) + 1);
  enlist(ctx->device, allocation);
  *out = allocation;
  return WHORL_OK;
}

wh_allocation *wh_find_allocation(const whorl_context *ctx, const void *memory) {
  wh_allocation **found = tfind(&memory, &ctx->device->by_address, compare_addresses);
  return found ? *found : NULL;
}

void wh_release(whorl_context *ctx, wh_allocation *allocation) {
  struct wh_device *device = ctx->device;
  if (allocation->close) allocation->close(allocation->memory);
  tdelete(allocation, &device->by_address, compare_addresses);
  if (allocation->older) allocation->older->newer = allocation->newer;
  *(allocation->newer ? &allocation->newer->older : &device->newest) = allocation->older;
  device->used[allocation->kind] -= allocation->bytes;
  runtime_for(ctx, allocation->kind)->release(allocation->kind, allocation->memory);
  free(allocation);
}

void wh_release_leaks(whorl_context *ctx, const wh_allocation *kept) {
  char holders[LISTED * (LABEL_SIZE + 40)], message[WH_MESSAGE_SIZE];
  list_largest(ctx->device->newest, kept, ANY_KIND, holders, sizeof holders);
  size_t count = 0, bytes = 0;
  for (; ctx->device->newest != kept; count++) {
    bytes += ctx->device->newest->bytes;
    wh_release(ctx, ctx->device->newest);
  }
  if (count == 0 || !ctx->log) return;
  snprintf(message, sizeof message, "rank %d never freed %zu bytes in %zu allocation%s, the most in%s",
           ctx->rank, bytes, count, count == 1 ? "" : "s", holders);
  ctx->log(ctx->log_user, WHORL_LOG_WARNING, message);
}

static whorl_status check_kind(whorl_context *ctx, whorl_memory kind) {
  if ((unsigned)kind <= WHORL_MEMORY_MANAGED) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%d is no kind of memory", (int)kind);
}

whorl_status whorl_malloc_at(whorl_context *ctx, whorl_memory kind, size_t bytes, const char *name,
                             const char *file, int32_t line, void **out) {
  *out = NULL;
  WH_CHECK(check_kind(ctx, kind));
  wh_allocation *allocation = NULL;
  const wh_origin origin = {name ? name : "unnamed", file ? file : "?", line};
  WH_CHECK(wh_allocate(ctx, (int)kind, bytes, origin, &allocation));
  *out = allocation->memory;
  return WHORL_OK;
}

whorl_status whorl_free(whorl_context *ctx, void *memory) {
  if (!memory) return WHORL_OK;
  wh_allocation *allocation = wh_find_allocation(ctx, memory);
  if (!allocation || allocation->kind == WH_MEMORY_HOST)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT,
                   "%p is not from whorl_malloc on this context, or was freed before", memory);
  wh_release(ctx, allocation);
  return WHORL_OK;
}

whorl_status whorl_memory_used(whorl_context *ctx, whorl_memory kind, size_t *current, size_t *peak) {
  WH_CHECK(check_kind(ctx, kind));
  if (current) *current = ctx->device->used[kind];
  if (peak) *peak = ctx->device->peak[kind];
  return WHORL_OK;
}

whorl_status whorl_memory_available(whorl_context *ctx, size_t *bytes) {
  return wh_device_status(ctx, "measure the free memory", wh_bound_runtime(ctx)->available(bytes));
}
