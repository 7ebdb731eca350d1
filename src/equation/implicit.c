#include "equation/implicit.h"

#include "equation/momentum.elements.h"
#include "sem/rotate.h"
#include "solve/diffusion.elements.h"
#include <math.h>

enum { MORE_PATIENCE = 4 }; /* for a solve that is not usual */
enum { DIFFUSIVITY, CHANGE, UNREAD, ON_DEVICE };

wh_solve_report wh_report_solve(const wh_cg_result *result, const wh_solver_settings *settings) {
  const bool plain = settings->absolute_tolerance > 0;
  return (wh_solve_report){result->iterations, result->outcome != WH_CG_FAILED,
                           plain ? result->first.plain : result->first.weighted,
                           plain ? result->last.plain : result->last.weighted, result->has_ridden};
}

double wh_weighted_goal(const wh_space *space, const wh_solver_settings *settings) {
  const double plain =
                   settings->absolute_tolerance * sqrt((double)space->numbering.global_count / space->volume),
               weighted = settings->weighted_tolerance;
  return plain > 0 && weighted > 0 ? fmin(plain, weighted) : plain + weighted;
}

void wh_warn_of_tolerance(const wh_space *space, const char *name, const wh_solver_settings *settings,
                          double least, bool *has_warned) {
  const double goal = wh_weighted_goal(space, settings);
  if (*has_warned || goal == 0 || goal >= least) return;
  *has_warned = true;
  wh_warn(
      space->pool.ctx,
      "the tolerance of the %.100s solver is beyond single precision, whose rounding is about %.2g times as large, "
      "so its solves end there; leave the tolerance out, or set case.numerics.precision to \"double\"",
      name, least / goal);
}

/* Where the solver stands on its ladder, if it has climbed. */
static void describe_method(void *data, wh_archive *archive) {
  wh_solver *solver = data;
  int32_t rung = solver->rung;
  double shift = solver->method->request.shift;
  if (shift == 0 && !wh_archive_loads(archive)) return;
  wh_archive_enter(archive, "solver");
  wh_archive_int32(archive, "rung", &rung);
  wh_archive_real(archive, "shift", &shift);
  wh_archive_leave(archive);
  if (wh_archive_loads(archive) && shift > 0)
    wh_archive_note(archive, wh_solver_take_rung(solver, rung, shift));
}

whorl_status wh_implicit_create(wh_implicit *implicit, const char *name, wh_operator op) {
  wh_system *system = implicit->system;
  implicit->solver = (wh_solver){.op = op,
                                 .options = {.name = name,
                                             .iterative = implicit->settings.iterative,
                                             .box = system->box,
                                             .least_bytes = system->least_bytes}};
  implicit->on_device =
      wh_pool_upload(system->pool, (double[ON_DEVICE]){[DIFFUSIVITY] = implicit->diffusivity}, ON_DEVICE,
                     sizeof(double), "diffusivity");
  wh_state_reals(&system->state, "change", &implicit->change, 1);
  wh_state_reals(&system->state, "frequency", &implicit->frequency, 1);
  wh_state_flag(&system->state, "is_doubted", &implicit->is_doubted);
  wh_state_flag(&system->state, "relaxes", &implicit->relaxes);
  wh_state_enter(&system->state, "habit");
  wh_state_int32(&system->state, "iterations", &implicit->habit.iterations);

  wh_state_flag(&system->state, "relaxes", &implicit->habit.relaxes);
  wh_state_reals(&system->state, "falls", implicit->habit.fall, WH_MOST_UNWATCHED - 1);
  wh_state_leave(&system->state);
  wh_state_part(&system->state, describe_method, &implicit->solver);
  return wh_choose_for_helmholtz(&implicit->solver, system->pool);
}

whorl_status wh_implicit_refer(wh_implicit *implicit, double inertia, double diffusivity) {
  implicit->inertia = inertia;
  implicit->diffusivity = diffusivity;
  if (!implicit->solver.method) return WHORL_OK;
  wh_cg_release(implicit->solver.method->cg);
  return whorl_copy(implicit->system->pool->ctx, implicit->on_device + DIFFUSIVITY, &diffusivity,
                    sizeof diffusivity);
}

/* Leaves the terms of u and p in the split vector. In FP32 the elements' masses do not add up to that of
 * their node, and u would drift by the difference. So there the mass term is taken node by node. */
