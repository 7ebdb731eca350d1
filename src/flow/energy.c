#include "flow/energy.h"

#include "flow/parts.h"
#include "sem/assemble.h"
#include "sem/scratch.h"
#include <math.h>

/* At the nodes that others see. */
static whorl_status download(const wh_flow *flow, wh_operand field, int component, double *values) {
  const wh_cut *cut = flow->shown.cut;
  const wh_real *shown =
      cut ? wh_cut_borrow(cut, field, component) : wh_field_of(flow->space, field.values, component);
  const whorl_status st = wh_download(flow->space, shown, flow->shown.space.count, values);
  if (cut) wh_return(flow->space, shown);
  return st;
}

whorl_status wh_flow_download(const wh_flow *flow, wh_flow_field field, double *values) {
  WH_CHECK(wh_flow_require(flow, field));
  return field < WH_FIELD_P ? download(flow, (wh_operand){wh_vector_of(flow, WH_FIELD_U), 3}, field, values)
                            : download(flow, (wh_operand){wh_vector_of(flow, field), 1}, 0, values);
}

bool wh_flow_has_viscosities(const wh_flow *flow) {
  return flow->velocity->eddy || flow->velocity->material.inertia;
}

whorl_status wh_flow_download_viscosities(const wh_flow *flow, double *own, double *eddy) {
  const wh_equation *velocity = flow->velocity;
  const wh_material *m = &velocity->material;
  WH_CHECK(wh_flow_require_excess(flow, velocity));
  if (m->conductivity.variable)
    WH_CHECK(download(flow, (wh_operand){wh_property_values(&m->conductivity), 1}, 0, own));
  if (m->inertia) WH_CHECK(download(flow, (wh_operand){m->inertia, 1}, 0, eddy));
  for (int32_t n = 0; n < flow->shown.space.count; n++) {
    own[n] =
        (m->conductivity.variable ? own[n] / velocity->settings.inertia : velocity->settings.diffusivity) /
        (m->inertia ? eddy[n] : 1);
    eddy[n] = 0;
  }
  return m->eddy ? download(flow, (wh_operand){wh_newest(m->eddy), 1}, 0, eddy) : WHORL_OK;
}

bool wh_flow_has_model(const wh_flow *flow) {
  const wh_variable *eddy = flow->velocity->material.eddy;
  return eddy && eddy > flow->system.variable + flow->scalar_count;
}

static whorl_status energy_of(const wh_space *space, const wh_real *u, double *energy) {
  WH_CHECK(wh_mean_square(space, u, energy));
  *energy /= 2;
  return WHORL_OK;
}

/* From the parabola through the energies of three levels. Its error is to the line's as that is to the rate.
 */
static whorl_status find_change(const wh_flow *flow, wh_energy_rates *rates) {
  wh_real *const *level = flow->velocity->u->level;
  const double *dt = flow->system.scheme.dt;
  double energy[3];
  for (int j = 0; j < 3; j++) WH_CHECK(energy_of(flow->space, level[j], energy + j));
  const double slope = (energy[0] - energy[1]) / dt[0];
  const double bend = (slope - (energy[1] - energy[2]) / dt[1]) * dt[0] / (dt[0] + dt[1]);
  rates->change = slope + bend;
  rates->doubt =
      2 * wh_epsilon(flow->space) * energy[0] / dt[0] + fmin(fabs(bend), 2 * bend * bend / fabs(slope));
  WH_CHECK(wh_find_miss(&flow->system, flow->velocity->u, 1, &rates->acceleration));
  rates->acceleration /= dt[0];
  return WHORL_OK;
}

static void swap_start(wh_variable *v) {
  wh_real *newest = v->level[0];
  v->level[0] = v->level[v->is_advanced];
  v->level[v->is_advanced] = newest;
}

/* Terms that depend on the flow take it from the start of the step, so its end stands in for that. */
static void add_sources(wh_flow *flow, wh_real *force) {
  wh_system *system = &flow->system;
  const wh_sources *sources = &flow->velocity->explicit_part.sources;
  for (int32_t n = 0; n < system->variable_count; n++) swap_start(&system->variable[n]);
  wh_sources_add_at_start(sources, system->time, flow->space->stride, force);
  for (int32_t n = 0; n < system->variable_count; n++) swap_start(&system->variable[n]);
  wh_sources_add_at_end(sources, system->time, force);
}

static whorl_status find_work(wh_flow *flow, double *work) {
  const wh_space *space = flow->space;
  const wh_flow_rate *held = &flow->flow_rate;
  wh_real *force = wh_borrow(space, 3);
  wh_zero_vector(space, 3, force);
  add_sources(flow, force);
  if (held->axis >= 0)
    wh_affine_add(space, (wh_affine_args){.constant = held->force[0],
                                          .weight = space->mass,
                                          .y = wh_field_of(space, force, held->axis)});
  whorl_status st = WHORL_OK;
  for (int c = 0; c < 3 && st == WHORL_OK; c++) {
    const void *u = wh_field_of(space, wh_newest(flow->velocity->u), c), *f = wh_field_of(space, force, c);
    double power = 0;
    st = wh_dots(space, space->type, u, u, 1, &f, &power, NULL);
    *work += power / space->volume;
  }
  wh_return(space, force);
  return st;
}

whorl_status wh_flow_energy_rates(wh_flow *flow, bool is_steady, wh_energy_rates *rates) {
  const bool has_levels = flow->velocity->u->is_advanced && !wh_is_starting(&flow->system);
  *rates = (wh_energy_rates){.is_known = !flow->velocity->settings.frozen && (is_steady || has_levels)};
  if (!rates->is_known) return WHORL_OK;
  if (!is_steady) WH_CHECK(wh_agree(flow->pool.ctx, find_change(flow, rates)));
  return wh_agree(flow->pool.ctx, find_work(flow, &rates->work));
}
