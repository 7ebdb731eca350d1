/* Scalars against manufactured and exact solutions. */
#include "physics/study.h"

/* The steady s = sin(x + 2y) cos z in the flow (1, 0.5, 0.25), with rho cp = 3 and lambda = 0.3. */
#define S "sin(x + 2*y)*cos(z)"
#define SX "cos(x + 2*y)*cos(z)"
#define SZ "(-sin(x + 2*y)*sin(z))"
#define SOURCE "3*(2*" SX " + 0.25*" SZ ") + 0.3*6*" S
#define CURVED "mesh.map=[`x + 0.05*sin(2*y + z)`, `y + 0.05*sin(2*x - z)`, `z`]", "mesh.map_nodes=true"
#define CARRIED                                                                                              \
  "fluid.rho=2", "fluid.freeze=true", START("1, 0.5, 0.25"),                                                 \
      "fluid.boundary_conditions=[{`type`: `outflow`, " ALL_SIDES "}]"
#define MANUFACTURED(source, flux)                                                                           \
  "{`lambda`: 0.3, `cp`: 1.5, " TIGHT ", `initial_condition`: {`type`: `expression`, `value`: `" S "`},"     \
  "`source_terms`: [{`type`: `expression`, `value`: `" source "`}], `boundary_conditions`: ["                \
  "{`type`: `expression_dirichlet`, `zone_indices`: [1, 2, 3, 4, 5], `value`: `" S "`},"                     \
  "{`type`: `neumann`, `zone_indices`: [`zmax`], `flux`: `" flux "`}]}"

static void a_manufactured_solution_converges_spectrally(void **state) {
  double error[2];
  for (int fine = 0; fine < 2; fine++) {
    study s = STUDY(*state, CURVED, CARRIED, "scalar=" MANUFACTURED(SOURCE, "0.3*" SZ),
                    fine ? "numerics.polynomial_order=7" : "numerics.polynomial_order=5");
    study_advance(&s, 10);
    error[fine] = study_error(&s, "s", S);
    REQUIRE_NEAR(study_velocity_error(&s, "1", "0.5", "0.25"), 0, 1e-15);
    study_finish(&s);
  }
  REQUIRE_NEAR(error[1], 0, 1e-7);
  REQUIRE(error[1] < error[0] / 50);
}

static void the_direct_solver_takes_one_iteration(void **state) {
  study s =
      STUDY(*state, CARRIED, "scalar=" MANUFACTURED(SOURCE, "0.3*" SZ), "scalar.initial_condition=null",
            "scalar.solver={`max_iterations`: 1}", "scalar.advection=false", "time.timestep=1000",
            "time.end_time=1e6", "scalar.source_terms[0].value=0.3*6*" S,
            ((whorl_context *)*state)->ranks > 1 ? "scalar.solver.max_iterations=999" : "scalar.name=s");
  study_advance(&s, 8);
  REQUIRE_NEAR(study_error(&s, "s", S), 0, 1e-6);
  study_finish(&s);
}

/* The eddy diffusivity is (1 + x z) / 10, and so the conductivity 0.3 (2 + x z). */
#define EDDY_SOURCE SOURCE " + 0.3*(6*(1 + x*z)*" S " - z*" SX " - x*" SZ ")"
#define FROZEN(name, value)                                                                                  \
  "{`name`: `" name "`, `freeze`: true, `initial_condition`: {`type`: `expression`, `value`: `" value "`}}"

static void an_eddy_diffusivity_adds_to_the_conductivity(void **state) {
  const char *const alphat[] = {"scalars[0].alphat={`nut_dependency`: false, `alphat_field`: `a`}",
                                "scalars[0].alphat={`nut_dependency`: true, `nut_field`: `b`, `Pr_t`: 0.7}"};
  for (int n = 0; n < 2; n++) {
    study s = STUDY(*state, CURVED, CARRIED,
                    "scalars=[" MANUFACTURED(EDDY_SOURCE, "0.3*(2 + x*z)*" SZ) ", " FROZEN(
                        "a", "(1 + x*z)/10") ", " FROZEN("b", "0.07*(1 + x*z)") "]",
                    alphat[n]);
    study_advance(&s, 10);
    REQUIRE_NEAR(study_error(&s, "s_1", S), 0, 1e-7);
    REQUIRE_NEAR(study_error(&s, "a", "(1 + x*z)/10"), 0, 1e-15);
    study_finish(&s);
  }
}

/* A force drives u = t, which carries one wave and leaves the other. */
#define WAVE "{`Pe`: 100, " TIGHT ", `initial_condition`: {`type`: `expression`, `value`: `sin(x)`}}"

