/* Reads the fields beyond velocity and pressure: scalars and eddy viscosities. */
#include "sim/case/physics.h"

#include "base/plain_text.h"
#include <math.h>
#include <string.h>

json_object *wh_case_scalar(const wh_case *c, int i) {
  json_object *single = wh_member(c->checked.root, "scalar"), *list = wh_member(c->checked.root, "scalars");
  if (wh_flag(single, "enabled")) return i == 0 ? single : NULL;
  return i < wh_length(list) ? wh_item(list, i) : NULL;
}

const char *wh_case_scalar_key(wh_case *c, int i) {
  const bool single = wh_case_scalar(c, i) == wh_member(c->checked.root, "scalar");
  return single ? "case.scalar" : wh_case_text(c, "case.scalars[%d]", i);
}

/* The number of a field among those read so far, or -1. */
static wh_flow_field find_field(const wh_flow_settings *flow, const char *name) {
  if (strlen(name) == 1 && strchr("uvwp", *name)) return WH_FIELD_U;
  for (int32_t n = 0; n < flow->scalar_count; n++)
    if (!strcmp(name, flow->scalar[n].name)) return WH_FIRST_SCALAR + n;
  for (int32_t n = 0; n < flow->eddy_count; n++)
    if (!strcmp(name, flow->eddy[n].name)) return WH_FIRST_SCALAR + flow->scalar_count + n;
  return -1;
}

static whorl_status check_name(wh_case *c, const char *key, const char *member, const char *name) {
  if (strlen(name) > WH_MAX_NAME || !wh_is_plain_text(name))
    return WH_CASE_FAULT(c, "%s.%s: a name may have %d bytes, and no control character", key, member,
                         WH_MAX_NAME);
  if (*name && find_field(&c->flow, name) < 0) return WHORL_OK;
  return WH_CASE_FAULT(c, "%s.%s: a field needs a name of its own, not \"%.80s\"", key, member, name);
}

static whorl_status read_properties(wh_case *c, const char *key, json_object *entry, wh_scalar_settings *s) {
  const double peclet = wh_number(entry, "Pe"), lambda = wh_number(entry, "lambda"),
               cp = wh_number(entry, "cp");
  if (peclet > 0 && lambda + cp > 0)
    return WH_CASE_FAULT(c, "%s: give Pe, or lambda and cp, but not both", key);
  if (peclet + lambda == 0 && !s->terms.frozen)
    return WH_CASE_FAULT(c, "%s: the conductivity is required, as Pe or lambda", key);
  s->conductivity = peclet > 0 ? 1 / peclet : lambda;
  s->capacity = c->flow.density * (cp > 0 ? cp : 1);
  return WHORL_OK;
}

static whorl_status read_scalar(wh_case *c, int i, bool several, wh_scalar_settings *s) {
  json_object *entry = wh_case_scalar(c, i), *start = wh_member(entry, "initial_condition");
  const char *key = wh_case_scalar_key(c, i),
             *member = wh_member(entry, "field_name") ? "field_name" : "name";
  s->name = wh_text(entry, member);
  if (!s->name) s->name = several ? wh_case_text(c, "s_%d", i + 1) : "s";
  WH_CHECK(c->pool.status);
  WH_CHECK(check_name(c, key, member, s->name));
  if (!wh_flag(entry, "enabled"))
    wh_warn(c->ctx, "%s: %s.enabled: has no effect in a list, as in Neko; remove the entry instead", c->path,
            key);
  s->solver = wh_case_read_solver(wh_member(entry, "solver"), 1000);
  WH_CHECK(wh_case_read_terms(c, key, entry, 1, &s->terms, &s->filter));
  WH_CHECK(wh_case_read_start(c, key, start, 1, &s->initial, &s->user_start));
  return read_properties(c, key, entry, s);
}

static const struct {
  const char *name, *key;
  double constant;
} models[] = {[WH_SMAGORINSKY] = {"smagorinsky", "c_s", 0.17},
              [WH_VREMAN] = {"vreman", "c", 0.07},
              [WH_WALE] = {"wale", "c_w", 0.55},
              [WH_SIGMA] = {"sigma", "c", 1.35}};

