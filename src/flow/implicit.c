/* The implicit part of a step: (diffusivity A + rate B) u = force - B grad p. The residual is formed in FP64,
 * and the correction is usually found in FP32; where that is not enough, both are repeated. A method that
 * proves too slow is replaced by a stronger one. */
#include "flow/state.h"

#include <math.h>

enum { MORE_PATIENCE = 4 }; /* for a solve that is not usual */

whorl_status wh_implicit_create(wh_flow *flow, const char *title, wh_constraint constraint,
                                wh_implicit *implicit) {
  implicit->solver = (wh_solver){.op = {.space = flow->space,
                                        .fields = implicit->fields,
                                        .constraint = constraint,
                                        .full_stress = implicit->full_stress,
                                        .eddy = implicit->eddy,
                                        .eddy_scale = implicit->eddy_share / implicit->diffusivity},
                                 .options = {.name = title,
                                             .iterative = implicit->settings.iterative,
                                             .box = flow->box,
                                             .least_bytes = flow->settings.least_bytes}};
  return wh_choose_for_helmholtz(&implicit->solver, &flow->pool);
}

/* Leaves the terms of u and p in the split vector, and returns their sign in the residual. */
static double apply_exactly(const wh_implicit *implicit, double rate, const double *p, const double *u) {
  const wh_space *space = implicit->solver.op.space;
  const wh_elements on = space->typed[WHORL_FLOAT64].on;
  if (implicit->fields == 3 && !implicit->full_stress) {
    wh_momentum_args momentum = {
        .on = on, .viscosity = implicit->diffusivity, .mass = rate, .u = u, .p = p, .y = space->split};
    WH_ASSEMBLE(space, WHORL_FLOAT64, 3, momentum, momentum);
    return 1;
  }
  wh_diffusion_args args = {
      .on = on, .stiffness = implicit->diffusivity, .mass = rate, .x = u, .p = p, .y = space->split};
  args.eddy = wh_operator_eddy(&implicit->solver.op, u, &args.eddy_scale);
  if (implicit->full_stress)
    WH_ASSEMBLE(space, WHORL_FLOAT64, 3, stress, args);
  else
    WH_ASSEMBLE(space, WHORL_FLOAT64, 1, diffusion, args);
  return -1;
}

/* The ratio of mass to stiffness once the scheme has its full order, for the median of the last three steps.
 */
static double settled_shift(const wh_flow *flow, const wh_implicit *implicit) {
  const double *dt = flow->scheme.dt;
  const double median = fmax(fmin(dt[0], dt[1]), fmin(fmax(dt[0], dt[1]), dt[2]));
  double leading = 0;
  for (int k = 1; k <= flow->settings.time_order; k++) leading += 1.0 / k;
  return leading / (flow->steps < 2 ? dt[0] : median) / implicit->diffusivity;
}

/* A method that was made for another step is given up, and may be earned again. */
static whorl_status follow_step(wh_solver *solver, double shift) {
  const wh_method_request *made = &solver->method->request;
  const bool is_stale = fmax(made->shift / shift, shift / made->shift) > 2;
  return is_stale && solver->method->inverse->apply ? wh_solver_take_rung(solver, 0, shift) : WHORL_OK;
}

whorl_status wh_implicit_solve(const wh_flow *flow, wh_implicit *implicit, const wh_cg_task *accuracy,
                               bool is_usual, const double *p, double *u, wh_cg_result *result) {
  wh_solver *solver = &implicit->solver;
  const double shift = settled_shift(flow, implicit);
  wh_cg_task task = *accuracy;
  task.rhs = flow->force;
  task.split = flow->space->split;
  task.solution = u;
  *result = (wh_cg_result){0};
  WH_CHECK(follow_step(solver, shift));
  int32_t earlier = 0; /* iterations of other methods */
  for (double before = INFINITY;;) {
    const int64_t patience = (int64_t)wh_solver_patience(solver) * (is_usual ? 1 : MORE_PATIENCE) + earlier;
    const bool may_climb = patience < accuracy->max_iterations;
    wh_cg_result round;
    task.max_iterations = (may_climb ? (int32_t)patience : accuracy->max_iterations) - result->iterations;
    task.sign = apply_exactly(implicit, flow->scheme.rate, p, u);
    wh_cg_set_operator(solver->method->cg, implicit->diffusivity, flow->scheme.rate);
    WH_CHECK(wh_cg_solve(solver->method->cg, &task, &round));
    if (result->iterations == 0) result->first = round.first;
    result->iterations += round.iterations;
    result->last = round.last;
    result->outcome = round.outcome;
    if (task.reduction > 0)
      task.goal.weighted = task.reduction * round.first.weighted; /* of all rounds together */
    task.reduction = 0;
    if (round.outcome == WH_CG_FAILED && may_climb && isfinite(round.first.weighted + round.last.weighted)) {
      WH_CHECK(wh_solver_climb(solver, shift));
      earlier = result->iterations;
      before = INFINITY;
      continue;
    }
    /* If the last round has not lowered the true residual, that is the rounding of FP64. */
    if (round.outcome != WH_CG_AT_ROUNDING || round.first.weighted > 0.1 * before) return WHORL_OK;
    before = round.first.weighted;
  }
}

/* The first residual is the error of extrapolation, about (w dt)^k of the field if that changes at the rate
 * w. The error of the step is smaller by another factor w dt,
 * and the solver's must be a small part of that. */
static double default_reduction(const wh_flow *flow, const wh_implicit *implicit, double magnitude) {
  const double error = implicit->extrapolation_error / (flow->scheme.rate * magnitude);
  return flow->steps < 3 ? 2e-6 : fmax(1e-4, fmin(0.1 * pow(error, 1.0 / flow->scheme.order), 1e-2));
}

whorl_status wh_implicit_step(const wh_flow *flow, wh_implicit *implicit, double magnitude, double *u,
                              wh_solve_report *report) {
  const wh_solver_settings *settings = &implicit->settings;
  wh_cg_task task = {.magnitude = magnitude,
                     .goal = {settings->absolute_tolerance / implicit->inertia,
                              settings->weighted_tolerance / implicit->inertia},
                     .max_iterations = settings->max_iterations};
  if (task.goal.plain == 0 && task.goal.weighted == 0)
    task.reduction = default_reduction(flow, implicit, magnitude);
  wh_cg_result result;
  WH_CHECK(wh_implicit_solve(flow, implicit, &task, flow->steps >= 3, implicit->fields == 3 ? flow->p : NULL,
                             u, &result));
  implicit->extrapolation_error = result.first.weighted;
  *report = wh_report_solve(&result, settings);
  report->first_residual *= implicit->inertia;
  report->last_residual *= implicit->inertia;
  return WHORL_OK;
}
