#include "equation/equation.h"

#include "equation/conjugate.h"
#include "sem/scratch.h"
#include <math.h>

whorl_status wh_equation_begin(wh_system *system, const wh_equation_settings *settings, int components,
                               wh_equation *eq) {
  whorl_context *ctx = system->pool->ctx;
  *eq = (wh_equation){.system = system,
                      .settings = *settings,
                      .first_mean = NAN,
                      .u = wh_add_variable(system, settings->name, components)};
  eq->u->moves = !settings->frozen;
  if (settings->inertia == 0) eq->settings.inertia = 1;
  WH_CHECK(wh_agree(ctx, system->pool->status));
  WH_CHECK(settings->solid_count > 0
               ? wh_conjugate_begin(eq)
               : wh_evaluate_start(system, eq->u, settings->initial, settings->user_start));
  if (settings->frozen) WH_CHECK(wh_stay_in_place(system, eq->u, settings->initial));
  if (components > 1) return WHORL_OK;
  WH_CHECK(wh_agree(ctx, wh_means_of(wh_system_of(eq)->space, wh_newest(wh_whole_of(eq)), &eq->means)));
  if (isfinite(eq->means.nodal_square)) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_INPUT, "the initial_condition of the scalar \"%s\" is not finite everywhere",
                 settings->name);
}

static void register_levels(wh_equation *eq) {
  wh_state *state = &eq->system->state;
  const int fields = eq->u->components;
  for (int j = 0; j < 3 && eq->u->level[j]; j++) {
    wh_state_enter(state, "level%d", j);
    wh_state_vector(state, fields > 1 ? "velocity" : "values", eq->system->space, fields, &eq->u->level[j]);
    if (j > 0)
      (eq->explicit_part.held ? wh_state_vector : wh_state_weak_vector)(
          state, "explicit_terms", eq->system->space, fields, &eq->explicit_part.earlier[j - 1]);
    wh_state_leave(state);
  }
}

static whorl_status prepare_steps(wh_equation *eq, const wh_advection *advection,
                                  const wh_constraint *constraint) {
  wh_system *system = eq->system;
  const wh_equation_settings *s = &eq->settings;
  const wh_active_source pattern = {.system = system,
                                    .u = eq->u,
                                    .diffusivity = s->diffusivity,
                                    .sink = eq->material.sink,
                                    .scale = eq->u->components > 1 ? 1 : 1 / s->inertia};
  eq->explicit_part =
      (wh_explicit){.u = eq->u,
                    .advects = !s->no_advection,
                    .open.diffusivity = s->diffusivity,
                    .filter = s->filter,
                    .leaves_sources = eq->u->components == 1 &&
                                      (eq->material.extra_mass || wh_material_varies(&eq->material))};
  wh_explicit_create(advection, &eq->explicit_part);
  if (eq->u->components == 1)
    eq->explicit_part.open.has_flux = wh_open_ends_fluxes(
        &advection->open_ends, system->pool, s->solid_count > 0 ? s->whole_boundary : s->boundary);
  WH_CHECK(wh_sources_create(pattern, s->source_count, s->source, &eq->explicit_part.sources));
  WH_CHECK(wh_conditions_create(system, eq->u, s->inertia, s->diffusivity, s->boundary, &eq->conditions));
  if (eq->conjugate) return wh_conjugate_complete(eq);
  if (s->takes_no_steps) return WHORL_OK;
  const wh_real *surface = eq->conditions.surface;
  wh_operator op = {
      .space = system->space,
      .fields = eq->u->components,
      .full_stress = s->full_stress,
      .eddy = eq->eddy ? eq->eddy->level : NULL,
      .extra_mass = eq->material.extra_mass,
      .eddy_scale = s->eddy_share / s->diffusivity,
      .surface = surface ? wh_from(system->space, surface, system->space->numbering.nodes.list_start) : NULL};
  if (constraint)
    op.constraint = *constraint;
  else
    WH_CHECK(wh_conditions_constrain(&eq->conditions, s->boundary, &op.constraint));
  eq->explicit_part.constraint = op.constraint;
  eq->implicit = (wh_implicit){.system = system,
                               .settings = s->solver,
                               .is_patient = s->has_local_steps,
                               .inertia = s->inertia,
                               .diffusivity = s->diffusivity};
  return wh_implicit_create(&eq->implicit, s->name, op);
}

/* A frozen velocity has the same items in a checkpoint as any other. */
whorl_status wh_equation_complete(wh_equation *eq, const wh_advection *advection,
                                  const wh_constraint *constraint) {
  if (!eq->eddy) eq->eddy = wh_find_variable(eq->system, eq->settings.eddy);
  WH_ASSERT(!eq->eddy == !eq->settings.eddy);
  WH_CHECK(wh_material_create(eq));
  if (!eq->settings.frozen || eq->u->components > 1) WH_CHECK(prepare_steps(eq, advection, constraint));
  if (eq->eddy) wh_state_reals(&eq->system->state, "mean_eddy", &eq->mean_eddy, 1);
  register_levels(eq);
  return wh_agree(eq->system->pool->ctx, eq->system->pool->status);
}

