/* The first residual of a solve, in the parts that the solver's first sweep adds up. */
#ifndef WH_SOLVE_RESIDUAL_H
#define WH_SOLVE_RESIDUAL_H

#include "backend/sweep.h"

/* rhs + sign split - surface + B (uniform - rate solution). Any term may be missing. */
typedef struct {
  const wh_real *rhs, *split;
  double sign;
  const double *surface; /* [i - list_start] */
  wh_ratio uniform;
  double rate;
} wh_residual;

#endif
