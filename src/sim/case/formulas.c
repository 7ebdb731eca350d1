/* Tries the formulas of a case where they will be used. One that is not finite there is bad input, and would
 * otherwise pass for a flow that diverges. */
#include "config/spelling.h"
#include "sim/case/physics.h"

#include "mesh/draft.h"
#include "physics/lists.h"
#include <math.h>
#include <stdio.h>

enum { FULLY_TRIED = 1000000 }; /* nodes; in a larger mesh, 27 of each element stand for its volume */

typedef struct {
  wh_case *c;
  const wh_mesh *mesh;
  const bool *zones; /* NULL for the volume */
  double time;       /* NAN if it is not known */
  const wh_formula *formula;
  char unknown[WH_MAX_NAME + 2]; /* the name that it could not find */
} trial;

static bool is_in_zones(const trial *t, int32_t element, int face) {
  const int32_t zone = t->mesh->element[element].zone[face];
  return zone != WH_NO_ZONE && t->zones[zone];
}

/* Leaves the position of a node at which the formula is not finite, if the element has one. */
static bool fails_in(const trial *t, int32_t element, double at[3]) {
  bool chosen[6] = {false}, any = !t->zones;
  for (int face = 0; face < 6 && t->zones; face++) any |= chosen[face] = is_in_zones(t, element, face);
  if (!any) return false;
  const int order = t->c->flow.order;
  const bool sampled = !t->zones && (double)t->mesh->entities[3] * pow(order + 1, 3) > FULLY_TRIED;
  const int nq = sampled ? 3 : order + 1, nodes = nq * nq * nq, stride[3] = {1, nq, nq * nq};
  double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ];
  wh_mesh_nodes(t->mesh, element, nq, xyz);
  for (int node = 0; node < nodes; node++) {
    bool used = !t->zones;
    for (int face = 0; face < 6; face++)
      used |= chosen[face] && node / stride[face / 2] % nq == face % 2 * (nq - 1);
    for (int d = 0; d < 3; d++) at[d] = xyz[d * nodes + node];
    if (used && !isfinite(wh_formula_value(t->formula, at, t->time))) return true;
  }
  return false;
}

static whorl_status try_elements(const trial *t, const char *key, const char *text) {
  int32_t first = t->mesh->count;
#pragma omp parallel for schedule(static, 64) reduction(min : first)
  for (int32_t e = 0; e < t->mesh->count; e++)
    if (e < first && fails_in(t, e, (double[3]){0})) first = e;
  double at[3];
  if (first == t->mesh->count || !fails_in(t, first, at)) return WHORL_OK;
  const whorl_status st =
      WH_CASE_FAULT(t->c, "%s: \"%.200s\" is not finite at (%g, %g, %g)", key, text, at[0], at[1], at[2]);
  if (wh_formula_uses_time(t->formula))
    wh_set_error(t->c->ctx, "%s and t = %g", whorl_last_error(t->c->ctx), t->time);
  return st;
}

static int find_name(void *user, const char *text, size_t length) {
  trial *t = user;
  snprintf(t->unknown, sizeof t->unknown, "%.*s", (int)length, text);
  if (wh_case_find_field(t->c, t->unknown) < 0 && !(t->zones && wh_normal_axis(t->unknown) >= 0)) return -1;
  t->unknown[0] = '\0';
  return 0;
}

static whorl_status refuse_name(const trial *t, const char *key, const char *text) {
  const wh_flow_settings *flow = &t->c->flow;
  wh_spelling spelling = {.word = t->unknown};
  wh_spelling_offer(&spelling, "wall_distance");
  for (int32_t n = 0; n < flow->scalar_count; n++) wh_spelling_offer(&spelling, flow->scalar[n].name);
  for (int32_t n = 0; n < flow->model_count; n++) wh_spelling_offer(&spelling, flow->model[n].field);
  for (int n = 0; n < t->c->checked.constant_count; n++)
    wh_spelling_offer(&spelling, t->c->checked.constant[n].name);
  wh_set_error(t->c->ctx, "%s: bad formula \"%.200s\": %s", key, text, whorl_last_error(t->c->ctx));
  if (wh_normal_axis(t->unknown) >= 0)
    return WH_CASE_FAULT(t->c, "%s; only a boundary has a normal", whorl_last_error(t->c->ctx));
  return WH_CASE_FAULT(t->c, "%s; the nearest known one is \"%s\"", whorl_last_error(t->c->ctx),
                       spelling.nearest);
}

/* One that sees the flow can only be tried for its names. */
static whorl_status try_formula(trial *t, const char *key, const char *text) {
  const wh_checked_case *checked = &t->c->checked;
  wh_formula *formula;
  const whorl_status compiled =
      wh_formula_compile_named(t->c->ctx, text, checked->constant, checked->constant_count,
                               (wh_formula_fields){find_name, t}, key, &formula);
  if (compiled != WHORL_OK) return *t->unknown ? refuse_name(t, key, text) : compiled;
  t->formula = formula;
  const bool passes = wh_formula_is_constant(formula) || wh_formula_inputs(formula) > 0 ||
                      (isnan(t->time) && wh_formula_uses_time(formula));
  const whorl_status st = passes ? WHORL_OK : try_elements(t, key, text);
  wh_formula_destroy(formula);
  return st;
}

