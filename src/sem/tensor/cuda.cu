/* A thread contracts a line, and a block holds a few cubes. The order is j, i, k: the first pass reads u and
 * the last writes v, both with neighbouring threads at neighbouring addresses, and between them the cube
 * stays in one shared tile, [k < from][j < to][i], whose odd row length avoids bank conflicts. */
#include "sem/tensor/kernels.h"

#include <utility>

namespace {

constexpr int THREADS = 256;      /* a block has about this many */
constexpr int MOST_THREADS = 352; /* two cubes of 13 points */

struct shape {
  int from, to, longer, row, tile, batch, threads;
  __host__ __device__ constexpr shape(int from, int to)
      : from(from), to(to), longer(from > to ? from : to), row(longer | 1), tile(from * to * row),
        batch((THREADS + longer * longer / 2) / (longer * longer)),
        threads((batch * longer * longer + 31) / 32 * 32) {}
};

/* Matrices that all cubes share travel as kernel arguments, so the products read them as constants. */
template <typename Real, int From> struct common_matrices {
  static constexpr bool listed = false;
  Real values[3][WH_MAX_NQ * From];
  common_matrices(const wh_tensor_args &a) : values{} {
    for (int axis = 0; axis < 3; axis++) memcpy(values[axis], a.matrix[axis], sizeof(Real) * a.to * From);
  }
  __device__ Real at(int axis, size_t, int index) const { return values[axis][index]; }
};

template <typename Real> struct own_matrices {
  static constexpr bool listed = true;
  const Real *values[3];
  own_matrices(const wh_tensor_args &a)
      : values{(const Real *)a.matrix[0], (const Real *)a.matrix[1], (const Real *)a.matrix[2]} {}
  __device__ Real at(int axis, size_t start, int index) const { return __ldg(values[axis] + start + index); }
};

template <int From, typename Real>
__device__ __forceinline__ void load(Real (&line)[From], const Real *in, int stride) {
#pragma unroll
  for (int m = 0; m < From; m++) line[m] = in[m * stride];
}

/* Constants are fast only at addresses that the compiler knows, so for shared matrices the loop is unrolled
 * to the largest size, and left early. Rows go in pairs, whose sums overlap in time. */
template <int From, typename Real, typename Matrices>
__device__ __forceinline__ void contract(const Matrices &matrices, int axis, size_t entry, int to,
                                         const Real (&line)[From], Real *out, int stride) {
  constexpr int ROWS = Matrices::listed ? 1 : 2;
#pragma unroll(Matrices::listed ? 1 : WH_MAX_NQ)
  for (int n = 0; n < WH_MAX_NQ; n += ROWS) {
    if (n >= to) break;
    Real sum[ROWS] = {};
#pragma unroll
    for (int m = 0; m < From; m++)
      for (int r = 0; r < ROWS; r++)
        sum[r] += matrices.at(axis, entry * to * From, (n + r) * From + m) * line[m];
    for (int r = 0; r < ROWS; r++)
      if (n + r < to) out[(n + r) * stride] = sum[r];
  }
}

/* To is 0 where the size of v is known only at run time. */
template <typename Real, int From, int To, typename Matrices>
__global__ void __launch_bounds__(MOST_THREADS)
    tensor_kernel(const wh_tensor_args a, const shape given, const __grid_constant__ Matrices matrices) {
  extern __shared__ double shared[];
  Real *const tiles = (Real *)shared;
  const shape s = To ? shape(From, To) : given;
  const unsigned thread = threadIdx.x, to = s.to;
  const size_t first = (size_t)blockIdx.x * s.batch;
  const unsigned cubes = min(s.batch, (int)(a.entries - first));
  Real line[From];

  if (const unsigned cube = thread / (From * From), k = thread / From % From, i = thread % From;
      cube < cubes) {
    const size_t element = Matrices::listed ? (size_t)a.list[first + cube] : first + cube;
    if (!Matrices::listed || element < (size_t)a.elements)
      load(line, (const Real *)a.u + (element * From + k) * From * From + i, From);
    else
      for (Real &value : line) value = NAN;
    contract(matrices, 1, first + cube, to, line, tiles + cube * s.tile + k * to * s.row + i, s.row);
  }
  __syncthreads();
  if (thread < cubes * From * to) {
    load(line, tiles + thread * s.row, 1);
    contract(matrices, 0, first + thread / (From * to), to, line, tiles + thread * s.row, 1);
  }
  __syncthreads();
  if (const unsigned cube = thread / (to * to), point = thread % (to * to); cube < cubes) {
    load(line, tiles + cube * s.tile + point / to * s.row + point % to, to * s.row);
    contract(matrices, 2, first + cube, to, line, (Real *)a.v + (first + cube) * to * to * to + point,
             to * to);
  }
}

template <typename Real, int From, int To, typename Matrices>
bool launch_if_fits(whorl_stream *stream, const wh_tensor_args &a) {
  if (a.from != From || (To && a.to != To) || Matrices::listed != (a.list != nullptr)) return false;
  const shape s(a.from, a.to);
  const unsigned blocks = (a.entries - 1) / s.batch + 1;
  tensor_kernel<Real, From, To>
      <<<blocks, s.threads, sizeof(Real) * s.batch * s.tile, (cudaStream_t)stream->native>>>(a, s,
                                                                                             Matrices(a));
  wh_stream_launched(stream, "tensor product");
  return true;
}

template <typename Real, int From, int To = 0> bool common(whorl_stream *stream, const wh_tensor_args &a) {
  return launch_if_fits<Real, From, To, common_matrices<Real, From>>(stream, a);
}

template <typename Real, int... Index>
bool any_size(whorl_stream *stream, const wh_tensor_args &a, std::integer_sequence<int, Index...>) {
  return ((common<Real, Index + 1>(stream, a) ||
           launch_if_fits<Real, Index + 1, 0, own_matrices<Real>>(stream, a)) ||
          ...);
}

template <typename Real, int Small, int Large> bool both_ways(whorl_stream *stream, const wh_tensor_args &a) {
  return common<Real, Small, Large>(stream, a) || common<Real, Large, Small>(stream, a);
}

/* Both sizes are fixed for the pairs that dealiasing and multigrid use most. */
template <typename Real> void apply(whorl_stream *stream, const wh_tensor_args *args) {
  const wh_tensor_args &a = *args;
  if (both_ways<Real, 4, 8>(stream, a) || both_ways<Real, 8, 8>(stream, a) ||
      both_ways<Real, 6, 9>(stream, a) || both_ways<Real, 8, 12>(stream, a) ||
      both_ways<Real, 10, 14>(stream, a))
    return;
  any_size<Real>(stream, a, std::make_integer_sequence<int, WH_MAX_NQ>());
}

} // namespace

const wh_tensor_kernels wh_tensor_kernels_cuda = {{apply<double>, apply<float>}};