static wh_residual residual_of(const wh_implicit *implicit, wh_implicit_problem problem) {
  const wh_operator *op = &implicit->solver.op;
  const wh_space *space = op->space;
  const wh_elements on = space->on_elements[space->type];
  const double whole = implicit->system->scheme.rate, rate = wh_is_single(space) ? 0 : whole;
  wh_residual residual = {.rhs = problem.rhs, .split = space->split, .sign = 1, .rate = whole - rate};
  const wh_application by_node = {.type = space->type,
                                  .coefficients = implicit->on_device + DIFFUSIVITY,
                                  .x = problem.u,
                                  .product = implicit->on_device + UNREAD};
  const wh_application bare = {.type = space->type, .x = problem.u, .product = by_node.product};
  WH_ASSERT((op->fields == 3) == (problem.p != NULL));
  if (op->fields == 3 && !op->full_stress) {
    wh_momentum_args momentum = {.on = on,
                                 .viscosity = implicit->diffusivity,
                                 .mass = rate,
                                 .u = problem.u,
                                 .p = problem.p,
                                 .y = space->split};
    WH_ASSEMBLE_FROM(space, space->type, 3, momentum, momentum, {problem.u, 3}, {problem.p, 1});
    wh_operator_add_hoop(op, by_node, -1);
    wh_operator_add_mass(op, bare, -whole);
    return residual;
  }
  wh_diffusion_args args = {.on = on,
                            .stiffness = implicit->diffusivity,
                            .mass = rate,
                            .x = problem.u,
                            .p = problem.p,
                            .y = space->split};
  args.eddy = wh_operator_eddy(op, problem.u, &args.eddy_scale);
  if (op->media) args.by_element = wh_media_for_kernel(op->media, space->type, &args.eddy, &args.capacity);
  if (op->full_stress)
    WH_ASSEMBLE_FROM(space, space->type, 3, stress, args, {args.x, 3}, {args.p, 1}, {args.eddy, 1});
  else
    WH_ASSEMBLE(space, space->type, 1, diffusion, args);
  wh_operator_add_surface(op, by_node);
  wh_operator_add_mass(op, bare, whole);
  residual.sign = -1;
  return residual;
}

/* The ratio of mass to stiffness once the scheme has its full order, for the median of the last three steps.
 */
