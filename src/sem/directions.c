#include "sem/directions.h"

#include <lapacke.h>

int wh_free_directions(const double axes[9], double share, double projector[9]) {
  double vectors[9], values[3] = {0}, work[9];
  int count = 0;
  for (int n = 0; n < 9; n++) vectors[n] = axes[n], projector[n] = 0;
  LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', 3, vectors, 3, values, work, 9);
  for (; count < 3 && values[count] <= share * values[2]; count++)
    for (int n = 0; n < 9; n++) projector[n] += vectors[3 * count + n / 3] * vectors[3 * count + n % 3];
  return count;
}
