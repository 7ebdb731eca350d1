/* The kernel for fluid that enters through an open boundary. */
#include "selftest/trial.h"

#include "flow/flow.h"
#include "physics/lists.h"

enum { SIDES = 6 };

/* A uniform stream carries s = x for one step. That leaves the inlet as it was. */
static whorl_status check(wh_trial *t, const wh_mesh *mesh, bool is_single, wh_flow **flow) {
  const double dt = 0.01;
  const wh_formula *one = wh_trial_formula(t, "1", NULL, 0), *x = wh_trial_formula(t, "x", NULL, 0);
  wh_condition open_side[SIDES], free_side[SIDES];
  for (int side = 0; side < SIDES; side++) {
    open_side[side] = (wh_condition){.type = &wh_outflow_condition};
    free_side[side] =
        (wh_condition){.type = &wh_neumann_condition, .flux = {wh_trial_formula(t, "0", NULL, 0)}};
  }
  WH_CHECK(t->pool.status);
  const wh_equation_settings scalar = {
      .name = "s",
      .inertia = 1,
      .diffusivity = 1e-12,
      .initial = {x},
      .boundary = free_side,
      .solver = {.absolute_tolerance = is_single ? 0 : 1e-13, .max_iterations = 200}};
  const wh_flow_settings settings = {
      .order = t->order,
      .time_order = 1,
      .is_single = is_single,
      .velocity = {.inertia = 1, .diffusivity = 1, .initial = {one}, .boundary = open_side, .frozen = true},
      .scalar_count = 1,
      .scalar = &scalar};
  WH_CHECK(wh_flow_create(mesh, &settings, flow));
  WH_CHECK(wh_flow_step(*flow, dt, dt));
  return wh_trial_expect_field(t, *flow, "s", "if(x > 1e-6, x - t, 0)", is_single ? 1e-5 : 1e-9);
}

whorl_status wh_check_open_ends(wh_trial *t) {
  return wh_trial_both_precisions(t, &(wh_mesh_source){.box = {.to = {2, 1, 1}, {1, 1, 1}}}, check);
}
