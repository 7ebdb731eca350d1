#include "backend/code_cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* FNV-1a */
static uint64_t hash(uint64_t key, const void *data, size_t bytes) {
  for (size_t n = 0; n < bytes; n++) key = (key ^ ((const unsigned char *)data)[n]) * 0x100000001b3;
  return key;
}

uint64_t wh_code_key(uint64_t key, const char *text) { return hash(key + 1, text, strlen(text)); }

static bool name_file(uint64_t key, char path[PATH_MAX]) {
  const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  const bool has_own = cache && *cache;
  if (!has_own && !home) return false;
  return snprintf(path, PATH_MAX, "%s%s/whorl/%016" PRIx64, has_own ? cache : home, has_own ? "" : "/.cache",
                  key) < PATH_MAX;
}

/* A file is the code, and then its hash. */
void *wh_find_code(wh_pool *pool, uint64_t key) {
  char path[PATH_MAX];
  FILE *file = name_file(key, path) ? fopen(path, "rb") : NULL;
  if (!file) return NULL;
  struct stat about;
  uint64_t sum;
  const size_t bytes = fstat(fileno(file), &about) == 0 && about.st_size > 8 ? about.st_size - sizeof sum : 0;
  void *code = bytes > 0 ? wh_pool_host(pool, bytes, 1, "compiled kernel") : NULL;
  const bool is_whole = code && fread(code, bytes, 1, file) == 1 && fread(&sum, sizeof sum, 1, file) == 1 &&
                        sum == hash(key, code, bytes);
  fclose(file);
  return is_whole ? code : NULL;
}

/* Many ranks may write it at once. */
void wh_keep_code(uint64_t key, const void *code, size_t bytes) {
  char path[PATH_MAX], partial[PATH_MAX + 8];
  if (!name_file(key, path)) return;
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(path, 0700);
    *slash = '/';
  }
  snprintf(partial, sizeof partial, "%s.XXXXXX", path);
  const int file = mkstemp(partial);
  if (file < 0) return;
  const uint64_t sum = hash(key, code, bytes);
  const bool is_whole =
      write(file, code, bytes) == (ssize_t)bytes && write(file, &sum, sizeof sum) == sizeof sum;
  if (close(file) != 0 || !is_whole || rename(partial, path) != 0) unlink(partial);
}