static whorl_status read_model(wh_case *c, const char *key, json_object *entry, wh_eddy_settings *eddy) {
  while (eddy->model <= WH_SIGMA && !wh_text_is(entry, "model", models[eddy->model].name)) eddy->model++;
  if (eddy->model > WH_SIGMA)
    return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED, "%s.model: Whorl does not support \"%s\" here", key,
                   wh_text(entry, "model"));
  const char *constant = models[eddy->model].key;
  for (int other = 0; other <= WH_SIGMA; other++)
    if (wh_member(entry, models[other].key) && strcmp(models[other].key, constant) != 0)
      return WH_CASE_FAULT(c, "%s.%s: the constant of %s is %s", key, models[other].key,
                           models[eddy->model].name, constant);
  eddy->constant = wh_member(entry, constant) ? wh_number(entry, constant) : models[eddy->model].constant;
  eddy->name = wh_text(entry, "nut_field");
  eddy->extrapolates = wh_flag(entry, "extrapolation");
  eddy->width = wh_text_is(entry, "delta_type", "pointwise")         ? WH_POINTWISE_WIDTH
                : wh_text_is(entry, "delta_type", "elementwise_max") ? WH_LARGEST_WIDTH
                                                                     : WH_AVERAGE_WIDTH;
  return check_name(c, key, "nut_field", eddy->name);
}

static whorl_status read_models(wh_case *c) {
  json_object *list = wh_member(c->checked.root, "simulation_components");
  wh_eddy_settings *eddy = wh_pool_host(&c->pool, wh_length(list), sizeof *eddy, "LES models");
  c->flow.eddy = eddy;
  for (int i = 0; i < wh_length(list); i++) {
    if (!wh_text_is(wh_item(list, i), "type", "les_model")) continue;
    const char *key = wh_case_text(c, "case.simulation_components[%d]", i);
    WH_CHECK(c->pool.status);
    WH_CHECK(read_model(c, key, wh_item(list, i), &eddy[c->flow.eddy_count]));
    c->flow.eddy_count++;
  }
  return c->pool.status;
}

/* Other components may change while a case stays the same, but not a model that acts. */
static whorl_status use_as_eddy(wh_case *c, const char *key, const char *member, const char *name,
                                wh_flow_field *field) {
  if (!name) return WH_CASE_FAULT(c, "%s.%s: this key is required", key, member);
  *field = find_field(&c->flow, name);
  if (*field < WH_FIRST_SCALAR)
    return WH_CASE_FAULT(c, "%s.%s: no les_model and no scalar has a field named \"%.80s\"", key, member,
                         name);
  if (*field < WH_FIRST_SCALAR + c->flow.scalar_count) return WHORL_OK;
  const wh_eddy_settings *eddy = &c->flow.eddy[*field - WH_FIRST_SCALAR - c->flow.scalar_count];
  const char *path = wh_case_text(c, "the les_model of %s.%s", key, member);
  const char *value = wh_case_text(c, "%s, constant %.15g, width %d, extrapolation %d",
                                   models[eddy->model].name, eddy->constant, eddy->width, eddy->extrapolates);
  if (value) json_object_object_add(c->checked.identity, path, json_object_new_string(value));
  return c->pool.status;
}

/* Neko 1.0 has nut_field and Pr_t in the scalar itself. Later versions read only alphat. */
static whorl_status read_plain_diffusivity(wh_case *c, const char *key, json_object *scalar,
                                           wh_scalar_settings *s) {
  json_object *field = wh_member(scalar, "nut_field"), *prandtl = wh_member(scalar, "Pr_t");
  const char *name = json_object_get_boolean(field) ? json_object_get_string(field) : NULL;
  if (wh_member(scalar, "alphat") && (name || prandtl))
    wh_warn(c->ctx, "%s: %s.%s: has no effect beside alphat", c->path, key, name ? "nut_field" : "Pr_t");
  else if (prandtl && !name)
    wh_warn(c->ctx, "%s: %s.Pr_t: has no effect without nut_field", c->path, key);
  if (wh_member(scalar, "alphat") || !name) return WHORL_OK;
  if (json_object_is_type(prandtl, json_type_string))
    prandtl = wh_member(c->checked.named, json_object_get_string(prandtl));
  const double number = json_object_get_double(prandtl);
  if (!(number > 0 && isnormal(number)) || json_object_is_type(prandtl, json_type_boolean))
    return WH_CASE_FAULT(c, "%s.Pr_t: nut_field needs a positive number here, or the name of a constant",
                         key);
  s->eddy_share = 1 / number;
  const char *path = wh_case_text(c, "%s.nut_field or Pr_t", key),
             *value = wh_case_text(c, "%s, %.17g", name, number);
  WH_CHECK(c->pool.status);
  json_object_object_add(c->checked.identity, path, json_object_new_string(value));
  return use_as_eddy(c, key, "nut_field", name, &s->eddy_field);
}

