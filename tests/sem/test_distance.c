/* The distance to the wall, against exact ones. */
#include "mesh/parts.h"
#include "sem/distance.h"
#include "sem/positions.h"
#include "support/mesh_maker.h"

typedef struct {
  wh_mesh_source source;
  const char *map[3];
  const test_mesh *made;
  void (*move)(double corner[3]); /* once the mesh is joined */
  bool is_plane, is_axisymmetric;
  int order, batch;
  unsigned walls; /* bit n stands for the zones with label n */
  double (*exact)(const double x[3]);
  double tolerance;
} trial;

static wh_mesh_source box(int nx, int ny, int nz, unsigned periodic) {
  return (wh_mesh_source){.box = {.to = {1, 1, 1},
                                  .elements = {nx, ny, nz ? nz : 1},
                                  .periodic = {periodic & 1, periodic & 2, periodic & 4},
                                  .lacks_z = !nz},
                          .map_nodes = true};
}

static wh_mesh *load(whorl_context *ctx, const trial *t, wh_formula *map[3]) {
  wh_mesh_source source = t->source;
  for (int d = 0; d < 3; d++) {
    if (t->map[d]) REQUIRE_OK(ctx, wh_formula_compile(ctx, t->map[d], NULL, 0, &map[d]));
    source.map[d] = map[d];
  }
  if (t->made) source.path = test_save_mesh(ctx, t->made, (test_format){.re2_version = 2});
  wh_mesh *mesh;
  REQUIRE_OK(ctx, wh_mesh_load(ctx, &source, &mesh));
  if (t->made) test_remove_mesh(ctx, source.path);
  if (t->is_plane) wh_mesh_flatten(mesh);
  if (t->is_axisymmetric) REQUIRE_OK(ctx, wh_mesh_revolve(mesh));
  if (t->move) mesh->product.is_extruded = false;
  for (int32_t e = 0; t->move && e < mesh->count; e++) {
    mesh->element[e].shape = WH_TRILINEAR;
    mesh->element[e].section = mesh->sections = 0;
    for (int c = 0; c < 8; c++) t->move(mesh->element[e].corner[c]);
  }
  return mesh;
}

static void require_zero_on_walls(const wh_space *space, const bool *is_wall, const double *distance) {
  const int nq = space->reference.nq;
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    const int32_t zone = space->mesh->element[f / 6].zone[f % 6];
    for (int n = 0; zone != WH_NO_ZONE && is_wall[zone] && n < nq * nq * nq; n++) {
      const int index[3] = {n % nq, n / nq % nq, n / nq / nq};
      if (index[f % 6 / 2] == f % 2 * (nq - 1))
        REQUIRE(distance[wh_node_of(&space->numbering, f / 6, n)] == 0);
    }
  }
}

static void require_same_bits(const wh_space *space, wh_pool *pool, const double *distance) {
  int count = 1;
  for (int32_t n = 0; n < space->listed; n++)
    if (space->numbering.id[n] >= count) count = (int)space->numbering.id[n] + 1;
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_MAX, pool->ctx->comm);
  const double *listed = distance + space->count - space->listed;
  double *largest = wh_pool_host(pool, count, sizeof *largest, "largest");
  for (int32_t n = 0; n < space->listed; n++) largest[space->numbering.id[n]] = listed[n];
  MPI_Allreduce(MPI_IN_PLACE, largest, count, MPI_DOUBLE, MPI_MAX, pool->ctx->comm);
  for (int32_t n = 0; n < space->listed; n++) REQUIRE(largest[space->numbering.id[n]] == listed[n]);
}

static void check(whorl_context *ctx, trial t) {
  wh_formula *map[3] = {0};
  wh_mesh *mesh = load(ctx, &t, map);
  wh_space *space;
  REQUIRE_OK(ctx, wh_space_create(mesh, t.order + 1, WH_FULL_SPACE, &space));
  wh_pool pool = {.ctx = ctx};
  bool is_wall[8];
  for (int32_t z = 0; z < mesh->zone_count; z++) is_wall[z] = t.walls >> mesh->zone[z].label & 1;
  const int32_t count = space->count;
  double *distance = wh_pool_host(&pool, count, sizeof *distance, "distance"), *x;
  REQUIRE_OK(ctx, t.batch ? wh_wall_distance_in_batches(space, is_wall, t.batch, distance)
                          : wh_wall_distance(space, is_wall, distance));
  REQUIRE_OK(ctx, wh_node_positions(space, &pool, 0, &x));
  for (int32_t n = 0; n < count; n++) {
    const double exact = t.exact((double[]){x[n], x[count + n], x[2 * count + n]});
    if (isinf(exact))
      REQUIRE(distance[n] == exact);
    else
      REQUIRE_NEAR(distance[n], exact, t.tolerance);
  }
  require_zero_on_walls(space, is_wall, distance);
  require_same_bits(space, &pool, distance);
  wh_pool_free(&pool);
  wh_space_destroy(space);
  wh_mesh_destroy(mesh);
  for (int d = 0; d < 3; d++) wh_formula_destroy(map[d]);
}

