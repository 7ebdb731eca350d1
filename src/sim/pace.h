/* Keeps the step accurate where the CFL number does not: limits a variable one, and warns of a fixed one that
 * is too long. docs/numerics.md lists the limits. All results are the same on every rank. */
#ifndef WH_SIM_PACE_H
#define WH_SIM_PACE_H

#include "archive/archive.h"
#include "sim/signals.h"

typedef struct {
  const wh_case *c;
  const wh_flow *flow;
  const wh_clock *clock;
  const wh_signals *signals;
  double diffusion_rate; /* of the velocity or the scalar that has the highest */
  double (*past)[2];     /* [field]: the largest size so far, and the first mean */
  double splitting;      /* the relative error that the splitting may have made in the last step */
  double estimate;       /* the longest next step that the errors of the last allow, */
  int32_t culprit;       /* and the field that says so, or -1 for the splitting */
  double shrinkage;      /* by which those errors have lately cut the step */
  double excuse;         /* an angle up to which a change is taken for noise */
  int64_t at_floor;      /* steps in a row that no signal could be followed in */
  int64_t too_long;      /* rises with each step that is far too long, and falls with each other */
  int64_t limited;       /* steps in a row well below the CFL limit */
  int32_t told;          /* a bit for each thing that has been said */
} wh_pace;

/* Collective. Borrows all. What it allocates belongs to the case. With no flow, it can only tell the first
 * step, and leaves out the explicit terms. */
whorl_status wh_pace_create(wh_case *c, const wh_mesh *mesh, const wh_flow *flow, const wh_clock *clock,
                            const wh_signals *signals, wh_pace *pace);

/* Warns of explicit terms that the shortest step allowed cannot follow. */
void wh_pace_check(wh_pace *pace);

/* Before the clock ticks: the longest that a variable step may be. May be infinite. */
double wh_pace_limit(wh_pace *pace, double cfl_rate);

void wh_pace_after_step(wh_pace *pace);

void wh_pace_archive(wh_pace *pace, wh_archive *archive);

#endif