static whorl_status read_eddy_diffusivity(wh_case *c, int i, wh_scalar_settings *s) {
  json_object *alphat = wh_member(wh_case_scalar(c, i), "alphat");
  const char *key = wh_case_scalar_key(c, i);
  if (!key) return c->pool.status;
  WH_CHECK(read_plain_diffusivity(c, key, wh_case_scalar(c, i), s));
  if (!alphat) return WHORL_OK;
  const bool from_nut = wh_flag(alphat, "nut_dependency");
  if (from_nut && !wh_member(alphat, "Pr_t"))
    return WH_CASE_FAULT(c, "%s.alphat.Pr_t: this key is required", key);
  s->eddy_share = from_nut ? 1 / wh_number(alphat, "Pr_t") : 1;
  return use_as_eddy(c, key, from_nut ? "alphat.nut_field" : "alphat.alphat_field",
                     wh_text(alphat, from_nut ? "nut_field" : "alphat_field"), &s->eddy_field);
}

static whorl_status read_eddy_viscosity(wh_case *c) {
  json_object *fluid = wh_member(c->checked.root, "fluid");
  const char *name = wh_text(fluid, "nut_field");
  c->flow.full_stress = wh_flag(fluid, "full_stress_formulation");
  if (!name || !*name) return WHORL_OK;
  if (!c->flow.full_stress)
    return WH_CASE_FAULT(c, "case.fluid.nut_field: a viscosity that varies requires full_stress_formulation");
  return use_as_eddy(c, "case.fluid", "nut_field", name, &c->flow.eddy_field);
}

whorl_status wh_case_read_fields(wh_case *c) {
  if (wh_flag(wh_member(c->checked.root, "scalar"), "enabled") &&
      wh_length(wh_member(c->checked.root, "scalars")))
    return WH_CASE_FAULT(c, "case: give scalar or scalars, not both");
  int count = 0;
  while (wh_case_scalar(c, count)) count++;
  c->flow.scalar = c->scalar = wh_pool_host(&c->pool, count, sizeof *c->scalar, "scalars");
  WH_CHECK(c->pool.status);
  for (int i = 0; i < count; c->flow.scalar_count = ++i)
    WH_CHECK(read_scalar(c, i, count > 1, &c->scalar[i]));
  WH_CHECK(read_models(c));
  for (int i = 0; i < count; i++) WH_CHECK(read_eddy_diffusivity(c, i, &c->scalar[i]));
  return read_eddy_viscosity(c);
}

static wh_scalar_boundary read_condition(wh_case *c, const char *key, json_object *entry, int index) {
  const bool flux = wh_text_is(entry, "type", "neumann");
  const char *text = wh_text(entry, flux ? "flux" : "value");
  if (!text) wh_case_need_callback(c, WH_FOR_BOUNDARY, key, entry);
  return (wh_scalar_boundary){flux ? WH_GIVEN_FLUX : WH_GIVEN_VALUE, text ? wh_case_formula(c, text) : NULL,
                              index};
}

whorl_status wh_case_bind_scalars(wh_case *c, const wh_mesh *mesh) {
  for (int i = 0; i < c->flow.scalar_count; i++) {
    json_object *list = wh_member(wh_case_scalar(c, i), "boundary_conditions");
    wh_scalar_boundary *of_zone =
        wh_pool_host(&c->pool, mesh->zone_count, sizeof *of_zone, "scalar boundaries");
    const char *owner = wh_case_scalar_key(c, i);
    c->scalar[i].boundary = of_zone;
    WH_CHECK(c->pool.status);
    WH_CHECK(wh_case_check_picks(c, mesh, list, owner));
    for (int j = 0; j < wh_length(list); j++) {
      const char *key = wh_case_text(c, "%s.boundary_conditions[%d]", owner, j);
      WH_CHECK(c->pool.status);
      const wh_scalar_boundary condition = read_condition(c, key, wh_item(list, j), j);
      for (int32_t z = 0; z < mesh->zone_count; z++)
        if (wh_case_entry_of_zone(list, &mesh->zone[z]) == j) of_zone[z] = condition;
    }
  }
  return c->pool.status;
}
