/* Plain operations on vectors. */
#ifndef WH_SEM_VECTOR_SWEEPS_H
#define WH_SEM_VECTOR_SWEEPS_H

#include "backend/sweep.h"
#include "sem/affine.h"

enum { WH_TERMS = 4 };
enum { WH_AFFINE_ADDS = 1, WH_AFFINE_WEIGHTED = 2 }; /* variants */
enum { WH_AVERAGE_HAS_SOURCE = 1 };

/* y = sum of c[j] x[j]. y may be one of them. */
typedef struct {
  wh_sweep on;
  double c[WH_TERMS];
  const void *x[WH_TERMS];
  void *y;
} wh_combine_args;

/* Sums 0 to 3 are a . x[j], and 4 to 7 are b . x[j]. */
typedef struct {
  wh_sweep on;
  const void *a, *b, *x[WH_TERMS];
} wh_dots_args;

/* Three sums: of x^2, mass x and mass x^2. */
typedef struct {
  wh_sweep on;
  const double *x, *mass;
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

/* y = 1 / (c[0] x[0] + c[1] x[1]), from FP64. */
typedef struct {
  wh_sweep on;
  double c[2];
  const double *x[2];
  void *y;
} wh_invert_args;

/* y = (source + scale split) / mass, for three fields. The source is there in the variant
 * WH_AVERAGE_HAS_SOURCE. */
typedef struct {
  wh_sweep on;
  const double *split, *mass, *source;
  double scale;
  double *y;
} wh_average_args;

/* y = the length of the vector of three fields. */
typedef struct {
  wh_sweep on;
  const double *x;
  double *y;
} wh_length_args;

static inline int wh_distinct_terms(const void *const x[WH_TERMS]) {
  int count = 1;
  for (int j = 1; j < WH_TERMS; j++) count += x[j] != x[0];
  return count;
}

#ifdef WH_BITS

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

/* The largest value, and the largest of their negatives. */
WH_BODY void extremes_point(wh_point p, const wh_total_args *a) {
  largest_point(p, a);
  p.sums[WH_SUM_STRIDE] = wh_reduce(WH_LARGEST, p.sums[WH_SUM_STRIDE], -((const wh_real *)a->values)[p.i]);
}

WH_BODY void affine_point(wh_point p, const wh_affine_args *a) {
  double value = a->constant + a->c[0] * a->x[0][p.i] + a->c[1] * a->x[1][p.i];
  if (p.variant & WH_AFFINE_WEIGHTED) value *= a->weight[p.i];
  a->y[p.i] = p.variant & WH_AFFINE_ADDS ? a->y[p.i] + value : value;
}

WH_BODY void average_point(wh_point p, const wh_average_args *a) {
  const double mass = a->mass[p.i];
  double sum[3];
  for (int c = 0; c < 3; c++)
    sum[c] = (p.variant & WH_AVERAGE_HAS_SOURCE ? a->source[c * a->on.stride + p.i] : 0) +
             a->scale * wh_sum(p, &a->on, a->split, c);
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + p.i] = sum[c] * (1 / mass);
}

WH_BODY void length_point(wh_point p, const wh_length_args *a) {
  const double x[3] = {a->x[p.i], a->x[a->on.stride + p.i], a->x[2 * a->on.stride + p.i]};
  a->y[p.i] = sqrt(wh_dot3(x, x));
}
#endif

#endif

WH_SWEEP_KERNEL(combine, wh_combine_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 1 + wh_distinct_terms(a->x))
WH_SWEEP_KERNEL(dots, wh_dots_args, WH_BOTH, 1, 2 * WH_TERMS, WH_SUM, .vectors = 2 + wh_distinct_terms(a->x))
WH_SWEEP_KERNEL(total, wh_total_args, WH_BOTH, 1, 1, WH_SUM, .vectors = 1)
WH_SWEEP_KERNEL(collapse, wh_collapse_args, WH_BOTH, 1, 0, WH_SUM, .vectors = a->fields, .splits = a->fields)
WH_SWEEP_KERNEL(invert, wh_invert_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 1 + 16 / size)
WH_SWEEP_KERNEL(largest, wh_total_args, WH_FP64, 1, 1, WH_LARGEST, .vectors = 1)
WH_SWEEP_KERNEL(extremes, wh_total_args, WH_FP64, 1, 2, WH_LARGEST, .vectors = 1)
WH_SWEEP_KERNEL(means, wh_means_args, WH_FP64, 1, 3, WH_SUM, .vectors = 2)
WH_SWEEP_KERNEL(length, wh_length_args, WH_FP64, 1, 0, WH_SUM, .vectors = 4)
WH_SWEEP_KERNEL(affine, wh_affine_args, WH_FP64, 4, 0, WH_SUM,
                .vectors = 1 + (a->on.variant & WH_AFFINE_ADDS) + !!a->weight + (a->c[0] != 0) +
                           (a->c[1] != 0))
WH_SWEEP_KERNEL(average, wh_average_args, WH_FP64, 2, 0, WH_SUM, .vectors = a->source ? 7 : 4, .splits = 3)

#endif
