/* Tensor products over a list, where each cube has its own matrices. These are fetched into shared memory
 * together with the cube. A thread contracts two lines at once, which halves the reads of them.
 */

constexpr int LINES = 2, LISTED_THREADS = 128, VECTOR_BYTES = 16;

template <typename Real, int From> struct alignas(VECTOR_BYTES) matrix_row { Real values[From]; };

struct listed_shape {
  unsigned row, tile, team, batch; /* a team of threads takes a cube, and a block a batch of them */
};

/* A thread's share of `count` lines. If they do not come out even, it takes one twice. */
struct line_numbers {
  unsigned of[LINES];
  bool any;
  __device__ line_numbers(unsigned member, unsigned count) {
    const unsigned members = (count + LINES - 1) / LINES;
    any = member < members;
    for (int l = 0; l < LINES; l++) of[l] = member + l * members < count ? member + l * members : member;
  }
};

template <int From, typename Real>
__device__ __forceinline__ void contract_lines(const matrix_row<Real, From> *rows, int to,
                                               const Real (&line)[LINES][From], Real *out,
                                               const unsigned (&start)[LINES], unsigned stride) {
#pragma unroll 1
  for (int n = 0; n < to; n++, out += stride) {
    const matrix_row<Real, From> row = rows[n];
    Real sum[LINES] = {};
#pragma unroll
    for (int m = 0; m < From; m++)
      for (int l = 0; l < LINES; l++) sum[l] += row.values[m] * line[l][m];
    for (int l = 0; l < LINES; l++) out[start[l]] = sum[l];
  }
}

/* threadIdx.x counts within a team, and threadIdx.y the teams. */
template <typename Real, int From>
__global__ void __launch_bounds__(LISTED_THREADS)
    listed_kernel(const wh_tensor_args a, const listed_shape s) {
  const unsigned member = threadIdx.x, to = a.to;
  const size_t entry = (size_t)blockIdx.x * s.batch + threadIdx.y;
  const bool busy = entry < (size_t)a.entries;
  const size_t element = busy ? (size_t)a.list[entry] : 0;
  auto *const all_rows = (matrix_row<Real, From> *)shared, *const rows = all_rows + threadIdx.y * 3 * to;
  Real *const tile = (Real *)(all_rows + s.batch * 3 * to) + threadIdx.y * s.tile;
  Real line[LINES][From];
  unsigned start[LINES];

#pragma unroll 1
  for (unsigned n = member; busy && n < to * From; n += s.team)
    for (int axis = 0; axis < 3; axis++)
      __pipeline_memcpy_async(&rows[axis * to + n / From].values[n % From],
                              (const Real *)a.matrix[axis] + entry * to * From + n, sizeof(Real));
  __pipeline_commit();
  const line_numbers along_j(member, From * From), along_i(member, From * to), along_k(member, to * to);
  const bool reads = busy && along_j.any && element < (size_t)a.elements;
  for (int l = 0; l < LINES; l++) {
    const unsigned k = along_j.of[l] / From, i = along_j.of[l] % From;
    for (Real &value : line[l]) value = NAN;
    if (reads) load(line[l], (const Real *)a.u + (element * From + k) * From * From + i, From);
    start[l] = k * to * s.row + i;
  }
  __pipeline_wait_prior(0);
  __syncthreads();
  if (busy && along_j.any) contract_lines(rows + to, to, line, tile, start, s.row);
  __syncthreads();
  if (busy && along_i.any) {
    for (int l = 0; l < LINES; l++) load(line[l], tile + (start[l] = along_i.of[l] * s.row), 1);
    contract_lines(rows, to, line, tile, start, 1);
  }
  __syncthreads();
  if (busy && along_k.any) {
    for (int l = 0; l < LINES; l++)
      load(line[l], tile + along_k.of[l] / to * s.row + along_k.of[l] % to, to * s.row);
    contract_lines(rows + 2 * to, to, line, (Real *)a.v + entry * to * to * to, along_k.of, to * to);
  }
}

template <typename Real, int... Index>
const void *choose_listed(int from, std::integer_sequence<int, Index...>) {
  const void *const kernels[] = {(const void *)listed_kernel<Real, Index + 1>...};
  return kernels[from - 1];
}

template <typename Real> void apply_listed(whorl_stream *stream, wh_tensor_args a) {
  const unsigned longer = max(a.from, a.to), row = longer | 1, team = (longer * longer + LINES - 1) / LINES;
  listed_shape s = {row, a.from * a.to * row, team, max(LISTED_THREADS / team, 1u)};
  const size_t row_bytes = (sizeof(Real) * a.from + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES;
  void *arguments[] = {&a, &s};
  cudaLaunchKernel(choose_listed<Real>(a.from, every_size()), (a.entries - 1) / s.batch + 1,
                   dim3(team, s.batch), arguments, s.batch * (3 * a.to * row_bytes + sizeof(Real) * s.tile),
                   (cudaStream_t)stream->native);
}
