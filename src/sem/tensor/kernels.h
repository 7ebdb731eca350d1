/* Kernels of the tensor products in <whorl/tensor.h>. */
#ifndef WH_SEM_TENSOR_KERNELS_H
#define WH_SEM_TENSOR_KERNELS_H

#include "base/polynomial.h"
#include "device/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  int from, to;
  int32_t elements, entries; /* cubes in u and in v; entries > 0 */
  const int32_t *list;       /* NULL if all cubes share the matrices, which are then on the host */
  const void *matrix[3];     /* along i, j and k */
  const void *u;
  void *v;
} wh_tensor_args;

typedef struct {
  void (*apply[2])(whorl_stream *stream, const wh_tensor_args *args); /* by whorl_type */
} wh_tensor_kernels;

extern const wh_tensor_kernels wh_tensor_kernels_cpu, wh_tensor_kernels_cuda;

#ifdef __cplusplus
}
#endif
#endif
