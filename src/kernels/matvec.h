/* FP32 products of a matrix and a vector, of which the coarse solver is made. Sums have a fixed order. */
#ifndef WH_KERNELS_MATVEC_H
#define WH_KERNELS_MATVEC_H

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

typedef struct {
  void (*sparse)(whorl_stream *stream, wh_sparse_product p);
  void (*dense)(whorl_stream *stream, wh_dense_product p);
  int32_t dense_limit; /* rows up to which a dense inverse is quicker than another level */
} wh_matvec_kernels;

extern const wh_matvec_kernels wh_matvec_cpu, wh_matvec_cuda;

#ifdef __cplusplus
}
#endif
#endif
