/* The tolerances of a step. With none in the case, they follow the change that the last step made to its
 * extrapolation. That is about (w dt)^k of a field that changes at the rate w. The error of the step is
 * smaller by another factor w dt, and a solver's must be a small part of that. */
#include "flow/state.h"

#include <math.h>

enum { STARTING_STEPS = 3, STEPS_BETWEEN_CHECKS = 32 };

/* The force of a flow rate is extrapolated only from the steps after those. */
bool wh_is_starting(const wh_flow *flow) {
  return flow->steps < (flow->flow_rate.u ? 2 * STARTING_STEPS : STARTING_STEPS);
}

bool wh_is_checked(const wh_flow *flow) {
  return wh_is_starting(flow) || flow->steps % STEPS_BETWEEN_CHECKS == 0;
}

/* An error e in the pressure changes the velocity by at most grad e / rate. The size of the pressure itself,
 * which may be all offset or hydrostatic, sets only the level of rounding. */
wh_cg_task wh_pressure_accuracy(const wh_flow *flow) {
  const wh_solver_settings *settings = &flow->settings.pressure_solver;
  wh_cg_task task = {.goal = {settings->absolute_tolerance, settings->weighted_tolerance},
                     .length = cbrt(flow->space->volume / (double)flow->space->mesh->entities[3]),
                     .gain = wh_is_checked(flow) ? (wh_gain){0} : flow->pressure.gain,
                     .max_iterations = settings->max_iterations};
  if (wh_has_tolerance(settings)) return task;
  const double speed = wh_flow_speed(flow);
  const double allowed = wh_is_starting(flow)
                             ? 1e-7 * speed
                             : fmax(1e-12 * speed, fmin(0.1 * flow->velocity.change, 1e-4 * speed));
  if (flow->now.energy == 0)
    task.reduction = 1e-12;
  else
    task.error = fmax(flow->scheme.rate * allowed, flow->pressure.noise);
  return task;
}

/* The error is at most the weighted residual over the rate. A fall of the residual alone would not do: in
 * thin elements the first is far larger than the change that it calls for. */
wh_cg_task wh_implicit_accuracy(const wh_flow *flow, const wh_implicit *implicit, double magnitude,
                                double *share) {
  const wh_solver_settings *settings = &implicit->settings;
  wh_cg_task task = {.magnitude = magnitude,
                     .goal = {settings->absolute_tolerance / implicit->inertia,
                              settings->weighted_tolerance / implicit->inertia},
                     .max_iterations = settings->max_iterations};
  *share = 0;
  if (wh_has_tolerance(settings)) return task;
  const double turn = pow(implicit->change / magnitude, 1.0 / flow->scheme.order);
  *share = wh_is_starting(flow) ? 1e-4 : fmax(1e-4, fmin(0.1 * turn, 1e-2));
  task.reduction = wh_is_starting(flow) ? 2e-6 : *share;
  if (!wh_is_starting(flow))
    task.goal.weighted = flow->scheme.rate * fmax(*share * implicit->change, 1e-13 * magnitude);
  return task;
}
