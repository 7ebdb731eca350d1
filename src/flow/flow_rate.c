#include "flow/flow_rate.h"

#include "sem/scratch.h"
#include <math.h>

static double digits_of(const wh_space *space) { return wh_is_single(space) ? 1e-6 : 1e-9; }

/* The response then changes at every step, a little. */
static bool varies(const wh_flow_rate *held) { return held->velocity->eddy || held->pressure->earlier; }

/* For Newton's method, a step must be a smooth function of the state. */
static bool is_exact(const wh_flow_rate *held) {
  return held->velocity->system->allowed_error > 0 && !held->velocity->material.delay;
}

/* Given tolerances apply to a step with no force, as in Neko and nekRS, and so leave the same errors as
 * there. */
static bool guesses_force(const wh_flow_rate *held) {
  return !wh_has_tolerance(&held->velocity->settings.solver) ||
         !wh_has_tolerance(&held->pressure->settings) || held->pressure->earlier;
}

whorl_status wh_flow_rate_create(wh_flow_rate_settings settings, wh_equation *velocity, wh_pressure *pressure,
                                 wh_flow_rate *held) {
  wh_system *system = velocity->system;
  const wh_space *space = system->space;
  *held = (wh_flow_rate){
      .settings = settings, .axis = settings.direction - 1, .velocity = velocity, .pressure = pressure};
  if (held->axis < 0) return WHORL_OK;
  held->way.weight[held->axis] = 1;
  if (!settings.is_bulk_velocity) WH_CHECK(wh_find_flow_way(pressure->boundaries, held->axis, &held->way));
  held->u = wh_new_vector(space, system->pool, space->type, 3, "velocity response");
  held->p = wh_new_vector(space, system->pool, space->type, 1, "pressure response");
  system->starting_steps += 3; /* until the force can be extrapolated */
  wh_state_enter(&system->state, "unit_response");
  wh_state_reals(&system->state, "rate", &held->rate, 1);
  wh_state_reals(&system->state, "integral", &held->integral, 1);
  wh_state_int32(&system->state, "idle", &held->idle);
  wh_state_reals(&system->state, "forces", held->force, 3);
  wh_state_vector(&system->state, "velocity", space, 3, &held->u);
  wh_state_vector(&system->state, "pressure", space, 1, &held->p);
  wh_state_leave(&system->state);
  return wh_agree(system->pool->ctx, system->pool->status);
}

/* The forces of the first three steps hold the impulse of the start. */
double wh_flow_rate_guess(const wh_flow_rate *held) {
  const wh_system *system = held->velocity->system;
  const int64_t known = guesses_force(held) ? system->steps - 3 : 0;
  double weight[3], guess = 0;
  wh_scheme_interpolate(&system->scheme, known < system->scheme.order ? (int)known : system->scheme.order, 0,
                        weight);
  for (int j = 0; j < 3; j++) guess += weight[j] * held->force[j];
  return guess;
}

/* Leaves this rank's parts in space->sums. */
static void sum_components(const wh_flow_rate *held, const wh_real *u) {
  const wh_space *space = held->velocity->system->space;
  for (int c = 0; c < 3; c++)
    if (held->way.weight[c] != 0) wh_own_integral(space, wh_field_of(space, u, c), space->sums + c);
}

static double weigh_components(const wh_flow_rate *held) {
  double integral = 0;
  for (int c = 0; c < 3; c++)
    if (held->way.weight[c] != 0)
      integral += held->way.weight[c] * held->velocity->system->space->host_sums[c];
  return integral;
}

static whorl_status integrate(const wh_flow_rate *held, const wh_real *u, double *integral) {
  const wh_space *space = held->velocity->system->space;
  sum_components(held, u);
  wh_allreduce(space->stream, space->sums, 3, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, 3));
  *integral = weigh_components(held);
  return WHORL_OK;
}

static void gauge(void *data) {
  const wh_flow_rate *held = data;
  sum_components(held, wh_newest(held->velocity->u));
}

wh_cg_rider wh_flow_rate_gauge(wh_flow_rate *held) {
  const wh_space *space = held->velocity->system->space;
  return (wh_cg_rider){gauge, held, {{space->sums, 3, false}}, 3, space->host_sums};
}

/* With no boundary values. The velocity of the response starts anew. */
static whorl_status find_pressure(const wh_flow_rate *held, const wh_real *force) {
  const wh_pressure *pressure = held->pressure;
  const wh_space *space = pressure->system->space;
  wh_real *g = wh_borrow(space, 3);
  wh_divide_by_mass(space, force, g);
  wh_impose_args impose = pressure->boundaries->args;
  impose.values = NULL;
  wh_zero_vector(space, 3, held->u);
  impose.earlier = impose.u = held->u;
  impose.g = g;
  impose.p = held->p;
  wh_pressure_impose(pressure, impose, NAN);
  const wh_residual residual = wh_pressure_residual(pressure, impose, false);
  wh_return(space, g);
  const wh_cg_task task = {.residual = residual,
                           .magnitude = wh_cell_size(space, 1),
                           .solution = held->p,
                           .error = pressure->earlier && !is_exact(held) ? 1e-5 : digits_of(space),
                           .length = wh_cell_size(space, 1),
                           .max_iterations = pressure->settings.max_iterations};
  wh_cg_result result;
  return wh_cg_solve(pressure->solver.method->cg, &task, &result);
}

