/* From names and formulas to fields. */
#include "sim/fields.h"

#include "config/spelling.h"
#include "sim/case/names.h"
#include <stdio.h>
#include <string.h>

enum { MAX_NAME = 128 };

static wh_field *by_name(wh_fields *fields, const char *name);

static wh_field *of_velocity_gradient(wh_field *const velocity[3], wh_derivation how, double scale) {
  wh_field *slope[9];
  for (int n = 0; n < 9; n++) slope[n] = wh_field_slope(velocity[n / 3], n % 3);
  return wh_field_derive(how, scale, 9, slope);
}

static wh_field *of_vorticity(wh_fields *fields, wh_derivation how, double scale) {
  wh_field *const parts[] = {by_name(fields, "vorticity_x"), by_name(fields, "vorticity_y"),
                             by_name(fields, "vorticity_z")};
  return wh_field_derive(how, scale, 3, parts);
}

enum {
  VORTICITY_X,
  VORTICITY_Y,
  VORTICITY_Z,
  VORTICITY,
  ENSTROPHY,
  SPEED,
  ENERGY,
  DISSIPATION,
  DIVERGENCE,
  LAMBDA2,
  Q,
  BUILT_IN
};
static const char *const built_in[BUILT_IN] = {"vorticity_x", "vorticity_y", "vorticity_z", "vorticity",
                                               "enstrophy",   "speed",       "energy",      "dissipation",
                                               "divergence",  "lambda2",     "q_criterion"};

/* For a unit mass. A property that is constant has its reference value. */
static wh_field *make_dissipation(wh_fields *fields, wh_field *const velocity[3]) {
  const wh_flow_settings *flow = &fields->c->flow;
  const wh_references fluid = wh_flow_references(fields->flow, WH_FIELD_U);
  const double factor = !flow->density && !flow->velocity.varying_conductivity
                            ? fluid.diffusivity
                            : (flow->velocity.varying_conductivity ? 1 : fluid.conductivity) /
                                  (flow->density ? 1 : fluid.inertia);
  wh_field *field = of_velocity_gradient(velocity, WH_STRAIN_SQUARE, 2 * factor);
  if (flow->velocity.varying_conductivity)
    field = wh_field_derive(WH_PRODUCT, 1, 2, (wh_field *[]){field, by_name(fields, "mu")});
  return flow->density
             ? wh_field_derive(WH_OVER_RADIUS, 1, 3, (wh_field *[]){field, by_name(fields, "rho"), field})
             : field;
}

static wh_field *make_built_in(wh_fields *fields, int which) {
  wh_field *const velocity[] = {by_name(fields, "u"), by_name(fields, "v"), by_name(fields, "w")};
  switch (which) {
  case VORTICITY: return of_vorticity(fields, WH_LENGTH, 1);
  case ENSTROPHY: return of_vorticity(fields, WH_SQUARE, 0.5);
  case SPEED: return wh_field_derive(WH_LENGTH, 1, 3, velocity);
  case ENERGY: return wh_field_derive(WH_SQUARE, 0.5, 3, velocity);
  case DISSIPATION: return make_dissipation(fields, velocity);
  case DIVERGENCE: return wh_field_divergence(velocity);
  case LAMBDA2: return of_velocity_gradient(velocity, WH_LAMBDA2, 1);
  case Q: return of_velocity_gradient(velocity, WH_Q_CRITERION, 1);
  default: return wh_field_curl(velocity, which);
  }
}

/* dF_dx and so on. */
static wh_field *make_derivative(wh_fields *fields, const char *name) {
  const size_t length = strlen(name);
  if (length < 5 || length > MAX_NAME || name[0] != 'd' || strncmp(name + length - 3, "_d", 2) != 0 ||
      !strchr("xyz", name[length - 1]))
    return NULL;
  char inner[MAX_NAME];
  snprintf(inner, sizeof inner, "%.*s", (int)length - 4, name + 1);
  return wh_field_part(wh_field_slope(by_name(fields, inner), name[length - 1] - 'x'), 0);
}

static wh_field *remember(wh_fields *fields, const char *name, wh_field *field) {
  char *kept = field ? wh_pool_host(&fields->pool, strlen(name) + 1, 1, "name of a field") : NULL;
  if (!kept) return NULL;
  field->name = memcpy(kept, name, strlen(name) + 1);
  field->older = fields->newest;
  return fields->newest = field;
}

static wh_field *by_name(wh_fields *fields, const char *name) {
  for (wh_field *field = fields->newest; field; field = field->older)
    if (strcmp(field->name, name) == 0) return field;
  const wh_flow_field own = wh_flow_find_field(fields->flow, name);
  if (own >= 0) return remember(fields, name, wh_field_own(fields, own));
  for (int which = 0; which < BUILT_IN; which++)
    if (strcmp(built_in[which], name) == 0) return remember(fields, name, make_built_in(fields, which));
  return remember(fields, name, make_derivative(fields, name));
}

static wh_field *normal_named(wh_fields *fields, const char *name) {
  const int axis = wh_normal_axis(name);
  if (!fields->on_faces || axis < 0) return NULL;
  if (!fields->normal[axis])
    fields->normal[axis] = wh_field_new(fields, (wh_field){.kind = WH_NORMAL_FIELD, .index = axis}, 0);
  return fields->normal[axis];
}

