#include "gs/kernels/kernels.h"

enum { THREADS = 128, MOST_FIELD_BLOCKS = 65535 };

static unsigned blocks_for(size_t threads) { return (unsigned)((threads + THREADS - 1) / THREADS); }

/* With all warps resident, the lines that they hold between a load and its store overflow the L2 cache, and
 * are fetched twice: on an H100 that costs 25%. So a block claims shared memory that it never uses, until
 * only so many fit on a multiprocessor that they have about IN_FLIGHT bytes of values under way. */
enum {
  IN_FLIGHT = 32 << 10,
  SHARED_PERCENT = 43,
  SHARED_BYTES = 96 << 10 /* what that gives, less the system's */
};

template <typename Kernel> static size_t throttle(Kernel kernel, size_t value_size) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, SHARED_PERCENT);
  const size_t blocks = IN_FLIGHT / (THREADS * WH_GS_SLOTS * value_size);
  return SHARED_BYTES / blocks - 1024;
}

/* Has the L2 cache fetch the value's whole line, since other groups will want the rest. */
template <typename Value> static __device__ __forceinline__ Value load_with_line(const Value *at) {
  union {
    Value value;
    uint32_t narrow;
    uint64_t wide;
  } bits = {};
#if __CUDA_ARCH__ < 750
  bits.value = *at;
#else
  if constexpr (sizeof(Value) == sizeof bits.wide)
    asm volatile("ld.global.L2::128B.b64 %0, [%1];" : "=l"(bits.wide) : "l"(at));
  else
    asm volatile("ld.global.L2::128B.b32 %0, [%1];" : "=r"(bits.narrow) : "l"(at));
#endif
  return bits.value;
}

#define GS_KERNELS "gs/kernels/cuda_typed.cuh"
#include "gs/kernels/types.h"

const wh_gs_kernels_by_type wh_gs_kernels_cuda = {&kernels_f64, &kernels_f32, &kernels_i32, &kernels_i64};
