#include "poisson.h"

#include "solve/direct/extruded.h"
#include "solve/separable/kernels.h"
#include <math.h>
#include <omp.h>
#include <string.h>

enum { NO_SIDES = 0, ALL_SIDES = 63, XMAX_AND_ZMIN = 2 | 16, YMIN = 4 };

static void require_direct(wh_mesh *mesh, int nq, unsigned labels) {
  poisson p;
  poisson_open(&p, mesh, nq, labels);
  REQUIRE(mesh->product.is_extruded);
  for (int n = 0; n < 2; n++) {
    REQUIRE_OK(p.ctx, poisson_use(&p, WH_BY_EXTRUSION, 50 * n));
    REQUIRE_NEAR(poisson_solve(&p, 1e-11), 1, 0);
  }
  poisson_close(&p);
}

static void skew_xy(double point[3]) {
  point[0] += 0.2 * point[0] * (1 - point[0]) * sin(2 * M_PI * point[1]);
  point[2] *= 1 + point[2];
}

static void skew_yz(double point[3]) { point[1] *= 1 + point[2] / 2; }

static void skew_and_turn(double point[3]) {
  skew_yz(point);
  const double x = point[0], y = point[1], z = point[2];
  point[0] = 100 + (2 * x - y + 2 * z) / 3;
  point[1] = (2 * x + 2 * y - z) / 3;
  point[2] = (-x + 2 * y + 2 * z) / 3;
}

static void any_sides_may_be_periodic_or_fixed(void **state) {
  static const unsigned labels[] = {NO_SIDES, ALL_SIDES, XMAX_AND_ZMIN, YMIN};
  for (int periodic = 0; periodic < 8; periodic++)
    for (int n = 0; n < 4; n++)
      require_direct(turned_box(*state, (sample_box){{5, 4, 3}, periodic, .move = skew_xy}), 4, labels[n]);
}

static void the_line_may_have_any_direction(void **state) {
  require_direct(turned_box(*state, (sample_box){{4, 3, 5}, 1, .move = skew_yz}), 6, YMIN);
  require_direct(turned_box(*state, (sample_box){{4, 3, 5}, .move = skew_and_turn}), 6, XMAX_AND_ZMIN);
}

static void the_plane_may_be_unstructured_or_curved(void **state) {
  wh_formula *wavy;
  REQUIRE_OK(*state, wh_formula_compile(*state, "y + 0.1 * sin(2 * pi * x)", NULL, 0, &wavy));
  require_direct(turned_box(*state, (sample_box){{4, 3, 4}, 5, .bend_y = wavy}), 8, NO_SIDES);
  wh_formula_destroy(wavy);
  require_direct(turned_pipe(*state), 6, NO_SIDES);
  require_direct(turned_fan(*state), 5, NO_SIDES);
}

static void every_order_is_solved_on_the_smallest_meshes(void **state) {
  for (int nq = 2; nq <= WH_MAX_NQ; nq += nq < 6 ? 1 : 5) {
    require_direct(turned_box(*state, (sample_box){{1, 1, 1}, .periodic = nq > 2 ? 7 : 0}), nq, NO_SIDES);
    require_direct(turned_box(*state, (sample_box){{2, 1, 2}, .periodic = 3}), nq, XMAX_AND_ZMIN);
  }
}

static void grade_z(double point[3]) {
  point[1] *= 1 + point[0] / 2;
  point[2] = expm1(12 * point[2]) / expm1(12);
}

static void a_steeply_graded_line_keeps_its_smooth_modes(void **state) {
  poisson p;
  poisson_open(&p, turned_box(*state, (sample_box){{2, 2, 12}, .move = grade_z}), 8, NO_SIDES);
  REQUIRE_OK(p.ctx, poisson_use(&p, WH_BY_EXTRUSION, 0));
  REQUIRE(poisson_solve(&p, 1e-6) <= 2);
  poisson_close(&p);
}

static void swell(double point[3]) { point[1] *= 1 + 0.03 * sin(2 * M_PI * point[2]) + 0.2 * point[0]; }

static void a_mesh_that_is_nearly_extruded_is_preconditioned(void **state) {
  poisson p;
  poisson_open(&p, turned_box(*state, (sample_box){{4, 4, 4}, 4, .move = swell}), 6, NO_SIDES);
  REQUIRE(p.mesh->product.axes == 1 && !p.mesh->product.is_extruded);
  REQUIRE_OK(p.ctx, poisson_use(&p, WH_BY_EXTRUSION, 0));
  REQUIRE(poisson_solve(&p, 1e-11) <= 12);
  poisson_close(&p);
}

/* Fixes the faces of a side in the elements that lie below 0.5 along an axis. */
static whorl_status plan_with_part_of_side(const wh_mesh *mesh, int label, int axis) {
  uint8_t faces[64] = {0};
  double bytes;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const wh_element *element = &mesh->element[f / 6];
    if (element->zone[f % 6] != WH_NO_ZONE && mesh->zone[element->zone[f % 6]].label == label)
      faces[f / 6] |= (element->corner[0][axis] + element->corner[7][axis] < 1) << f % 6;
  }
  return wh_extruded_bytes(mesh, 4, WHORL_FLOAT64, faces, &bytes);
}