/* Makes the field an input of the formula `user`, after the three for the position. */
static int find_input(void *user, const char *text, size_t length) {
  wh_field *formula = user;
  char name[MAX_NAME + 1];
  snprintf(name, sizeof name, "%.*s", (int)length, text);
  wh_field *field = length <= MAX_NAME ? by_name(formula->all, name) : NULL;
  if (!field) field = normal_named(formula->all, name);
  if (!field) return -1;
  int n = 3;
  while (n < WH_MAX_INPUTS && formula->input[n] && formula->input[n] != field) n++;
  if (n < WH_MAX_INPUTS) formula->input[n] = field;
  if (n >= formula->derive.inputs) formula->derive.inputs = n + 1;
  return n - 3;
}

static whorl_status explain(wh_fields *fields, const char *key, const char *text) {
  whorl_context *ctx = fields->pool.ctx;
  if (strpbrk(text, "+-*/^()<>=, ") || wh_case_defines(fields->c, text))
    return wh_fail(ctx, WHORL_ERR_INPUT, "%s: bad formula \"%.200s\": %s", key, text, whorl_last_error(ctx));
  wh_spelling spelling = {.word = text};
  for (int n = 0; n < wh_flow_field_count(fields->flow); n++)
    wh_spelling_offer(&spelling, wh_flow_field_name(fields->flow, n));
  for (int n = 0; n < BUILT_IN; n++) wh_spelling_offer(&spelling, built_in[n]);
  for (const wh_field *field = fields->newest; field; field = field->older)
    wh_spelling_offer(&spelling, field->name);
  return wh_fail(ctx, WHORL_ERR_INPUT, "%s: there is no field \"%.80s\"; the nearest known one is \"%s\"",
                 key, text, spelling.nearest);
}

static whorl_status by_formula(wh_fields *fields, const char *key, const char *text, wh_field **out) {
  const wh_checked_case *checked = &fields->c->checked;
  wh_field like = {fields, WH_DERIVED_FIELD, .derive = {.how = WH_BY_FORMULA, .scale = 1, .inputs = 3}};
  wh_formula *formula;
  const whorl_status st =
      wh_formula_compile_with(fields->pool.ctx, text, checked->constant, checked->constant_count,
                              (wh_formula_fields){find_input, &like}, &formula);
  if (st == WHORL_ERR_INPUT && fields->pool.status == WHORL_OK) return explain(fields, key, text);
  if (st != WHORL_OK)
    return wh_fail(fields->pool.ctx, WHORL_ERR_MEMORY, "out of memory for the fields of a formula");
  for (int a = 0; a < 3 && wh_formula_uses_position(formula) && !fields->on_faces; a++)
    like.input[a] = wh_field_position(fields, a);
  like.derive.formula = wh_pool_upload(&fields->pool, formula, 1, wh_formula_bytes(formula), "formula");
  wh_formula_destroy(formula);
  if (like.derive.inputs > WH_MAX_INPUTS)
    return wh_fail(fields->pool.ctx, WHORL_ERR_INPUT, "%s: a formula may use %d fields at most", key,
                   WH_MAX_INPUTS - 3);
  *out = fields->on_faces ? wh_field_new(fields, like, 0)
                          : remember(fields, text, wh_field_new(fields, like, 1));
  return fields->pool.status;
}

whorl_status wh_fields_find(wh_fields *fields, const char *key, const char *name, wh_field **out) {
  *out = wh_case_defines(fields->c, name) ? NULL : by_name(fields, name);
  whorl_status st = fields->pool.status;
  if (!*out && st == WHORL_OK) st = by_formula(fields, key, name, out);
  return wh_agree(fields->pool.ctx, st);
}

whorl_status wh_fields_find_own(wh_fields *fields, const char *name, wh_field **out) {
  *out = by_name(fields, name);
  return wh_agree(fields->pool.ctx, fields->pool.status);
}

whorl_status wh_fields_find_on_faces(wh_fields *fields, const char *key, const char *name, wh_field **out) {
  fields->on_faces = true;
  const whorl_status st = by_formula(fields, key, name, out);
  fields->on_faces = false;
  return wh_agree(fields->pool.ctx, st);
}

whorl_status wh_fields_define(wh_fields *fields, const char *key, const char *name, wh_field **field) {
  if (!*name || wh_flow_find_field(fields->flow, name) >= 0)
    return wh_fail(fields->pool.ctx, WHORL_ERR_INPUT, "%s: \"%.80s\" is no name for a new field", key, name);
  *field = remember(fields, name, wh_field_part(*field, 0));
  return wh_agree(fields->pool.ctx, fields->pool.status);
}

const char *wh_field_name(const wh_field *field) { return field->name; }

whorl_status wh_fields_add(wh_fields *fields, const char *key, wh_field *field) {
  const int scalars = wh_flow_scalar_count(fields->flow);
  if (field->kind == WH_OWN_FIELD && field->index < WH_FIRST_SCALAR + scalars) return WHORL_OK;
  for (int n = 0; n < fields->added_count; n++) {
    if (fields->added[n] == field) return WHORL_OK;
    if (strcmp(fields->added[n]->name, field->name) == 0)
      return wh_fail(fields->pool.ctx, WHORL_ERR_INPUT,
                     "%s: the output already has a field \"%.80s\"; set computed_field", key, field->name);
  }
  if (scalars + fields->added_count >= WH_MAX_FURTHER_FIELDS)
    return wh_fail(fields->pool.ctx, WHORL_ERR_INPUT, "%s: a field file holds %d further fields at most", key,
                   WH_MAX_FURTHER_FIELDS);
  fields->added[fields->added_count++] = field;
  return WHORL_OK;
}

wh_field *wh_fields_added(const wh_fields *fields, int index) {
  return index < fields->added_count ? fields->added[index] : NULL;
}
