/* Estimates the error in time of each step, and from it the next step. It is the same on every rank.
 *
 * A field that changes at the rate w turns through the angle w dt in a step. At order k its extrapolation
 * then misses by about the kth power of that. */
#ifndef WH_SIM_TIME_ERROR_H
#define WH_SIM_TIME_ERROR_H

#include "archive/archive.h"
#include "sim/signals.h"

typedef struct {
  double size, peak, first_mean;
} wh_field_past;

typedef struct {
  const wh_case *c;
  const wh_flow *flow;
  wh_field_past *past; /* [field] */
  double splitting;    /* the relative error that the splitting may have made in the last step */
  double limit;        /* the longest next step that the errors of the last allow, */
  int32_t culprit;     /* and the field that says so, or -1 for the splitting */
  double dt;           /* of the last step, */
  int64_t held;        /* the steps for which that has stayed, */
  double least;        /* and the least factor on it that those have called for */
  double shrinkage;    /* by which the errors have lately cut the step */
  double excuse;       /* an angle up to which a change is taken for noise */
  double too_long;     /* the evidence that a step which cannot change is far too long; 1 is enough */
  bool has_warned, has_excused;
} wh_time_error;

/* The angle that the order in time can follow. */
double wh_allowed_angle(const wh_case *c);

/* Collective. Borrows all. What it allocates belongs to the case. The flow may be NULL if no step is to
 * follow. */
whorl_status wh_time_error_create(wh_case *c, const wh_flow *flow, const wh_signals *signals,
                                  wh_time_error *error);

/* After each step. Warns if a step that cannot change is far too long. */
void wh_time_error_update(wh_time_error *error, const wh_clock *clock);

enum { WH_CAUSE_BYTES = 200 };
void wh_time_error_cause(const wh_time_error *error, char name[WH_CAUSE_BYTES]);

void wh_time_error_archive(wh_time_error *error, wh_archive *archive);

#endif
