// Launches a set of element kernels on the GPU.
#ifndef WH_BACKEND_CUDA_RUN_ELEMENTS_CUH
#define WH_BACKEND_CUDA_RUN_ELEMENTS_CUH

#include "backend/cuda/team.cuh"
#include "backend/line.h"
#include "backend/sizes.h"
#include <algorithm>
#include <cstring>

namespace {

constexpr int AHEAD = 2048; // elements: about as many as a card works on at once

constexpr __host__ __device__ int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

// How a block is made up for one kernel and size.
struct block_shape {
  int lines, tiles, teams, threads, blocks_per_multiprocessor;
  constexpr __host__ __device__ int shared_bytes() const { return teams * tiles * int(sizeof(wh_lanes)); }
};

// The fewest teams that fill three warps or more and leave few threads of the last warp idle.
constexpr __host__ __device__ block_shape shape_for(wh_needs needs) {
  block_shape s = {needs.side * needs.side, round_up(needs.tiles, 4), 1, 0, 0};
  while (s.teams * s.lines < 96 || 4 * s.teams * s.lines < 3 * round_up(s.teams * s.lines, 32)) s.teams++;
  while (s.teams > 1 && s.shared_bytes() > MAX_SHARED) s.teams--;
  s.threads = s.teams * s.lines;
  const int warps =
      4 * (512 / round_up(needs.registers, 8)); // each of four schedulers has 512 registers a lane
  const int blocks = warps * 32 / round_up(s.threads, 32);
  s.blocks_per_multiprocessor = blocks < 1 ? 1 : blocks;
  return s;
}

extern __shared__ __align__(16) wh_lanes shared_tiles[];

__device__ __forceinline__ wh_team team_of(const wh_elements &on, const block_shape &s, int block,
                                           wh_lanes *tiles) {
  const int team = s.teams == 1 ? 0 : threadIdx.x / unsigned(s.lines);
  wh_team t = {on.first + block * s.teams + team, on.end, 0, threadIdx.x % unsigned(s.lines),
               tiles + team * s.tiles};
  // Where to read and write is wanted before anything else can be loaded or stored.
  if (t.thread < 2 && t.element + AHEAD < on.end) {
    prefetch(on.read + 27 * size_t(t.element + AHEAD) + 16 * t.thread);
    prefetch(on.write + 27 * size_t(t.element + AHEAD) + 16 * t.thread);
  }
  t.group = __ldg(on.geometry.group + wh_batch(t));
  return t;
}

// As a kernel argument the basis lies in constant memory, where arithmetic reads it at no cost.
template <int NQ, int M> struct basis_copy { wh_real values[wh_basis_at(NQ, M).size]; };

template <class Kernel, int NQ, int M>
__global__ void __launch_bounds__(shape_for(Kernel::needs(NQ, M)).threads,
                                  shape_for(Kernel::needs(NQ, M)).blocks_per_multiprocessor)
    sized(const __grid_constant__ typename Kernel::args a, const __grid_constant__ basis_copy<NQ, M> basis) {
  constexpr block_shape s = shape_for(Kernel::needs(NQ, M));
  Kernel::body(team_of(a.on, s, blockIdx.x, shared_tiles), NQ, M, basis.values, &a);
}

template <class Kernel>
__global__ void __launch_bounds__(1024)
    unsized(const __grid_constant__ typename Kernel::args a, block_shape s) {
  wh_lanes *tiles = shared_tiles;
  if (s.shared_bytes() > MAX_SHARED)
    tiles = reinterpret_cast<wh_lanes *>(static_cast<char *>(a.on.scratch) + blockIdx.x * a.on.scratch_bytes);
  for (int block = blockIdx.x; block * s.teams < a.on.end - a.on.first; block += gridDim.x) {
    Kernel::body(team_of(a.on, s, block, tiles), a.on.nq, a.on.basis.m,
                 static_cast<const wh_real *>(a.on.basis.device), &a);
    __syncthreads();
  }
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), whorl_stream *stream, const wh_elements &on, const block_shape &s,
            const Arguments &...arguments) {
  const bool shared = s.shared_bytes() <= MAX_SHARED;
  const int blocks = (on.end - on.first + s.teams - 1) / s.teams;
  if (shared && s.shared_bytes() > 48 << 10)
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, MAX_SHARED);
  kernel<<<shared ? blocks : std::min(blocks, on.workers), s.threads, shared ? s.shared_bytes() : 0,
           static_cast<cudaStream_t>(stream->native)>>>(arguments...);
}

// A set may launch a kernel in its own way at some sizes.
template <class Args, int NQ> struct special_launch { static constexpr bool exists = false; };

template <class Kernel, int NQ, int M>
bool launch_sized(whorl_stream *stream, const typename Kernel::args &a) {
  constexpr block_shape s = shape_for(Kernel::needs(NQ, M));
  if (a.on.nq != NQ || (M != 0 && a.on.basis.m != M)) return false;
  if constexpr (special_launch<typename Kernel::args, NQ>::exists) {
    special_launch<typename Kernel::args, NQ>::run(stream, a);
  } else if constexpr (s.shared_bytes() <= MAX_SHARED) {
    basis_copy<NQ, M> basis;
    std::memcpy(&basis, a.on.basis.host, sizeof basis);
    launch(sized<Kernel, NQ, M>, stream, a.on, s, a, basis);
  }
  return special_launch<typename Kernel::args, NQ>::exists || s.shared_bytes() <= MAX_SHARED;
}

} // namespace

#define SIZED(n, points) launch_sized<kernel, n, points>(stream, *a) ||
#define DEFINE(name, arguments, sizes)                                                                       \
  struct name##_kernel {                                                                                     \
    using args = arguments;                                                                                  \
    WH_SIZES wh_needs needs(int nq, int m) { return name##_needs(nq, m); }                                   \
    WH_BODY void body(wh_team t, int nq, int m, const wh_real *basis, const args *a) {                       \
      name##_body(t, nq, m, basis, a);                                                                       \
    }                                                                                                        \
  };                                                                                                         \
  extern "C" void WH_BUILT(name##_kernel)(whorl_stream * stream, const arguments *a) {                       \
    using kernel = name##_kernel;                                                                            \
    if (a->on.first >= a->on.end) return;                                                                    \
    const block_shape s = shape_for(kernel::needs(a->on.nq, a->on.basis.m));                                 \
    if (!(sizes(SIZED) false)) launch(unsized<kernel>, stream, a->on, s, *a, s);                             \
    wh_stream_launched(stream, #name);                                                                       \
  }

#define WH_ELEMENT_KERNEL(name, arguments, precisions, sizes, ...)                                           \
  WH_BUILD_##precisions(DEFINE(name, arguments, sizes))

#endif
