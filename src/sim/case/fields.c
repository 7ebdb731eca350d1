/* Reads the fields beyond velocity and pressure: scalars, and those of models. */
#include "sim/case/physics.h"

#include "base/plain_text.h"
#include "physics/lists.h"
#include "sim/case/names.h"
#include "sim/case/solids.h"
#include <math.h>
#include <string.h>

static whorl_status check_name(wh_case *c, const char *key, const char *member, const char *name) {
  if (strlen(name) > WH_MAX_NAME || !wh_is_plain_text(name))
    return WH_CASE_FAULT(c, "%s.%s: a name may have %d bytes, and no control character", key, member,
                         WH_MAX_NAME);
  if (*name && wh_case_find_field(c, name) < 0 && !wh_case_defines(c, name)) return WHORL_OK;
  return WH_CASE_FAULT(c, "%s.%s: a field needs a name of its own, not \"%.80s\"", key, member, name);
}

static whorl_status read_properties(wh_case *c, const char *key, json_object *entry,
                                    wh_equation_settings *s) {
  const double peclet = wh_number(entry, "Pe");
  double lambda, cp;
  s->varying_conductivity = wh_case_property(c, key, entry, "lambda", &lambda);
  s->varying_capacity = wh_case_property(c, key, entry, "cp", &cp);
  WH_CHECK(c->pool.status);
  if (peclet > 0 && lambda + cp > 0)
    return WH_CASE_FAULT(c, "%s: give Pe, or lambda and cp, but not both", key);
  if (peclet + lambda == 0 && !s->frozen)
    return WH_CASE_FAULT(c, "%s: the conductivity is required, as Pe or lambda", key);
  s->conductivity = peclet > 0 ? 1 / peclet : lambda;
  s->inertia = c->flow.velocity.inertia * (cp > 0 ? cp : 1);
  s->diffusivity = s->conductivity / s->inertia;
  return WHORL_OK;
}

static whorl_status read_scalar(wh_case *c, int i, bool several, wh_equation_settings *s) {
  json_object *entry = wh_case_scalar(c, i);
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
  c->scalar_name[i] = s->name;
  wh_entry owner = wh_case_entry(c, key, entry, 1);
  owner.field = s->name;
  WH_CHECK(wh_case_read_terms(c, &owner, wh_scalar_sources, s));
  WH_CHECK(wh_case_read_start(&owner, s));
  WH_CHECK(wh_case_read_solids(&owner, s));
  return read_properties(c, key, entry, s);
}

static whorl_status read_model(wh_case *c, int i, json_object *json, wh_model *model) {
  const wh_entry entry = wh_case_entry(c, wh_case_text(c, "case.simulation_components[%d]", i), json, 1);
  model->own = wh_pool_host(&c->pool, 1, model->type->size, "model");
  WH_CHECK(c->pool.status);
  WH_CHECK(model->type->read(&entry, model));
  return check_name(c, entry.key, model->field_key, model->field);
}

static whorl_status read_models(wh_case *c) {
  json_object *list = wh_member(c->checked.root, "simulation_components");
  wh_model *models = wh_pool_host(&c->pool, wh_length(list) + WH_IMPLIED_MODELS, sizeof *models, "models");
  WH_CHECK(c->pool.status);
  c->flow.model = c->model = models;
  for (int i = 0; i < wh_length(list); i++) {
    const wh_key *kind = wh_find_kind(wh_models, wh_text(wh_item(list, i), "type"));
    if (!kind) continue;
    models[c->flow.model_count].type = (const wh_model_type *)kind;
    WH_CHECK(read_model(c, i, wh_item(list, i), &models[c->flow.model_count]));
    c->flow.model_count++;
  }
  return WHORL_OK;
}

/* Other components may change while a case stays the same, but not a model that acts. */
static whorl_status use_as_eddy(wh_case *c, const char *key, const char *member, const char *name,
                                wh_equation_settings *s) {
  if (!name) return WH_CASE_FAULT(c, "%s.%s: this key is required", key, member);
  const wh_flow_field field = wh_case_find_field(c, name);
  if (field < WH_FIRST_SCALAR)
    return WH_CASE_FAULT(c, "%s.%s: no les_model and no scalar has a field named \"%.80s\"", key, member,
                         name);
  s->eddy = name;
  if (field < WH_FIRST_SCALAR + c->flow.scalar_count) return WHORL_OK;
  const wh_model *model = &c->flow.model[field - WH_FIRST_SCALAR - c->flow.scalar_count];
  if (!model->identity) return WHORL_OK;
  const char *path = wh_case_text(c, "the %s of %s.%s", model->type->key.name, key, member);
  if (path) json_object_object_add(c->checked.identity, path, json_object_new_string(model->identity));
  return c->pool.status;
}

