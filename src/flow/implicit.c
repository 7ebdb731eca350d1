/* The implicit part of a step: (diffusivity A + rate B) u = force - B grad p. The residual is formed in FP64,
 * and the correction is usually found in FP32; where that is not enough, both are repeated. A method that
 * proves too slow or too rough is replaced by a stronger one. */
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
static whorl_status follow_step(wh_implicit *implicit, double shift) {
  wh_solver *solver = &implicit->solver;
  const wh_method_request *made = &solver->method->request;
  const bool is_stale = fmax(made->shift / shift, shift / made->shift) > 2;
  if (!is_stale || !solver->method->inverse->apply) return WHORL_OK;
  implicit->is_doubted = true;
  return wh_solver_take_rung(solver, 0, shift);
}

/* Makes the task's reduction hold for all later rounds together. */
static void settle_goal(wh_cg_task *task, wh_norms first) {
  const double reduced = task->reduction * first.weighted;
  if (reduced > 0)
    task->goal.weighted = task->goal.weighted > 0 ? fmin(task->goal.weighted, reduced) : reduced;
  task->reduction = 0;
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
  WH_CHECK(follow_step(implicit, shift));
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
    settle_goal(&task, round.first);
    task.change = NULL;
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

static whorl_status read_change(const wh_space *space, const double *sum, double *change) {
  if (sum != space->sums)
    wh_stream_note(space->stream, whorl_copy_async(space->stream, space->sums, sum, sizeof *sum));
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, 1));
  *change = sqrt(space->host_sums[0]);
  return WHORL_OK;
}

/* A direct solve has no residual to show, and that of an iteration in FP32 drifts from the true one. So this
 * solves again from the true one, until that meets the goal or changes the solution by no more than
 * `harmless`. Changes that stop falling are rounding if they are `negligible`, and otherwise the method's
 * fault. */
static whorl_status confirm(const wh_flow *flow, wh_implicit *implicit, wh_cg_task task, double harmless,
                            double negligible, const double *p, double *u, wh_cg_result *result) {
  task.goal = (wh_norms){2 * task.goal.plain, 2 * task.goal.weighted};
  task.may_skip = true;
  task.change = flow->space->sums;
  double before = INFINITY;
  for (int round = 0;; round++) {
    wh_cg_result again;
    double change = 0;
    WH_CHECK(wh_implicit_solve(flow, implicit, &task, false, p, u, &again));
    if (again.iterations > 0) WH_CHECK(read_change(flow->space, task.change, &change));
    result->iterations += again.iterations;
    result->last = again.last;
    result->outcome = again.outcome;
    const bool stalls = !(change < before / 2);
    implicit->is_doubted = round > (stalls && change <= negligible);
    if (again.outcome == WH_CG_FAILED || change <= (stalls ? negligible : harmless)) return WHORL_OK;
    before = stalls ? INFINITY : change;
    if (!stalls) continue;
    result->last = again.first;
    result->outcome = WH_CG_FAILED;
    if (!wh_solver_can_climb(&implicit->solver)) return WHORL_OK;
    WH_CHECK(wh_solver_climb(&implicit->solver, settled_shift(flow, implicit)));
  }
}

/* The velocity's change is left for wh_flow_measure, which saves a sum over the ranks. */
whorl_status wh_implicit_step(const wh_flow *flow, wh_implicit *implicit, double magnitude, double *u,
                              wh_solve_report *report) {
  const double *p = implicit->fields == 3 ? flow->p : NULL;
  double share;
  wh_cg_task task = wh_implicit_accuracy(flow, implicit, magnitude, &share);
  wh_cg_result result;
  task.change = flow->sums + WH_CHANGE;
  WH_CHECK(wh_implicit_solve(flow, implicit, &task, flow->steps >= 3, p, u, &result));
  const bool checks = (wh_is_checked(flow) || implicit->is_doubted) && result.outcome != WH_CG_FAILED;
  if (checks || !p) WH_CHECK(read_change(flow->space, task.change, &implicit->change));
  if (checks && implicit->change > 0) {
    const double noise = fmax(1e-13 * magnitude, p ? flow->pressure.noise / flow->scheme.rate : 0);
    const double harmless = fmax(share * implicit->change, noise);
    if (share > 0) task.goal.weighted = flow->scheme.rate * harmless;
    settle_goal(&task, result.first);
    WH_CHECK(confirm(flow, implicit, task, harmless,
                     fmax(1e-6 * fmax(magnitude, implicit->change), 100 * noise), p, u, &result));
  }
  *report = wh_report_solve(&result, &implicit->settings);
  report->first_residual *= implicit->inertia;
  report->last_residual *= implicit->inertia;
  return WHORL_OK;
}
