#include "sim/time_error.h"

#include <math.h>
#include <stdio.h>

enum { SPLITTING = -1 };
enum { LONG_STEPS = 8 }; /* that earn a warning; a jump makes fewer */

double wh_allowed_angle(const wh_case *c) {
  static const double by_order[] = {0.01, 0.03, 0.06};
  const bool is_compressed =
      c->mesh.moves && c->flow.gas.gas_constant > 0; /* which multiplies the errors of p0 */
  return by_order[c->flow.time_order - 1] / (is_compressed ? 3 : 1);
}

static int32_t field_count(const wh_time_error *e) { return WH_FIRST_SCALAR + e->c->flow.scalar_count; }

static wh_flow_field next_field(wh_flow_field field) {
  return field == WH_FIELD_U ? WH_FIRST_SCALAR : field + 1;
}

whorl_status wh_time_error_create(wh_case *c, const wh_flow *flow, const wh_signals *signals,
                                  wh_time_error *e) {
  *e = (wh_time_error){.c = c, .flow = flow, .limit = INFINITY, .least = INFINITY, .shrinkage = 1};
  e->past = wh_pool_host(&c->pool, field_count(e), sizeof *e->past, "sizes of fields");
  WH_CHECK(wh_agree(c->ctx, c->pool.status));
  for (wh_flow_field f = WH_FIELD_U; flow && f < field_count(e); f = next_field(f))
    e->past[f] =
        (wh_field_past){.peak = wh_signals_largest(signals, f), .first_mean = wh_flow_motion(flow, f).mean};
  return WHORL_OK;
}

void wh_time_error_cause(const wh_time_error *e, char name[WH_CAUSE_BYTES]) {
  if (e->culprit >= WH_FIRST_SCALAR)
    snprintf(name, WH_CAUSE_BYTES, "the rate at which \"%.100s\" changes",
             wh_flow_field_name(e->flow, e->culprit));
  else
    snprintf(name, WH_CAUSE_BYTES, "%s",
             e->culprit == SPLITTING ? "the splitting error of a viscous flow"
                                     : "the rate at which the velocity changes");
}

typedef struct {
  double angle;
  bool emerges; /* the field is growing from next to nothing */
} turn;

/* A scalar's size leaves out its offset. What has decayed far below its peak no longer matters. */
static turn turn_of(wh_time_error *e, wh_flow_field field, const wh_motion *m) {
  wh_field_past *past = &e->past[field];
  const double size = fmax(m->spread + fabs(m->mean - past->first_mean), m->change);
  turn t = {.emerges = size > 1.1 * past->size && size > past->peak};
  past->size = size;
  past->peak = fmax(past->peak, size);
  if (m->change > m->noise)
    t.angle = pow((m->change - m->noise) / fmax(size, 1e-3 * past->peak), 1.0 / e->c->flow.time_order);
  return t;
}

/* Eddies of the size of the mesh change as fast as they are carried, and the CFL number is left to judge
 * that. */
static bool is_carried(const wh_time_error *e, const wh_motion *m, double angle, double dt) {
  const double cfl_rate = wh_flow_now(e->flow)->cfl_rate;
  return cfl_rate > 3 * (m->diffusion + m->eddy_diffusion) && angle < 0.5 * cfl_rate * dt;
}

/* Nothing damps the error of an oscillation, so there smaller ones add up. A short run is judged at its end.
 */
static void judge_held_step(wh_time_error *e, const wh_clock *clock, turn t) {
  const wh_clock_settings *s = &e->c->clock;
  const double *rate = wh_flow_now(e->flow)->sources.rate;
  const int order = e->c->flow.time_order;
  if (s->fixed_step == 0 && clock->dt > s->min_step) return;
  if (t.angle > 0.3 && !t.emerges)
    e->too_long += 1.0 / LONG_STEPS;
  else if (t.angle > 0.1 && t.angle < 2 * (rate[WH_OSCILLATION] + rate[WH_WAVE]) * clock->dt)
    e->too_long += 3 * pow(t.angle, order + 1);
  else
    e->too_long = fmax(0, e->too_long - 1.0 / LONG_STEPS);
  const double enough = clock->time == s->end ? fmin(1, (double)(clock->step - order - 1) / LONG_STEPS) : 1;
  if (e->too_long < enough || e->has_warned) return;
  char name[WH_CAUSE_BYTES];
  wh_time_error_cause(e, name);
  e->has_warned = true;
  wh_warn(
      e->c->ctx,
      "%s: case.time.%s: %g is too long for %s at time %g, with about %.0f steps to a period; shorten it, or leave it out",
      e->c->path, s->fixed_step > 0 ? "timestep" : "min_timestep", clock->dt, name, clock->time,
      2 * M_PI / t.angle);
}

