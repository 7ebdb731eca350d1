/* The node-by-node parts of an operator that varies. */
#ifndef WH_SOLVE_OPERATOR_SWEEPS_H
#define WH_SOLVE_OPERATOR_SWEEPS_H

#include "backend/sweep.h"

/* ratio = eddy_scale eddy, and inverse = 1 / (c[0] (excess (1 + ratio) stiffness + surface) + c[1] mass). */
typedef struct {
  wh_sweep on;
  const double *coefficients; /* c, on the device */
  const double *eddy, *stiffness, *mass;
  const double *surface; /* [i - list_start], or NULL */
  double eddy_scale, excess;
  float *ratio, *inverse;
} wh_varying_diagonal_args;

/* Over the listed nodes: y += c[0] surface x. The sum is x times that, plus *rest. */
typedef struct {
  wh_sweep on;
  const double *coefficients, *surface, *rest;
  const void *x;
  void *y;
} wh_surface_term_args;

#ifdef WH_BITS

WH_BODY void surface_term_point(wh_point p, const wh_surface_term_args *a) {
  if (p.region != WH_LISTED) return;
  const double x = ((const wh_real *)a->x)[p.i],
               term = a->coefficients[0] * a->surface[p.i - a->on.first] * x;
  ((wh_real *)a->y)[p.i] += (wh_real)term;
  wh_add(p, &a->on, 0, term * x);
  if (p.i == a->on.first) p.sums[0] += *a->rest;
}

#if WH_BITS == 64
WH_BODY void varying_diagonal_point(wh_point p, const wh_varying_diagonal_args *a) {
  const double ratio = a->eddy_scale * a->eddy[p.i];
  double diagonal =
      a->coefficients[0] * a->excess * (1 + ratio) * a->stiffness[p.i] + a->coefficients[1] * a->mass[p.i];
  if (p.region == WH_LISTED && a->surface)
    diagonal += a->coefficients[0] * a->surface[p.i - a->on.nodes.list_start];
  a->ratio[p.i] = (float)ratio;
  a->inverse[p.i] = 1 / (float)diagonal;
}
#endif

#endif

WH_SWEEP_KERNEL(surface_term, wh_surface_term_args, WH_BOTH, 1, 1, WH_SUM, .vectors = 3 + 8 / size)
WH_SWEEP_KERNEL(varying_diagonal, wh_varying_diagonal_args, WH_FP64, 1, 0, WH_SUM, .vectors = 4)

#endif
