/* Reads case.numerics and the physics of case.fluid. Every given velocity becomes three formulas. */
#include "sim/case/physics.h"

#include <math.h>
#include <string.h>

static whorl_status read_numerics(wh_case *c, json_object *numerics) {
  wh_flow_settings *flow = &c->flow;
  flow->order = wh_integer(numerics, "polynomial_order");
  flow->time_order = wh_integer(numerics, "time_order");
  flow->substep_cfl = wh_flag(numerics, "oifs") ? wh_number(numerics, "oifs_target_cfl") : 0;
  if (!wh_flag(numerics, "dealias")) return WHORL_OK;
  const int32_t points = wh_integer(numerics, "dealiased_polynomial_order");
  flow->dealias_points = points ? points : 3 * (flow->order + 1) / 2;
  if (flow->dealias_points > flow->order) return WHORL_OK;
  return WH_CASE_FAULT(
      c, "case.numerics.dealiased_polynomial_order: counts points, so order %d needs at least %d, not %d",
      flow->order, flow->order + 1, points);
}

wh_solver_settings wh_case_read_solver(json_object *solver, int32_t max_iterations) {
  return (wh_solver_settings){
      .absolute_tolerance = wh_number(solver, "absolute_tolerance"),
      .weighted_tolerance = wh_number(solver, "weighted_tolerance"),
      .max_iterations =
          wh_member(solver, "max_iterations") ? wh_integer(solver, "max_iterations") : max_iterations,
      .projection_size =
          wh_member(solver, "projection_space_size") ? wh_integer(solver, "projection_space_size") : -1,
      .projection_hold = wh_integer(solver, "projection_hold_steps"),
      .iterative = wh_text_is(solver, "type", "iterative")};
}

/* u/U in a boundary layer of thickness `delta`, as a formula in the coordinate `across`. */
static const char *blasius_shape(wh_case *c, json_object *entry, char across) {
  const double delta = wh_number(entry, "delta");
  if (wh_text_is(entry, "approximation", "tanh")) /* the fit of Savas (2012) */
    return wh_case_text(c, "tanh((0.33245*5.075*max(%c, 0)/%.17g)^(5/3))^(3/5)", across, delta);
  const char *e = wh_case_text(c, "min(%c/%.17g, 1)", across, delta);
  if (!e || wh_text_is(entry, "approximation", "linear")) return e;
  if (wh_text_is(entry, "approximation", "quadratic")) return wh_case_text(c, "2*%s - %s^2", e, e);
  if (wh_text_is(entry, "approximation", "cubic")) return wh_case_text(c, "1.5*%s - 0.5*%s^3", e, e);
  if (wh_text_is(entry, "approximation", "quartic")) return wh_case_text(c, "2*%s - 2*%s^3 + %s^4", e, e, e);
  return wh_case_text(c, "sin(%.17g*%s)", M_PI / 2, e);
}

/* From "value", or from the keys of a Blasius profile, in which u varies with z, v with x and w with y. */
static whorl_status read_velocity(wh_case *c, json_object *entry, const char *key,
                                  const wh_formula *velocity[3]) {
  json_object *freestream = wh_member(entry, "freestream_velocity");
  int directions = 0;
  for (int i = 0; i < 3; i++) {
    const char *text = freestream ? "0" : json_object_get_string(wh_item(wh_member(entry, "value"), i));
    const double speed = freestream ? json_object_get_double(wh_item(freestream, i)) : 0;
    const char *shape = speed != 0 ? blasius_shape(c, entry, "zxy"[i]) : NULL;
    if (shape) text = wh_case_text(c, "%.17g*(%s)", speed, shape);
    velocity[i] = wh_case_formula(c, text);
    directions += speed != 0;
  }
  if (directions > 1) return WH_CASE_FAULT(c, "%s.freestream_velocity: must lie along one axis", key);
  return c->pool.status;
}

void wh_case_need_callback(wh_case *c, wh_callback_use use, const char *key, json_object *entry) {
  static const char *const names[] = {"start", "boundary", "source"};
  if (!c->needs[use])
    c->needs[use] = wh_case_text(
        c,
        "%s.type: Whorl does not support \"%s\" here, unless a program runs the case and gives the %s callback",
        key, wh_text(entry, "type"), names[use]);
}

whorl_status wh_case_read_start(wh_case *c, const char *key, json_object *start, int fields,
                                const wh_formula **formula, bool *by_user) {
  const char *place = wh_case_text(c, "%s.initial_condition", key), *zone = wh_text(start, "zone_name");
  WH_CHECK(c->pool.status);
  *by_user = wh_text_is(start, "type", "user");
  if (*by_user) wh_case_need_callback(c, WH_FOR_START, place, start);
  if (zone) WH_CHECK(wh_case_point_zone(c, place, zone, &zone));
  for (int i = 0; i < fields && (zone || wh_member(start, "value")); i++)
    formula[i] =
        wh_case_formula(c, zone ? wh_case_text(c, "if(%s, %s, %s)", zone, wh_text_at(start, "zone_value", i),
                                               wh_text_at(start, "base_value", i))
                                : wh_text_at(start, "value", i));
  return c->pool.status;
}

enum { GIVEN_PRESSURE = 8 };

