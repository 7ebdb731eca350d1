#include "equation/conjugate.h"

#include "sem/assemble.h"
#include "sem/embedding.sweeps.h"
#include "sem/scratch.h"
#include <math.h>

static const wh_embedding *embedding_of(const wh_equation *eq) { return eq->system->embedding; }

/* The flow's time, and the equation's reference values, which the first step or a checkpoint may change. */
static void keep_up(const wh_equation *eq) {
  const wh_system *flow = eq->system;
  wh_system *own = &eq->conjugate->system;
  own->scheme = flow->scheme;
  own->steps = flow->steps;
  own->time = flow->time;
  own->is_stepping = flow->is_stepping;
  eq->conjugate->conditions.inertia = eq->settings.inertia;
  eq->conjugate->conditions.diffusivity = eq->settings.diffusivity;
  wh_solids_refer(&eq->conjugate->solids, eq->settings.conductivity, eq->settings.inertia);
}

/* A callback fails on its own rank, and the flow looks for that in its own system. */
static void pass_on_fault(const wh_equation *eq) {
  if (eq->system->user.status == WHORL_OK) eq->system->user.status = eq->conjugate->system.user.status;
}

whorl_status wh_conjugate_begin(wh_equation *eq) {
  wh_system *flow = eq->system;
  wh_pool *pool = flow->pool;
  if (!flow->embedding) WH_CHECK(wh_embedding_create(flow->space, pool, &flow->embedding));
  const wh_space *space = flow->embedding->whole;
  wh_conjugate *c = eq->conjugate = wh_pool_host(pool, 1, sizeof *c, "conjugate scalar");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  c->system = (wh_system){.pool = pool,
                          .space = space,
                          .narrow = wh_in_fp32(space),
                          .state.pool = pool,
                          .user.callbacks = flow->user.callbacks,
                          .variable_count = 1,
                          .variable = c->variable,
                          .time_order = flow->time_order,
                          .starting_steps = flow->starting_steps,
                          .least_bytes = flow->least_bytes};
  keep_up(eq);
  c->variable[0] = (wh_variable){.name = "velocity", .components = 3};
  c->u = wh_add_variable(&c->system, eq->u->name, 1);
  c->u->moves = true;
  for (int j = 1; j < 3; j++) c->u->level[j] = wh_new_vector(space, pool, space->type, 1, "scalar");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  WH_CHECK(wh_evaluate_start(&c->system, c->u, eq->settings.initial, eq->settings.user_start));
  wh_restrict(flow->embedding, wh_newest(c->u), wh_newest(eq->u));
  return WHORL_OK;
}

static void describe(void *data, wh_archive *archive) {
  wh_conjugate *c = data;
  wh_archive_enter(archive, "whole");
  wh_state_archive(&c->system.state, archive);
  wh_archive_leave(archive);
}

static void register_levels(wh_conjugate *c) {
  for (int j = 0; j < 3; j++) {
    wh_state_enter(&c->system.state, "level%d", j);
    wh_state_vector(&c->system.state, "values", c->system.space, 1, &c->u->level[j]);
    wh_state_leave(&c->system.state);
  }
}

static wh_fluid_medium medium_of(const wh_equation *eq) {
  return (wh_fluid_medium){.eddy = eq->eddy ? wh_newest(eq->eddy) : NULL,
                           .eddy_scale = eq->settings.eddy_share / eq->settings.diffusivity,
                           .extra_mass = eq->material.extra_mass};
}

whorl_status wh_conjugate_complete(wh_equation *eq) {
  const wh_equation_settings *s = &eq->settings;
  wh_conjugate *c = eq->conjugate;
  const wh_space *space = c->system.space;
  wh_state_part(&eq->system->state, describe, c);
  register_levels(c);
  c->solids = (wh_solids){.system = &c->system,
                          .embedding = embedding_of(eq),
                          .name = s->name,
                          .conductivity = s->conductivity,
                          .inertia = s->inertia};
  WH_CHECK(wh_solids_create(&c->solids, s->solid_count, s->solid, medium_of(eq)));
  WH_CHECK(
      wh_conditions_create(&c->system, c->u, s->inertia, s->diffusivity, s->whole_boundary, &c->conditions));
  if (s->takes_no_steps) return WHORL_OK;
  if (s->filter.is_explicit)
    WH_CHECK(wh_conditions_constrain(&eq->conditions, s->boundary, &eq->explicit_part.constraint));
  const wh_real *surface = c->conditions.surface;
  wh_operator op = {.space = space,
                    .fields = 1,
                    .media = &c->solids.media,
                    .surface = surface ? wh_from(space, surface, space->numbering.nodes.list_start) : NULL};
  WH_CHECK(wh_conditions_constrain(&c->conditions, s->whole_boundary, &op.constraint));
  eq->implicit = (wh_implicit){
      .system = &c->system, .settings = s->solver, .inertia = s->inertia, .diffusivity = s->diffusivity};
  return wh_implicit_create(&eq->implicit, s->name, op);
}

