/* What must not change the answer: the back end, the ranks, the threads, the solver, the units, the
 * numbering. */
#include "flow/problem.h"

#include "sem/space.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Affine, trilinear and curved elements, with every kind of boundary and far from a solution. */
static problem rough_duct(int order) {
  problem p = {.source = {.box = {{0, 0, 0}, {6, 1, 1}, {6, 3, 3}, {false, false, false}}, .map_nodes = true},
               .map = {"x", "y*(1 + if(x > 2, 0.1*(x - 2), 0))", "z + if(x > 4, 0.05*sin(pi*x)^2*y, 0)"},
               .exact = {"z*(2 - z)*(1 + 0.1*sin(3*t + y))", "0.2*sin(x + 2*z)", "0.1*cos(x*y)"},
               .kind = {0, &wh_expression_velocity_condition, &wh_outflow_condition, &wh_symmetry_condition,
                        &wh_no_slip_condition, &wh_no_slip_condition, &wh_normal_outflow_condition},
               .dong_width = 0.1,
               .settings = tight_settings(order, 0.01)};
  p.settings.velocity.filter.modes = 1;
  p.settings.velocity.filter.weight = 5;
  p.settings.velocity.filter.end_time = 1;
  p.settings.pressure_solver.weighted_tolerance = p.settings.velocity.solver.weighted_tolerance = 1e-8;
  return p;
}

typedef struct {
  size_t count;
  double *values; /* u, v, w and p on the whole mesh, in the order of its file */
  wh_flow_state state;
  int iterations;
} answer;

static answer solve(whorl_context *ctx, const problem *p, double dt) {
  const size_t nq = p->settings.order + 1, nodes = nq * nq * nq;
  run r = start(ctx, p);
  advance(&r, dt, 4);
  answer a = {4 * nodes * r.mesh->entities[3], NULL, *wh_flow_now(r.flow), r.pressure_iterations};
  REQUIRE((a.values = calloc(a.count, sizeof(double))));
  for (wh_flow_field field = WH_FIELD_U; field <= WH_FIELD_P; field++) {
    double *mine = field_of(&r, field);
    for (int32_t e = 0; e < r.mesh->count; e++)
      memcpy(a.values + (4 * r.mesh->element[e].id + field) * nodes, mine + e * nodes, nodes * sizeof *mine);
    free(mine);
  }
  MPI_Allreduce(MPI_IN_PLACE, a.values, (int)a.count, MPI_DOUBLE, MPI_SUM, ctx->comm);
  finish(&r);
  return a;
}

static void require_same(answer a, answer b, double tolerance) {
  for (size_t n = 0; n < a.count; n++) REQUIRE_NEAR(a.values[n], b.values[n], tolerance);
  REQUIRE_NEAR(a.state.energy, b.state.energy, tolerance);
  REQUIRE_NEAR(a.state.cfl_rate, b.state.cfl_rate, 1000 * tolerance);
  free(a.values);
  free(b.values);
}

static answer solve_on_one_cpu(const problem *p, double dt) {
  const whorl_context_options options = {.size = sizeof options, .backend = WHORL_BACKEND_CPU};
  whorl_context *alone;
  REQUIRE(whorl_context_create(MPI_COMM_SELF, &options, &alone) == WHORL_OK);
  const answer a = solve(alone, p, dt);
  whorl_context_destroy(alone);
  return a;
}

static void every_back_end_and_rank_count_agrees_with_one_cpu(void **state) {
  const whorl_context *ctx = *state;
  const int highest = ctx->backend == WHORL_BACKEND_CUDA && ctx->ranks == 1 ? 9 : ctx->ranks == 2 ? 5 : 3;
  for (int order = 2; order <= highest; order++) {
    problem p = rough_duct(order);
    p.settings.substep_cfl = order % 4 == 1 ? 1 : 0;
    const answer here = solve(*state, &p, 0.002), alone = solve_on_one_cpu(&p, 0.002);
    REQUIRE(here.iterations <= 1.1 * alone.iterations);
    require_same(here, alone, 1e-7);
  }
}

