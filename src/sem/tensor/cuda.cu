/* The order of the passes is j, i, k: the first reads u and the last writes v, both with neighbouring threads
 * at neighbouring addresses, and between them the cube stays in one shared tile, [k < from][j < to][i], whose
 * odd row length avoids bank conflicts. */
#include "sem/tensor/kernels.h"

#include <cuda_pipeline_primitives.h>
#include <utility>

extern __shared__ __align__(16) double shared[];

namespace {

using every_size = std::make_integer_sequence<int, WH_MAX_NQ>; /* less one */

template <int From, typename Real>
__device__ __forceinline__ void load(Real (&line)[From], const Real *in, int stride) {
#pragma unroll
  for (int m = 0; m < From; m++) line[m] = in[m * stride];
}

#include "sem/tensor/cuda_common.cuh"
#include "sem/tensor/cuda_listed.cuh"

template <typename Real> void apply(whorl_stream *stream, const wh_tensor_args *args) {
  (args->list ? apply_listed<Real> : apply_common<Real>)(stream, *args);
  wh_stream_launched(stream, "tensor product");
}

} // namespace

const wh_tensor_kernels wh_tensor_kernels_cuda = {{apply<double>, apply<float>}};
