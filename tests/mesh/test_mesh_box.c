#include "inspect.h"

#include "mesh/geometry.h"

static wh_mesh_source box(int nx, int ny, int nz, int periodic_axes) {
  wh_mesh_source source = {.box = {.from = {-1, 0, 0.3}, .to = {1, 1, 3.3}, .elements = {nx, ny, nz}}};
  for (int d = 0; d < 3; d++) source.box.periodic[d] = periodic_axes >> d & 1;
  return source;
}

static wh_mesh *load(whorl_context *ctx, wh_mesh_source source) {
  wh_mesh *mesh;
  REQUIRE_OK(ctx, wh_mesh_load(ctx, &source, &mesh));
  return mesh;
}

static const double box_period[3] = {2, 1, 3};

static void boxes_of_any_thickness_have_the_right_entities(void **state) {
  static const int cases[][4] = {{1, 1, 1, 7}, {2, 1, 1, 7}, {2, 2, 2, 7}, {4, 4, 1, 7}, {1, 1, 1, 0},
                                 {3, 1, 1, 0}, {1, 2, 3, 3}, {5, 4, 3, 5}, {5, 4, 3, 0}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const int *n = cases[i];
    wh_mesh *mesh = load(*state, box(n[0], n[1], n[2], n[3]));
    int64_t expected[4] = {0};
    for (int open = 0; open < 8; open++) { /* entities that run along these axes */
      int64_t count = 1;
      for (int d = 0; d < 3; d++) count *= n[d] + !((open | n[3]) >> d & 1);
      expected[__builtin_popcount(open)] += count;
    }
    for (int d = 0; d < 4; d++) REQUIRE(mesh->entities[d] == expected[d]);
    const int64_t nodes = inspect(mesh, 5, n[3] ? box_period : NULL, 1e-15);
    if (n[3] == 7) REQUIRE(nodes == 64 * expected[3]);
    REQUIRE(count_class(mesh, WH_AFFINE) == expected[3]);
    REQUIRE_NEAR(volume(mesh, 2), 6, 1e-13);
    wh_mesh_destroy(mesh);
  }
}

static void sides_are_named_zones(void **state) {
  const wh_mesh_source source = box(2, 3, 4, 2);
  wh_mesh *mesh = load(*state, source);
  REQUIRE_ZONES(mesh, "1 xmin:12, 2 xmax:12, 5 zmin:6, 6 zmax:6");
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const wh_element *element = &mesh->element[f / 6];
    if (element->zone[f % 6] == WH_NO_ZONE) continue;
    const int side = mesh->zone[element->zone[f % 6]].label - 1;
    REQUIRE(side == f % 6);
    REQUIRE(element->corner[side % 2 * 7][side / 2] ==
            (side % 2 ? source.box.to : source.box.from)[side / 2]);
  }
  wh_mesh_destroy(mesh);
}

static wh_mesh_source mapped(whorl_context *ctx, wh_mesh_source source, const char *x, const char *y,
                             bool nodes) {
  const char *text[2] = {x, y};
  for (int d = 0; d < 2; d++)
    if (text[d]) REQUIRE_OK(ctx, wh_formula_compile(ctx, text[d], NULL, 0, (wh_formula **)&source.map[d]));
  source.map_nodes = nodes;
  return source;
}

static void forget_map(wh_mesh_source source) {
  for (int d = 0; d < 3; d++) wh_formula_destroy((wh_formula *)source.map[d]);
}

static void elements_have_the_simplest_class_that_fits(void **state) {
  static const struct {
    const char *x, *y;
    bool nodes;
    int curved, trilinear;
    double volume;
  } cases[] = {
      {"sinh(x) / sinh(1)", "y^2", false, 0, 0, 6},
      {"0.6 * x - 0.8 * y + 7", "0.8 * x + 0.6 * y", true, 0, 0, 6},
      {NULL, "y * (2 + x)", true, 0, 24, 12},
      {NULL, "y * (1 + x^2)", false, 0, 24, 8.25},
      {NULL, "y * (1 + x^2)", true, 24, 0, 8},
      {NULL, "y * (1 + if(x > 0, x^2, 0))", true, 12, 0, 7},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const wh_mesh_source source = mapped(*state, box(4, 3, 2, 4), cases[i].x, cases[i].y, cases[i].nodes);
    wh_mesh *mesh = load(*state, source);
    inspect(mesh, 4, (double[]){0, 0, 3}, 1e-14);
    REQUIRE(count_class(mesh, WH_CURVED) == cases[i].curved);
    REQUIRE(count_class(mesh, WH_TRILINEAR) == cases[i].trilinear);
    REQUIRE_NEAR(volume(mesh, 4), cases[i].volume, 1e-12);
    wh_mesh_destroy(mesh);
    forget_map(source);
  }
}

