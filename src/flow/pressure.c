/* Solves for the change of the pressure, from A p = the integral of grad q . g, less the surface terms. */
#include "flow/state.h"

#include <float.h>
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

/* In a closed domain, what the surface terms let in is taken out evenly, or the equation would have no
 * solution. */
void wh_pressure_residual(const wh_flow *flow, wh_impose_args impose, const wh_patches *given, double time) {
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
    wh_allreduce(space->stream, impose.on.sums, WH_IMPOSE_SUMS, WHORL_OP_ADD);
    args.on.variant = WH_HAS_SOURCE;
    args.on.ratio[0] = (wh_ratio){impose.on.sums + WH_SUM_FLUX, flow->pressure.volume};
  }
  WH_ASSEMBLE(space, WHORL_FLOAT64, 1, divergence, divergence);
  WH_SWEEP(space, WHORL_FLOAT64, pressure_residual, args);
}

/* Later steps may do with a hundredth of the gain that this one has shown. */
static whorl_status learn(wh_flow *flow, const wh_cg_result *result) {
  enum { MARGIN = 100 };
  wh_pressure_solver *solver = &flow->pressure;
  wh_means p;
  if (result->gain.residual > 0)
    solver->gain = (wh_gain){MARGIN * result->gain.residual, MARGIN * result->gain.error};
  if (!wh_is_checked(flow)) return WHORL_OK;
  WH_CHECK(wh_means_of(flow->space, flow->p, &p));
  solver->noise = DBL_EPSILON * sqrt(p.square * flow->stiffness);
  return WHORL_OK;
}

whorl_status wh_pressure_step(wh_flow *flow, double time) {
  const wh_space *space = flow->space;
  const wh_solver_settings *settings = &flow->settings.pressure_solver;
  wh_pressure_solver *solver = &flow->pressure;
  wh_impose_args impose = flow->boundaries.args;
  impose.on.sums = flow->sums + WH_BOUNDARY_SUMS;
  impose.rate = flow->scheme.rate;
  impose.earlier = flow->u[1];
  impose.u = flow->u[0];
  impose.p = flow->p;
  wh_pressure_residual(flow, impose, &flow->given_pressure, time);

  const bool projects = solver->projection.size > 0 && flow->steps >= settings->projection_hold;
  bool from_zero = true;
  wh_profile_phase(flow->pool.ctx->profile, "pressure: first guess");
  if (projects) WH_CHECK(wh_projection_guess(&solver->projection, solver->residual, &from_zero));
  wh_cg_task task = wh_pressure_accuracy(flow);
  task.rhs = solver->residual;
  if (projects) task.gain = (wh_gain){0}; /* the projection needs the last residual */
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
  return learn(flow, &result);
}

whorl_status wh_pressure_respond(wh_flow *flow, const wh_cg_task *accuracy) {
  wh_impose_args impose = flow->boundaries.args;
  impose.values = impose.earlier = impose.u = flow->flow_rate.u; /* all zero */
  impose.p = flow->flow_rate.p;
  wh_pressure_residual(flow, impose, &(wh_patches){0}, 0);
  wh_cg_task task = *accuracy;
  task.rhs = flow->pressure.residual;
  task.solution = impose.p;
  wh_cg_result result;
  return wh_cg_solve(flow->pressure.solver.method->cg, &task, &result);
}
