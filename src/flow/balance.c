/* Measures the divergence that a step has left. Its integrals against the basis are the residual of a
 * pressure equation, whose solution has the divergent part of the velocity for its gradient. */
#include "flow/state.h"

#include <math.h>

/* Fluid that rests under a force is stirred by the error of the mesh, with no regard for divergence. */
static whorl_status find_noise(const wh_flow *flow, double *noise) {
  const wh_space *space = flow->space;
  wh_average_args per_mass = {.on = wh_sweep_over(space, space->count),
                              .split = flow->force,
                              .mass = space->mass,
                              .scale = 1,
                              .y = flow->work};
  double square = 0;
  per_mass.on.split_stride = space->stride;
  WH_SWEEP(space, WHORL_FLOAT64, average, per_mass);
  for (int c = 0; c < 3 && !flow->flow_rate.u; c++) { /* a flow rate may have overwritten the force */
    wh_means m;
    WH_CHECK(wh_means_of(space, flow->work + c * space->stride, &m));
    square += m.square;
  }
  *noise = fmax(1e-3 * sqrt(square), 1e4 * flow->pressure.noise) / flow->scheme.rate;
  return WHORL_OK;
}

/* What the residual adds up to is lost between the given velocities and the outflows. */
static whorl_status find_excess(const wh_flow *flow, wh_balance *balance) {
  const wh_space *space = flow->space;
  wh_total_args total = {.on = wh_sweep_over(space, space->numbering.nodes.owned),
                         .values = flow->pressure.residual};
  total.on.sums = space->sums + WH_IMPOSE_SUMS;
  WH_SWEEP(space, WHORL_FLOAT64, total, total);
  wh_allreduce(space->stream, space->sums, WH_IMPOSE_SUMS + 1, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, WH_IMPOSE_SUMS + 1));
  balance->inflow = space->host_sums[WH_SUM_CROSSING];
  balance->excess = space->host_sums[WH_IMPOSE_SUMS];
  return WHORL_OK;
}

whorl_status wh_flow_weigh(wh_flow *flow, wh_balance *balance) {
  const wh_space *space = flow->space;
  *balance = (wh_balance){0};
  if (flow->settings.terms.frozen) return WHORL_OK;
  WH_CHECK(find_noise(flow, &balance->noise));
  wh_zero_vector(space, 3, flow->force);
  for (int c = 0; c < 3; c++)
    wh_copy_vector(space, flow->u[0] + c * space->stride, flow->work + c * space->stride);
  wh_impose_args impose = flow->boundaries.args;
  impose.rate = 1;
  impose.earlier = impose.p = flow->force;
  impose.u = flow->work;
  wh_pressure_residual(flow, impose, &(wh_patches){0}, 0);
  if (flow->boundaries.has_outflow) WH_CHECK(find_excess(flow, balance));
  const wh_cg_task task = {
      .rhs = flow->pressure.residual, .solution = flow->force, .reduction = 1e-3, .max_iterations = 1};
  wh_cg_result result;
  double square;
  WH_CHECK(wh_cg_solve(flow->pressure.solver.method->cg, &task, &result));
  WH_CHECK(wh_square_slope(space, 1, flow->force, &square));
  balance->divergent = sqrt(fmax(square, 0));
  return WHORL_OK;
}
