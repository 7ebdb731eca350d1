/* Lists of rows, and rows in a new order. The order within a list, and that of the bins, is left to chance.
 */
#ifndef WH_PARTICLES_SORT_SWEEPS_H
#define WH_PARTICLES_SORT_SWEEPS_H

#include "backend/sweep.h"
#include "particles/columns.h"

enum { WH_COUNTS, WH_DEALS, WH_PICKS }; /* the last makes one list, with no bins */

/* Takes the rows that have any of these states. */
typedef struct {
  wh_sweep on;
  const wh_berth *berth;
  int states;
  wh_row_bins bins;
} wh_row_bin_args;

/* Row order[n] of the columns becomes to[n][column]. */
typedef struct {
  wh_sweep on;
  wh_columns columns;
  const int32_t *order;
  double *to;
  bool removes;
} wh_gather_rows_args;

#ifdef WH_BITS

#include "particles/rows.h"

WH_BODY void particle_bin_point(wh_point p, const wh_row_bin_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_berth berth = a->berth[p.i];
  if (!(berth.state & a->states)) return;
  const int32_t bin = berth.state == WH_STUCK ? a->bins.elements : berth.element;
  const int32_t place = wh_take_ticket(p.variant == WH_PICKS ? a->bins.total : a->bins.end + bin);
  if (p.variant != WH_COUNTS) a->bins.order[place] = p.i;
}

/* Turns the count of a bin into its start. */
WH_BODY void particle_allot_point(wh_point p, const wh_row_bin_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t count = a->bins.end[p.i];
  a->bins.start[p.i] = a->bins.end[p.i] = count > 0 ? WH_ATOMIC_ADD(a->bins.total, count) : 0;
}

WH_BODY void particle_gather_point(wh_point p, const wh_gather_rows_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t row = a->order[p.i];
  WH_LOOP
  for (int c = 0; c < a->columns.count; c++)
    a->to[(size_t)p.i * a->columns.count + c] = a->columns.of[c][row];
  if (a->removes) wh_berth_of(&a->columns, row)->state = WH_GONE;
}

#endif

WH_SWEEP_KERNEL(particle_bin, wh_row_bin_args, WH_FP64, 3, 0, WH_SUM,
                .vectors = 1 + 0.5 * (a->on.variant == WH_DEALS))
WH_SWEEP_KERNEL(particle_allot, wh_row_bin_args, WH_FP64, 1, 0, WH_SUM, .vectors = 1.5)
WH_SWEEP_KERNEL(particle_gather, wh_gather_rows_args, WH_FP64, 1, 0, WH_SUM,
                .vectors = 0.5 + 2 * a->columns.count)

#endif
