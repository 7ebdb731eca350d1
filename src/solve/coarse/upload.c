#include "solve/coarse/upload.h"

#include "base/blas_threads.h"
#include "base/round_up.h"
#include <lapacke.h>

wh_sparse_product wh_upload_sparse(wh_pool *pool, const wh_sparse *matrix) {
  wh_sparse_product p = {
      .rows = matrix->rows, .entries = wh_sparse_entries(matrix), .split = matrix->columns, .scale = 1};
  wh_entry *entry = wh_pool_host(pool, p.entries, sizeof *entry, "coarse entries");
  for (int32_t k = 0; entry && k < p.entries; k++)
    entry[k] = (wh_entry){matrix->column[k], (float)matrix->value[k]};
  p.entry = wh_pool_upload(pool, entry, p.entries, sizeof *entry, "coarse entries");
  p.start = wh_pool_upload(pool, matrix->start, (size_t)p.rows + 1, sizeof *p.start, "coarse rows");
  wh_pool_drop(pool, entry);
  return p;
}

/* Inverts the n rows that `row` lists, into the lower triangle of a column-major matrix. */
static whorl_status invert(wh_pool *scratch, const wh_sparse *a, int32_t n, const int32_t *row,
                           double *inverse) {
  int32_t *position = wh_pool_host(scratch, a->rows, sizeof *position, "positions of rows");
  WH_CHECK(scratch->status);
  for (int32_t i = 0; i < n; i++) position[row[i]] = i;
  for (int32_t i = 0; i < n; i++)
    for (int32_t k = a->start[row[i]]; k < a->start[row[i] + 1]; k++)
      inverse[(size_t)i * n + position[a->column[k]]] = a->value[k];
  const int threads = wh_set_blas_threads(1);
  lapack_int fault = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, inverse, n);
  if (!fault) fault = LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', n, inverse, n);
  wh_set_blas_threads(threads);
  return fault ? wh_fail(scratch->ctx, WHORL_ERR_DIVERGED, "the coarse matrix is not positive definite")
               : WHORL_OK;
}

static whorl_status fill_inverse(wh_pool *scratch, wh_pool *pool, const wh_sparse *a, wh_dense_product *out) {
  const int32_t n = wh_sparse_filled_rows(a), columns = (int32_t)wh_round_up(n, WH_DENSE_COLUMNS);
  const size_t size = wh_round_up(a->rows, WH_DENSE_ROWS) * columns;
  int32_t *row = wh_pool_host(scratch, columns, sizeof *row, "filled rows");
  double *inverse = wh_pool_host(scratch, (size_t)n * n, sizeof *inverse, "coarse inverse");
  float *value = wh_pool_host(scratch, size, sizeof *value, "coarse inverse");
  WH_CHECK(scratch->status);
  for (int32_t i = 0, filled = 0; i < a->rows; i++)
    if (a->start[i + 1] > a->start[i]) row[filled++] = i;
  for (int32_t j = n; j < columns; j++) row[j] = row[0];
  if (n > 0) WH_CHECK(invert(scratch, a, n, row, inverse));
  for (int32_t i = 0; i < n; i++)
    for (int32_t j = i; j < n; j++)
      value[(size_t)row[i] * columns + j] = value[(size_t)row[j] * columns + i] =
          (float)inverse[(size_t)i * n + j];
  *out = (wh_dense_product){.rows = a->rows,
                            .columns = columns,
                            .column = wh_pool_upload(pool, row, columns, sizeof *row, "filled rows"),
                            .value = wh_pool_upload(pool, value, size, sizeof *value, "coarse inverse")};
  return pool->status;
}

whorl_status wh_upload_inverse(wh_pool *pool, const wh_sparse *matrix, wh_dense_product *out) {
  wh_pool scratch = {.ctx = pool->ctx};
  const whorl_status st = fill_inverse(&scratch, pool, matrix, out);
  wh_pool_free(&scratch);
  return st;
}
