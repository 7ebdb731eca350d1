#include "sim/sampling.h"

#include <math.h>

bool wh_samples_closely(const wh_component *self, const whorl_progress *now) {
  const wh_case *c = self->c;
  return self->compute.is_for_mean && self->compute.schedule.kind == WH_BY_STEPS &&
         (c->clock.fixed_step == 0 || self->compute.schedule.interval <= WH_STEPS_A_SAMPLE) &&
         !c->flow.velocity.takes_no_steps && now->step > 0 && now->time <= c->driven_until;
}

double wh_sample_span(const wh_component *self, const whorl_progress *now, double start, double *last) {
  if (self->c->is_for_search) *last = now->time - now->dt;
  if (isnan(*last)) *last = fmax(start, now->time - now->dt);
  return now->time - *last;
}

double wh_sample_weight(const wh_component *self, const whorl_progress *now, double start, double *last) {
  const double span = wh_sample_span(self, now, start, last);
  double ago[2];
  if (!wh_samples_closely(self, now) || now->step < 2) return span;
  wh_flow_velocity_levels(self->flow, (const wh_real *[3]){NULL}, ago);
  return span * fmax(0.5, 2 - ago[1] / (2 * ago[0]));
}
