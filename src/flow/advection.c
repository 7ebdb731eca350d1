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
  a->carrier = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 3, "advecting velocity");
}

static void advect(const wh_flow *flow, const wh_transport *t, const double *carrier, const double *u,
                   double filter_weight) {
  wh_advect_args args = flow->advection.args;
  args.on.basis = t->basis;
  args.fields = t->fields;
  args.carrier = carrier;
  args.u = u;
  args.filter_weight = filter_weight;
  WH_ASSEMBLE(flow->space, WHORL_FLOAT64, t->fields, advect, args);
}

/* The velocity at `ago` before the new time, from the polynomial through the history. */
static const double *carrier_at(const wh_flow *flow, double ago) {
  if (flow->settings.terms.frozen) return flow->u[0];
  const void *const history[] = {flow->u[0], flow->u[1], flow->u[2]};
  double weight[3];
  wh_scheme_interpolate(&flow->scheme, flow->scheme.order, ago, weight);
  wh_combine(flow->space, WHORL_FLOAT64, 3, flow->scheme.order, weight, history, flow->advection.carrier);
  return flow->advection.carrier;
}

/* One step of the classical Runge-Kutta method for the carried field. Returns the carrier at its end. */
static const double *substep(const wh_flow *flow, const wh_transport *t, const double *carrier, double ago,
                             double length) {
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
    if (stage % 2) carrier = carrier_at(flow, ago - reach[stage - 1] * length);
    advect(flow, t, carrier, stage == 0 ? args.start : args.stage, 0);
    args.on.variant = stage == 0 ? WH_FIRST_STAGE : stage == 3 ? WH_LAST_STAGE : 0;
    args.weight = weight[stage] * length;
    args.reach = reach[stage] * length;
    if (t->fields == 3)
      WH_SWEEP(space, WHORL_FLOAT64, substep, args);
    else
      WH_SWEEP(space, WHORL_FLOAT64, substep_one, args);
  }
  return carrier;
}

/* Operator-integration-factor splitting (Maday, Patera and Ronquist, J. Sci. Comput. 5, 1990). Advection by a
 * given velocity is linear, so one field carries all levels: each joins it as its time is passed. */
static void carry_history(const wh_flow *flow, const wh_transport *t) {
  enum { MOST_SUBSTEPS = 100 }; /* a flow that asks for more has diverged */
  const wh_scheme *scheme = &flow->scheme;
  double *carried = flow->advection.carried, ago = 0;
  for (int j = 0; j < scheme->order; j++) ago += scheme->dt[j];
  for (int j = scheme->order - 1; j >= 0; j--) {
    const bool oldest = j == scheme->order - 1;
    const void *const terms[] = {carried, t->u[j]};
    const double c[] = {1, scheme->bdf[j]}, *carrier = flow->u[flow->settings.terms.frozen ? 0 : j];
    const double wanted = ceil(flow->now.cfl_rate * scheme->dt[j] / flow->settings.substep_cfl);
    const int substeps = (int)fmax(1, fmin(wanted, MOST_SUBSTEPS));
    wh_combine(flow->space, WHORL_FLOAT64, t->fields, 2 - oldest, c + oldest, terms + oldest, carried);
    for (int n = 0; n < substeps; n++)
      carrier = substep(flow, t, carrier, ago - n * scheme->dt[j] / substeps, scheme->dt[j] / substeps);
    ago -= scheme->dt[j];
  }
}

void wh_advance_explicit_terms(const wh_flow *flow, const wh_transport *t, double time) {
  const wh_space *space = flow->space;
  const bool substepped = flow->settings.substep_cfl > 0 && t->advects;
  const bool filters = t->filter->modes > 0 && time >= t->filter->start_time && time <= t->filter->end_time;
  wh_extrapolate_args args = {.on = space->on_nodes,
                              .split = space->split,
                              .mass = space->mass,
                              .force = flow->force,
                              .term = {t->term[0], t->term[1]}};
  for (int j = 0; j < 3; j++) {
    args.ext[j] = flow->scheme.ext[j];
    args.bdf[j] = substepped ? 1 : flow->scheme.bdf[j];
    args.u[j] = t->u[j];
  }
  if (substepped) {
    carry_history(flow, t);
    args.on.variant = WH_SUBSTEPPED;
    args.carried = flow->advection.carried;
  }
  advect(flow, t, t->advects && !substepped ? flow->u[0] : NULL, t->u[0], filters ? t->filter->weight : 0);
  wh_sources_react(flow, t->sources, time);
  if (t->fields == 3)
    WH_SWEEP(space, WHORL_FLOAT64, extrapolate, args);
  else
    WH_SWEEP(space, WHORL_FLOAT64, extrapolate_one, args);
  wh_sources_force(flow, t->sources, time);
  for (int j = 0; j < 3; j++) t->u[j] = args.u[(j + 2) % 3];
  for (int j = 0; j < 2; j++) t->term[j] = args.term[1 - j];
}
