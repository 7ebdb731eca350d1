/* The square cavity with a hot and a cold side, at Ra 1e4 and Pr 0.71, against de Vahl Davis (Int. J. Numer.
 * Methods Fluids 3, 1983). Velocities are in units of the thermal diffusivity over the side. */
#include "physics/study.h"

enum { ELEMENTS = 4, NQ = 8, SAMPLES = 200 };

static double interpolate(const double *at, const double *value, double x) {
  double sum = 0;
  for (int j = 0; j < NQ; j++) {
    double term = value[j];
    for (int m = 0; m < NQ; m++)
      if (m != j) term *= (x - at[m]) / (at[j] - at[m]);
    sum += term;
  }
  return sum;
}

/* The largest value on the centre line along an axis, and where it is. */
static double peak(study *s, const char *field, int axis, double *where) {
  const double *values = study_read(s, field), *along = s->position[axis];
  double largest = 0;
  for (int e = 0; e < ELEMENTS; e++) {
    double at[NQ] = {0}, value[NQ] = {0};
    int count = 0;
    for (size_t i = 0; i < s->count; i++)
      if (fabs(s->position[1 - axis][i] - 0.5) + s->position[2][i] < 1e-9 &&
          fabs(ELEMENTS * along[i] - e - 0.5) < 0.5 + 1e-9) {
        REQUIRE(count < NQ);
        at[count] = along[i];
        value[count++] = values[i];
      }
    REQUIRE(count == NQ);
    for (int n = 0; n < SAMPLES; n++) {
      const double x = (e + (double)n / SAMPLES) / ELEMENTS, here = interpolate(at, value, x);
      if (here > largest) largest = here, *where = x;
    }
  }
  return largest;
}

static void the_peak_velocities_are_those_of_the_benchmark(void **state) {
  study s = STUDY(
      *state, "mesh.box.elements=[4, 4, 1]", "mesh.box.periodic=[false, false, true]",
      "time={`end_time`: 0.35}", "fluid.mu=0.71", "fluid.velocity_solver=null", "fluid.pressure_solver=null",
      "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [1, 2, 3, 4]}]",
      "fluid.source_terms=[{`type`: `boussinesq`, `g`: [0, -7100, 0], `reference_value`: 0.5, `beta`: 1}]",
      "scalar={`Pe`: 1, `initial_condition`: {`type`: `expression`, `value`: `1 - x`},"
      "`boundary_conditions`: [{`type`: `dirichlet`, `zone_indices`: [`xmin`], `value`: 1},"
      "{`type`: `dirichlet`, `zone_indices`: [`xmax`], `value`: 0}]}");
  while (!whorl_simulation_progress(s.simulation)->finished) study_advance(&s, 1);
  double y = 0, x = 0;
  const double u = peak(&s, "u", 1, &y), v = peak(&s, "v", 0, &x);
  print_message("u = %.4f at y = %.3f, and v = %.4f at x = %.3f\n", u, y, v, x);
  REQUIRE_NEAR(u / 16.178, 1, 0.005);
  REQUIRE_NEAR(v / 19.617, 1, 0.005);
  REQUIRE(x < 0.5 && y > 0.5); /* it rises at the hot side */
  study_finish(&s);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(the_peak_velocities_are_those_of_the_benchmark)};
  return TEST_RUN(argc, argv, tests);
}
