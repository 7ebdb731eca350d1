/* The life of a flow. */
#include "flow/parts.h"

#include "flow/inlets.h"
#include "flow/moving.h"
#include "flow/swirl.h"
#include "sem/scratch.h"
#include <string.h>

/* A right-hand side, and the vectors of a solver: four in FP64, or else three of three fields in FP32. */
static const int scratch_fields[] = {[WHORL_FLOAT64] = 8, [WHORL_FLOAT32] = 12};

static void register_state(wh_flow *flow) {
  wh_system *system = &flow->system;
  wh_state *state = &system->state;
  wh_state_reals(state, "time", &system->time, 1);
  wh_state_reals(state, "cfl_rate", &system->cfl_rate, 1);
  wh_state_reals(state, "energy", &flow->now.energy, 1);
  wh_state_int64(state, "steps", &system->steps);
  wh_state_int32(state, "levels", &system->scheme.levels);
  wh_state_reals(state, "dt", system->scheme.dt, 3);
  wh_state_enter(state, "measured");
  wh_state_reals(state, "buoyancy", &flow->now.sources.rate[WH_WAVE], 1);
  wh_state_reals(state, "dissipation", &flow->now.dissipation, 1);
  wh_state_flag(state, "bears_fp32", &system->bears_fp32);
  wh_state_flag(state, "viscous_bears_fp32", &flow->viscous_bears_fp32);
  wh_state_reals(state, "eddy_stiffness", &flow->eddy_stiffness, 1);
  wh_state_leave(state);
}

static whorl_status make_system(wh_flow *flow, const wh_mesh *mesh, const wh_flow_settings *settings) {
  wh_pool *pool = &flow->pool;

  WH_CHECK(wh_space_create(mesh, settings->order + 1, settings->is_single ? WH_SINGLE_SPACE : WH_FULL_SPACE,
                           &flow->space));
  const double mass = flow->space->volume / (double)flow->space->numbering.global_count;
  if (settings->is_single && !(mass > 1e-32 && mass < 1e30))
    return wh_fail(
        pool->ctx, WHORL_ERR_INPUT,
        "case.numerics.precision: the volumes of the mesh are too %s for single precision; take other units",
        mass < 1 ? "small" : "large");
  if (mesh->frames > 0) WH_CHECK(wh_cut_create(flow->space, &flow->shown.cut));
  flow->shown.space = wh_in_fp64(wh_shown_in_step(flow), NULL);
  const int32_t equations = 1 + settings->scalar_count;
  flow->system = (wh_system){
      .pool = pool,
      .space = flow->space,
      .narrow = wh_in_fp32(flow->space),
      .state.pool = pool,
      .user.callbacks = settings->callbacks,
      .variable = wh_pool_host(pool, equations + settings->model_count, sizeof(wh_variable), "variables"),
      .time_order = settings->time_order,
      .time = settings->start_time,
      .starting_steps = 3,
      .viscosity = settings->velocity.diffusivity,
      .least_bytes = settings->least_bytes};
  flow->advection = (wh_advection){.system = &flow->system,
                                   .dealias_points = settings->dealias_points,
                                   .substep_cfl = settings->substep_cfl,
                                   .advecting.given = settings->advecting};
  flow->velocity = wh_pool_host(pool, equations, sizeof *flow->velocity, "equations");
  flow->model = wh_pool_host(pool, settings->model_count, sizeof *flow->model, "models");
  flow->shown.values =
      wh_pool_host(pool, 2 * equations + settings->model_count, sizeof *flow->shown.values, "fields");
  flow->sums = wh_pool_device(pool, WH_STEP_SUMS, sizeof(double), "sums of a step");

  wh_advection_create(&flow->advection, &settings->velocity.filter, settings->velocity.frozen,
                      settings->scalar_count);
  register_state(flow);
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  flow->scalar = flow->velocity + 1;
  flow->scalar_count = settings->scalar_count;
  if (mesh->shift) WH_CHECK(wh_moving_create(flow, settings));
  return wh_find_stiffness(&flow->system);
}

