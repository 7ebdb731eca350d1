/* Moves values by a list of places. */
#ifndef WH_GS_PICK_SWEEPS_H
#define WH_GS_PICK_SWEEPS_H

#include "backend/sweep.h"

/* y[i] = x[index[i]]; or zero, or other[n], where the index is WH_PICK_ZERO or WH_PICK_OTHER - n. */
enum { WH_PICK_ZERO = -1, WH_PICK_OTHER = -2 };
typedef struct {
  wh_sweep on;
  const int32_t *index;
  const void *x, *other;
  void *y;
} wh_pick_args;

#ifdef WH_BITS

WH_BODY void pick_point(wh_point p, const wh_pick_args *a) {
  const int32_t index = a->index[p.i];
  wh_real value = 0;
  if (index >= 0) value = ((const wh_real *)a->x)[index];
  if (index <= WH_PICK_OTHER) value = ((const wh_real *)a->other)[WH_PICK_OTHER - index];
  ((wh_real *)a->y)[p.i] = value;
}

#endif

WH_SWEEP_KERNEL(pick, wh_pick_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 2 + 4 / size)

#endif