/* Neko 1.0 has nut_field and Pr_t in the scalar itself. Later versions read only alphat. */
static whorl_status read_plain_diffusivity(wh_case *c, const char *key, json_object *scalar,
                                           wh_equation_settings *s) {
  json_object *field = wh_member(scalar, "nut_field"), *prandtl = wh_member(scalar, "Pr_t");
  const char *name = json_object_get_boolean(field) ? json_object_get_string(field) : NULL;
  if (!name && !wh_member(scalar, "alphat") && wh_case_rans(c)) name = "nut";
  if (wh_member(scalar, "alphat") && (name || prandtl))
    wh_warn(c->ctx, "%s: %s.%s: has no effect beside alphat", c->path, key, name ? "nut_field" : "Pr_t");
  else if (prandtl && !name)
    wh_warn(c->ctx, "%s: %s.Pr_t: has no effect without nut_field", c->path, key);
  if (wh_member(scalar, "alphat") || !name) return WHORL_OK;
  if (json_object_is_type(prandtl, json_type_string))
    prandtl = wh_member(c->checked.named, json_object_get_string(prandtl));
  const double number =
      !wh_member(scalar, "Pr_t") && wh_case_rans(c) ? 0.85 : json_object_get_double(prandtl);
  if (!(number > 0 && isnormal(number)) || json_object_is_type(prandtl, json_type_boolean))
    return WH_CASE_FAULT(c, "%s.Pr_t: nut_field needs a positive number here, or the name of a constant",
                         key);
  s->eddy_share = 1 / number;
  const char *path = wh_case_text(c, "%s.nut_field or Pr_t", key),
             *value = wh_case_text(c, "%s, %.17g", name, number);
  WH_CHECK(c->pool.status);
  json_object_object_add(c->checked.identity, path, json_object_new_string(value));
  return use_as_eddy(c, key, "nut_field", name, s);
}

static whorl_status read_eddy_diffusivity(wh_case *c, int i, wh_equation_settings *s) {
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
                     wh_text(alphat, from_nut ? "nut_field" : "alphat_field"), s);
}

static whorl_status read_eddy_viscosity(wh_case *c) {
  json_object *fluid = wh_member(c->checked.root, "fluid");
  const char *name = wh_case_rans(c) ? "nut" : wh_text(fluid, "nut_field");
  c->flow.velocity.full_stress =
      wh_flag(fluid, "full_stress_formulation") || c->flow.velocity.varying_conductivity || wh_case_rans(c);
  if (!name || !*name) return WHORL_OK;
  if (!c->flow.velocity.full_stress)
    return WH_CASE_FAULT(c, "case.fluid.nut_field: a viscosity that varies requires full_stress_formulation");
  return use_as_eddy(c, "case.fluid", "nut_field", name, &c->flow.velocity);
}

whorl_status wh_case_read_fields(wh_case *c) {
  if (wh_flag(wh_member(c->checked.root, "scalar"), "enabled") &&
      wh_length(wh_member(c->checked.root, "scalars")))
    return WH_CASE_FAULT(c, "case: give scalar or scalars, not both");
  int count = 0;
  while (wh_case_scalar(c, count)) count++;
  c->flow.scalar = c->scalar = wh_pool_host(&c->pool, count, sizeof *c->scalar, "scalars");
  WH_CHECK(c->pool.status);
  const int listed = wh_case_listed_scalars(c);
  for (int i = 0; i < listed; c->flow.scalar_count = ++i)
    WH_CHECK(read_scalar(c, i, listed > 1, &c->scalar[i]));
  WH_CHECK(read_models(c));
  WH_CHECK(wh_case_read_fluid_fields(c));
  WH_CHECK(wh_case_read_rans(c));
  for (int i = 0; i < listed; i++) WH_CHECK(read_eddy_diffusivity(c, i, &c->scalar[i]));
  return read_eddy_viscosity(c);
}
