/* One step of the Pn-Pn splitting (Karniadakis, Israeli and Orszag, J. Comput. Phys. 97, 1991).
 * docs/numerics.md gives the equations. */
#include "flow/parts.h"

#include "flow/inlets.h"
#include "flow/moving.h"
#include "flow/splitting.elements.h"
#include "flow/splitting.sweeps.h"
#include "sem/gradient.elements.h"
#include "sem/rotate.h"
#include "sem/scratch.h"
#include <math.h>

/* Leaves B curl u in the split vector. Across a plane, a vorticity is a quarter of a wave out of step. */
static void take_curl(const wh_space *space, const wh_real *u, bool is_vorticity) {
  wh_curl_args curl = {.on = space->on_elements[space->type], .u = u, .y = space->split};
  if (is_vorticity) curl.on.wave = -curl.on.wave;
  WH_ASSEMBLE_FROM(space, space->type, 3, curl, curl, {u, 3});
}

/* The velocity of the viscous term in the pressure equation, and its weights over the levels. At a boundary,
 * extrapolation from three levels is unstable once viscosity dt / spacing^2 passes about 3. From two it is
 * stable, and keeps the order, unless the viscosity varies as widely as that of RANS does. */
static const wh_real *viscous_guess(const wh_flow *flow, whorl_type type, double weight[3], wh_real *room) {
  const wh_scheme *scheme = &flow->system.scheme;
  const wh_real *const *level = (const wh_real *const *)flow->velocity->u->level;
  const double spacing = flow->boundaries.spacing, dt = scheme->dt[0] * fmax(flow->pressure.lightest, 1);
  const wh_property *viscosity = &flow->velocity->material.conductivity;
  const bool is_stiff =
      flow->velocity->settings.diffusivity * dt >= spacing * spacing || flow->eddy_stiffness * dt >= 4.5;
  if (is_stiff && (flow->velocity->settings.lags_stress || viscosity->most > 30 * viscosity->least)) {
    weight[0] = 0, weight[1] = 1;
    return level[1];
  }
  const int first = scheme->ext[2] != 0 && (is_stiff || flow->drag.drag); /* a body is a boundary too */
  if (first == 0 && type == flow->space->type) return level[0];
  double two[3];
  wh_scheme_interpolate(scheme, 2, 0, two);
  for (int j = 0; j < 3 && first > 0; j++) weight[j] = j > 0 ? two[j - 1] : 0;
  wh_combine_as(flow->space, type, 3, 1 + first, weight + first, level + first, room);
  return room;
}

/* Turns the vorticity in g into the source. Without divergence, div(2 nu S) = 2 S grad nu - nu curl curl u.
 */
static void add_eddy_stress(const wh_equation *velocity, bool expands, const double weight[3],
                            const wh_real *rhs, wh_real *g) {
  const wh_space *space = velocity->system->space;
  const wh_real *eddy = wh_newest(velocity->eddy);

  wh_strain_args strain = {
      .on = space->on_elements[space->type], .eddy = eddy, .expands = expands, .y = space->split};
  wh_eddy_source_args source = {.on = space->on_nodes,
                                .split = space->split,
                                .mass = space->mass,
                                .source = rhs,
                                .eddy = eddy,
                                .viscosity = velocity->settings.diffusivity,
                                .y = g};
  take_curl(space, g, true);
  WH_SWEEP(space, space->type, eddy_source, source);
  source.on.variant = WH_ADDS_STRAIN;
  for (int j = 0; j < 3; j++) {
    if (weight[j] == 0) continue;
    strain.u = velocity->u->level[j];
    source.scale = weight[j];
    WH_ASSEMBLE_FROM(space, space->type, 3, strain, strain, {strain.u, 3}, {eddy, 1});
    WH_SWEEP(space, space->type, eddy_source, source);
  }
}

/* g = rhs / B plus the viscous term. Each curl is averaged, so that it is continuous. */
static void find_source(const wh_flow *flow, const wh_real *rhs, wh_real *g) {
  const wh_space *terms = flow->viscous_bears_fp32 ? &flow->system.narrow : flow->space;
  double weight[3] = {1};
  take_curl(terms, viscous_guess(flow, terms->type, weight, g), false);
  wh_average(terms, terms->type, NULL, 1, g);
  if (flow->velocity->eddy) {
    add_eddy_stress(flow->velocity, flow->gas.expansion, weight, rhs, g);
    return;
  }
  take_curl(terms, g, true);
  wh_average(flow->space, terms->type, rhs, -flow->velocity->settings.diffusivity, g);
}

/* On a periodic box the averaged derivatives along the axes commute, so a curl has no divergence at all. */
static bool needs_viscous_term(const wh_flow *flow) {
  const wh_product *product = &flow->space->mesh->product;
  return flow->velocity->eddy || flow->pressure.lightness || flow->boundaries.exists || flow->moving ||
         product->axes < 3 || product->miss > 1e-10;
}

