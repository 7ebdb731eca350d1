/* Between a vector's components and those that turn with the node about an axis. */
#ifndef WH_SOLVE_POLAR_SWEEPS_H
#define WH_SOLVE_POLAR_SWEEPS_H

#include "backend/sweep.h"

/* y = x rotated by sign times the node's angle. y may be x. */
typedef struct {
  wh_sweep on;
  double axis[3], sign;
  const float *cosine, *sine;
  const void *x;
  void *y;
} wh_polar_args;

#ifdef WH_BITS

WH_BODY void polar_point(wh_point p, const wh_polar_args *a) {
  const wh_real cosine = a->cosine[p.i], sine = (wh_real)a->sign * a->sine[p.i];
  wh_real x[3], axis[3], along = 0;
  for (int c = 0; c < 3; c++) {
    x[c] = ((const wh_real *)a->x)[c * a->on.stride + p.i];
    axis[c] = (wh_real)a->axis[c];
    along += axis[c] * x[c];
  }
  for (int c = 0; c < 3; c++) {
    const int next = (c + 1) % 3, last = (c + 2) % 3;
    ((wh_real *)a->y)[c * a->on.stride + p.i] = along * axis[c] + cosine * (x[c] - along * axis[c]) +
                                                sine * (axis[next] * x[last] - axis[last] * x[next]);
  }
}

#endif

WH_SWEEP_KERNEL(polar, wh_polar_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 6 + 8 / size)

#endif
