/* Each boundary condition, the loads, the flow rate and the filter, against exact solutions. */
#include "flow/problem.h"

#include <stdlib.h>

/* Between walls at y = -1 and 1, with p = 0 at x = 3. */
static problem poiseuille(const wh_condition_type *exit, bool iterative) {
  problem p = {.source.box = {{0, -1, 0}, {3, 1, 1}, {3, 2, 1}, {false, false, false}},
               .exact = {"1 - y^2", "0", "0", "0.2*(3 - x)"},
               .kind = {0, &wh_expression_velocity_condition, exit, &wh_no_slip_condition,
                        &wh_no_slip_condition, &wh_symmetry_condition, &wh_symmetry_condition},
               .settings = tight_settings(5, 0.1)};
  p.settings.pressure_solver.iterative = p.settings.velocity.solver.iterative = iterative;
  return p;
}

static wh_load load_on(const run *r, int32_t label, const double centre[3]) {
  wh_load load = {0};
  for (int32_t zone = 0; zone < r->mesh->zone_count; zone++)
    if (r->mesh->zone[zone].label == label) REQUIRE_OK(r->ctx, wh_flow_load(r->flow, zone, centre, &load));
  return load;
}

static void a_channel_keeps_its_parabola_and_has_the_right_loads(void **state) {
  for (int variant = 0; variant < 4; variant++) {
    const problem p =
        poiseuille(variant % 2 ? &wh_outflow_condition : &wh_normal_outflow_condition, variant / 2);
    run r = start(*state, &p);
    advance(&r, 0.01, 4);
    REQUIRE(velocity_error(&r) < 1e-10 && pressure_error(&r, false) < 1e-9);
    const wh_load top = load_on(&r, 4, (double[]){3, 0, 0.5});
    REQUIRE_NEAR(top.viscous_force[0], 0.6, 1e-9);
    REQUIRE_NEAR(top.pressure_force[1], 0.9, 1e-9);
    REQUIRE_NEAR(top.viscous_torque[2], -0.6, 1e-9);
    REQUIRE_NEAR(top.pressure_torque[2], -1.8, 1e-9);
    finish(&r);
  }
}

static void normal_outflow_keeps_the_tangential_velocity(void **state) {
  problem p = poiseuille(&wh_normal_outflow_condition, true);
  p.source.box.periodic[1] = true;
  p.exact[0] = "1", p.exact[1] = "0.5", p.exact[3] = "0";
  run r = start(*state, &p);
  advance(&r, 0.01, 4);
  REQUIRE(velocity_error(&r) < 1e-10 && pressure_error(&r, false) < 1e-9);
  finish(&r);
}

static void backflow_gets_dongs_pressure(void **state) {
  problem p = poiseuille(&wh_outflow_condition, true);
  p.source.box.periodic[1] = true;
  p.dong_width = 4;
  p.exact[0] = "-2", p.exact[3] = "-(1 - tanh(-2/4))";
  run r = start(*state, &p);
  advance(&r, 0.01, 3);
  REQUIRE(velocity_error(&r) < 1e-10 && pressure_error(&r, false) < 1e-9);
  finish(&r);
}

static void no_slip_holds_where_it_meets_a_moving_lid(void **state) {
  problem p = poiseuille(&wh_no_slip_condition, true);
  p.kind[1] = &wh_no_slip_condition, p.kind[4] = &wh_expression_velocity_condition;
  p.exact[0] = "1", p.start[0] = "0";
  run r = start(*state, &p);
  advance(&r, 0.01, 2);
  double *u = field_of(&r, WH_FIELD_U), xyz[3][216];
  for (int32_t e = 0; e < r.mesh->count; e++) {
    wh_mesh_nodes(r.mesh, e, 6, xyz[0]);
    for (int n = 0; n < 216; n++)
      if (xyz[1][n] > 1 - 1e-9) REQUIRE(u[216 * e + n] == (fabs(xyz[0][n] - 1.5) < 1.5 - 1e-9));
  }
  free(u);
  finish(&r);
}

/* Turned by the matrix [2 -1 2; 2 2 -1; -1 2 2] / 3, whose transpose gives the box's own coordinates. */
#define A "((2*x + 2*y - z)/3)"
#define B "((2*y + 2*z - x)/3)"
#define U "sin(" A ")*cos(" B ")*exp(-0.02*t)"
#define V "(-cos(" A ")*sin(" B ")*exp(-0.02*t))"

