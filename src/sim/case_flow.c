/* Reads case.numerics and the physics of case.fluid. Every given velocity becomes three formulas. */
#include "sim/case.h"

#include <math.h>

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

static wh_solver_settings read_solver(json_object *solver, int32_t max_iterations) {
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
  if (directions > 1)
    return WH_CASE_FAULT(c, "case.fluid.%s.freestream_velocity: must lie along one axis", key);
  return c->pool.status;
}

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
                      {"blasius_profile", WH_GIVEN_VELOCITY, 11}};

static whorl_status read_conditions(wh_case *c, json_object *list) {
  c->condition = wh_pool_host(&c->pool, wh_length(list), sizeof *c->condition, "boundary conditions");
  WH_CHECK(c->pool.status);
  for (int i = 0; i < wh_length(list); i++) {
    json_object *entry = wh_item(list, i);
    wh_condition *condition = &c->condition[i];
    for (size_t t = 0; t < sizeof boundary_types / sizeof *boundary_types; t++)
      if (wh_text_is(entry, "type", boundary_types[t].type))
        *condition = (wh_condition){{.kind = boundary_types[t].kind, .priority = i}, boundary_types[t].code};
    condition->boundary.dong_width = wh_number(entry, "velocity_scale") * wh_number(entry, "delta");
    if (condition->boundary.kind == WH_GIVEN_VELOCITY)
      WH_CHECK(read_velocity(c, entry, wh_case_text(c, "boundary_conditions[%d]", i),
                             condition->boundary.velocity));
  }
  return WHORL_OK;
}

static whorl_status read_filter(wh_case *c, json_object *sources) {
  if (wh_length(sources) == 0) return WHORL_OK;
  if (wh_length(sources) > 1)
    return WH_CASE_FAULT(c, "case.fluid.source_terms[1]: there can be only one hpfrt filter");
  json_object *filter = wh_item(sources, 0);
  c->flow.filter.modes = wh_integer(filter, "filter_modes");
  c->flow.filter.weight = wh_number(filter, "filter_weight");
  c->flow.filter.start_time = wh_number(filter, "start_time");
  c->flow.filter.end_time = wh_member(filter, "end_time") ? wh_number(filter, "end_time") : INFINITY;
  if (c->flow.filter.modes < c->flow.order) return WHORL_OK;
  return WH_CASE_FAULT(c, "case.fluid.source_terms[0].filter_modes: must be below the polynomial order, %d",
                       c->flow.order);
}

whorl_status wh_case_read_flow(wh_case *c) {
  json_object *fluid = wh_member(c->checked.root, "fluid");
  json_object *start = wh_member(fluid, "initial_condition"), *rate = wh_member(fluid, "flow_rate_force");
  const double reynolds = wh_number(fluid, "Re"), mu = wh_number(fluid, "mu");
  if (reynolds > 0 && mu > 0) return WH_CASE_FAULT(c, "case.fluid: give Re or mu, not both");
  if (reynolds == 0 && mu == 0) return WH_CASE_FAULT(c, "case.fluid: the viscosity is required, as Re or mu");
  c->flow = (wh_flow_settings){.viscosity = mu > 0 ? mu : 1 / reynolds,
                               .start_time = c->clock.start,
                               .flow_rate = {wh_integer(rate, "direction"), wh_number(rate, "value"),
                                             wh_flag(rate, "use_averaged_flow")},
                               .velocity_solver = read_solver(wh_member(fluid, "velocity_solver"), 1000),
                               .pressure_solver = read_solver(wh_member(fluid, "pressure_solver"), 800)};
  c->strict_convergence = wh_flag(fluid, "strict_convergence");
  c->allow_stabilization = wh_flag(fluid, "allow_stabilization");
  WH_CHECK(read_numerics(c, wh_member(c->checked.root, "numerics")));
  if (start && !wh_text_is(start, "type", "field"))
    WH_CHECK(read_velocity(c, start, "initial_condition", c->flow.initial));
  WH_CHECK(read_conditions(c, wh_member(fluid, "boundary_conditions")));
  return read_filter(c, wh_member(fluid, "source_terms"));
}
