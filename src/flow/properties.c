/* Keeps the properties that vary up to date with the fields. */
#include "flow/parts.h"

#include "sem/vector.h"
#include <math.h>

static whorl_status show_pressure(wh_flow *flow) {
  return flow->system.pressure ? wh_pressure_show(&flow->pressure, flow->system.pressure) : WHORL_OK;
}

/* The pressure is kept over the reference density. */
static whorl_status take_references(wh_flow *flow) {
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    WH_CHECK(wh_material_refer(eq));
  wh_pressure *pressure = &flow->pressure;
  const double density = flow->velocity->settings.inertia;
  if (density != pressure->density)
    wh_affine_set(flow->space,
                  (wh_affine_args){.c = {pressure->density / density}, .x = {pressure->p}, .y = pressure->p});
  pressure->density = density;
  return WHORL_OK;
}

static bool has_varying_material(const wh_flow *flow) {
  for (const wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    if (wh_material_varies(&eq->material)) return true;
  return false;
}

whorl_status wh_flow_follow_fields(wh_flow *flow) {
  const wh_system *system = &flow->system;
  if (!flow->is_stale) return WHORL_OK;
  WH_CHECK(show_pressure(flow));
  WH_CHECK(wh_gas_start(&flow->gas, system->steps > 0 && system->allowed_error > 0));
  WH_CHECK(wh_property_update(&flow->density, NULL, system->time));
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    WH_CHECK(wh_material_update(eq, system->time, false));
  flow->is_stale = false;
  if (system->steps > 0) return WHORL_OK;
  bool has_changed = has_varying_material(flow);
  if (has_changed) WH_CHECK(take_references(flow));
  for (const wh_model *m = flow->model; m < flow->model + flow->model_count; m++) {
    if (!m->type->start || flow->shown.lacks) continue;
    double speed;
    wh_boundaries_evaluate(&flow->boundaries, system->time, true);
    WH_CHECK(wh_boundaries_speed(&flow->boundaries, &speed));
    WH_CHECK(m->type->start(m, speed));
    has_changed = true;
  }
  if (!has_changed) return WHORL_OK;
  for (const wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    wh_material_combine(eq);
  return wh_flow_measure_rates(flow);
}

whorl_status wh_flow_guess_properties(wh_flow *flow, double time) {
  WH_CHECK(show_pressure(flow));
  wh_gas_before_step(&flow->gas);
  WH_CHECK(wh_property_update(&flow->density, NULL, time));
  if (!flow->system.sees_viscosity) return WHORL_OK;
  return wh_property_update(&flow->velocity->material.conductivity, NULL, time);
}

whorl_status wh_flow_settle_fluid(wh_flow *flow, double time) {
  WH_CHECK(wh_gas_expand(&flow->gas, time));
  if (wh_is_guessed(&flow->density)) WH_CHECK(wh_property_update(&flow->density, NULL, time));
  return wh_material_update(flow->velocity, time, false);
}

/* A flow that has diverged is left to be judged as such. */
whorl_status wh_flow_settle_properties(wh_flow *flow) {
  if (!isfinite(flow->now.energy)) return WHORL_OK;
  const bool has_new_density = wh_is_guessed(&flow->density);
  if (has_new_density) WH_CHECK(wh_property_update(&flow->density, NULL, flow->system.time));
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    WH_CHECK(wh_material_update(eq, flow->system.time, !has_new_density));
  return WHORL_OK;
}

wh_references wh_flow_references(const wh_flow *flow, wh_flow_field field) {
  const wh_equation *eq = flow->velocity + (field < WH_FIRST_SCALAR ? 0 : field - WH_FIELD_P);
  return (wh_references){eq->settings.inertia, eq->settings.diffusivity, eq->settings.conductivity,
                         eq->settings.eddy_share};
}
