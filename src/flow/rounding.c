/* What rounding to FP32 does to a flow. */
#include "flow/parts.h"

#include <math.h>

static double speed_of(const wh_flow *flow) { return sqrt(2 * flow->now.energy); }

static double magnitude_of(const wh_flow *flow, const wh_equation *eq) {
  return eq == flow->velocity ? speed_of(flow) : sqrt(eq->means.square);
}

/* A term that acts at this rate turns the rounding of its field into noise. That must be far less than the
 * change to the extrapolation, which measures the error in time. Where the solver chooses its tolerance, so
 * must all the noise of the steps in which the field turns through a radian. A tight tolerance asks for FP64
 * too. */
static bool bears_fp32(const wh_flow *flow, const wh_equation *eq, double rate, bool adds_up) {
  const wh_scheme *scheme = &flow->system.scheme;
  const double magnitude = magnitude_of(flow, eq), change = eq->implicit.change;
  const double noise = FLT_EPSILON / 2 * magnitude * rate / scheme->rate;
  const double goal =
      wh_weighted_goal(flow->space, &eq->settings.solver) / eq->settings.inertia / scheme->rate;
  if (wh_is_starting(&flow->system) || !(change > 20 * noise)) return false;
  if (goal > 0) return goal > 1e-3 * noise;
  return !adds_up || change * pow(change / magnitude, 0.5 / scheme->order) > 10 * noise;
}

static bool advection_bears_fp32(const wh_flow *flow) {
  const double rate = speed_of(flow) * sqrt(flow->system.stiffness);
  for (const wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    if (!eq->settings.frozen && !bears_fp32(flow, eq, rate + eq->settings.filter.weight, true)) return false;
  return true;
}

void wh_flow_choose_precisions(wh_flow *flow) {
  const wh_equation *velocity = flow->velocity;
  flow->system.bears_fp32 = advection_bears_fp32(flow);
  /* An error of the pressure does not add up, since the next step takes it out again. */
  flow->viscous_bears_fp32 =
      !velocity->eddy &&
      bears_fp32(flow, velocity, velocity->settings.diffusivity * flow->system.stiffness, false);
}

/* The share of a field's variation that rounding may have cost. A change of less than half a digit is lost,
 * and such losses add up for as long as diffusion takes to undo them. */
static whorl_status find_loss(const wh_flow *flow, wh_equation *eq, double *loss) {
  const wh_system *system = &flow->system;
  wh_means m = {.square = 2 * flow->now.energy};
  if (eq != flow->velocity) WH_CHECK(wh_means_of(flow->space, wh_newest(eq->u), &m));
  const double digit = FLT_EPSILON / 2 * sqrt(m.square), variance = fmax(m.square - m.mean * m.mean, 0);
  double step = INFINITY, slope = 0, steps = 1;
  if (!eq->settings.frozen) WH_CHECK(wh_find_miss(system, eq->u, 1, &step));
  if (!(step < 8 * digit) || eq->last_moved == 0) eq->last_moved = system->steps;
  if (eq->last_moved < system->steps) {
    WH_CHECK(wh_square_slope(flow->space, eq->u->components, wh_newest(eq->u), &slope));
    const double rate = (eq->settings.diffusivity + eq->mean_eddy) * slope / variance;
    steps = fmax(1, fmin((double)(system->steps - eq->last_moved), 1 / (rate * system->scheme.dt[0])));
  }
  const double drift = isnan(eq->first_mean) ? 0 : fabs(m.mean - eq->first_mean);
  *loss = digit > 0 ? digit * steps / fmax(sqrt(variance) + drift, digit) : 0;
  return WHORL_OK;
}

whorl_status wh_flow_watch_rounding(wh_flow *flow) {
  static const char advice[] = "set case.numerics.precision to \"double\", with which this run can go on";
  if (!wh_is_single(flow->space) || flow->has_warned) return WHORL_OK;
  whorl_context *ctx = flow->pool.ctx;
  const long long step = flow->system.steps;
  const double jolt = flow->pressure.noise * flow->system.scheme.dt[0];
  flow->has_warned = jolt > 1e-4 * speed_of(flow);
  if (flow->has_warned)
    wh_warn(
        ctx,
        "step %lld: the pressure is beyond single precision: its rounding moves the fluid at %.2g, where the flow "
        "has %.2g. An offset, a hydrostatic part or very thin elements do that; take those out, or %s",
        step, jolt, speed_of(flow), advice);
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count && !flow->has_warned; eq++) {
    double loss = 0;
    WH_CHECK(wh_agree(ctx, find_loss(flow, eq, &loss)));
    flow->has_warned = loss > 1e-3;
    if (flow->has_warned)
      wh_warn(
          ctx,
          "step %lld: \"%.100s\" is beyond single precision: it changes so little, beside its size, that rounding "
          "may have cost %.2g%% of its variation. Take out any offset, or %s",
          step, eq->u->name, 100 * fmin(loss, 1), advice);
  }
  return WHORL_OK;
}
