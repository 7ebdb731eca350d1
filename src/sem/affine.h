/* The arguments of wh_affine_set and wh_affine_add. */
#ifndef WH_SEM_AFFINE_H
#define WH_SEM_AFFINE_H

#include "backend/sweep.h"

/* y = weight (constant - ratio[0] + c[0] x[0] + c[1] x[1]) */
typedef struct {
  wh_sweep on;
  double constant, c[2];
  const wh_real *x[2], *weight;
  wh_real *y;
} wh_affine_args;

#endif
