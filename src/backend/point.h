/* What the body of a sweep knows about its node. The launcher defines WH_SUM_STRIDE. */
#ifndef WH_BACKEND_POINT_H
#define WH_BACKEND_POINT_H

#include "backend/real.h"
#include "backend/sweep.h"

typedef enum { WH_SINGLE, WH_PAIRED, WH_LISTED } wh_region;
typedef enum { WH_SUM, WH_LARGEST } wh_reduction; /* the largest of values that are not negative */

/* `region` and `variant` are constants. A body loads all it needs before its first store, since the compiler
 * cannot know that the arrays are distinct. */
typedef struct {
  int32_t i;
  wh_region region;
  int variant;
  wh_real ratio[2];
  double *sums;
} wh_point;

WH_BODY wh_real wh_ratio_value(wh_ratio ratio) {
  return ratio.top && *ratio.bottom != 0 ? (wh_real)(*ratio.top / *ratio.bottom) : 0;
}

WH_BODY double wh_reduce(wh_reduction reduction, double a, double b) {
  return reduction == WH_SUM ? a + b : a > b ? a : b;
}

WH_BODY double wh_dot3(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

WH_BODY void wh_add(wh_point p, const wh_sweep *on, int sum, double term) {
  if (p.region != WH_LISTED || p.i < on->nodes.owned) p.sums[sum * WH_SUM_STRIDE] += term;
}

/* The node's further copies. Those of a halo node have been added before the exchange. */
WH_BODY wh_copies wh_copies_of(wh_point p, const wh_sweep *on) {
  wh_copies copies = {p.i + on->nodes.pair_shift, p.region == WH_PAIRED, 0};
  if (p.region == WH_LISTED && p.i < on->nodes.halo_start)
    copies = on->nodes.copies[p.i - on->nodes.list_start];
  return copies;
}

/* The node's value in a field of a split vector. */
#define WH_DEFINE_SUM(name, type)                                                                            \
  WH_BODY type name(wh_point p, const wh_sweep *on, const void *split, int field) {                          \
    const type *y = (const type *)split + field * on->split_stride;                                          \
    const wh_copies copies = wh_copies_of(p, on);                                                            \
    type sum = y[p.i];                                                                                       \
    for (int c = 0; c < copies.count; c++) sum += y[copies.first + c * copies.step];                         \
    return sum;                                                                                              \
  }
WH_DEFINE_SUM(wh_sum, wh_real)
WH_DEFINE_SUM(wh_sum_float, float)

WH_BODY int32_t wh_rule(wh_point p, const wh_sweep *on, wh_constraint constraint) {
  return p.region == WH_LISTED && constraint.rule ? constraint.rule[p.i - on->nodes.list_start] : WH_FREE;
}

/* Keeps only the free part of a node's values. */
WH_BODY void wh_constrain(wh_point p, const wh_sweep *on, wh_constraint constraint, int fields, wh_real *v) {
  const int32_t rule = wh_rule(p, on, constraint);
  if (rule == WH_FREE) return;
  if (fields == 1 || rule == WH_FIXED) {
    for (int f = 0; f < fields; f++) v[f] = 0;
    return;
  }
  const double *matrix = constraint.projector + 9 * (size_t)(rule - WH_FIRST_PROJECTOR);
  const double x = v[0], y = v[1], z = v[2];
  for (int f = 0; f < 3; f++)
    v[f] = (wh_real)(matrix[3 * f] * x + matrix[3 * f + 1] * y + matrix[3 * f + 2] * z);
}

#endif
