#include "io/spline.h"

#include <lapacke.h>

whorl_status wh_fit_spline(wh_pool *pool, double *table) {
  const size_t rows = (size_t)table[0], inner = rows - 2;
  const double *x = table + 1, *y = x + rows;
  double *bend = table + 1 + 2 * rows;
  if (inner == 0) return WHORL_OK;
  double *below = wh_pool_host(pool, 3 * inner, sizeof *below, "spline");
  WH_CHECK(pool->status);
  double *middle = below + inner, *above = middle + inner;
  for (size_t i = 0; i < inner; i++) {
    below[i] = x[i + 1] - x[i];
    above[i] = x[i + 2] - x[i + 1];
    middle[i] = (inner > 1 ? 2 : 3) * (below[i] + above[i]);
    bend[i + 1] = 6 * ((y[i + 2] - y[i + 1]) / above[i] - (y[i + 1] - y[i]) / below[i]);
  }
  /* At each end, the second derivative goes on along the line through the next two. */
  const size_t last = inner - 1;
  const double reach[2] = {inner > 1 ? below[0] / above[0] : 0, inner > 1 ? above[last] / below[last] : 0};
  if (inner > 1) {
    middle[0] += below[0] * (1 + reach[0]);
    above[0] -= below[0] * reach[0];
    middle[last] += above[last] * (1 + reach[1]);
    below[last] -= above[last] * reach[1];
  }
  const lapack_int count = (lapack_int)inner;
  LAPACKE_dgtsv_work(LAPACK_COL_MAJOR, count, 1, below + 1, middle, above, bend + 1, count);
  bend[0] = bend[1] + reach[0] * (bend[1] - bend[2]);
  bend[inner + 1] = bend[inner] + reach[1] * (bend[inner] - bend[last]);
  wh_pool_drop(pool, below);
  return WHORL_OK;
}