static double to_segment(const double x[2], const double a[2], const double b[2]) {
  const double u = b[0] - a[0], v = b[1] - a[1];
  const double s = fmin(1, fmax(0, ((x[0] - a[0]) * u + (x[1] - a[1]) * v) / (u * u + v * v)));
  return hypot(x[0] - a[0] - s * u, x[1] - a[1] - s * v);
}

static double in_channel(const double x[3]) { return fmin(x[1], 1 - x[1]); }
static double in_tiny_channel(const double x[3]) { return fmin(x[1], 1e-6 - x[1]); }

static void a_skewed_channel_is_exact_however_far_it_leans(void **state) {
  trial t = {.source = box(3, 4, 2, 5),
             .map = {"x + 2.7*y + 0.05*sin(2*pi*z)", NULL, "z - 1.6*y + 0.3*x"},
             .order = 5,
             .walls = 1 << 3 | 1 << 4,
             .exact = in_channel,
             .tolerance = 2e-15};
  check(*state, t);
  t.source = box(1, 2, 1, 5); /* each element is its own neighbour, and a third rank has none */
  check(*state, t);
  check(*state, (trial){.source = box(2, 3, 0, 1),
                        .map = {"1e-6*(x + 3*y)", "1e-6*y"},
                        .is_plane = true,
                        .order = 7,
                        .walls = t.walls,
                        .exact = in_tiny_channel,
                        .tolerance = 2e-21});
}

static double nowhere(const double x[3]) { return INFINITY + x[0]; }

static void no_wall_is_infinitely_far(void **state) {
  check(*state, (trial){.source = box(2, 2, 2, 1), .order = 3, .exact = nowhere});
}

static double in_annulus(const double x[3]) { return fmin(hypot(x[0], x[1]) - 0.5, 1 - hypot(x[0], x[1])); }

static double in_pipe(const double x[3]) {
  const double angle = fmin(1, atan2(fabs(x[0]), fabs(x[1])));
  return hypot(fabs(x[0]) - sin(angle), fabs(x[1]) - cos(angle));
}

static void an_annulus_has_the_error_of_its_geometry(void **state) {
  for (int dimension = 2; dimension <= 3; dimension++) {
    test_mesh made = test_annulus(dimension, 0.5, 1, 2, 8, 2, 'C');
    test_rotate_element(&made, 3, 1);
    check(*state, (trial){.made = &made,
                          .is_plane = dimension == 2,
                          .order = 7,
                          .batch = 5,
                          .walls = 1 << 1 | 1 << 2,
                          .exact = in_annulus,
                          .tolerance = 1e-9});
    test_free_mesh(&made);
  }
}

/* A lid and a floor that are arcs of one circle, with nodes at its centre and all round that. */
static void the_centre_of_a_pipe_is_a_radius_from_the_wall(void **state) {
  trial t = {.source = box(4, 4, 2, 4),
             .map = {"sin(x)", "y*cos(x)"},
             .order = 7,
             .walls = 1 << 3 | 1 << 4,
             .exact = in_pipe,
             .tolerance = 1e-10};
  t.source.box.from[0] = t.source.box.from[1] = -1;
  check(*state, t);
}

static double off_sphere(const double x[3]) { return sqrt(wh_dot(x, x)) - 1; }
static double off_circle(const double x[3]) { return hypot(x[0], x[1]) - 1; }

