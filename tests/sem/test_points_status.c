/* Statuses and distances that geometry dictates, so they hold on any number of ranks. */
#include "support/harness.h"

#include "blocks.h"

#include <stdlib.h>

#define INSIDE WHORL_POINT_INSIDE
#define BOUNDARY WHORL_POINT_BOUNDARY
#define OUTSIDE WHORL_POINT_OUTSIDE

typedef struct {
  double x[3];
  whorl_point_status status;
  double distance;
} probe;

static void annulus(const double u[3], double x[3]) {
  x[0] = (1 + u[0]) / 2 * cos(2 * M_PI * u[1]);
  x[1] = (1 + u[0]) / 2 * sin(2 * M_PI * u[1]);
  x[2] = u[2];
}

static const block_shape annulus_shape = {.side = {2, 8, 1}, .order = 7, .map = annulus};
static const double arc_error = 1e-9; /* of order 7 over 45 degrees */

/* `turn` is in whole turns. */
static probe polar(double radius, double turn, double z, whorl_point_status status, double distance) {
  return (probe){{radius * cos(2 * M_PI * turn), radius * sin(2 * M_PI * turn), z}, status, distance};
}

/* Every rank asks for all probes, each from another start. The values of the coordinates are the nearest
 * point itself. */
static void check_probes(block_mesh *mesh, int32_t count, const probe *probes, double reach,
                         double tolerance) {
  const int start = mesh->pool.ctx->rank;
  double(*position)[3] = wh_pool_host(&mesh->pool, count, sizeof *position, "positions");
  for (int i = 0; i < 3 * count; i++) position[i / 3][i % 3] = probes[(start + i / 3) % count].x[i % 3];
  whorl_points *points = block_find(mesh, count, position[0], reach);
  const double *v = block_evaluate_coordinates(mesh, points, count);
  for (int32_t i = 0; i < count; i++) {
    const probe *p = &probes[(start + i) % count];
    const whorl_location *at = &whorl_points_locations(points)[i];
    if (at->status != (int32_t)p->status)
      test_fail(__FILE__, __LINE__, "(%g, %g, %g) has status %d, not %d", p->x[0], p->x[1], p->x[2],
                at->status, p->status);
    REQUIRE_NEAR(at->distance, p->distance, tolerance + 1e-15 * p->distance);
    double x[3];
    block_position(mesh, block_global_element(mesh, at->rank, at->element), at->r, x);
    REQUIRE_NEAR(hypot(hypot(x[0] - p->x[0], x[1] - p->x[1]), x[2] - p->x[2]), at->distance,
                 1e-14 * (1 + at->distance));
    for (int d = 0; d < 3; d++) {
      REQUIRE(fabs(at->r[d]) <= 1);
      if (p->status == OUTSIDE && p->distance > reach)
        REQUIRE(isnan(v[d * count + i]));
      else
        REQUIRE_NEAR(v[d * count + i], x[d], 1e-14);
    }
  }
  whorl_points_destroy(points);
}

