/* Algebraic multigrid on this rank's device, for a matrix that the rank holds whole. */
#ifndef WH_SOLVE_COARSE_CYCLE_H
#define WH_SOLVE_COARSE_CYCLE_H

#include "solve/coarse/sparse.h"

typedef struct wh_cycle wh_cycle;

/* The cycle belongs to the pool. Rows of the matrix may be empty, and the solution is zero there.
 * `dense_bytes` is as in wh_coarse_problem. */
whorl_status wh_cycle_create(const wh_sparse *matrix, size_t dense_bytes, wh_pool *pool, wh_cycle **out);

/* Only puts kernels on the context's stream. */
void wh_cycle_solve(const wh_cycle *cycle, const float *b, float *x);

#endif
