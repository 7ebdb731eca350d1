/* When a component samples for a mean in time, and how much each sample counts. */
#ifndef WH_SIM_SAMPLING_H
#define WH_SIM_SAMPLING_H

#include "sim/component.h"

/* Whether this step is due whatever the schedule. The length of steps that follow the case's inputs goes with
 * the inputs' phase, and so would every tenth of them. Fixed steps can keep in phase too; but
 * samples that are further apart than by default may be meant to, for the mean at one phase. */
bool wh_samples_closely(const wh_component *self, const whorl_progress *now);

/* The time for which a sample stands in a mean that begins at `start`. `last` is that of the one before, or
 * NaN, and is then set. A steady state is its own mean. */
double wh_sample_span(const wh_component *self, const whorl_progress *now, double start, double *last);

/* The same as a weight. While steps follow the inputs, it is that of the trapezoidal rule, with a guess at
 * the next step. */
double wh_sample_weight(const wh_component *self, const whorl_progress *now, double start, double *last);

#endif
