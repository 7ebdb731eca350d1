/* Reads case.numerics and the physics of case.fluid. */
#include "sim/case/physics.h"

#include "physics/lists.h"
#include "sim/case/immersed.h"

static whorl_status read_numerics(wh_case *c, json_object *numerics) {
  wh_flow_settings *flow = &c->flow;
  flow->order = wh_integer(numerics, "polynomial_order");
  flow->time_order = wh_integer(numerics, "time_order");
  flow->is_single = wh_text_is(numerics, "precision", "single");
  flow->substep_cfl = wh_flag(numerics, "oifs") ? wh_number(numerics, "oifs_target_cfl") : 0;
  if (!wh_flag(numerics, "dealias")) return WHORL_OK;
  const int32_t points = wh_integer(numerics, "dealiased_polynomial_order");
  flow->dealias_points = points ? points : 3 * (flow->order + 1) / 2;
  if (flow->dealias_points > flow->order) return WHORL_OK;
  return WH_CASE_FAULT(
      c, "case.numerics.dealiased_polynomial_order: counts points, so order %d needs at least %d, not %d",
      flow->order, flow->order + 1, points);
}

whorl_status wh_case_read_flow(wh_case *c) {
  json_object *fluid = wh_member(c->checked.root, "fluid");
  json_object *rate = wh_member(fluid, "flow_rate_force");
  const double reynolds = wh_number(fluid, "Re");
  double mu, rho;
  const wh_formula *viscosity = wh_case_property(c, "case.fluid", fluid, "mu", &mu);
  const wh_formula *density = wh_case_property(c, "case.fluid", fluid, "rho", &rho);
  WH_CHECK(c->pool.status);
  if (reynolds > 0 && mu > 0) return WH_CASE_FAULT(c, "case.fluid: give Re or mu, not both");
  if (reynolds == 0 && mu == 0) return WH_CASE_FAULT(c, "case.fluid: the viscosity is required, as Re or mu");
  if (reynolds > 0 && (rho != 1 || density))
    return WH_CASE_FAULT(c, "case.fluid.rho: Re means a density of 1; give rho with mu");
  c->flow = (wh_flow_settings){
      .start_time = c->clock.start,
      .density = density,
      .velocity = {.inertia = rho,
                   .varying_conductivity = viscosity,
                   .diffusivity = mu > 0 ? mu / rho : 1 / reynolds,
                   .solver = wh_case_read_solver(wh_member(fluid, "velocity_solver"), 1000)},
      .pressure_solver = wh_case_read_solver(wh_member(fluid, "pressure_solver"), 800),
      .flow_rate = {.direction = wh_integer(rate, "direction"),
                    .value = wh_number(rate, "value"),
                    .is_bulk_velocity = wh_flag(rate, "use_averaged_flow")}};
  c->strict_convergence = wh_flag(fluid, "strict_convergence");
  c->allow_stabilization = wh_flag(fluid, "allow_stabilization");
  WH_CHECK(read_numerics(c, wh_member(c->checked.root, "numerics")));
  c->reader.is_plane = wh_case_asks_for_plane(c);
  WH_CHECK(wh_read_point_zones(&c->reader));
  wh_entry owner = wh_case_entry(c, "case.fluid", fluid, 3);
  WH_CHECK(wh_case_read_start(&owner, &c->flow.velocity));
  WH_CHECK(wh_case_read_conditions(&owner, wh_velocity_conditions, &wh_no_slip_condition, &c->condition));
  WH_CHECK(wh_case_read_fields(c));
  owner.scalar_count = wh_case_listed_scalars(c);
  WH_CHECK(wh_case_read_terms(c, &owner, wh_velocity_sources, &c->flow.velocity));
  WH_CHECK(wh_case_read_immersed(c));
  return wh_case_add_gravity(c);
}
