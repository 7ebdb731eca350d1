/* Carries values between the frames of a rotated seam. */
#ifndef WH_SEM_ROTATE_SWEEPS_H
#define WH_SEM_ROTATE_SWEEPS_H

#include "backend/sweep.h"

enum { WH_OF_SCALAR, WH_OF_VECTOR, WH_OF_TENSOR, WH_RANKS }; /* variants, with 1, 3 and 9 fields */

/* Over a list: y[to] = weight matrix x[from], or that with the transpose. The places `to` are distinct, and x
 * may be y if no item reads the place of another. */
typedef struct {
  wh_sweep on;
  const int32_t *from, *to; /* NULL stands for the item's own number */
  const uint8_t *frame;
  const double *matrix; /* [frame][row][column] */
  bool transposes;
  int first_row, rows;  /* of the product; y begins with the first */
  const double *weight; /* or NULL */
  const void *x;
  void *y;
  size_t x_stride, y_stride;
} wh_rotate_args;

#ifdef WH_BITS

/* A field that has no part in a row may be NaN. */
WH_BODY void rotate_point(wh_point p, const wh_rotate_args *a) {
  if (p.region != WH_SINGLE) return;
  const int fields = p.variant == WH_OF_TENSOR ? 9 : p.variant == WH_OF_VECTOR ? 3 : 1;
  const int row_step = a->transposes ? 1 : fields, column_step = a->transposes ? fields : 1;
  const double *matrix = a->matrix + fields * fields * a->frame[p.i], weight = a->weight ? a->weight[p.i] : 1;
  const wh_real *x = (const wh_real *)a->x + (a->from ? a->from[p.i] : p.i);
  wh_real *y = (wh_real *)a->y + (a->to ? a->to[p.i] : p.i);
  double old[9];
  for (int f = 0; f < fields; f++) old[f] = x[f * a->x_stride];
  WH_LOOP
  for (int row = 0; row < a->rows; row++) {
    double sum = 0;
    for (int f = 0; f < fields; f++) {
      const double entry = matrix[(a->first_row + row) * row_step + f * column_step];
      if (entry != 0) sum += entry * old[f];
    }
    y[row * a->y_stride] = (wh_real)(weight * sum);
  }
}

#endif

WH_SWEEP_KERNEL(rotate, wh_rotate_args, WH_BOTH, 3, 0, WH_SUM, .vectors = 2 * a->rows + 9 / size)

#endif
