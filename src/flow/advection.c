/* The explicit part of a step: advection, the filter, the sources, and the history of the time derivative. */
#include "flow/state.h"

#include <math.h>

static wh_second_grid grid_of(const wh_flow *flow, const wh_filter *filter) {
  const int points = flow->settings.dealias_points;
  return (wh_second_grid){points ? points : flow->space->reference.nq, points > 0, filter->modes};
}

wh_basis wh_advection_basis(wh_flow *flow, const wh_filter *filter) {
  return wh_make_basis(&flow->pool, WHORL_FLOAT64, flow->space->reference.nq, grid_of(flow, filter));
}

void wh_advection_create(wh_flow *flow) {
  const wh_space *space = flow->space;
  const wh_flow_settings *settings = &flow->settings;
  const wh_typed_space *typed = &space->typed[WHORL_FLOAT64];
  const wh_second_grid grid = grid_of(flow, &settings->filter);
  wh_advection *a = &flow->advection;
  a->args = (wh_advect_args){.on = typed->on, .y = space->split};
  a->args.on.basis = wh_advection_basis(flow, &settings->filter);
  a->args.cofactors = wh_make_cofactors(&flow->pool, space->mesh, &space->reference, WHORL_FLOAT64, grid);
  wh_give_scratch(&flow->pool, typed->elements, grid.m, &a->args.on);
  if (settings->substep_cfl == 0) return;
  a->carried = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 3, "advected history");
  wh_carrier_create(flow);
}

static void advect(const wh_flow *flow, const wh_equation *eq, wh_advect_args args, const double *u) {
  args.on.basis = eq->basis;
  args.fields = eq->fields;
  args.u = u;
  WH_ASSEMBLE(flow->space, WHORL_FLOAT64, eq->fields, advect, args);
}

/* The carrier when this share of the time from level j to the next has passed. */
static wh_advect_args carrier_after(const wh_flow *flow, int j, double share) {
  double weight[3], ago = 0;
  for (int level = 0; level < j; level++) ago += flow->scheme.dt[level];
  wh_scheme_interpolate(&flow->scheme, flow->scheme.order, ago + (1 - share) * flow->scheme.dt[j], weight);
  return wh_carrier_at(flow, weight);
}

/* Step n of `count` from level j, by the classical Runge-Kutta method. The carrier moves on to its end. */
static void substep(const wh_flow *flow, const wh_equation *eq, int j, int n, int count,
                    wh_advect_args *carrier) {
  const double length = flow->scheme.dt[j] / count;
  static const double weight[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, reach[] = {0.5, 0.5, 1, 0};
  const wh_space *space = flow->space;
  wh_substep_args args = {.on = space->on_nodes,
                          .split = space->split,
                          .mass = space->mass,
                          .start = flow->advection.carried,
                          .sum = flow->force,
                          .stage = flow->work,
                          .nodes = flow->boundaries.args.nodes,
                          .velocity = flow->u[0],
                          .dt = flow->scheme.dt[0]};
  for (int stage = 0; stage < 4; stage++) {
    if (stage % 2) *carrier = carrier_after(flow, j, (n + reach[stage - 1]) / count);
    advect(flow, eq, *carrier, stage == 0 ? args.start : args.stage);
    args.on.variant = stage == 0 ? WH_FIRST_STAGE : stage == 3 ? WH_LAST_STAGE : 0;
    args.weight = weight[stage] * length;
    args.reach = reach[stage] * length;
    if (eq->fields == 3)
      WH_SWEEP(space, WHORL_FLOAT64, substep, args);
    else
      WH_SWEEP(space, WHORL_FLOAT64, substep_one, args);
  }
}

/* Operator-integration-factor splitting (Maday, Patera and Ronquist, J. Sci. Comput. 5, 1990). Advection by a
 * given velocity is linear, so one field carries all levels: each joins it as its time is passed. */
static void carry_history(const wh_flow *flow, const wh_equation *eq) {
  enum { MOST_SUBSTEPS = 100 }; /* a flow that asks for more has diverged */
  const wh_scheme *scheme = &flow->scheme;
  double *carried = flow->advection.carried;
  wh_advect_args carrier = carrier_after(flow, scheme->order - 1, 0);
  for (int j = scheme->order - 1; j >= 0; j--) {
    const bool oldest = j == scheme->order - 1;
    const void *const terms[] = {carried, eq->u[j]};
    const double c[] = {1, scheme->bdf[j]};
    const double wanted = ceil(flow->now.cfl_rate * scheme->dt[j] / flow->settings.substep_cfl);
    const int substeps = (int)fmax(1, fmin(wanted, MOST_SUBSTEPS));
    wh_combine(flow->space, WHORL_FLOAT64, eq->fields, 2 - oldest, c + oldest, terms + oldest, carried);
    for (int n = 0; n < substeps; n++) substep(flow, eq, j, n, substeps, &carrier);
  }
}

void wh_advance_explicit_terms(const wh_flow *flow, const wh_equation *eq, double time) {
  const wh_space *space = flow->space;
  const bool substepped = flow->settings.substep_cfl > 0 && eq->advects;
  const bool filters =
      eq->filter->modes > 0 && time >= eq->filter->start_time && time <= eq->filter->end_time;
  wh_extrapolate_args args = {.on = space->on_nodes,
                              .split = space->split,
                              .mass = space->mass,
                              .force = flow->force,
                              .term = {eq->term[0], eq->term[1]}};
  for (int j = 0; j < 3; j++) {
    args.ext[j] = flow->scheme.ext[j];
    args.bdf[j] = substepped ? 1 : flow->scheme.bdf[j];
    args.u[j] = eq->u[j];
  }
  if (eq->fields == 3 && flow->flow_rate.u)
    args.uniform[flow->settings.flow_rate.direction - 1] = wh_flow_rate_guess(flow);
  if (substepped) {
    carry_history(flow, eq);
    args.on.variant = WH_SUBSTEPPED;
    args.carried = flow->advection.carried;
  }
  wh_advect_args rest = flow->advection.args;
  rest.carrier = eq->advects && !substepped ? flow->u[0] : NULL;
  rest.filter_weight = filters ? eq->filter->weight : 0;
  advect(flow, eq, rest, eq->u[0]);
  wh_sources_react(flow, eq->sources, time);
  if (eq->fields == 3)
    WH_SWEEP(space, WHORL_FLOAT64, extrapolate, args);
  else
    WH_SWEEP(space, WHORL_FLOAT64, extrapolate_one, args);
  wh_sources_force(flow, eq->sources, time);
  for (int j = 0; j < 3; j++) eq->u[j] = args.u[(j + 2) % 3];
  for (int j = 0; j < 2; j++) eq->term[j] = args.term[1 - j];
}
