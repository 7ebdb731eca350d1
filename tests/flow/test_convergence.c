/* Errors against exact solutions fall as the theory says, in space and in time. */
#include "flow/problem.h"

static void kovasznay_converges_spectrally(void **state) {
  double before = 1, pressure_before = INFINITY;
  for (int order = 3; order <= 11; order += 2) {
    const problem p = kovasznay(order);
    run r = start(*state, &p);
    advance(&r, 0.002, 10);
    const double error = velocity_error(&r);
    print_message("order %2d: %.2e in u, %.2e in p\n", order, error, pressure_error(&r, true));
    REQUIRE(error < before / 10);
    REQUIRE(pressure_error(&r, true) < pressure_before / 10);
    pressure_before = pressure_error(&r, true);
    before = error;
    finish(&r);
  }
  REQUIRE(before < 1e-7 && pressure_before < 1e-6);
}

/* Starts with steps so short that the lower orders of the first two leave no trace. */
static void advance_gently(run *r, double dt, double end) {
  for (int halvings = 16; halvings > 0; halvings--) advance(r, dt * pow(2, -halvings / 2.0), 1);
  const double left = end - wh_flow_now(r->flow)->time, steps = round(left / dt);
  advance(r, left / steps, (int)steps);
}

static void ethier_steinman_converges_at_every_order(void **state) {
  double error[16] = {1, 1};
  for (int order = 2; order <= 15; order++) {
    problem p = ethier_steinman(order);
    p.settings.pressure_solver.weighted_tolerance = p.settings.velocity.solver.weighted_tolerance =
        pow(10, -2 - order / 2.0);
    run r = start(*state, &p);
    advance(&r, 1e-6, 3);
    error[order] = velocity_error(&r);
    print_message("order %2d: %.2e in u, %.2e in p, %d iterations\n", order, error[order],
                  pressure_error(&r, true), r.pressure_iterations);
    REQUIRE(error[order] < fmax(error[order - 2] / 10, 1e-10));
    finish(&r);
  }
}

static void ethier_steinman_converges_over_time(void **state) {
  test_is_long();
  double before = 1;
  for (int order = 3; order <= 9; order += 2) {
    problem p = ethier_steinman(order);
    p.settings.pressure_solver.weighted_tolerance = 1e-7;
    run r = start(*state, &p);
    advance_gently(&r, 1e-3, 0.02);
    const double error = velocity_error(&r);
    print_message("order %2d: %.2e in u, %.2e in p\n", order, error, pressure_error(&r, true));
    REQUIRE(error < before / 20);
    REQUIRE(pressure_error(&r, true) < 100 * error);
    before = error;
    finish(&r);
  }
}

static double error_after(whorl_context *ctx, const problem *p, double dt, double end) {
  run r = start(ctx, p);
  advance_gently(&r, dt, end);
  const double error = velocity_error(&r);
  finish(&r);
  return error;
}

static void require_order_in_time(whorl_context *ctx, const problem *p, double dt, double end) {
  const double coarse = error_after(ctx, p, dt, end), fine = error_after(ctx, p, dt / 2, end);
  print_message("time order %d: %.2e, then %.2e: rate %.2f\n", p->settings.time_order, coarse, fine,
                log2(coarse / fine));
  REQUIRE_NEAR(log2(coarse / fine), p->settings.time_order, 0.25);
}

static problem quick_eddy(int time_order) {
  problem p = walsh_eddy(9);
  p.source.box.elements[0] = p.source.box.elements[1] = 7;
  p.settings.time_order = time_order;
  p.settings.pressure_solver.iterative = p.settings.velocity.solver.iterative = false;
  return p;
}

static problem quick_cube(int time_order) {
  problem p = ethier_steinman(11);
  p.map[0] = p.map[1] = p.map[2] = NULL;
  p.settings.time_order = time_order;
  p.settings.pressure_solver.iterative = p.settings.velocity.solver.iterative = false;
  return p;
}

static void each_scheme_has_its_order_in_time(void **state) {
  test_is_long();
  for (int time_order = 1; time_order <= 3; time_order++) {
    /* At second order the leading errors in pure advection cancel, so that gets a flow that also decays. */
    const problem p = time_order == 2 ? quick_cube(2) : quick_eddy(time_order);
    require_order_in_time(*state, &p, time_order == 2 ? 0.004 : 0.008, time_order == 2 ? 0.1 : 0.2);
  }
}

static void third_order_holds_with_moving_boundary_values(void **state) {
  test_is_long();
  const problem p = quick_cube(3);
  require_order_in_time(*state, &p, 0.004, 0.1);
}

static void substeps_keep_the_order_beyond_the_cfl_limit(void **state) {
  test_is_long();
  for (int time_order = 2; time_order <= 3; time_order++) {
    problem p = quick_eddy(time_order);
    p.settings.substep_cfl = 0.5;
    require_order_in_time(*state, &p, 0.02, 0.3);
  }
}

static void collocated_advection_converges_too(void **state) {
  problem p = kovasznay(9);
  p.settings.dealias_points = 0;
  run r = start(*state, &p);
  advance(&r, 0.002, 5);
  REQUIRE(velocity_error(&r) < 1e-5);
  finish(&r);
}

static void default_tolerances_leave_the_error_to_the_time_step(void **state) {
  test_is_long();
  problem p = quick_eddy(3);
  const double exact_solves = error_after(*state, &p, 0.008, 0.2);
  p.settings.pressure_solver.iterative = p.settings.velocity.solver.iterative = true;
  p.settings.pressure_solver.weighted_tolerance = p.settings.velocity.solver.weighted_tolerance = 0;
  REQUIRE_NEAR(error_after(*state, &p, 0.008, 0.2), exact_solves, 0.2 * exact_solves);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(kovasznay_converges_spectrally),
      cmocka_unit_test(ethier_steinman_converges_at_every_order),
      cmocka_unit_test(ethier_steinman_converges_over_time),
      cmocka_unit_test(each_scheme_has_its_order_in_time),
      cmocka_unit_test(third_order_holds_with_moving_boundary_values),
      cmocka_unit_test(substeps_keep_the_order_beyond_the_cfl_limit),
      cmocka_unit_test(collocated_advection_converges_too),
      cmocka_unit_test(default_tolerances_leave_the_error_to_the_time_step),
  };
  return TEST_RUN(argc, argv, tests);
}