/* Where the mesh is coarse, as in a corner, the solution depends on the step, and a new step jolts it. That
 * dies down, while a true error in time stays. So a step is cut only once it has been held, and is as bad as
 * it has been. */
static double settle(wh_time_error *e, const wh_clock *clock, double factor) {
  if (fabs(clock->dt - e->dt) > 0.05 * e->dt) {
    e->held = 0;
    e->least = INFINITY;
  }
  e->dt = clock->dt;
  e->least = fmin(1.01 * e->least, factor);
  const bool may_cut = ++e->held > e->c->flow.time_order + 2 && factor < 1.05 * e->least;
  return factor >= 1.2 ? factor : factor < 0.8 && may_cut ? fmax(factor, 0.2) : 1;
}

/* Noise, such as a callback may give, gets no smoother with shorter steps. */
static void excuse_noise(wh_time_error *e, const wh_clock *clock, double factor, double largest) {
  e->shrinkage = fmin(1, e->shrinkage * fmin(factor, e->c->clock.max_increase));
  e->excuse = fmin(e->excuse, fmax(3 * largest, 0.98 * e->excuse));
  if (e->shrinkage > 1e-5) return;
  char name[WH_CAUSE_BYTES];
  wh_time_error_cause(e, name);
  if (!e->has_excused)
    wh_info(e->c->ctx, "step %lld: shorter steps do not follow %s any better, so it is taken for noise",
            (long long)clock->step, name);
  e->has_excused = true;
  e->shrinkage = 1;
  e->excuse = 3 * largest;
}

/* The pressure's boundary condition takes the viscous term from an extrapolation of at most second order. Its
 * error moves the fluid by that of the extrapolation times viscosity dt / width^2. */
void wh_time_error_update(wh_time_error *e, const wh_clock *clock) {
  const int order = e->c->flow.time_order, power = order < 2 ? order : 2;
  const double dt = clock->dt;
  double largest = 0;
  turn worst = {0};
  for (wh_flow_field f = WH_FIELD_U; f < field_count(e); f = next_field(f)) {
    const wh_motion m = wh_flow_motion(e->flow, f);
    turn t = turn_of(e, f, &m);
    largest = fmax(largest, t.angle);
    if (t.angle <= e->excuse) t.angle = 0;
    if (f == WH_FIELD_U) e->splitting = pow(t.angle, power) * wh_flow_now(e->flow)->dissipation * dt;
    if (t.angle <= worst.angle || is_carried(e, &m, t.angle, dt)) continue;
    worst = t;
    e->culprit = f;
  }
  if (clock->step <= order + 1) return; /* the extrapolation has not had its order yet */
  judge_held_step(e, clock, worst);
  if (e->c->clock.fixed_step > 0) return;
  const double by_change =
                   wh_allowed_angle(e->c) / (wh_flow_now(e->flow)->has_light_body ? 4 : 1) / worst.angle,
               by_splitting = pow(5e-4 / e->splitting, 1.0 / (power + 1));
  if (by_splitting < by_change) e->culprit = SPLITTING;
  const double factor = settle(e, clock, fmin(by_change, by_splitting));
  e->limit = factor * dt;
  if (dt > e->c->clock.min_step) excuse_noise(e, clock, factor, largest);
}

void wh_time_error_archive(wh_time_error *e, wh_archive *archive) {
  wh_archive_reals(archive, "past", &e->past->size, field_count(e) * sizeof *e->past / sizeof(double));
  wh_archive_real(archive, "limit", &e->limit);
  wh_archive_int32(archive, "culprit", &e->culprit);
  if (e->culprit >= field_count(e)) e->culprit = WH_FIELD_U;
  wh_archive_real(archive, "dt", &e->dt);
  wh_archive_int64(archive, "held", &e->held);
  wh_archive_real(archive, "least", &e->least);
  wh_archive_real(archive, "shrinkage", &e->shrinkage);
  wh_archive_real(archive, "excuse", &e->excuse);
  wh_archive_real(archive, "too_long", &e->too_long);
}
