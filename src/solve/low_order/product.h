/* A matrix of hypre's, copied to the device. It acts on vectors that hold this rank's values and then room
 * for the *ghosts*: those of other ranks that its rows need. */
#ifndef WH_SOLVE_LOW_ORDER_PRODUCT_H
#define WH_SOLVE_LOW_ORDER_PRODUCT_H

#include "gs/redistribution.h"
#include "solve/amg.h"
#include "solve/matvec/kernels.h"

typedef struct {
  wh_relaxation kernel; /* with its vectors unset */
  int32_t own, ghosts;  /* columns */
  wh_redistribution *exchange;
} wh_shared_matrix;

/* All are collective. Start from a zeroed matrix, and release it whether or not they fail. Its arrays belong
 * to the pool. `singular` says that the rows of a square matrix sum to zero. */

/* Sets the scale to that of l1 Jacobi relaxation (Baker et al., SIAM J. Sci. Comput. 33, 2011), or to zero
 * where a row has the diagonal WH_FIXED_ROW. */
#define WH_FIXED_ROW 0x1p-900
whorl_status wh_copy_operator(hypre_ParCSRMatrix *a, bool singular, wh_pool *pool, wh_shared_matrix *out);

/* Rounds the interpolation in place, so that FP32 holds its entries and their sums exactly. */
whorl_status wh_copy_transfers(hypre_ParCSRMatrix *interpolation, wh_pool *pool, wh_shared_matrix *up,
                               wh_shared_matrix *down);

/* The dense inverse of a small matrix, to about 48 bits. */
whorl_status wh_copy_inverse(hypre_ParCSRMatrix *a, bool singular, wh_pool *pool, wh_shared_matrix *out);

void wh_release_matrix(wh_shared_matrix *matrix);

/* Makes the plan that fetches the values in these rows, of a vector of which this rank has those from `first`
 * on. */
whorl_status wh_plan_ghosts(whorl_context *ctx, int64_t first, int32_t count, const int64_t *row,
                            wh_redistribution **out);

#endif
