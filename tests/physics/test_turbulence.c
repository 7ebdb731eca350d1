/* Variable viscosity, the LES models and the wall models. */
#include "physics/study.h"

#include "sim/run.h"
#include <lapacke.h>
#include <stdio.h>

#define OPEN "fluid.boundary_conditions=[{`type`: `outflow`, " ALL_SIDES "}]"
#define FULL_STRESS "fluid.full_stress_formulation=true", "fluid.nut_field=nut"
#define GIVEN_NUT(value)                                                                                     \
  "scalar={`name`: `nut`, `freeze`: true, `initial_condition`: {`type`: `expression`, `value`: `" value "`}}"

/* An ABC flow, whose Laplacian is -u, and a strain, whose Laplacian is 0. Without advection or pressure, the
 * force is nu times the first, less 2 S grad nu. */
#define U "sin(z) + cos(y) + x"
#define V "sin(x) + cos(z) + 2*y"
#define W "sin(y) + cos(x) - 3*z"
#define NU "(0.25 + 0.1*sin(x + y/2 - z))"
#define FORCE(abc, strain) "`" NU "*(" abc ") - 0.1*cos(x + y/2 - z)*(" strain ")`"
#define FORCE_X FORCE("sin(z) + cos(y)", "2 + (cos(x) - sin(y))/2 - (cos(z) - sin(x))")
#define FORCE_Y FORCE("sin(x) + cos(z)", "cos(x) - sin(y) + 4/2 - (cos(y) - sin(z))")
#define FORCE_Z FORCE("sin(y) + cos(x)", "cos(z) - sin(x) + (cos(y) - sin(z))/2 + 6")
#define VELOCITY "`" U "`, `" V "`, `" W "`"

static void require_manufactured(whorl_context *ctx, const char *map, const char *order, double tolerance) {
  study s = STUDY(
      ctx, map, order, "mesh.map=[`x + 0.05*sin(2*y + z)*x`, `y + 0.05*sin(2*x - z)`, `z + 0.1*x*y`]",
      "fluid.rho=2", "fluid.advection=false", FULL_STRESS, GIVEN_NUT(NU " - 0.05"), START(VELOCITY),
      "fluid.boundary_conditions=[{`type`: `expression_velocity`, " ALL_SIDES ", `value`: [" VELOCITY "]}]",
      "fluid.source_terms=[{`type`: `expression`, `value`: [" FORCE_X ", " FORCE_Y ", " FORCE_Z "]},"
      "{`type`: `constant`, `values`: [1, 2, 3]}]");
  study_advance(&s, 5);
  REQUIRE_NEAR(study_velocity_error(&s, U, V, W), 0, tolerance);
  REQUIRE_NEAR(study_pressure_error(&s, "2*(x + 2*y + 3*z)"), 0, 200 * tolerance);
  study_finish(&s);
}

static void variable_viscosity_keeps_a_manufactured_solution(void **state) {
  require_manufactured(*state, "mesh.map_nodes=true", "numerics.polynomial_order=5", 1e-5);
  require_manufactured(*state, "mesh.map_nodes=true", "numerics.polynomial_order=7", 1e-7);
  require_manufactured(*state, "mesh.map_nodes=false", "numerics.polynomial_order=7", 1e-7);
  require_manufactured(*state, "mesh.map_nodes=false", "numerics.polynomial_order=8", 1e-8);
}

/* With nu = 0.1 / (1 + y^2), a uniform force gives u = 3 - 2 y^2 - y^4, whose mean is 32/15. */
static void a_fixed_flow_rate_finds_its_profile(void **state) {
  study s = STUDY(*state, CHANNEL, "mesh.box.y=[-1, 1]", "mesh.box.elements=[1, 6, 1]", "fluid.mu=0.01",
                  FULL_STRESS, GIVEN_NUT("0.1/(1 + y^2) - 0.01"), "time.timestep=0.2",
                  "numerics.time_order=2", "numerics.polynomial_order=5", "fluid.advection=false",
                  "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3, 4]}]",
                  "fluid.flow_rate_force={`direction`: 1, `value`: `32/15`, `use_averaged_flow`: true}");
  study_advance(&s, 150);
  REQUIRE_NEAR(study_velocity_error(&s, "3 - 2*y^2 - y^4", "0", "0"), 0, 1e-5);
  study_finish(&s);
}

static double strain_squared(double g[3][3]) {
  double sum = 0;
  for (int n = 0; n < 9; n++) sum += pow(g[n / 3][n % 3] + g[n % 3][n / 3], 2) / 4;
  return sum;
}

