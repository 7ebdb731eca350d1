/* A displacement as a sum of modes, each of which has three fields. */
#ifndef WH_MOTION_MODES_SWEEPS_H
#define WH_MOTION_MODES_SWEEPS_H

#include "backend/sweep.h"

enum { WH_MOST_MODES = 16 };

typedef struct {
  int count;
  const double *mode[WH_MOST_MODES];
  double weight[2][WH_MOST_MODES]; /* for the displacement, and for its derivative by time */
} wh_mode_sum;

/* Sets the displacement and the velocity to that sum, or adds it. */
typedef struct {
  wh_sweep on;
  wh_mode_sum sum;
  bool adds, is_narrow;
  double *displacement;
  void *velocity;
} wh_superpose_args;

/* Compares the sum with formulas, on these nodes or on all. Gives the largest differences of the displacement
 * and of its derivative, and then their own largest values; infinity if one is not finite. */
enum { WH_TRACE_SUMS = 4 };
typedef struct {
  wh_sweep on;
  wh_mode_sum sum;
  const int32_t *node, *group;
  const struct wh_formula *const *formula; /* [group][axis] */
  const double *first;
  double time, lag; /* the displacement is carried on by the second */
  int kept;         /* the difference that `rest` gets, */
  double *rest;     /* if that is set */
} wh_trace_args;

#ifdef WH_BITS
#include "backend/either.h"
#include "base/formula_slope.h"

WH_BODY void sum_modes(const wh_mode_sum *sum, size_t at, double course[2]) {
  course[0] = course[1] = 0;
  WH_UNROLL_FIXED
  for (int k = 0; k < WH_MOST_MODES; k++) {
    if (k >= sum->count) break;
    const double value = sum->mode[k][at];
    course[0] += sum->weight[0][k] * value;
    course[1] += sum->weight[1][k] * value;
  }
}

WH_BODY void superpose_point(wh_point p, const wh_superpose_args *a) {
  if (p.region != WH_SINGLE) return;
  double course[3][2];
  for (int x = 0; x < 3; x++) sum_modes(&a->sum, x * a->on.stride + p.i, course[x]);
  for (int x = 0; x < 3; x++) {
    const size_t at = x * a->on.stride + p.i;
    a->displacement[at] = course[x][0] + (a->adds ? a->displacement[at] : 0);
    wh_write_either(a->velocity, a->is_narrow, at,
                    course[x][1] + (a->adds ? wh_read_either(a->velocity, a->is_narrow, at) : 0));
  }
}

WH_BODY void note_largest(wh_point p, int sum, double value) {
  p.sums[sum * WH_SUM_STRIDE] =
      wh_reduce(WH_LARGEST, p.sums[sum * WH_SUM_STRIDE], fabs(value) < INFINITY ? fabs(value) : INFINITY);
}

WH_BODY void trace_point(wh_point p, const wh_trace_args *a) {
  if (p.region != WH_SINGLE) return;
  const size_t node = a->node ? a->node[p.i] : p.i, stride = a->on.stride;
  const double at[4] = {a->first[node], a->first[stride + node], a->first[2 * stride + node], a->time};
  WH_LOOP
  for (int x = 0; x < 3; x++) {
    double given[2], summed[2];
    given[0] = wh_formula_run_with_slope(a->formula[3 * (a->group ? a->group[p.i] : 0) + x], at, WH_BY_TIME,
                                         given + 1);
    given[0] += a->lag * given[1];
    sum_modes(&a->sum, x * stride + node, summed);
    for (int n = 0; n < 2; n++) {
      note_largest(p, n, given[n] - summed[n]);
      note_largest(p, 2 + n, given[n]);
      if (a->rest && n == a->kept) a->rest[x * stride + node] = given[n] - summed[n];
    }
  }
}

#endif

WH_SWEEP_KERNEL(superpose, wh_superpose_args, WH_FP64, 1, 0, WH_SUM,
                .vectors = 3 * (a->sum.count + 2 + 2 * a->adds))
WH_SWEEP_KERNEL(trace, wh_trace_args, WH_FP64, 1, WH_TRACE_SUMS, WH_LARGEST, .vectors = 3 + 3 * a->sum.count)

#endif
