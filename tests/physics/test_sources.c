/* Source terms, the density, point zones and given stresses, against exact solutions. */
#include "physics/study.h"

#define WALLS "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3, 4]}]"
#define SOURCE(keys) "fluid.source_terms=[{" keys "}]"

/* The flow starts as the solution, and must stay so. */
static void require_steady(study *s, const char *u, const char *v, const char *p, double tolerance) {
  study_advance(s, 5);
  REQUIRE_NEAR(study_velocity_error(s, u, v, "0"), 0, tolerance);
  REQUIRE_NEAR(study_pressure_error(s, p), 0, 100 * tolerance);
  study_finish(s);
}

static void a_constant_force_holds_poiseuille_flow(void **state) {
  study s = STUDY(*state, CHANNEL, WALLS, "fluid.rho=2", START("`y*(1 - y)`, 0, 0"),
                  SOURCE("`type`: `constant`, `values`: [0.1, 3, 0]"));
  require_steady(&s, "y*(1 - y)", "0", "6*y", 1e-10);
}

static void given_pressures_drive_poiseuille_flow(void **state) {
  study s = STUDY(*state, "mesh.box.periodic=[false, false, true]", "fluid.rho=2", START("`y*(1 - y)`, 0, 0"),
                  "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3, 4]},"
                  "{`type`: `expression_pressure`, `zone_indices`: [1, 2], `value`: `5*t - 0.2*x`}]");
  study_advance(&s, 3);
  REQUIRE_NEAR(study_error(&s, "p", "5*t - 0.2*x"), 0, 1e-9);
  require_steady(&s, "y*(1 - y)", "0", "-0.2*x", 1e-10);
}

static void a_shear_stress_drives_couette_flow(void **state) {
  for (int full = 0; full < 2; full++) {
    study s = STUDY(*state, CHANNEL, "fluid.rho=2", START("`3*y`, 0, 0"),
                    full ? "fluid.full_stress_formulation=true" : "fluid.full_stress_formulation=false",
                    "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3]},"
                    "{`type`: `shear_stress`, `zone_indices`: [4], `value`: [0.3, 7, 0]}]");
    require_steady(&s, "3*y", "0", "0", 1e-10);
  }
}

/* With first order, u is the sum of dt times the force at the end of each step in which it acts. */
static void a_formula_acts_between_its_times(void **state) {
  study s =
      STUDY(*state, PERIODIC, "numerics.time_order=1",
            SOURCE("`type`: `expression`, `value`: [0, 0, `100*t`], `start_time`: 0.015, `end_time`: 0.035"));
  study_advance(&s, 5);
  REQUIRE_NEAR(study_velocity_error(&s, "0", "0", "0.02 + 0.03"), 0, 1e-11);
  study_finish(&s);
}

/* With f = 0.8 and nu = 0.1, the layer is 1/2 thick. */
#define EKMAN_U "2 - 2*exp(-2*z)*cos(2*z)"
#define EKMAN_V "2*exp(-2*z)*sin(2*z)"

static void rotation_holds_the_ekman_layer(void **state) {
  const char *const ways[] = {
      "fluid.source_terms[0].f=0.8", "fluid.source_terms[0].rotation_vector=[0, 0, 0.4]",
      SOURCE("`type`: `coriolis`, `geostrophic_wind`: [2, 0, 0], `omega`: 0.4, `phi`: 90")};
  for (int n = 0; n < 3; n++) {
    study s =
        STUDY(*state, "mesh.box.periodic=[true, true, false]", "mesh.box.elements=[1, 1, 4]",
              START("`" EKMAN_U "`, `" EKMAN_V "`, 0"),
              "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [5]}, {`type`: "
              "`expression_velocity`, `zone_indices`: [6], `value`: [`" EKMAN_U "`, `" EKMAN_V "`, 0]}]",
              SOURCE("`type`: `coriolis`, `geostrophic_wind`: [2, 0, 0]"), ways[n]);
    require_steady(&s, EKMAN_U, EKMAN_V, "0", 1e-9);
  }
}

/* The wind turns about the axis (0, cos 30, sin 30) at twice the rate of the frame. */
static void a_uniform_flow_turns_about_a_slanted_axis(void **state) {
  study s = STUDY(*state, PERIODIC, START("1, 0, 0"), "time.timestep=0.001",
                  SOURCE("`type`: `coriolis`, `omega`: 1.5, `phi`: 30"));
  study_advance(&s, 10);
  REQUIRE_NEAR(study_velocity_error(&s, "cos(3*t)", "-sin(3*t)/2", "sqrt(3)/2*sin(3*t)"), 0, 1e-5);
  study_finish(&s);
}

