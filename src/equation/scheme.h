/* The coefficients of BDF and extrapolation, for any sequence of steps. */
#ifndef WH_EQUATION_SCHEME_H
#define WH_EQUATION_SCHEME_H

#include <stdbool.h>

/* Level j is the time j + 1 steps before the new one. At the new time,
 *   du/dt = rate u - sum of bdf[j] u_j,  and  f = sum of ext[j] f_j. */
typedef struct {
  int order;    /* which rises from 1 over the first steps */
  int levels;   /* that there are so far, up to 3 */
  double dt[3]; /* newest first */
  double rate, bdf[3], ext[3];
} wh_scheme;

/* Starts a step. Plain extrapolation is for sub-stepped advection: without it, second order extrapolates over
 * three levels, which is stable for advection. */
void wh_scheme_advance(wh_scheme *scheme, int time_order, bool plain_extrapolation, double dt);

/* The weights that give the value at `ago` before the new time from `count` levels; the others are zero. */
void wh_scheme_interpolate(const wh_scheme *scheme, int count, double ago, double weight[3]);

#endif
