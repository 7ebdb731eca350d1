// Launches a set of sweeps on the GPU.
#ifndef WH_BACKEND_CUDA_RUN_SWEEPS_CUH
#define WH_BACKEND_CUDA_RUN_SWEEPS_CUH

#define WH_SUM_STRIDE 1

#include "backend/cuda/launch.cuh"
#include "backend/point.h"
#include <algorithm>

namespace {

constexpr int THREADS = 256, WARPS = THREADS / 32;

// Reduces each of a thread's values over the block, in a fixed tree. Thread k < COUNT gets result k.
template <int COUNT, wh_reduction REDUCTION> __device__ double reduce_block(const double *values) {
  __shared__ double of_warp[COUNT][WARPS];
#pragma unroll
  for (int k = 0; k < COUNT; k++) {
    double value = values[k];
    for (int shift = 16; shift > 0; shift /= 2)
      value = wh_reduce(REDUCTION, value, __shfl_down_sync(~0U, value, shift));
    if (threadIdx.x % 32 == 0) of_warp[k][threadIdx.x / 32] = value;
  }
  __syncthreads();
  double result = 0;
  if (threadIdx.x < COUNT)
    for (int warp = 0; warp < WARPS; warp++)
      result = wh_reduce(REDUCTION, result, of_warp[threadIdx.x][warp]);
  return result;
}

// Each block leaves its results, and the last one to finish reduces them all, in the order of the blocks.
template <int COUNT, wh_reduction REDUCTION> __device__ void reduce_grid(const wh_sweep &on, double *values) {
  double result = reduce_block<COUNT, REDUCTION>(values);
  if (gridDim.x > 1) {
    if (threadIdx.x < COUNT) {
      on.scratch->partial[threadIdx.x][blockIdx.x] = result;
      __threadfence();
    }
    __syncthreads();
    const bool last = threadIdx.x == 0 && atomicInc(&on.scratch->finished, gridDim.x - 1) == gridDim.x - 1;
    if (!__syncthreads_or(last)) return;
    __threadfence();
#pragma unroll
    for (int k = 0; k < COUNT; k++) values[k] = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS) {
#pragma unroll
      for (int k = 0; k < COUNT; k++)
        values[k] = wh_reduce(REDUCTION, values[k], __ldcg(&on.scratch->partial[k][block]));
    }
    result = reduce_block<COUNT, REDUCTION>(values);
  }
  if (threadIdx.x == 0 && on.kept) *on.kept = on.sums[0];
  if (threadIdx.x < COUNT) on.sums[threadIdx.x] = result;
}

// Blocks start from the last nodes: those take longest, and the kernel before has left
// the least of them in cache.
template <class Kernel, int VARIANT>
__global__ void __launch_bounds__(THREADS) sweep(const __grid_constant__ typename Kernel::args a) {
  let_next_kernel_start();
  wait_for_last_kernel();
  const wh_real alpha = wh_ratio_value(a.on.ratio[0]), beta = wh_ratio_value(a.on.ratio[1]);
  const int32_t tiles = (a.on.nodes.count - a.on.first + THREADS - 1) / THREADS;
  double sums[Kernel::sums + 1] = {};
  for (int32_t tile = tiles - 1 - int32_t(blockIdx.x); tile >= 0; tile -= gridDim.x) {
    const int32_t i = a.on.first + tile * THREADS + threadIdx.x;
    if (i < a.on.nodes.pair_start)
      Kernel::point({i, WH_SINGLE, VARIANT, {alpha, beta}, sums}, &a);
    else if (i < a.on.nodes.list_start)
      Kernel::point({i, WH_PAIRED, VARIANT, {alpha, beta}, sums}, &a);
    else if (i < a.on.nodes.count)
      Kernel::point({i, WH_LISTED, VARIANT, {alpha, beta}, sums}, &a);
  }
  if constexpr (Kernel::sums > 0) reduce_grid<Kernel::sums, wh_reduction(Kernel::reduction)>(a.on, sums);
}

template <class Kernel, int VARIANT = 0> void launch(whorl_stream *stream, const typename Kernel::args &a) {
  if constexpr (VARIANT + 1 < Kernel::variants)
    if (a.on.variant != VARIANT) return launch<Kernel, VARIANT + 1>(stream, a);
  const int tiles = (a.on.nodes.count - a.on.first + THREADS - 1) / THREADS;
  if (tiles == 0 && Kernel::sums == 0) return;
  const int blocks = std::clamp(tiles, 1, Kernel::sums > 0 ? WH_MAX_PARTIALS : 4 * WH_MAX_PARTIALS);
  launch_early<sweep<Kernel, VARIANT>>(stream, blocks, THREADS, 0, a);
}

} // namespace

#define DEFINE(name, arguments, variant_count, sum_count, how)                                               \
  struct name##_kernel {                                                                                     \
    using args = arguments;                                                                                  \
    enum { variants = (variant_count), sums = (sum_count), reduction = (how) };                              \
    WH_BODY void point(wh_point p, const args *a) { name##_point(p, a); }                                    \
  };                                                                                                         \
  extern "C" void WH_BUILT(name##_kernel)(whorl_stream * stream, const arguments *a) {                       \
    launch<name##_kernel>(stream, *a);                                                                       \
    wh_stream_launched(stream, #name);                                                                       \
  }

#define WH_SWEEP_KERNEL(name, arguments, precisions, variants, sums, reduction, ...)                         \
  WH_BUILD_##precisions(DEFINE(name, arguments, variants, sums, reduction))

#endif
