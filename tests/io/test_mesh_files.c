/* Valid meshes, written by the tests in each format. */
#include "mesh/inspect.h"

#include "support/mesh_maker.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const test_format nmsh = {0}, re2 = {.re2_version = 2};
static const double unit_period[3] = {1, 1, 1}, layer_period[3] = {0, 0, 1};

static void every_format_gives_the_same_channel(void **state) {
  for (int variant = 0; variant < 20; variant++) {
    const int dimension = 2 + variant / 10;
    test_mesh made = test_box(dimension, 3, 3, 3, 5);
    for (int i = 0; i < 24 * made.count; i++)
      made.element[i / 24].corner[i / 3 % 8][i % 3] += 5 - 4 * (i % 3);
    test_rotate_randomly(&made, variant);
    const test_format format = {
        .re2_version = variant % 5, .swapped = variant / 5 % 2, .id_step = variant % 3};
    wh_mesh *mesh = test_load_mesh(*state, &made, format);
    REQUIRE(mesh->dimension == dimension);
    REQUIRE(inspect(mesh, 4, (double[]){1, 0, 1}, 1e-14) == 9 * 10 * (dimension == 2 ? 3 : 9));
    REQUIRE_ZONES(mesh, dimension == 2 ? "3:3, 4:3" : "3:9, 4:9");
    REQUIRE(count_class(mesh, WH_AFFINE) == made.count);
    REQUIRE_NEAR(volume(mesh, 2), 1, 1e-13);
    wh_mesh_destroy(mesh);
    test_free_mesh(&made);
  }
}

/* From a million elements on, #v001 stores partners differently. The second file's records lie past 4 GiB. */
static void very_large_files_are_read(void **state) {
  static const test_format formats[] = {{.re2_version = 1, .hollow = 1000000},
                                        {.re2_version = 4, .hollow = 30000000}};
  test_mesh made = test_box(3, 4, 2, 2, 7);
  for (int f = 0; f < 2; f++) {
    wh_mesh *mesh = test_load_mesh(*state, &made, formats[f]);
    REQUIRE(inspect(mesh, 3, unit_period, 0) == 8 * 16);
    wh_mesh_destroy(mesh);
  }
  test_free_mesh(&made);
}

static void the_24_rotations_differ(void **state) {
  (void)state;
  uint64_t seen = 0;
  for (int rotation = 0; rotation < 24; rotation++) {
    test_mesh made = test_box(3, 1, 1, 1, 0);
    test_rotate_element(&made, 0, rotation);
    seen |= UINT64_C(1) << (8 * (made.element->vertex[0] - 1) + made.element->vertex[1] - 1);
    test_free_mesh(&made);
  }
  REQUIRE(__builtin_popcountll(seen) == 24);
}

/* Periodic, so that each rotation meets itself and its neighbour across seams too. */
static void shared_nodes_coincide_in_every_rotation(void **state) {
  static const int sizes[][3] = {{1, 1, 1}, {2, 1, 1}, {2, 2, 2}, {4, 4, 1}};
  for (int variant = 0; variant < 2 * 24 + 8; variant++) {
    const int *n = sizes[variant < 48 ? variant / 24 : 2 + variant / 2 % 2];
    test_mesh made = test_box(3, n[0], n[1], n[2], 7);
    if (variant < 48) test_rotate_element(&made, 0, variant % 24);
    if (variant >= 48) test_rotate_randomly(&made, variant);
    wh_mesh *mesh = test_load_mesh(*state, &made, variant % 2 ? nmsh : re2);
    REQUIRE(inspect(mesh, 5, unit_period, 1e-15) == 64 * made.count);
    wh_mesh_destroy(mesh);
    test_free_mesh(&made);
  }
}

static void annuli_are_curved_on_both_sides(void **state) {
  const double angle = 2 * M_PI / 8; /* a parabola adds two thirds of chord times height to the polygon */
  const double parabolic = 0.75 * 8 * (sin(angle) / 2 + 4.0 / 3 * sin(angle / 2) * (1 - cos(angle / 2)));
  for (int variant = 0; variant < 12; variant++) {
    const char type = "Cm"[variant % 2];
    const test_format format = {.re2_version = (int[]){0, 4, 1}[variant / 4], .id_step = 5};
    const double tolerance = format.re2_version == 1 ? 1e-6 : 1e-13;
    test_mesh made = test_annulus(2 + variant / 2 % 2, 0.5, 1, 2, 8, 2, type);
    test_rotate_randomly(&made, variant);
    wh_mesh *mesh = test_load_mesh(*state, &made, format);
    inspect(mesh, 8, layer_period, 1e-14); /* the top and the bottom are the same nodes */
    REQUIRE(count_class(mesh, WH_CURVED) == made.count);
    REQUIRE_NEAR(volume(mesh, 8), type == 'C' ? 0.75 * M_PI : parabolic, tolerance);
    wh_mesh_destroy(mesh);
    test_free_mesh(&made);
  }
}

