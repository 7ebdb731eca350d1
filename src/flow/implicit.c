/* The implicit part of a step: (diffusivity A + rate B) u = force - B grad p. The residual is formed in FP64
 * and the correction is found in FP32; where that is not enough, both are repeated. */
#include "flow/state.h"

#include <math.h>

static void apply_varying(void *data, const wh_helmholtz_args *product) {
  const wh_implicit *solver = data;
  wh_diffusion_args args = {.on = solver->on,
                            .coefficients = product->coefficients,
                            .eddy_scale = 1,
                            .eddy = solver->ratio,
                            .x = product->x,
                            .y = product->y,
                            .rows = product->rows};
  if (solver->fields == 3)
    WH_ASSEMBLE(solver->space, WHORL_FLOAT32, 3, stress, args);
  else
    WH_ASSEMBLE(solver->space, WHORL_FLOAT32, 1, diffusion, args);
}

/* Without an eddy field, any vector serves with a scale of zero. */
static const double *eddy_of(const wh_implicit *solver, const double *spare, double *scale) {
  *scale = solver->eddy ? solver->eddy_share / solver->diffusivity : 0;
  return solver->eddy ? *solver->eddy : spare;
}

/* The diagonal of the full stress is that of A times 4/3, as a mean over the components. */
static void prepare_varying(void *data, const double *coefficients, void *inverse_diagonal) {
  const wh_implicit *solver = data;
  const wh_space *space = solver->space;
  wh_eddy_diagonal_args args = {.on = wh_sweep_over(space, space->count),
                                .coefficients = coefficients,
                                .stiffness = space->stiffness_diagonal,
                                .mass = space->mass,
                                .excess = solver->fields == 3 ? 4.0 / 3 : 1,
                                .ratio = solver->ratio,
                                .inverse = inverse_diagonal};
  args.eddy = eddy_of(solver, space->mass, &args.eddy_scale);
  WH_SWEEP(space, WHORL_FLOAT64, eddy_diagonal, args);
}

whorl_status wh_implicit_create(wh_flow *flow, const char *title, wh_constraint constraint,
                                wh_is_fixed *is_fixed, const void *of_zone, wh_implicit *solver) {
  const wh_space *space = solver->space = flow->space;
  wh_pool *pool = &flow->pool;
  wh_cg_problem problem = {
      .space = space, .type = WHORL_FLOAT32, .fields = solver->fields, .constraint = constraint};
  if (solver->full_stress || solver->eddy) {
    problem.varying = (wh_operator){apply_varying, prepare_varying, solver};
    solver->ratio = wh_new_vector(space, pool, WHORL_FLOAT32, 1, "relative eddy diffusivity");
    solver->on = space->typed[WHORL_FLOAT32].on;
    if (solver->full_stress)
      solver->on.geometry.metrics = wh_make_metrics(pool, space->mesh, &space->reference, WHORL_FLOAT32);
  } else if (!solver->settings.iterative) {
    WH_CHECK(
        wh_box_inverse(pool, space, flow->box, solver->fields, is_fixed, of_zone, &problem.preconditioner));
  }
  wh_info(pool->ctx, "%s solver: %s", title, problem.preconditioner.apply ? "direct" : "conjugate gradients");
  solver->cg = wh_cg_create(pool, &problem);
  return wh_agree(pool->ctx, pool->status);
}

/* Leaves the terms of u and p in the split vector, and returns their sign in the residual. */
static double apply_exactly(const wh_implicit *solver, double rate, const double *p, const double *u) {
  const wh_space *space = solver->space;
  const wh_elements on = space->typed[WHORL_FLOAT64].on;
  if (solver->fields == 3 && !solver->full_stress) {
    wh_momentum_args momentum = {
        .on = on, .viscosity = solver->diffusivity, .mass = rate, .u = u, .p = p, .y = space->split};
    WH_ASSEMBLE(space, WHORL_FLOAT64, 3, momentum, momentum);
    return 1;
  }
  wh_diffusion_args args = {
      .on = on, .stiffness = solver->diffusivity, .mass = rate, .x = u, .p = p, .y = space->split};
  args.eddy = eddy_of(solver, u, &args.eddy_scale);
  if (solver->full_stress)
    WH_ASSEMBLE(space, WHORL_FLOAT64, 3, stress, args);
  else
    WH_ASSEMBLE(space, WHORL_FLOAT64, 1, diffusion, args);
  return -1;
}

whorl_status wh_implicit_solve(const wh_flow *flow, const wh_implicit *solver, const wh_cg_task *accuracy,
                               const double *p, double *u, wh_cg_result *result) {
  wh_cg_task task = *accuracy;
  task.rhs = flow->force;
  task.split = flow->space->split;
  task.solution = u;
  wh_cg_set_operator(solver->cg, solver->diffusivity, flow->scheme.rate);
  *result = (wh_cg_result){0};
  for (double before = INFINITY;;) {
    wh_cg_result round;
    task.sign = apply_exactly(solver, flow->scheme.rate, p, u);
    WH_CHECK(wh_cg_solve(solver->cg, &task, &round));
    if (result->iterations == 0) result->first = round.first;
    result->iterations += round.iterations;
    result->last = round.last;
    result->outcome = round.outcome;
    /* If the last round has not lowered the true residual, that is the rounding of FP64. */
    if (round.outcome != WH_CG_AT_ROUNDING || round.first.weighted > 0.1 * before) return WHORL_OK;
    before = round.first.weighted;
    if (task.reduction > 0) task.goal.weighted = task.reduction * before; /* that of all rounds together */
    task.reduction = 0;
    task.max_iterations -= round.iterations;
  }
}

/* The first residual is the error of extrapolation, about (w dt)^k of the field if that changes at the rate
 * w. The error of the step is smaller by another factor w dt,
 * and the solver's must be a small part of that. */
static double default_reduction(const wh_flow *flow, const wh_implicit *solver, double magnitude) {
  const double error = solver->extrapolation_error / (flow->scheme.rate * magnitude);
  return flow->steps < 3 ? 2e-6 : fmax(1e-4, fmin(0.1 * pow(error, 1.0 / flow->scheme.order), 1e-2));
}

whorl_status wh_implicit_step(const wh_flow *flow, wh_implicit *solver, double magnitude, double *u,
                              wh_solve_report *report) {
  const wh_solver_settings *settings = &solver->settings;
  wh_cg_task task = {.magnitude = magnitude,
                     .goal = {settings->absolute_tolerance / solver->inertia,
                              settings->weighted_tolerance / solver->inertia},
                     .max_iterations = settings->max_iterations};
  if (task.goal.plain == 0 && task.goal.weighted == 0)
    task.reduction = default_reduction(flow, solver, magnitude);
  wh_cg_result result;
  WH_CHECK(wh_implicit_solve(flow, solver, &task, solver->fields == 3 ? flow->p : NULL, u, &result));
  solver->extrapolation_error = result.first.weighted;
  *report = wh_report_solve(&result, settings);
  report->first_residual *= solver->inertia;
  report->last_residual *= solver->inertia;
  return WHORL_OK;
}
