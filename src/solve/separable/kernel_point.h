/* The direct solver's work on one place (i, j, k) of every block, shared by C and CUDA. Bit d of a `corner`
 * picks the partner, or the second block, along axis d. */
#ifndef WH_SOLVE_SEPARABLE_KERNEL_POINT_H
#define WH_SOLVE_SEPARABLE_KERNEL_POINT_H

#include "backend/real.h"
#include "solve/separable/kernels.h"

#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

/* A node along the axis, or -1. */
WH_BODY int32_t folded_node(const wh_fold_axis *a, int32_t place, int second, bool only_free) {
  const int32_t node = second ? a->partner_origin + place * a->partner_step : place;
  if (place >= a->folded || (second && node == place)) return -1;
  return only_free && (node < a->first_free || node >= a->end_free) ? -1 : node;
}

WH_BODY int32_t vector_place(const wh_fold *f, int i, int j, int k, int corner, bool only_free) {
  const int32_t x = folded_node(&f->axis[0], i, corner & 1, only_free);
  const int32_t y = folded_node(&f->axis[1], j, corner & 2, only_free);
  const int32_t z = folded_node(&f->axis[2], k, corner & 4, only_free);
  return (x | y | z) < 0 ? -1 : f->node[(z * f->axis[1].nodes + y) * f->axis[0].nodes + x];
}

/* In the folded grid, or -1 if there is no such block. */
WH_BODY int32_t grid_place(const wh_fold *f, int i, int j, int k, int corner) {
  const wh_fold_axis *a = f->axis;
  const int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
  if (x >= a[0].blocks || y >= a[1].blocks || z >= a[2].blocks) return -1;
  const int32_t line = (z * a[2].size + k) * a[1].blocks * a[1].size + y * a[1].size + j;
  return (line * a[0].blocks + x) * a[0].size + i;
}

WH_BODY void add_and_subtract(float *v, int bit) {
  UNROLLED for (int c = 0; c < 8; c++) {
    if (c & bit) continue;
    const float first = v[c], second = v[c | bit];
    v[c] = first + second;
    v[c | bit] = first - second;
  }
}

/* Folding and unfolding are each other's transposes, and differ only in where they read and write. */
WH_BODY void fold_point(const wh_fold *f, bool unfold, int i, int j, int k, const float *in, float *out) {
  size_t grid_size = 1;
  UNROLLED for (int d = 0; d < 3; d++) grid_size *= (size_t)(f->axis[d].blocks * f->axis[d].size);
  int32_t from[8], to[8];
  UNROLLED for (int c = 0; c < 8; c++) {
    from[c] = unfold ? grid_place(f, i, j, k, c) : vector_place(f, i, j, k, c, true);
    to[c] = unfold ? vector_place(f, i, j, k, c, false) : grid_place(f, i, j, k, c);
  }
  for (int field = 0; field < f->fields; field++) {
    float v[8];
    UNROLLED for (int c = 0; c < 8; c++) v[c] = from[c] < 0 ? 0 : in[from[c]];
    add_and_subtract(v, 1);
    add_and_subtract(v, 2);
    add_and_subtract(v, 4);
    UNROLLED for (int c = 0; c < 8; c++) {
      if (to[c] >= 0) out[to[c]] = v[c];
    }
    in += unfold ? grid_size : f->stride;
    out += unfold ? f->stride : grid_size;
  }
}

/* The constant mode of a singular matrix has an eigenvalue of exactly zero. */
WH_BODY float mode_factor(const wh_fold *f, int x, int y, int z, float stiffness, float mass) {
  const float sum = f->axis[0].eigenvalue[x] + (f->axis[1].eigenvalue[y] + f->axis[2].eigenvalue[z]);
  const float eigenvalue = stiffness * sum + mass;
  return eigenvalue == 0 ? 0 : 1 / eigenvalue;
}

#endif
