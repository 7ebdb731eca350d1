/* A thread takes one mode of a task. Where a stage has too few tasks to fill the GPU, the threads along y
 * share out the terms. */
#include "kernels/modes.h"

#include <cuda_runtime.h>

enum { BLOCK = 256, WARP = 32, MOST_SHARES = 16, LEAST_TERMS = 3, ENOUGH_THREADS = 160000 };

template <bool by_factor>
static __device__ void add_terms(const wh_amplitudes &v, const wh_stage &s, const wh_task &t, int mode,
                                 int factor, double *sum) {
  const int64_t size = by_factor ? v.factors : 1, term_step = t.term_step * size;
  const double *rows = v.rows + mode, *matrix = s.matrices + t.entry * size + (by_factor ? factor : 0);
  int offset[WH_TASK_ROWS];
#pragma unroll
  for (int i = 0; i < WH_TASK_ROWS; i++) offset[i] = min(i, t.rows - 1) * t.row_step * (int)size;
#pragma unroll 2
  for (int k = threadIdx.y; k < t.terms; k += blockDim.y) {
    const wh_row_sum term = s.term[t.term + k];
    const double *column = matrix + k * term_step;
    double m[WH_TASK_ROWS];
#pragma unroll
    for (int i = 0; i < WH_TASK_ROWS; i++) m[i] = __ldg(column + offset[i]);
    double x = rows[term.a * v.width];
    if (by_factor) x += rows[term.b * v.width];
#pragma unroll
    for (int i = 0; i < WH_TASK_ROWS; i++) sum[i] += m[i] * x;
  }
}

static __device__ void store(const wh_amplitudes &v, const wh_stage &s, const wh_task_result &r, int mode,
                             double sum) {
  double *rows = v.rows + mode;
  if (s.divides) sum /= r.eigenvalue + v.shift[mode];
  rows[r.row * v.width] = rows[r.add.a * v.width] + rows[r.add.b * v.width] + sum;
}

template <bool by_factor>
static __global__ void __launch_bounds__(WARP *MOST_SHARES)
    stage_kernel(const __grid_constant__ wh_amplitudes v, const __grid_constant__ wh_stage s) {
  extern __shared__ double partial[]; /* [row][y][x] */
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x, number = item / v.modes;
  const int mode = item - number * v.modes, factor = mode < v.factors ? mode : mode - v.factors;
  const wh_task t = number < s.count ? s.task[number] : wh_task{};
  double sum[WH_TASK_ROWS] = {};
  add_terms<by_factor>(v, s, t, mode, factor, sum);
  if (blockDim.y == 1) {
#pragma unroll
    for (int i = 0; i < WH_TASK_ROWS; i++)
      if (i < t.rows) store(v, s, s.result[t.result + i], mode, sum[i]);
    return;
  }
#pragma unroll
  for (int i = 0; i < WH_TASK_ROWS; i++)
    partial[(i * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = sum[i];
  __syncthreads();
  for (int i = threadIdx.y; i < t.rows; i += blockDim.y) {
    double total = 0;
    for (int y = 0; y < blockDim.y; y++) total += partial[(i * blockDim.y + y) * blockDim.x + threadIdx.x];
    store(v, s, s.result[t.result + i], mode, total);
  }
}

static void run(whorl_stream *stream, const wh_amplitudes *v, const wh_stage *s) {
  const int64_t items = (int64_t)s->count * v->modes;
  if (items == 0) return;
  int shares = 1;
  while (shares < MOST_SHARES && items * shares < ENOUGH_THREADS && 2 * shares * LEAST_TERMS <= s->most_terms)
    shares *= 2;
  const dim3 block(max(WARP, BLOCK / shares), shares);
  const unsigned grid = (unsigned)((items + block.x - 1) / block.x);
  const size_t bytes = shares > 1 ? WH_TASK_ROWS * block.x * block.y * sizeof(double) : 0;
  if (s->by_factor)
    stage_kernel<true><<<grid, block, bytes, (cudaStream_t)stream->native>>>(*v, *s);
  else
    stage_kernel<false><<<grid, block, bytes, (cudaStream_t)stream->native>>>(*v, *s);
  wh_stream_launched(stream, "stage of the direct solver");
}

extern "C" const wh_mode_kernels WH_MODE_TABLE = {run};
