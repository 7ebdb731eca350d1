/* The inputs of a case that vary in time: formulas, and sources that start or end. They are known ahead, so a
 * step can be made to follow them. Each is sampled at a few points, the same on all ranks. */
#ifndef WH_SIM_SIGNALS_H
#define WH_SIM_SIGNALS_H

#include "sim/case.h"

enum { WH_SIGNAL_POINTS = 16 };

typedef struct {
  char name[160];
  const wh_formula *formula; /* NULL for a source's switch, which is 1 within the window */
  double window[2];          /* the times between which it counts */
  wh_flow_field field;       /* whose value it gives on a boundary, or -1 */
  double guess;              /* at the fields that the formula uses */
  int points;
  double point[WH_SIGNAL_POINTS][3];
  bool is_random, is_rate; /* the second: it is the formula's derivative in time */
  double range, largest;   /* over the run: the most by which it varies at a point, and its size */
} wh_signal;

typedef struct {
  const wh_case *c;
  int32_t count;
  wh_signal *signal;
} wh_signals;

/* Collective. What it allocates belongs to the case. Warns if a fixed step misses the turns of one.
 * Sets c->driven_until. */
whorl_status wh_signals_create(wh_case *c, const wh_mesh *mesh, wh_signals *signals);

/* The first signal that a step from `time` does not follow as well as it would a sine through this angle, or
 * NULL. */
const wh_signal *wh_signal_too_fast(const wh_signals *signals, double time, double dt, double angle);

/* The largest value that the case gives a field on a boundary that varies; the velocity is WH_FIELD_U. */
double wh_signals_largest(const wh_signals *signals, wh_flow_field field);

#endif