static void walls_seams_and_the_hole_of_an_annulus(void **state) {
  block_mesh mesh = block_create(*state, annulus_shape);
  const probe exact[] = {polar(0.6, 0.07, 0.3, INSIDE, 0),
                         polar(0.75, 0.3, 0.5, INSIDE, 0),   /* between rings */
                         polar(0.9, 0.125, 0.2, INSIDE, 0),  /* between sectors */
                         polar(0.9, 0, 0.2, INSIDE, 0),      /* where the ring closes */
                         polar(0.75, 0.625, 0.5, INSIDE, 0), /* on an edge of four elements */
                         polar(0.75, 0.625, 1, BOUNDARY, 0), /* at its end */
                         polar(0.5, 0.25, 0, BOUNDARY, 0),
                         polar(1, 0.375, 0.4, BOUNDARY, 0),
                         polar(1 + 1e-12, 0.375, 0.4, BOUNDARY, 1e-12),
                         polar(1 - 1e-12, 0.375, 0.4, BOUNDARY, 0),
                         polar(0.5 - 1e-12, 0.5, 0.4, BOUNDARY, 1e-12),
                         polar(0.7, 0.4, -1e-12, BOUNDARY, 1e-12),
                         polar(0.7, 0.4, 1e-8, INSIDE, 0),
                         polar(0.7, 0.4, -1e-8, OUTSIDE, 1e-8),
                         polar(0.7, 0.9, 3, OUTSIDE, 2)};
  check_probes(&mesh, sizeof exact / sizeof exact[0], exact, 0, 1e-14);
  const probe across_arcs[] = {polar(0, 0, 0.5, OUTSIDE, 0.5),        polar(0.2, 0.77, 0.1, OUTSIDE, 0.3),
                               polar(0.49, 0.03, 0.9, OUTSIDE, 0.01), polar(1.01, 0.2, 0.5, OUTSIDE, 0.01),
                               polar(1.3, 0.6, 1.4, OUTSIDE, 0.5),    polar(101, 0.44, 0.5, OUTSIDE, 100),
                               polar(1e9 + 1, 0.1, 0.5, OUTSIDE, 1e9)};
  check_probes(&mesh, sizeof across_arcs / sizeof across_arcs[0], across_arcs, 0, arc_error);
  check_probes(&mesh, sizeof across_arcs / sizeof across_arcs[0], across_arcs, 0.02, arc_error);
  block_destroy(&mesh);
}

static void the_nodes_of_an_annulus_are_found(void **state) {
  block_mesh mesh = block_create(*state, annulus_shape);
  const int32_t count = mesh.elements * mesh.cube;
  double(*position)[3] = wh_pool_host(&mesh.pool, count, sizeof *position, "positions");
  for (int i = 0; i < 3 * count; i++) position[i % count][i / count] = mesh.x[i];
  whorl_points *points = block_find(&mesh, count, position[0], 0);
  const double *v = block_evaluate_coordinates(&mesh, points, count);
  for (int32_t i = 0; i < count; i++) {
    const double *x = position[i];
    const bool on_wall = fabs(fabs(hypot(x[0], x[1]) - 0.75) - 0.25) < 1e-14 || x[2] == 0 || x[2] == 1;
    REQUIRE(whorl_points_locations(points)[i].status == (on_wall ? BOUNDARY : INSIDE));
    for (int d = 0; d < 3; d++) REQUIRE_NEAR(v[d * count + i], x[d], 1e-14);
  }
  whorl_points_destroy(points);
  block_destroy(&mesh);
}

static void random_points_around_an_annulus(void **state) {
  enum { COUNT = 200 };
  block_mesh mesh = block_create(*state, annulus_shape);
  probe probes[COUNT];
  for (int i = 0; i < COUNT; i++) {
    const double radius = 1 + test_random(3 * i), z = 0.5 + test_random(3 * i + 1);
    const double distance = hypot(fmax(fabs(radius - 0.75) - 0.25, 0), fmax(fabs(z - 0.5) - 0.5, 0));
    probes[i] = polar(radius, test_random(3 * i + 2), z, distance > 0 ? OUTSIDE : INSIDE, distance);
  }
  check_probes(&mesh, COUNT, probes, INFINITY, arc_error);
  block_destroy(&mesh);
}

/* The first element touches the notch at a vertex only, and has no boundary face there. */
static void a_cube_without_one_corner(void **state) {
  block_mesh mesh = block_create(*state, (block_shape){.side = {2, 2, 2}, .order = 1, .without_last = 1});
  const probe probes[] = {{{0.5, 0.5, 0.5}, BOUNDARY, 0},
                          {{0.5, 0.5, 0.7}, BOUNDARY, 0},
                          {{0.5, 0.5, 0.3}, INSIDE, 0},
                          {{0.5, 0.8, 0.7}, BOUNDARY, 0},
                          {{0.9, 0.6, 0.8}, OUTSIDE, 0.1}};
  check_probes(&mesh, sizeof probes / sizeof probes[0], probes, 0, 1e-15);
  block_destroy(&mesh);
}