static void runs_repeat_bit_for_bit_on_any_number_of_threads(void **state) {
  const problem p = rough_duct(((const whorl_context *)*state)->ranks == 1 ? 7 : 3);
  const int threads = omp_get_max_threads();
  omp_set_num_threads(3);
  const answer first = solve(*state, &p, 0.002);
  omp_set_num_threads(1);
  require_same(first, solve(*state, &p, 0.002), 0);
  omp_set_num_threads(threads);
}

static void thin_periodic_boxes_agree_with_the_direct_solver(void **state) {
  static const int sizes[][3] = {{1, 1, 1}, {2, 1, 1}, {2, 2, 2}, {4, 4, 1}};
  for (int n = 0; n < 4; n++) {
    problem p = taylor_green(4, sizes[n][0], sizes[n][1], sizes[n][2]);
    p.exact[2] = "0.3*cos(x + y)";
    const answer iterative = solve(*state, &p, 0.01);
    p.settings.pressure_solver.iterative = p.settings.velocity.solver.iterative = false;
    const answer direct = solve_on_one_cpu(&p, 0.01);
    REQUIRE(direct.iterations <= 12);
    require_same(iterative, direct, 1e-8);
  }
}

static void turning_the_elements_changes_nothing(void **state) {
  test_mesh made = test_box(3, 3, 2, 2, 4);
  problem p = rough_duct(3);
  p.made = &made;
  p.source.map_nodes = false;
  p.map[0] = "x + 0.2*x*y", p.map[1] = "y", p.map[2] = "z";
  p.exact[0] = "y*(1 - y)", p.exact[1] = "0.2*sin(x + 2*pi*z)";
  const answer plain = solve(*state, &p, 0.002);
  test_rotate_randomly(&made, 11);
  const answer turned = solve(*state, &p, 0.002);
  REQUIRE_NEAR(turned.state.energy, plain.state.energy, 1e-11);
  REQUIRE_NEAR(turned.state.cfl_rate, plain.state.cfl_rate, 1e-7);
  REQUIRE(abs(turned.iterations - plain.iterations) <= 4);
  free(plain.values);
  free(turned.values);
  test_free_mesh(&made);
}

/* Steps of several sizes, with a velocity written between them. Returns the energy. */
static double stir(whorl_context *ctx, const problem *p, bool curved) {
  run r = start(ctx, p);
  const wh_space *space = wh_flow_space(r.flow);
  int32_t count = space->on_elements[WHORL_FLOAT64].geometry.curved;
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT32_T, MPI_SUM, ctx->comm);
  REQUIRE((count > 0) == curved);
  advance(&r, 0.05, 4);
  const double *v;
  REQUIRE(wh_flow_values(r.flow, WH_FIELD_V, &v) == WHORL_OK);
  REQUIRE(wh_flow_write(r.flow, WH_FIELD_W, v) == WHORL_OK);
  advance(&r, 0.04, 2);
  advance(&r, 0.06, 2);
  const double energy = wh_flow_now(r.flow)->energy;
  finish(&r);
  return energy;
}

/* Only curved elements keep the fluxes of earlier levels. */
static void substeps_agree_on_barely_curved_elements(void **state) {
  test_is_long();
  for (int time_order = 1; time_order <= 3; time_order++) {
    problem p = taylor_green(3, 6, 3, 2);
    p.settings.time_order = time_order;
    p.settings.substep_cfl = 0.1;
    p.source.map_nodes = true;
    const double straight = stir(*state, &p, false);
    p.map[0] = "x + if(x > 0, 1e-7*sin(x)^2*sin(3*y)*cos(z), 0)", p.map[1] = "y", p.map[2] = "z";
    REQUIRE_NEAR(stir(*state, &p, true), straight, 1e-8);
  }
}

