#include "sim/pace.h"

#include "sim/first_step.h"
#include <float.h>
#include <math.h>
#include <stdio.h>

enum { SIGNAL = WH_STIFFNESS_KINDS, CHANGE, CAUSES }; /* of a limit, after the kinds of explicit terms */

enum { SPLITTING = -1 };
enum { NOISY_STEPS = 200, LONG_STEPS = 20, LIMITED_STEPS = 100 };

typedef struct {
  double step;
  int cause;
  char name[200];
} limit;

/* The angle w dt through which a step may take a field that changes at the rate w. */
static double allowed_angle(const wh_pace *pace) {
  static const double by_order[] = {0.01, 0.03, 0.06};
  return by_order[pace->c->flow.time_order - 1];
}

static int32_t field_count(const wh_pace *pace) { return WH_FIRST_SCALAR + pace->c->flow.scalar_count; }

static wh_flow_field next_field(wh_flow_field field) {
  return field == WH_FIELD_U ? WH_FIRST_SCALAR : field + 1;
}

static bool is_news(wh_pace *pace, int bit) {
  const bool was_told = pace->told >> bit & 1;
  pace->told |= 1 << bit;
  return !was_told;
}

whorl_status wh_pace_create(wh_case *c, const wh_mesh *mesh, const wh_flow *flow, const wh_clock *clock,
                            const wh_signals *signals, wh_pace *pace) {
  *pace = (wh_pace){
      .c = c, .flow = flow, .clock = clock, .signals = signals, .estimate = INFINITY, .shrinkage = 1};
  pace->diffusion_rate = wh_diffusion_rate(c, mesh);
  pace->past = wh_pool_host(&c->pool, field_count(pace), sizeof *pace->past, "sizes of fields");
  WH_CHECK(wh_agree(c->ctx, c->pool.status));
  for (wh_flow_field f = WH_FIELD_U; flow && f < field_count(pace); f = next_field(f)) {
    pace->past[f][0] = wh_signals_largest(signals, f);
    pace->past[f][1] = wh_flow_motion(flow, f).mean;
  }
  return WHORL_OK;
}

static const char *step_key(const wh_pace *pace) {
  return pace->c->clock.fixed_step > 0 ? "timestep" : "min_timestep";
}

static const wh_source_rates *terms_of(const wh_pace *pace) { return &wh_flow_now(pace->flow)->sources; }

/* These are the limits of stability at third order. Diffusion may damp the shortest internal waves. */
void wh_pace_check(wh_pace *pace) {
  static const double stable[] = {0.95, 0.63, 1.2};
  const wh_clock_settings *s = &pace->c->clock;
  const double dt = fmin(s->fixed_step > 0 ? s->fixed_step : s->min_step, s->end - s->start);
  for (int term = 0; term < WH_STIFFNESS_KINDS; term++) {
    const double rate = terms_of(pace)->rate[term],
                 bound = stable[term] * (term == WH_DECAY && pace->c->flow.time_order < 3 ? 1.2 : 1);
    if (rate * dt > bound && is_news(pace, term))
      wh_warn(
          pace->c->ctx,
          "%s: case.time.%s: %g is too long for %s, which is explicit and acts at the rate %.3g at time %g; keep it below %.3g, or leave it out",
          pace->c->path, step_key(pace), dt, terms_of(pace)->title[term], rate, pace->clock->time,
          bound / rate);
  }
}

static void lower(limit *l, double step, int why, const char *name) {
  if (!(step < l->step)) return;
  l->step = step;
  l->cause = why;
  snprintf(l->name, sizeof l->name, "%s", name);
}

static void name_culprit(const wh_pace *pace, char name[200]) {
  if (pace->culprit >= WH_FIRST_SCALAR)
    snprintf(name, 200, "the rate at which \"%.100s\" changes",
             wh_flow_field_name(pace->flow, pace->culprit));
  else
    snprintf(name, 200, "%s",
             pace->culprit == SPLITTING ? "the splitting error of a viscous flow"
                                        : "the rate at which the velocity changes");
}

