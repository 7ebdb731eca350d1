#include "gs/kernels/kernels.h"

enum { THREADS = 128, MOST_FIELD_BLOCKS = 65535 };
enum { TILE_THREADS = 256, POINTS_A_THREAD = WH_GS_TILE / TILE_THREADS };

static unsigned blocks_for(size_t threads) { return (unsigned)((threads + THREADS - 1) / THREADS); }

/* With all warps resident, the lines that they hold between a load and its store overflow the L2 cache, and
 * are fetched twice. So a block claims more shared memory than its slots need, until only so many fit on a
 * multiprocessor that they have about IN_FLIGHT bytes of values under way. */
enum { IN_FLIGHT = 40 << 10, SHARED_PERCENT = 43 };
enum {
  SHARED_BYTES = 100 << 10,
  SYSTEM_BYTES = 1024
}; /* what that share gives, and what each block loses of it */

template <typename Kernel> static size_t throttle(Kernel kernel, size_t value_size) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, SHARED_PERCENT);
  const size_t blocks = IN_FLIGHT / (WH_GS_TILE * value_size);
  return SHARED_BYTES / blocks / 128 * 128 - SYSTEM_BYTES;
}

/* The parts of a word of a tile. */
static __device__ unsigned last_member(uint32_t word) { return word % WH_GS_WIDEST; }
static __device__ unsigned slot_of(uint32_t word) { return (word >> WH_GS_SLOT_SHIFT) % WH_GS_TILE; }

static __device__ unsigned first_slot(uint32_t word) {
  const unsigned last = last_member(word);
  return slot_of(word) & ~(last | last >> 1 | last >> 2);
}

static __device__ int32_t point_of(uint32_t word, const int32_t *pages) {
  return __ldg(pages + (word >> WH_GS_PAGE_SHIFT)) + (int32_t)((word >> WH_GS_OFFSET_SHIFT) % WH_GS_PAGE);
}

extern __shared__ __align__(16) char shared[];

/* Has the L2 cache fetch the value's whole line, since other threads will want the rest. */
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
