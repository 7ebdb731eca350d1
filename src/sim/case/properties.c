/* Reads the properties that vary, and the gas law. */
#include "sim/case/physics.h"

#include "flow/flow.h"
#include "physics/lists.h"
#include <string.h>

static const wh_model_type property_model = {.is_written = true, .follows_fields = true};

const wh_formula *wh_case_property(wh_case *c, const char *key, json_object *owner, const char *member,
                                   double *value) {
  const bool varies = json_object_is_type(wh_member(owner, member), json_type_string);
  *value = varies ? 1 : wh_number(owner, member);
  if (!varies) return NULL;
  c->reader.key = wh_case_text(c, "%s.%s", key, member);
  return wh_case_formula(c, wh_text(owner, member));
}

whorl_status wh_case_imply_model(wh_case *c, const char *key, wh_model model) {
  if (wh_case_find_field(c, model.field) >= 0)
    return WH_CASE_FAULT(c, "%s: gives the field \"%s\", so no scalar or model may have that name", key,
                         model.field);
  c->model[c->flow.model_count++] = model;
  return WHORL_OK;
}

static json_object *gas_of(const wh_case *c) {
  return wh_member(wh_member(c->checked.root, "fluid"), "low_mach");
}

static whorl_status read_gas(wh_case *c, json_object *gas) {
  static const char key[] = "case.fluid.low_mach";
  wh_flow_settings *flow = &c->flow;
  const wh_flow_field field = wh_case_find_field(c, "temperature");
  if (field < WH_FIRST_SCALAR || field >= WH_FIRST_SCALAR + flow->scalar_count)
    return WH_CASE_FAULT(c, "%s: needs a scalar named \"temperature\"", key);
  flow->gas =
      (wh_gas_settings){wh_number(gas, "gas_constant"), wh_number(gas, "p0"), field - WH_FIRST_SCALAR};
  const wh_equation_settings *temperature = &flow->scalar[flow->gas.temperature];
  if (temperature->frozen || temperature->no_advection ||
      wh_flag(wh_member(c->checked.root, "fluid"), "freeze"))
    return WH_CASE_FAULT(
        c, "%s: the temperature must be advected, and neither it nor the velocity may be frozen", key);
  if (flow->density || flow->velocity.inertia != 1)
    return WH_CASE_FAULT(
        c, "case.fluid.rho: low_mach gives the density, as p0/(gas_constant*temperature); leave this out");
  if (flow->is_single)
    wh_warn(
        c->ctx,
        "%s: case.numerics.precision: a gas expands by differences of its absolute temperature, which single precision would lose, so the run takes double precision",
        c->path);
  flow->is_single = false;
  c->reader.key = key;
  flow->density =
      wh_reader_own_formula(&c->reader, wh_case_text(c, "p0/(%.17g*temperature)", flow->gas.gas_constant));
  WH_CHECK(c->pool.status);
  return wh_case_imply_model(c, key, (wh_model){.type = &property_model, .field = "p0"});
}

static whorl_status add_property(wh_case *c, const wh_formula *formula, const char *name) {
  if (!formula) return WHORL_OK;
  if (wh_formula_find_input(formula, name) >= 0)
    return WH_CASE_FAULT(c, "%s: the formula refers to itself, as \"%s\"", wh_formula_key(formula), name);
  return wh_case_imply_model(c, wh_formula_key(formula), (wh_model){.type = &property_model, .field = name});
}

static whorl_status refuse_own_name(wh_case *c, const wh_formula *formula, const char *name) {
  if (wh_formula_find_input(formula, name) < 0 || wh_case_find_field(c, name) >= 0) return WHORL_OK;
  return WH_CASE_FAULT(c, "%s: the formula refers to itself, as \"%s\"", wh_formula_key(formula), name);
}

