/* The node-by-node parts of an operator that varies. */
#ifndef WH_SOLVE_OPERATOR_SWEEPS_H
#define WH_SOLVE_OPERATOR_SWEEPS_H

#include "backend/sweep.h"

/* ratio = eddy_scale eddy, and diagonal = excess (1 + ratio) stiffness + surface. */
typedef struct {
  wh_sweep on;
  const wh_real *eddy;
  const float *stiffness;
  const wh_real *surface; /* [i - list_start], or NULL */
  double eddy_scale, excess;
  float *ratio, *diagonal;
} wh_varying_diagonal_args;

/* Over the listed nodes: y += c[0] surface x. The sum is x times that, plus *rest. */
typedef struct {
  wh_sweep on;
  const double *coefficients, *rest;
  const void *surface;
  bool is_wide; /* it is in FP64 */
  const void *x;
  void *y;
} wh_surface_term_args;

#ifdef WH_BITS

WH_BODY void surface_term_point(wh_point p, const wh_surface_term_args *a) {
  if (p.region != WH_LISTED) return;
  const int32_t n = p.i - a->on.first;
  const double surface = a->is_wide ? ((const double *)a->surface)[n] : ((const float *)a->surface)[n];
  const double x = ((const wh_real *)a->x)[p.i], term = a->coefficients[0] * surface * x;
  ((wh_real *)a->y)[p.i] += (wh_real)term;
  wh_add(p, &a->on, 0, term * x);
  if (p.i == a->on.first) p.sums[0] += *a->rest;
}

WH_BODY void varying_diagonal_point(wh_point p, const wh_varying_diagonal_args *a) {
  const wh_real ratio = (wh_real)a->eddy_scale * a->eddy[p.i];
  wh_real diagonal = (wh_real)a->excess * (1 + ratio) * a->stiffness[p.i];
  if (p.region == WH_LISTED && a->surface) diagonal += a->surface[p.i - a->on.nodes.list_start];
  a->ratio[p.i] = (float)ratio;
  a->diagonal[p.i] = (float)diagonal;
}

#endif

WH_SWEEP_KERNEL(surface_term, wh_surface_term_args, WH_BOTH, 1, 1, WH_SUM, .vectors = 3 + 8 / size)
WH_SWEEP_KERNEL(varying_diagonal, wh_varying_diagonal_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 1 + 12 / size)

#endif
