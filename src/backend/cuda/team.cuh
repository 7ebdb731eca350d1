// A team on the GPU: one element, and a thread for each line. elements.h describes teams. In a plane, where
// a column is one node, a thread has all those with one i.
#ifndef WH_BACKEND_CUDA_TEAM_CUH
#define WH_BACKEND_CUDA_TEAM_CUH

#include "backend/elements.h"
#include "backend/real.h"
#include "base/polynomial.h"

typedef wh_real wh_lanes;
enum { WH_LANES = 1 };

constexpr int MAX_SHARED = 96 << 10; // every card since the A100 grants a block this much
constexpr int WORKERS = 256;         // blocks that share the work when tiles lie in global memory

struct wh_team {
  int32_t element, end; // a team from `end` on is idle: it repeats the last element and writes nothing
  int32_t group;
  unsigned thread;
  wh_lanes *tiles;
};

#if WH_DIM == 2
#define WH_EACH_LINE(t, a, b, na, nb)                                                                        \
  if (const int a = (t).thread; a < (na)) WH_UNROLL for (int b = 0; b < (nb); b++)
#else
#define WH_EACH_LINE(t, a, b, na, nb)                                                                        \
  if (const int a = (t).thread % unsigned(na), b = (t).thread / unsigned(na); b < (nb))
#endif
#define WH_EACH_LANE(t, lane, e) if (const int32_t lane = 0, e = wh_batch(t); true)
#define WH_COLUMNS(t, name, fields, n) wh_lanes name[(fields)*WH_MAX_FINE]

// For what no kernel writes while this one runs.
#define wh_fetch(address) __ldg(address)

WH_BODY wh_lanes *wh_column(wh_lanes *columns, int field, int, int, int j) {
  return columns + field * WH_MAX_FINE + (WH_DIM == 2 ? j : 0);
}
WH_BODY void wh_sync() { __syncthreads(); }
WH_BODY void wh_reload() { __syncwarp(); } // the compiler must read tiles anew; all threads call it
WH_BODY int32_t wh_batch(wh_team t) { return min(t.element, t.end - 1); }
WH_BODY wh_real *wh_lane(wh_lanes *value, int) { return value; }

// Lines along all three axes should miss each other's banks. Rows are not padded, so lines along t do, and a
// line along r moves 16 bytes at a time. For lines along r and s, neighbouring threads take neighbouring
// planes, which are an odd multiple of 16 bytes apart. Widths of 6 and 10 do better if threads run on through
// a plane, and the next plane starts in the bank where they left off.
WH_SIZES bool runs_on(int n) { return n % 4 == 2; }

WH_SIZES int plane_pitch(int n) {
  constexpr int banks = 128 / sizeof(wh_real), vector = 16 / sizeof(wh_real);
  return runs_on(n) ? (n * n - n + banks - 1) / banks * banks + n
                    : (n * n + vector - 1) / (2 * vector) * 2 * vector + vector;
}

#if WH_DIM == 2
WH_SIZES int wh_tile_size(int n, int) { return n * (n | 1); }
WH_BODY int wh_tile_at(int n, int i, int j, int) { return i + (n | 1) * j; }
#define WH_EACH_ACROSS(t, n, a, k, na, nk) if (const int a = (t).thread, k = 0; a < (na))
#else
WH_SIZES int wh_tile_size(int n, int depth) { return plane_pitch(n) * depth; }
WH_BODY int wh_tile_at(int n, int i, int j, int k) { return i + n * j + plane_pitch(n) * k; }
#define WH_EACH_ACROSS(t, n, a, k, na, nk)                                                                   \
  if (const int a = runs_on(n) && runs_on(nk) ? (t).thread % unsigned(na) : (t).thread / unsigned(nk),       \
      k = runs_on(n) && runs_on(nk) ? (t).thread / unsigned(na) : (t).thread % unsigned(nk);                 \
      (t).thread < unsigned((na) * (nk)))
#endif

WH_BODY wh_lanes wh_splat(wh_real value) { return value; }
WH_BODY wh_lanes wh_max(wh_lanes a, wh_lanes b) { return a > b ? a : b; }
WH_BODY wh_lanes wh_abs(wh_lanes a) { return fabs(a); }

// Good to the last bit or two for normal numbers, and much shorter than a division.
WH_BODY wh_lanes wh_reciprocal(wh_lanes a) {
  wh_lanes r;
#if WH_BITS == 32
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(a));
#else
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(a));
  const double error = fma(-a, r, 1.0);
  r = fma(r, fma(error, error, error), r);
#endif
  return r;
}

// Where the nodes of a column are: its two ends, and what lies between them.
struct column_places {
  int32_t low, high, middle, step;
  __device__ int32_t operator()(int nq, int k) const {
    return WH_DIM == 2 ? middle : k == 0 ? low : k == nq - 1 ? high : middle + k * step;
  }
};

WH_BODY column_places places_of(wh_team t, int nq, const wh_part *parts, int i, int j) {
  const int2 *mine = reinterpret_cast<const int2 *>(parts) + 27 * size_t(wh_batch(t)) + (i > 0) +
                     (i == nq - 1) + 3 * ((j > 0) + (j == nq - 1));
  const int2 low = __ldg(mine), middle = __ldg(mine + 9), high = __ldg(mine + 18);
  const int ij = i | j << 8; // the byte-wise dot product with a part's strides gives i si + j sj
  return {__dp4a(low.y, ij, low.x), __dp4a(high.y, ij, high.x) + (nq - 1) * (high.y >> 16),
          __dp4a(middle.y, ij, middle.x), middle.y >> 16};
}

WH_BODY void wh_gather(wh_team t, int nq, const wh_part *parts, const wh_real *x, wh_lanes *columns,
                       int field) {
  WH_EACH_LINE (t, i, j, nq, nq) {
    const column_places place = places_of(t, nq, parts, i, j);
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) wh_column(columns, field, nq, i, j)[k] = __ldg(x + place(nq, k));
  }
}

WH_BODY void prefetch(const void *address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

WH_BODY void wh_gather_soon(wh_team t, int nq, const wh_part *parts, const wh_real *x) {
  WH_EACH_LINE (t, i, j, nq, nq) {
    const column_places place = places_of(t, nq, parts, i, j);
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) prefetch(x + place(nq, k));
  }
}

WH_BODY void wh_scatter(wh_team t, int nq, const wh_part *parts, wh_lanes *columns, int field, wh_real *y) {
  if (t.element >= t.end) return;
  WH_EACH_LINE (t, i, j, nq, nq) {
    const column_places place = places_of(t, nq, parts, i, j);
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) y[place(nq, k)] = wh_column(columns, field, nq, i, j)[k];
  }
}

#endif
