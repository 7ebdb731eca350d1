/* The eddy viscosities of large-eddy simulation. docs/physics.md gives the formulas and their sources. */
#ifndef WH_PHYSICS_MODELS_LES_ELEMENTS_H
#define WH_PHYSICS_MODELS_LES_ELEMENTS_H

#include "backend/elements.h"

typedef enum { WH_SMAGORINSKY, WH_VREMAN, WH_WALE, WH_SIGMA } wh_eddy_model;

/* y = B times the model's eddy viscosity, for a constant and a filter width of 1. */
typedef struct {
  wh_elements on;
  wh_eddy_model model;
  const wh_real *u;
  wh_real *y;
} wh_eddy_args;

#ifdef WH_BITS
#include "physics/models/les_strain.h"

#if WH_BITS == 32
#define WH_MATH(name) name##f
#else
#define WH_MATH(name) name
#endif

/* A copy of these for each node of a column would only lengthen the build. */
#ifdef __CUDACC__
#define WH_CALLED static __device__ __noinline__
#define WH_CALLED_ON_CPU WH_BODY
#else
#define WH_CALLED static __attribute__((noinline))
#define WH_CALLED_ON_CPU WH_CALLED
#endif

/* The first two invariants of g g^T, and the determinant of g. */
WH_BODY void gram_invariants(wh_lanes g[3][3], wh_lanes invariant[3]) {
  invariant[0] = invariant[1] = wh_splat(0);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) {
    wh_lanes minors[3];
    wh_cross(g[(c + 1) % 3], g[(c + 2) % 3], minors);
    invariant[0] += wh_dot(g[c], g[c]);
    invariant[1] += wh_dot(minors, minors);
    invariant[2] = wh_dot(g[c], minors);
  }
}

WH_BODY wh_lanes wale_rate(wh_lanes g[3][3]) {
  wh_lanes square[3][3];
  WH_UNROLL_FIXED
  for (int n = 0; n < 9; n++)
    square[n / 3][n % 3] = g[n / 3][0] * g[0][n % 3] + g[n / 3][1] * g[1][n % 3] + g[n / 3][2] * g[2][n % 3];
  const wh_lanes mean = (square[0][0] + square[1][1] + square[2][2]) * (wh_real)(1.0 / 3);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) square[c][c] -= mean;
  const wh_lanes s = strain_squared(g), d = strain_squared(square), root = eddy_root(d);
  return d * root * wh_reciprocal(s * s * eddy_root(s) + d * eddy_root(root) + WH_TINY);
}

/* The largest singular value comes from the cubic, and the others from their product and their sum of
 * squares, which keeps them accurate when they are small. */
WH_CALLED wh_real sigma_rate(wh_real first, wh_real second, wh_real determinant) {
  const wh_real zero = 0, one = 1, mean = first / 3, spread = WH_MATH(fmax)(mean * mean - second / 3, zero);
  const wh_real radius = wh_sqrt(spread),
                skew = mean * (mean * mean - second / 2) + determinant * determinant / 2;
  const wh_real cosine = WH_MATH(fmax)(-one, WH_MATH(fmin)(skew / (spread * radius + WH_TINY), one));
  const wh_real square = mean + 2 * radius * WH_MATH(cos)(WH_MATH(acos)(cosine) / 3) + WH_TINY;
  const wh_real largest = wh_sqrt(square), product = WH_MATH(fabs)(determinant) / largest;
  const wh_real squares = (second - product * product) / square;
  const wh_real gap = wh_sqrt(WH_MATH(fmax)(squares - 2 * product, zero));
  const wh_real middle = (wh_sqrt(WH_MATH(fmax)(squares + 2 * product, zero)) + gap) / 2;
  return WH_MATH(fmax)(middle - gap, zero) * WH_MATH(fmax)(largest - middle, zero) * gap / square;
}

WH_BODY wh_lanes rate_of(wh_eddy_model model, wh_lanes g[3][3]) {
  if (model == WH_WALE) return wale_rate(g);
  wh_lanes invariant[3], rate;
  gram_invariants(g, invariant);
  if (model == WH_VREMAN) return eddy_root(invariant[1] * wh_reciprocal(invariant[0] + WH_TINY));
  for (int lane = 0; lane < WH_LANES; lane++)
    *wh_lane(&rate, lane) =
        sigma_rate(*wh_lane(invariant, lane), *wh_lane(invariant + 1, lane), *wh_lane(invariant + 2, lane));
  return rate;
}

/* The eddy viscosity over its constant and the square of the filter width. It is in proportion to g, whose
 * sixth power would leave the range of FP32. */
WH_CALLED_ON_CPU wh_lanes eddy_rate(wh_eddy_model model, wh_lanes g[3][3]) {
  if (model == WH_SMAGORINSKY) return eddy_root(2 * strain_squared(g));
  if (WH_BITS == 64) return rate_of(model, g);
  wh_lanes size = wh_splat(WH_TINY);
  WH_UNROLL_FIXED
  for (int n = 0; n < 9; n++) size = wh_max(size, wh_abs(g[n / 3][n % 3]));
  const wh_lanes inverse = wh_reciprocal(size);
  WH_UNROLL_FIXED
  for (int n = 0; n < 9; n++) g[n / 3][n % 3] *= inverse;
  return size * rate_of(model, g);
}

WH_SIZES wh_needs eddy_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 6 * wh_tile_size(nq, nq), 128};
  return needs;
}

WH_BODY void eddy_body(wh_team t, int nq, int m, const wh_real *basis, const wh_eddy_args *a) {
  (void)m;
  WH_COLUMNS(t, u, 3, nq);
  WH_COLUMNS(t, result, 1, nq);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) wh_gather(t, nq, a->on.read, a->u + c * a->on.stride, u, c);
  wh_gradient(t, nq, basis, 3, u, u, t.tiles);
  WH_EACH_LINE (t, i, j, nq, nq) {
    WH_BY_CLASS(t, eddy_column, t, nq, basis, &a->on, i, j, u, wh_column(result, 0, nq, i, j));
    WH_UNROLL
    for (int k = 0; k < wh_depth(nq); k++) {
      wh_lanes g[3][3];
      WH_UNROLL_FIXED
      for (int c = 0; c < 3; c++)
        wh_slopes_at(wh_pair_at(t.tiles, c, nq, i, j), wh_column(u, c, nq, i, j), k, g[c]);
      wh_column(result, 0, nq, i, j)[k] *= eddy_rate(a->model, g);
    }
  }
  wh_scatter(t, nq, a->on.write, result, 0, a->y);
}

#endif

WH_ELEMENT_KERNEL(eddy, wh_eddy_args, WH_BOTH, WH_LEVEL_SIZES, .vectors = 3, .splits = 1,
                  .per_curved_node = WH_METRICS)

#endif
