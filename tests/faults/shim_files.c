/* Every change to a file in the folder is an event. At the chosen one, a write gets half way; then "kill"
 * sends SIGKILL, and with "full" this and all later writes fail with ENOSPC. "trace" lists the events. */
#define _GNU_SOURCE
#include "shim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static atomic_long events;

static bool is_watched(const char *path) {
  const char *folder = getenv("FAULT_FOLDER");
  return folder && strncmp(path, folder, strlen(folder)) == 0;
}

/* Whether the fault has come. */
static bool strikes(const char *action, const char *path) {
  if (!is_watched(path)) return false;
  const long event = ++events;
  if (fault_is("trace")) fprintf(stderr, "event %ld %s %s\n", event, action, strrchr(path, '/') + 1);
  return (fault_is("kill") || fault_is("full")) && event >= setting("FAULT_AT");
}

static bool strikes_open_file(const char *action, int descriptor) {
  char link[64], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && strikes(action, path);
}

static void die_if(bool struck) {
  if (struck && fault_is("kill")) raise(SIGKILL);
}

static int fail(void) {
  die_if(true);
  errno = ENOSPC;
  return -1;
}

ssize_t pwrite(int descriptor, const void *data, size_t bytes, off_t offset) {
  if (!strikes_open_file("write", descriptor)) return REAL(pwrite)(descriptor, data, bytes, offset);
  if (events == setting("FAULT_AT")) REAL(pwrite)(descriptor, data, bytes / 2, offset);
  return fail();
}

ssize_t pwrite64(int descriptor, const void *data, size_t bytes, off64_t offset) {
  return pwrite(descriptor, data, bytes, offset);
}

ssize_t write(int descriptor, const void *data, size_t bytes) {
  if (!strikes_open_file("write", descriptor)) return REAL(write)(descriptor, data, bytes);
  if (events == setting("FAULT_AT")) REAL(write)(descriptor, data, bytes / 2);
  return fail();
}

/* A network's file system may report a full disk as late as this. */
int fsync(int descriptor) { return strikes_open_file("sync", descriptor) ? fail() : 0; }
int fdatasync(int descriptor) { return fsync(descriptor); }

int ftruncate(int descriptor, off_t length) {
  const int result = REAL(ftruncate)(descriptor, length);
  die_if(strikes_open_file("cut", descriptor));
  return result;
}

int truncate(const char *path, off_t length) {
  die_if(strikes("cut", path));
  return REAL(truncate)(path, length);
}

int rename(const char *from, const char *to) {
  return strikes("rename", from) ? fail() : REAL(rename)(from, to);
}

int remove(const char *path) {
  die_if(strikes("remove", path));
  return REAL(remove)(path);
}

int unlinkat(int folder, const char *name, int flags) {
  char action[NAME_MAX + 16];
  snprintf(action, sizeof action, "unlink-%s", name);
  die_if(strikes_open_file(action, folder));
  return REAL(unlinkat)(folder, name, flags);
}

/* The C library's streams do not call `write` by its name, so those in the folder are given our own. */
static ssize_t write_stream(void *real, const char *data, size_t bytes) {
  const ssize_t written = write(fileno(real), data, bytes);
  return written < 0 ? 0 : written;
}

static ssize_t read_stream(void *real, char *data, size_t bytes) { return read(fileno(real), data, bytes); }

static int seek_stream(void *real, off64_t *offset, int whence) {
  *offset = lseek(fileno(real), *offset, whence);
  return *offset < 0 ? -1 : 0;
}

static int close_stream(void *real) { return fclose(real); }

FILE *fopen(const char *path, const char *mode) {
  char moved[PATH_MAX];
  const char *root = getenv("FAULT_ROOT");
  if (root && strstr(path, "/cgroup")) {
    snprintf(moved, sizeof moved, "%s%s", root, path);
    path = moved;
  }
  FILE *real = REAL(fopen)(path, mode);
  if (!real || !is_watched(path) || !strpbrk(mode, "wa+")) return real;
  FILE *stream =
      fopencookie(real, mode, (cookie_io_functions_t){read_stream, write_stream, seek_stream, close_stream});
  stream->_fileno = fileno(real);
  return stream;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
