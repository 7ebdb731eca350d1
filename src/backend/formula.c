#include "backend/formula.h"

const wh_device_formula *wh_formula_upload(wh_pool *pool, const wh_formula *formula) {
  return wh_pool_upload(pool, formula, 1, wh_formula_bytes(formula), "formula");
}

void wh_formula_evaluate(whorl_stream *stream, const wh_device_formula *formula, size_t n,
                         const double *position, size_t stride, double time, double *value) {
  const wh_formula_kernels *kernels = WH_BACKEND(stream->ctx, wh_formula_kernels);
  if (n > 0) kernels->evaluate(stream, (const wh_formula *)formula, n, position, stride, time, value);
}