/* For a filter width of 1, in the order of `models`. */
static void expect_viscosities(double g[3][3], double nut[4]) {
  double square[3][3] = {{0}}, copy[9], s[3], spare[3];
  for (int n = 0; n < 27; n++) square[n / 9][n / 3 % 3] += g[n / 9][n % 3] * g[n % 3][n / 3 % 3];
  const double trace = square[0][0] + square[1][1] + square[2][2];
  for (int c = 0; c < 3; c++) square[c][c] -= trace / 3;
  for (int n = 0; n < 9; n++) copy[n] = g[n / 3][n % 3];
  REQUIRE(LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'N', 'N', 3, 3, copy, 3, s, NULL, 1, NULL, 1, spare) == 0);
  const double strain = strain_squared(g), d = strain_squared(square);
  nut[0] = 0.17 * 0.17 * sqrt(2 * strain);
  nut[1] = 0.07 * hypot(hypot(s[0] * s[1], s[0] * s[2]), s[1] * s[2]) / hypot(hypot(s[0], s[1]), s[2]);
  nut[2] = 0.55 * 0.55 * pow(d, 1.5) / (pow(strain, 2.5) + pow(d, 1.25));
  nut[3] = 1.35 * 1.35 * s[2] * (s[0] - s[1]) * (s[1] - s[2]) / (s[0] * s[0]);
  for (int n = 0; n < 4 && s[0] == 0; n++) nut[n] = 0;
}

static const char *const models[] = {"smagorinsky", "vreman", "wale", "sigma"};
#define MODEL(name)                                                                                          \
  "{`type`: `les_model`, `model`: `" name "`, `nut_field`: `" name "`, `delta_type`: `elementwise_average`}"

/* The map shears the elements, and keeps their volume of 1/4. */
static void each_model_gives_its_formula(void **state) {
  double gradients[][3][3] = {{{0.3, -1.1, 0.7}, {2, 0.5, -0.4}, {0.9, 1.3, -0.8}},
                              {{0, 2, 0}, {0, 0, 0}, {0, 0, 0}},
                              {{0, -1, 0}, {1, 0, 0}, {0, 0, 0}},
                              {{1, 0, 0}, {0, 1, 0}, {0, 0, -2}},
                              {{0}}};
  for (size_t n = 0; n < sizeof gradients / sizeof *gradients; n++) {
    double(*g)[3] = gradients[n], nut[4];
    char start[400], expected[40];
    snprintf(start, sizeof start, START("`%g*x + %g*y + %g*z`, `%g*x + %g*y + %g*z`, `%g*x + %g*y + %g*z`"),
             g[0][0], g[0][1], g[0][2], g[1][0], g[1][1], g[1][2], g[2][0], g[2][1], g[2][2]);
    study s = STUDY(*state, OPEN, start, "mesh.map=[`x + y/2 + z/4`, `y - z/3`, `z`]",
                    "simulation_components=[" MODEL("smagorinsky") "," MODEL("vreman") "," MODEL(
                        "wale") "," MODEL("sigma") "]");
    expect_viscosities(g, nut);
    for (int m = 0; m < 4; m++) {
      snprintf(expected, sizeof expected, "%.17g", nut[m] * pow(cbrt(0.25) / 7, 2));
      REQUIRE_NEAR(study_error(&s, models[m], expected), 0, n == 0 ? 1e-13 : 1e-9);
    }
    study_finish(&s);
  }
}

/* At order 3 the nodes of [-1, 1] are its ends and +-1/sqrt 5. */
#define GAP(x) "if(abs(" x ") > 0.9, 1 - 1/sqrt(5), (1 + 1/sqrt(5))/2)"

static void filter_widths_follow_the_nodes(void **state) {
  const char *const rows[][2] = {
      {"simulation_components[0].delta_type=pointwise", "(" GAP("x") "*" GAP("y") "*" GAP("z") ")^(2/3)"},
      {"simulation_components[0].delta_type=elementwise_max", "4/5"},
      {"simulation_components[0].delta_type=elementwise_average", "4/9"}};
  for (int n = 0; n < 3; n++) {
    study s =
        STUDY(*state, OPEN, "mesh.box={`x`: [-1, 1], `y`: [-1, 1], `z`: [-1, 1], `elements`: [1, 1, 1]}",
              "numerics.polynomial_order=3", START("`y/4`, 0, 0"),
              "simulation_components=[{`type`: `les_model`, `model`: `smagorinsky`, `c_s`: 2}]", rows[n][0]);
    REQUIRE_NEAR(study_error(&s, "nut", rows[n][1]), 0, 1e-13);
    study_finish(&s);
  }
}

