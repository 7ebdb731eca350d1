/* What the sweeps of conjugate gradients share. */
#ifndef WH_SOLVE_CG_POINT_H
#define WH_SOLVE_CG_POINT_H

#include "backend/sweep.h"

enum { WH_THREE_FIELDS = 1, WH_JACOBI = 2 }; /* variants */

/* The sums of a residual, after r . z: of its square, plain and weighted; of r itself, for one field; and the
 * weighted one of what a Jacobi step would leave, roughly. */
enum { WH_SUM_PLAIN = 1, WH_SUM_WEIGHTED, WH_SUM_RESIDUAL, WH_SUM_RELAXED, WH_CG_SUMS };

/* The operator's diagonal is c[0] stiffness + c[1] mass. Weighted sums are of r^2 unit_mass / norm_mass. */
typedef struct {
  const float *c, *stiffness, *mass, *norm_mass;
  const float *plain_mass; /* without the operator's extra one */
  float unit_mass;
} wh_diagonal;

static inline double wh_cg_fields(const wh_sweep *on) { return on->variant & WH_THREE_FIELDS ? 3 : 1; }
static inline double wh_cg_jacobi(const wh_sweep *on) { return on->variant & WH_JACOBI ? 1 : 0; }

#ifdef WH_BITS

WH_BODY int cg_fields(wh_point p) { return p.variant & WH_THREE_FIELDS ? 3 : 1; }

WH_BODY float cg_inverse_diagonal(wh_point p, const wh_diagonal *d) {
  return 1 / (d->c[0] * d->stiffness[p.i] + d->c[1] * d->mass[p.i]);
}

/* A Jacobi step leaves about the share of the residual that the stiffness has in the diagonal. */
WH_BODY float cg_relaxed_share(wh_point p, const wh_diagonal *d, float inverse_diagonal) {
  return d->c[0] * d->stiffness[p.i] * inverse_diagonal;
}

#endif
#endif
