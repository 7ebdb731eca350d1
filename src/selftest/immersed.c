/* The kernels of a Brinkman term, through a stream that is forced through a stiff one. */
#include "selftest/trial.h"

#include "flow/flow.h"
#include "physics/lists.h"
#include "physics/sources/brinkman.h"

enum { SIDES = 6, RATE = 5000, DENSITY = 3 };

/* The body fills a box of 2 by 1 by 1, and the first limit of its drag is too low. */
static whorl_status check(wh_trial *t, const wh_mesh *mesh, bool is_single, wh_flow **flow) {
  const wh_formula *zero = wh_trial_formula(t, "0", NULL, 0), *one = wh_trial_formula(t, "1", NULL, 0);
  WH_CHECK(t->pool.status);
  wh_brinkman term = {.limits = {0, RATE}, .penalty = 1, .count = 1, .body = &(wh_immersed){.zone = one}};
  const wh_source source = {
      .type = &wh_brinkman_source, .start_time = -INFINITY, .end_time = INFINITY, .own = &term};
  wh_condition boundary[SIDES];
  for (int side = 0; side < SIDES; side++)
    boundary[side] = (wh_condition){
        .type = &wh_expression_velocity_condition, .value = {one, zero, zero}, .wall = WH_NO_WALL};
  const wh_flow_settings settings = {.order = t->order,
                                     .time_order = 3,
                                     .is_single = is_single,
                                     .velocity = {.inertia = DENSITY,
                                                  .diffusivity = 0.01,
                                                  .initial = {one},
                                                  .boundary = boundary,
                                                  .source_count = 1,
                                                  .source = &source,
                                                  .solver = {.max_iterations = 200}},
                                     .pressure_solver = {.max_iterations = 200, .iterative = true}};
  WH_CHECK(wh_flow_create(mesh, &settings, flow));
  for (int step = 1; step <= 2; step++) WH_CHECK(wh_flow_step(*flow, 0.1, 0.1 * step));
  wh_load load;
  WH_CHECK(wh_flow_immersed_load(*flow, 0, (double[]){0, 0.25, 0}, &load));
  const double force = 2.0 * DENSITY * RATE, tolerance = is_single ? 1e-3 : 1e-5;
  WH_CHECK(wh_trial_compare(t, "force", load.pressure_force, (double[]){force, 0, 0}, 3, tolerance));
  return wh_trial_compare(t, "torque", load.pressure_torque, (double[]){0, force / 2, -force / 4}, 3,
                          tolerance);
}

whorl_status wh_check_immersed(wh_trial *t) {
  return wh_trial_both_precisions(t, &(wh_mesh_source){.box = {.to = {2, 1, 1}, {2, 2, 2}}}, check);
}
