// A block of teams, for the kernels that are built in and for those that a run compiles.
#ifndef WH_BACKEND_CUDA_BLOCK_CUH
#define WH_BACKEND_CUDA_BLOCK_CUH

#include "backend/cuda/team.cuh"
#include "backend/line.h"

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
  block_shape s = {needs.side * wh_depth(needs.side), round_up(needs.tiles, 4), 1, 0, 0};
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

// A set may give a kernel another body at some sizes, with a `shape` and a `body` of its own.
template <class Args> struct special_kernel {
  WH_SIZES bool serves(int) { return false; }
  WH_SIZES block_shape shape(int) { return {}; }
};

template <class Kernel> constexpr __host__ __device__ block_shape sized_shape(int nq, int m) {
  using special = special_kernel<typename Kernel::args>;
  return special::serves(nq) ? special::shape(nq) : shape_for(Kernel::needs(nq, m));
}

template <class Kernel, int NQ, int M>
__device__ __forceinline__ void run_sized(const typename Kernel::args &a, const basis_copy<NQ, M> &basis) {
  constexpr block_shape s = sized_shape<Kernel>(NQ, M);
  const wh_team t = team_of(a.on, s, blockIdx.x, shared_tiles);
  if constexpr (special_kernel<typename Kernel::args>::serves(NQ))
    special_kernel<typename Kernel::args>::template body<NQ>(t, &a);
  else
    Kernel::body(t, NQ, M, basis.values, &a);
}

} // namespace

#define WH_DESCRIBE_KERNEL(name, arguments)                                                                  \
  struct name##_kernel {                                                                                     \
    using args = arguments;                                                                                  \
    WH_SIZES wh_needs needs(int nq, int m) { return name##_needs(nq, m); }                                   \
    WH_BODY void body(wh_team t, int nq, int m, const wh_real *basis, const args *a) {                       \
      name##_body(t, nq, m, basis, a);                                                                       \
    }                                                                                                        \
  };

#ifdef __CUDACC_RTC__
#define WH_ELEMENT_KERNEL(name, arguments, precisions, ...)                                                  \
  WH_BUILD_##precisions(WH_DESCRIBE_KERNEL(name, arguments))
#endif

#endif
