#include "base/write_at.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Linux's NFS client widens a write to whole pages unless it is synchronous, and would so overwrite the
 * neighbouring bytes of another node. */
int wh_open_shared(const char *path) {
  struct statfs system;
  const bool is_nfs = statfs(path, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
  return open(path, O_WRONLY | O_CLOEXEC | (is_nfs ? O_DSYNC : 0));
}

bool wh_write_at(int descriptor, const void *data, size_t bytes, int64_t offset) {
  while (bytes > 0) {
    const ssize_t written = pwrite(descriptor, data, bytes, offset);
    if (written < 0) return false;
    data = (const char *)data + written;
    bytes -= written;
    offset += written;
  }
  return true;
}
