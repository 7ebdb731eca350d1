/* The momentum equation: (viscosity A + rate B) u = force - B grad p. The residual is formed in FP64 and the
 * correction is found in FP32; where that is not enough, both are repeated. */
#include "flow/state.h"

#include <math.h>

static bool is_fixed(const void *of_zone, int32_t zone, int side, int component) {
  const wh_boundary_kind kind = ((const wh_boundary *)of_zone)[zone].kind;
  const bool is_normal = component == side / 2;
  return kind == WH_SYMMETRY ? is_normal : kind == WH_NORMAL_OUTFLOW ? !is_normal : kind != WH_OUTFLOW;
}

whorl_status wh_velocity_create(wh_flow *flow, const wh_boundary *of_zone) {
  wh_cg_problem problem = {
      .space = flow->space, .type = WHORL_FLOAT32, .fields = 3, .constraint = flow->boundaries.args.velocity};
  if (!flow->settings.velocity_solver.iterative)
    WH_CHECK(
        wh_box_inverse(&flow->pool, flow->space, flow->box, 3, is_fixed, of_zone, &problem.preconditioner));
  wh_info(flow->pool.ctx, "velocity solver: %s",
          problem.preconditioner.apply ? "direct" : "conjugate gradients");
  flow->velocity = wh_cg_create(&flow->pool, &problem);
  return wh_agree(flow->pool.ctx, flow->pool.status);
}

whorl_status wh_velocity_solve(wh_flow *flow, const wh_cg_task *accuracy, const double *p, double *u,
                               wh_cg_result *result) {
  const wh_space *space = flow->space;
  wh_momentum_args momentum = {
      space->typed[WHORL_FLOAT64].on, flow->settings.viscosity, flow->scheme.rate, u, p, space->split};
  wh_cg_task task = *accuracy;
  task.rhs = flow->force;
  task.split = space->split;
  task.sign = 1;
  task.solution = u;
  wh_cg_set_operator(flow->velocity, momentum.viscosity, momentum.mass);
  *result = (wh_cg_result){0};
  for (double before = INFINITY;;) {
    wh_cg_result round;
    WH_ASSEMBLE(space, WHORL_FLOAT64, 3, momentum, momentum);
    WH_CHECK(wh_cg_solve(flow->velocity, &task, &round));
    if (result->iterations == 0) result->first = round.first;
    result->iterations += round.iterations;
    result->last = round.last;
    result->outcome = round.outcome;
    /* If the last round has not lowered the true residual, that is the rounding of FP64. */
    if (round.outcome != WH_CG_AT_ROUNDING || round.first.weighted > 0.1 * before) return WHORL_OK;
    before = round.first.weighted;
    task.max_iterations -= round.iterations;
  }
}

/* The first residual is the error of extrapolation, about (w dt)^k of the velocity if that changes at the
 * rate w. The error of the step is smaller by another factor w dt, and the solver's must be a small part of
 * that. */
static double default_reduction(const wh_flow *flow) {
  const double error = flow->extrapolation_error / (flow->scheme.rate * wh_flow_speed(flow));
  return flow->steps < 3 ? 1e-4 : fmax(1e-4, fmin(0.1 * pow(error, 1.0 / flow->scheme.order), 1e-2));
}

whorl_status wh_velocity_step(wh_flow *flow) {
  const wh_solver_settings *settings = &flow->settings.velocity_solver;
  wh_cg_task task = {.magnitude = wh_flow_speed(flow),
                     .goal = {settings->absolute_tolerance, settings->weighted_tolerance},
                     .max_iterations = settings->max_iterations};
  if (task.goal.plain == 0 && task.goal.weighted == 0) task.reduction = default_reduction(flow);
  wh_cg_result result;
  WH_CHECK(wh_velocity_solve(flow, &task, flow->p, flow->u[0], &result));
  flow->extrapolation_error = result.first.weighted;
  flow->now.velocity = wh_report_solve(&result, settings);
  return WHORL_OK;
}