/* The grid lines lean, so that no node lies over another, and the first is 1e-6 of a face above the wall. */
static void first_nodes_over_a_sphere_keep_their_digits(void **state) {
#define RADIUS "(1 + 6e-5*z + 1.5*(z - 0.2 + abs(z - 0.2)))"
#define LEAN "(1 + 0.3*(1 - x*x)*(1 - y*y)*(" RADIUS " - 1)/" RADIUS ")"
#define SCALE RADIUS "/sqrt(1 + (0.5*x*" LEAN ")^2 + (0.5*y)^2)"
  trial t = {.source = box(4, 4, 5, 0),
             .map = {"0.5*x*" LEAN "*" SCALE, "0.5*y*" SCALE, SCALE},
             .order = 9,
             .walls = 1 << 5,
             .exact = off_sphere,
             .tolerance = 2e-12};
  t.source.box.from[0] = t.source.box.from[1] = -1;
  check(*state, t);
}

static void a_sphere_is_a_half_circle_round_the_axis(void **state) {
  check(*state,
        (trial){.source = box(6, 3, 0, 0),
                .map = {"-(1 + 4*y)*cos(pi*x + 0.3*y*sin(pi*x))", "(1 + 4*y)*sin(pi*x + 0.3*y*sin(pi*x))"},
                .is_axisymmetric = true,
                .order = 7,
                .walls = 1 << 3,
                .exact = off_circle,
                .tolerance = 1e-10});
}

static double off_step(const double x[3]) {
  const double outline[4][2] = {{0, 0.5}, {0.5, 0.5}, {0.5, 0}, {1, 0}};
  double least = INFINITY;
  for (int i = 0; i < 3; i++) least = fmin(least, to_segment(x, outline[i], outline[i + 1]));
  return least;
}

static void the_corner_of_a_step_is_the_nearest_point_behind_it(void **state) {
  for (int dimension = 2; dimension <= 3; dimension++) {
    test_mesh made = test_box(dimension, 2, 2, 1, 0);
    made.element[1].face[0].label = made.element[2].face[2].label = 3;
    made.element[0] = made.element[--made.count];
    if (dimension == 3) test_rotate_randomly(&made, 5);
    check(*state, (trial){.made = &made,
                          .is_plane = dimension == 2,
                          .order = 7,
                          .walls = 1 << 3,
                          .exact = off_step,
                          .tolerance = 1e-15});
    test_free_mesh(&made);
  }
}

static double in_closed_annulus(const double x[3]) { return fmin(in_annulus(x), fmin(x[2], 1 - x[2])); }
static double off_ring(const double x[3]) { return hypot(hypot(x[0], x[1]) - 0.5, fmax(0, x[2] - 1.0 / 3)); }

static void the_layers_of_an_extrusion_may_have_their_own_walls(void **state) {
  test_mesh made = test_annulus(3, 0.5, 1, 1, 8, 3, 'C');
  for (test_element *it = made.element; it < made.element + made.count; it++) {
    if (it->corner[0][2] < 0.1) it->face[4] = (test_face){.label = 3};
    if (it->corner[4][2] > 0.9) it->face[5] = (test_face){.label = 3};
  }
  trial t = {.made = &made,
             .order = 7,
             .walls = 1 << 1 | 1 << 2 | 1 << 3,
             .exact = in_closed_annulus,
             .tolerance = 1e-9};
  check(*state, t);
  for (test_element *it = made.element; it < made.element + made.count; it++)
    for (int f = 0; f < 4; f++)
      if (it->face[f].label == 1 && it->corner[0][2] > 0.1) it->face[f].label = 2;
  t.walls = 1 << 1;
  t.exact = off_ring;
  check(*state, t);
  test_free_mesh(&made);
}

static double wave(double x) { return 0.15 * sin(2 * M_PI * x + 2.2); }

/* Each dip among many samples is narrowed down. */
static double off_wave(const double x[3]) {
  const double step = 0.01;
  double least = INFINITY, gap[3] = {0};
  for (int i = -70; i <= 70; i++) {
    double low = x[0] + (i - 2) * step, high = x[0] + i * step;
    gap[0] = gap[1], gap[1] = gap[2], gap[2] = hypot(high - x[0], wave(high) - x[1]);
    if (gap[1] > gap[0] || gap[1] > gap[2] || i < -68) continue;
    for (int n = 0; n < 70; n++) {
      const double a = (2 * low + high) / 3, b = (low + 2 * high) / 3;
      const double at_a = hypot(a - x[0], wave(a) - x[1]), at_b = hypot(b - x[0], wave(b) - x[1]);
      *(at_a < at_b ? &high : &low) = at_a < at_b ? b : a;
      least = fmin(least, at_a);
    }
  }
  return least;
}

/* The crest lies just beyond the seam at x = 0, and many nodes are beyond the trough's centre of curvature.
 */
