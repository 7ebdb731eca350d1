#include "equation/material.h"

#include "equation/equation.h"
#include "equation/material.sweeps.h"

void wh_material_combine(const wh_equation *eq) {
  const wh_system *system = eq->system;
  const wh_material *m = &eq->material;
  const wh_material_args args = {.on = wh_sweep_over(system->space, system->space->count),
                                 .density = system->density ? wh_newest(system->density) : NULL,
                                 .capacity = wh_property_values(&m->capacity),
                                 .conductivity = wh_property_values(&m->conductivity),
                                 .eddy = m->eddy ? wh_newest(m->eddy) : NULL,
                                 .scale = m->fixed_inertia / eq->settings.inertia,
                                 .per_inertia = 1 / eq->settings.inertia,
                                 .diffusivity = eq->settings.diffusivity,
                                 .eddy_share = m->eddy_share,
                                 .inertia = m->inertia,
                                 .excess = wh_newest(&m->excess)};
  if (wh_material_varies(m)) WH_SWEEP(system->space, system->space->type, material, args);
}

/* Each part of the equation has its own copy of the reference values. */
static whorl_status set_references(wh_equation *eq, double inertia, double diffusivity) {
  eq->settings.inertia = eq->conditions.inertia = inertia;
  eq->settings.diffusivity = eq->conditions.diffusivity = eq->explicit_part.open.diffusivity = diffusivity;
  eq->settings.conductivity =
      eq->material.conductivity.variable ? inertia * diffusivity : eq->settings.conductivity;
  const wh_sources *sources = &eq->explicit_part.sources;
  for (wh_active_source *s = sources->active; s - sources->active < sources->count; s++) {
    s->diffusivity = diffusivity;
    s->scale = eq->u->components > 1 ? 1 : 1 / inertia;
  }
  eq->implicit.solver.op.eddy_scale = eq->settings.eddy_share / diffusivity;
  return wh_agree(eq->system->pool->ctx, wh_implicit_refer(&eq->implicit, inertia, diffusivity));
}

static void describe_references(void *data, wh_archive *archive) {
  wh_equation *eq = data;
  double inertia = eq->settings.inertia, diffusivity = eq->settings.diffusivity;
  wh_archive_real(archive, "inertia", &inertia);
  wh_archive_real(archive, "diffusivity", &diffusivity);
  if (wh_archive_loads(archive)) wh_archive_note(archive, set_references(eq, inertia, diffusivity));
}

static wh_real *vector_if(const wh_system *system, bool is_needed, const char *name) {
  return is_needed ? wh_new_vector(system->space, system->pool, system->space->type, 1, name) : NULL;
}

whorl_status wh_material_create(wh_equation *eq) {
  wh_system *system = eq->system;
  wh_material *m = &eq->material;
  wh_equation_settings *s = &eq->settings;
  const bool is_velocity = eq->u->components > 1;
  m->fixed_inertia = s->inertia;
  m->eddy = eq->eddy;
  m->eddy_share = s->eddy_share;
  WH_CHECK(wh_property_create(system, s->varying_conductivity, is_velocity ? "mu" : "lambda", is_velocity,
                              is_velocity ? "viscosity" : "conductivity", &m->conductivity));
  WH_CHECK(wh_property_create(system, s->varying_capacity, "cp", false, "heat capacity", &m->capacity));
  m->inertia = vector_if(system, system->density || s->varying_capacity, "inertia");
  m->excess = (wh_variable){.components = 1};
  m->excess.level[0] = vector_if(system, s->varying_conductivity || (m->inertia && m->eddy), "conductivity");
  if (wh_newest(&m->excess)) eq->eddy = &m->excess, s->eddy_share = 1;
  bool has_sink = false;
  for (int32_t n = 0; n < s->source_count; n++) has_sink |= s->source[n].type->is_implicit;
  if (!m->sink) m->sink = vector_if(system, has_sink, "sink");
  m->delay = vector_if(system, s->has_local_steps, "local steps");
  if (m->delay) wh_state_vector(&system->state, "delay", system->space, 1, &m->delay);
  const bool has_drag = wh_has_drag(s->source_count, s->source);
  m->extra_mass = vector_if(system, m->inertia || m->sink || m->delay || has_drag, "mass matrix");
  m->lightness = vector_if(system, m->extra_mass && is_velocity, "inverse density");
  if (wh_material_varies(m)) wh_state_part(&system->state, describe_references, eq);
  return wh_agree(system->pool->ctx, system->pool->status);
}

whorl_status wh_material_update(wh_equation *eq, double time, bool only_guessed) {
  wh_property *const property[] = {&eq->material.conductivity, &eq->material.capacity};
  bool has_changed = !only_guessed;
  for (int n = 0; n < 2; n++) {
    if (only_guessed && !wh_is_guessed(property[n])) continue;
    WH_CHECK(wh_property_update(property[n], eq->u, time));
    has_changed = true;
  }
  if (has_changed) wh_material_combine(eq);
  return WHORL_OK;
}

whorl_status wh_material_refer(wh_equation *eq) {
  const wh_material *m = &eq->material;
  double least = 1, most;
  if (!wh_material_varies(m)) return WHORL_OK;
  /* From a reference of 1, so that the result does not depend on the last. */
  const double conductivity = m->conductivity.variable ? m->conductivity.least : eq->settings.conductivity;
  eq->settings.inertia = m->fixed_inertia;
  wh_material_combine(eq);
  if (m->inertia) WH_CHECK(wh_find_bounds(eq->system->space, m->inertia, &least, &most));
  WH_CHECK(set_references(eq, least * m->fixed_inertia, conductivity / (least * m->fixed_inertia)));
  wh_material_combine(eq);
  return WHORL_OK;
}

void wh_material_weigh(const wh_equation *eq, const wh_real *later, wh_real *rhs) {
  const wh_space *space = eq->system->space;
  const wh_material *m = &eq->material;
  wh_weigh_args args = {.on = wh_sweep_over(space, space->count),
                        .mass = space->mass,
                        .inertia = m->inertia,
                        .sink = m->sink,
                        .supply = m->supply,
                        .later = later,
                        .u = wh_newest(eq->u),
                        .delay = m->delay,
                        .before = {eq->u->level[1], eq->u->level[2]},
                        .bdf = {eq->system->scheme.bdf[0], eq->system->scheme.bdf[1]},
                        .rate = eq->system->scheme.rate,
                        .uniform = {m->uniform[0], m->uniform[1], m->uniform[2]},
                        .history = m->history,
                        .extra_mass = m->extra_mass,
                        .lightness = m->lightness};
  args.rhs = rhs;
  args.on.variant = eq->u->components > 1 ? WH_WEIGHS_THREE : 0;
  if (m->extra_mass) WH_SWEEP(space, space->type, weigh, args);
}