/* Those that hold no more than the errors of the solves. */
static whorl_status find_idle_fields(wh_flow_rate *held) {
  const wh_space *space = held->velocity->system->space;
  held->idle = 0;
  for (int field = 0; field <= WH_FIELD_P && !varies(held); field++) {
    double size;
    wh_means means;
    if (field == WH_FIELD_P) {
      WH_CHECK(wh_square_slope(space, 1, held->p, &size));
    } else {
      WH_CHECK(wh_means_of(space, wh_field_of(space, held->u, field), &means));
      size = means.square * held->rate * held->rate;
    }
    held->idle |= (sqrt(size) < digits_of(space)) << field;
  }
  return WHORL_OK;
}

/* The pressure does not depend on the step, and is found once unless its operator varies. A response that
 * varies is improved to fewer digits. */
static whorl_status find_response(wh_flow_rate *held) {
  wh_equation *velocity = held->velocity;
  const wh_system *system = velocity->system;
  const wh_space *space = system->space;
  wh_real *force = wh_borrow(space, 3);
  wh_zero_vector(space, 3, force);
  wh_copy_vector(space, space->mass, wh_field_of(space, force, held->axis));
  whorl_status st = held->rate == 0 || held->pressure->earlier ? find_pressure(held, force) : WHORL_OK;
  held->rate = velocity->system->scheme.rate;
  const wh_cg_task task = {.magnitude = 1 / held->rate,
                           .goal.weighted = varies(held) && !is_exact(held) ? 1e-5 : digits_of(space),
                           .max_iterations = velocity->settings.solver.max_iterations};
  wh_cg_result result;
  if (st == WHORL_OK)
    st = wh_implicit_solve(&velocity->implicit,
                           (wh_implicit_problem){.rhs = force, .p = held->p, .u = held->u}, &task, false,
                           &result);
  wh_return(space, force);
  WH_CHECK(st);
  WH_CHECK(integrate(held, held->u, &held->integral));
  if (wh_is_starting(system)) WH_CHECK(find_idle_fields(held));
  if (held->integral * held->rate > 1e-6 * space->volume) return WHORL_OK;
  return wh_fail(space->pool.ctx, WHORL_ERR_INPUT,
                 "flow_rate_force: no force can drive a flow along %c, since the domain is closed that way",
                 "xyz"[held->axis]);
}

/* What is left to add to a guessed force is so little that an older response serves. But the guess feeds on
 * that correction, and runs away once the response is a seventh off, as it soon is where properties vary. */
static bool is_stale(const wh_flow_rate *held, double missing) {
  if (!varies(held)) return false;
  if (!guesses_force(held) || wh_is_checked(held->velocity->system) || is_exact(held)) return true;
  const bool may_drift = held->pressure->earlier || wh_material_varies(&held->velocity->material);
  return may_drift && fabs(missing) > 1e-3 * fabs(held->integral * wh_flow_rate_guess(held));
}

whorl_status wh_flow_rate_impose(wh_flow_rate *held, bool is_gauged) {
  if (held->axis < 0) return WHORL_OK;
  const wh_system *system = held->velocity->system;
  const wh_space *space = system->space;
  wh_real *u = wh_newest(held->velocity->u), *p = held->pressure->p;
  double integral = weigh_components(held);
  if (!is_gauged) WH_CHECK(integrate(held, u, &integral));
  const double target =
      held->settings.value * (held->settings.is_bulk_velocity ? space->volume : held->way.length);
  if (is_stale(held, target - integral) ||
      fabs(held->rate - system->scheme.rate) > 1e-12 * system->scheme.rate)
    WH_CHECK(find_response(held));
  if (space->mesh->shift) WH_CHECK(integrate(held, held->u, &held->integral));
  const double c[] = {1, (target - integral) / held->integral};
  for (int field = 0; field <= WH_FIELD_P; field++) {
    wh_real *to = field == WH_FIELD_P ? p : wh_field_of(space, u, field);
    const wh_real *response = field == WH_FIELD_P ? held->p : wh_field_of(space, held->u, field);
    if (!(held->idle >> field & 1))
      wh_combine(space, space->type, 1, 2, c, (const void *[]){to, response}, to);
  }
  const double force = wh_flow_rate_guess(held) + c[1];
  for (int j = 2; j >= 0; j--) held->force[j] = j > 0 ? held->force[j - 1] : force;
  return WHORL_OK;
}
