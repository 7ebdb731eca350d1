/* The vector work of conjugate gradients. The step along p is added to x only when p is next read. */
#ifndef WH_SOLVE_CG_SWEEPS_H
#define WH_SOLVE_CG_SWEEPS_H

#include "backend/sweep.h"

enum { WH_THREE_FIELDS = 1, WH_JACOBI = 2 };
enum { WH_SUM_PLAIN = 1, WH_SUM_WEIGHTED, WH_SUM_RESIDUAL, WH_CG_SUMS }; /* after r . z */

typedef struct {
  wh_sweep on;
  wh_constraint constraint;
  const float *inverse_mass;
  const void *inverse_diagonal; /* with WH_JACOBI */
  float *r32;                   /* otherwise the preconditioner reads this, */
  const float *z;               /* and writes this; */
  const double *z64;            /* or, if this is set, it reads r and writes this */
  void *r, *p, *q, *x;          /* to finish with z itself, p is NULL */
  bool has_p, has_x;            /* they count as zero until they are first written */
  const void *product;          /* the split vector of the operator applied to p */
  /* To start: r = scale (rhs + sign split). To finish: solution += x / scale, and the sum is of x^2 times
   * weight / inverse_mass. */
  const double *rhs, *split;
  double scale, sign, weight;
  double *solution;
} wh_cg_args;

/* For the profile, in values of `size` bytes. */
static inline double wh_cg_fields(const wh_cg_args *a) { return a->on.variant & WH_THREE_FIELDS ? 3 : 1; }
static inline double wh_cg_jacobi(const wh_cg_args *a) { return a->on.variant & WH_JACOBI ? 1 : 0; }
static inline double wh_cg_z(const wh_cg_args *a, double size) {
  return a->z64 || a->on.variant & WH_JACOBI ? 1 : 4 / size;
}

static inline double wh_cg_beside_r(const wh_cg_args *a, double size) {
  return 4 / size + (a->on.variant & WH_JACOBI ? 1 : size == 8 && !a->z64 ? wh_cg_fields(a) / 2 : 0);
}

#ifdef WH_BITS

WH_BODY int cg_fields(wh_point p) { return p.variant & WH_THREE_FIELDS ? 3 : 1; }

WH_BODY wh_real *cg_at(wh_point p, const wh_cg_args *a, const void *vector, int field) {
  return (wh_real *)vector + field * a->on.stride + p.i;
}

WH_BODY wh_real cg_inverse_diagonal(wh_point p, const wh_cg_args *a) {
  return p.variant & WH_JACOBI ? *cg_at(p, a, a->inverse_diagonal, 0) : 0;
}

WH_BODY wh_real cg_preconditioned(wh_point p, const wh_cg_args *a, int field) {
  const size_t at = field * a->on.stride + p.i;
  return WH_BITS == 64 && a->z64 ? (wh_real)a->z64[at] : a->z[at];
}

/* Keeps only the free part of a node's values. */
WH_BODY void cg_constrain(wh_point p, const wh_cg_args *a, wh_real *v) {
  if (wh_rule(p, &a->on, a->constraint) == WH_FREE) return;
  double free[3];
  for (int f = 0; f < cg_fields(p); f++) free[f] = v[f];
  wh_constrain(p, &a->on, a->constraint, cg_fields(p), free);
  for (int f = 0; f < cg_fields(p); f++) v[f] = (wh_real)free[f];
}

/* Stores a new residual and adds to its sums. */
WH_BODY void cg_set_residual(wh_point p, const wh_cg_args *a, const wh_real *r, wh_real inverse_diagonal) {
  const wh_real inverse_mass = a->inverse_mass[p.i];
  wh_real square = 0;
  for (int f = 0; f < cg_fields(p); f++) {
    square += r[f] * r[f];
    *cg_at(p, a, a->r, f) = r[f];
    if (WH_BITS == 64 && !(p.variant & WH_JACOBI) && !a->z64) a->r32[f * a->on.stride + p.i] = (float)r[f];
  }
  if (p.variant & WH_JACOBI) wh_add(p, &a->on, 0, square * inverse_diagonal);
  wh_add(p, &a->on, WH_SUM_PLAIN, square);
  wh_add(p, &a->on, WH_SUM_WEIGHTED, square * inverse_mass);
  if (cg_fields(p) == 1) wh_add(p, &a->on, WH_SUM_RESIDUAL, r[0]);
}

WH_BODY void cg_start_point(wh_point p, const wh_cg_args *a) {
  const wh_real inverse_diagonal = cg_inverse_diagonal(p, a);
  double exact[3];
  wh_real r[3];
  for (int f = 0; f < cg_fields(p); f++) {
    exact[f] = a->rhs[f * a->on.stride + p.i];
    if (a->split) exact[f] += a->sign * wh_sum_double(p, &a->on, a->split, f);
  }
  wh_constrain(p, &a->on, a->constraint, cg_fields(p), exact);
  for (int f = 0; f < cg_fields(p); f++) r[f] = (wh_real)(a->scale * exact[f]);
  cg_set_residual(p, a, r, inverse_diagonal);
  if (p.variant & WH_JACOBI)
    for (int f = 0; f < cg_fields(p); f++) *cg_at(p, a, a->p, f) = inverse_diagonal * r[f];
}

