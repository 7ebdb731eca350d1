#include "sim/watch.h"

#include "flow/spot.h"
#include <math.h>
#include <stdio.h>

enum { FULLY_REPORTED = 10 };                                   /* unconverged solves */
enum { MOST_FAILING_STEPS = 20, MOST_STABILISING_STEPS = 500 }; /* in a row */
enum { CFL_RATE, SPEED, FIRST_SCALAR };                         /* the trends */
enum { AVERAGED_STEPS = 32, BASE_STEP = 5 };

typedef struct {
  char text[512];
} phrase;

/* Why a run ends. */
typedef struct {
  wh_flow_field field;
  bool is_finite;
  const char *advice; /* NULL for that on the step and the mesh */
} fault;

static int trend_count(const wh_watch *watch) { return FIRST_SCALAR + wh_flow_scalar_count(watch->flow); }

whorl_status wh_watch_create(wh_case *c, wh_flow *flow, const wh_clock *clock, bool strict, wh_watch *watch) {
  *watch = (wh_watch){c, flow, clock, .strict = strict};
  watch->trend = wh_pool_host(&c->pool, trend_count(watch), sizeof *watch->trend, "trends");
  return wh_agree(c->ctx, c->pool.status);
}

static phrase describe_spot(const wh_watch *watch, fault f, const wh_spot *spot) {
  phrase p;
  char boundary[256] = "the mesh has no boundary";
  if (spot->zone != WH_NO_ZONE)
    snprintf(boundary, sizeof boundary, "the nearest boundary is zone %.160s, at a distance of %.3g",
             wh_describe_zones(wh_flow_space(watch->flow)->mesh->zone + spot->zone, 1).text, spot->distance);
  const char *what = spot->is_given          ? "A source or a boundary value is not finite"
                     : f.field < WH_FIELD_P  ? "The CFL number was highest"
                     : f.field == WH_FIELD_P ? "The residual was largest"
                                             : "The scalar was largest";
  snprintf(p.text, sizeof p.text, "%s in element %lld, at (%.6g, %.6g, %.6g); %s. ", what,
           (long long)spot->element + 1, spot->position[0], spot->position[1], spot->position[2], boundary);
  return p;
}

/* Adds the place and the advice to `opening`. Without the memory to find the place, it leaves that out. */
static whorl_status stop(const wh_watch *watch, fault f, const char *opening) {
  wh_spot spot;
  const bool found =
      wh_flow_find_spot(watch->flow, f.field, f.is_finite, watch->clock->time, &spot) == WHORL_OK;
  const char *advice =
      found && spot.is_given ? "Check the formulas, or the callback, at that place and time"
      : f.advice             ? f.advice
      : watch->c->clock.fixed_step > 0
          ? "Try a shorter timestep, a finer mesh there or, if fluid enters through an outflow, outflow+dong"
          : "Try a lower target_cfl, a finer mesh there or, if fluid enters through an outflow, outflow+dong";
  return wh_fail(watch->c->ctx, WHORL_ERR_DIVERGED, "%s. %s%s%s", opening,
                 found ? describe_spot(watch, f, &spot).text : "", advice,
                 watch->c->flow.is_single ? ". The mesh or the flow may also be beyond single precision"
                                          : "");
}

static whorl_status diverged(const wh_watch *watch, fault f, const char *symptom) {
  char opening[2 * sizeof(phrase)];
  snprintf(opening, sizeof opening, "the flow diverged in step %lld, at time %g and CFL number %.3g: %.600s",
           (long long)watch->clock->step, watch->clock->time, watch->cfl, symptom);
  return stop(watch, f, opening);
}

static whorl_status has_grown(wh_watch *watch, wh_flow_field field, const char *symptom) {
  watch->has_built_up = true;
  return diverged(watch, (fault){field, .is_finite = true}, symptom);
}

