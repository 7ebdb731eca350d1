/* Plain operations on vectors. */
#ifndef WH_SEM_VECTOR_SWEEPS_H
#define WH_SEM_VECTOR_SWEEPS_H

#include "backend/sweep.h"
#include "sem/affine.h"

enum { WH_TERMS = 8 };
enum { WH_AFFINE_ADDS = 1, WH_AFFINE_WEIGHTED = 2 }; /* variants */
enum { WH_AVERAGE_HAS_SOURCE = 1, WH_AVERAGE_OF_FP32 = 2 };

/* y = the sum of c[j] x[j] over 2^variant terms. For `combine`, y may be one of them; for `convert` it is in
 * the other precision. */
typedef struct {
  wh_sweep on;
  double c[WH_TERMS];
  const wh_real *x[WH_TERMS];
  void *y;
} wh_combine_args;

/* The first WH_TERMS sums of `dots` are a . x[j], and the others b . x[j]. `dot` has a . b alone. */
typedef struct {
  wh_sweep on;
  const wh_real *a, *b, *x[WH_TERMS];
} wh_dots_args;

/* Three sums: of x^2, mass x and mass x^2. */
typedef struct {
  wh_sweep on;
  const wh_real *x, *mass;
} wh_means_args;

/* The sum of the values, or the largest. */
typedef struct {
  wh_sweep on;
  const void *values;
} wh_total_args;

/* Adds up the copies of each node in a split vector, in place. */
typedef struct {
  wh_sweep on;
  int fields;
  void *y;
} wh_collapse_args;

/* y = (source + scale split) / mass, for three fields. Variants have the source, or `split` in FP32. */
typedef struct {
  wh_sweep on;
  const void *split;
  const wh_real *mass, *source;
  double scale;
  wh_real *y;
} wh_average_args;

/* y = 1 / x, or the length of the vector of three fields. */
typedef struct {
  wh_sweep on;
  const wh_real *x;
  wh_real *y;
} wh_unary_args;

static inline int wh_distinct_terms(const wh_real *const *x, int terms) {
  int count = 1;
  for (int j = 1; j < terms; j++) count += x[j] != x[0];
  return count;
}

#ifdef WH_BITS

WH_BODY wh_real combination(wh_point p, const wh_combine_args *a) {
  wh_real sum = (wh_real)a->c[0] * a->x[0][p.i];
  for (int j = 1; j < 1 << p.variant; j++) sum += (wh_real)a->c[j] * a->x[j][p.i];
  return sum;
}

WH_BODY void combine_point(wh_point p, const wh_combine_args *a) {
  ((wh_real *)a->y)[p.i] = combination(p, a);
}

WH_BODY void convert_point(wh_point p, const wh_combine_args *a) {
  if (WH_BITS == 64)
    ((float *)a->y)[p.i] = (float)combination(p, a);
  else
    ((double *)a->y)[p.i] = combination(p, a);
}

WH_BODY void dots_point(wh_point p, const wh_dots_args *a) {
  const double first = a->a[p.i], second = a->b[p.i];
  for (int j = 0; j < WH_TERMS; j++) {
    const double x = a->x[j][p.i];
    wh_add(p, &a->on, j, first * x);
    wh_add(p, &a->on, WH_TERMS + j, second * x);
  }
}

WH_BODY void dot_point(wh_point p, const wh_dots_args *a) {
  wh_add(p, &a->on, 0, (double)a->a[p.i] * a->b[p.i]);
}

WH_BODY void total_point(wh_point p, const wh_total_args *a) {
  wh_add(p, &a->on, 0, ((const wh_real *)a->values)[p.i]);
}

WH_BODY void collapse_point(wh_point p, const wh_collapse_args *a) {
  for (int f = 0; f < a->fields; f++)
    ((wh_real *)a->y)[f * a->on.split_stride + p.i] = wh_sum(p, &a->on, a->y, f);
}

WH_BODY void invert_point(wh_point p, const wh_unary_args *a) { a->y[p.i] = 1 / a->x[p.i]; }

WH_BODY void means_point(wh_point p, const wh_means_args *a) {
  const double x = a->x[p.i], mass = a->mass[p.i];
  wh_add(p, &a->on, 0, x * x);
  wh_add(p, &a->on, 1, mass * x);
  wh_add(p, &a->on, 2, mass * x * x);
}

WH_BODY void largest_point(wh_point p, const wh_total_args *a) {
  p.sums[0] = wh_reduce(WH_LARGEST, p.sums[0], ((const wh_real *)a->values)[p.i]);
}

/* The largest value, and the largest of their negatives. */
WH_BODY void extremes_point(wh_point p, const wh_total_args *a) {
  largest_point(p, a);
  p.sums[WH_SUM_STRIDE] = wh_reduce(WH_LARGEST, p.sums[WH_SUM_STRIDE], -((const wh_real *)a->values)[p.i]);
}

WH_BODY void affine_point(wh_point p, const wh_affine_args *a) {
  wh_real value =
      (wh_real)a->constant - p.ratio[0] + (wh_real)a->c[0] * a->x[0][p.i] + (wh_real)a->c[1] * a->x[1][p.i];
  if (p.variant & WH_AFFINE_WEIGHTED) value *= a->weight[p.i];
  a->y[p.i] = p.variant & WH_AFFINE_ADDS ? a->y[p.i] + value : value;
}

WH_BODY void average_point(wh_point p, const wh_average_args *a) {
  const wh_real mass = a->mass[p.i];
  wh_real sum[3];
  for (int c = 0; c < 3; c++)
    sum[c] = (p.variant & WH_AVERAGE_HAS_SOURCE ? a->source[c * a->on.stride + p.i] : 0) +
             (wh_real)a->scale * (p.variant & WH_AVERAGE_OF_FP32 ? wh_sum_float(p, &a->on, a->split, c)
                                                                 : wh_sum(p, &a->on, a->split, c));
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + p.i] = sum[c] * (1 / mass);
}

WH_BODY void length_point(wh_point p, const wh_unary_args *a) {
  const wh_real x = a->x[p.i], y = a->x[a->on.stride + p.i], z = a->x[2 * a->on.stride + p.i];
  a->y[p.i] = wh_sqrt(x * x + y * y + z * z);
}

#endif

WH_SWEEP_KERNEL(combine, wh_combine_args, WH_BOTH, 4, 0, WH_SUM,
                .vectors = 1 + wh_distinct_terms(a->x, 1 << a->on.variant))
WH_SWEEP_KERNEL(convert, wh_combine_args, WH_BOTH, 2, 0, WH_SUM,
                .vectors = (12 - size) / size + 1 + a->on.variant)
WH_SWEEP_KERNEL(dots, wh_dots_args, WH_BOTH, 1, 2 * WH_TERMS, WH_SUM,
                .vectors = 2 + wh_distinct_terms(a->x, WH_TERMS))
WH_SWEEP_KERNEL(dot, wh_dots_args, WH_BOTH, 1, 1, WH_SUM, .vectors = 2)
WH_SWEEP_KERNEL(total, wh_total_args, WH_BOTH, 1, 1, WH_SUM, .vectors = 1)
WH_SWEEP_KERNEL(collapse, wh_collapse_args, WH_BOTH, 1, 0, WH_SUM, .vectors = a->fields, .splits = a->fields)
WH_SWEEP_KERNEL(invert, wh_unary_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 2)
WH_SWEEP_KERNEL(largest, wh_total_args, WH_BOTH, 1, 1, WH_LARGEST, .vectors = 1)
WH_SWEEP_KERNEL(extremes, wh_total_args, WH_BOTH, 1, 2, WH_LARGEST, .vectors = 1)
WH_SWEEP_KERNEL(means, wh_means_args, WH_BOTH, 1, 3, WH_SUM, .vectors = 2)
WH_SWEEP_KERNEL(length, wh_unary_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 4)
WH_SWEEP_KERNEL(affine, wh_affine_args, WH_BOTH, 4, 0, WH_SUM,
                .vectors = 1 + (a->on.variant & WH_AFFINE_ADDS) + !!a->weight + (a->c[0] != 0) +
                           (a->c[1] != 0))
WH_SWEEP_KERNEL(average, wh_average_args, WH_BOTH, 4, 0, WH_SUM, .vectors = a->source ? 7 : 4,
                .splits = a->on.variant & WH_AVERAGE_OF_FP32 ? 12 / size : 3)

#endif