/* Six elements between spheres of radii 1 and 2 round (3, 0, -1). */
static test_mesh spherical_shell(void) {
  static const double centre[3] = {3, 0, -1};
  test_mesh mesh = {3, 6, calloc(6, sizeof *mesh.element)};
  for (int e = 0; e < 6; e++) {
    test_element *element = &mesh.element[e];
    const double sign = e % 2 ? -1 : 1;
    for (int c = 0; c < 8; c++) {
      const double ray[3] = {c & 1 ? 1 : -1, c & 2 ? sign : -sign, sign};
      for (int d = 0; d < 3; d++)
        element->corner[c][d] = centre[d] + (c & 4 ? 2 : 1) * ray[(d + e / 2) % 3] / sqrt(3);
    }
    for (int outer = 0; outer < 2; outer++)
      element->curve[element->curves++] =
          (test_curve){'s', 4 * outer, 4 * outer + 3, {centre[0], centre[1], centre[2], 1 + outer}};
  }
  return mesh;
}

static void spherical_faces_lie_on_their_spheres(void **state) {
  for (int version = 2; version <= 4; version++) {
    test_mesh made = spherical_shell();
    test_rotate_randomly(&made, version);
    wh_mesh *mesh = test_load_mesh(*state, &made, (test_format){.re2_version = version});
    inspect(mesh, 7, NULL, 1e-14);
    REQUIRE_ZONES(mesh, "0:12");
    REQUIRE_NEAR(volume(mesh, WH_MAX_NQ), 4 * M_PI / 3 * 7, 1e-9);
    wh_mesh_destroy(mesh);
    test_free_mesh(&made);
  }
}

static double to_six_digits(double value) {
  char text[32];
  snprintf(text, sizeof text, "%.5e", value);
  return strtod(text, NULL);
}

/* A graded, slanted box whose every edge has a mid-edge point, and whose every number has an error of its
 * own. */
static void six_digits_are_enough(void **state) {
  test_mesh made = test_box(3, 5, 4, 3, 4);
  uint64_t key = 0;
  for (test_element *element = made.element; element < made.element + made.count; element++) {
    for (int c = 0; c < 8; c++) {
      double *x = element->corner[c];
      x[0] = x[0] * x[0] + x[1] / 7;
      x[1] = M_PI * x[1] - 1;
    }
    for (int i = 0; i < 24; i++) {
      const int from = i / 3, to = from | 1 << i % 3;
      if (from == to) continue;
      test_curve *curve = &element->curve[element->curves++];
      *curve = (test_curve){'m', from, to, {0}};
      for (int d = 0; d < 3; d++)
        curve->value[d] = to_six_digits((element->corner[from][d] + element->corner[to][d]) / 2);
    }
    for (int i = 0; i < 24; i++)
      element->corner[i / 3][i % 3] =
          to_six_digits(element->corner[i / 3][i % 3] + 3e-7 * test_random(key++));
  }
  test_rotate_randomly(&made, 1);
  for (int variant = 0; variant < 2; variant++) {
    wh_mesh *mesh = test_load_mesh(*state, &made, variant ? nmsh : re2);
    REQUIRE(mesh->entities[0] == 6 * 5 * 3 && count_class(mesh, WH_CURVED) == 0);
    inspect(mesh, 3, layer_period, 1.01e-5); /* the two periodic sides differ in their last digit */
    wh_mesh_destroy(mesh);
  }
  for (int f = 0; f < 6 * made.count; f++) made.element[f / 6].face[f % 6].partner = 0;
  wh_mesh *mesh = test_load_mesh(*state, &made, re2);
  inspect(mesh, 2, NULL, 0); /* without seams, shared corners have the same bits */
  wh_mesh_destroy(mesh);
  test_free_mesh(&made);
}

