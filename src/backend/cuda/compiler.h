/* Element kernels for the sizes that are not built in. NVRTC, which is loaded on demand, compiles each at its
 * first launch, unless backend/code_cache.h has it. */
#ifndef WH_BACKEND_CUDA_COMPILER_H
#define WH_BACKEND_CUDA_COMPILER_H

#include "device/pool.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char *source, *name; /* of its set, and its own. Their addresses tell kernels apart. */
  int nq, m;
  int threads, blocks_per_multiprocessor, shared_bytes;
} wh_sized_kernel;

/* Gives machine code for a compute capability such as 90, in the pool. It needs no GPU.
 * WHORL_ERR_UNSUPPORTED if NVRTC is missing. */
whorl_status wh_compile_kernel(wh_pool *pool, const wh_sized_kernel *kernel, int capability, void **code);

/* False if there can be no such kernel. The log has then said why. */
bool wh_launch_compiled(whorl_stream *stream, const wh_sized_kernel *kernel, int blocks,
                        const void *arguments, const void *basis);

#ifdef __cplusplus
}
#endif
#endif
