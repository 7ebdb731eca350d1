/* Tensor products whose matrices all cubes share. They travel as kernel arguments, so the products read them
 * as constants. A thread contracts a line, and a block holds a few cubes. */

constexpr int THREADS = 256;      /* a block has about this many */
constexpr int MOST_THREADS = 352; /* two cubes of 13 points */

struct shape {
  int to, row, tile, batch, threads;
  __host__ __device__ constexpr shape(int from, int to, int longer)
      : to(to), row(longer | 1), tile(from * to * row),
        batch((THREADS + longer * longer / 2) / (longer * longer)),
        threads((batch * longer * longer + 31) / 32 * 32) {}
  __host__ __device__ constexpr shape(int from, int to) : shape(from, to, from > to ? from : to) {}
};

template <typename Real, int From> struct common_matrices { Real values[3][WH_MAX_NQ * From]; };

/* Constants are fast only at addresses that the compiler knows, so the loop is unrolled to the largest size,
 * and left early. Rows go in pairs, whose sums overlap in time. */
template <int From, int To, typename Real>
__device__ __forceinline__ void contract(const Real *matrix, int to, const Real (&line)[From], Real *out,
                                         int stride) {
  constexpr int ROWS = 2;
#pragma unroll
  for (int n = 0; n < (To ? To : WH_MAX_NQ); n += ROWS) {
    if (n >= to) break;
    Real sum[ROWS] = {};
#pragma unroll
    for (int m = 0; m < From; m++)
      for (int r = 0; r < ROWS; r++) sum[r] += matrix[(n + r) * From + m] * line[m];
    for (int r = 0; r < ROWS; r++)
      if (n + r < to) out[(n + r) * stride] = sum[r];
  }
}

/* To is 0 where the size of v is known only at run time. */
template <typename Real, int From, int To>
__global__ void __launch_bounds__(MOST_THREADS)
    common_kernel(const wh_tensor_args a, const shape given,
                  const __grid_constant__ common_matrices<Real, From> matrices) {
  Real *const tiles = (Real *)shared;
  const shape s = To ? shape(From, To) : given;
  const unsigned thread = threadIdx.x, to = s.to;
  const size_t first = (size_t)blockIdx.x * s.batch;
  const unsigned cubes = min(s.batch, (int)(a.entries - first));
  Real line[From];

  if (const unsigned cube = thread / (From * From), k = thread / From % From, i = thread % From;
      cube < cubes) {
    load(line, (const Real *)a.u + ((first + cube) * From + k) * From * From + i, From);
    contract<From, To>(matrices.values[1], to, line, tiles + cube * s.tile + k * to * s.row + i, s.row);
  }
  __syncthreads();
  if (thread < cubes * From * to) {
    load(line, tiles + thread * s.row, 1);
    contract<From, To>(matrices.values[0], to, line, tiles + thread * s.row, 1);
  }
  __syncthreads();
  if (const unsigned cube = thread / (to * to), point = thread % (to * to); cube < cubes) {
    load(line, tiles + cube * s.tile + point / to * s.row + point % to, to * s.row);
    contract<From, To>(matrices.values[2], to, line, (Real *)a.v + (first + cube) * to * to * to + point,
                       to * to);
  }
}

struct fixed_pair {
  int from, to;
  const void *kernel;
};

template <typename Real, int From, int To> fixed_pair fixed() {
  return {From, To, (const void *)common_kernel<Real, From, To>};
}

/* Both sizes are fixed for the pairs that dealiasing and multigrid use most. */
template <typename Real, int... Index>
const void *choose_common(int from, int to, std::integer_sequence<int, Index...>) {
  const fixed_pair pairs[] = {fixed<Real, 4, 8>(),  fixed<Real, 8, 4>(),   fixed<Real, 8, 8>(),
                              fixed<Real, 6, 9>(),  fixed<Real, 9, 6>(),   fixed<Real, 8, 12>(),
                              fixed<Real, 12, 8>(), fixed<Real, 10, 14>(), fixed<Real, 14, 10>()};
  for (const fixed_pair &pair : pairs)
    if (pair.from == from && pair.to == to) return pair.kernel;
  const void *const others[] = {(const void *)common_kernel<Real, Index + 1, 0>...};
  return others[from - 1];
}

template <typename Real> void apply_common(whorl_stream *stream, wh_tensor_args a) {
  shape s(a.from, a.to);
  Real matrices[3 * WH_MAX_NQ * WH_MAX_NQ] = {}; /* begins with a common_matrices */
  for (int axis = 0; axis < 3; axis++)
    memcpy(matrices + axis * WH_MAX_NQ * a.from, a.matrix[axis], sizeof(Real) * a.to * a.from);
  void *arguments[] = {&a, &s, matrices};
  cudaLaunchKernel(choose_common<Real>(a.from, a.to, every_size()), (a.entries - 1) / s.batch + 1, s.threads,
                   arguments, sizeof(Real) * s.batch * s.tile, (cudaStream_t)stream->native);
}
