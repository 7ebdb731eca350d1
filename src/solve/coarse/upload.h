/* Turns host matrices into FP32 products on the device, with their vectors still to be set. */
#ifndef WH_SOLVE_COARSE_UPLOAD_H
#define WH_SOLVE_COARSE_UPLOAD_H

#include "solve/coarse/sparse.h"
#include "solve/matvec/kernels.h"

/* y = matrix u. A failure is left in the pool. */
wh_sparse_product wh_upload_sparse(wh_pool *pool, const wh_sparse *matrix);

/* y = matrix^-1 u, for a matrix that is positive definite but for empty rows, where y is zero. */
whorl_status wh_upload_inverse(wh_pool *pool, const wh_sparse *matrix, wh_dense_product *out);

#endif
