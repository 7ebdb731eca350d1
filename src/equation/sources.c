#include "equation/sources.h"

#include "equation/follow.h"
#include "equation/inputs.h"
#include "sem/one_sided.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include <math.h>
#include <string.h>

#define EACH(s, sources)                                                                                     \
  for (wh_active_source * (s) = (sources)->active; (s) - (sources)->active < (sources)->count; (s)++)

/* Formulas and callbacks give FP64. */
static void update(wh_system *system, wh_nodal *nodal, double time) {
  const wh_space *space = system->space;
  if (!nodal->values || nodal->given.follows_flow || !wh_given_is_stale(&nodal->given, time)) return;
  double *values = wh_is_single(space) ? wh_borrow_as(space, WHORL_FLOAT64, 1) : (double *)nodal->values;
  wh_given_update(system->pool->ctx, &nodal->given, system->points, time, values);
  if (!wh_is_single(space)) return;
  wh_convert(space, 1, WHORL_FLOAT64, values, space->type, nodal->values);
  wh_return(space, values);
}

static whorl_status make_nodal(wh_system *system, const wh_formula *formula, const char *field,
                               wh_nodal *out) {
  wh_pool *pool = system->pool;
  if (formula && wh_formula_is_constant(formula)) {
    out->constant = wh_formula_value(formula, (double[3]){0}, 0);
    return WHORL_OK;
  }
  out->given = wh_make_given(pool, formula, &system->user, system->user.callbacks.source, field, NULL);
  wh_follow_formula(system, &out->given);
  out->values = wh_new_vector(system->space, pool, system->space->type, 1, "source term");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  WH_CHECK(wh_prepare_inputs(system, formula));
  if (!out->given.follows_flow || wh_formula_uses_position(formula)) WH_CHECK(wh_need_points(system));
  if (out->given.varies) return WHORL_OK;
  update(system, out, 0); /* also so that no step evaluates it again */
  const bool takes_sides =
      formula && !out->given.follows_flow && wh_formula_may_jump(formula) && !wh_formula_uses_noise(formula);
  return takes_sides ? wh_mean_of_sides(system->space, formula, out->values) : WHORL_OK;
}

static whorl_status activate(const wh_source *source, wh_active_source *s) {
  wh_pool *pool = s->system->pool;
  s->type = source->type;
  s->rate_key = source->rate_key;
  s->decay_per_cfl = source->decay_per_cfl;
  s->start_time = source->start_time;
  s->end_time = source->end_time;
  if (s->type->finds_sink)
    s->own_sink = wh_new_vector(s->system->space, pool, s->system->space->type, 1, "sink");
  if (!s->type->is_implicit) s->sink = NULL;
  s->own = wh_pool_host(pool, 1, s->type->size, "source term");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  if (source->own) memcpy(s->own, source->own, s->type->size);
  for (int c = 0; c < s->u->components && s->type->has_values; c++)
    WH_CHECK(make_nodal(s->system, source->value[c], wh_component_name(s->u, c), &s->value[c]));
  if (source->rate) WH_CHECK(make_nodal(s->system, source->rate, NULL, &s->rate));
  return s->type->create ? s->type->create(s) : WHORL_OK;
}

whorl_status wh_sources_create(wh_active_source pattern, int32_t count, const wh_source *source,
                               wh_sources *sources) {
  wh_pool *pool = pattern.system->pool;
  *sources = (wh_sources){.system = pattern.system,
                          .count = count,
                          .active = wh_pool_host(pool, count, sizeof pattern, "source terms")};
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (int32_t n = 0; n < count; n++) {
    sources->active[n] = pattern;
    WH_CHECK(activate(&source[n], &sources->active[n]));
  }
  return WHORL_OK;
}

void wh_sources_release(const wh_sources *sources) {
  for (int32_t n = 0; sources->active && n < sources->count; n++) {
    wh_active_source *s = &sources->active[n];
    if (s->own && s->type->release) s->type->release(s);
  }
}

double wh_sources_decay_per_cfl(const wh_sources *sources, double time) {
  double sum = 0;
  EACH(s, sources) sum += wh_source_acts(s, time) ? s->decay_per_cfl : 0;
  return sum;
}

void wh_sources_add_to_advection(const wh_sources *sources, double time, const wh_real *velocity,
                                 const wh_real *u) {
  EACH(s, sources) {
    if (s->type->add_to_advection && wh_source_acts(s, time))
      s->type->add_to_advection(s, wh_term_space(s->system), velocity, u);
  }
}

