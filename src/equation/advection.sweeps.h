/* The vector work of the explicit part of a step, for three fields or for one. */
#ifndef WH_EQUATION_ADVECTION_SWEEPS_H
#define WH_EQUATION_ADVECTION_SWEEPS_H

#include "backend/sweep.h"

enum { WH_SUBSTEPPED = 1, WH_TERMS_IN_FP32 = 2 }; /* variants of `extrapolate` */

/* With the newest explicit term in `split` and the earlier ones in `term`:
 *   force = sum of ext[j] term + B (uniform + sum of bdf[j] u[j] + carried).
 * Then the newest term replaces term[1], and the velocity extrapolated with `ext` replaces u[2]. */
typedef struct {
  wh_sweep on;
  double ext[3], bdf[3], rate, uniform[3]; /* the rate is the sum of bdf, or 0 to leave out that times u[0] */
  const void *split, *carried;             /* these may be in FP32; the newest term then also has */
  const wh_real *sources;                  /* this, if it is set, which may be `force` */
  const wh_real *mass;
  wh_real *term[2], *u[3], *force;
} wh_extrapolate_args;

/* On a mesh that moves, terms are kept for a unit mass. `hold_term` sets y = split / mass, and
 * `extrapolate_held` takes that for `split`, which it leaves where it is. */
enum { WH_HOLDS_THREE = 1 }; /* their variant */
typedef struct {
  wh_sweep on;
  const wh_real *split, *mass;
  wh_real *y;
} wh_hold_args;

enum { WH_FIRST_STAGE = 1, WH_LAST_STAGE = 2 }; /* variants of `substep` */

/* One stage of the classical Runge-Kutta method for du/dt = k = split / mass. */
typedef struct {
  wh_sweep on;
  const wh_real *split, *mass, *start;
  double weight,
      reach; /* sum += weight k, from zero in the first; and stage = start + reach k, but for the last */
  wh_real *sum, *stage;
  /* If set, at [pitch (i - list_start)]: the integral of n times the basis function over Dirichlet
   * velocities. */
  const double *area;
  size_t pitch;
  const wh_real *velocity; /* at the start of the time step, */
  double dt;               /* and its length */
} wh_substep_args;

enum { WH_FILTERS_THREE = 1 }; /* a variant of `filter_change` */

/* u += split / mass, as far as the constraint lets it. Sums the mass times the square of that change. */
typedef struct {
  wh_sweep on;
  const wh_real *split, *mass;
  wh_constraint constraint;
  wh_real *u;
} wh_filter_change_args;

static inline double wh_term_size(const wh_extrapolate_args *a, double size) {
  return a->on.variant & WH_TERMS_IN_FP32 ? 4 / size : 1;
}

static inline double wh_extrapolated(const wh_extrapolate_args *a, double size) {
  return 8 + !!a->sources + (a->carried ? wh_term_size(a, size) : 0);
}

#ifdef WH_BITS

/* Levels enter by their differences, so that the rounding of the coefficients makes no field drift. */
WH_BODY void extrapolate_fields(wh_point p, const wh_extrapolate_args *a, int fields, bool is_held) {
  const bool is_narrow = p.variant & WH_TERMS_IN_FP32;
  const wh_real mass = a->mass[p.i], ext[3] = {(wh_real)a->ext[0], (wh_real)a->ext[1], (wh_real)a->ext[2]};
  WH_UNROLL
  for (int c = 0; c < fields; c++) {
    const size_t at = c * a->on.stride + p.i;
    const wh_real u = a->u[0][at], back[2] = {a->u[1][at] - u, a->u[2][at] - u};
    const wh_real earlier = ext[1] * a->term[0][at] + ext[2] * a->term[1][at];
    wh_real rest = (wh_real)a->bdf[1] * back[0] + (wh_real)a->bdf[2] * back[1] + (wh_real)a->uniform[c];
    if (!is_held && p.variant & WH_SUBSTEPPED)
      rest += is_narrow ? ((const float *)a->carried)[at] : ((const wh_real *)a->carried)[at];
    wh_real term = is_held     ? ((const wh_real *)a->split)[at]
                   : is_narrow ? wh_sum_float(p, &a->on, a->split, c)
                               : wh_sum(p, &a->on, a->split, c);
    if (is_narrow && a->sources) term += a->sources[at];
    a->force[at] =
        (is_held ? mass * (ext[0] * term + earlier + rest) : ext[0] * term + earlier + mass * rest) +
        mass * ((wh_real)a->rate * u);
    if (!is_held) a->term[1][at] = term;
    a->u[2][at] = u + (ext[1] * back[0] + ext[2] * back[1]);
  }
}

WH_BODY void extrapolate_point(wh_point p, const wh_extrapolate_args *a) {
  extrapolate_fields(p, a, 3, false);
}
WH_BODY void extrapolate_one_point(wh_point p, const wh_extrapolate_args *a) {
  extrapolate_fields(p, a, 1, false);
}
WH_BODY void extrapolate_held_point(wh_point p, const wh_extrapolate_args *a) {
  if (p.region == WH_SINGLE) extrapolate_fields(p, a, p.variant & WH_HOLDS_THREE ? 3 : 1, true);
}

