/* Where conditions meet, and on planes of any direction. */
#include "physics/study.h"

#include "support/mesh_maker.h"
#include <stdio.h>

/* The turn by 30 degrees about (1, 1, 1) has the rows (P, Q, R), (R, P, Q) and (Q, R, P). The coordinates of
 * the box are A, B and C. */
#define TURNED(a, b, c)                                                                                      \
  "`P*" a " + Q*" b " + R*" c "`, `R*" a " + P*" b " + Q*" c "`, `Q*" a " + R*" b " + P*" c "`"
#define A "(P*x + R*y + Q*z)"
#define B "(Q*x + P*y + R*z)"
#define C "(R*x + Q*y + P*z)"
#define MAP "mesh.map=[" TURNED("x", "y", "z") "]"
#define CONSTANTS(p, q, r)                                                                                   \
  "constants=[{`name`: `P`, `value`: `" p "`}, {`name`: `Q`, `value`: `" q "`}, {`name`: `R`, `value`: `" r  \
  "`}]"

static const char *const constants[] = {CONSTANTS("1", "0", "0"),
                                        CONSTANTS("(1 + sqrt(3))/3", "(1 - sqrt(3))/3", "1/3")};

static void turn_back(bool turned, const double v[3], double box[3]) {
  const double p = turned ? (1 + sqrt(3)) / 3 : 1, q = turned * (1 - sqrt(3)) / 3, r = turned / 3.0;
  for (int x = 0; x < 3; x++) box[x] = p * v[x] + r * v[(x + 1) % 3] + q * v[(x + 2) % 3];
}

/* The sum of a field over all nodes, each with a random factor that depends on its place in the box. A
 * difference at any node changes it. */
static double fingerprint(study *s, bool turned, const char *field) {
  const double *values = study_read(s, field);
  double sum = 0;
  for (size_t i = 0; i < s->count; i++) {
    double at[3];
    uint64_t key = 0;
    turn_back(turned, (double[]){s->position[0][i], s->position[1][i], s->position[2][i]}, at);
    for (int x = 0; x < 3; x++) key = 100000 * key + (uint64_t)(1000 * at[x] + 0.37);
    if (s->weight[i] > 0) sum += test_random(key) * values[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, s->ctx->comm);
  return sum;
}

/* Of the velocity in the box's axes, and then of further fields. */
static void take_prints(study *s, bool turned, const char *const *fields, double *prints) {
  double velocity[3];
  for (int c = 0; c < 3; c++) velocity[c] = fingerprint(s, turned, (const char *[]){"u", "v", "w"}[c]);
  turn_back(turned, velocity, prints);
  for (int n = 0; fields[n]; n++) prints[3 + n] = fingerprint(s, turned, fields[n]);
  study_finish(s);
}

#define VORTEX START(TURNED("sin(" A ")*cos(" B ")*cos(" C ")", "(-cos(" A "))*sin(" B ")*cos(" C ")", "0"))
#define CUBE "mesh.box={`x`: [0, `pi`], `y`: [0, `pi`], `z`: [0, `pi`], `elements`: [4, 4, 4]}"

static void the_vortex_between_six_planes_of_symmetry_turns_with_its_box(void **state) {
  const int steps = ((whorl_context *)*state)->ranks == 1 ? 50 : 3;
  double prints[2][4];
  for (int turned = 0; turned < 2; turned++) {
    study s = STUDY(*state, constants[turned], CUBE, MAP, VORTEX, "fluid.mu=0.001",
                    "fluid.boundary_conditions=[{`type`: `symmetry`, " ALL_SIDES "}]");
    study_advance(&s, steps);
    take_prints(&s, turned, CHANGES("p"), prints[turned]);
  }
  for (int n = 0; n < 4; n++) REQUIRE_NEAR(prints[1][n], prints[0][n], 1e-8);
}

static void all_the_physics_turns_with_its_box(void **state) {
  double prints[2][6];
  for (int turned = 0; turned < 2; turned++) {
    study s = STUDY(
        *state, constants[turned], CUBE, "mesh.box.elements=[2, 2, 2]", "numerics.polynomial_order=5", MAP,
        VORTEX, "fluid.mu=0.01", "fluid.full_stress_formulation=true", "fluid.nut_field=nut",
        "simulation_components=[{`type`: `les_model`, `model`: `wale`}]",
        "fluid.boundary_conditions=[{`type`: `symmetry`, `zone_indices`: [1, 5]},"
        "{`type`: `wall_model`, `model`: `spalding`, `h_index`: 1, `zone_indices`: [3, 6]},"
        "{`type`: `shear_stress`, `value`: [" TURNED(
            "0.1", "0", "0.2") "], `zone_indices`: [4]},"
                               "{`type`: `normal_outflow`, `zone_indices`: [2]}]",
        "fluid.source_terms=[{`type`: `coriolis`, `rotation_vector`: [" TURNED(
            "1", "2", "0.5") "]},"
                             "{`type`: `boussinesq`, `reference_value`: 1, `g`: [" TURNED("0", "0",
                                                                                          "(-1)") "]}]",
        "scalar={`Pe`: 100, " TIGHT ", `initial_condition`: {`type`: `expression`, `value`: `cos" A "`},"
        "`alphat`: {`nut_dependency`: true, `nut_field`: `nut`, `Pr_t`: 0.5},"
        "`boundary_conditions`: [{`type`: `neumann`, `zone_indices`: [3], `flux`: 0.1}]}");
    study_advance(&s, 5);
    take_prints(&s, turned, CHANGES("p", "s", "nut"), prints[turned]);
  }
  for (int n = 0; n < 6; n++) REQUIRE_NEAR(prints[1][n], prints[0][n], 1e-8);
}

static void a_turned_duct_with_an_outflow_keeps_a_uniform_flow(void **state) {
  study s = STUDY(*state, constants[1], MAP, START(TURNED("1", "0", "0")),
                  "fluid.boundary_conditions=[{`type`: `symmetry`, `zone_indices`: [3, 4, 5, 6]},"
                  "{`type`: `velocity_value`, `zone_indices`: [1], `value`: [" TURNED(
                      "1", "0", "0") "]},"
                                     "{`type`: `outflow`, `zone_indices`: [2]}]");
  study_advance(&s, 5);
  REQUIRE_NEAR(study_velocity_error(&s, "(1 + sqrt(3))/3", "1/3", "(1 - sqrt(3))/3"), 0, 1e-11);
  REQUIRE_NEAR(study_error(&s, "p", "0"), 0, 1e-9);
  study_finish(&s);
}

/* Three elements in an L. Zones 7 and 8 meet at its inner edge, where the first element has no face of
 * either. */
static const char *save_corner(whorl_context *ctx, uint64_t seed) {
  test_mesh made = test_box(3, 2, 2, 1, 0);
  made.count = 3;
  made.element[1].face[3].label = 7;
  made.element[2].face[1].label = 8;
  if (seed) test_rotate_randomly(&made, seed);
  const test_element first = made.element[0];
  made.element[0] = made.element[seed];
  made.element[seed] = first;
  const char *path = test_save_mesh(ctx, &made, (test_format){0});
  test_free_mesh(&made);
  return path;
}

static void require_on_the_edge(study *s, const char *field, double expected) {
  const double *values = study_read(s, field);
  int found = 0;
  for (size_t i = 0; i < s->count; i++)
    if (hypot(s->position[0][i] - 0.5, s->position[1][i] - 0.5) < 1e-9) {
      REQUIRE_NEAR(values[i], expected, 1e-15);
      found += s->weight[i] > 0;
    }
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_SUM, s->ctx->comm);
  REQUIRE(found == 6);
}