void wh_equation_release(wh_equation *eq) {
  wh_sources_release(&eq->explicit_part.sources);
  wh_inlets_release(&eq->inlets);
  wh_solver_release(&eq->implicit.solver);
  if (eq->conjugate) wh_solids_release(&eq->conjugate->solids);
}

static whorl_status set_values(const wh_equation *eq, double time) {
  wh_patches_set(&eq->conditions.dirichlet, time, 1, wh_newest(eq->u));
  return wh_inlets_impose(&eq->inlets, time);
}

/* The sources are for a unit volume, so they come after the inertia. */
static whorl_status gather_weighed(wh_equation *eq, const wh_advection *advection, double time,
                                   wh_real *rhs) {
  const wh_space *space = eq->system->space;
  const wh_material *m = &eq->material;
  const wh_sources *sources = &eq->explicit_part.sources;
  wh_explicit_advance(advection, &eq->explicit_part, time, (double[3]){0}, NULL, rhs);
  WH_CHECK(set_values(eq, time));
  WH_CHECK(wh_material_update(eq, time, false));
  const bool is_later = m->inertia && wh_sources_act_at_end(sources, time);
  wh_real *later = wh_borrow(space, is_later);
  if (is_later) wh_zero_vector(space, 1, later);
  if (m->sink && !m->supply) wh_zero_vector(space, 1, m->sink);
  wh_sources_add_at_end(sources, time, is_later ? later : rhs);
  wh_material_weigh(eq, is_later ? later : NULL, rhs);
  wh_return(space, later);
  wh_conditions_add_fluxes(&eq->conditions, time, rhs);
  return WHORL_OK;
}

whorl_status wh_equation_gather(wh_equation *eq, const wh_advection *advection, double time, wh_real *rhs) {
  WH_CHECK(wh_conditions_check(&eq->conditions, time));
  WH_CHECK(wh_means_of(wh_system_of(eq)->space, wh_newest(wh_whole_of(eq)), &eq->means));
  if (isnan(eq->first_mean)) eq->first_mean = eq->means.mean;
  if (eq->explicit_part.leaves_sources) return gather_weighed(eq, advection, time, rhs);
  wh_explicit_advance(advection, &eq->explicit_part, time, (double[3]){0}, &eq->conditions, rhs);
  return set_values(eq, time);
}

void wh_equation_hold_dirichlet(const wh_equation *eq, double time) {
  const wh_patches *dirichlet =
      eq->conjugate ? &eq->conjugate->conditions.dirichlet : &eq->conditions.dirichlet;
  for (int j = 0; j < (eq->system->steps > 0 ? 3 : 1) && dirichlet->count > 0; j++) {
    wh_real *level = wh_whole_of(eq)->level[j];
    wh_patches_set(dirichlet, time, 1, level);
    if (eq->conjugate) wh_restrict(eq->system->embedding, level, eq->u->level[j]);
  }
}

whorl_status wh_equation_step(wh_equation *eq, const wh_advection *advection, double time,
                              wh_solve_report *report) {
  const wh_space *space = eq->system->space;
  wh_real *rhs = wh_borrow(space, 1);
  whorl_status st = wh_equation_gather(eq, advection, time, rhs);
  if (st == WHORL_OK)
    st = eq->conjugate
             ? wh_conjugate_step(eq, rhs, time, report)
             : wh_implicit_step(&eq->implicit, (wh_implicit_problem){.rhs = rhs, .u = wh_newest(eq->u)},
                                (wh_implicit_scales){.magnitude = sqrt(eq->means.nodal_square)}, report);
  wh_return(space, rhs);
  WH_CHECK(st);
  WH_CHECK(wh_explicit_filter(advection, &eq->explicit_part, time));
  if (eq->conjugate && eq->explicit_part.jolt > 0) wh_conjugate_take_filtered(eq, time);
  return WHORL_OK;
}

void wh_equation_terms(const wh_equation *eq, double time, wh_real *sum) {
  const wh_space *space = eq->system->space;
  for (int c = 0; c < eq->u->components; c++)
    wh_affine_set(space, (wh_affine_args){.c = {1},
                                          .x = {wh_field_of(space, eq->explicit_part.earlier[0], c)},
                                          .weight = eq->explicit_part.held ? space->mass : NULL,
                                          .y = wh_field_of(space, sum, c)});
  wh_sources_add_at_end(&eq->explicit_part.sources, time, sum);
  wh_conditions_add_fluxes(&eq->conditions, time, sum);
}