/* Sets the right-hand side but for the fluxes, and leaves the extrapolation as the newest level. */
static void gather_terms(const wh_equation *eq, const wh_real *of_fluid, wh_real *rhs) {
  const wh_conjugate *c = eq->conjugate;
  const wh_space *space = c->system.space;
  const wh_scheme *scheme = &c->system.scheme;
  wh_embed_args args = {.on = wh_sweep_over(space, space->count),
                        .to_part = embedding_of(eq)->to_part,
                        .next = embedding_of(eq)->next,
                        .x = of_fluid,
                        .y = rhs,
                        .interiors = space->numbering.nodes.pair_start,
                        .owned = space->numbering.nodes.owned,
                        .guess = wh_newest(eq->u),
                        .rate = scheme->rate,
                        .mass = c->solids.mass,
                        .source = c->solids.source};
  args.on.variant = WH_WITH_HISTORY;
  for (int j = 0; j < 3; j++) {
    args.ext[j] = scheme->ext[j];
    args.bdf[j] = scheme->bdf[j];
    args.u[j] = c->u->level[j];
  }
  WH_SWEEP(space, space->type, embed, args);
  wh_sum_shares(embedding_of(eq), rhs);
  for (int j = 0; j < 3; j++) c->u->level[j] = args.u[(j + 2) % 3];
  c->u->is_advanced = true;
}

whorl_status wh_conjugate_step(wh_equation *eq, const wh_real *of_fluid, double time,
                               wh_solve_report *report) {
  wh_conjugate *c = eq->conjugate;
  const wh_space *space = c->system.space;
  keep_up(eq);
  c->u->is_advanced = false;
  WH_CHECK(wh_conditions_check(&c->conditions, time));
  WH_CHECK(wh_solids_renew(&c->solids, time, medium_of(eq)));
  wh_real *rhs = wh_borrow(space, 1);
  gather_terms(eq, of_fluid, rhs);
  if (eq->inlets.count > 0) wh_conjugate_follow_fluid(eq, 1);
  wh_conditions_add_fluxes(&c->conditions, time, rhs);
  wh_patches_set(&c->conditions.dirichlet, time, 1, wh_newest(c->u));
  const whorl_status st =
      wh_implicit_step(&eq->implicit, (wh_implicit_problem){.rhs = rhs, .u = wh_newest(c->u)},
                       (wh_implicit_scales){.magnitude = sqrt(eq->means.nodal_square)}, report);
  wh_return(space, rhs);
  wh_restrict(embedding_of(eq), wh_newest(c->u), wh_newest(eq->u));
  pass_on_fault(eq);
  return st;
}

whorl_status wh_conjugate_place(const wh_equation *eq, const double *values) {
  const wh_conjugate *c = eq->conjugate;
  const wh_space *space = c->system.space;
  WH_CHECK(wh_agree(space->pool.ctx, wh_write_elementwise(space, values, space->split)));
  wh_take_from_owners(space);
  wh_copy_vector(space, space->split, wh_newest(c->u));
  wh_restrict(embedding_of(eq), wh_newest(c->u), wh_newest(eq->u));
  return WHORL_OK;
}

/* A node of the whole moves by the mean of the differences at the fluid's nodes there. */
void wh_conjugate_follow_fluid(const wh_equation *eq, int levels) {
  const wh_embedding *e = embedding_of(eq);
  wh_real *own = wh_borrow(e->part, 1), *share = wh_borrow(e->whole, 1), *sum = wh_borrow(e->whole, 1);
  wh_affine_set(e->part, (wh_affine_args){.constant = 1, .y = own});
  wh_embed(e, own, share);
  wh_affine_set(e->whole, (wh_affine_args){.constant = 1e-20, .c = {1}, .x = {share}, .y = share});
  wh_invert(e->whole, share, share);
  for (int j = 0; j < levels; j++) {
    wh_real *level = eq->conjugate->u->level[j];
    wh_restrict(e, level, own);
    wh_affine_set(e->part, (wh_affine_args){.c = {1, -1}, .x = {eq->u->level[j], own}, .y = own});
    wh_embed(e, own, sum);
    wh_affine_add(e->whole, (wh_affine_args){.c = {1}, .x = {sum}, .weight = share, .y = level});
  }
  wh_return(e->whole, share);
  wh_return(e->part, own);
}

void wh_conjugate_take_filtered(const wh_equation *eq, double time) {
  wh_conjugate *c = eq->conjugate;
  wh_conjugate_follow_fluid(eq, 1);
  wh_patches_set(&c->conditions.dirichlet, time, 1, wh_newest(c->u));
  wh_restrict(embedding_of(eq), wh_newest(c->u), wh_newest(eq->u));
}

whorl_status wh_conjugate_conductivity(const wh_equation *eq, const wh_real **conductivity) {
  wh_solids *solids = &eq->conjugate->solids;
  keep_up(eq);
  *conductivity = solids->media.stiffness[eq->system->space->type];
  return wh_solids_renew_conductivity(solids, eq->system->time, medium_of(eq));
}

whorl_status wh_conjugate_show_fluxes(const wh_equation *eq, double time) {
  wh_conjugate *c = eq->conjugate;
  const wh_space *space = c->system.space;
  keep_up(eq);
  WH_CHECK(wh_conditions_check(&c->conditions, time));
  wh_real *unused = wh_borrow(space, 1);
  wh_zero_vector(space, 1, unused);
  wh_conditions_add_fluxes(&c->conditions, time, unused);
  wh_return(space, unused);
  return WHORL_OK;
}
