/* These matrices are too small to hide the latency of memory behind other rows, so each thread takes few
 * entries and loads them all at once. */
#include "solve/matvec/kernels.h"

#include <cuda_runtime.h>

enum { BLOCK = 256, WARP = 32, BATCH = 4 };

template <typename Real> static __device__ Real sum_lanes(Real sum, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  return sum;
}

/* 2^shift neighbouring lanes share a row. */
static __global__ void __launch_bounds__(BLOCK) sparse_kernel(wh_sparse_product p, int shift) {
  const int lanes = 1 << shift, lane = threadIdx.x & (lanes - 1);
  const int row = blockIdx.x * (BLOCK >> shift) + (threadIdx.x >> shift);
  const bool writes = row < p.rows && lane == 0;
  const int begin = row < p.rows ? p.start[row] : 0, end = row < p.rows ? p.start[row + 1] : 0;
  const float add = writes && p.add ? p.add[row] : 0;
  float sum = 0;
  for (int k = begin + lane; k < end; k += BATCH * lanes) {
    wh_entry e[BATCH];
#pragma unroll
    for (int b = 0; b < BATCH; b++) e[b] = p.entry[min(k + b * lanes, end - 1)];
#pragma unroll
    for (int b = 0; b < BATCH; b++) {
      const float x = *(e[b].column < p.split ? p.u + e[b].column : p.v + (e[b].column - p.split));
      sum += k + b * lanes < end ? e[b].value * x : 0;
    }
  }
  sum = sum_lanes(sum, lanes);
  if (writes) p.y[row] = p.scale * sum + add;
}

static __global__ void __launch_bounds__(BLOCK) relax_kernel(wh_relaxation p, int shift) {
  const int lanes = 1 << shift, lane = threadIdx.x & (lanes - 1);
  const int row = blockIdx.x * (BLOCK >> shift) + (threadIdx.x >> shift);
  const bool writes = row < p.rows && lane == 0, multiplies = row < p.rows && p.x;
  const int begin = multiplies ? p.start[row] : 0, end = multiplies ? p.start[row + 1] : 0;
  const double own = multiplies && p.row_sum ? p.x[row] : 0, add = writes && p.add ? p.add[row] : 0;
  const double scale = p.weight * (writes && p.scale ? p.scale[row] : 1);
  double sum = (writes && p.b ? p.b[row] : 0) - (writes && p.row_sum ? p.row_sum[row] : 0) * own;
  for (int k = begin + lane; k < end; k += BATCH * lanes) {
    wh_entry e[BATCH];
#pragma unroll
    for (int b = 0; b < BATCH; b++) e[b] = p.entry[min(k + b * lanes, end - 1)];
#pragma unroll
    for (int b = 0; b < BATCH; b++) sum -= (k + b * lanes < end ? e[b].value : 0) * (p.x[e[b].column] - own);
  }
  sum = sum_lanes(sum, lanes);
  if (writes) p.y[row] = add + scale * sum;
}

/* A block takes WH_DENSE_ROWS rows, and a thread four columns of them at a time. */
static __global__ void __launch_bounds__(BLOCK) dense_kernel(wh_dense_product p) {
  __shared__ float partial[WH_DENSE_ROWS][BLOCK / WARP];
  const int first = blockIdx.x * WH_DENSE_ROWS, quads = p.columns / WH_DENSE_COLUMNS;
  const float4 *value = reinterpret_cast<const float4 *>(p.value) + (size_t)first * quads;
  float sum[WH_DENSE_ROWS] = {};
  for (int j = threadIdx.x; j < quads; j += BLOCK) {
    const int4 column = reinterpret_cast<const int4 *>(p.column)[j];
    float4 m[WH_DENSE_ROWS];
#pragma unroll
    for (int r = 0; r < WH_DENSE_ROWS; r++) m[r] = value[r * quads + j];
    const float4 u = make_float4(p.u[column.x], p.u[column.y], p.u[column.z], p.u[column.w]);
#pragma unroll
    for (int r = 0; r < WH_DENSE_ROWS; r++)
      sum[r] += m[r].x * u.x + m[r].y * u.y + m[r].z * u.z + m[r].w * u.w;
  }
#pragma unroll
  for (int r = 0; r < WH_DENSE_ROWS; r++) {
    const float total = sum_lanes(sum[r], WARP);
    if (threadIdx.x % WARP == 0) partial[r][threadIdx.x / WARP] = total;
  }
  __syncthreads();
  const int r = threadIdx.x;
  if (r >= WH_DENSE_ROWS || first + r >= p.rows) return;
  float total = 0;
  for (int warp = 0; warp < BLOCK / WARP; warp++) total += partial[r][warp];
  p.y[first + r] = total;
}

static int lanes_for(int rows, int entries) {
  int shift = 0;
  while ((1 << shift) < WARP && (BATCH << shift) < entries / rows) shift++;
  return shift;
}

static void relax(whorl_stream *stream, wh_relaxation p) {
  if (p.rows == 0) return;
  const int shift = p.x ? lanes_for(p.rows, p.entries) : 0, rows = BLOCK >> shift;
  relax_kernel<<<(p.rows + rows - 1) / rows, BLOCK, 0, (cudaStream_t)stream->native>>>(p, shift);
  wh_stream_launched(stream, "relaxation");
}

static void sparse(whorl_stream *stream, wh_sparse_product p) {
  if (p.rows == 0) return;
  const int shift = lanes_for(p.rows, p.entries), rows = BLOCK >> shift;
  sparse_kernel<<<(p.rows + rows - 1) / rows, BLOCK, 0, (cudaStream_t)stream->native>>>(p, shift);
  wh_stream_launched(stream, "sparse product");
}

static void dense(whorl_stream *stream, wh_dense_product p) {
  if (p.rows == 0) return;
  dense_kernel<<<(p.rows + WH_DENSE_ROWS - 1) / WH_DENSE_ROWS, BLOCK, 0, (cudaStream_t)stream->native>>>(p);
  wh_stream_launched(stream, "dense product");
}

const wh_matvec_kernels wh_matvec_cuda = {sparse, dense, relax, 3200};