static double error_in_time(whorl_context *ctx, const char *method, const char *timestep, int steps) {
  study s = STUDY(ctx, PERIODIC, "mesh.box.x=[0, `2*pi`]", "mesh.box.elements=[4, 1, 1]", method, timestep,
                  "fluid.source_terms=[{`type`: `constant`, `values`: [1, 0, 0]}]",
                  "scalars=[" WAVE ", " WAVE "]", "scalars[1].advection=false");
  study_advance(&s, steps);
  const double error = study_error(&s, "s_1", "sin(x - t^2/2)*exp(-t/100)");
  REQUIRE_NEAR(study_error(&s, "s_2", "sin(x)*exp(-t/100)"), 0, 1e-6);
  study_finish(&s);
  return error;
}

/* The first step, of first order, limits the whole to second order. */
static void a_wave_in_an_accelerating_flow_converges_in_time(void **state) {
  for (int substepped = 0; substepped < 2; substepped++) {
    const char *method = substepped ? "numerics.oifs=true" : "numerics.oifs=false";
    const double coarse = error_in_time(*state, method, "time.timestep=0.04", 10);
    const double fine = error_in_time(*state, method, "time.timestep=0.02", 20);
    REQUIRE_NEAR(fine, 0, 4e-4);
    REQUIRE_NEAR(coarse / fine, 4, 0.5);
  }
}

/* With rho cp = 4, the flux 2 t through one side and the source 6 give 4 ds/dt = 2 t + 6 on average. */
static void heat_is_conserved(void **state) {
  study s =
      STUDY(*state, CHANNEL, "fluid.rho=2",
            "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3, 4]}]",
            ("scalar={`lambda`: 1, `cp`: 2, " TIGHT ", `source_terms`: [{`type`: `constant`, `values`: [6]}],"
             "`boundary_conditions`: [{`type`: `neumann`, `zone_indices`: [3], `flux`: `2*t`}]}"),
            "numerics.time_order=1");
  study_advance(&s, 4);
  REQUIRE_NEAR(study_integral(&s, "s"), (0.01 * 2 * (0.01 + 0.02 + 0.03 + 0.04) + 6 * 0.04) / 4, 1e-12);
  study_finish(&s);
}

static void the_later_of_two_values_holds_where_they_meet(void **state) {
  study s =
      STUDY(*state, CARRIED,
            "scalar={`Pe`: 1, `boundary_conditions`: [{`type`: `dirichlet`, `zone_indices`: [3], `value`: 2},"
            "{`type`: `expression_dirichlet`, `zone_indices`: [1], `value`: `100*t`},"
            "{`type`: `neumann`, `zone_indices`: [2], `flux`: 5}]}");
  study_advance(&s, 3);
  const double *values = study_read(&s, "s");
  for (size_t i = 0; i < s.count; i++)
    if (s.position[0][i] < 1e-9 || s.position[1][i] < 1e-9)
      REQUIRE_NEAR(values[i], s.position[0][i] < 1e-9 ? 3 : 2, 1e-14);
  study_finish(&s);
}

/* Of 1 + P_5(x), only the second part decays, by weight dt in the first step. */
static void the_filter_damps_the_highest_mode(void **state) {
#define P5 "(63*x^5 - 70*x^3 + 15*x)/8"
  study s = STUDY(*state, CARRIED, START("0, 0, 0"), "mesh.box.x=[-1, 1]", "mesh.box.elements=[1, 3, 1]",
                  "numerics.polynomial_order=5",
                  "scalar={`Pe`: 1e15, " TIGHT
                  ", `initial_condition`: {`type`: `expression`, `value`: `1 + " P5 "`},"
                  "`source_terms`: [{`type`: `hpfrt`, `filter_modes`: 1, `filter_weight`: 10}]}");
  study_advance(&s, 1);
  REQUIRE_NEAR(study_error(&s, "s", "1 + 0.9*" P5), 0, 1e-10);
  study_finish(&s);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(a_manufactured_solution_converges_spectrally),
                                     SCRATCH_TEST(the_direct_solver_takes_one_iteration),
                                     SCRATCH_TEST(an_eddy_diffusivity_adds_to_the_conductivity),
                                     SCRATCH_TEST(a_wave_in_an_accelerating_flow_converges_in_time),
                                     SCRATCH_TEST(heat_is_conserved),
                                     SCRATCH_TEST(the_later_of_two_values_holds_where_they_meet),
                                     SCRATCH_TEST(the_filter_damps_the_highest_mode)};
  return TEST_RUN(argc, argv, tests);
}