static void pressure_balances_the_centrifugal_force(void **state) {
  study s =
      STUDY(*state, "fluid.rho=3", "fluid.boundary_conditions=[{`type`: `no_slip`, " ALL_SIDES "}]",
            SOURCE("`type`: `centrifugal`, `rotation_vector`: [1, 2, 2], `reference_point`: [0.5, 0, -1]"));
  require_steady(&s, "0", "0", "1.5*(9*((x - 0.5)^2 + y^2 + (z + 1)^2) - (x - 0.5 + 2*y + 2*(z + 1))^2)",
                 1e-9);
}

static void a_stratified_fluid_rests_between_walls_without_friction(void **state) {
  study s = STUDY(*state, "fluid.boundary_conditions=[{`type`: `symmetry`, " ALL_SIDES "}]",
                  "scalar={`name`: `temperature`, `Pe`: 10, " TIGHT ","
                  "`initial_condition`: {`type`: `expression`, `value`: `4 + y`}, `boundary_conditions`: "
                  "[{`type`: `expression_dirichlet`, `zone_indices`: [3, 4], `value`: `4 + y`}]}",
                  SOURCE("`type`: `boussinesq`, `g`: [0, -10, 0], `reference_value`: 2"));
  require_steady(&s, "0", "0", "5*(2*y + y^2/2)", 1e-9);
}

/* Rayleigh's problem, at Ra 2000 and Pr 1. A roll of wave number pi grows at the rate sqrt(Ra / 2) - 2 pi^2.
 */
static void a_roll_between_walls_without_friction_grows_at_rayleighs_rate(void **state) {
  study s = STUDY(*state, "fluid.mu=1", "time.timestep=0.002", "numerics.polynomial_order=5",
                  "fluid.boundary_conditions=[{`type`: `symmetry`, " ALL_SIDES "}]",
                  "scalar={`Pe`: 1, " TIGHT ", `initial_condition`: {`type`: `expression`, "
                  "`value`: `-y + 1e-5*cos(pi*x)*sin(pi*y)`}, `boundary_conditions`: "
                  "[{`type`: `expression_dirichlet`, `zone_indices`: [3, 4], `value`: `-y`}]}",
                  "fluid.pressure_solver.weighted_tolerance=1e-7",
                  SOURCE("`type`: `boussinesq`, `g`: [0, -2000, 0], `reference_value`: 0, `beta`: 1"));
  study_advance(&s, 80);
  const double before = whorl_simulation_progress(s.simulation)->energy;
  study_advance(&s, 10);
  const double rate = log(whorl_simulation_progress(s.simulation)->energy / before) / (2 * 0.02);
  REQUIRE_NEAR(rate, sqrt(1000) - 2 * M_PI * M_PI, 0.01);
  study_finish(&s);
}

static void a_sponge_pulls_towards_its_base_flow(void **state) {
  study s = STUDY(*state, PERIODIC, "mesh.box.y=[0, `2*pi`]", "mesh.box.elements=[1, 8, 1]",
                  START("`sin(y)`, 0, 0"),
                  SOURCE("`type`: `sponge`, `amplitudes`: [4, 0, 1], `fringe`: `2 + cos(y) + t`, `baseflow`: "
                         "{`method`: `constant`, `value`: [`sin(y)*(1 + 0.1/(4*(2 + cos(y) + t)))`, 5, 0]}"));
  require_steady(&s, "sin(y)", "0", "0", 1e-9);
}

/* Without viscosity, each node slows by its own rate in the first step. */
static void a_brinkman_term_brakes_inside_its_zones(void **state) {
  study s = STUDY(*state, PERIODIC, "fluid.mu=1e-15", START("1, 0, 0"),
                  "point_zones=[{`name`: `a`, `geometry`: `box`, `x_bounds`: [0, 1], `y_bounds`: [0.1, 0.3], "
                  "`z_bounds`: [0, 1]}, {`name`: `b`, `geometry`: `box`, `x_bounds`: [0, 1], "
                  "`y_bounds`: [0.2, 0.5], `z_bounds`: [0, 1]}]",
                  SOURCE("`type`: `brinkman`, `brinkman`: {`limits`: [2, 30], `implicit`: false}, `objects`: "
                         "[{`type`: `point_zone`, `name`: `a`}, {`type`: `point_zone`, `name`: `b`}]"));
  study_advance(&s, 1);
  REQUIRE_NEAR(study_velocity_error(&s, "if((y > 0.1)*(y < 0.5001), 0.7, 0.98)", "0", "0"), 0, 1e-10);
  study_finish(&s);
}

#define BALL "((x - 0.5)^2 + (y - 0.4)^2 + (z - 0.3)^2 < 0.16)"
#define ROD "((x + y > 0.35)*(x + y < 1.55)*((x - y)^2/2 + (z - 0.5)^2 < 0.09))"

