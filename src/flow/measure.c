/* How the flow moves, and how fast things act on it, for those who choose the step. */
#include "flow/parts.h"

#include "equation/conjugate.h"
#include "flow/monitor.elements.h"
#include "flow/moving.h"
#include "sem/rotate.h"
#include "sem/scratch.h"
#include <float.h>
#include <math.h>

enum { EARLY_STEPS = 8, STEPS_BETWEEN = 16 }; /* for the rates */

/* Sums over the ranks spoil their terms, so they take a copy. */
static double *shared_sums(const wh_flow *flow) {
  return wh_has_peers(flow->pool.ctx) ? flow->space->sums : flow->sums;
}

static void run_monitor(void *data) {
  const wh_flow *flow = data;
  const wh_space *space = flow->space;
  wh_monitor_args args = {.on = space->on_elements[space->type],
                          .u = wh_newest(flow->velocity->u),
                          .cfl_rows = space->rows[0],
                          .energy_rows = space->rows[1]};
  if (flow->moving) args.u = wh_moving_relative(flow, flow->sums + WH_ENERGY);
  args.on.read = wh_parts_for(space, space->type, WH_OPERANDS({args.u, 3}));
  WH_RUN(space, space->type, monitor, args);
  wh_reduce_rows(space, space->type, args.cfl_rows, WHORL_OP_MAX, flow->sums + WH_CFL_RATE);
  if (!flow->moving)
    wh_reduce_rows(space, space->type, args.energy_rows, WHORL_OP_ADD, flow->sums + WH_ENERGY);
  wh_stream_note(space->stream, whorl_copy_async(space->stream, shared_sums(flow), flow->sums,
                                                 WH_STEP_SUMS * sizeof(double)));
}

wh_cg_rider wh_flow_monitor(wh_flow *flow) {
  double *sums = shared_sums(flow);
  return (wh_cg_rider){run_monitor,
                       flow,
                       {{sums + WH_CFL_RATE, 1, true}, {sums + WH_ENERGY, 2, false}},
                       WH_STEP_SUMS,
                       flow->space->host_sums};
}

/* Leaves all of flow->sums in space->host_sums. */
static whorl_status measure(wh_flow *flow) {
  const wh_space *space = flow->space;
  const wh_cg_rider monitor = wh_flow_monitor(flow);
  run_monitor(flow);
  wh_allreduce_runs(space->stream, (wh_reduced[WH_MOST_RUNS]){monitor.run[0], monitor.run[1]});
  wh_stream_note(space->stream, whorl_copy_async(space->stream, space->host_sums, shared_sums(flow),
                                                 WH_STEP_SUMS * sizeof(double)));
  return whorl_stream_synchronize(space->stream);
}

static void take_measures(wh_flow *flow) {
  flow->now.cfl_rate = flow->system.cfl_rate = flow->space->host_sums[WH_CFL_RATE];
  flow->now.energy = flow->space->host_sums[WH_ENERGY] / flow->space->volume;
}

whorl_status wh_flow_measure(wh_flow *flow) {
  WH_CHECK(measure(flow));
  take_measures(flow);
  return WHORL_OK;
}

static whorl_status rate_eddies(wh_flow *flow) {
  const wh_space *space = flow->space;
  const int32_t first = space->numbering.nodes.list_start;
  wh_real *ratio = wh_borrow(space, 1), *inverse = wh_borrow(space, 1);
  if (space->hoop) wh_convert(space, 1, WHORL_FLOAT32, space->norm_mass, space->type, inverse);
  wh_invert(space, space->hoop ? inverse : space->mass, inverse);
  wh_convert(space, 1, WHORL_FLOAT32, space->stiffness_diagonal, space->type, ratio);
  wh_affine_set(space, (wh_affine_args){.on.first = first,
                                        .constant = flow->velocity->settings.diffusivity,
                                        .c = {1},
                                        .x = {flow->velocity->eddy ? wh_newest(flow->velocity->eddy) : NULL},
                                        .weight = ratio,
                                        .y = ratio});
  wh_affine_set(space,
                (wh_affine_args){.on.first = first, .c = {1}, .x = {ratio}, .weight = inverse, .y = ratio});
  const whorl_status st = wh_largest_of(space, ratio, first, &flow->eddy_stiffness);
  wh_return(space, ratio);
  return st;
}

/* Each order of extrapolation misses by w dt times as much as the one below, at the frequency w. */
static whorl_status find_frequency(const wh_system *system, wh_equation *eq) {
  double miss = 0;
  if (eq->settings.frozen || wh_has_tolerance(&eq->settings.solver) || wh_is_starting(system))
    return WHORL_OK;
  if (system->scheme.order > 1)
    WH_CHECK(wh_find_miss(wh_system_of(eq), wh_whole_of(eq), system->scheme.order - 1, &miss));
  eq->implicit.frequency = miss > 0 ? eq->implicit.change / miss / system->scheme.dt[0] : 0;
  return WHORL_OK;
}

/* Whether it takes a mean, or a scalar that advances later. Those are extrapolated while its own is implicit.
 */
