/* Public structs start with their own size, so that they can grow. */
#ifndef WH_BASE_SIZED_H
#define WH_BASE_SIZED_H

#include "base/context.h"

/* Copies the caller's struct into ours, of `size` bytes. What the caller's lacks is zero; NULL lacks all. */
whorl_status wh_read_sized(whorl_context *ctx, const char *name, const void *theirs, void *ours, size_t size);

/* The reverse, with zeros for what ours lacks. False if the caller's is NULL or has no size. */
bool wh_write_sized(void *theirs, const void *ours, size_t size);

#endif
