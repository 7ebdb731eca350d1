#ifndef WH_BASE_WRITE_AT_H
#define WH_BASE_WRITE_AT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Opens an existing file of which other nodes write other parts. Returns what open does. */
int wh_open_shared(const char *path);

/* Like pwrite, but writes all, or else returns false and sets errno. */
bool wh_write_at(int descriptor, const void *data, size_t bytes, int64_t offset);

#endif
