#include "base/sized.h"

#include <string.h>

/* Anything beyond this is a size that was never set. */
enum { LARGEST_STRUCT = 4096 };

static bool is_plausible(size_t size) { return size >= sizeof size && size <= LARGEST_STRUCT; }

whorl_status wh_read_sized(whorl_context *ctx, const char *name, const void *theirs, void *ours,
                           size_t size) {
  memset(ours, 0, size);
  if (!theirs) return WHORL_OK;
  const size_t given = *(const size_t *)theirs;
  if (!is_plausible(given))
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%s.size is %zu; set it to sizeof(%s)", name, given, name);
  memcpy(ours, theirs, given < size ? given : size);
  for (size_t i = size; i < given; i++)
    if (((const char *)theirs)[i])
      return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "%s has a field set that Whorl %s does not know", name,
                     whorl_version());
  return WHORL_OK;
}

bool wh_write_sized(void *theirs, const void *ours, size_t size) {
  const size_t given = theirs ? *(const size_t *)theirs : 0;
  if (!is_plausible(given)) return false;
  memset(theirs, 0, given);
  memcpy(theirs, ours, given < size ? given : size);
  *(size_t *)theirs = given;
  return true;
}