/* p + share viscosity Q, which takes in the viscous terms of a gas that are a gradient. */
static wh_real *effective_pressure(const wh_flow *flow, double share) {
  const wh_pressure *pressure = &flow->pressure;
  const wh_equation *velocity = flow->velocity;
  if (!pressure->expansion) return pressure->p;
  wh_affine_set(flow->space, (wh_affine_args){.c = {1, share * velocity->settings.diffusivity},
                                              .x = {pressure->p, pressure->expansion},
                                              .y = pressure->effective});
  if (velocity->eddy)
    wh_affine_add(flow->space, (wh_affine_args){.c = {share},
                                                .x = {pressure->expansion},
                                                .weight = wh_newest(velocity->eddy),
                                                .y = pressure->effective});
  return pressure->effective;
}

static whorl_status solve_for_pressure(wh_flow *flow, double time, double speed, const wh_real *rhs) {
  const wh_variable *velocity = flow->velocity->u;
  WH_ASSERT(velocity->is_advanced);
  const bool is_viscous = needs_viscous_term(flow);
  wh_real *g = wh_borrow(flow->space, 3 * is_viscous);
  if (is_viscous) find_source(flow, rhs, g);
  wh_impose_args impose = flow->boundaries.args;
  impose.on.sums = flow->sums + WH_BOUNDARY_SUMS;
  impose.rate = flow->system.scheme.rate;
  impose.g = is_viscous ? g : rhs;
  impose.earlier = wh_at_start(velocity);
  impose.u = wh_newest(velocity);
  impose.p = flow->pressure.p;
  wh_pressure_impose(&flow->pressure, impose, time);
  impose.p = effective_pressure(flow, -4.0 / 3);
  wh_residual residual = wh_pressure_residual(&flow->pressure, impose, !is_viscous);
  residual.rhs = flow->gas.source;
  wh_return(flow->space, g);
  return wh_pressure_step(&flow->pressure, residual, speed, flow->velocity->implicit.change,
                          &flow->now.pressure);
}

static whorl_status split(wh_flow *flow, double time, wh_real *rhs) {
  wh_equation *velocity = flow->velocity;
  wh_profile *profile = flow->pool.ctx->profile;
  const double speed = flow->now.energy > 0 ? sqrt(2 * flow->now.energy) : 0;
  wh_material *material = &velocity->material;
  double per_mass[3] = {0}, *force = material->inertia ? material->uniform : per_mass;
  if (flow->flow_rate.axis >= 0) force[flow->flow_rate.axis] = wh_flow_rate_guess(&flow->flow_rate);
  wh_profile_phase(profile, "advection and history");
  if (material->sink) wh_zero_vector(flow->space, 1, material->sink);
  wh_explicit_advance(&flow->advection, &velocity->explicit_part, time, per_mass, NULL, rhs);
  wh_material_weigh(velocity, NULL, rhs);
  wh_drag_apply(&flow->drag, time);
  wh_profile_phase(profile, "pressure: right-hand side");
  WH_CHECK(wh_pressure_predict(&flow->pressure));
  for (bool again = true; again;) {
    WH_CHECK(solve_for_pressure(flow, time, speed, rhs));
    WH_CHECK(wh_drag_judge(&flow->drag, rhs, flow->pressure.p, speed, &again));
  }
  wh_profile_phase(profile, "velocity");
  wh_conditions_add_fluxes(&velocity->conditions, time, rhs);
  const wh_implicit_problem problem = {
      .rhs = rhs,
      .p = effective_pressure(flow, velocity->settings.full_stress ? 2.0 / 3 : -1.0 / 3),
      .u = wh_newest(velocity->u)};
  const wh_implicit_scales scales = {.magnitude = speed,
                                     .noise = flow->pressure.noise / flow->system.scheme.rate,
                                     .change = flow->sums + WH_CHANGE,
                                     .rider = flow->flow_rate.axis >= 0 ? wh_flow_rate_gauge(&flow->flow_rate)
                                                                        : wh_flow_monitor(flow)};
  return wh_implicit_step(&velocity->implicit, problem, scales, &flow->now.velocity);
}

static whorl_status advance_velocity(wh_flow *flow, double time) {
  flow->now.pressure = flow->now.velocity = (wh_solve_report){.converged = true};
  if (!flow->velocity->settings.frozen)
    wh_boundaries_evaluate(&flow->boundaries, time, flow->system.steps == 0);
  WH_CHECK(wh_flow_settle_fluid(flow, time));
  if (flow->velocity->settings.frozen) return WHORL_OK;
  WH_CHECK(wh_conditions_check(&flow->velocity->conditions, time));
  wh_real *rhs = wh_borrow(flow->space, 3);
  const whorl_status st = split(flow, time, rhs);
  wh_return(flow->space, rhs);
  WH_CHECK(st);
  WH_CHECK(wh_explicit_filter(&flow->advection, &flow->velocity->explicit_part, time));
  if (flow->velocity->settings.filter.is_explicit) flow->now.velocity.has_ridden = false;
  wh_profile_phase(flow->pool.ctx->profile, "flow rate, CFL number and energy");
  return wh_flow_rate_impose(&flow->flow_rate, flow->now.velocity.has_ridden);
}