/* A 2D mesh from its points and the corners 0 to 3 of each element. Sides have no records. */
static test_mesh quadrilaterals(const double point[][2], int count, const int corner[][4]) {
  test_mesh mesh = {2, count, calloc(count, sizeof *mesh.element)};
  for (int i = 0; i < 4 * count; i++) {
    memcpy(mesh.element[i / 4].corner[i % 4], point[corner[i / 4][i % 4]], sizeof *point);
    mesh.element[i / 4].vertex[i % 4] = 1 + corner[i / 4][i % 4];
  }
  return mesh;
}

/* Three elements fan out from point 0, on the left side, and from point 8, on the right. The middle ones
 * touch the periodic sides with no face. */
static void an_element_can_meet_a_seam_without_a_face(void **state) {
  static const double point[][2] = {{0, 0}, {0, -2}, {2, -2}, {1, -0.5}, {2, 0},   {1, 0.5}, {2, 2},
                                    {0, 2}, {4, 0},  {4, -2}, {3, -0.5}, {3, 0.5}, {4, 2}};
  static const int corner[][4] = {{0, 3, 5, 4},  {1, 2, 0, 3},  {0, 5, 7, 6},   {3, 2, 4, 10},
                                  {5, 4, 6, 11}, {2, 9, 10, 8}, {11, 8, 6, 12}, {4, 10, 11, 8}};
  test_mesh made = quadrilaterals(point, 8, corner);
  for (int upper = 0; upper < 2; upper++) {
    made.element[1 + upper].face[0].partner = 1 + 6 * (5 + upper) + 1;
    made.element[5 + upper].face[1].partner = 1 + 6 * (1 + upper);
  }
  for (int variant = 0; variant < 2; variant++) {
    wh_mesh *mesh = test_load_mesh(*state, &made, variant ? nmsh : re2);
    REQUIRE(inspect(mesh, 5, (double[]){4, 0, 1}, 1e-15) == 4 * (10 + 18 * 3 + 8 * 9));
    REQUIRE_ZONES(mesh, "0:4");
    wh_mesh_destroy(mesh);
  }
  test_free_mesh(&made);
}

static test_mesh five_block_pipe(int layers) {
  static const double point[][2] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}, {-2, -2}, {2, -2}, {-2, 2}, {2, 2}};
  static const int corner[][4] = {{0, 1, 2, 3}, {1, 5, 3, 7}, {3, 7, 2, 6}, {2, 6, 0, 4}, {0, 4, 1, 5}};
  test_mesh mesh = {3, 5 * layers, calloc(layers, 5 * sizeof *mesh.element)};
  for (int i = 0; i < 8 * mesh.count; i++) {
    test_element *element = &mesh.element[i / 8];
    const int c = i % 8, block = i / 8 % 5, level = i / 40 + c / 4;
    memcpy(element->corner[c], point[corner[block][c % 4]], sizeof *point);
    element->corner[c][2] = level;
    if (block > 0 && c % 4 == 1) element->curve[element->curves++] = (test_curve){'C', c, c + 2, {sqrt(8)}};
  }
  return mesh;
}

static void numbers_do_not_depend_on_the_ranks(void **state) {
  whorl_context *alone;
  const whorl_context_options options = {.size = sizeof options, .backend = WHORL_BACKEND_CPU};
  REQUIRE(whorl_context_create(MPI_COMM_SELF, &options, &alone) == WHORL_OK);
  for (int layers = 3; layers <= 6; layers += 3) { /* too few elements to partition on 5 ranks, and enough */
    test_mesh made = five_block_pipe(layers);
    test_rotate_randomly(&made, 3);
    wh_mesh *mesh = test_load_mesh(*state, &made, re2), *whole = test_load_mesh(alone, &made, re2);
    REQUIRE(inspect(mesh, 8, NULL, 1e-14) == (8 + 12 * 6 + 5 * 36) * (7 * layers + 1));
    REQUIRE_NEAR(volume(mesh, 12), 8 * M_PI * layers, 1e-11);
    for (int32_t e = 0; e < mesh->count; e++) {
      const wh_element *own = &mesh->element[e], *same = whole->element;
      while (same->id != own->id) same++;
      REQUIRE(memcmp(own->entity, same->entity, sizeof own->entity) == 0);
      REQUIRE(memcmp(own->orientation, same->orientation, sizeof own->orientation) == 0);
    }
    wh_mesh_destroy(mesh);
    wh_mesh_destroy(whole);
    test_free_mesh(&made);
  }
  whorl_context_destroy(alone);
}

