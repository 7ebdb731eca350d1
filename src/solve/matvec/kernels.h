/* Products of an FP32 matrix and a vector, of which algebraic multigrid is made. Sums have a fixed order. */
#ifndef WH_SOLVE_MATVEC_KERNELS_H
#define WH_SOLVE_MATVEC_KERNELS_H

#include "device/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct __attribute__((aligned(8))) {
  int32_t column;
  float value;
} wh_entry;

/* y = scale M [u; v] + add. Columns from `split` on belong to v. `add` may be NULL, or y. */
typedef struct {
  int32_t rows, entries, split;
  const int32_t *start; /* [rows + 1] */
  const wh_entry *entry;
  const float *u, *v, *add;
  float scale;
  float *y;
} wh_sparse_product;

enum { WH_DENSE_ROWS = 4, WH_DENSE_COLUMNS = 4 };

/* y[i] = sum over j < columns of value[i][j] u[column[j]]. The matrix is padded with zeros: `columns` is a
 * multiple of WH_DENSE_COLUMNS, and the stored rows are a multiple of WH_DENSE_ROWS. */
typedef struct {
  int32_t rows, columns;
  const int32_t *column;
  const float *value, *u;
  float *y;
} wh_dense_product;

/* y = add + weight scale (b - M x), in FP64. `add`, `scale`, `b` and `x` may each be NULL, and `add` may be
 * y. With `row_sum`, M is square and has no diagonal entries: (M x)_i = row_sum_i x_i + sum of M_ij (x_j -
 * x_i). Then rounding the entries cannot spoil a sum that is far smaller than they are. */
typedef struct {
  int32_t rows, entries;
  const int32_t *start; /* [rows + 1] */
  const wh_entry *entry;
  const float *row_sum, *scale;
  double weight;
  const double *add, *b, *x;
  double *y;
} wh_relaxation;

typedef struct {
  void (*sparse)(whorl_stream *stream, wh_sparse_product p);
  void (*dense)(whorl_stream *stream, wh_dense_product p);
  void (*relax)(whorl_stream *stream, wh_relaxation p);
  int32_t dense_limit; /* rows up to which a dense inverse is quicker than another level */
} wh_matvec_kernels;

extern const wh_matvec_kernels wh_matvec_cpu, wh_matvec_cuda;

#ifdef __cplusplus
}
#endif
#endif