/* z . (r - ratio[1]) and -z . q, where the ratio is as in the update. */
WH_BODY void cg_dots_point(wh_point p, const wh_cg_args *a) {
  for (int f = 0; f < cg_fields(p); f++) {
    const double z = cg_preconditioned(p, a, f);
    wh_add(p, &a->on, 0, z * (*cg_at(p, a, a->r, f) - p.ratio[1]));
    if (a->has_p) wh_add(p, &a->on, 1, -z * *cg_at(p, a, a->q, f));
  }
}

/* x += ratio[0] p, and p = z + ratio[1] p. */
WH_BODY void cg_direction_point(wh_point p, const wh_cg_args *a) {
  const wh_real inverse_diagonal = cg_inverse_diagonal(p, a);
  wh_real z[3], direction[3], x[3];
  for (int f = 0; f < cg_fields(p); f++) {
    z[f] = p.variant & WH_JACOBI ? inverse_diagonal * *cg_at(p, a, a->r, f) : cg_preconditioned(p, a, f);
    direction[f] = a->has_p ? *cg_at(p, a, a->p, f) : 0;
    x[f] = a->has_x ? *cg_at(p, a, a->x, f) : 0;
  }
  if (!(p.variant & WH_JACOBI)) cg_constrain(p, a, z);
  for (int f = 0; f < cg_fields(p); f++) {
    if (a->has_p) *cg_at(p, a, a->x, f) = x[f] + p.ratio[0] * direction[f];
    *cg_at(p, a, a->p, f) = z[f] + p.ratio[1] * direction[f];
  }
}

/* r -= ratio[0] q + ratio[1], where the second term is r's mean if the operator is singular. */
WH_BODY void cg_update_point(wh_point p, const wh_cg_args *a) {
  const wh_real inverse_diagonal = cg_inverse_diagonal(p, a);
  wh_real q[3], r[3];
  for (int f = 0; f < cg_fields(p); f++) q[f] = wh_sum(p, &a->on, a->product, f);
  cg_constrain(p, a, q);
  for (int f = 0; f < cg_fields(p); f++) r[f] = *cg_at(p, a, a->r, f) - p.ratio[0] * q[f] - p.ratio[1];
  cg_set_residual(p, a, r, inverse_diagonal);
  if (!(p.variant & WH_JACOBI))
    for (int f = 0; f < cg_fields(p); f++) *cg_at(p, a, a->q, f) = q[f];
}

/* The correction is constrained again in FP64, so that rounding in FP32 cannot leak through a wall. */
WH_BODY void cg_finish_point(wh_point p, const wh_cg_args *a) {
  const float mass = 1 / a->inverse_mass[p.i];
  double change[3], solution[3], square = 0;
  for (int f = 0; f < cg_fields(p); f++) {
    const wh_real direction = a->p ? *cg_at(p, a, a->p, f) : cg_preconditioned(p, a, f);
    change[f] = p.ratio[0] * direction + (a->has_x ? *cg_at(p, a, a->x, f) : 0);
    solution[f] = a->solution[f * a->on.stride + p.i];
  }
  wh_constrain(p, &a->on, a->constraint, cg_fields(p), change);
  for (int f = 0; f < cg_fields(p); f++) {
    a->solution[f * a->on.stride + p.i] = solution[f] + change[f] * (1 / a->scale);
    square += change[f] * change[f];
  }
  wh_add(p, &a->on, 0, a->weight * mass * square);
}

#endif

WH_SWEEP_KERNEL(cg_start, wh_cg_args, WH_BOTH, 4, WH_CG_SUMS, WH_SUM,
                .vectors = wh_cg_beside_r(a, size) + wh_cg_fields(a) * (8 / size + 1 + wh_cg_jacobi(a)),
                .splits = a->split ? wh_cg_fields(a) * 8 / size : 0)
WH_SWEEP_KERNEL(cg_dots, wh_cg_args, WH_BOTH, 2, 2, WH_SUM,
                .vectors = wh_cg_fields(a) * (wh_cg_z(a, size) + 1 + a->has_p))
WH_SWEEP_KERNEL(cg_direction, wh_cg_args, WH_BOTH, 4, 0, WH_SUM,
                .vectors = wh_cg_jacobi(a) +
                           wh_cg_fields(a) * (wh_cg_z(a, size) + 1 + 2 * a->has_p + a->has_x))
WH_SWEEP_KERNEL(cg_update, wh_cg_args, WH_BOTH, 4, WH_CG_SUMS, WH_SUM,
                .vectors = wh_cg_beside_r(a, size) + wh_cg_fields(a) * (3 - wh_cg_jacobi(a)),
                .splits = wh_cg_fields(a))
WH_SWEEP_KERNEL(cg_finish, wh_cg_args, WH_BOTH, 2, 1, WH_SUM,
                .vectors = 4 / size + wh_cg_fields(a) * (16 / size + 1 + a->has_x))

#endif
