/* Compiled kernels, kept for later runs in $XDG_CACHE_HOME/whorl, or else ~/.cache/whorl. A run does without
 * the cache wherever it fails. */
#ifndef WH_BACKEND_CODE_CACHE_H
#define WH_BACKEND_CODE_CACHE_H

#include "device/pool.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Continues a key with a text that the code depends on. */
uint64_t wh_code_key(uint64_t key, const char *text);

void *wh_find_code(wh_pool *pool, uint64_t key); /* in the pool, or NULL */
void wh_keep_code(uint64_t key, const void *code, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif
