// Runs the stages of the direct solver on the GPU.
//
// A stage is short, and its matrices do not depend on the stage before. So it waits for that one only
// before it reads rows.
#include "solve/direct/kernels.h"

#include "backend/cuda/launch.cuh"
#include <algorithm>
#include <cuda_runtime.h>
#include <type_traits>

namespace {

constexpr int BLOCK = 256;

using pair = std::conditional_t<WH_BITS == 32, float2, double2>;

// ---- Matrices by factor ----
// A thread takes one factor of a task, for both its modes. Where a stage has too few tasks to fill the GPU,
// the threads along y share out the terms.

constexpr int BATCH = 4, LEAST_TERMS = 3, MOST_SHARES = 16, ENOUGH_THREADS = 34000;

// `at` is the first mode's place in row 0, and the second lies `twin` further, if that is not zero.
__device__ pair read_sum(const wh_real *at, int width, int twin, wh_row_sum rows) {
  const wh_real *a = at + rows.a * width, *b = at + rows.b * width;
  return {(rows.a ? a[0] : 0) + (rows.b ? b[0] : 0),
          (rows.a && twin ? a[twin] : 0) + (rows.b && twin ? b[twin] : 0)};
}

__device__ void add_terms(const wh_amplitudes &v, const wh_stage &s, const wh_task &t, int factor, int twin,
                          pair *sum) {
  const wh_real *matrix = s.matrices + t.entry * v.factors + factor;
  const int64_t term_step = int64_t(t.term_step) * v.factors;
  const int row_step = t.row_step * v.factors;
  for (int first = threadIdx.y; first < t.terms; first += BATCH * blockDim.y) {
    wh_real m[BATCH][WH_TASK_ROWS];
    wh_row_sum term[BATCH];
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
      const int k = first + n * blockDim.y;
      term[n] = k < t.terms ? s.term[t.term + k] : wh_row_sum{};
#pragma unroll
      for (int i = 0; i < WH_TASK_ROWS; i++)
        m[n][i] = k < t.terms && i < t.rows ? __ldcs(matrix + k * term_step + i * row_step) : 0;
    }
    wait_for_last_kernel();
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
      const pair x = read_sum(v.rows + factor, v.width, twin, term[n]);
#pragma unroll
      for (int i = 0; i < WH_TASK_ROWS; i++) sum[i].x += m[n][i] * x.x, sum[i].y += m[n][i] * x.y;
    }
  }
}

__device__ void store(const wh_amplitudes &v, int row, int factor, int twin, pair sum, pair add) {
  wh_real *at = v.rows + row * v.width + factor;
  at[0] = add.x + sum.x;
  if (twin) at[twin] = add.y + sum.y;
}

__global__ void __launch_bounds__(BLOCK, 2)
    by_factor(const __grid_constant__ wh_amplitudes v, const __grid_constant__ wh_stage s) {
  extern __shared__ pair partial[]; // [row][y][x]
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x, number = item / v.factors;
  const int factor = item - number * v.factors, twin = factor + v.factors < v.modes ? v.factors : 0;
  const wh_task t = number < s.count ? s.task[number] : wh_task{};
  const wh_task_result *result = s.result + t.result;
  pair sum[WH_TASK_ROWS] = {};
  let_next_kernel_start();
  add_terms(v, s, t, factor, twin, sum);
  wait_for_last_kernel();
  if (blockDim.y == 1) {
    pair add[WH_TASK_ROWS];
#pragma unroll
    for (int i = 0; i < WH_TASK_ROWS; i++)
      if (i < t.rows) add[i] = read_sum(v.rows + factor, v.width, twin, result[i].add);
#pragma unroll
    for (int i = 0; i < WH_TASK_ROWS; i++)
      if (i < t.rows) store(v, result[i].row, factor, twin, sum[i], add[i]);
    return;
  }
#pragma unroll
  for (int i = 0; i < WH_TASK_ROWS; i++)
    partial[(i * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = sum[i];
  __syncthreads();
  for (int i = threadIdx.y; i < t.rows; i += blockDim.y) {
    const pair add = read_sum(v.rows + factor, v.width, twin, result[i].add);
    pair total = {};
    for (int y = 0; y < blockDim.y; y++) {
      const pair part = partial[(i * blockDim.y + y) * blockDim.x + threadIdx.x];
      total.x += part.x, total.y += part.y;
    }
    store(v, result[i].row, factor, twin, total, add);
  }
}

void run_by_factor(whorl_stream *stream, const wh_amplitudes &v, const wh_stage &s) {
  const int64_t items = int64_t(s.count) * v.factors;
  int shares = 1;
  while (shares < MOST_SHARES && items * shares < ENOUGH_THREADS && 2 * shares * LEAST_TERMS <= s.most_terms)
    shares *= 2;
  const dim3 block(BLOCK / shares, shares);
  launch_early<by_factor>(stream, unsigned((items + block.x - 1) / block.x), block,
                          shares > 1 ? WH_TASK_ROWS * BLOCK * sizeof(pair) : 0, v, s);
}

// ---- One mode ----
// Some threads share out a task's terms, so that together they read whole lines of its matrix.

__global__ void __launch_bounds__(BLOCK)
    one_mode(const __grid_constant__ wh_amplitudes v, const __grid_constant__ wh_stage s) {
  const unsigned number = blockIdx.x * blockDim.y + threadIdx.y;
  const wh_task t = number < s.count ? s.task[number] : wh_task{};
  const wh_task_result result = threadIdx.x < t.rows ? s.result[t.result + threadIdx.x] : wh_task_result{};
  const wh_real *matrix = s.matrices + t.entry;
  wh_real sum[WH_TASK_ROWS] = {};
  let_next_kernel_start();
  for (int first = threadIdx.x; first < t.terms; first += BATCH * blockDim.x) {
    wh_real m[BATCH][WH_TASK_ROWS];
    wh_row_sum term[BATCH];
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
      const int k = first + n * blockDim.x;
      term[n] = k < t.terms ? s.term[t.term + k] : wh_row_sum{};
#pragma unroll
      for (int i = 0; i < WH_TASK_ROWS; i++)
        m[n][i] = k < t.terms && i < t.rows ? __ldg(matrix + k * t.term_step + i * t.row_step) : 0;
    }
    wait_for_last_kernel();
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
      const wh_real x = read_sum(v.rows, v.width, 0, term[n]).x;
#pragma unroll
      for (int i = 0; i < WH_TASK_ROWS; i++) sum[i] += m[n][i] * x;
    }
  }
  wait_for_last_kernel();
  wh_real own = 0;
#pragma unroll
  for (int i = 0; i < WH_TASK_ROWS; i++) {
    for (int apart = 1; apart < min(blockDim.x, 32u); apart *= 2)
      sum[i] += __shfl_xor_sync(~0u, sum[i], apart);
    if (threadIdx.x % 32 == i) own = sum[i];
  }
  if (blockDim.x > 32) {
    __shared__ wh_real of_warp[BLOCK / 32][32];
    const unsigned warp = (threadIdx.y * blockDim.x + threadIdx.x) / 32;
    of_warp[warp][threadIdx.x % 32] = own;
    __syncthreads();
    for (int other = 1; other < blockDim.x / 32 && threadIdx.x < t.rows; other++)
      own += of_warp[warp + other][threadIdx.x];
  }
  if (threadIdx.x < t.rows) v.rows[result.row * v.width] = own + read_sum(v.rows, v.width, 0, result.add).x;
}

void run_one_mode(whorl_stream *stream, const wh_amplitudes &v, const wh_stage &s) {
  static_assert(WH_TASK_ROWS <= 8, "each row needs a thread");
  int shares = 8;
  while (shares * BATCH < s.most_terms &&
         shares < (int64_t(s.count) * shares < 4 * ENOUGH_THREADS ? BLOCK : 32))
    shares *= 2;
  const dim3 block(shares, BLOCK / shares);
  launch_early<one_mode>(stream, (s.count + block.y - 1) / block.y, block, 0, v, s);
}

// ---- Matrices that all modes share ----

#if WH_BITS == 64
// A warp takes a task for some modes, in tiles of 8 rows, 8 modes and 4 terms on the tensor cores.

constexpr int WARP = 32, ROW_TILES = WH_SHARED_TASK_ROWS / 8, MODE_TILES = 2, WARP_MODES = 8 * MODE_TILES;

__device__ void multiply_tiles(double a, double b, double2 &c) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(c.x), "+d"(c.y)
      : "d"(a), "d"(b));
}

__global__ void __launch_bounds__(BLOCK / 2, 5)
    shared_by_modes(const __grid_constant__ wh_amplitudes v, const __grid_constant__ wh_stage s) {
  const unsigned warps = (v.modes + WARP_MODES - 1) / WARP_MODES,
                 warp = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
  const int major = threadIdx.x % WARP / 4, minor = threadIdx.x % 4, first_mode = warp % warps * WARP_MODES;
  const wh_task t = warp / warps < s.count ? s.task[warp / warps] : wh_task{};
  const double *matrix = s.matrices + t.entry + major * t.row_step;
  double2 sum[ROW_TILES][MODE_TILES] = {};
  let_next_kernel_start();
  wait_for_last_kernel();
#pragma unroll 3
  for (int first = 0; first < t.terms; first += 4) {
    const int k = first + minor, row = k < t.terms ? __ldg(&s.term[t.term + k].a) : 0;
    double x[MODE_TILES];
#pragma unroll
    for (int n = 0; n < MODE_TILES; n++)
      x[n] = v.rows[row * v.width + min(first_mode + 8 * n + major, v.width - 1)];
#pragma unroll
    for (int i = 0; i < ROW_TILES; i++) {
      const double m =
          k < t.terms && 8 * i + major < t.rows ? __ldg(matrix + 8 * i * t.row_step + k * t.term_step) : 0;
#pragma unroll
      for (int n = 0; n < MODE_TILES; n++) multiply_tiles(m, x[n], sum[i][n]);
    }
  }
  int to[ROW_TILES];
#pragma unroll
  for (int i = 0; i < ROW_TILES; i++) {
    const wh_task_result r = 8 * i + major < t.rows ? s.result[t.result + 8 * i + major] : wh_task_result{};
    to[i] = r.row;
#pragma unroll
    for (int n = 0; n < MODE_TILES; n++) {
      const int mode = min(first_mode + 8 * n + 2 * minor, v.width - 2);
      const double2 add =
          r.add.a ? *reinterpret_cast<const double2 *>(v.rows + r.add.a * v.width + mode) : double2{};
      if (s.divides && r.row) {
        sum[i][n].x *= __drcp_rn(r.eigenvalue + __ldg(v.shift + mode));
        sum[i][n].y *= __drcp_rn(r.eigenvalue + __ldg(v.shift + min(mode + 1, v.modes - 1)));
      }
      sum[i][n].x += add.x, sum[i][n].y += add.y;
    }
  }
#pragma unroll
  for (int i = 0; i < ROW_TILES; i++)
#pragma unroll
    for (int n = 0; n < MODE_TILES; n++)
      if (const int mode = first_mode + 8 * n + 2 * minor; to[i] && mode < v.modes)
        *reinterpret_cast<double2 *>(v.rows + to[i] * v.width + mode) = sum[i][n];
}

int threads_of_task(const wh_amplitudes &v) { return (v.modes + WARP_MODES - 1) / WARP_MODES * WARP; }

#else
// A thread takes two modes of some rows of a task.

constexpr int ROWS = 10, PARTS = WH_SHARED_TASK_ROWS / ROWS;

__global__ void __launch_bounds__(BLOCK / 2)
    shared_by_modes(const __grid_constant__ wh_amplitudes v, const __grid_constant__ wh_stage s) {
  const unsigned pairs = (v.modes + 1) / 2, item = blockIdx.x * blockDim.x + threadIdx.x, part = item / pairs;
  const int mode = 2 * (item % pairs), first_row = part % PARTS * ROWS;
  const wh_task t = part / PARTS < s.count ? s.task[part / PARTS] : wh_task{};
  const float *matrix = s.matrices + t.entry + first_row * t.row_step;
  const int rows = t.rows - first_row;
  float2 sum[ROWS] = {};
  let_next_kernel_start();
  wait_for_last_kernel();
  if (rows <= 0) return;
#pragma unroll 4
  for (int k = 0; k < t.terms; k++) {
    const float2 x =
        *reinterpret_cast<const float2 *>(v.rows + __ldg(&s.term[t.term + k].a) * v.width + mode);
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      const float m = i < rows ? __ldg(matrix + i * t.row_step + k * t.term_step) : 0;
      sum[i].x += m * x.x, sum[i].y += m * x.y;
    }
  }
  const float2 shift = {__ldg(v.shift + mode), __ldg(v.shift + min(mode + 1, v.modes - 1))};
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    if (i >= rows) break;
    const wh_task_result r = s.result[t.result + first_row + i];
    const float2 add = *reinterpret_cast<const float2 *>(v.rows + r.add.a * v.width + mode);
    if (s.divides) sum[i].x /= float(r.eigenvalue) + shift.x, sum[i].y /= float(r.eigenvalue) + shift.y;
    if (r.row)
      *reinterpret_cast<float2 *>(v.rows + r.row * v.width + mode) = {sum[i].x + add.x, sum[i].y + add.y};
  }
}

int threads_of_task(const wh_amplitudes &v) { return (v.modes + 1) / 2 * PARTS; }

#endif

void run(whorl_stream *stream, const wh_amplitudes *v, const wh_stage *s) {
  if (s->count == 0 || v->modes == 0) return;
  const int64_t threads = int64_t(s->count) * threads_of_task(*v);
  if (s->by_factor && v->modes == 1)
    run_one_mode(stream, *v, *s);
  else if (s->by_factor)
    run_by_factor(stream, *v, *s);
  else
    launch_early<shared_by_modes>(stream, unsigned((threads + BLOCK / 2 - 1) / (BLOCK / 2)), BLOCK / 2, 0, *v,
                                  *s);
  wh_stream_launched(stream, "stage of the direct solver");
}

} // namespace

extern "C" void WH_BUILT(run_stage)(whorl_stream *stream, const wh_amplitudes *amplitudes,
                                    const wh_stage *stage) {
  run(stream, amplitudes, stage);
}