static void the_tolerance_can_be_widened(void **state) {
  block_mesh mesh = block_create(*state, (block_shape){.side = {2, 2, 2}, .order = 3, .tolerance = 1e-3});
  const probe probes[] = {{{-9e-4, 0.3, 0.5}, BOUNDARY, 9e-4},
                          {{9e-4, 0.3, 0.5}, BOUNDARY, 0},
                          {{-11e-4, 0.3, 0.5}, OUTSIDE, 11e-4},
                          {{11e-4, 0.3, 0.5}, INSIDE, 0},
                          {{0.5009, 0.3, 0.4991}, INSIDE, 0}};
  check_probes(&mesh, sizeof probes / sizeof probes[0], probes, 0, 1e-15);
  block_destroy(&mesh);
}

static void each_rank_has_its_own_reach(void **state) {
  block_mesh mesh = block_create(*state, (block_shape){.side = {2, 2, 2}, .order = 2});
  const probe probes[] = {{{-0.1, 0.2, 0.2}, OUTSIDE, 0.1}, {{0.8, 0.8, 1.1}, OUTSIDE, 0.1}};
  for (int odd = 0; odd < 2; odd++) check_probes(&mesh, 2, probes, mesh.pool.ctx->rank % 2 == odd, 1e-15);
  block_destroy(&mesh);
}

static void an_empty_mesh_holds_no_point(void **state) {
  block_mesh mesh = block_create(*state, (block_shape){.order = 3});
  whorl_points *points = block_find(&mesh, 1, (double[3]){0}, INFINITY);
  const whorl_location *at = whorl_points_locations(points);
  REQUIRE(at->status == OUTSIDE && at->rank == -1 && at->element == -1 && isinf(at->distance));
  REQUIRE(isnan(block_evaluate_coordinates(&mesh, points, 1)[2]));
  whorl_points_destroy(points);
  block_destroy(&mesh);
}

static void ask_from_one_rank(whorl_context *ctx, int32_t asked) {
  block_mesh mesh = block_create(ctx, (block_shape){.side = {4, 4, 4}, .order = 7});
  const int32_t count = ctx->rank == 0 ? asked : 0;
  double *position = wh_pool_host(&mesh.pool, count, sizeof(double[3]), "positions");
  for (int32_t i = 0; i < 3 * count; i++) position[i] = 0.5 + 0.4999 * test_random(i);
  whorl_points *points = block_find(&mesh, count, count ? position : NULL, 0);
  const double *v = block_evaluate_coordinates(&mesh, points, count);
  for (int32_t i = 0; i < count; i++) {
    REQUIRE(whorl_points_locations(points)[i].status == INSIDE);
    for (int d = 0; d < 3; d++) REQUIRE_NEAR(v[d * count + i], position[3 * i + d], 1e-14);
  }
  whorl_points_destroy(points);
  block_destroy(&mesh);
}

static void one_rank_asks_for_all_points(void **state) {
  static const int32_t counts[] = {0, 1, 17000, 18000};
  for (size_t c = 0; c < sizeof counts / sizeof counts[0]; c++) ask_from_one_rank(*state, counts[c]);
}

static void one_rank_asks_for_a_million_points(void **state) {
  if (!getenv("WHORL_TEST_LARGE")) {
    print_message("WHORL_TEST_LARGE is not set\n");
    skip();
  }
  ask_from_one_rank(*state, 1000000);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(walls_seams_and_the_hole_of_an_annulus),
                                     cmocka_unit_test(the_nodes_of_an_annulus_are_found),
                                     cmocka_unit_test(random_points_around_an_annulus),
                                     cmocka_unit_test(a_cube_without_one_corner),
                                     cmocka_unit_test(the_tolerance_can_be_widened),
                                     cmocka_unit_test(each_rank_has_its_own_reach),
                                     cmocka_unit_test(an_empty_mesh_holds_no_point),
                                     cmocka_unit_test(one_rank_asks_for_all_points),
                                     cmocka_unit_test(one_rank_asks_for_a_million_points)};
  return TEST_RUN(argc, argv, tests);
}