static double settled_shift(const wh_implicit *implicit) {
  const double *dt = implicit->system->scheme.dt;
  const double median = fmax(fmin(dt[0], dt[1]), fmin(fmax(dt[0], dt[1]), dt[2]));
  double leading = 0;
  for (int k = 1; k <= implicit->system->time_order; k++) leading += 1.0 / k;
  if (implicit->system->usual_step > 0) return leading / implicit->system->usual_step / implicit->diffusivity;
  return leading / (implicit->system->steps < 2 ? dt[0] : median) / implicit->diffusivity;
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

whorl_status wh_implicit_solve(wh_implicit *implicit, wh_implicit_problem problem, const wh_cg_task *accuracy,
                               bool is_usual, wh_cg_result *result) {
  wh_solver *solver = &implicit->solver;
  const double shift = settled_shift(implicit);
  wh_cg_task task = *accuracy;

  task.solution = problem.u;
  *result = (wh_cg_result){0};
  WH_CHECK(follow_step(implicit, shift));
  int32_t earlier = 0; /* iterations of other methods */
  for (double before = INFINITY;;) {
    const int64_t patience =
        (int64_t)wh_solver_patience(solver) * (is_usual && !implicit->is_patient ? 1 : MORE_PATIENCE) +
        earlier;
    const bool may_climb = patience < accuracy->max_iterations;
    wh_cg_result round;
    task.max_iterations = (may_climb ? (int32_t)patience : accuracy->max_iterations) - result->iterations;
    task.residual = residual_of(implicit, problem);
    wh_cg_set_operator(solver->method->cg, implicit->diffusivity, implicit->system->scheme.rate);
    WH_CHECK(wh_cg_solve(solver->method->cg, &task, &round));
    if (round.outcome == WH_CG_OUT_OF_RANGE) continue; /* the habit is gone */
    if (result->iterations == 0)
      *result = (wh_cg_result){.first = round.first, .could_relax = round.could_relax};
    result->iterations += round.iterations;
    result->last = round.last;
    result->outcome = round.outcome;
    result->has_ridden = round.has_ridden;
    settle_goal(&task, round.first);
    task.change = NULL;
    task.relaxes = false;
    task.habit = NULL;
    task.rider = (wh_cg_rider){0};
    if (round.outcome == WH_CG_FAILED && may_climb && isfinite(round.first.weighted + round.last.weighted)) {
      WH_CHECK(wh_solver_climb(solver, shift));
      earlier = result->iterations;
      before = INFINITY;
      continue;
    }
    /* If the last round has not lowered the true residual, that is the rounding of u. */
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
static whorl_status confirm(wh_implicit *implicit, wh_cg_task task, double harmless, double negligible,
                            wh_implicit_problem problem, wh_cg_result *result) {
  task.goal = (wh_norms){2 * task.goal.plain, 2 * task.goal.weighted};
  task.skips_within = 1;
  task.change = implicit->system->space->sums;
  double before = INFINITY;
  for (int round = 0;; round++) {
    wh_cg_result again;
    double change = 0;
    WH_CHECK(wh_implicit_solve(implicit, problem, &task, false, &again));
    if (again.iterations > 0) WH_CHECK(read_change(implicit->system->space, task.change, &change));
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
    WH_CHECK(wh_solver_climb(&implicit->solver, settled_shift(implicit)));
  }
}

/* With no tolerance in the case, it follows the change that the last step made to its extrapolation. That is
 * about (w dt)^k of a field that changes at the rate w. The error of the step is smaller by another factor w
 * dt, and the solver may miss only a small share of that. Where little of the field moves, w is far higher
 * than its whole size suggests, and the measured frequency holds. Its error is at most the weighted residual
 * over the rate. A fall of the residual alone would not do: in thin elements the first is far larger than the
 * change that it calls for. */
static wh_cg_task accuracy_of(const wh_implicit *implicit, double size, double *share) {
  const double magnitude = size > 0 ? size : 1;
  const wh_system *system = implicit->system;
  const wh_solver_settings *settings = &implicit->settings;
  wh_cg_task task = {.magnitude = magnitude,
                     .goal = {settings->absolute_tolerance / implicit->inertia,
                              settings->weighted_tolerance / implicit->inertia},
                     .max_iterations = settings->max_iterations};
  if (wh_is_single(system->space)) task.least_residual = system->scheme.rate * FLT_EPSILON / 4 * size;
  *share = 0;
  if (system->allowed_error > 0) {
    task.goal =
        (wh_norms){.weighted = system->scheme.rate * system->allowed_error * fmax(size, implicit->change)};
    task.reduction = task.goal.weighted > 0 ? 0 : system->allowed_error;
    return task;
  }
  if (wh_has_tolerance(settings)) return task;
  const double turn = fmax(pow(implicit->change / magnitude, 1.0 / system->scheme.order),
                           implicit->frequency * system->scheme.dt[0] / 2);
  *share = wh_is_starting(system) ? 1e-4 : fmax(1e-4, fmin(0.1 * turn, 1e-2));
  task.reduction = wh_is_starting(system) ? 2e-6 : *share;
  if (!wh_is_starting(system))
    task.goal.weighted = system->scheme.rate * fmax(*share * implicit->change, 1e-13 * magnitude);
  return task;
}

whorl_status wh_implicit_step(wh_implicit *implicit, wh_implicit_problem problem, wh_implicit_scales scales,
                              wh_solve_report *report) {
  const wh_system *system = implicit->system;
  double share;
  wh_cg_task task = accuracy_of(implicit, scales.magnitude, &share);
  wh_cg_result result;
  task.change = scales.change ? scales.change : implicit->on_device + CHANGE;
  wh_cg_task first = task;
  first.may_relax = !implicit->is_doubted && !wh_is_starting(system);
  first.relaxes = first.may_relax && implicit->relaxes && task.max_iterations > 1;
  if (wh_has_peers(system->pool->ctx) && !wh_is_starting(system)) first.habit = &implicit->habit;
  if (first.habit && !wh_is_checked(system) && !implicit->is_doubted) first.rider = scales.rider;
  WH_CHECK(wh_implicit_solve(implicit, problem, &first, !wh_is_starting(system), &result));
  implicit->relaxes = result.could_relax && !wh_is_starting(system);
  wh_warn_of_tolerance(system->space, implicit->solver.options.name, &implicit->settings,
                       implicit->inertia * task.least_residual, &implicit->has_warned);
  const bool checks = (wh_is_checked(system) || implicit->is_doubted) && result.outcome != WH_CG_FAILED;
  result.has_ridden = result.has_ridden && !checks;
  if (checks || !scales.change) WH_CHECK(read_change(system->space, task.change, &implicit->change));
  if (checks && implicit->change > 0) {
    const bool is_single = wh_is_single(system->space);
    const double noise = fmax(is_single ? 2 * FLT_EPSILON * scales.magnitude : 1e-13 * task.magnitude,
                              scales.noise),
                 harmless = fmax(share * implicit->change, noise);
    const double negligible =
        fmax((is_single ? 1e-4 : 1e-6) * fmax(task.magnitude, implicit->change), 100 * noise);
    if (share > 0) task.goal.weighted = system->scheme.rate * harmless;
    settle_goal(&task, result.first);
    WH_CHECK(confirm(implicit, task, harmless, negligible, problem, &result));
  }
  *report = wh_report_solve(&result, &implicit->settings);
  report->first_residual *= implicit->inertia;
  report->last_residual *= implicit->inertia;
  return WHORL_OK;
}
