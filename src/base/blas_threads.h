/* OpenBLAS rounds differently with each number of its own threads, so it gets one while Whorl calls it. */
#ifndef WH_BASE_BLAS_THREADS_H
#define WH_BASE_BLAS_THREADS_H

/* Returns the number before, to be set again afterwards. An OpenMP build of OpenBLAS sets OpenMP's too. */
int wh_set_blas_threads(int threads);

#endif
