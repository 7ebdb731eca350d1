#include "sim/pace.h"

#include "sim/first_step.h"
#include <float.h>
#include <math.h>
#include <stdio.h>

enum {
  SIGNAL = WH_STIFFNESS_KINDS,
  CHANGE,
  MASS,
  ORDER,
  PENALTY,
  SPRING,
  CAUSES
}; /* of a limit, after the kinds of explicit terms */

enum { NOISY_STEPS = 200, LIMITED_STEPS = 100 };
enum { BEFORE_JUMP = 4, AFTER_JUMP = 40 }; /* equal steps, without which a body loses the jump's impulse */

static const char penalty_title[] = "the gradient jump penalty", spring_title[] = "the spring of a body";

typedef struct {
  double step;
  int cause;
  char name[WH_CAUSE_BYTES];
} limit;

static bool is_news(wh_pace *pace, int bit) {
  const bool was_told = pace->told >> bit & 1;
  pace->told |= 1 << bit;
  return !was_told;
}

static bool sees_flow(const wh_formula *const *formula, int count) {
  for (int n = 0; n < count; n++)
    if (formula[n] && wh_formula_uses_fields(formula[n])) return true;
  return false;
}

static bool has_reactions(const wh_case *c, const wh_mesh *mesh) {
  bool has = false;
  for (const wh_equation_settings *eq = c->flow.scalar; eq < c->flow.scalar + c->flow.scalar_count; eq++) {
    const wh_condition *boundary = eq->solid_count > 0 ? eq->whole_boundary : eq->boundary;
    if (eq->frozen) continue;
    for (int32_t n = 0; n < eq->source_count; n++) has |= sees_flow(eq->source[n].value, 1);
    for (int32_t n = 0; n < eq->solid_count; n++) has |= sees_flow(eq->solid[n].formula, WH_SOLID_FORMULAS);
    for (int32_t n = 0; n < (eq->solid_count > 0 ? mesh->whole : mesh)->zone_count; n++)
      has |= sees_flow(boundary[n].flux, 1);
  }
  return has;
}

whorl_status wh_pace_create(wh_case *c, const wh_mesh *mesh, wh_flow *flow, const wh_clock *clock,
                            const wh_signals *signals, wh_pace *pace) {
  *pace = (wh_pace){.c = c,
                    .flow = flow,
                    .clock = clock,
                    .signals = signals,
                    .diffusion_rate = wh_diffusion_rate(c, mesh),
                    .has_reactions = has_reactions(c, mesh),
                    .mass.limit = INFINITY};
  return wh_time_error_create(c, flow, signals, &pace->error);
}

static const char *step_key(const wh_pace *pace) {
  return pace->c->clock.fixed_step > 0 ? "timestep" : "min_timestep";
}

static void add_filter(const wh_pace *pace, const wh_equation_settings *eq, double others,
                       wh_source_rates *terms) {
  const wh_filter *filter = &eq->filter;
  const bool acts = !eq->frozen && filter->modes > 0 &&
                    pace->clock->time + pace->clock->dt >= filter->start_time &&
                    pace->clock->time <= filter->end_time;
  if (!acts || filter->weight + others <= terms->rate[WH_DECAY]) return;
  terms->rate[WH_DECAY] = filter->weight + others;
  if (filter->weight > others) terms->title[WH_DECAY] = "the hpfrt filter";
}

/* Where viscosity outweighs buoyancy, fluid creeps back to its level and does not swing about it. */
static wh_source_rates terms_of(const wh_pace *pace) {
  const wh_flow_state *now = pace->flow ? wh_flow_now(pace->flow) : &(wh_flow_state){0};
  wh_source_rates terms = now->sources;
  double *waves = &terms.rate[WH_WAVE];
  if (*waves > 0) *waves *= *waves / hypot(*waves, now->dissipation / 4);
  add_filter(pace, &pace->c->flow.velocity, now->sources.rate[WH_DECAY], &terms);
  for (int32_t n = 0; n < pace->c->flow.scalar_count; n++)
    add_filter(pace, &pace->c->flow.scalar[n], 0, &terms);
  if (now->exchange > terms.rate[WH_DECAY]) {
    terms.rate[WH_DECAY] = now->exchange;
    terms.title[WH_DECAY] = "a source that couples scalars";
  }
  return terms;
}

/* The fastest decay by terms that go with advection, over the CFL rate. Substeps see to their own. */
static double decay_per_cfl(const wh_pace *pace) {
  const wh_flow_settings *flow = &pace->c->flow;
  double fastest = 0;
  for (int32_t n = -1; n < flow->scalar_count; n++) {
    const wh_equation_settings *eq = n < 0 ? &flow->velocity : &flow->scalar[n];
    if (eq->frozen || (flow->substep_cfl > 0 && !eq->no_advection)) continue;
    double sum = 0;
    for (const wh_source *s = eq->source; s - eq->source < eq->source_count; s++)
      if (pace->clock->time + pace->clock->dt >= s->start_time && pace->clock->time <= s->end_time)
        sum += s->decay_per_cfl;
    fastest = fmax(fastest, sum);
  }
  return fastest;
}

