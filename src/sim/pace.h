/* Keeps the step accurate where the CFL number does not: limits a variable one, and warns of a fixed one that
 * is too long. docs/numerics.md lists the limits. All results are the same on every rank. */
#ifndef WH_SIM_PACE_H
#define WH_SIM_PACE_H

#include "sim/inflow.h"
#include "sim/time_error.h"

typedef struct {
  const wh_case *c;
  wh_flow *flow;
  const wh_clock *clock;
  const wh_signals *signals;
  double diffusion_rate; /* of the velocity or the scalar that has the highest */
  wh_time_error error;
  wh_mass_watch mass;
  int64_t at_floor;   /* steps in a row that no signal could be followed in */
  int64_t limited;    /* rises with each step well below the CFL limit, and falls with each other */
  int32_t to_hold;    /* steps for which that of a jump is kept */
  int32_t told;       /* a bit for each thing that has been said */
  bool has_reactions; /* a scalar's source or flux depends on the fields, at rates that only steps can show */
} wh_pace;

/* Collective. Borrows all. What it allocates belongs to the case. With no flow, it can only tell the first
 * step, and leaves out the explicit terms. */
whorl_status wh_pace_create(wh_case *c, const wh_mesh *mesh, wh_flow *flow, const wh_clock *clock,
                            const wh_signals *signals, wh_pace *pace);

/* Warns of explicit terms that the shortest step allowed cannot follow. */
void wh_pace_check(wh_pace *pace);

/* Once the clock has ticked: whether the step has been cut to cross a jump of a formula. */
bool wh_pace_crosses_jump(const wh_pace *pace);

/* Before the clock ticks: the longest that a variable step may be. May be infinite. */
double wh_pace_limit(wh_pace *pace, double cfl_rate);

whorl_status wh_pace_after_step(wh_pace *pace); /* collective */

void wh_pace_archive(wh_pace *pace, wh_archive *archive);

#endif
