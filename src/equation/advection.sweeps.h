/* The vector work of the explicit part of a step, for three fields or for one. */
#ifndef WH_EQUATION_ADVECTION_SWEEPS_H
#define WH_EQUATION_ADVECTION_SWEEPS_H

#include "backend/sweep.h"

enum { WH_SUBSTEPPED = 1 }; /* variant of `extrapolate` */

/* With the newest explicit term in `split` and the earlier ones in `term`:
 *   force = sum of ext[j] term + B (uniform + sum of bdf[j] u[j]),
 * where bdf[0] carried replaces the last sum if advection is sub-stepped.
 * Then the newest term replaces term[1], and the velocity extrapolated with `ext` replaces u[2]. */
typedef struct {
  wh_sweep on;
  double ext[3], bdf[3], uniform[3];
  const double *split, *mass, *carried;
  double *term[2], *u[3], *force;
} wh_extrapolate_args;

enum { WH_FIRST_STAGE = 1, WH_LAST_STAGE = 2 }; /* variants of `substep` */

/* One stage of the classical Runge-Kutta method for du/dt = split / mass. */
typedef struct {
  wh_sweep on;
  const double *split, *mass;
  double weight, reach; /* sum += weight k, and stage = start + reach k; the last stage sets start = sum */
  double *start, *sum, *stage;
  /* If set, at [pitch (i - list_start)]: the integral of n times the basis function over Dirichlet
   * velocities. */
  const double *area;
  size_t pitch;
  const double *velocity; /* at the start of the time step, */
  double dt;              /* and its length */
} wh_substep_args;

#if WH_BITS == 64

WH_BODY void extrapolate_fields(wh_point p, const wh_extrapolate_args *a, int fields) {
  const double mass = a->mass[p.i];
  WH_UNROLL
  for (int c = 0; c < fields; c++) {
    const size_t at = c * a->on.stride + p.i;
    const double u[3] = {a->u[0][at], a->u[1][at], a->u[2][at]};
    const double earlier = a->ext[1] * a->term[0][at] + a->ext[2] * a->term[1][at];
    const double history = p.variant & WH_SUBSTEPPED ? a->bdf[0] * a->carried[at]
                                                     : a->bdf[0] * u[0] + a->bdf[1] * u[1] + a->bdf[2] * u[2];
    const double term = wh_sum(p, &a->on, a->split, c);
    a->force[at] = a->ext[0] * term + earlier + mass * (history + a->uniform[c]);
    a->term[1][at] = term;
    a->u[2][at] = a->ext[0] * u[0] + a->ext[1] * u[1] + a->ext[2] * u[2];
  }
}

WH_BODY void extrapolate_point(wh_point p, const wh_extrapolate_args *a) { extrapolate_fields(p, a, 3); }
WH_BODY void extrapolate_one_point(wh_point p, const wh_extrapolate_args *a) { extrapolate_fields(p, a, 1); }

/* Advection has no values for what flows in, and extrapolates, which is unstable if a step brings in more
 * than a few times a node's mass. Such a node is made heavier, by a factor that keeps the order in time. */
WH_BODY double substep_mass(wh_point p, const wh_substep_args *a) {
  const double mass = a->mass[p.i];
  if (p.region != WH_LISTED || !a->area) return mass;
  const double *area = a->area + a->pitch * (p.i - a->on.nodes.list_start);
  double flux = 0;
  for (int c = 0; c < 3; c++) flux += area[c] * a->velocity[c * a->on.stride + p.i];
  const double share = flux < 0 ? flux * a->dt / (3 * mass) : 0;
  return mass * (1 + share * share * share * share);
}

WH_BODY void substep_fields(wh_point p, const wh_substep_args *a, int fields) {
  const double mass = substep_mass(p, a);
  double slope[3], start[3], sum[3];
  for (int c = 0; c < fields; c++) {
    const size_t at = c * a->on.stride + p.i;
    start[c] = p.variant & WH_LAST_STAGE ? 0 : a->start[at];
    sum[c] = p.variant & WH_FIRST_STAGE ? start[c] : a->sum[at];
    slope[c] = wh_sum(p, &a->on, a->split, c) * (1 / mass);
  }
  for (int c = 0; c < fields; c++) {
    const size_t at = c * a->on.stride + p.i;
    (p.variant & WH_LAST_STAGE ? a->start : a->sum)[at] = sum[c] + a->weight * slope[c];
    if (!(p.variant & WH_LAST_STAGE)) a->stage[at] = start[c] + a->reach * slope[c];
  }
}

WH_BODY void substep_point(wh_point p, const wh_substep_args *a) { substep_fields(p, a, 3); }
WH_BODY void substep_one_point(wh_point p, const wh_substep_args *a) { substep_fields(p, a, 1); }

#endif

WH_SWEEP_KERNEL(extrapolate, wh_extrapolate_args, WH_FP64, 2, 0, WH_SUM, .vectors = a->carried ? 28 : 25,
                .splits = 3)
WH_SWEEP_KERNEL(extrapolate_one, wh_extrapolate_args, WH_FP64, 2, 0, WH_SUM, .vectors = a->carried ? 10 : 9,
                .splits = 1)
WH_SWEEP_KERNEL(substep, wh_substep_args, WH_FP64, 3, 0, WH_SUM, .vectors = 13 - 3 * a->on.variant,
                .splits = 3)
WH_SWEEP_KERNEL(substep_one, wh_substep_args, WH_FP64, 3, 0, WH_SUM, .vectors = 5 - a->on.variant,
                .splits = 1)

#endif
