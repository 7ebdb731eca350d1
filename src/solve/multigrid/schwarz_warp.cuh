// The Schwarz smoother with a warp for an element. Reading the eigenvectors from shared memory is what limits
// the plain body, so here a thread uses each entry for several lines. It stands in for that many threads
// of a team.
#ifndef WH_SOLVE_MULTIGRID_SCHWARZ_WARP_CUH
#define WH_SOLVE_MULTIGRID_SCHWARZ_WARP_CUH

constexpr int SCHWARZ_WARPS = 4;

// This thread's share of the NA x NB lines along an axis of a tile that is N wide.
template <int N, wh_axis AXIS, int NA, int NB> struct line_bundle {
  static constexpr int count = (NA * NB + 31) / 32;
  wh_line line[count];
  bool exists[count];
  float values[count][N];

  __device__ line_bundle(wh_team t, float *tile) {
#pragma unroll
    for (int c = 0; c < count; c++, t.thread += 32) {
      exists[c] = t.thread < NA * NB;
      line[c] = wh_along(AXIS, tile, N, 0, 0);
      if (AXIS == WH_T) {
        WH_EACH_LINE (t, a, b, NA, NB) line[c].a = a, line[c].b = b;
      } else {
        WH_EACH_ACROSS (t, N, a, b, NA, NB) line[c].a = a, line[c].b = b;
      }
      wh_load(line[c], N, values[c]);
    }
  }

  // Into the modes, or from them to the element's own nodes.
  template <bool FORWARDS> __device__ void transform(const float *vectors) {
    float out[count][N] = {};
#pragma unroll
    for (int p = !FORWARDS; p < N - !FORWARDS; p++)
#pragma unroll
      for (int mode = 0; mode < N; mode++)
#pragma unroll
        for (int c = 0; c < count; c++)
          out[c][FORWARDS ? mode : p - 1] += vectors[p * N + mode] * values[c][FORWARDS ? p : mode];
#pragma unroll
    for (int c = 0; c < count; c++)
#pragma unroll
      for (int p = 0; p < N; p++) values[c][p] = out[c][p];
  }

  __device__ void store(int length) {
    __syncwarp();
#pragma unroll
    for (int c = 0; c < count; c++)
      if (exists[c]) wh_store(line[c], length, values[c]);
    __syncwarp();
  }
};

template <int NQ> __device__ void schwarz_by_warp(wh_team t, const wh_schwarz_args *args) {
  constexpr int N = NQ + 2, size = schwarz_problem_size(N);
  float *along_r = t.tiles, *along_s = along_r + size, *along_t = along_s + size, *tile = along_t + size;
  wh_team each = t;
  WH_COLUMNS(t, columns, 1, NQ);
#pragma unroll
  for (int first = 0; first < N * N; first += 32) {
    each.thread = t.thread + first;
    load_problems(each, N, args, along_r);
    if (first < NQ * NQ) load_residual(each, NQ, args, columns, tile);
  }
  __syncwarp();
  line_bundle<N, WH_T, N, N> first(t, tile);
#pragma unroll
  for (int c = 0; c < first.count; c++) {
    const int outside = (first.line[c].a % (N - 1) == 0) + (first.line[c].b % (N - 1) == 0);
#pragma unroll
    for (int k = 0; k < N; k++)
      if (outside + (k == 0 || k == N - 1) > 1) first.values[c][k] = 0;
  }
  first.template transform<true>(along_t);
  first.store(N);
  line_bundle<N, WH_S, N, N> second(t, tile);
  second.template transform<true>(along_s);
  second.store(N);
  line_bundle<N, WH_R, N, N> third(t, tile);
  third.template transform<true>(along_r);
#pragma unroll
  for (int c = 0; c < third.count; c++) {
    const float across = along_s[N * N + third.line[c].a] + along_t[N * N + third.line[c].b];
#pragma unroll
    for (int i = 0; i < N; i++) third.values[c][i] *= wh_reciprocal(along_r[N * N + i] + across);
  }
  wh_reload();
  third.template transform<false>(along_r);
  third.store(NQ);
  line_bundle<N, WH_S, NQ, N> fourth(t, tile);
  fourth.template transform<false>(along_s);
  fourth.store(NQ);
  line_bundle<N, WH_T, NQ, NQ> last(t, tile);
  last.template transform<false>(along_t);
#pragma unroll
  for (int c = 0; c < last.count; c++) {
    each.thread = t.thread + 32 * c;
    wh_scatter(each, NQ, args->on.write, last.values[c], 0, args->y);
  }
}

namespace {

template <> struct special_kernel<wh_schwarz_args> {
  WH_SIZES bool serves(int nq) { return nq <= 10; }
  WH_SIZES block_shape shape(int nq) {
    return {32, round_up(schwarz_needs(nq, 0).tiles, 4), SCHWARZ_WARPS, 32 * SCHWARZ_WARPS,
            nq > 8   ? 3
            : nq > 6 ? 4
                     : 8};
  }
  template <int NQ> WH_BODY void body(wh_team t, const wh_schwarz_args *a) { schwarz_by_warp<NQ>(t, a); }
};

} // namespace

#endif
