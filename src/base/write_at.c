#include "base/write_at.h"

#include <unistd.h>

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