static const struct {
  const char *type;
  wh_boundary_kind kind;
  int code;
} boundary_types[] = {{"no_slip", WH_NO_SLIP, 1},
                      {"velocity_value", WH_GIVEN_VELOCITY, 2},
                      {"outflow", WH_OUTFLOW, 3},
                      {"outflow+dong", WH_OUTFLOW, 3},
                      {"normal_outflow", WH_NORMAL_OUTFLOW, 3},
                      {"normal_outflow+dong", WH_NORMAL_OUTFLOW, 3},
                      {"symmetry", WH_SYMMETRY, 4},
                      {"expression_velocity", WH_GIVEN_VELOCITY, 7},
                      {"user_velocity", WH_GIVEN_VELOCITY, 7},
                      {"expression_pressure", WH_OUTFLOW, GIVEN_PRESSURE},
                      {"user_pressure", WH_OUTFLOW, GIVEN_PRESSURE},
                      {"outflow+user", WH_OUTFLOW, GIVEN_PRESSURE},
                      {"normal_outflow+user", WH_NORMAL_OUTFLOW, GIVEN_PRESSURE},
                      {"shear_stress", WH_SHEAR_STRESS, 9},
                      {"wall_model", WH_WALL_MODEL, 10},
                      {"blasius_profile", WH_GIVEN_VELOCITY, 11}};

static whorl_status read_wall_model(wh_case *c, json_object *entry, const char *key, wh_boundary *wall) {
  const bool rough = wh_text_is(entry, "model", "rough_log_law");
  wall->sample = wh_integer(entry, "h_index");
  wall->law =
      (wh_wall_law){wh_number(entry, "kappa"), wh_member(entry, "B") || rough ? wh_number(entry, "B") : 5.2,
                    wh_number(entry, "z0")};
  if (rough != (wall->law.roughness > 0))
    return WH_CASE_FAULT(c, "%s.z0: rough_log_law requires this key, and spalding has no use for it", key);
  if (wall->sample > c->flow.order)
    return WH_CASE_FAULT(c, "%s.h_index: may not exceed the polynomial order, %d", key, c->flow.order);
  return WHORL_OK;
}

static whorl_status read_boundary_values(wh_case *c, json_object *entry, const char *key, wh_boundary *b) {
  if (strstr(wh_text(entry, "type"), "user"))
    wh_case_need_callback(c, WH_FOR_BOUNDARY, key, entry);
  else if (b->kind == WH_GIVEN_VELOCITY || b->kind == WH_SHEAR_STRESS)
    return read_velocity(c, entry, key, b->kind == WH_SHEAR_STRESS ? b->traction : b->velocity);
  else if (b->kind == WH_WALL_MODEL)
    return read_wall_model(c, entry, key, b);
  else if (b->gives_pressure)
    b->pressure = wh_case_formula(c, wh_text(entry, "value"));
  return c->pool.status;
}

static whorl_status read_conditions(wh_case *c, json_object *list) {
  c->condition = wh_pool_host(&c->pool, wh_length(list) + 1, sizeof *c->condition, "boundary conditions");
  WH_CHECK(c->pool.status);
  c->condition[wh_length(list)] = (wh_condition){{.kind = WH_NO_SLIP, .priority = wh_length(list)}, 1};
  for (int i = 0; i < wh_length(list); i++) {
    json_object *entry = wh_item(list, i);
    wh_condition *condition = &c->condition[i];
    for (size_t t = 0; t < sizeof boundary_types / sizeof *boundary_types; t++)
      if (wh_text_is(entry, "type", boundary_types[t].type))
        *condition = (wh_condition){{.kind = boundary_types[t].kind, .priority = i}, boundary_types[t].code};
    condition->boundary.dong_width = wh_number(entry, "velocity_scale") * wh_number(entry, "delta");
    condition->boundary.gives_pressure = condition->code == GIVEN_PRESSURE;
    const char *key = wh_case_text(c, "case.fluid.boundary_conditions[%d]", i);
    WH_CHECK(c->pool.status);
    WH_CHECK(read_boundary_values(c, entry, key, &condition->boundary));
  }
  return WHORL_OK;
}

whorl_status wh_case_read_flow(wh_case *c) {
  json_object *fluid = wh_member(c->checked.root, "fluid");
  json_object *start = wh_member(fluid, "initial_condition"), *rate = wh_member(fluid, "flow_rate_force");
  const double reynolds = wh_number(fluid, "Re"), mu = wh_number(fluid, "mu"), rho = wh_number(fluid, "rho");
  if (reynolds > 0 && mu > 0) return WH_CASE_FAULT(c, "case.fluid: give Re or mu, not both");
  if (reynolds == 0 && mu == 0) return WH_CASE_FAULT(c, "case.fluid: the viscosity is required, as Re or mu");
  if (reynolds > 0 && rho != 1)
    return WH_CASE_FAULT(c, "case.fluid.rho: Re means a density of 1; give rho with mu");
  c->flow =
      (wh_flow_settings){.viscosity = mu > 0 ? mu / rho : 1 / reynolds,
                         .density = rho,
                         .start_time = c->clock.start,
                         .flow_rate = {wh_integer(rate, "direction"), wh_number(rate, "value"),
                                       wh_flag(rate, "use_averaged_flow")},
                         .velocity_solver = wh_case_read_solver(wh_member(fluid, "velocity_solver"), 1000),
                         .pressure_solver = wh_case_read_solver(wh_member(fluid, "pressure_solver"), 800)};
  c->strict_convergence = wh_flag(fluid, "strict_convergence");
  c->allow_stabilization = wh_flag(fluid, "allow_stabilization");
  WH_CHECK(read_numerics(c, wh_member(c->checked.root, "numerics")));
  WH_CHECK(wh_case_check_point_zones(c));
  if (wh_text_is(start, "type", "blasius"))
    WH_CHECK(read_velocity(c, start, "case.fluid.initial_condition", c->flow.initial));
  else
    WH_CHECK(wh_case_read_start(c, "case.fluid", start, 3, c->flow.initial, &c->flow.user_start));
  WH_CHECK(read_conditions(c, wh_member(fluid, "boundary_conditions")));
  WH_CHECK(wh_case_read_fields(c));
  return wh_case_read_terms(c, "case.fluid", fluid, 3, &c->flow.terms, &c->flow.filter);
}