static void a_map_can_close_a_periodic_box_into_a_ring(void **state) {
  const wh_mesh_source source =
      mapped(*state, box(2, 8, 1, 2), "(3 + x) / 4 * cos(2 * pi * y)", "(3 + x) / 4 * sin(2 * pi * y)", true);
  wh_mesh *mesh = load(*state, source);
  inspect(mesh, WH_MAX_NQ, NULL, 1e-15);
  REQUIRE_NEAR(volume(mesh, WH_MAX_NQ), 3 * 0.75 * M_PI, 1e-12);
  wh_mesh_destroy(mesh);
  forget_map(source);
}

static void the_partition_is_balanced_compact_and_repeatable(void **state) {
  whorl_context *ctx = *state;
  wh_mesh *mesh = load(ctx, box(60, 6, 4, 0)), *again = load(ctx, box(60, 6, 4, 0));
  REQUIRE_NEAR(mesh->count, 1440.0 / ctx->ranks, 0.03 * 1440 / ctx->ranks);
  REQUIRE(mesh->count == again->count);
  int halo = 0;
  for (int32_t e = 0; e < mesh->count; e++) {
    REQUIRE(mesh->element[e].id == again->element[e].id);
    halo += mesh->element[e].on_halo;
  }
  REQUIRE(halo <= 4 * 24); /* slices of the file would leave 300 or more */
  wh_mesh_destroy(mesh);
  wh_mesh_destroy(again);
}

static void elements_follow_a_curve_without_jumps(void **state) {
  whorl_context *ctx = *state;
  if (ctx->ranks > 1) return;
  wh_mesh *mesh = load(ctx, (wh_mesh_source){.box = {.to = {8, 8, 8}, .elements = {8, 8, 8}}});
  for (int32_t e = 1; e < mesh->count; e++)
    REQUIRE_NEAR(wh_distance(mesh->element[e].corner[0], mesh->element[e - 1].corner[0]), 1, 1e-14);
  wh_mesh_destroy(mesh);
}

static void refuse(whorl_context *ctx, wh_mesh_source source, const char *text) {
  wh_mesh *mesh;
  REQUIRE_ERROR(ctx, wh_mesh_load(ctx, &source, &mesh), WHORL_ERR_INPUT, text);
  REQUIRE(!mesh);
  forget_map(source);
}

static void bad_boxes_and_maps_are_refused(void **state) {
  whorl_context *ctx = *state;
  refuse(ctx, box(2, 0, 2, 0), "mesh.box: there are 0 elements along y");
  refuse(ctx, box(INT32_MAX, INT32_MAX, INT32_MAX, 0), "too many");
  refuse(ctx, (wh_mesh_source){.box = {.to = {1, 1, -1}, .elements = {1, 1, 1}}}, "z runs from 0 to -1");
  refuse(ctx, mapped(ctx, box(2, 1, 1, 0), "-x", NULL, false),
         "element 1 near (0.5, 0.5, 1.8) is inverted after mesh.map");
  refuse(ctx, mapped(ctx, box(2, 1, 1, 0), "sqrt(x)", NULL, false),
         "element 1 near (-0.5, 0.5, 1.8) has a size or a point that is not finite");
  refuse(ctx, mapped(ctx, box(2, 1, 1, 1), NULL, "y * (2 + x)", false),
         "does not match its partner in element 1");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(boxes_of_any_thickness_have_the_right_entities),
      cmocka_unit_test(sides_are_named_zones),
      cmocka_unit_test(elements_have_the_simplest_class_that_fits),
      cmocka_unit_test(a_map_can_close_a_periodic_box_into_a_ring),
      cmocka_unit_test(the_partition_is_balanced_compact_and_repeatable),
      cmocka_unit_test(elements_follow_a_curve_without_jumps),
      cmocka_unit_test(bad_boxes_and_maps_are_refused),
  };
  return TEST_RUN(argc, argv, tests);
}
