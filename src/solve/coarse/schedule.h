/* How many multigrid cycles M a coarse solve takes. From x = 0, cycle k does x += weight[k] M (b - A x), with
 * Chebyshev's weights for the measured spectrum of M A. Good meshes need one cycle, bad ones a few. */
#ifndef WH_SOLVE_COARSE_SCHEDULE_H
#define WH_SOLVE_COARSE_SCHEDULE_H

#include "device/pool.h"

enum { WH_MOST_CYCLES = 6 };

typedef struct {
  int cycles;
  double weight[WH_MOST_CYCLES];
} wh_schedule;

/* Symmetric operators on host vectors that are spread over `comm`. No eigenvalue of M A exceeds 1. */
typedef struct {
  MPI_Comm comm;
  int32_t count;
  int64_t first; /* the row at which this rank's part begins */
  void (*matrix)(void *data, const double *x, double *y);
  void (*cycle)(void *data, const double *b, double *x);
  void *data;
} wh_cycled_system;

enum { WH_SCHEDULE_VECTORS = 3 };

/* Collective over the system's ranks. `work` is WH_SCHEDULE_VECTORS vectors of zeros. */
wh_schedule wh_choose_schedule(const wh_cycled_system *system, double *work);

#endif
