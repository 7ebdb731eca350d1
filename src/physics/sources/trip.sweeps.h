/* A random force along a line. */
#ifndef WH_PHYSICS_SOURCES_TRIP_SWEEPS_H
#define WH_PHYSICS_SOURCES_TRIP_SWEEPS_H

#include "backend/sweep.h"

enum { WH_TRIP_SERIES = 3 }; /* the steady one, and those at the two ends of an interval */

/* Both go over the nodes near the line. `trip_series` draws one series, and `trip` adds the force times the
 * mass. */
typedef struct {
  wh_sweep on;
  const int32_t *node;
  const double *along, *envelope; /* the first as a share of the line */
  double *series;                 /* [series][node], each of rms 1 along the line */
  int32_t modes, seed, drawn;     /* the last is its place */
  int64_t draw;
  double weight[WH_TRIP_SERIES], direction[3];
  const wh_real *mass;
  wh_real *y;
} wh_trip_args;

#ifdef WH_BITS
#include "physics/dice.h"

WH_BODY void trip_series_point(wh_point p, const wh_trip_args *a) {
  if (p.region != WH_SINGLE) return;
  const uint64_t bits = wh_throw(wh_throw(a->seed, a->drawn == 0), a->draw);
  double sum = 0;
  WH_LOOP
  for (int32_t mode = 1; mode <= a->modes; mode++)
    sum += sin(6.283185307179586 * (mode * a->along[p.i] + wh_share_of(wh_throw(bits, mode), 0)));
  a->series[(size_t)a->drawn * a->on.nodes.count + p.i] = sum * sqrt(2.0 / a->modes);
}

WH_BODY void trip_point(wh_point p, const wh_trip_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t node = a->node[p.i];
  double force = 0;
  for (int n = 0; n < WH_TRIP_SERIES; n++)
    force += a->weight[n] * a->series[(size_t)n * a->on.nodes.count + p.i];
  force *= a->envelope[p.i] * a->mass[node];
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + node] += (wh_real)(force * a->direction[c]);
}

#endif

WH_SWEEP_KERNEL(trip_series, wh_trip_args, WH_FP64, 1, 0, WH_SUM, .vectors = 2)
WH_SWEEP_KERNEL(trip, wh_trip_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 7 + 36 / size)

#endif