static void turn(problem *p) {
  p->map[0] = "(2*x - y + 2*z)/3", p->map[1] = "(2*x + 2*y - z)/3", p->map[2] = "(2*y + 2*z - x)/3";
}

static void symmetry_holds_on_planes_of_any_slope(void **state) {
  problem p = {.source.box = {{0, 0, 0}, {M_PI, M_PI, 1}, {2, 2, 1}, {false, false, false}},
               .exact = {"(2*" U " - " V ")/3", "(2*" U " + 2*" V ")/3", "(2*" V " - " U ")/3",
                         "(cos(2*" A ") + cos(2*" B "))/4*exp(-0.04*t)"},
               .settings = tight_settings(9, 0.01)};
  for (int label = 1; label <= 6; label++) p.kind[label] = &wh_symmetry_condition;
  turn(&p);
  run r = start(*state, &p);
  advance(&r, 0.002, 6);
  REQUIRE(velocity_error(&r) < 1e-7 && pressure_error(&r, false) < 1e-6);
  finish(&r);
}

static void a_turned_duct_keeps_a_uniform_flow(void **state) {
  problem p = poiseuille(&wh_normal_outflow_condition, true);
  p.kind[3] = p.kind[4] = &wh_symmetry_condition;
  p.exact[0] = p.exact[1] = "2/3", p.exact[2] = "-1/3", p.exact[3] = "0";
  turn(&p);
  run r = start(*state, &p);
  advance(&r, 0.01, 4);
  REQUIRE(velocity_error(&r) < 1e-10 && pressure_error(&r, false) < 1e-9);
  finish(&r);
}

/* The inner cylinder turns, and u_theta = (1/r - r) / 3. Both sides of the extruded mesh must be curved. */
static void couette_flow_in_a_flat_annulus_has_the_right_torque(void **state) {
  test_mesh made = test_annulus(2, 0.5, 1, 2, 8, 1, 'C');
  test_rotate_randomly(&made, 5);
  const problem p = {.made = &made,
                     .exact = {"-y*(1/(x^2 + y^2) - 1)/3", "x*(1/(x^2 + y^2) - 1)/3", "0"},
                     .kind = {0, &wh_expression_velocity_condition, &wh_no_slip_condition},
                     .settings = tight_settings(7, 0.1)};
  run r = start(*state, &p);
  advance(&r, 0.005, 4);
  REQUIRE(velocity_error(&r) < 1e-6);
  REQUIRE_NEAR(load_on(&r, 2, (double[]){0, 0, 0}).viscous_torque[2], 4 * M_PI * 0.1 / 3, 1e-6);
  finish(&r);
  test_free_mesh(&made);
}

static void a_fixed_flow_rate_leads_to_the_parabola(void **state) {
  test_is_long();
  for (int is_bulk = 0; is_bulk < 2; is_bulk++) {
    problem p = poiseuille(&wh_outflow_condition, is_bulk);
    p.source.box.periodic[0] = true;
    p.start[0] = "0";
    p.settings.velocity.diffusivity = 10;
    p.settings.flow_rate.direction = 1;
    p.settings.flow_rate.is_bulk_velocity = is_bulk;
    p.settings.flow_rate.value = is_bulk ? 2.0 / 3 : 4.0 / 3;
    run r = start(*state, &p);
    advance(&r, 0.004, 40);
    REQUIRE(velocity_error(&r) < 1e-8);
    finish(&r);
  }
}

static void a_flow_rate_through_a_wall_is_refused(void **state) {
  problem p = poiseuille(&wh_outflow_condition, true);
  p.source.box.periodic[0] = true;
  p.settings.flow_rate.direction = 2;
  p.settings.flow_rate.value = 1;
  run r = start(*state, &p);
  REQUIRE_ERROR(r.ctx, wh_flow_step(r.flow, 0.01, 0.01), WHORL_ERR_INPUT, "along y");
  finish(&r);
}

/* Of two filtered modes the higher decays at the filter's weight and the lower at a quarter of it. */
static void the_filter_damps_only_the_highest_modes(void **state) {
  problem p = {.source.box = {{0, -1, 0}, {1, 1, 1}, {1, 1, 1}, {true, false, true}},
               .exact = {"y^2 + (5*y^3 - 3*y)/2*exp(-2*t) + (35*y^4 - 30*y^2 + 3)/8*exp(-8*t)", "0", "0"},
               .kind = {[3] = &wh_symmetry_condition, [4] = &wh_symmetry_condition},
               .settings = tight_settings(4, 1e-12)};
  p.settings.velocity.filter.modes = 2;
  p.settings.velocity.filter.weight = 8;
  p.settings.velocity.filter.end_time = 1;
  run r = start(*state, &p);
  advance(&r, 1e-4, 50);
  REQUIRE(velocity_error(&r) < 1e-6);
  finish(&r);
}