static whorl_status begin_velocity(wh_flow *flow, const wh_flow_settings *settings) {
  wh_equation_settings velocity = settings->velocity;
  velocity.name = "velocity";
  velocity.eddy_share = 1;
  velocity.conductivity = velocity.diffusivity * (velocity.inertia > 0 ? velocity.inertia : 1);
  velocity.has_varying_density = settings->density;
  if (!settings->advecting) wh_add_swirl(flow->space->mesh, &flow->pool, &velocity);
  WH_CHECK(wh_equation_begin(&flow->system, &velocity, 3, flow->velocity));
  /* Only now, since the start has taken much memory for a while. */
  wh_reserve_scratch(flow->space, &flow->pool, scratch_fields[flow->space->type]);
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  WH_CHECK(wh_agree(flow->pool.ctx, wh_flow_measure(flow)));
  for (int c = 0; c < 3 && settings->start_velocity[c]; c++)
    WH_CHECK(wh_flow_place(flow, c, settings->start_velocity[c]));
  WH_CHECK(wh_boundaries_create(flow->velocity, settings->flow_rate.direction - 1, &flow->boundaries));
  const wh_boundary_node *nodes = flow->boundaries.args.nodes;
  flow->advection.area = nodes ? nodes->dirichlet_area : NULL;
  flow->advection.pitch = sizeof *nodes / sizeof(double);
  if (flow->boundaries.has_outflow)
    wh_state_part(&flow->system.state, wh_boundaries_describe, &flow->boundaries);
  if (!settings->advecting && !settings->motion.everywhere && !velocity.takes_no_steps)
    WH_CHECK(wh_open_ends_create(&flow->system, velocity.boundary, settings->substep_cfl > 0,
                                 &flow->advection.open_ends));
  /* Without the full stress, a slip wall leaves the normal derivative of the velocity zero. That is the shear
   * stress only on a plane. */
  if (!flow->boundaries.slips_on_curve || velocity.full_stress) return WHORL_OK;
  flow->velocity->settings.full_stress = true;
  if (!settings->stand_in)
    wh_info(flow->pool.ctx, "a slip wall is curved, so the full stress formulation is used");
  return WHORL_OK;
}

/* A step computes its field anew, but output may ask for that before. */
static whorl_status add_model(wh_flow *flow, const wh_model *settings) {
  wh_system *system = &flow->system;
  wh_model *model = &flow->model[flow->model_count++];
  *model = *settings;
  model->system = system;
  model->equation = flow->velocity;
  model->values = wh_add_variable(system, settings->field, 1);
  model->own = wh_pool_host(&flow->pool, 1, settings->type->size, "model");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  if (settings->own) memcpy(model->own, settings->own, settings->type->size);
  wh_state_enter(&system->state, "%s", settings->field);
  if (!settings->type->is_fixed)
    wh_state_vector(&system->state, "values", flow->space, 1, model->values->level);
  const whorl_status st = model->type->create ? model->type->create(model) : WHORL_OK;
  wh_state_leave(&system->state);
  return st;
}

static whorl_status add_fields(wh_flow *flow, const wh_flow_settings *settings) {
  wh_state *state = &flow->system.state;
  for (int32_t n = 0; n < settings->scalar_count; n++)
    WH_CHECK(wh_equation_begin(&flow->system, &settings->scalar[n], 1, &flow->scalar[n]));
  wh_state_enter(state, "fields");
  for (int32_t n = 0; n < settings->model_count; n++) WH_CHECK(add_model(flow, &settings->model[n]));
  WH_CHECK(wh_property_create(&flow->system, settings->density, "rho", true, "density", &flow->density));
  flow->system.density = flow->density.variable;
  for (int32_t n = 0; n < settings->scalar_count; n++) {
    wh_state_enter(state, "%s", settings->scalar[n].name);
    WH_CHECK(wh_equation_complete(&flow->scalar[n], &flow->advection, NULL));
    wh_state_leave(state);
  }
  wh_state_leave(state);
  return wh_agree(flow->pool.ctx, flow->pool.status);
}

static bool may_solve_directly(const wh_flow_settings *settings) {
  for (int32_t n = 0; n < settings->scalar_count; n++)
    if (!settings->scalar[n].solver.iterative) return true;
  return !settings->pressure_solver.iterative || !settings->velocity.solver.iterative;
}

