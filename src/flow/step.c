/* One step of the Pn-Pn splitting (Karniadakis, Israeli and Orszag, J. Comput. Phys. 97, 1991).
 * docs/numerics.md gives the equations. */
#include "flow/state.h"

#include <math.h>

double wh_flow_speed(const wh_flow *flow) { return flow->now.energy > 0 ? sqrt(2 * flow->now.energy) : 1; }

wh_solve_report wh_report_solve(const wh_cg_result *result, const wh_solver_settings *settings) {
  const bool plain = settings->absolute_tolerance > 0;
  return (wh_solve_report){result->iterations, result->outcome != WH_CG_FAILED,
                           plain ? result->first.plain : result->first.weighted,
                           plain ? result->last.plain : result->last.weighted};
}

/* Sums `count` values from the energy on over the ranks, and leaves all of flow->sums in space->host_sums. */
static whorl_status measure(wh_flow *flow, int count) {
  const wh_space *space = flow->space;
  const wh_typed_space *typed = &space->typed[WHORL_FLOAT64];
  const wh_monitor_args args = {
      .on = typed->on, .u = flow->u[0], .cfl_rows = space->rows[0], .energy_rows = space->rows[1]};
  typed->elements->monitor(space->stream, &args);
  wh_mark(space, WHORL_FLOAT64, "monitor", &args);
  wh_reduce_rows(space, WHORL_FLOAT64, args.cfl_rows, WHORL_OP_MAX, flow->sums + WH_CFL_RATE);
  wh_reduce_rows(space, WHORL_FLOAT64, args.energy_rows, WHORL_OP_ADD, flow->sums + WH_ENERGY);
  wh_allreduce(space->stream, flow->sums + WH_CFL_RATE, 1, WHORL_OP_MAX);
  wh_allreduce(space->stream, flow->sums + WH_ENERGY, count, WHORL_OP_ADD);
  wh_stream_note(space->stream, whorl_copy_async(space->stream, space->host_sums, flow->sums,
                                                 WH_STEP_SUMS * sizeof(double)));
  WH_CHECK(whorl_stream_synchronize(space->stream));
  flow->now.cfl_rate = space->host_sums[WH_CFL_RATE];
  flow->now.energy = space->host_sums[WH_ENERGY] / space->volume;
  return WHORL_OK;
}

whorl_status wh_flow_measure(wh_flow *flow) { return measure(flow, 1); }

static whorl_status measure_step(wh_flow *flow) {
  const double *sums = flow->space->host_sums, *boundary = sums + WH_BOUNDARY_SUMS;
  WH_CHECK(measure(flow, 2));
  if (flow->settings.terms.frozen) return WHORL_OK;
  flow->velocity.change = sqrt(sums[WH_CHANGE]);
  if (!flow->boundaries.has_outflow)
    flow->now.inflow = (wh_inflow){-boundary[WH_SUM_NET], boundary[WH_SUM_CROSSING], boundary[WH_SUM_MOVING]};
  return wh_renew_rates(flow);
}

/* work = (source + scale B curl u) / B, which is continuous. */
static void add_curl(const wh_flow *flow, const double *source, double scale, const double *u) {
  const wh_space *space = flow->space;
  wh_curl_args curl = {.on = space->typed[WHORL_FLOAT64].on, .u = u, .y = space->split};
  WH_ASSEMBLE(space, WHORL_FLOAT64, 3, curl, curl);
  wh_average_args average = {.on = space->on_nodes,
                             .split = space->split,
                             .mass = space->mass,
                             .source = source,
                             .scale = scale,
                             .y = flow->work};
  average.on.variant = source ? WH_HAS_SOURCE : 0;
  WH_SWEEP(space, WHORL_FLOAT64, average, average);
}

/* The velocity of the viscous term in the pressure equation, and its weights over the levels. At a boundary,
 * extrapolation from three levels is unstable once viscosity dt / spacing^2 passes about 3. From two it is
 * stable, and keeps the order. */
static const double *viscous_guess(const wh_flow *flow, double weight[3]) {
  const double spacing = flow->boundaries.spacing, dt = flow->scheme.dt[0];
  const bool is_stiff =
      flow->settings.viscosity * dt >= spacing * spacing || flow->eddy_stiffness * dt >= 4.5;
  if (flow->scheme.ext[2] == 0 || !is_stiff) return flow->u[0];
  double two[3];
  wh_scheme_interpolate(&flow->scheme, 2, 0, two);
  for (int j = 0; j < 3; j++) weight[j] = j > 0 ? two[j - 1] : 0;
  wh_combine(flow->space, WHORL_FLOAT64, 3, 2, two, (const void *[]){flow->u[1], flow->u[2]}, flow->work);
  return flow->work;
}

static whorl_status advance_velocity(wh_flow *flow, double time) {
  const wh_flow_settings *settings = &flow->settings;
  wh_profile *profile = flow->pool.ctx->profile;
  const wh_equation equation = {3,
                                flow->u,
                                flow->term,
                                !settings->terms.no_advection,
                                &settings->filter,
                                flow->advection.args.on.basis,
                                &flow->sources};
  wh_profile_phase(profile, "advection and history");
  wh_advance_explicit_terms(flow, &equation, time);
  wh_profile_phase(profile, "pressure: right-hand side");
  double weight[3] = {1};
  add_curl(flow, NULL, 1, viscous_guess(flow, weight));
  if (flow->velocity.eddy)
    wh_eddy_pressure_source(flow, weight);
  else
    add_curl(flow, flow->force, -settings->viscosity, flow->work);
  wh_boundaries_evaluate(&flow->boundaries, time, flow->steps == 0);
  WH_CHECK(wh_pressure_step(flow, time));
  wh_profile_phase(profile, "velocity");
  WH_CHECK(wh_velocity_step(flow, time));
  wh_profile_phase(profile, "flow rate, CFL number and energy");
  return wh_flow_rate_impose(flow);
}

static whorl_status advance(wh_flow *flow, double time) {
  wh_profile_phase(flow->pool.ctx->profile, "advection and history");
  wh_carrier_update(flow);
  wh_eddies_update(flow);
  WH_CHECK(wh_scalars_step(flow, time));
  if (flow->settings.terms.frozen)
    flow->now.pressure = flow->now.velocity = (wh_solve_report){.converged = true};
  else
    WH_CHECK(advance_velocity(flow, time));
  flow->steps++;
  flow->now.time = time;
  return measure_step(flow);
}

whorl_status wh_flow_step(wh_flow *flow, double dt, double time) {
  const wh_flow_settings *settings = &flow->settings;
  wh_scheme_advance(&flow->scheme, settings->time_order, settings->substep_cfl > 0, dt);
  const whorl_status st = advance(flow, time);
  wh_profile_phase(flow->pool.ctx->profile, "output");
  /* A device fails on its own rank, and so does a callback. This involves the hosts alone. */
  return wh_agree(flow->pool.ctx, flow->user.status != WHORL_OK ? flow->user.status : st);
}
