/* How fast things act on the flow and how it moves, for those who choose the step. */
#include "flow/state.h"

#include <float.h>
#include <math.h>

enum { EARLY_STEPS = 8, STEPS_BETWEEN = 16 };

static whorl_status rate_eddies(wh_flow *flow) {
  const wh_space *space = flow->space;
  const int32_t first = space->numbering.nodes.list_start;
  double *ratio = flow->work, *inverse = ratio + space->stride;
  const wh_invert_args invert = {
      .on = wh_sweep_over(space, space->count), .c = {1, 0}, .x = {space->mass, space->mass}, .y = inverse};
  WH_SWEEP(space, WHORL_FLOAT64, invert, invert);
  wh_affine_set(space, (wh_affine_args){.on.first = first,
                                        .constant = flow->settings.viscosity,
                                        .c = {1},
                                        .x = {*flow->velocity.eddy},
                                        .weight = space->stiffness_diagonal,
                                        .y = ratio});
  wh_affine_set(space,
                (wh_affine_args){.on.first = first, .c = {1}, .x = {ratio}, .weight = inverse, .y = ratio});
  return wh_largest_of(space, ratio, first, &flow->eddy_stiffness);
}

whorl_status wh_renew_rates(wh_flow *flow) {
  const bool is_due = flow->steps < EARLY_STEPS || flow->steps % STEPS_BETWEEN == 0;
  if (flow->settings.terms.frozen) return WHORL_OK;
  WH_CHECK(wh_sources_rate(flow, is_due));
  if (!is_due || !flow->boundaries.exists) return WHORL_OK;
  double slope;
  WH_CHECK(wh_square_slope(flow->space, 3, flow->u[0], &slope));
  flow->now.rates.dissipation =
      flow->now.energy > 0 ? flow->settings.viscosity * slope / (2 * flow->now.energy) : 0;
  return flow->velocity.eddy ? rate_eddies(flow) : WHORL_OK;
}

wh_motion wh_flow_motion(const wh_flow *flow, wh_flow_field field) {
  if (field < WH_FIRST_SCALAR) {
    if (flow->settings.terms.frozen) return (wh_motion){0};
    const double speed = sqrt(2 * flow->now.energy);
    return (wh_motion){.change = flow->velocity.change,
                       .noise = fmax(1e-11 * speed, 100 * flow->pressure.noise * flow->scheme.dt[0]),
                       .spread = speed,
                       .diffusion = flow->settings.viscosity * flow->stiffness};
  }
  const wh_scalar *s = &flow->scalar[field - WH_FIRST_SCALAR];
  const wh_means *m = &s->means;
  if (s->settings.terms.frozen) return (wh_motion){0};
  return (wh_motion){.change = s->solver.change,
                     .noise = 1e-12 * sqrt(m->square),
                     .mean = m->mean,
                     .spread = sqrt(fmax(m->square - m->mean * m->mean, 1e4 * DBL_EPSILON * m->square)),
                     .diffusion = s->solver.diffusivity * flow->stiffness};
}