static void the_stronger_condition_holds_for_an_element_that_touches_only_an_edge(void **state) {
  const char *const rows[] = {"fluid.boundary_conditions[0].type=no_slip",
                              "fluid.boundary_conditions[0].type=symmetry",
                              "fluid.boundary_conditions[0].type=outflow"};
  double energy[3];
  for (int n = 0; n < 9; n++) {
    char mesh[512];
    const char *path = save_corner(*state, n / 3);
    snprintf(mesh, sizeof mesh, "mesh_file=%s", path);
    study s = STUDY(
        *state, "mesh=null", mesh, "numerics.polynomial_order=5", START("1, 1, 0"),
        "fluid.boundary_conditions=[{`zone_indices`: [7]}, {`type`: `outflow`, `zone_indices`: [1, 2, 3, 4]},"
        "{`type`: `velocity_value`, `zone_indices`: [8], `value`: [-1, 2, 0]},"
        "{`type`: `symmetry`, `zone_indices`: [5, 6]}]",
        "scalar={`Pe`: 10, `boundary_conditions`: [{`type`: `dirichlet`, `zone_indices`: [7], `value`: 3}]}",
        rows[n % 3]);
    test_remove_mesh(*state, path);
    study_advance(&s, 2);
    require_on_the_edge(&s, "u", n % 3 ? -1 : 0);
    require_on_the_edge(&s, "v", n % 3 ? 2 : 0);
    require_on_the_edge(&s, "s", 3);
    if (n < 3) energy[n] = whorl_simulation_progress(s.simulation)->energy;
    REQUIRE_NEAR(whorl_simulation_progress(s.simulation)->energy, energy[n % 3], 1e-10);
    study_finish(&s);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_vortex_between_six_planes_of_symmetry_turns_with_its_box),
      SCRATCH_TEST(all_the_physics_turns_with_its_box),
      SCRATCH_TEST(a_turned_duct_with_an_outflow_keeps_a_uniform_flow),
      SCRATCH_TEST(the_stronger_condition_holds_for_an_element_that_touches_only_an_edge)};
  return TEST_RUN(argc, argv, tests);
}