static void point_zones_set_the_start(void **state) {
  const char *const rows[][2] = {{"point_zones[1].operator=OR", "max(" BALL ", 1 - " ROD ")"},
                                 {"point_zones[1].operator=AND", BALL "*(1 - " ROD ")"},
                                 {"point_zones[1].operator=XOR", BALL " == " ROD}};
  for (int n = 0; n < 3; n++) {
    study s =
        STUDY(*state, "fluid.boundary_conditions=[{`type`: `outflow`, " ALL_SIDES "}]",
              "point_zones=[{`name`: `ball`, `geometry`: `sphere`, `center`: [0.5, 0.4, 0.3], `radius`: 0.4},"
              "{`name`: `both`, `geometry`: `combine`, `subsets`: [{`name`: `ball`}, {`geometry`: `cylinder`,"
              "`start`: [0.175, 0.175, 0.5], `end`: [0.775, 0.775, 0.5], `radius`: 0.3, `invert`: true}]}]",
              "fluid.initial_condition={`type`: `point_zone`, `zone_name`: `ball`, `base_value`: [1, 2, 0], "
              "`zone_value`: [-1, 2, 3]}",
              "scalar={`Pe`: 1, `initial_condition`: {`type`: `point_zone`, `zone_name`: `both`, "
              "`base_value`: 0, `zone_value`: 1}}",
              rows[n][0]);
    REQUIRE_NEAR(study_error(&s, "s", rows[n][1]), 0, 1e-15);
    REQUIRE_NEAR(study_velocity_error(&s, "1 - 2*" BALL, "2", "3*" BALL), 0, 1e-15);
    study_finish(&s);
  }
}

static void without_advection_a_wave_stays_in_place(void **state) {
  study s = STUDY(*state, PERIODIC, "mesh.box.x=[0, `2*pi`]", "mesh.box.elements=[4, 1, 1]",
                  START("1, `sin(x)`, 0"), "fluid.advection=false", "numerics.oifs=true");
  require_steady(&s, "1", "sin(x)*exp(-0.1*t)", "0", 2e-6);
}

/* With nu / K = 2 and c / sqrt(K) = 3, the speed obeys q' = -2 q - 3 q^2. */
static void a_porous_medium_brakes_a_uniform_flow(void **state) {
  study s =
      STUDY(*state, PERIODIC, "numerics.polynomial_order=3", "time.timestep=0.0005", "fluid.rho=2",
            START("0.6, 0, 0.8"),
            SOURCE("`type`: `darcy_forchheimer`, `permeability`: 0.025, `forchheimer`: `3*sqrt(0.025)`"));
  study_advance(&s, 200);
  REQUIRE_NEAR(study_velocity_error(&s, "1.2/(5*exp(2*t) - 3)", "0", "1.6/(5*exp(2*t) - 3)"), 0, 1e-5);
  study_finish(&s);
}

/* The force is what the drag and the viscosity take from u = 2 + y^2. */
static void a_porous_medium_that_varies_balances_a_force(void **state) {
  study s = STUDY(
      *state, CHANNEL, START("`2 + y^2`, 0, 0"),
      "fluid.boundary_conditions=[{`type`: `expression_velocity`, `zone_indices`: [3, 4], `value`: [`2 + y^2`, 0, 0]}]",
      "fluid.source_terms=[{`type`: `darcy_forchheimer`, `permeability`: 0.04, `forchheimer`: 0.5, `where`: `y`},"
      "{`type`: `expression`, `value`: [`y*(2.5 + 2.5*(2 + y^2))*(2 + y^2) - 0.2`, 0, 0]}]");
  require_steady(&s, "2 + y^2", "0", "0", 1e-10);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_constant_force_holds_poiseuille_flow),
      SCRATCH_TEST(given_pressures_drive_poiseuille_flow),
      SCRATCH_TEST(a_shear_stress_drives_couette_flow),
      SCRATCH_TEST(a_formula_acts_between_its_times),
      SCRATCH_TEST(rotation_holds_the_ekman_layer),
      SCRATCH_TEST(a_uniform_flow_turns_about_a_slanted_axis),
      SCRATCH_TEST(pressure_balances_the_centrifugal_force),
      SCRATCH_TEST(a_stratified_fluid_rests_between_walls_without_friction),
      SCRATCH_TEST(a_roll_between_walls_without_friction_grows_at_rayleighs_rate),
      SCRATCH_TEST(a_sponge_pulls_towards_its_base_flow),
      SCRATCH_TEST(a_brinkman_term_brakes_inside_its_zones),
      SCRATCH_TEST(a_porous_medium_brakes_a_uniform_flow),
      SCRATCH_TEST(a_porous_medium_that_varies_balances_a_force),
      SCRATCH_TEST(point_zones_set_the_start),
      SCRATCH_TEST(without_advection_a_wave_stays_in_place)};
  return TEST_RUN(argc, argv, tests);
}
