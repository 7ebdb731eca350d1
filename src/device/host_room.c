#include "device/host_room.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The number after `key` at the start of a line, or `otherwise`. */
static double number_in(const char *folder, const char *name, const char *key, double otherwise) {
  char path[PATH_MAX + NAME_MAX], line[256], *end;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file) return otherwise;
  double number = otherwise;
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, key, strlen(key)) != 0) continue;
    const unsigned long long value = strtoull(line + strlen(key), &end, 10);
    if (end > line + strlen(key)) number = (double)value;
    break;
  }
  fclose(file);
  return number;
}

wh_room wh_room_on_node(void) {
  return (wh_room){1024 * (number_in("/proc", "meminfo", "MemAvailable:", INFINITY) +
                           number_in("/proc", "meminfo", "SwapFree:", 0)),
                   0};
}

wh_room wh_room_in_address_space(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return (wh_room){INFINITY, getpid()};
  return (wh_room){(double)limit.rlim_cur - 1024 * number_in("/proc/self", "status", "VmSize:", 0), getpid()};
}

typedef struct {
  const char *controller; /* as it stands in /proc/self/cgroup */
  const char *root, *limit, *usage, *cached[2];
} hierarchy;

/* Cached files count as used, but give way. A container sees its own group as the root. */
static void tighten(const hierarchy *h, const char *group, wh_room *room) {
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s%.*s/", h->root, (int)strcspn(group, "\n"), group);
  for (char *slash; (slash = strrchr(folder + strlen(h->root), '/'));) {
    *slash = '\0';
    double bytes = number_in(folder, h->limit, "", INFINITY);
    if (bytes > 0x1p60) continue;
    bytes -= number_in(folder, h->usage, "", 0);
    for (int i = 0; i < 2; i++) bytes += number_in(folder, "memory.stat", h->cached[i], 0);
    struct stat facts;
    if (bytes < room->bytes)
      *room = (wh_room){bytes, stat(folder, &facts) == 0 ? (int32_t)(facts.st_ino & INT32_MAX) : 0};
  }
}

wh_room wh_room_in_cgroup(void) {
  static const hierarchy versions[] = {
      {":memory:",
       "/sys/fs/cgroup/memory",
       "memory.limit_in_bytes",
       "memory.usage_in_bytes",
       {"total_active_file ", "total_inactive_file "}},
      {"::", "/sys/fs/cgroup", "memory.max", "memory.current", {"active_file ", "inactive_file "}}};
  wh_room room = {INFINITY, 0};
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups) return room;
  for (char line[PATH_MAX / 2]; fgets(line, sizeof line, groups);)
    for (const hierarchy *h = versions; h < versions + 2; h++) {
      const char *rest = line + strspn(line, "0123456789");
      if (strncmp(rest, h->controller, strlen(h->controller)) == 0)
        tighten(h, rest + strlen(h->controller), &room);
    }
  fclose(groups);
  return room;
}