static whorl_status build(wh_flow *flow, const wh_mesh *mesh, const wh_flow_settings *settings) {
  WH_CHECK(make_system(flow, mesh, settings));
  WH_CHECK(begin_velocity(flow, settings));
  if (may_solve_directly(settings) && !mesh->is_plane && !mesh->shift)
    WH_CHECK(wh_box_detect(mesh, &flow->space->numbering, &flow->system.box));
  WH_CHECK(add_fields(flow, settings));
  WH_CHECK(wh_equation_complete(flow->velocity, &flow->advection, &flow->boundaries.args.velocity));
  WH_CHECK(wh_drag_create(flow->velocity, settings->advecting != NULL, &flow->drag));
  WH_CHECK(wh_gas_create(settings->gas, flow->scalar, &flow->boundaries, &flow->gas));
  WH_CHECK(wh_flow_create_inlets(flow));
  flow->pressure = (wh_pressure){.system = &flow->system,
                                 .boundaries = &flow->boundaries,
                                 .settings = settings->pressure_solver,
                                 .density = flow->velocity->settings.inertia,
                                 .lightness = flow->velocity->material.lightness,
                                 .expansion = flow->gas.expansion};
  if (flow->gas.expansion)
    flow->pressure.effective = wh_new_vector(flow->space, &flow->pool, flow->space->type, 1, "pressure");
  flow->boundaries.args.density = flow->velocity->material.inertia;
  WH_CHECK(wh_pressure_create(&flow->pressure, settings->velocity.boundary, settings->stand_in));
  WH_CHECK(wh_flow_rate_create(settings->flow_rate, flow->velocity, &flow->pressure, &flow->flow_rate));
  if (flow->moving) WH_CHECK(wh_moving_complete(flow));
  return wh_agree(flow->pool.ctx, wh_flow_measure_rates(flow));
}

whorl_status wh_flow_create(const wh_mesh *mesh, const wh_flow_settings *settings, wh_flow **out) {
  wh_pool pool = {.ctx = mesh->ctx};
  wh_flow *flow = wh_pool_host(&pool, 1, sizeof *flow, "flow");
  if (flow) *flow = (wh_flow){.pool = pool, .now.time = settings->start_time, .is_stale = true};
  whorl_status st = wh_agree(pool.ctx, pool.status);
  if (flow && st == WHORL_OK) st = build(flow, mesh, settings);
  if (st != WHORL_OK) wh_flow_destroy(flow);
  *out = st == WHORL_OK ? flow : NULL;
  return st;
}

void wh_flow_destroy(wh_flow *flow) {
  if (!flow) return;
  for (int32_t n = 0; flow->velocity && n <= flow->scalar_count; n++) wh_equation_release(&flow->velocity[n]);
  wh_solver_release(&flow->pressure.solver);
  wh_embedding_destroy(flow->system.embedding);
  wh_box_destroy(flow->system.box);
  wh_cut_destroy(flow->shown.cut);
  wh_moving_release(flow);
  wh_space_destroy(flow->space);
  wh_pool_free(&flow->pool);
}

/* What follows from the state and the case is found anew. Only the first step evaluates boundary values that
 * are steady. */
static whorl_status resume(wh_flow *flow) {
  wh_system *system = &flow->system;
  flow->now.time = system->time;
  flow->now.cfl_rate = system->cfl_rate;
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    eq->u->is_advanced = system->steps > 0 && !eq->settings.frozen;
  flow->pressure.density = flow->velocity->settings.inertia;
  flow->is_stale = false;
  if (flow->moving) WH_CHECK(wh_moving_resume(flow));
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    wh_material_combine(eq);
  wh_boundaries_evaluate(&flow->boundaries, system->time, true);
  WH_CHECK(wh_flow_rate_exchange(flow));
  if (flow->velocity->settings.frozen) return WHORL_OK;
  const double waves = flow->now.sources.rate[WH_WAVE];
  const whorl_status st = wh_sources_rate(&flow->velocity->explicit_part.sources, false, &flow->now.sources);
  flow->now.sources.rate[WH_WAVE] = waves;
  return wh_agree(flow->pool.ctx, st);
}

void wh_flow_archive(wh_flow *flow, wh_archive *archive) {
  wh_archive_enter(archive, "flow");
  wh_state_archive(&flow->system.state, archive);
  wh_archive_leave(archive);
  if (wh_archive_loads(archive)) wh_archive_note(archive, resume(flow));
}

const wh_flow_state *wh_flow_now(const wh_flow *flow) { return &flow->now; }

wh_method_kind wh_flow_pressure_method(const wh_flow *flow) {
  return flow->pressure.solver.method->request.kind;
}

static bool multiplies_matrices(const wh_solver *solver) {
  return solver->method &&
         (solver->method->request.kind == WH_BY_BOX || solver->method->request.kind == WH_BY_EXTRUSION);
}

bool wh_flow_multiplies_matrices(const wh_flow *flow) {
  for (int32_t n = 0; n <= flow->scalar_count; n++)
    if (multiplies_matrices(&flow->velocity[n].implicit.solver)) return true;
  return multiplies_matrices(&flow->pressure.solver);
}
