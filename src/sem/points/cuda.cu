#include "sem/points/element_bounds.h"
#include "sem/points/find_point.h"

namespace {

constexpr int THREADS = 128, WARP = 32;
static_assert(WH_CHUNK_POINTS == WARP, "a warp takes a chunk");

unsigned blocks_for(int32_t count, int per_block) { return (count - 1) / per_block + 1; }
__device__ size_t thread_index() { return (size_t)blockIdx.x * THREADS + threadIdx.x; }

__global__ void __launch_bounds__(THREADS)
    bound_kernel(const __grid_constant__ wh_search_mesh mesh, wh_box *boxes, wh_face_centre *faces) {
  if (thread_index() < (size_t)mesh.elements) wh_bound_element(&mesh, (int32_t)thread_index(), boxes, faces);
}

void bound(whorl_stream *stream, const wh_search_mesh *mesh, wh_box *boxes, wh_face_centre *faces) {
  bound_kernel<<<blocks_for(mesh->elements, THREADS), THREADS, 0, (cudaStream_t)stream->native>>>(
      *mesh, boxes, faces);
  wh_stream_launched(stream, "element bounds");
}

__global__ void __launch_bounds__(THREADS)
    guess_kernel(const __grid_constant__ wh_search_mesh mesh, const wh_search_args a) {
  if (thread_index() < (size_t)a.count) wh_guess_point(&mesh, &a, thread_index());
}

void guess(whorl_stream *stream, const wh_search_mesh *mesh, const wh_search_args *a) {
  guess_kernel<<<blocks_for(a->count, THREADS), THREADS, 0, (cudaStream_t)stream->native>>>(*mesh, *a);
  wh_stream_launched(stream, "likely elements of points");
}

__global__ void __launch_bounds__(THREADS) deal_kernel(const wh_deal_args a) {
  if (thread_index() >= (size_t)a.count) return;
  const int32_t point = (int32_t)thread_index(), bin = wh_bin_of(&a, point);
  wh_take_place(&a, point, bin, atomicAdd(&a.next[bin], 1));
}

void deal(whorl_stream *stream, const wh_deal_args *a) {
  deal_kernel<<<blocks_for(a->count, THREADS), THREADS, 0, (cudaStream_t)stream->native>>>(*a);
  wh_stream_launched(stream, "sorting points");
}

__global__ void __launch_bounds__(THREADS, 3)
    search_kernel(const __grid_constant__ wh_search_mesh mesh, const wh_search_args a) {
  const int32_t point = a.order[min(thread_index(), (size_t)a.count - 1)];
  const whorl_location found = wh_find_point(&mesh, &a, point);
  if (thread_index() < (size_t)a.count) a.found[point] = found;
}

void search(whorl_stream *stream, const wh_search_mesh *mesh, const wh_search_args *a) {
  search_kernel<<<blocks_for(a->count, THREADS), THREADS, 0, (cudaStream_t)stream->native>>>(*mesh, *a);
  wh_stream_launched(stream, "point search");
}

template <int NQ, typename Real>
__device__ __forceinline__ void lagrange_values(const wh_lagrange &basis, double r, Real (&value)[NQ]) {
  double product[NQ], before = 1, behind = 1;
#pragma unroll
  for (int j = 0; j < NQ; j++) {
    product[j] = basis.weight[j] * before;
    before *= r - basis.node[j];
  }
#pragma unroll
  for (int j = NQ - 1; j >= 0; j--) {
    value[j] = (Real)(product[j] * behind);
    behind *= r - basis.node[j];
  }
}

/* Along k the products are built up as in Horner's rule, so that loop needs no array and can stay rolled. */
template <int NQ, typename Real>
__device__ __forceinline__ Real interpolate(const wh_lagrange &basis, const Real (&along_i)[NQ],
                                            const Real (&along_j)[NQ], double t, const Real *u) {
  double value = 0, before = 1;
#pragma unroll 1
  for (int k = 0; k < NQ; k++, u += NQ * NQ) {
    Real plane = 0;
#pragma unroll
    for (int j = 0; j < NQ; j++) {
      Real line = 0;
#pragma unroll
      for (int i = 0; i < NQ; i++) line += along_i[i] * u[j * NQ + i];
      plane += along_j[j] * line;
    }
    value = value * (t - basis.node[k]) + basis.weight[k] * before * plane;
    before *= t - basis.node[k];
  }
  return (Real)value;
}

template <int NQ> constexpr int warps = NQ <= 10 ? THREADS / WARP : 1; /* within 48 kB of shared memory */

/* A warp reads its element once, into shared memory, from where each value goes to all lanes at a time. */
template <typename Real, int NQ>
__global__ void __launch_bounds__(warps<NQ> *WARP)
    evaluate_kernel(const __grid_constant__ wh_evaluate_args a) {
  constexpr int CUBE = NQ * NQ * NQ;
  __shared__ __align__(16) Real cubes[warps<NQ>][CUBE];
  const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
  const size_t index = (size_t)blockIdx.x * warps<NQ> + warp;
  if (index >= (size_t)a.chunk_count) return;
  const wh_chunk chunk = a.chunks[index];
  const int32_t point = chunk.first + min(lane, chunk.count - 1), target = a.target[point];
  const double t = a.r[2][point];
  Real along_i[NQ], along_j[NQ];
  lagrange_values(a.basis, a.r[0][point], along_i);
  lagrange_values(a.basis, a.r[1][point], along_j);
  for (int f = 0; f < a.fields; f++) {
    const Real *u = (const Real *)a.u + f * a.u_stride + (size_t)chunk.element * CUBE;
#pragma unroll 16
    for (int first = 0; first < CUBE; first += WARP)
      if (CUBE % WARP == 0 || first + lane < CUBE) cubes[warp][first + lane] = __ldg(u + first + lane);
    __syncwarp();
    const Real value = interpolate(a.basis, along_i, along_j, t, cubes[warp]);
    Real *out = target >= 0 ? (Real *)a.v + f * a.v_stride + target
                            : (Real *)a.answers + (size_t)~target * a.fields + f;
    if (lane < chunk.count) *out = value;
    __syncwarp();
  }
}

template <typename Real, int NQ = WH_MAX_NQ> void evaluate(whorl_stream *stream, const wh_evaluate_args *a) {
  if constexpr (NQ > 2)
    if (a->basis.nq < NQ) return evaluate<Real, NQ - 1>(stream, a);
  evaluate_kernel<Real, NQ>
      <<<blocks_for(a->chunk_count, warps<NQ>), warps<NQ> * WARP, 0, (cudaStream_t)stream->native>>>(*a);
  wh_stream_launched(stream, "values at points");
}

template <typename Real> __global__ void place_kernel(const wh_place_args a) {
  const size_t i = thread_index();
  if (i >= (size_t)a.count) return;
  for (int f = 0; f < a.fields; f++)
    ((Real *)a.v)[f * a.v_stride + a.target[i]] =
        i < (size_t)a.replied ? ((const Real *)a.replies)[i * a.fields + f] : NAN;
}

template <typename Real> void place(whorl_stream *stream, const wh_place_args *a) {
  place_kernel<Real><<<blocks_for(a->count, THREADS), THREADS, 0, (cudaStream_t)stream->native>>>(*a);
  wh_stream_launched(stream, "values from other ranks");
}

} // namespace

const wh_points_kernels wh_points_kernels_cuda = {
    bound, guess, deal, search, {evaluate<double>, evaluate<float>}, {place<double>, place<float>}};