static void elements_need_not_touch(void **state) {
  test_mesh made = test_box(3, 3, 3, 3, 0);
  for (int e = 0; e < made.count; e++) {
    memset(made.element[e].face, 0, sizeof made.element[e].face);
    for (int c = 0; c < 8; c++) made.element[e].corner[c][0] += 2 * e;
  }
  wh_mesh *mesh = test_load_mesh(*state, &made, re2);
  REQUIRE(inspect(mesh, 3, NULL, 0) == 27 * 27);
  wh_mesh_destroy(mesh);
  test_free_mesh(&made);
}

static void require_zones(whorl_context *ctx, const test_mesh *made, test_format format,
                          const char *expected) {
  wh_mesh *mesh = test_load_mesh(ctx, made, format);
  inspect(mesh, 2, NULL, 0);
  REQUIRE_ZONES(mesh, expected);
  wh_mesh_destroy(mesh);
}

static void zones_get_nekos_labels(void **state) {
  test_mesh made = test_box(3, 2, 1, 1, 0);
  made.element[0].face[4].label = made.element[1].face[4].label = 0;
  require_zones(*state, &made, (test_format){.old_zones = true}, "0:2, 1 W:1, 2 v:1, 3 O:2, 4 SYM:2, 6 ON:2");
  const test_face first[6] = {{.code = "O"},   {.code = "E"}, {.code = "v"},
                              {.code = "int"}, {.code = "W"}, {0}};
  const test_face second[6] = {{0},          {.code = "V"},  {.code = "W"}, {.label = 4, .code = "EXO"},
                               {.label = 2}, {.code = "SYM"}};
  memcpy(made.element[0].face, first, sizeof first);
  memcpy(made.element[1].face, second, sizeof second);
  require_zones(*state, &made, re2, "0:1, 0 int:1, 2:1, 4:1, 5 O:1, 6 V:1, 6 v:1, 7 W:2, 8 SYM:1");
  made.element[0].face[1] = (test_face){.code = "W"};
  made.element[1].curve[made.element[1].curves++] = (test_curve){'e', 0, 1, {0}};
  require_zones(*state, &made, (test_format){.re2_version = 4, .solid = 1},
                "0:1, 0 int:1, 1 O:1, 2 W:2, 3 v:1");
  test_free_mesh(&made);
}

static void a_map_of_the_vertices_takes_curves_along(void **state) {
  whorl_context *ctx = *state;
  test_mesh made = test_annulus(3, 0.5, 1, 2, 8, 2, 'C');
  wh_mesh_source source = {.path = test_save_mesh(ctx, &made, re2)};
  for (int variant = 0; variant < 3; variant++) {
    wh_formula *formula;
    wh_mesh *mesh;
    REQUIRE_OK(ctx, wh_formula_compile(ctx, variant ? "3 * x + y^2 / 4" : "3 * x + y", NULL, 0, &formula));
    source.map[0] = formula;
    source.map_nodes = variant == 2;
    REQUIRE_OK(ctx, wh_mesh_load(ctx, &source, &mesh));
    inspect(mesh, 6, layer_period, 1e-14);
    if (variant != 1) REQUIRE_NEAR(volume(mesh, 12), 3 * 0.75 * M_PI, 1e-12); /* these two are exact */
    wh_mesh_destroy(mesh);
    wh_formula_destroy(formula);
  }
  test_remove_mesh(ctx, source.path);
  test_free_mesh(&made);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_format_gives_the_same_channel),
      cmocka_unit_test(very_large_files_are_read),
      cmocka_unit_test(the_24_rotations_differ),
      cmocka_unit_test(shared_nodes_coincide_in_every_rotation),
      cmocka_unit_test(annuli_are_curved_on_both_sides),
      cmocka_unit_test(spherical_faces_lie_on_their_spheres),
      cmocka_unit_test(six_digits_are_enough),
      cmocka_unit_test(an_element_can_meet_a_seam_without_a_face),
      cmocka_unit_test(numbers_do_not_depend_on_the_ranks),
      cmocka_unit_test(elements_need_not_touch),
      cmocka_unit_test(zones_get_nekos_labels),
      cmocka_unit_test(a_map_of_the_vertices_takes_curves_along),
  };
  return TEST_RUN(argc, argv, tests);
}
