/* The host as a device: all work is done when its call returns. */
#define _DEFAULT_SOURCE /* NOLINT: for madvise */
#include "device/runtime.h"

#include "device/host_room.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LINE = 64, PAGE = 4096, LARGE = 1 << 22, PIECE = 1 << 18, HUGE_BLOCK = 1 << 24 };

/* The text after "key:" in a file of /proc, or "". */
static void read_proc(const char *path, const char *key, char value[static 256]) {
  char line[512];
  FILE *file = fopen(path, "r");
  *value = '\0';
  if (!file) return;
  while (!*value && fgets(line, sizeof line, file))
    if (strncmp(line, key, strlen(key)) == 0) sscanf(line, "%*[^:]: %255[^\n]", value);
  fclose(file);
}

static const char *describe(int device, whorl_device_info *info) {
  (void)device;
  read_proc("/proc/cpuinfo", "model name", info->name);
  if (!*info->name) snprintf(info->name, sizeof info->name, "CPU");
  const long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
  info->cache_bytes = cache > 0 ? (size_t)cache : 0;
  info->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  info->processors = (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
  return NULL;
}

static const char *available(size_t *bytes) {
  char kibibytes[256];
  read_proc("/proc/meminfo", "MemAvailable", kibibytes);
  *bytes = strtoull(kibibytes, NULL, 10) * 1024;
  return *kibibytes ? NULL : "/proc/meminfo does not say";
}

static const char *allocate(int kind, size_t bytes, void **out) {
  (void)kind;
  /* Linux grants more than it has, and kills the process when it comes to use it. */
  if (bytes >= HUGE_BLOCK && (double)bytes > wh_room_on_node().bytes)
    return "the node has less than that free";
  if (bytes >= HUGE_BLOCK && (double)bytes > wh_room_in_cgroup().bytes)
    return "that would pass the job's limit (cgroup)";
  if (posix_memalign(out, bytes >= LARGE ? PAGE : LINE, bytes) != 0) return strerror(ENOMEM);
  if (bytes >= LARGE) madvise(*out, bytes, MADV_HUGEPAGE); /* gathers miss the TLB on small pages */
  return NULL;
}

static void release(int kind, void *memory) {
  (void)kind;
  free(memory);
}

/* Threads share large copies and fills as they share the kernels' loops, so a page starts near its user. */
static const char *copy(void *stream, void *to, const void *from, size_t bytes) {
  (void)stream;
#pragma omp parallel for schedule(static) if (bytes >= LARGE)
  for (size_t at = 0; at < bytes; at += PIECE)
    memcpy((char *)to + at, (const char *)from + at, bytes - at < PIECE ? bytes - at : PIECE);
  return NULL;
}

static const char *fill(void *stream, void *memory, int byte, size_t bytes) {
  (void)stream;
#pragma omp parallel for schedule(static) if (bytes >= LARGE)
  for (size_t at = 0; at < bytes; at += PIECE)
    memset((char *)memory + at, byte, bytes - at < PIECE ? bytes - at : PIECE);
  return NULL;
}

/* An event is the time of its recording. */
static const char *create_event(void **out) { return allocate(WH_MEMORY_HOST, sizeof(double), out); }

static const char *record_event(void *event, void *stream) {
  (void)stream;
  *(double *)event = MPI_Wtime();
  return NULL;
}

static const char *elapsed(void *start, void *stop, double *seconds) {
  *seconds = *(const double *)stop - *(const double *)start;
  return NULL;
}

/* The host has nothing to bind, move, wait for, record or mark. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
static const char *bind_thread(int device) { return NULL; }
static const char *prefetch(void *stream, const void *memory, size_t bytes, int device) { return NULL; }
static const char *create_stream(whorl_priority priority, void **out) { return NULL; }
static void destroy_stream(void *stream) {}
static const char *finish(void *stream_or_event) { return NULL; }
static const char *await_event(void *stream, void *event) { return NULL; }
static bool is_busy(void *stream) { return false; }
static bool is_recording(void *stream) { return false; }
static const char *profile(bool on) { return NULL; }
static void range(const char *name) {}
static const char *run_graph(void **graph, void *stream, void (*enqueue)(void *data), void *data) {
  enqueue(data);
  return NULL;
}
/* NOLINTEND(misc-unused-parameters) */

const wh_runtime wh_runtime_cpu = {.describe = describe,
                                   .bind = bind_thread,
                                   .allocate = allocate,
                                   .release = release,
                                   .available = available,
                                   .copy = copy,
                                   .fill = fill,
                                   .prefetch = prefetch,
                                   .create_stream = create_stream,
                                   .destroy_stream = destroy_stream,
                                   .is_busy = is_busy,
                                   .finish_stream = finish,
                                   .await_event = await_event,
                                   .create_event = create_event,
                                   .destroy_event = free,
                                   .record_event = record_event,
                                   .finish_event = finish,
                                   .elapsed = elapsed,
                                   .is_recording = is_recording,
                                   .run_graph = run_graph,
                                   .profile = profile,
                                   .range = range};
