/* The node-by-node parts of an operator. */
#ifndef WH_SOLVE_OPERATOR_SWEEPS_H
#define WH_SOLVE_OPERATOR_SWEEPS_H

#include "backend/sweep.h"

/* ratio = eddy_scale eddy, and diagonal = excess (1 + ratio) stiffness + surface. If there is an extra mass,
 * whole_mass = mass + that. */
typedef struct {
  wh_sweep on;
  const wh_real *eddy;
  const float *stiffness;
  const wh_real *surface; /* [i - list_start], or NULL */
  double eddy_scale, excess;
  const float *mass;
  const wh_real *extra_mass;
  float *ratio, *diagonal, *whole_mass;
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

enum { WH_HOOP_IN_FP64 = 1 }; /* a variant */

/* For the last two of three fields, with the wavenumber m: y += sign c[0] hoop (x + 2 m times the other). The
 * sum is x times that, plus *rest. */
typedef struct {
  wh_sweep on;
  const double *coefficients, *rest;
  double sign, wavenumber;
  const void *hoop, *x;
  void *y;
} wh_hoop_term_args;

enum { WH_MASS_OF_THREE = 1, WH_MASS_IN_FP64 = 2 }; /* variants */

/* For one field or three: y += factor c[1] mass x, where c[1] is 1 with no coefficients. The sum is x times
 * that, plus *rest. */
typedef struct {
  wh_sweep on;
  const double *coefficients, *rest;
  double factor;
  const void *mass, *x;
  void *y;
} wh_mass_term_args;

#ifdef WH_BITS

WH_BODY void mass_term_point(wh_point p, const wh_mass_term_args *a) {
  const int fields = p.variant & WH_MASS_OF_THREE ? 3 : 1;
  const double mass =
      p.variant & WH_MASS_IN_FP64 ? ((const double *)a->mass)[p.i] : ((const float *)a->mass)[p.i];
  const wh_real by = (wh_real)(a->factor * (a->coefficients ? a->coefficients[1] : 1) * mass);
  wh_real x[3], y[3];
  double square = 0;
  for (int f = 0; f < fields; f++) {
    x[f] = ((const wh_real *)a->x)[f * a->on.stride + p.i];
    y[f] = ((const wh_real *)a->y)[f * a->on.split_stride + p.i];
    square += (double)x[f] * x[f];
  }
  for (int f = 0; f < fields; f++) ((wh_real *)a->y)[f * a->on.split_stride + p.i] = y[f] + by * x[f];
  wh_add(p, &a->on, 0, by * square);
  p.sums[0] += p.i == 0 ? *a->rest : 0;
}

WH_BODY void hoop_term_point(wh_point p, const wh_hoop_term_args *a) {
  const double hoop =
      p.variant & WH_HOOP_IN_FP64 ? ((const double *)a->hoop)[p.i] : ((const float *)a->hoop)[p.i];
  const wh_real *x = (const wh_real *)a->x + p.i;
  wh_real *y = (wh_real *)a->y + p.i;
  const double v = x[a->on.stride], w = x[2 * a->on.stride], by = a->sign * a->coefficients[0] * hoop;
  const double term[2] = {by * (v + 2 * a->wavenumber * w), by * (w + 2 * a->wavenumber * v)};
  y[a->on.split_stride] += (wh_real)term[0];
  y[2 * a->on.split_stride] += (wh_real)term[1];
  wh_add(p, &a->on, 0, term[0] * v + term[1] * w);
  p.sums[0] += p.i == 0 ? *a->rest : 0;
}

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
  if (a->extra_mass) a->whole_mass[p.i] = (float)(a->mass[p.i] + a->extra_mass[p.i]);
  a->ratio[p.i] = (float)ratio;
  a->diagonal[p.i] = (float)diagonal;
}

#endif

WH_SWEEP_KERNEL(surface_term, wh_surface_term_args, WH_BOTH, 1, 1, WH_SUM, .vectors = 3 + 8 / size)
WH_SWEEP_KERNEL(mass_term, wh_mass_term_args, WH_BOTH, 4, 1, WH_SUM,
                .vectors = (a->on.variant & WH_MASS_OF_THREE ? 9 : 3) +
                           (a->on.variant & WH_MASS_IN_FP64 ? 8 : 4) / size)
WH_SWEEP_KERNEL(hoop_term, wh_hoop_term_args, WH_BOTH, 2, 1, WH_SUM, .vectors = 7)
WH_SWEEP_KERNEL(varying_diagonal, wh_varying_diagonal_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 1 + 12 / size)

#endif
