/* Reads source terms. All that depends only on position and time becomes formulas. */
#include "sim/case/physics.h"

#include <math.h>
#include <string.h>

typedef struct {
  wh_case *c;
  const char *key;
  json_object *entry;
  int fields;
  wh_source *source;
} reader;

static void read_vector(json_object *entry, const char *key, double scale, double vector[3]) {
  for (int x = 0; x < 3; x++) vector[x] = scale * wh_number_at(entry, key, x);
}

static whorl_status read_values(const reader *r, json_object *owner, const char *key) {
  for (int i = 0; i < r->fields; i++) r->source->value[i] = wh_case_formula(r->c, wh_text_at(owner, key, i));
  return r->c->pool.status;
}

static whorl_status read_constant(const reader *r) { return read_values(r, r->entry, "values"); }
static whorl_status read_expression(const reader *r) { return read_values(r, r->entry, "value"); }

static whorl_status read_user(const reader *r) {
  wh_case_need_callback(r->c, WH_FOR_SOURCE, r->key, r->entry);
  return WHORL_OK;
}

static whorl_status read_boussinesq(const reader *r) {
  const wh_flow_settings *flow = &r->c->flow;
  wh_source *s = r->source;
  const char *given = wh_text(r->entry, "scalar_field");
  const char *name = given ? given : flow->scalar_count == 1 ? flow->scalar[0].name : "temperature";
  while (s->scalar < flow->scalar_count && strcmp(flow->scalar[s->scalar].name, name) != 0) s->scalar++;
  if (s->scalar == flow->scalar_count)
    return WH_CASE_FAULT(r->c, "%s.scalar_field: the case has no scalar named \"%.80s\"", r->key, name);
  s->kind = WH_BUOYANCY;
  s->reference[0] = wh_number(r->entry, "reference_value");
  const double beta = wh_member(r->entry, "beta") ? wh_number(r->entry, "beta") : 1 / s->reference[0];
  if (!isfinite(beta)) return WH_CASE_FAULT(r->c, "%s.beta: is required if reference_value is 0", r->key);
  read_vector(r->entry, "g", -beta, s->vector);
  const double size = hypot(hypot(s->vector[0], s->vector[1]), s->vector[2]);
  if (size > 0)
    wh_info(r->c->ctx,
            "boussinesq: g points down, as in Neko 1.1, so fluid with a higher %s rises along (%g, %g, %g)",
            name, s->vector[0] / size + 0, s->vector[1] / size + 0, s->vector[2] / size + 0);
  return WHORL_OK;
}

static whorl_status read_coriolis(const reader *r) {
  json_object *entry = r->entry;
  wh_source *s = r->source;
  const int ways =
      !!wh_member(entry, "rotation_vector") + !!wh_member(entry, "omega") + !!wh_member(entry, "f");
  if (ways != 1 || !wh_member(entry, "omega") != !wh_member(entry, "phi"))
    return WH_CASE_FAULT(r->c, "%s: give one of rotation_vector, omega with phi, and f", r->key);
  const double omega = wh_number(entry, "omega"), latitude = wh_number(entry, "phi") * M_PI / 180;
  s->kind = WH_ROTATION;
  read_vector(entry, "rotation_vector", -2, s->vector);
  s->vector[1] -= 2 * omega * cos(latitude);
  s->vector[2] -= 2 * omega * sin(latitude) + wh_number(entry, "f");
  read_vector(entry, "geostrophic_wind", 1, s->reference);
  return WHORL_OK;
}

/* -W x (W x r) = |W|^2 r - W (W . r) */
static whorl_status read_centrifugal(const reader *r) {
  double w[3], origin[3];
  read_vector(r->entry, "rotation_vector", 1, w);
  read_vector(r->entry, "reference_point", 1, origin);
  for (int i = 0; i < 3; i++) {
    const char *text = "0";
    for (int x = 0; x < 3 && text; x++) {
      const double factor = (i == x ? w[0] * w[0] + w[1] * w[1] + w[2] * w[2] : 0) - w[i] * w[x];
      if (factor != 0)
        text = wh_case_text(r->c, "%s + (%.17g)*(%c - (%.17g))", text, factor, "xyz"[x], origin[x]);
    }
    r->source->value[i] = wh_case_formula(r->c, text);
  }
  return r->c->pool.status;
}

