/* Plain operations on vectors. */
#ifndef WH_KERNELS_SWEEP_VECTOR_H
#define WH_KERNELS_SWEEP_VECTOR_H

#include "kernels/sweep/point.h"

WH_BODY void combine_point(wh_point p, const wh_combine_args *a) {
  wh_real sum = 0;
  for (int j = 0; j < WH_TERMS; j++) sum += (wh_real)a->c[j] * ((const wh_real *)a->x[j])[p.i];
  ((wh_real *)a->y)[p.i] = sum;
}

WH_BODY void dots_point(wh_point p, const wh_dots_args *a) {
  const double first = ((const wh_real *)a->a)[p.i], second = ((const wh_real *)a->b)[p.i];
  for (int j = 0; j < WH_TERMS; j++) {
    const double x = ((const wh_real *)a->x[j])[p.i];
    wh_add(p, &a->on, j, first * x);
    wh_add(p, &a->on, WH_TERMS + j, second * x);
  }
}

WH_BODY void total_point(wh_point p, const wh_total_args *a) {
  wh_add(p, &a->on, 0, ((const wh_real *)a->values)[p.i]);
}

WH_BODY void collapse_point(wh_point p, const wh_collapse_args *a) {
  for (int f = 0; f < a->fields; f++)
    ((wh_real *)a->y)[f * a->on.split_stride + p.i] = wh_sum(p, &a->on, a->y, f);
}

WH_BODY void invert_point(wh_point p, const wh_invert_args *a) {
  ((wh_real *)a->y)[p.i] = (wh_real)(1 / (a->c[0] * a->x[0][p.i] + a->c[1] * a->x[1][p.i]));
}

WH_BODY void pick_point(wh_point p, const wh_pick_args *a) {
  const int32_t index = a->index[p.i];
  wh_real value = 0;
  if (index >= 0) value = ((const wh_real *)a->x)[index];
  if (index <= WH_PICK_OTHER) value = ((const wh_real *)a->other)[WH_PICK_OTHER - index];
  ((wh_real *)a->y)[p.i] = value;
}

#if WH_BITS == 64
WH_BODY void means_point(wh_point p, const wh_means_args *a) {
  const double x = a->x[p.i], mass = a->mass[p.i];
  wh_add(p, &a->on, 0, x * x);
  wh_add(p, &a->on, 1, mass * x);
  wh_add(p, &a->on, 2, mass * x * x);
}

WH_BODY void largest_point(wh_point p, const wh_total_args *a) {
  p.sums[0] = wh_reduce(WH_LARGEST, p.sums[0], ((const wh_real *)a->values)[p.i]);
}
#endif

#endif