static void conditions_that_do_not_separate_are_declined(void **state) {
  wh_mesh *mesh = turned_box(*state, (sample_box){{4, 4, 4}, .move = skew_xy});
  REQUIRE_OK(*state, plan_with_part_of_side(mesh, 1, 1));
  REQUIRE_ERROR(*state, plan_with_part_of_side(mesh, 1, 2), WHORL_ERR_UNSUPPORTED,
                "changes along the extrusion");
  REQUIRE_ERROR(*state, plan_with_part_of_side(mesh, 6, 1), WHORL_ERR_UNSUPPORTED,
                "two kinds of boundary condition");
  wh_mesh_destroy(mesh);
}

static double *apply_with_threads(poisson *p, int threads) {
  const size_t bytes = p->space->count * sizeof(double);
  double *vector = poisson_noise(p, 1);
  wh_real *z = wh_field_of(p->space, p->scratch, 1);
  const int before = omp_get_max_threads();
  omp_set_num_threads(threads);
  REQUIRE_OK(p->ctx, poisson_use(p, WH_BY_EXTRUSION, 0));
  REQUIRE_OK(p->ctx, whorl_copy(p->ctx, p->scratch, vector, bytes));
  p->solver.method->inverse->apply(p->solver.method->inverse->data, p->scratch, z);
  REQUIRE_OK(p->ctx, whorl_copy(p->ctx, vector, z, bytes));
  omp_set_num_threads(before);
  return vector;
}

static void bits_do_not_depend_on_the_threads(void **state) {
  poisson p;
  poisson_open(&p, turned_box(*state, (sample_box){{7, 6, 4}, 4, .move = skew_xy}), 6, YMIN);
  REQUIRE(memcmp(apply_with_threads(&p, 1), apply_with_threads(&p, 3), p.space->count * sizeof(double)) == 0);
  poisson_close(&p);
}

static void its_memory_is_counted_beforehand(void **state) {
  poisson p;
  poisson_open(&p, turned_box(*state, (sample_box){{12, 12, 4}, 4, .move = skew_xy}), 8, YMIN);
  const wh_field_problem problem = {.space = p.space, .fixed_faces = p.solver.op.fixed_faces[0]};
  wh_inverse inverse;
  size_t before, after;
  double counted;
  REQUIRE_OK(p.ctx, wh_extruded_bytes(p.mesh, 8, WHORL_FLOAT64, problem.fixed_faces, &counted));
  REQUIRE_OK(p.ctx, whorl_memory_used(p.ctx, WHORL_MEMORY_DEVICE, &before, NULL));
  REQUIRE_OK(p.ctx, wh_extruded_inverse(&problem, &inverse));
  REQUIRE_OK(p.ctx, whorl_memory_used(p.ctx, WHORL_MEMORY_DEVICE, &after, NULL));
  const double library = p.ctx->backend == WHORL_BACKEND_CUDA ? WH_CUBLAS_WORKSPACE : 0;
  REQUIRE_NEAR(sum_over_ranks(p.ctx, (double)(after - before) - library) / sum_over_ranks(p.ctx, counted), 1,
               0.05);
  inverse.destroy(inverse.data);
  poisson_close(&p);
}

static void meshes_in_files_are_solved(void **state) {
  static const char *const files[] = {"re2/pipe_periodic.re2", "re2/ext_cyl.re2", "neko/lid/lid2d.nmsh"};
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    wh_mesh *mesh;
    poisson p;
    REQUIRE_OK(*state, wh_mesh_load(*state, &(wh_mesh_source){.path = test_data(files[i])}, &mesh));
    poisson_open(&p, mesh, 3, NO_SIDES);
    REQUIRE(mesh->product.is_extruded);
    REQUIRE_OK(p.ctx, poisson_use(&p, WH_BY_EXTRUSION, 0));
    REQUIRE(poisson_solve(&p, 1e-10) <= 2);
    poisson_close(&p);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_sides_may_be_periodic_or_fixed),
      cmocka_unit_test(the_line_may_have_any_direction),
      cmocka_unit_test(the_plane_may_be_unstructured_or_curved),
      cmocka_unit_test(every_order_is_solved_on_the_smallest_meshes),
      cmocka_unit_test(a_steeply_graded_line_keeps_its_smooth_modes),
      cmocka_unit_test(a_mesh_that_is_nearly_extruded_is_preconditioned),
      cmocka_unit_test(conditions_that_do_not_separate_are_declined),
      cmocka_unit_test(bits_do_not_depend_on_the_threads),
      cmocka_unit_test(its_memory_is_counted_beforehand),
      cmocka_unit_test(meshes_in_files_are_solved),
  };
  return TEST_RUN(argc, argv, tests);
}