whorl_status wh_watch_before_step(wh_watch *watch, double from, double cfl) {
  const wh_clock_settings *settings = &watch->c->clock;
  const double dt = watch->clock->dt, steps_left = (settings->end - from) / dt;
  watch->cfl = cfl;
  watch->energy = wh_flow_now(watch->flow)->energy;
  if (!(watch->clock->time > from))
    return has_grown(watch, WH_FIELD_U, "the step is too short to advance the time");
  if (settings->fixed_step > 0 || settings->min_step > 0) return WHORL_OK;
  if (cfl > settings->target_cfl / 2) watch->longest_step = fmax(watch->longest_step, dt);
  const bool has_collapsed = cfl > settings->target_cfl / 2 && dt < 1e-5 * watch->longest_step;
  if (steps_left < (has_collapsed ? 1e6 : (double)INT64_MAX)) return WHORL_OK;
  phrase symptom;
  snprintf(symptom.text, sizeof symptom.text, "the step has collapsed to %.3g, with %.2g steps left to take",
           dt, steps_left);
  return has_grown(watch, WH_FIELD_U, symptom.text);
}

static whorl_status judge_solve(wh_watch *watch, wh_flow_field field, const wh_solve_report *solve) {
  static const char advice[] =
      "Try a higher max_iterations, a looser tolerance, or better shaped elements there";
  if (solve->converged) return WHORL_OK;
  const wh_case *c = watch->c;
  const long long step = watch->clock->step, count = ++watch->unconverged;
  const char *name = field == WH_FIELD_U   ? "velocity"
                     : field == WH_FIELD_P ? "pressure"
                                           : wh_flow_field_name(watch->flow, field);
  char message[256], longer[2 * sizeof message];
  snprintf(message, sizeof message,
           "the %.100s solve did not converge: %d iterations took its residual from %.3g to %.3g", name,
           solve->iterations, solve->first_residual, solve->last_residual);
  const bool stabilising = c->allow_stabilization && !watch->has_converged;
  if (watch->strict || (c->strict_convergence && !stabilising)) {
    snprintf(longer, sizeof longer, "step %lld: %s, at CFL number %.3g; stopping, as %s asks", step, message,
             watch->cfl, watch->strict ? "--strict" : "strict_convergence");
    return stop(watch, (fault){field, true, advice}, longer);
  }
  if (watch->failing_steps >= (stabilising ? MOST_STABILISING_STEPS : MOST_FAILING_STEPS)) {
    watch->has_built_up = true;
    snprintf(longer, sizeof longer, "solves have failed in %lld steps in a row, and now %s",
             (long long)watch->failing_steps, message);
    return diverged(watch, (fault){field, true, advice}, longer);
  }
  if (count < FULLY_REPORTED) wh_warn(c->ctx, "step %lld: %s", step, message);
  if (count == FULLY_REPORTED)
    wh_warn(c->ctx, "step %lld: %s. From now on only every 100th such solve is reported", step, message);
  if (count % 100 == 0) wh_warn(c->ctx, "step %lld: %s (%lld such solves so far)", step, message, count);
  return WHORL_OK;
}

static whorl_status judge_solves(wh_watch *watch, const wh_flow_state *state) {
  const bool converged = state->pressure.converged && state->velocity.converged && state->scalar.converged;
  watch->failing_steps = converged ? 0 : watch->failing_steps + 1;
  watch->has_converged |= converged;
  WH_CHECK(judge_solve(watch, WH_FIELD_P, &state->pressure));
  WH_CHECK(judge_solve(watch, WH_FIELD_U, &state->velocity));
  return judge_solve(watch, state->scalar_field, &state->scalar);
}

/* A flow diverges for some steps before it overflows. By then its CFL number is far past the limit of the
 * scheme, and its energy leaps. That of a sound flow does so on the way up from rest, but ever less. */
