#include "base/blas_threads.h"

/* Weak, since any other BLAS serves too. */
__attribute__((weak)) int openblas_get_num_threads(void);
__attribute__((weak)) void openblas_set_num_threads(int threads);

int wh_set_blas_threads(int threads) {
  if (!openblas_set_num_threads) return threads;
  const int before = openblas_get_num_threads();
  if (before != threads) openblas_set_num_threads(threads);
  return before;
}