static void update_all(wh_active_source *s, double time) {
  s->time = time;
  update(s->system, &s->rate, time);
  for (int c = 0; c < 3; c++) update(s->system, &s->value[c], time);
  wh_follow_flow(s, time, true);
}

bool wh_sources_act_at_start(const wh_sources *sources, double time) {
  EACH(s, sources) {
    if (s->type->add_at_start && wh_source_acts(s, time)) return true;
  }
  return false;
}

void wh_sources_add_at_start(const wh_sources *sources, double time, size_t stride, wh_real *to) {
  EACH(s, sources) {
    if (!s->type->add_at_start || !wh_source_acts(s, time)) continue;
    update_all(s, sources->system->time);
    s->type->add_at_start(s, stride, to);
  }
}

bool wh_sources_act_at_end(const wh_sources *sources, double time) {
  EACH(s, sources) {
    if (s->type->add_at_end && wh_source_acts(s, time)) return true;
  }
  return false;
}

void wh_sources_add_at_end(const wh_sources *sources, double time, wh_real *rhs) {
  EACH(s, sources) {
    if (!s->type->add_at_end || !wh_source_acts(s, time)) continue;
    update_all(s, time);
    s->type->add_at_end(s, sources->system->space->stride, rhs);
  }
}

/* Of one term, or of all that are on. Rates of decay add up only where they overlap. */
static whorl_status rate_decay(const wh_sources *sources, const wh_active_source *only, double *largest) {
  const wh_space *space = sources->system->space;
  wh_real *rate = wh_borrow(space, 1);
  wh_zero_vector(space, 1, rate);
  EACH(s, sources) {
    if (s->type->add_decay && s->was_on && (!only || s == only)) s->type->add_decay(s, rate);
  }
  const whorl_status st = wh_largest_of(space, rate, 0, largest);
  wh_return(space, rate);
  return st;
}

static whorl_status name_fastest_decay(const wh_sources *sources, const char **title) {
  double fastest = -1;
  EACH(s, sources) {
    double rate = 0;
    if (!s->type->add_decay || !s->was_on) continue;
    if (sources->count > 1) WH_CHECK(rate_decay(sources, s, &rate));
    if (rate > fastest) *title = s->type->title;
    fastest = fmax(fastest, rate);
  }
  return WHORL_OK;
}

static whorl_status rate_frequencies(const wh_sources *sources, wh_stiffness kind, wh_source_rates *rates) {
  double highest = -1;
  rates->rate[kind] = 0;
  EACH(s, sources) {
    double frequency;
    if (!s->type->frequency || s->type->stiffness != kind || !s->was_on) continue;
    WH_CHECK(s->type->frequency(s, &frequency));
    if (frequency > highest) rates->title[kind] = s->type->title;
    highest = fmax(highest, frequency);
    rates->rate[kind] += frequency;
  }
  return WHORL_OK;
}

static whorl_status renew_rate(wh_active_source *s) {
  const wh_system *system = s->system;
  update(s->system, &s->rate, system->time);
  if (!s->rate_key || !s->rate.values) return WHORL_OK;
  return wh_refuse_negative(system->space, s->rate_key, system->space->type, s->rate.values,
                            system->space->count, system->time);
}

whorl_status wh_sources_rate(const wh_sources *sources, bool all, wh_source_rates *rates) {
  bool is_stale[WH_STIFFNESS_KINDS] = {[WH_OSCILLATION] = true, [WH_WAVE] = all}, has_switched = false;
  EACH(s, sources) {
    if (!s->type->title) continue;
    const bool is_on = wh_source_acts(s, s->system->time), switches = is_on != s->was_on;
    is_stale[s->type->stiffness] |= switches || (is_on && (s->rate.given.varies || s->type->follows_flow));
    if (is_on && (switches || s->rate.given.varies)) WH_CHECK(renew_rate(s));
    has_switched |= switches;
    s->was_on = is_on;
  }
  if (is_stale[WH_DECAY]) WH_CHECK(rate_decay(sources, NULL, &rates->rate[WH_DECAY]));
  if (is_stale[WH_DECAY] && (all || has_switched))
    WH_CHECK(name_fastest_decay(sources, &rates->title[WH_DECAY]));
  for (wh_stiffness kind = WH_OSCILLATION; kind <= WH_WAVE; kind++)
    if (is_stale[kind]) WH_CHECK(rate_frequencies(sources, kind, rates));
  return WHORL_OK;
}
