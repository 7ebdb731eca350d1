/* The first and last sweeps of a solve, in the precision of its solution. That of the iteration may be lower.
 */
#ifndef WH_SOLVE_ENDS_SWEEPS_H
#define WH_SOLVE_ENDS_SWEEPS_H

#include "solve/cg_point.h"
#include "solve/residual.h"

/* One more sum, of a Jacobi step's square times mass weight. */
enum { WH_SUM_STEP = WH_CG_SUMS, WH_RELAX_SUMS };

/* Of the iteration. Either may be set, or both where it is written. */
typedef struct {
  double *wide;
  float *narrow;
} wh_either;

/* cg_start: r = scale residual, whose `uniform` is ratio[0]. With WH_JACOBI, p = r / diagonal.
 * cg_relax: solution += scale residual / diagonal.
 * cg_finish: solution += (x + ratio[0] p) / scale, where WH_JACOBI adds r / diagonal to the bracket.
 *   The sum is of that bracket's square times mass weight. */
typedef struct {
  wh_sweep on;
  wh_constraint constraint;
  wh_diagonal diagonal; /* cg_start of one field needs no stiffness, but for WH_JACOBI */
  wh_residual residual;
  const wh_real *mass; /* if the residual has such terms */
  double scale, weight;
  wh_either r, p, x;
  wh_real *solution;
  wh_real *total, *image; /* if set, for one field: total += the solution, and image = rhs - r / scale */
} wh_ends_args;

/* For the profile, in values of `size` bytes. */
static inline double wh_either_size(wh_either v, double size) {
  return (8.0 * !!v.wide + 4.0 * !!v.narrow) / size;
}

static inline double wh_ends_inputs(const wh_ends_args *a, double size) {
  return (a->diagonal.stiffness ? 8 : 4) / size + (size == 8 && a->mass) +
         wh_cg_fields(&a->on) * !!a->residual.rhs;
}

#ifdef WH_BITS

WH_BODY wh_real either_value(wh_either v, size_t at) {
  return WH_BITS == 64 && v.wide ? (wh_real)v.wide[at] : v.narrow[at];
}

WH_BODY void either_set(wh_either v, size_t at, wh_real value) {
  if (WH_BITS == 64 && v.wide) v.wide[at] = value;
  if (WH_BITS == 32 || v.narrow) v.narrow[at] = (float)value;
}

/* The mass term is taken from the right-hand side first, since the two nearly cancel. */
WH_BODY void first_residual(wh_point p, const wh_ends_args *a, wh_real *r) {
  const wh_residual *of = &a->residual;
  for (int f = 0; f < cg_fields(p); f++) {
    const size_t at = f * a->on.stride + p.i;
    r[f] = of->rhs ? of->rhs[at] : 0;
    if (WH_BITS == 32 && of->rate != 0) r[f] -= a->mass[p.i] * ((wh_real)of->rate * a->solution[at]);
    if (of->split) r[f] += (wh_real)of->sign * wh_sum(p, &a->on, of->split, f);
  }
  if (cg_fields(p) == 1 && of->uniform.top) r[0] += p.ratio[0] * a->mass[p.i];
  if (cg_fields(p) == 1 && p.region == WH_LISTED && of->surface)
    r[0] -= (wh_real)of->surface[p.i - a->on.nodes.list_start];
  wh_constrain(p, &a->on, a->constraint, cg_fields(p), r);
  for (int f = 0; f < cg_fields(p); f++) r[f] *= (wh_real)a->scale;
}

WH_BODY bool has_diagonal(wh_point p, const wh_ends_args *a) {
  return p.variant != 0 || a->diagonal.stiffness;
}

/* Returns r . r. */
WH_BODY double measure_residual(wh_point p, const wh_ends_args *a, const wh_real *r, float inverse_diagonal) {
  const float weight = a->diagonal.unit_mass / a->diagonal.norm_mass[p.i];

  double square = 0;
  for (int f = 0; f < cg_fields(p); f++) square += (double)r[f] * r[f];
  wh_add(p, &a->on, WH_SUM_PLAIN, square);
  wh_add(p, &a->on, WH_SUM_WEIGHTED, square * weight);
  if (has_diagonal(p, a)) {
    const float share = cg_relaxed_share(p, &a->diagonal, inverse_diagonal);
    wh_add(p, &a->on, WH_SUM_RELAXED, square * (weight * share * share));
  }
  return square;
}