whorl_status wh_case_read_fluid_fields(wh_case *c) {
  wh_flow_settings *flow = &c->flow;
  if (gas_of(c)) WH_CHECK(read_gas(c, gas_of(c)));
  for (const wh_equation_settings *s = flow->scalar; s < flow->scalar + flow->scalar_count; s++) {
    WH_CHECK(refuse_own_name(c, s->varying_conductivity, "lambda"));
    WH_CHECK(refuse_own_name(c, s->varying_capacity, "cp"));
  }
  if (wh_formula_find_input(flow->density, "mu") >= 0 && flow->velocity.varying_conductivity)
    return WH_CASE_FAULT(c, "case.fluid.rho: may not use the viscosity, which may itself use the density");
  WH_CHECK(add_property(c, flow->density, "rho"));
  return add_property(c, flow->velocity.varying_conductivity, "mu");
}

/* The weight of gas of the ambient density is left out of the pressure. In a closed domain any density
 * serves. */
whorl_status wh_case_add_gravity(wh_case *c) {
  json_object *gas = gas_of(c);
  if (!wh_member(gas, "gravity")) return WHORL_OK;
  wh_source *source = (wh_source *)c->flow.velocity.source + c->flow.velocity.source_count++;
  *source = (wh_source){.type = &wh_expression_force_source, .start_time = -INFINITY, .end_time = INFINITY};
  c->reader.key = "case.fluid.low_mach.gravity";
  const char *ambient = wh_member(gas, "ambient_density")
                            ? wh_case_text(c, "%.17g", wh_number(gas, "ambient_density"))
                            : "mean(rho)";
  for (int x = 0; x < 3 && ambient; x++) {
    const double g = wh_number_at(gas, "gravity", x);
    source->value[x] =
        wh_reader_own_formula(&c->reader, g == 0 ? "0" : wh_case_text(c, "%.17g*(1 - %s/rho)", g, ambient));
    if (x > 0 && g != 0) source->off_axis_key = c->reader.key;
  }
  return c->pool.status;
}

whorl_status wh_case_check_properties(wh_case *c, const wh_mesh *mesh) {
  const wh_equation_settings *velocity = &c->flow.velocity;
  const wh_formula *varying = c->flow.density ? c->flow.density : velocity->varying_conductivity;
  for (int32_t zone = 0; zone < mesh->zone_count; zone++) {
    const wh_condition_type *type = velocity->boundary[zone].type;
    if (type->fixes_pressure && wh_member(gas_of(c), "gravity") && !wh_member(gas_of(c), "ambient_density"))
      return WH_CASE_FAULT(
          c,
          "case.fluid.low_mach.ambient_density: gravity needs this key, since zone %s is open to the surroundings",
          wh_describe_zones(&mesh->zone[zone], 1).text);
    if (varying && type->needs_constant_fluid)
      return WH_CASE_FAULT(c, "%s: the condition %s needs a fluid whose density and viscosity are constant",
                           wh_formula_key(varying), type->key.name);
  }
  for (const wh_source *s = velocity->source; varying && s < velocity->source + velocity->source_count; s++)
    if (s->type->needs_constant_fluid)
      return WH_CASE_FAULT(
          c,
          "%s: the source %s needs a fluid whose density and viscosity are constant; give it as an expression",
          wh_formula_key(varying), s->type->key.name);
  return WHORL_OK;
}

const char *wh_case_coupling(const wh_case *c) {
  const wh_flow_settings *flow = &c->flow;
  const wh_formula *varying = flow->density ? flow->density : flow->velocity.varying_conductivity;
  for (const wh_equation_settings *s = flow->scalar; !varying && s < flow->scalar + flow->scalar_count; s++)
    varying = s->varying_conductivity ? s->varying_conductivity : s->varying_capacity;
  return wh_case_rans(c) ? "case.fluid.rans" : varying ? wh_formula_key(varying) : c->reader.sees_flow;
}

void wh_case_take_references(wh_case *c, const wh_flow *flow) {
  for (int32_t n = -1; n < c->flow.scalar_count; n++) {
    wh_equation_settings *s = n < 0 ? &c->flow.velocity : &c->scalar[n];
    const wh_references references = wh_flow_references(flow, n < 0 ? WH_FIELD_U : WH_FIRST_SCALAR + n);
    s->inertia = references.inertia;
    s->diffusivity = references.diffusivity;
    s->conductivity = references.conductivity;
  }
}