/* The pressure's right-hand side is then only rounding, and much of that is a constant. */
static void a_flow_that_needs_no_pressure_gets_none(void **state) {
  problem p = {.source.box = {{0, 0, 0}, {1, 2 * M_PI, 1}, {1, 3, 1}, {true, true, true}},
               .exact = {"0.5*sin(y)*exp(-0.01*t)", "0", "0", "0"},
               .settings = tight_settings(7, 0.01)};
  p.settings.pressure_solver.weighted_tolerance = 0;
  run r = start(*state, &p);
  advance(&r, 0.25, 1);
  REQUIRE(velocity_error(&r) < 1e-5 && pressure_error(&r, false) < 1e-12);
  finish(&r);
}

static void long_steps_are_stable_at_high_viscosity(void **state) {
  test_is_long();
  for (int time_order = 2; time_order <= 3; time_order++) {
    problem p = poiseuille(&wh_outflow_condition, false);
    p.start[0] = p.start[1] = p.start[2] = "0";
    p.settings.velocity.diffusivity = 100;
    p.settings.time_order = time_order;
    run r = start(*state, &p);
    advance(&r, 0.02, 100);
    REQUIRE(velocity_error(&r) < 1e-4);
    finish(&r);
  }
}

static void substeps_are_stable_at_an_inflow(void **state) {
  problem p = poiseuille(&wh_outflow_condition, false);
  p.settings.velocity.diffusivity = 0.002;
  p.settings.substep_cfl = 1.9;
  run r = start(*state, &p);
  advance(&r, 0.3, 30); /* a CFL number of 2.5 */
  REQUIRE(velocity_error(&r) < 1e-7);
  finish(&r);
}

static void a_sudden_start_is_solved_well_on_thin_elements(void **state) {
  test_is_long();
  problem p = {.source.box = {{0, 0, 0}, {1, 1, 1}, {6, 6, 1}, {false, false, true}},
               .map = {"(1 + tanh(14*x - 7)/tanh(7))/2", "(1 + tanh(14*y - 7)/tanh(7))/2", "z"},
               .exact = {"16*x^2*(1 - x)^2", "0", "0", "0"},
               .start = {"0", "0", "0"},
               .kind = {0, &wh_no_slip_condition, &wh_no_slip_condition, &wh_no_slip_condition,
                        &wh_expression_velocity_condition},
               .settings = tight_settings(5, 0.01)};
  p.settings.pressure_solver = (wh_solver_settings){.max_iterations = 400};
  double energy[2];
  for (int tight = 0; tight < 2; tight++) {
    p.settings.velocity.solver.weighted_tolerance = tight * 1e-7;
    run r = start(*state, &p);
    advance(&r, 0.005, 4);
    energy[tight] = wh_flow_now(r.flow)->energy;
    finish(&r);
  }
  REQUIRE_NEAR(energy[0], energy[1], 1e-3 * energy[1]);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_channel_keeps_its_parabola_and_has_the_right_loads),
      cmocka_unit_test(normal_outflow_keeps_the_tangential_velocity),
      cmocka_unit_test(backflow_gets_dongs_pressure),
      cmocka_unit_test(no_slip_holds_where_it_meets_a_moving_lid),
      cmocka_unit_test(symmetry_holds_on_planes_of_any_slope),
      cmocka_unit_test(a_turned_duct_keeps_a_uniform_flow),
      cmocka_unit_test(couette_flow_in_a_flat_annulus_has_the_right_torque),
      cmocka_unit_test(a_flow_that_needs_no_pressure_gets_none),
      cmocka_unit_test(a_fixed_flow_rate_leads_to_the_parabola),
      cmocka_unit_test(a_flow_rate_through_a_wall_is_refused),
      cmocka_unit_test(the_filter_damps_only_the_highest_modes),
      cmocka_unit_test(long_steps_are_stable_at_high_viscosity),
      cmocka_unit_test(substeps_are_stable_at_an_inflow),
      cmocka_unit_test(a_sudden_start_is_solved_well_on_thin_elements),
  };
  return TEST_RUN(argc, argv, tests);
}