/* With elements of side 1/2 and c_s = 1.4, nut = 0.01 |du/dy|. The flow u = y^2 then has the stress
 * rho (0.2 y + 0.04 y^2). */
static void smagorinskys_viscosity_acts_on_the_flow(void **state) {
  for (int ahead = 0; ahead < 2; ahead++) {
    study s = STUDY(*state, CHANNEL, "mesh.box.z=[0, 0.5]", "fluid.rho=3", "fluid.mu=0.3", FULL_STRESS,
                    START("`y^2`, 0, 0"),
                    "simulation_components=[{`type`: `les_model`, `model`: `smagorinsky`, `c_s`: 1.4, "
                    "`delta_type`: `elementwise_average`}]",
                    ahead ? "simulation_components[0].extrapolation=true" : "simulation_components[0].name=a",
                    "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3]},"
                    "{`type`: `shear_stress`, `zone_indices`: [4], `value`: [0.72, 0, 0]}]",
                    "fluid.source_terms=[{`type`: `expression`, `value`: [`-0.2 - 0.08*y`, 0, 0]}]");
    study_advance(&s, 4);
    REQUIRE_NEAR(study_velocity_error(&s, "y^2", "0", "0"), 0, 1e-10);
    REQUIRE_NEAR(study_error(&s, "nut", "0.02*y"), 0, 1e-10);
    wh_load top;
    REQUIRE_OK(s.ctx, wh_flow_load(s.simulation->flow, 1, (double[3]){0}, &top));
    REQUIRE_NEAR(top.viscous_force[0], -0.72 / 2, 1e-8);
    study_finish(&s);
  }
}

/* The second node of order 7, in an element 1/2 high. The flow there has the speed 5 (1 + HEIGHT). */
#define HEIGHT ((1 - 0.5917001814331423) / 4)

/* The first step takes dt times the wall's friction out of the momentum. */
static double friction_velocity(whorl_context *ctx, const char *viscosity, const char *model) {
  study s = STUDY(ctx, CHANNEL, viscosity, "fluid.rho=2", START("`3*(1 + y)`, 0, `4*(1 + y)`"),
                  "fluid.boundary_conditions=[{}, {`type`: `symmetry`, `zone_indices`: [4]}]", model);
  study_advance(&s, 1);
  const double along_x = (4.5 - study_integral(&s, "u")) / 0.01,
               along_z = (6 - study_integral(&s, "w")) / 0.01;
  REQUIRE_NEAR(along_x / along_z, 0.75, 1e-6);
  REQUIRE_NEAR(study_error(&s, "v", "0"), 0, 1e-9);
  study_finish(&s);
  return sqrt(hypot(along_x, along_z));
}

#define WALL "fluid.boundary_conditions[0]={`type`: `wall_model`, `zone_indices`: [3], `h_index`: 2, "

static void wall_models_exert_the_friction_of_their_laws(void **state) {
  const char *const viscosity[] = {"fluid.mu=0.2", "fluid.mu=2e-3", "fluid.mu=2e-7"};
  for (int n = 0; n < 3; n++) {
    const double friction = friction_velocity(*state, viscosity[n], WALL "`model`: `spalding`}");
    const double u = 5 * (1 + HEIGHT) / friction, x = 0.41 * u, nu = (double[]){0.1, 1e-3, 1e-7}[n];
    const double y = u + exp(-0.41 * 5.2) * (exp(x) - 1 - x - x * x / 2 - x * x * x / 6);
    REQUIRE_NEAR(y / (HEIGHT * friction / nu), 1, 1e-6);
  }
  const double rough = friction_velocity(
      *state, viscosity[1], WALL "`model`: `rough_log_law`, `z0`: 0.001, `kappa`: 0.4, `B`: 0.5}");
  REQUIRE_NEAR(rough / 0.4 * log(HEIGHT / 0.001) + 0.5, 5 * (1 + HEIGHT), 1e-6);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(variable_viscosity_keeps_a_manufactured_solution),
                                     SCRATCH_TEST(a_fixed_flow_rate_finds_its_profile),
                                     SCRATCH_TEST(each_model_gives_its_formula),
                                     SCRATCH_TEST(filter_widths_follow_the_nodes),
                                     SCRATCH_TEST(smagorinskys_viscosity_acts_on_the_flow),
                                     SCRATCH_TEST(wall_models_exert_the_friction_of_their_laws)};
  return TEST_RUN(argc, argv, tests);
}