/* No step follows a jump, so a very short one crosses it. A signal that is all jumps is given up. */
static void look_ahead(wh_pace *pace, double cfl_rate, limit *l) {
  const wh_clock_settings *s = &pace->c->clock;
  const wh_clock *clock = pace->clock;
  if (pace->signals->count == 0 || pace->at_floor >= NOISY_STEPS) return;
  const double loosest = fmin(fmin(s->target_cfl / cfl_rate, s->max_step), 1e-2 * (s->end - s->start));
  const double shortest = fmax(fmax(1e-5 * loosest, s->min_step), 1e3 * DBL_EPSILON * fabs(clock->time));
  const double wanted = clock->step > 0     ? s->max_increase * clock->dt
                        : s->first_step > 0 ? s->first_step
                                            : fmin(s->target_cfl / cfl_rate, s->max_step);
  const wh_signal *culprit = NULL, *next;
  double dt = fmin(fmin(wanted, l->step), s->end - clock->time);
  while ((next = wh_signal_too_fast(pace->signals, clock->time, dt, 2 * allowed_angle(pace)))) {
    culprit = next;
    if (dt <= shortest) break;
    dt = fmax(dt > clock->dt ? fmax(clock->dt, 0.7 * dt) : 0.7 * dt, shortest);
  }
  if (culprit) lower(l, dt, SIGNAL, culprit->name);
  pace->at_floor = next ? pace->at_floor + 1 : 0;
  if (next && pace->at_floor == NOISY_STEPS)
    wh_warn(pace->c->ctx,
            "step %lld: %s varies too fast for steps of %.3g, so the step no longer follows the formulas",
            (long long)clock->step, next->name, dt);
}

/* The first step is of first order, and nothing is known yet of how fast the fields decay. */
static void start_gently(const wh_pace *pace, limit *l) {
  l->step /= 4;
  lower(l, 0.1 / pace->diffusion_rate, CHANGE, "diffusion");
}

double wh_pace_limit(wh_pace *pace, double cfl_rate) {
  const wh_clock_settings *s = &pace->c->clock;
  const bool is_first = pace->clock->step == 0;
  if (s->fixed_step > 0 || (is_first && s->first_step > 0)) return INFINITY;
  const double angle = allowed_angle(pace), allowed[] = {0.5, 1.5 * angle, 3 * angle};
  limit l = {.step = pace->estimate, .cause = CHANGE};
  name_culprit(pace, l.name);
  for (int term = 0; pace->flow && term < WH_STIFFNESS_KINDS; term++)
    lower(&l, allowed[term] / terms_of(pace)->rate[term], term, terms_of(pace)->title[term]);
  look_ahead(pace, cfl_rate, &l);
  if (is_first) start_gently(pace, &l);
  const bool binds = l.step <= pace->clock->dt && l.step < fmin(0.5 * s->target_cfl / cfl_rate, s->max_step);
  pace->limited = binds ? pace->limited + 1 : pace->limited - (pace->limited > 0);
  if (binds && pace->limited >= LIMITED_STEPS && is_news(pace, CAUSES + l.cause))
    wh_info(pace->c->ctx, "step %lld: the step is %.3g, as set by %s", (long long)pace->clock->step, l.step,
            l.name);
  return l.step;
}

/* From the error of extrapolation, which is about angle^k of the field. */
static double angle_of(wh_pace *pace, wh_flow_field field, const wh_motion *m) {
  double *past = pace->past[field];
  const double size = fmax(m->spread + fabs(m->mean - past[1]), m->change);
  past[0] = fmax(past[0], size);
  return m->change > m->noise
             ? pow((m->change - m->noise) / fmax(size, 1e-3 * past[0]), 1.0 / pace->c->flow.time_order)
             : 0;
}

/* Eddies of the size of the mesh change as fast as they are carried, and the CFL number is left to judge
 * that. */
static bool is_carried(const wh_pace *pace, const wh_motion *m, double angle) {
  const double cfl_rate = wh_flow_now(pace->flow)->cfl_rate;
  return cfl_rate > 3 * m->diffusion && angle < 0.5 * cfl_rate * pace->clock->dt;
}