WH_BODY void hold_term_point(wh_point p, const wh_hold_args *a) {
  const int fields = p.variant & WH_HOLDS_THREE ? 3 : 1;
  const wh_real inverse = 1 / a->mass[p.i];
  wh_real term[3];
  for (int c = 0; c < fields; c++) term[c] = inverse * wh_sum(p, &a->on, a->split, c);
  for (int c = 0; c < fields; c++) a->y[c * a->on.stride + p.i] = term[c];
}

/* Advection has no values for what flows in, and extrapolates, which is unstable if a step brings in more
 * than a few times a node's mass. Such a node is made heavier, by a factor that keeps the order in time. */
WH_BODY wh_real substep_mass(wh_point p, const wh_substep_args *a) {
  const wh_real mass = a->mass[p.i];
  if (p.region != WH_LISTED || !a->area) return mass;
  const double *area = a->area + a->pitch * (p.i - a->on.nodes.list_start);
  wh_real flux = 0;
  for (int c = 0; c < 3; c++) flux += (wh_real)area[c] * a->velocity[c * a->on.stride + p.i];
  const wh_real share = flux < 0 ? flux * (wh_real)a->dt / (3 * mass) : 0;
  return mass * (1 + share * share * share * share);
}

WH_BODY void substep_fields(wh_point p, const wh_substep_args *a, int fields) {
  const wh_real inverse = 1 / substep_mass(p, a);
  wh_real slope[3], start[3], sum[3];
  for (int c = 0; c < fields; c++) {
    const size_t at = c * a->on.stride + p.i;
    start[c] = p.variant & WH_LAST_STAGE ? 0 : a->start[at];
    sum[c] = p.variant & WH_FIRST_STAGE ? 0 : a->sum[at];
    slope[c] = wh_sum(p, &a->on, a->split, c) * inverse;
  }
  for (int c = 0; c < fields; c++) {
    const size_t at = c * a->on.stride + p.i;
    a->sum[at] = sum[c] + (wh_real)a->weight * slope[c];
    if (!(p.variant & WH_LAST_STAGE)) a->stage[at] = start[c] + (wh_real)a->reach * slope[c];
  }
}

WH_BODY void substep_point(wh_point p, const wh_substep_args *a) { substep_fields(p, a, 3); }
WH_BODY void substep_one_point(wh_point p, const wh_substep_args *a) { substep_fields(p, a, 1); }

WH_BODY void filter_change_point(wh_point p, const wh_filter_change_args *a) {
  const int fields = p.variant & WH_FILTERS_THREE ? 3 : 1;
  const wh_real mass = a->mass[p.i];
  wh_real change[3], u[3];
  for (int c = 0; c < fields; c++) {
    change[c] = wh_sum(p, &a->on, a->split, c) / mass;
    u[c] = a->u[c * a->on.stride + p.i];
  }
  wh_constrain(p, &a->on, a->constraint, fields, change);
  for (int c = 0; c < fields; c++) {
    a->u[c * a->on.stride + p.i] = u[c] + change[c];
    wh_add(p, &a->on, 0, (double)mass * change[c] * change[c]);
  }
}

#endif

WH_SWEEP_KERNEL(extrapolate, wh_extrapolate_args, WH_BOTH, 4, 0, WH_SUM,
                .vectors = 1 + 3 * wh_extrapolated(a, size), .splits = 3 * wh_term_size(a, size))
WH_SWEEP_KERNEL(extrapolate_one, wh_extrapolate_args, WH_BOTH, 4, 0, WH_SUM,
                .vectors = 1 + wh_extrapolated(a, size), .splits = wh_term_size(a, size))
WH_SWEEP_KERNEL(hold_term, wh_hold_args, WH_BOTH, 2, 0, WH_SUM, .vectors = 2 + 2 * a->on.variant,
                .splits = 1 + 2 * a->on.variant)
WH_SWEEP_KERNEL(extrapolate_held, wh_extrapolate_args, WH_BOTH, 2, 0, WH_SUM,
                .vectors = 9 + 16 * a->on.variant)
WH_SWEEP_KERNEL(substep, wh_substep_args, WH_BOTH, 3, 0, WH_SUM, .vectors = 13 - 3 * a->on.variant,
                .splits = 3)
WH_SWEEP_KERNEL(substep_one, wh_substep_args, WH_BOTH, 3, 0, WH_SUM, .vectors = 5 - a->on.variant,
                .splits = 1)
WH_SWEEP_KERNEL(filter_change, wh_filter_change_args, WH_BOTH, 2, 1, WH_SUM, .vectors = 3 + 4 * a->on.variant,
                .splits = 1 + 2 * a->on.variant)

#endif
