#include "backend/formula.h"

#include "base/formula_code.h"

enum { THREADS = 128 };

static __global__ void formula_kernel(const wh_formula *formula, size_t n, const double *position,
                                      size_t stride, double time, double *value) {
  const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
  if (i >= n) return;
  const double at[4] = {position[i], position[i + stride], position[i + 2 * stride], time};
  value[i] = wh_formula_run(formula, at);
}

static void evaluate(whorl_stream *stream, const wh_formula *formula, size_t n, const double *position,
                     size_t stride, double time, double *value) {
  const unsigned blocks = (unsigned)((n + THREADS - 1) / THREADS);
  formula_kernel<<<blocks, THREADS, 0, (cudaStream_t)stream->native>>>(formula, n, position, stride, time,
                                                                       value);
  wh_stream_launched(stream, "formula");
}

const wh_formula_kernels wh_formula_kernels_cuda = {evaluate};
