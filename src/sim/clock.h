/* Chooses the time steps: fixed, or steered to a CFL number by Neko's rule. */
#ifndef WH_SIM_CLOCK_H
#define WH_SIM_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  double start, end;
  double fixed_step; /* 0 for a variable one */
  double first_step; /* of a variable one, or 0 */
  double target_cfl;
  double min_step, max_step; /* the latter may be infinite */
  double averaging;          /* a, in average = a cfl + (1 - a) average */
  double tolerance;          /* of the average, as a share of the target */
  double max_increase, min_decrease;
  int32_t hold_steps, force_steps; /* the fewest and the most between changes */
} wh_clock_settings;

typedef struct {
  int64_t step;
  double time, dt; /* dt is the length of the step that led to `time` */
  /* Times count in whole steps from the last change of dt, so that rounding errors do not add up. */
  int64_t anchor_step;
  double anchor_time;
  double average_cfl;
  int64_t unchanged; /* steps since the controller last acted */
} wh_clock;

/* Moves the clock on by one step, which has the CFL number dt cfl_rate. A variable one keeps to the limit,
 * unless that is below min_step. The last ends exactly at the end, and is at least half as long as it would
 * have been. Start from `wh_clock clock = {.time = settings.start}`. */
void wh_clock_tick(wh_clock *clock, const wh_clock_settings *settings, double cfl_rate, double limit);

/* Whether no step is left to take. */
bool wh_clock_has_ended(const wh_clock *clock, const wh_clock_settings *settings);

struct wh_archive;
void wh_clock_archive(wh_clock *clock, struct wh_archive *archive);

#endif
