/* Holds the flow rate. A step is linear in the force, so the right multiple of the response to a unit force
 * can be added afterwards. The step itself takes an extrapolated force, so that the default tolerances see
 * only the true change of the flow. */
#include "flow/state.h"

#include "sem/assemble.h"
#include <math.h>

whorl_status wh_flow_rate_create(wh_flow *flow) {
  const wh_space *space = flow->space;
  const int axis = flow->settings.flow_rate.direction - 1;
  if (axis < 0) return WHORL_OK;
  double per_value = space->volume;
  if (!flow->settings.flow_rate.is_bulk_velocity) WH_CHECK(wh_flow_length(flow, axis, &per_value));
  flow->flow_rate.target = flow->settings.flow_rate.value * per_value;
  flow->flow_rate.u = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 3, "velocity response");
  flow->flow_rate.p = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 1, "pressure response");
  return wh_agree(flow->pool.ctx, flow->pool.status);
}

/* The forces of the first three steps hold the impulse of the start. Given tolerances apply to a step with no
 * force, as in Neko and nekRS, and so leave the same errors as there. */
double wh_flow_rate_guess(const wh_flow *flow) {
  const bool is_given =
      wh_has_tolerance(&flow->settings.velocity_solver) && wh_has_tolerance(&flow->settings.pressure_solver);
  const int64_t known = is_given ? 0 : flow->steps - 3;
  double weight[3], guess = 0;
  wh_scheme_interpolate(&flow->scheme, known < flow->scheme.order ? (int)known : flow->scheme.order, 0,
                        weight);
  for (int j = 0; j < 3; j++) guess += weight[j] * flow->flow_rate.force[j];
  return guess;
}

/* The pressure does not depend on the step, and is found once. An eddy viscosity changes the velocity at
 * every step, a little, and it is then improved to fewer digits. */
static whorl_status find_response(wh_flow *flow, int axis) {
  const wh_space *space = flow->space;
  wh_flow_rate *response = &flow->flow_rate;
  const double length = cbrt(space->volume), digits = 1e-9;
  wh_zero_vector(space, 3, flow->force);
  wh_copy_vector(space, space->mass, flow->force + axis * space->stride);
  if (response->rate == 0) {
    const wh_cg_task task = {
        .error = digits, .length = length, .max_iterations = flow->settings.pressure_solver.max_iterations};
    wh_average_args unit = {.on = wh_sweep_over(space, space->count),
                            .split = flow->force,
                            .mass = space->mass,
                            .scale = 1,
                            .y = flow->work};
    unit.on.split_stride = space->stride;
    WH_SWEEP(space, WHORL_FLOAT64, average, unit);
    WH_CHECK(wh_pressure_respond(flow, &task));
  }
  response->rate = flow->scheme.rate;
  const wh_cg_task task = {.magnitude = 1 / response->rate,
                           .goal.weighted = flow->velocity.eddy ? 1e-5 : digits,
                           .max_iterations = flow->settings.velocity_solver.max_iterations};
  wh_cg_result result;
  WH_CHECK(wh_implicit_solve(flow, &flow->velocity, &task, false, response->p, response->u, &result));
  WH_CHECK(wh_integral(space, response->u + axis * space->stride, &response->integral));
  if (response->integral * response->rate > 1e-6 * space->volume) return WHORL_OK;
  return wh_fail(flow->pool.ctx, WHORL_ERR_INPUT,
                 "flow_rate_force: no force can drive a flow along %c, since the domain is closed that way",
                 "xyz"[axis]);
}

whorl_status wh_flow_rate_impose(wh_flow *flow) {
  const wh_space *space = flow->space;
  wh_flow_rate *response = &flow->flow_rate;
  const int axis = flow->settings.flow_rate.direction - 1;
  if (axis < 0) return WHORL_OK;
  if (flow->velocity.eddy || fabs(response->rate - flow->scheme.rate) > 1e-12 * flow->scheme.rate)
    WH_CHECK(find_response(flow, axis));
  double integral;
  WH_CHECK(wh_integral(space, flow->u[0] + axis * space->stride, &integral));
  const double c[] = {1, (response->target - integral) / response->integral};
  wh_combine(space, WHORL_FLOAT64, 3, 2, c, (const void *[]){flow->u[0], response->u}, flow->u[0]);
  wh_combine(space, WHORL_FLOAT64, 1, 2, c, (const void *[]){flow->p, response->p}, flow->p);
  const double force = wh_flow_rate_guess(flow) + c[1];
  for (int j = 2; j >= 0; j--) response->force[j] = j > 0 ? response->force[j - 1] : force;
  return WHORL_OK;
}
