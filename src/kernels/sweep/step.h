/* The vector work of a time step. */
#ifndef WH_KERNELS_SWEEP_STEP_H
#define WH_KERNELS_SWEEP_STEP_H

#include "kernels/sweep/point.h"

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

WH_BODY void average_point(wh_point p, const wh_average_args *a) {
  const double mass = a->mass[p.i];
  double sum[3];
  for (int c = 0; c < 3; c++)
    sum[c] = (p.variant & WH_HAS_SOURCE ? a->source[c * a->on.stride + p.i] : 0) +
             a->scale * wh_sum(p, &a->on, a->split, c);
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + p.i] = sum[c] * (1 / mass);
}

/* Advection has no values for what flows in, and extrapolates, which is unstable if a step brings in more
 * than a few times a node's mass. Such a node is made heavier, by a factor that keeps the order in time. */
WH_BODY double substep_mass(wh_point p, const wh_substep_args *a) {
  const double mass = a->mass[p.i];
  if (p.region != WH_LISTED || !a->nodes) return mass;
  const double *area = a->nodes[p.i - a->on.nodes.list_start].given_area;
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

/* The variant WH_HAS_SOURCE is the one with the mass term. */
WH_BODY void pressure_residual_point(wh_point p, const wh_pressure_residual_args *a) {
  double r = wh_sum(p, &a->on, a->split, 0);
  if (p.variant & WH_HAS_SOURCE) r += p.ratio[0] * a->mass[p.i];
  if (p.region == WH_LISTED && a->flux) r -= a->flux[p.i - a->on.nodes.list_start];
  wh_constrain(p, &a->on, a->constraint, 1, &r);
  a->r[p.i] = r;
}

WH_BODY void pressure_update_point(wh_point p, const wh_pressure_update_args *a) {
  const double pressure = a->p[p.i] + a->change[p.i], image = a->first_residual[p.i] - a->last_residual[p.i];
  a->p[p.i] = pressure;
  a->image[p.i] = image;
}

#endif
