/* Tensor products, v = (C x B x A) u, on cubes of values such as those of a spectral element:
 *
 *   v[k][j][i] = sum over l, m, n of A[i][l] B[j][m] C[k][n] u[n][m][l]
 *
 * Cubes follow each other without gaps, i runs fastest, and matrices are row-major. Both calls are local,
 * allocate nothing and only put work on the stream. */
#ifndef WHORL_TENSOR_H
#define WHORL_TENSOR_H

#include <whorl/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  size_t size;           /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t type;          /**< Of cubes and matrices: WHORL_FLOAT64, the default, or WHORL_FLOAT32. */
  int32_t elements;      /**< Cubes in u. */
  int32_t from, to;      /**< Points along a cube of u and of v: 1 to 16. More is WHORL_ERR_UNSUPPORTED. */
  const void *a, *b, *c; /**< Matrices of `to` rows and `from` columns. */
  const void *u;         /**< Device memory. */
  void *v;               /**< Device memory, apart from u. */
} whorl_tensor_data;

/** Applies the same three matrices to every cube. They are in host memory, and free again on return. */
whorl_status whorl_tensor_apply(whorl_stream *stream, const whorl_tensor_data *data);

/** Makes cube n of v from cube list[n] of u, with the n-th matrix of each of a, b and c, for n < entries.
 *  The list and the matrices are in device memory. An entry that names no cube of u gives NaN. */
whorl_status whorl_tensor_apply_list(whorl_stream *stream, const whorl_tensor_data *data, int32_t entries,
                                     const int32_t *list);

#ifdef __cplusplus
}
#endif
#endif
