/* OpenBLAS rounds differently with each number of its own threads, so it gets one while Whorl calls it. */
#ifndef WH_BASE_BLAS_THREADS_H
#define WH_BASE_BLAS_THREADS_H

/* Weak, since any other BLAS serves too. */
__attribute__((weak)) int openblas_get_num_threads(void);
__attribute__((weak)) void openblas_set_num_threads(int threads);

/* Returns the number before, to be set again afterwards. */
static inline int wh_set_blas_threads(int threads) {
  if (!openblas_set_num_threads) return threads;
  const int before = openblas_get_num_threads();
  if (before != threads) openblas_set_num_threads(threads);
  return before;
}

#endif