static whorl_status judge_energy(wh_watch *watch, const wh_flow_state *state) {
  const double cfl = state->cfl_rate * watch->clock->dt, limit = 5 * fmax(1, watch->c->flow.substep_cfl);
  const double factor = watch->energy > 0 ? state->energy / watch->energy : 0, before = watch->leap;
  watch->leap = cfl > limit && factor > 1.5 ? factor : 0;
  const bool runs_away = (before > 0 && watch->leap >= before) || (watch->cfl > limit && watch->leap > 100);
  if (!runs_away) return WHORL_OK;
  phrase symptom;
  snprintf(symptom.text, sizeof symptom.text,
           "the CFL number has run away to %.3g, and the energy has risen %.3g times in one step", cfl,
           factor);
  return has_grown(watch, WH_FIELD_U, symptom.text);
}

/* Returns how many times the size is its base, or 0 outside a spell of growth. */
static double follow(wh_trend *trend, double size) {
  if (trend->base == 0) trend->average = size; /* the first call */
  trend->spell = size > 1.25 * trend->average ? trend->spell + 1 : 0;
  trend->average += (size - trend->average) / AVERAGED_STEPS;
  if (trend->spell <= BASE_STEP) trend->base = fmax(size, 1);
  return trend->spell > 0 ? size / trend->base : 0;
}

/* A linear instability, such as a scalar's, grows at a steady rate and may leave the CFL number alone. */
static whorl_status judge_trends(wh_watch *watch, const wh_flow_state *state) {
  const wh_clock_settings *settings = &watch->c->clock;
  const bool is_fast = watch->cfl > (settings->fixed_step > 0 ? 0.5 : settings->target_cfl / 2);
  bool is_calm = watch->leap == 0 && watch->failing_steps == 0;
  for (int n = 0; n < trend_count(watch); n++) {
    const wh_flow_field field = n < FIRST_SCALAR ? WH_FIELD_U : WH_FIRST_SCALAR + n - FIRST_SCALAR;
    const double size = n == CFL_RATE ? state->cfl_rate
                        : n == SPEED  ? sqrt(2 * state->energy)
                                      : wh_flow_scalar_size(watch->flow, field);
    const double growth = follow(&watch->trend[n], size);
    is_calm = is_calm && (growth == 0 || (!is_fast && growth < 100));
    if (n == CFL_RATE || growth < 1e12) continue;
    phrase symptom;
    snprintf(symptom.text, sizeof symptom.text,
             "the size of \"%.200s\" has grown to %.3g, for %lld steps on end",
             wh_flow_field_name(watch->flow, field), size, (long long)watch->trend[n].spell);
    return has_grown(watch, field, symptom.text);
  }
  if (is_calm) watch->calm_step = watch->clock->step;
  return WHORL_OK;
}

whorl_status wh_watch_after_step(wh_watch *watch, whorl_status status) {
  const wh_flow_state *state = wh_flow_now(watch->flow);
  if (status == WHORL_ERR_DIVERGED)
    return diverged(watch, (fault){.field = state->scalar_field}, whorl_last_error(watch->c->ctx));
  WH_CHECK(status);
  if (!isfinite(state->energy)) {
    watch->has_built_up = watch->leap > 0;
    return diverged(watch, (fault){.field = WH_FIELD_U}, "the velocity is no longer finite");
  }
  WH_CHECK(judge_energy(watch, state));
  WH_CHECK(judge_solves(watch, state));
  return judge_trends(watch, state);
}

void wh_watch_archive(wh_watch *watch, wh_archive *archive) {
  wh_archive_flag(archive, "has_converged", &watch->has_converged);
  wh_archive_int64(archive, "unconverged", &watch->unconverged);
  wh_archive_int64(archive, "failing_steps", &watch->failing_steps);
  wh_archive_real(archive, "longest_step", &watch->longest_step);
  if (!wh_archive_int64(archive, "calm_step", &watch->calm_step)) watch->calm_step = watch->clock->step;
  for (int n = 0; n < trend_count(watch); n++) {
    wh_trend *trend = &watch->trend[n];
    double values[] = {trend->average, (double)trend->spell, trend->base};
    wh_archive_enter(archive, "trend%d", n);
    if (wh_archive_reals(archive, "values", values, 3))
      *trend = (wh_trend){values[0], (int64_t)values[1], values[2]};
    wh_archive_leave(archive);
  }
}
