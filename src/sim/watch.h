/* Watches a run for divergence, from numbers that each step gives the host anyway. docs/failures.md says what
 * its messages mean. All functions are collective, and give the same on every rank. */
#ifndef WH_SIM_WATCH_H
#define WH_SIM_WATCH_H

#include "archive/archive.h"
#include "sim/case.h"

/* Of some measure of a field. */
typedef struct {
  double average; /* over the last few dozen steps */
  int64_t spell;  /* the steps for which it has been well above that */
  double base;    /* its value early in the spell, or 1 if that is more */
} wh_trend;

typedef struct {
  wh_case *c;
  wh_flow *flow;
  const wh_clock *clock;
  bool strict;
  double cfl;          /* of the step under way */
  double energy;       /* at its start */
  double leap;         /* the factor on the energy in the last step if that looked like divergence, or 0 */
  double longest_step; /* of those that the CFL number has limited */
  wh_trend *trend;     /* of the CFL rate, the velocity and each scalar */
  int64_t calm_step;   /* the last with no sign of trouble */
  bool has_built_up;   /* the run has failed, and the steps since calm_step led to that */
  bool has_converged;  /* all solves of some step have */
  int64_t unconverged, failing_steps; /* solves so far, and the last steps in a row with one */
} wh_watch;

/* Borrows all three. What it allocates belongs to the case. */
whorl_status wh_watch_create(wh_case *c, wh_flow *flow, const wh_clock *clock, bool strict, wh_watch *watch);

/* Judges the step that the clock has just chosen, which starts at the time `from`. */
whorl_status wh_watch_before_step(wh_watch *watch, double from, double cfl);

/* Judges the outcome of wh_flow_step, which gave `status`. */
whorl_status wh_watch_after_step(wh_watch *watch, whorl_status status);

/* After the clock. */
void wh_watch_archive(wh_watch *watch, wh_archive *archive);

#endif