static void advect_ahead(wh_flow *flow, double time) {
  enum { CANDIDATES = 8 };
  wh_explicit *part[CANDIDATES];
  int32_t count = 0;
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    if (!eq->settings.frozen && count < CANDIDATES) part[count++] = &eq->explicit_part;
  wh_profile_phase(flow->pool.ctx->profile, "advection and history");
  wh_advect_ahead(&flow->advection, part, count, time);
}

/* Their explicit terms are those of the start of the step, so they take it before the velocity does. */
static whorl_status advance_scalars(wh_flow *flow, double time) {
  wh_flow_state *now = &flow->now;
  now->scalar = (wh_solve_report){.converged = true};
  for (int32_t n = 0; n < flow->scalar_count; n++) {
    if (flow->scalar[n].settings.frozen) continue;
    wh_solve_report report;
    wh_profile_phase(flow->pool.ctx->profile, "scalars");
    WH_CHECK(wh_equation_step(&flow->scalar[n], &flow->advection, time, &report));
    const bool is_finite = isfinite(report.first_residual + report.last_residual);
    if (!is_finite ||
        (now->scalar.converged && (!report.converged || report.iterations > now->scalar.iterations))) {
      now->scalar = report;
      now->scalar_field = WH_FIRST_SCALAR + n;
    }
    if (!is_finite)
      return wh_fail(flow->pool.ctx, WHORL_ERR_DIVERGED, "the scalar \"%s\" is no longer finite",
                     flow->scalar[n].u->name);
  }
  return WHORL_OK;
}

/* Explicit terms belong to the shape at the start of the step, and all that follows them to the one at its
 * end. */
static whorl_status move_mesh(wh_flow *flow, double time) {
  advect_ahead(flow, time);
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    if (!eq->settings.frozen) wh_explicit_hold(&flow->advection, &eq->explicit_part, time);
  wh_profile_phase(flow->pool.ctx->profile, "moving the mesh");
  return wh_moving_step(flow, time);
}

void wh_flow_expect_jump(wh_flow *flow) { flow->expects_jump = true; }

/* Initial values need not fit the boundary's, which may also jump as the run starts. */
static void meet_jump(wh_flow *flow, double time) {
  const wh_system *system = &flow->system;
  if (flow->expects_jump)
    wh_gas_expect_jump(&flow->gas, time);
  else if (system->steps == 0 && system->allowed_error == 0)
    wh_gas_expect_jump(&flow->gas, nextafter(system->time + 1e-9 * system->scheme.dt[0], time));
  flow->expects_jump = false;
}

static whorl_status advance(wh_flow *flow, double time) {
  wh_system *system = &flow->system;
  WH_CHECK(wh_flow_follow_fields(flow));
  meet_jump(flow, time);
  if (flow->moving) WH_CHECK(wh_moving_before_step(flow));
  system->is_stepping = true;
  for (int32_t n = 0; n < system->variable_count; n++) system->variable[n].is_advanced = false;
  wh_profile_phase(flow->pool.ctx->profile, "advection and history");
  wh_advecting_update(&flow->advection.advecting);
  for (const wh_model *m = flow->model; m < flow->model + flow->model_count; m++)
    if (m->type->before_step) m->type->before_step(m, flow->velocity->settings.frozen);
  if (flow->moving) WH_CHECK(move_mesh(flow, time));
  WH_CHECK(wh_flow_guess_properties(flow, time));
  WH_CHECK(wh_flow_supply_inlets(flow, time));
  if (!flow->moving) advect_ahead(flow, time);
  WH_CHECK(advance_scalars(flow, time));
  WH_CHECK(advance_velocity(flow, time));
  system->is_stepping = false;
  system->steps++;
  flow->now.time = system->time = time;
  WH_CHECK(wh_flow_measure_step(flow));
  WH_CHECK(wh_flow_settle_properties(flow));
  return flow->moving ? wh_moving_after_step(flow) : WHORL_OK;
}

whorl_status wh_flow_step(wh_flow *flow, double dt, double time) {
  wh_system *system = &flow->system;
  const wh_scheme before = system->scheme;
  wh_scheme_advance(&system->scheme, system->time_order, flow->advection.substep_cfl > 0, dt);
  const whorl_status st = advance(flow, time);
  if (flow->now.would_tangle) WH_CHECK(wh_moving_take_back(flow, &before));
  WH_ASSERT(flow->space->scratch->lent == 0);
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    eq->explicit_part.ahead = NULL; /* a step that fails may leave it */
  wh_profile_phase(flow->pool.ctx->profile, "output");
  const wh_callbacks *given = &system->user.callbacks;
  if (!given->boundary && !given->source) return st;
  /* A callback fails on its own rank. */
  return wh_agree(flow->pool.ctx, system->user.status != WHORL_OK ? system->user.status : st);
}