static void a_wavy_wall_is_seen_across_the_seam(void **state) {
  trial t = {.source = box(5, 3, 0, 1),
             .map = {"x", "y + (1 - y)*0.15*sin(2*pi*x + 2.2)"},
             .is_plane = true,
             .order = 9,
             .walls = 1 << 3,
             .exact = off_wave,
             .tolerance = 1e-10};
  check(*state, t);
  t.map[0] = "x + 0.8*(3*y - 1 + abs(3*y - 1))";
  t.map[1] = "y + (1 - 3*y + abs(1 - 3*y))*0.075*sin(2*pi*x + 2.2)";
  t.batch = 2;
  check(*state, t);
  t.source = box(5, 3, 1, 5);
  t.map[2] = "0.3*z + y";
  t.is_plane = false;
  check(*state, t);
}

static double gap_to_bumps(const double x[3], double a, double b) {
  return wh_distance(x, (double[]){a, wave(a) * cos(2 * M_PI * b), b});
}

/* From each of many starts, a pattern of steps closes in. */
static double off_bumps(const double x[3]) {
  double least = INFINITY;
  for (int start = 0; start < 49; start++) {
    const int row = start / 7;
    double a = x[0] + 0.15 * (start % 7 - 3), b = x[2] + 0.15 * (row - 3), gap = gap_to_bumps(x, a, b);
    for (double step = 0.08; step > 1e-8 && gap < least + 2 * step;) {
      const double before = gap;
      for (int way = 0; way < 4; way++) {
        const double move = way % 2 ? step : -step, u = a + (way < 2) * move, v = b + (way >= 2) * move;
        const double tried = gap_to_bumps(x, u, v);
        if (tried < gap) gap = tried, a = u, b = v;
      }
      if (gap == before) step /= 2;
    }
    least = fmin(least, gap);
  }
  return least;
}

static void bumps_have_saddles_and_hollows(void **state) {
  check(*state, (trial){.source = box(3, 1, 3, 5),
                        .map = {NULL, "0.7*y + (1 - y)*0.15*sin(2*pi*x + 2.2)*cos(2*pi*z)"},
                        .order = 9,
                        .walls = 1 << 3,
                        .exact = off_bumps,
                        .tolerance = 3e-8});
}

enum { TEETH = 12 };

/* A twisted sector of a cog, whose axis is off the origin. */
static void onto_cog(double x[3]) {
  const double radius = 1 + 2 * x[1] + 0.2 * (1 - x[1]) * sin(2 * M_PI * x[0]);
  const double angle = -2 * M_PI / TEETH * (x[0] + 2.5 * x[1]);
  x[0] = 3 + radius * cos(angle);
  x[1] = radius * sin(angle) - 2;
}

static double off_cog(const double x[3]) {
  double least = INFINITY;
  for (int i = 0; i < 4 * TEETH; i++) {
    double end[2][3] = {{i / 4.0}, {(i + 1) / 4.0}};
    onto_cog(end[0]);
    onto_cog(end[1]);
    least = fmin(least, to_segment(x, end[0], end[1]));
  }
  return least;
}

static void a_sector_sees_the_walls_of_its_turned_copies(void **state) {
  trial t = {.source = box(4, 8, 0, 1),
             .move = onto_cog,
             .is_plane = true,
             .order = 3,
             .walls = 1 << 3,
             .exact = off_cog,
             .tolerance = 2e-14};
  check(*state, t);
  t.source = box(4, 8, 2, 5);
  t.is_plane = false;
  check(*state, t);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_skewed_channel_is_exact_however_far_it_leans),
      cmocka_unit_test(no_wall_is_infinitely_far),
      cmocka_unit_test(an_annulus_has_the_error_of_its_geometry),
      cmocka_unit_test(the_centre_of_a_pipe_is_a_radius_from_the_wall),
      cmocka_unit_test(first_nodes_over_a_sphere_keep_their_digits),
      cmocka_unit_test(a_sphere_is_a_half_circle_round_the_axis),
      cmocka_unit_test(the_corner_of_a_step_is_the_nearest_point_behind_it),
      cmocka_unit_test(the_layers_of_an_extrusion_may_have_their_own_walls),
      cmocka_unit_test(a_wavy_wall_is_seen_across_the_seam),
      cmocka_unit_test(bumps_have_saddles_and_hollows),
      cmocka_unit_test(a_sector_sees_the_walls_of_its_turned_copies),
  };
  return TEST_RUN(argc, argv, tests);
}
