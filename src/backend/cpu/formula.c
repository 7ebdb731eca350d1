#include "backend/formula.h"

static void evaluate(whorl_stream *stream, const wh_formula *formula, size_t n, const double *position,
                     size_t stride, double time, double *value) {
  (void)stream;
#pragma omp parallel for schedule(static) if (n > 256)
  for (size_t i = 0; i < n; i++) {
    const double at[3] = {position[i], position[i + stride], position[i + 2 * stride]};
    value[i] = wh_formula_value(formula, at, time);
  }
}

const wh_formula_kernels wh_formula_kernels_cpu = {.evaluate = evaluate};
