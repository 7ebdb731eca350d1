/* The order-1 matrix. It is positive definite but for the empty rows and columns of fixed vertices. */
#ifndef WH_SOLVE_COARSE_MATRIX_H
#define WH_SOLVE_COARSE_MATRIX_H

#include "solve/coarse/coarse.h"
#include "solve/coarse/sparse.h"

/* The whole matrix is the sum of the ranks' shares. Its rows are each rank's owned nodes, in rank order. */
typedef struct {
  wh_sparse share; /* from this rank's elements, by node */
  int64_t *row;    /* [node]: in the whole matrix */
  int64_t first;   /* the row of node 0, if this rank owns any */
  int32_t owned;
  int64_t rows;
} wh_coarse_matrix;

/* Both are collective, and their results belong to the pool. */
whorl_status wh_coarse_assemble(const wh_coarse_problem *problem, wh_pool *pool, wh_coarse_matrix *out);
whorl_status wh_coarse_replicate(const wh_coarse_matrix *matrix, wh_pool *pool, wh_sparse *whole);

#endif