/* Noise, such as a callback may give, gets no smoother with shorter steps. */
static void excuse_noise(wh_pace *pace, double factor, double largest) {
  pace->shrinkage = fmin(1, pace->shrinkage * fmin(factor, pace->c->clock.max_increase));
  pace->excuse = fmin(pace->excuse, fmax(3 * largest, 0.98 * pace->excuse));
  if (pace->shrinkage > 1e-5) return;
  pace->shrinkage = 1;
  pace->excuse = 3 * largest;
  char name[200];
  name_culprit(pace, name);
  if (pace->c->clock.min_step == 0 && is_news(pace, 2 * CAUSES))
    wh_info(pace->c->ctx, "step %lld: shorter steps do not follow %s any better, so it is taken for noise",
            (long long)pace->clock->step, name);
}

static void warn_of_change(wh_pace *pace, double angle) {
  const wh_clock_settings *s = &pace->c->clock;
  const bool is_held = s->fixed_step > 0 || pace->clock->dt <= s->min_step;
  pace->too_long = is_held && angle > 0.4 ? pace->too_long + 1 : pace->too_long - (pace->too_long > 0);
  if (pace->too_long < LONG_STEPS || !is_news(pace, CHANGE)) return;
  char name[200];
  name_culprit(pace, name);
  wh_warn(
      pace->c->ctx,
      "%s: case.time.%s: %g is too long for %s at time %g, with about %.0f steps to a period; shorten it, or leave it out",
      pace->c->path, step_key(pace), pace->clock->dt, name, pace->clock->time, 2 * M_PI / angle);
}

/* The pressure's boundary condition takes the viscous term from an extrapolation of at most second order. Its
 * error moves the fluid by that of the extrapolation times viscosity dt / width^2. */
void wh_pace_after_step(wh_pace *pace) {
  const int order = pace->c->flow.time_order, power = order < 2 ? order : 2;
  const double dt = pace->clock->dt;
  double largest = 0, worst = 0;
  wh_pace_check(pace);
  if (pace->clock->step <= order + 1) return;
  for (wh_flow_field f = WH_FIELD_U; f < field_count(pace); f = next_field(f)) {
    const wh_motion m = wh_flow_motion(pace->flow, f);
    const double measured = angle_of(pace, f, &m), angle = measured > pace->excuse ? measured : 0;
    largest = fmax(largest, measured);
    if (f == WH_FIELD_U) pace->splitting = pow(angle, power) * wh_flow_now(pace->flow)->dissipation * dt;
    if (angle <= worst || is_carried(pace, &m, angle)) continue;
    worst = angle;
    pace->culprit = f;
  }
  warn_of_change(pace, worst);
  if (pace->c->clock.fixed_step > 0) return;
  const double by_change = allowed_angle(pace) / worst,
               by_splitting = pow(5e-4 / pace->splitting, 1.0 / (power + 1));
  if (by_splitting < by_change) pace->culprit = SPLITTING;
  double factor = fmax(fmin(by_change, by_splitting), 0.5);
  if (factor > 0.8 && factor < 1.2) factor = 1; /* a new step has its costs */
  pace->estimate = factor * dt;
  if (dt > pace->c->clock.min_step) excuse_noise(pace, factor, largest);
}

void wh_pace_archive(wh_pace *pace, wh_archive *archive) {
  wh_archive_enter(archive, "pace");
  wh_archive_reals(archive, "past", pace->past[0], 2 * (size_t)field_count(pace));
  wh_archive_real(archive, "estimate", &pace->estimate);
  wh_archive_int32(archive, "culprit", &pace->culprit);
  if (pace->culprit >= field_count(pace)) pace->culprit = WH_FIELD_U;
  wh_archive_real(archive, "shrinkage", &pace->shrinkage);
  wh_archive_real(archive, "excuse", &pace->excuse);
  wh_archive_int64(archive, "at_floor", &pace->at_floor);
  wh_archive_int64(archive, "too_long", &pace->too_long);
  wh_archive_leave(archive);
}