static double swing_step(const wh_pace *pace, double angle, double share) {
  const wh_clock_settings *s = &pace->c->clock;
  return pace->flow ? wh_flow_swing_step(pace->flow, angle, share, s->end - s->start) : INFINITY;
}

/* The added mass, which slows a swing, is known after the first step. */
static void check_springs(wh_pace *pace, double dt) {
  const double longest = swing_step(pace, 0.5, 0.1);
  if (pace->clock->step > 0 && dt > longest && is_news(pace, SPRING))
    wh_warn(
        pace->c->ctx,
        "%s: case.time.%s: %g is too long for %s, whose swing may grow or die by itself; keep it below %.3g, or leave it out",
        pace->c->path, step_key(pace), dt, spring_title, longest);
}

/* These are the limits of stability at third order. Diffusion may damp the shortest internal waves. */
void wh_pace_check(wh_pace *pace) {
  static const double stable[] = {0.95, 0.63, 1.2};
  const wh_clock_settings *s = &pace->c->clock;
  wh_source_rates terms = terms_of(pace);
  const double dt = fmin(s->fixed_step > 0 ? s->fixed_step : s->min_step, s->end - s->start);
  const double penalty = pace->flow ? decay_per_cfl(pace) * wh_flow_now(pace->flow)->cfl_rate : 0;
  check_springs(pace, dt);
  if (penalty > terms.rate[WH_DECAY]) {
    terms.rate[WH_DECAY] = penalty;
    terms.title[WH_DECAY] = penalty_title;
  }
  for (int term = 0; term < WH_STIFFNESS_KINDS; term++) {
    const double rate = terms.rate[term],
                 bound = stable[term] * (term == WH_DECAY && pace->c->flow.time_order < 3 ? 1.2 : 1);
    const bool is_known = term != WH_WAVE || pace->clock->step > 0; /* a fluid at rest shows no damping */
    if (is_known && rate * dt > bound && is_news(pace, term))
      wh_warn(
          pace->c->ctx,
          "%s: case.time.%s: %g is too long for %s, which is explicit and acts at the rate %.3g at time %g; keep it below %.3g, or leave it out",
          pace->c->path, step_key(pace), dt, terms.title[term], rate, pace->clock->time, bound / rate);
  }
}

static void lower(limit *l, double step, int why, const char *name) {
  if (!(step < l->step)) return;
  l->step = step;
  l->cause = why;
  snprintf(l->name, sizeof l->name, "%s", name);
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
  const double margin = wh_case_body(pace->c, 0) ? BEFORE_JUMP * shortest : 0;
  if (pace->to_hold > 0) dt = clock->dt;
  while (
      (next = wh_signal_too_fast(pace->signals, clock->time, dt + margin, 1.5 * wh_allowed_angle(pace->c)))) {
    culprit = next;
    if (dt <= shortest) break;
    dt = fmax(dt > clock->dt ? fmax(clock->dt, 0.7 * dt) : 0.7 * dt, shortest);
  }
  if (culprit) lower(l, dt, SIGNAL, culprit->name);
  pace->at_floor = next ? pace->at_floor + 1 : 0;
  if (pace->to_hold > 0) l->step = dt, pace->to_hold--;
  if (next && margin > 0) pace->to_hold = AFTER_JUMP;
  if (next && pace->at_floor == NOISY_STEPS)
    wh_warn(pace->c->ctx,
            "step %lld: %s varies too fast for steps of %.3g, so the step no longer follows the formulas",
            (long long)clock->step, next->name, dt);
}

bool wh_pace_crosses_jump(const wh_pace *pace) {
  return pace->c->clock.fixed_step == 0 && pace->at_floor > 0 && pace->at_floor < NOISY_STEPS;
}

/* At first order, advection takes U^2 dt / 2 off the viscosity. That must be a small part of it, or else have
 * no time to tell on the waves that the mesh resolves. */
static void restrain_first_order(const wh_pace *pace, double cfl_rate, limit *l) {
  const wh_flow_settings *flow = &pace->c->flow;
  if (flow->time_order > 1 || flow->substep_cfl > 0 || !pace->flow) return;
  const double span = pace->c->clock.end - pace->c->clock.start, square = 2 * wh_flow_now(pace->flow)->energy;
  for (int32_t n = -1; n < flow->scalar_count; n++) {
    const wh_equation_settings *eq = n < 0 ? &flow->velocity : &flow->scalar[n];
    if (!eq->frozen && !eq->no_advection)
      lower(l, fmax(0.2 * eq->diffusivity / square, 0.8 / (cfl_rate * cfl_rate * span)), ORDER,
            "advection at time_order 1");
  }
}

