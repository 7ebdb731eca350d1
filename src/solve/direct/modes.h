/* The eigenvectors of a line: A S = B S L, with S^T B S = I. */
#ifndef WH_SOLVE_DIRECT_MODES_H
#define WH_SOLVE_DIRECT_MODES_H

#include "solve/separable/line.h"

/* The modes are in the order of solve/direct/kernels.h. There are as many as free nodes. */
typedef struct {
  int32_t first_free;
  int32_t modes, factors, width;
  double *basis;      /* [free node][width] */
  double *eigenvalue; /* [factor] */
} wh_modes;

/* Collective. Eigenvalues that differ by no more than the share `tolerance` count as equal. The host arrays
 * belong to the pool. */
whorl_status wh_find_modes(const wh_line *line, const bool fixed[2], double tolerance, wh_pool *pool,
                           wh_modes *out);

#endif
