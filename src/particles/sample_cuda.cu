#include "particles/sample.h"

namespace {

constexpr int THREADS = 64;

// A block takes a batch. The widest tile holds one field at a time, and wide ones leave registers for one
// particle.
template <int WIDTH>
__global__ void __launch_bounds__(THREADS) sample_kernel(const __grid_constant__ wh_sample_args a) {
  constexpr int FIELDS = WIDTH > 12 ? 1 : 3, TOGETHER = WIDTH > 8 ? 1 : WH_MOST_TOGETHER;
  __shared__ __align__(16) double tile[FIELDS * WIDTH * WIDTH * WIDTH];
  int32_t from, to;
  const int32_t element = wh_find_batch(&a, blockIdx.x, &from, &to);
  if (element < 0) return;
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
#pragma unroll 1
  for (int first = 0; first < 3; first += FIELDS) {
    if (first > 0) __syncthreads();
#pragma unroll 4
    for (int n = threadIdx.x; n < a.layers * WIDTH * WIDTH; n += THREADS)
      wh_fill_tile(&a, a.carrier.parts + 27 * size_t(element), WIDTH, first, FIELDS, n, tile);
    __syncthreads();
#pragma unroll 1
    for (int32_t place = from + warp * 32 * TOGETHER + lane; place < to; place += THREADS * TOGETHER)
      wh_sample_tile(&a, tile, WIDTH, first, FIELDS, TOGETHER, place, 32, to);
  }
}

template <int WIDTH = 4> void sample(whorl_stream *stream, const wh_sample_args *a) {
  if constexpr (WIDTH < WH_MAX_NQ)
    if (a->basis.nq > WIDTH) return sample<WIDTH + (WIDTH < 8 ? 2 : 4)>(stream, a);
  sample_kernel<WIDTH><<<wh_batches(a), THREADS, 0, static_cast<cudaStream_t>(stream->native)>>>(*a);
  wh_stream_launched(stream, "velocity at particles");
}

} // namespace

const wh_particle_kernels wh_particle_kernels_cuda = {sample<>};