/* The penalty shapes the rate where the indicator is between 0 and 1, which a point zone's never is. */
static whorl_status read_brinkman(const reader *r) {
  json_object *objects = wh_member(r->entry, "objects"), *brinkman = wh_member(r->entry, "brinkman");
  const char *sum = "0";
  for (int i = 0; i < wh_length(objects); i++) {
    const char *key = wh_case_text(r->c, "%s.objects[%d].name", r->key, i), *inside;
    WH_CHECK(r->c->pool.status);
    WH_CHECK(wh_case_point_zone(r->c, key, wh_text(wh_item(objects, i), "name"), &inside));
    const char *longer = wh_case_text(r->c, "%s + %s", sum, inside);
    if (i > 0) wh_pool_drop(&r->c->pool, (char *)sum);
    sum = longer;
    if (sum && strlen(sum) > WH_MAX_ZONE_TEXT)
      return WH_CASE_FAULT(r->c, "%s.objects: these are too many shapes for one term; use several", r->key);
  }
  WH_CHECK(r->c->pool.status);
  wh_source *s = r->source;
  s->kind = WH_RELAXATION;
  s->rate = wh_case_formula(r->c, wh_case_text(r->c, "if(%s, %.17g, %.17g)", sum,
                                               wh_number_at(brinkman, "limits", 1),
                                               wh_number_at(brinkman, "limits", 0)));
  for (int i = 0; i < 3; i++) {
    s->vector[i] = 1;
    s->value[i] = wh_case_formula(r->c, "0");
  }
  return r->c->pool.status;
}

static whorl_status read_sponge(const reader *r) {
  if (!wh_member(r->entry, "fringe"))
    return wh_fail(
        r->c->ctx, WHORL_ERR_UNSUPPORTED,
        "%s.fringe: Whorl does not support a sponge whose fringe comes from user code; give it as a formula",
        r->key);
  r->source->kind = WH_RELAXATION;
  r->source->rate = wh_case_formula(r->c, wh_text(r->entry, "fringe"));
  read_vector(r->entry, "amplitudes", 1, r->source->vector);
  if (!wh_member(wh_member(r->entry, "baseflow"), "value"))
    return WH_CASE_FAULT(r->c, "%s.baseflow.value: this key is required", r->key);
  return read_values(r, wh_member(r->entry, "baseflow"), "value");
}

static whorl_status read_filter(const reader *r, wh_filter *filter) {
  if (filter->modes) return WH_CASE_FAULT(r->c, "%s: there can be only one hpfrt filter", r->key);
  *filter = (wh_filter){wh_integer(r->entry, "filter_modes"), wh_number(r->entry, "filter_weight"),
                        r->source->start_time, r->source->end_time};
  if (filter->modes < r->c->flow.order) return WHORL_OK;
  return WH_CASE_FAULT(r->c, "%s.filter_modes: must be below the polynomial order, %d", r->key,
                       r->c->flow.order);
}

static const struct {
  const char *type;
  whorl_status (*read)(const reader *);
} source_types[] = {{"constant", read_constant}, {"expression", read_expression},
                    {"user", read_user},         {"boussinesq", read_boussinesq},
                    {"coriolis", read_coriolis}, {"centrifugal", read_centrifugal},
                    {"brinkman", read_brinkman}, {"sponge", read_sponge}};

whorl_status wh_case_read_terms(wh_case *c, const char *key, json_object *owner, int fields, wh_terms *terms,
                                wh_filter *filter) {
  json_object *list = wh_member(owner, "source_terms");
  wh_source *sources = wh_pool_host(&c->pool, wh_length(list), sizeof *sources, "source terms");
  *terms = (wh_terms){wh_flag(owner, "freeze"), !wh_flag(owner, "advection"), 0, sources};
  for (int i = 0; i < wh_length(list); i++) {
    json_object *entry = wh_item(list, i);
    const char *place = wh_case_text(c, "%s.source_terms[%d]", key, i);
    WH_CHECK(c->pool.status);
    const reader r = {c, place, entry, fields, &sources[terms->source_count]};
    *r.source =
        (wh_source){.start_time = wh_member(entry, "start_time") ? wh_number(entry, "start_time") : -INFINITY,
                    .end_time = wh_member(entry, "end_time") ? wh_number(entry, "end_time") : INFINITY};
    const bool restarts =
        !wh_text_is(c->checked.root, "restart_file", ""); /* at a time that is not known yet */
    if (r.source->end_time < fmax(r.source->start_time, restarts ? -INFINITY : fmin(0, c->clock.start)))
      wh_warn(c->ctx, "%s: %s.end_time: lies before start_time, so the term never acts", c->path, place);
    if (wh_text_is(entry, "type", "hpfrt")) WH_CHECK(read_filter(&r, filter));
    for (size_t t = 0; t < sizeof source_types / sizeof *source_types; t++)
      if (wh_text_is(entry, "type", source_types[t].type)) {
        WH_CHECK(source_types[t].read(&r));
        terms->source_count++;
      }
  }
  return c->pool.status;
}