/* Such a term would also be jolted by a last step that is cut short, so equal ones lead to the end. */
static void heed_bursts(const wh_pace *pace, limit *l) {
  enum { LAST_STEPS = 20 };
  const wh_equation_settings *eq = &pace->c->flow.velocity;
  const wh_clock *clock = pace->clock;
  const double end = pace->c->clock.end, steps = ceil((end - clock->time) / clock->dt - 1e-6);
  const double least = fmax(1e-6 * (end - pace->c->clock.start), 1e3 * DBL_EPSILON * fabs(clock->time));
  for (const wh_source *s = eq->source; pace->flow && s - eq->source < eq->source_count; s++) {
    if (!s->type->longest_step) continue;
    const double speed = sqrt(2 * wh_flow_now(pace->flow)->energy);
    lower(l, s->type->longest_step(s, clock->time, speed, least), SIGNAL, s->type->key.name);
    if (steps <= LAST_STEPS) lower(l, (end - clock->time) / steps, SIGNAL, s->type->key.name);
  }
}

/* The first step is of first order, and nothing is known yet of how fast the fields decay. */
static void start_gently(const wh_pace *pace, limit *l) {
  const wh_clock_settings *s = &pace->c->clock;
  l->step /= 4;
  if (pace->has_reactions)
    lower(l,
          fmax((pace->c->flow.is_single ? 1e-6 : 1e-8) * (s->end - s->start),
               1e6 * DBL_EPSILON * fabs(s->start)),
          CHANGE, "sources that depend on the fields");
  lower(l, 0.1 / pace->diffusion_rate, CHANGE, "diffusion");
  for (wh_flow_field f = WH_FIELD_U; pace->flow && f < WH_FIRST_SCALAR + pace->c->flow.scalar_count; f++)
    lower(l, 0.1 / wh_flow_motion(pace->flow, f).eddy_diffusion, CHANGE, "diffusion");
}

/* At the edge of a porous medium, the splitting leaves a sawtooth of a third of this times the velocity. */
static double allowed_decay(const wh_pace *pace) {
  const wh_equation_settings *eq = &pace->c->flow.velocity;
  for (const wh_source *s = eq->source; !eq->frozen && s - eq->source < eq->source_count; s++)
    if (s->has_edge && pace->clock->time <= s->end_time) return 0.03;
  return 0.5;
}

double wh_pace_limit(wh_pace *pace, double cfl_rate) {
  const wh_clock_settings *s = &pace->c->clock;
  const bool is_first = pace->clock->step == 0;
  if (s->fixed_step > 0 || (is_first && s->first_step > 0)) return INFINITY;
  const double angle = wh_allowed_angle(pace->c), allowed[] = {allowed_decay(pace), angle, 3 * angle};
  const wh_source_rates terms = terms_of(pace);
  limit l = {.step = pace->error.limit, .cause = CHANGE};
  wh_time_error_cause(&pace->error, l.name);
  lower(&l, pace->mass.limit, MASS, "the loss of mass in a viscous flow");
  for (int term = 0; term < WH_STIFFNESS_KINDS; term++)
    lower(&l, allowed[term] / terms.rate[term], term, terms.title[term]);
  const double penalty = decay_per_cfl(pace) * cfl_rate;
  if (penalty > 0) lower(&l, 0.85 / (penalty + terms.rate[WH_DECAY]), PENALTY, penalty_title);
  lower(&l, swing_step(pace, angle, 0.02), SPRING, spring_title);
  restrain_first_order(pace, cfl_rate, &l);
  heed_bursts(pace, &l);
  look_ahead(pace, cfl_rate, &l);
  if (is_first) start_gently(pace, &l);
  const bool binds = l.step <= pace->clock->dt && l.step < fmin(0.5 * s->target_cfl / cfl_rate, s->max_step);
  pace->limited = binds ? pace->limited + 1 : pace->limited - (pace->limited > 0);
  if (binds && pace->limited >= LIMITED_STEPS && is_news(pace, CAUSES + l.cause))
    wh_info(pace->c->ctx, "step %lld: the step is %.3g, as set by %s", (long long)pace->clock->step, l.step,
            l.name);
  return l.step;
}

whorl_status wh_pace_after_step(wh_pace *pace) {
  wh_pace_check(pace);
  wh_time_error_update(&pace->error, pace->clock);
  if (pace->clock->step % 32 == 0 || pace->clock->time == pace->c->clock.end)
    WH_CHECK(wh_flow_watch_rounding(pace->flow));
  return wh_watch_mass(&pace->mass, pace->c, pace->flow, pace->clock, pace->error.splitting);
}

void wh_pace_archive(wh_pace *pace, wh_archive *archive) {
  wh_archive_enter(archive, "pace");
  wh_time_error_archive(&pace->error, archive);
  wh_mass_watch_archive(&pace->mass, archive);
  wh_archive_int64(archive, "at_floor", &pace->at_floor);
  wh_archive_int32(archive, "to_hold", &pace->to_hold);
  wh_archive_leave(archive);
}