/* Tries each key of the table that is a formula, also within objects. */
static whorl_status try_keys(trial *t, const char *place, json_object *entry, const wh_key *table) {
  for (const wh_key *key = table; key && key->name; key++) {
    json_object *value = wh_member(entry, key->name);
    for (int i = 0; value && i < (key->length ? wh_length(value) : 1); i++) {
      char path[256];
      snprintf(path, sizeof path, key->length ? "%.160s.%.60s[%d]" : "%.160s.%.60s", place, key->name, i);
      if (key->type == WH_FORMULA) WH_CHECK(try_formula(t, path, wh_text_at(entry, key->name, i)));
      if (key->type == WH_OBJECT)
        WH_CHECK(try_keys(t, path, key->length ? wh_item(value, i) : value, key->keys));
    }
  }
  return WHORL_OK;
}

static whorl_status try_entry(trial *t, const char *place, json_object *entry, const wh_key *const *kinds) {
  return try_keys(t, place, entry, wh_find_kind(kinds, wh_text(entry, "type"))->keys);
}

/* The end of the first step, since sin(t)/t is never asked for at 0. A restart's time is in its file. */
static double first_time(const wh_case *c) {
  if (!wh_text_is(c->checked.root, "restart_file", "")) return NAN;
  const wh_clock_settings *clock = &c->clock;
  const double step = clock->fixed_step > 0 ? clock->fixed_step : 1e-6 * (clock->end - clock->start);
  return fmin(clock->start + step, clock->end);
}

static whorl_status try_condition(trial t, const char *place, json_object *conditions, int i,
                                  const wh_key *const *kinds) {
  bool zones[WH_MAX_ZONES + 1] = {false};
  json_object *entry = wh_item(conditions, i);
  for (int32_t z = 0; z < t.mesh->zone_count; z++)
    zones[z] = wh_case_entry_of_zone(conditions, &t.mesh->zone[z]) == i;
  t.zones = zones;
  return try_entry(&t, place, entry, kinds);
}

static whorl_status try_source(trial t, const char *place, json_object *entry, const wh_key *const *kinds) {
  if (wh_member(entry, "start_time") && wh_number(entry, "start_time") >= t.time) t.time = NAN;
  return try_entry(&t, place, entry, kinds);
}

/* `owner` is the fluid or a scalar. */
static whorl_status try_owner(wh_case *c, const wh_mesh *mesh, const char *key, json_object *owner,
                              bool is_fluid) {
  const wh_key start[] = {{.name = "value", .type = WH_FORMULA, .length = is_fluid ? 3 : 0}, {0}};
  char place[128];
  snprintf(place, sizeof place, "%s.initial_condition", key);
  trial t = {c, mesh, .time = first_time(c)}, all = t;
  if (mesh->whole && wh_length(wh_member(owner, "solids")) > 0) all.mesh = mesh->whole;
  WH_CHECK(try_keys(&(trial){c, all.mesh, .time = c->clock.start}, place,
                    wh_member(owner, "initial_condition"), start));
  const wh_key properties[] = {{.name = "mu", .type = WH_FORMULA},
                               {.name = "rho", .type = WH_FORMULA},
                               {.name = "lambda", .type = WH_FORMULA},
                               {.name = "cp", .type = WH_FORMULA},
                               {0}};
  WH_CHECK(try_keys(&t, key, owner, properties));
  json_object *conditions = wh_member(owner, "boundary_conditions"),
              *sources = wh_member(owner, "source_terms");
  for (int i = 0; i < wh_length(conditions); i++) {
    snprintf(place, sizeof place, "%s.boundary_conditions[%d]", key, i);
    WH_CHECK(
        try_condition(all, place, conditions, i, is_fluid ? wh_velocity_conditions : wh_scalar_conditions));
  }
  for (int i = 0; i < wh_length(sources); i++) {
    snprintf(place, sizeof place, "%s.source_terms[%d]", key, i);
    WH_CHECK(try_source(t, place, wh_item(sources, i), is_fluid ? wh_velocity_sources : wh_scalar_sources));
  }
  return WHORL_OK;
}

whorl_status wh_case_try_formulas(wh_case *c, const wh_mesh *mesh) {
  WH_CHECK(try_owner(c, mesh, "case.fluid", wh_member(c->checked.root, "fluid"), true));
  for (int i = 0; i < c->flow.scalar_count; i++) {
    const char *key = wh_case_scalar_key(c, i);
    WH_CHECK(key ? try_owner(c, mesh, key, wh_case_scalar(c, i), false) : c->pool.status);
  }
  return WHORL_OK;
}
