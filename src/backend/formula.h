/* Formulas evaluated on the device. */
#ifndef WH_BACKEND_FORMULA_H
#define WH_BACKEND_FORMULA_H

#include "base/formula.h"
#include "device/pool.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wh_device_formula wh_device_formula;

/* A copy of the formula that lives as long as the pool. NULL on failure. */
const wh_device_formula *wh_formula_upload(wh_pool *pool, const wh_formula *formula);

/* value[i] = formula(x[i], y[i], z[i], time) for i < n, where x, y and z lie `stride` apart in `position`. */
void wh_formula_evaluate(whorl_stream *stream, const wh_device_formula *formula, size_t n,
                         const double *position, size_t stride, double time, double *value);

typedef struct {
  void (*evaluate)(whorl_stream *stream, const wh_formula *formula, size_t n, const double *position,
                   size_t stride, double time, double *value);
} wh_formula_kernels;

extern const wh_formula_kernels wh_formula_kernels_cpu, wh_formula_kernels_cuda;

#ifdef __cplusplus
}
#endif
#endif
