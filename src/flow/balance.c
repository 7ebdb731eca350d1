/* Measures the divergence that a step has left. Its integrals against the basis are the residual of a
 * pressure equation, whose solution has the divergent part of the velocity for its gradient. */
#include "flow/parts.h"

#include "sem/scratch.h"
#include <float.h>
#include <math.h>

/* Fluid that rests under a force is stirred by the error of the mesh, with no regard for divergence. */
static whorl_status find_noise(const wh_flow *flow, double *noise) {
  const wh_space *space = flow->space;
  wh_real *force = wh_borrow(space, 3);
  wh_equation_terms(flow->velocity, flow->system.time, force);
  wh_divide_by_mass(space, force, force);
  wh_lengths(space, force, force);
  wh_means size = {0};
  const whorl_status st = wh_means_of(space, force, &size);
  wh_return(space, force);
  const double push = sqrt(size.square), spacing = 1 / sqrt(flow->system.stiffness);
  *noise = fmax(1e-3 * sqrt(push * spacing),
                fmax(1e-3 * push, 1e4 * flow->pressure.noise) / flow->system.scheme.rate);
  if (flow->gas.expansion) /* which is a difference of rounded temperatures over the step */
    *noise = fmax(*noise, 1e4 * DBL_EPSILON * flow->system.scheme.rate * wh_cell_size(space, 1));
  return st;
}

/* What the residual adds up to is lost between the Dirichlet velocities and the outflows. A closed domain has
 * summed the boundary's terms already, unless it is sealed or holds a gas. */
static whorl_status find_excess(const wh_flow *flow, const wh_real *residual, wh_balance *balance) {
  const wh_space *space = flow->space;
  const double *sum = space->host_sums;
  const bool is_open = flow->boundaries.has_outflow;
  if (is_open) wh_total(space, residual, space->sums + WH_IMPOSE_SUMS);
  if (is_open || flow->boundaries.is_sealed || flow->pressure.expansion)
    wh_allreduce(space->stream, space->sums, WH_IMPOSE_SUMS + is_open, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, WH_IMPOSE_SUMS + 1));
  if (sum[WH_SUM_AREA] > 0) balance->boundary_speed = sum[WH_SUM_MOVING] / sum[WH_SUM_AREA];
  if (!is_open) return WHORL_OK;
  balance->inflow = sum[WH_SUM_CROSSING];
  balance->excess = sum[WH_IMPOSE_SUMS];
  balance->unmatched = -sum[WH_SUM_NET];
  return WHORL_OK;
}

/* The pressure cannot see the highest mode of the velocity, which an unresolved force leaves at the outflows.
 */
static whorl_status weigh_open_ends(wh_flow *flow, wh_balance *balance) {
  wh_open_ends *ends = &flow->advection.open_ends;
  double diffusivity = INFINITY, sums[WH_OPEN_SUMS] = {0};
  for (const wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    if (!eq->settings.frozen) diffusivity = fmin(diffusivity, eq->settings.diffusivity);
  if (ends->space) WH_CHECK(wh_open_ends_measure(ends, wh_newest(flow->velocity->u), diffusivity, sums));
  const bool keeps_volume = ends->space && !flow->moving && !flow->pressure.expansion;
  balance->unmatched = keeps_volume ? balance->unmatched - sums[WH_OPEN_NET] : 0;
  balance->enters_unguarded = ends->is_barred && wh_enters_much(sums);
  const bool is_sucked = sums[WH_OPEN_NET] < -0.5 * sums[WH_OPEN_GROSS];
  balance->enters_freely = (flow->velocity->settings.full_stress || is_sucked) &&
                           sums[WH_OPEN_SWIFT_FREE] > 0.25 * sums[WH_OPEN_GROSS];
  if (balance->inflow > 0) balance->inflow = fmax(balance->inflow, sums[WH_OPEN_GROSS] / 2);
  return WHORL_OK;
}

/* `zero` and `u` are three fields each. The second is returned before the solve. */
static whorl_status find_divergence(const wh_flow *flow, wh_real *zero, wh_real *u, wh_balance *balance) {
  const wh_space *space = flow->space;
  wh_real *residual = wh_field_of(space, zero, 1);
  wh_zero_vector(space, 3, zero);
  wh_convert(space, 3, space->type, wh_newest(flow->velocity->u), space->type, u);
  wh_impose_args impose = flow->boundaries.args;
  impose.rate = 1;
  impose.earlier = impose.p = zero;
  impose.g = impose.u = u;
  wh_pressure plain = flow->pressure;
  plain.lightness = NULL;
  wh_pressure_impose(&plain, impose, NAN);
  wh_residual parts = wh_pressure_residual(&plain, impose, false);
  if (plain.expansion) {
    wh_affine_set(space,
                  (wh_affine_args){.c = {1}, .x = {plain.expansion}, .weight = space->mass, .y = residual});
    parts.rhs = residual;
  }
  wh_cg_form_residual(plain.solver.method->cg, parts, residual);
  wh_return(space, u);
  if (flow->boundaries.exists) WH_CHECK(find_excess(flow, residual, balance));
  const wh_cg_task task = {.residual.rhs = residual,
                           .solution = zero,
                           .magnitude = sqrt(2 * flow->now.energy / flow->system.stiffness),
                           .reduction = 1e-3,
                           .max_iterations = 1};
  wh_cg_result result;
  double square;
  WH_CHECK(wh_cg_solve(flow->pressure.solver.method->cg, &task, &result));
  WH_CHECK(wh_square_slope(space, 1, task.solution, &square));
  balance->divergent = sqrt(fmax(square, 0));
  return WHORL_OK;
}

whorl_status wh_flow_weigh(wh_flow *flow, wh_balance *balance) {
  const wh_space *space = flow->space;
  *balance = (wh_balance){0};
  if (flow->velocity->settings.frozen) return WHORL_OK;
  WH_CHECK(find_noise(flow, &balance->noise));
  wh_real *scratch = wh_borrow(space, 3);
  const whorl_status st = find_divergence(flow, scratch, wh_borrow(space, 3), balance);
  wh_return(space, scratch);
  WH_CHECK(st);
  return weigh_open_ends(flow, balance);
}

whorl_status wh_flow_given_speed(const wh_flow *flow, double *speed) {
  return wh_boundaries_speed(&flow->boundaries, speed);
}