WH_BODY void cg_start_point(wh_point p, const wh_ends_args *a) {
  const float inverse_diagonal = has_diagonal(p, a) ? cg_inverse_diagonal(p, &a->diagonal) : 0;
  wh_real r[3];
  first_residual(p, a, r);
  const double square = measure_residual(p, a, r, inverse_diagonal);
  if (p.variant & WH_JACOBI) wh_add(p, &a->on, 0, square * inverse_diagonal);
  if (cg_fields(p) == 1) wh_add(p, &a->on, WH_SUM_RESIDUAL, r[0]);
  for (int f = 0; f < cg_fields(p); f++) {
    either_set(a->r, f * a->on.stride + p.i, r[f]);
    if (p.variant & WH_JACOBI) either_set(a->p, f * a->on.stride + p.i, inverse_diagonal * r[f]);
  }
}

WH_BODY void cg_relax_point(wh_point p, const wh_ends_args *a) {
  const float inverse_diagonal = cg_inverse_diagonal(p, &a->diagonal);
  const float weight = (float)a->weight * a->diagonal.plain_mass[p.i] * inverse_diagonal * inverse_diagonal;
  wh_real r[3], solution[3];
  for (int f = 0; f < cg_fields(p); f++) solution[f] = a->solution[f * a->on.stride + p.i];
  first_residual(p, a, r);
  wh_add(p, &a->on, WH_SUM_STEP, measure_residual(p, a, r, inverse_diagonal) * weight);
  for (int f = 0; f < cg_fields(p); f++)
    a->solution[f * a->on.stride + p.i] = solution[f] + inverse_diagonal * r[f];
}

/* The correction is constrained again, so that rounding in FP32 cannot leak through a wall. */
WH_BODY void cg_finish_point(wh_point p, const wh_ends_args *a) {
  const wh_real unscale = (wh_real)(1 / a->scale),
                mass = a->diagonal.plain_mass[p.i] * (1 / a->diagonal.unit_mass);
  const wh_real inverse_diagonal = p.variant & WH_JACOBI ? cg_inverse_diagonal(p, &a->diagonal) : 0;
  const bool has_total = cg_fields(p) == 1 && a->total;
  const wh_real total = has_total ? a->total[p.i] : 0,
                image = has_total ? a->residual.rhs[p.i] - unscale * either_value(a->r, p.i) : 0;
  wh_real change[3], solution[3], square = 0;
  for (int f = 0; f < cg_fields(p); f++) {
    const size_t at = f * a->on.stride + p.i;
    change[f] = p.ratio[0] * either_value(a->p, at) + (a->x.wide || a->x.narrow ? either_value(a->x, at) : 0);
    if (p.variant & WH_JACOBI) change[f] += inverse_diagonal * either_value(a->r, at);
    solution[f] = a->solution[at];
  }
  wh_constrain(p, &a->on, a->constraint, cg_fields(p), change);
  for (int f = 0; f < cg_fields(p); f++) {
    solution[f] += unscale * change[f];
    a->solution[f * a->on.stride + p.i] = solution[f];
    square += change[f] * change[f];
  }
  if (has_total) a->total[p.i] = total + solution[0], a->image[p.i] = image;
  wh_add(p, &a->on, 0, a->weight * (mass * square));
}

#endif

WH_SWEEP_KERNEL(cg_start, wh_ends_args, WH_BOTH, 4, WH_CG_SUMS, WH_SUM,
                .vectors = wh_ends_inputs(a, size) +
                           wh_cg_fields(&a->on) * ((a->residual.rate != 0) + wh_either_size(a->r, size) +
                                                   wh_cg_jacobi(&a->on) * wh_either_size(a->p, size)),
                .splits = a->residual.split ? wh_cg_fields(&a->on) : 0)
WH_SWEEP_KERNEL(cg_relax, wh_ends_args, WH_BOTH, 2, WH_RELAX_SUMS, WH_SUM,
                .vectors = wh_ends_inputs(a, size) + 2 * wh_cg_fields(&a->on), .splits = wh_cg_fields(&a->on))
WH_SWEEP_KERNEL(cg_finish, wh_ends_args, WH_BOTH, 4, 1, WH_SUM,
                .vectors = 4 / size * (1 + wh_cg_jacobi(&a->on) * (1 + wh_cg_fields(&a->on))) +
                           (a->total ? 5 : 0) +
                           wh_cg_fields(&a->on) *
                               (2 + wh_either_size(a->p, size) + wh_either_size(a->x, size)))

#endif
