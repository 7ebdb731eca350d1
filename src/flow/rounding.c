/* What rounding to FP32 does to a flow. */
#include "flow/parts.h"

#include <math.h>

static double speed_of(const wh_flow *flow) { return sqrt(2 * flow->now.energy); }

static double magnitude_of(const wh_flow *flow, const wh_equation *eq) {
  return eq == flow->velocity ? speed_of(flow) : sqrt(eq->means.square);
}

/* The noise in a step, from a term that acts on the rounded field at this rate. */
static double noise_of(const wh_flow *flow, const wh_equation *eq, double rate) {
  return FLT_EPSILON / 2 * magnitude_of(flow, eq) * rate / flow->system.scheme.rate;
}

/* The error that the case's own tolerances let a step leave. */
static double allowed_error(const wh_flow *flow, const wh_equation *eq) {
  const wh_space *space = flow->space;
  const double own = wh_weighted_goal(space, &eq->settings.solver) / eq->settings.inertia;
  const double element = wh_cell_size(space, (double)space->mesh->entities[3]);
  const double pushed =
      eq == flow->velocity ? element * wh_weighted_goal(space, &flow->pressure.settings) : 0;
  return fmin(fmax(own, pushed), 100 * own) / flow->system.scheme.rate;
}

/* Noise would swamp the seed of an instability, so the case must allow errors of its size. Its estimate is
 * some times too high. It must also be far less than the change to the extrapolation, which measures the
 * error in time.
 */
static bool bears(const wh_flow *flow, const wh_equation *eq, double noise, double harmless) {
  return flow->system.allowed_error == 0 && !wh_is_starting(&flow->system) &&
         eq->implicit.change > 20 * noise &&
         noise < fmax(5 * allowed_error(flow, eq), wh_has_tolerance(&eq->settings.solver) ? 0 : harmless);
}

void wh_flow_choose_precisions(wh_flow *flow) {
  wh_system *system = &flow->system;
  const wh_equation *velocity = flow->velocity;
  const double rate = speed_of(flow) * sqrt(system->stiffness);
  system->bears_fp32 = !flow->space->mesh->shift; /* which keeps no advecting velocity in FP32 */
  for (const wh_equation *eq = velocity; eq < flow->scalar + flow->scalar_count; eq++)
    system->bears_fp32 &=
        eq->settings.frozen || bears(flow, eq, noise_of(flow, eq, rate + eq->settings.filter.weight), 0);
  /* An error of the pressure does not add up, since the next step takes it out again. */
  const double noise = noise_of(flow, velocity, velocity->settings.diffusivity * system->stiffness);
  flow->viscous_bears_fp32 = !velocity->eddy && bears(flow, velocity, noise, 1e-10 * speed_of(flow));
}

typedef struct {
  double square, variance, mean; /* over the components; the last is its length */
} moments;

static whorl_status find_moments(const wh_space *space, const wh_variable *u, moments *out) {
  *out = (moments){0};
  for (int c = 0; c < u->components; c++) {
    wh_means m;
    WH_CHECK(wh_means_of(space, wh_field_of(space, wh_newest(u), c), &m));
    out->square += m.square;
    out->variance += fmax(m.square - m.mean * m.mean, 0);
    out->mean = u->components > 1 ? hypot(out->mean, m.mean) : m.mean;
  }
  return WHORL_OK;
}

static bool is_driven(const wh_equation *eq) {
  return eq->explicit_part.sources.count > 0 || eq->conditions.flux[0].count > 0 || eq->conditions.count > 0;
}

/* The share of a field's variation that rounding may have cost. A change of less than half a digit is lost,
 * and such losses add up for as long as diffusion takes to undo them. A uniform field loses only what drives
 * it. */
static whorl_status find_loss(const wh_flow *flow, wh_equation *eq, double *loss) {
  const wh_system *system = &flow->system;
  moments m;
  WH_CHECK(find_moments(flow->space, eq->u, &m));
  const double digit = FLT_EPSILON / 2 * sqrt(m.square);
  const double variation = sqrt(m.variance) + (isnan(eq->first_mean) ? 0 : fabs(m.mean - eq->first_mean));
  double step = INFINITY, slope = 0, steps = 1;
  if (!eq->settings.frozen) WH_CHECK(wh_find_miss(system, eq->u, 1, &step));
  if (!(step < 4 * digit) || eq->last_moved == 0) eq->last_moved = system->steps;
  if (eq->last_moved < system->steps) {
    WH_CHECK(wh_square_slope(flow->space, eq->u->components, wh_newest(eq->u), &slope));
    const double rate = (eq->settings.diffusivity + eq->mean_eddy) * slope / m.variance;
    steps = fmax(1, fmin((double)(system->steps - eq->last_moved), 1 / (rate * system->scheme.dt[0])));
  }
  if (variation > 8 * digit)
    *loss = digit * steps / variation;
  else
    *loss = step < 4 * digit && is_driven(eq);
  return WHORL_OK;
}

whorl_status wh_flow_watch_rounding(wh_flow *flow) {
  static const char advice[] = "set case.numerics.precision to \"double\", with which this run can go on";
  if (!wh_is_single(flow->space)) return WHORL_OK;
  whorl_context *ctx = flow->pool.ctx;
  const wh_system *system = &flow->system;
  const long long step = system->steps;
  const double jolt =
      flow->pressure.noise / (system->scheme.rate + flow->velocity->settings.diffusivity * system->stiffness);
  if (!flow->has_warned && jolt > 5e-5 * speed_of(flow)) {
    flow->has_warned = true;
    wh_warn(
        ctx,
        "step %lld: the pressure is beyond single precision: its rounding moves the fluid at %.2g, where the flow "
        "has %.2g. An offset, a hydrostatic part or very thin elements do that; take those out, or %s",
        step, jolt, speed_of(flow), advice);
  }
  if (!flow->has_warned && flow->pressure.lightest > 30) {
    flow->has_warned = true;
    wh_warn(
        ctx,
        "step %lld: the density is beyond single precision: it has fallen %.0f-fold below the least of the start, from which it is counted. The pressure and forces grow noisy; %s",
        step, flow->pressure.lightest, advice);
  }
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++) {
    double loss = 0;
    if (!eq->has_warned) WH_CHECK(wh_agree(ctx, find_loss(flow, eq, &loss)));
    if (!(loss > 1e-3)) continue;
    eq->has_warned = true;
    wh_warn(
        ctx,
        "step %lld: \"%.100s\" is beyond single precision: it changes so little, beside its size, that rounding "
        "may have cost %.1f%% of its variation. Take out any offset, or %s",
        step, eq->u->name, 100 * fmin(loss, 1), advice);
  }
  return WHORL_OK;
}