static bool exchanges(const wh_flow *flow, const wh_equation *eq, const wh_formula *formula) {
  for (const wh_equation *later = eq + 1; later < flow->scalar + flow->scalar_count; later++)
    if (!later->settings.frozen && wh_formula_find_input(formula, later->u->name) >= 0) return true;
  return wh_formula_find_input(formula, "") >= 0;
}

whorl_status wh_flow_rate_exchange(wh_flow *flow) {
  const wh_space *space = flow->space;
  flow->now.exchange = 0;
  for (const wh_equation *eq = flow->scalar; eq < flow->scalar + flow->scalar_count; eq++) {
    const wh_sources *sources = &eq->explicit_part.sources;
    for (const wh_active_source *s = sources->active; s - sources->active < sources->count; s++) {
      if (!s->own_sink || eq->settings.frozen || flow->system.time > s->end_time ||
          !exchanges(flow, eq, s->value->given.host))
        continue;
      double rate;
      wh_follow_flow(s, flow->system.time, false);
      WH_CHECK(wh_largest_of(space, s->own_sink, 0, &rate));
      flow->now.exchange = fmax(flow->now.exchange, rate / eq->settings.inertia);
    }
  }
  return WHORL_OK;
}

whorl_status wh_flow_measure_rates(wh_flow *flow) {
  const wh_equation *velocity = flow->velocity;
  const bool is_due = flow->system.steps < EARLY_STEPS || flow->system.steps % STEPS_BETWEEN == 0;
  if (is_due && flow->moving) WH_CHECK(wh_find_stiffness(&flow->system));
  for (wh_equation *eq = flow->velocity; is_due && eq < flow->scalar + flow->scalar_count; eq++) {
    wh_means eddy = {0};
    if (eq->eddy) WH_CHECK(wh_means_of(flow->space, wh_newest(eq->eddy), &eddy));
    eq->mean_eddy = eq->settings.eddy_share * fabs(eddy.mean);
    WH_CHECK(find_frequency(&flow->system, eq));
  }
  WH_CHECK(wh_flow_rate_exchange(flow));
  if (velocity->settings.frozen) return WHORL_OK;
  WH_CHECK(wh_sources_rate(&velocity->explicit_part.sources, is_due, &flow->now.sources));
  if (!is_due || !flow->boundaries.exists) return WHORL_OK;
  double slope;
  WH_CHECK(wh_square_slope(flow->space, 3, wh_newest(velocity->u), &slope));
  flow->now.dissipation = flow->now.energy > 0 ? (velocity->settings.diffusivity + velocity->mean_eddy) *
                                                     slope / (2 * flow->now.energy)
                                               : 0;
  return velocity->eddy || flow->moving ? rate_eddies(flow) : WHORL_OK;
}

whorl_status wh_flow_renew_rates(wh_flow *flow) {
  if (flow->velocity->settings.frozen) return WHORL_OK;
  return wh_agree(flow->pool.ctx,
                  wh_sources_rate(&flow->velocity->explicit_part.sources, true, &flow->now.sources));
}

whorl_status wh_flow_measure_step(wh_flow *flow) {
  const double *sums = flow->space->host_sums, *boundary = sums + WH_BOUNDARY_SUMS;
  wh_boundaries *boundaries = &flow->boundaries;
  if (!flow->now.velocity.has_ridden || flow->flow_rate.axis >= 0) WH_CHECK(measure(flow));
  take_measures(flow);
  if (!flow->velocity->settings.frozen) flow->velocity->implicit.change = sqrt(sums[WH_CHANGE]);
  if (!boundaries->has_outflow && !boundaries->is_sealed && !flow->gas.expansion) {
    flow->now.inflow = (wh_inflow){.net = -boundary[WH_SUM_NET],
                                   .crossing = boundary[WH_SUM_CROSSING],
                                   .moving = boundary[WH_SUM_MOVING]};
    boundaries->is_sealed = boundaries->is_steady && flow->now.inflow.crossing == 0;
  }
  wh_flow_choose_precisions(flow);
  return wh_flow_measure_rates(flow);
}

wh_motion wh_flow_motion(const wh_flow *flow, wh_flow_field field) {
  const wh_equation *eq = field < WH_FIRST_SCALAR ? flow->velocity : &flow->scalar[field - WH_FIRST_SCALAR];
  const wh_means *m = &eq->means;
  const double rounding = 20 * wh_epsilon(flow->space);
  if (eq->settings.frozen) return (wh_motion){0};
  wh_motion motion = {.change = eq->implicit.change,
                      .diffusion = eq->settings.diffusivity * flow->system.stiffness,
                      .eddy_diffusion = eq->mean_eddy * flow->system.stiffness};
  if (eq == flow->velocity) {
    motion.spread = sqrt(2 * flow->now.energy);
    motion.noise =
        fmax(fmax(1e-11, rounding) * motion.spread, 100 * flow->pressure.noise * flow->system.scheme.dt[0]);
  } else {
    motion.mean = m->mean;
    motion.spread = sqrt(fmax(m->square - m->mean * m->mean, 1e4 * DBL_EPSILON * m->square));
    motion.noise = fmax(1e-12, rounding) * sqrt(m->square);
  }
  motion.noise += 2 * eq->explicit_part.jolt; /* which no shorter step would lessen */
  return motion;
}
