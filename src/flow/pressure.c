/* Solves for the change of the pressure, from A p = the integral of grad q . g, less the surface terms. */
#include "flow/state.h"

#include <math.h>

enum { DEFAULT_PROJECTION = 8 };

whorl_status wh_pressure_create(wh_flow *flow) {
  const wh_space *space = flow->space;
  const int32_t asked = flow->settings.pressure_solver.projection_size;
  wh_pressure_solver *solver = &flow->pressure;
  solver->solver =
      (wh_solver){.op = {.space = space, .fields = 1, .constraint = flow->boundaries.args.pressure},
                  .options = {.name = "pressure",
                              .iterative = flow->settings.pressure_solver.iterative,
                              .box = flow->box,
                              .least_bytes = flow->settings.least_bytes}};
  const wh_method_kind stand_in =
      flow->settings.stand_in == WH_JACOBI_STANDS_IN ? WH_BY_JACOBI : WH_BY_MULTIGRID;
  WH_CHECK(flow->settings.stand_in ? wh_take_for_laplacian(&solver->solver, &flow->pool, stand_in)
                                   : wh_choose_for_laplacian(&solver->solver, &flow->pool, flow->work));
  const bool direct = wh_is_direct(wh_flow_pressure_method(flow), space->mesh);
  solver->residual = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 1, "pressure residual");
  solver->volume = wh_pool_upload(&flow->pool, &space->volume, 1, sizeof(double), "volume");
  const int size = direct ? 0 : asked < 0 ? DEFAULT_PROJECTION : asked < WH_MAX_DOTS ? asked : WH_MAX_DOTS;
  wh_projection_create(&flow->pool, space, size, &solver->projection);
  return wh_agree(flow->pool.ctx, flow->pool.status);
}

/* Imposes the boundary values, and sets the residual of impose.p. In a closed domain, what the surface terms
 * let in is taken out evenly, or the equation would have no solution. */
static void form_residual(const wh_flow *flow, wh_impose_args impose, const wh_patches *given, double time) {
  const wh_space *space = flow->space;
  const wh_boundaries *boundaries = &flow->boundaries;
  wh_divergence_args divergence = {
      .on = space->typed[WHORL_FLOAT64].on, .g = flow->work, .p = impose.p, .y = space->split};
  wh_pressure_residual_args args = {.on = space->on_nodes,
                                    .constraint = impose.pressure,
                                    .split = space->split,
                                    .flux = impose.flux,
                                    .mass = space->mass,
                                    .r = flow->pressure.residual};
  impose.g = flow->work;
  if (boundaries->exists) WH_SWEEP(space, WHORL_FLOAT64, impose, impose);
  wh_patches_set(given, time, 1 / flow->settings.density, impose.p);
  if (boundaries->exists && !boundaries->has_outflow) {
    wh_allreduce(space->stream, space->sums, 1, WHORL_OP_ADD);
    args.on.variant = WH_HAS_SOURCE;
    args.on.ratio[0] = (wh_ratio){space->sums, flow->pressure.volume};
  }
  WH_ASSEMBLE(space, WHORL_FLOAT64, 1, divergence, divergence);
  WH_SWEEP(space, WHORL_FLOAT64, pressure_residual, args);
}

/* With no tolerance given: a residual r on the scale of an element h changes the velocity by about r h dt,
 * which must be a small part of the error of extrapolating the velocity.
 * That is not known in the first step. */
static wh_cg_task accuracy_of_step(const wh_flow *flow) {
  const wh_solver_settings *settings = &flow->settings.pressure_solver;
  wh_cg_task task = {.goal = {settings->absolute_tolerance, settings->weighted_tolerance},
                     .max_iterations = settings->max_iterations};
  if (task.goal.plain > 0 || task.goal.weighted > 0) return task;
  const double element = cbrt(flow->space->volume / (double)flow->space->mesh->entities[3]);
  const double whole = wh_flow_speed(flow) * flow->scheme.rate;
  if (flow->steps == 0 || flow->now.energy == 0)
    task.reduction = 1e-5;
  else
    task.goal.weighted =
        fmax(1e-12 * whole, fmin(0.1 * flow->velocity.extrapolation_error, 1e-4 * whole)) / element;
  return task;
}

whorl_status wh_pressure_step(wh_flow *flow, double time) {
  const wh_space *space = flow->space;
  const wh_solver_settings *settings = &flow->settings.pressure_solver;
  wh_pressure_solver *solver = &flow->pressure;
  wh_impose_args impose = flow->boundaries.args;
  impose.rate = flow->scheme.rate;
  impose.earlier = flow->u[1];
  impose.u = flow->u[0];
  impose.p = flow->p;
  form_residual(flow, impose, &flow->given_pressure, time);

  const bool projects = solver->projection.size > 0 && flow->steps >= settings->projection_hold;
  bool from_zero = true;
  wh_profile_phase(flow->pool.ctx->profile, "pressure: first guess");
  if (projects) WH_CHECK(wh_projection_guess(&solver->projection, solver->residual, &from_zero));
  wh_cg_task task = accuracy_of_step(flow);
  task.rhs = solver->residual;
  task.solution = projects ? solver->projection.x[0] : flow->p;
  if (!from_zero) {
    wh_helmholtz_args product = {.on = space->typed[WHORL_FLOAT64].on, .x = task.solution, .y = space->split};
    WH_ASSEMBLE(space, WHORL_FLOAT64, 1, laplacian, product);
    task.split = space->split;
    task.sign = -1;
  }
  wh_cg_result result;
  wh_profile_phase(flow->pool.ctx->profile, "pressure: solve");
  WH_CHECK(wh_cg_solve(solver->solver.method->cg, &task, &result));
  const wh_pressure_update_args update = {.on = wh_sweep_over(space, space->count),
                                          .change = task.solution,
                                          .first_residual = solver->residual,
                                          .last_residual = wh_cg_residual(solver->solver.method->cg),
                                          .p = flow->p,
                                          .image = solver->projection.image};
  if (projects) WH_SWEEP(space, WHORL_FLOAT64, pressure_update, update);
  flow->now.pressure = wh_report_solve(&result, settings);
  return WHORL_OK;
}

whorl_status wh_pressure_respond(wh_flow *flow, const wh_cg_task *accuracy) {
  wh_impose_args impose = flow->boundaries.args;
  impose.values = impose.earlier = impose.u = flow->flow_rate.u; /* all zero */
  impose.p = flow->flow_rate.p;
  form_residual(flow, impose, &(wh_patches){0}, 0);
  wh_cg_task task = *accuracy;
  task.rhs = flow->pressure.residual;
  task.solution = impose.p;
  wh_cg_result result;
  return wh_cg_solve(flow->pressure.solver.method->cg, &task, &result);
}