/* Carries a scalar through a frozen flow whose w becomes its v after the first step. */
static double *carry_scalar(whorl_context *ctx, bool placed, size_t *count) {
  problem p = taylor_green(3, 3, 3, 2);
  wh_formula *initial;
  REQUIRE_OK(ctx, wh_formula_compile(ctx, "sin(z)", NULL, 0, &initial));
  const wh_equation_settings scalar = {.name = "s",

                                       .diffusivity = 0.01,
                                       .initial = {initial},
                                       .solver = p.settings.velocity.solver};
  p.source.map_nodes = p.settings.velocity.frozen = true;
  p.map[0] = "x + 0.1*sin(x)*sin(y)", p.map[1] = "y", p.map[2] = "z";
  p.settings.substep_cfl = 0.5;
  p.settings.scalar_count = 1;
  p.settings.scalar = &scalar;
  run r = start(ctx, &p);
  advance(&r, 0.05, 1);
  double *by_element = field_of(&r, WH_FIELD_V);
  const double *by_node;
  REQUIRE_OK(ctx, wh_flow_values(r.flow, WH_FIELD_V, &by_node));
  REQUIRE_OK(ctx, placed ? wh_flow_place(r.flow, WH_FIELD_W, by_element)
                         : wh_flow_write(r.flow, WH_FIELD_W, by_node));
  advance(&r, 0.05, 2);
  double *values = field_of(&r, WH_FIRST_SCALAR);
  *count = (size_t)r.mesh->count * 4 * 4 * 4;
  free(by_element);
  finish(&r);
  wh_formula_destroy(initial);
  return values;
}

/* A restart from Neko's checkpoint places a velocity between steps. */
static void substeps_follow_a_frozen_velocity_that_is_replaced(void **state) {
  size_t count;
  double *placed = carry_scalar(*state, true, &count), *written = carry_scalar(*state, false, &count);
  for (size_t i = 0; i < count; i++) REQUIRE_NEAR(placed[i], written[i], 1e-10);
  free(placed);
  free(written);
}

/* Lengths of micrometres and speeds of millimetres a second. */
static void default_tolerances_do_not_depend_on_the_units(void **state) {
  problem p = taylor_green(5, 3, 3, 2);
  p.settings.pressure_solver.weighted_tolerance = p.settings.velocity.solver.weighted_tolerance = 0;
  const answer plain = solve(*state, &p, 0.01);
  p.map[0] = "1e-6*x", p.map[1] = "1e-6*y", p.map[2] = "1e-6*z";
  p.exact[0] = "1e-3*sin(1e6*x)*cos(1e6*y)*cos(1e6*z)", p.exact[1] = "-1e-3*cos(1e6*x)*sin(1e6*y)*cos(1e6*z)";
  p.settings.velocity.diffusivity *= 1e-9;
  const answer small = solve(*state, &p, 1e-5);
  REQUIRE_NEAR(1e6 * small.state.energy, plain.state.energy, 1e-9);
  REQUIRE(small.iterations == plain.iterations);
  free(plain.values);
  free(small.values);
}

/* There the inverse mass, times a square, is beyond the range of FP32. */
static void solves_converge_on_tiny_elements(void **state) {
  problem p = taylor_green(5, 3, 3, 2);
  p.settings.pressure_solver.weighted_tolerance = p.settings.velocity.solver.weighted_tolerance = 0;
  const answer plain = solve(*state, &p, 0.01);
  p.map[0] = "1e-12*x", p.map[1] = "1e-12*y", p.map[2] = "1e-12*z";
  p.exact[0] = "sin(1e12*x)*cos(1e12*y)*cos(1e12*z)", p.exact[1] = "-cos(1e12*x)*sin(1e12*y)*cos(1e12*z)";
  p.settings.velocity.diffusivity *= 1e-12;
  const answer tiny = solve(*state, &p, 1e-14);
  REQUIRE(tiny.state.velocity.converged && tiny.state.pressure.converged);
  REQUIRE_NEAR(tiny.state.energy, plain.state.energy, 1e-9);
  free(plain.values);
  free(tiny.values);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_back_end_and_rank_count_agrees_with_one_cpu),
      cmocka_unit_test(runs_repeat_bit_for_bit_on_any_number_of_threads),
      cmocka_unit_test(thin_periodic_boxes_agree_with_the_direct_solver),
      cmocka_unit_test(turning_the_elements_changes_nothing),
      cmocka_unit_test(substeps_agree_on_barely_curved_elements),
      cmocka_unit_test(substeps_follow_a_frozen_velocity_that_is_replaced),
      cmocka_unit_test(default_tolerances_do_not_depend_on_the_units),
      cmocka_unit_test(solves_converge_on_tiny_elements),
  };
  return TEST_RUN(argc, argv, tests);
}
