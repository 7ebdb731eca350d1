/* The kernels of a mesh that moves: a tank on a spring, and a mesh that wobbles in a steady shear. */
#include "selftest/trial.h"

#include "flow/flow.h"
#include "io/mesh_file.h"
#include "physics/lists.h"
#include "physics/models/rans.h"

enum { SIDES = 6, STEPS = 4 };
static const double dt = 0.01;

typedef struct {
  wh_trial *t;
  wh_mesh *mesh;
  wh_flow *flow;
  wh_flow_settings settings;
  wh_condition boundary[SIDES];
  wh_driver driver;
  wh_model model;
} moving_flow;

static const wh_formula *formula(const moving_flow *f, const char *text) {
  return wh_trial_formula(f->t, text, NULL, 0);
}

static whorl_status run(moving_flow *f, wh_condition condition, bool is_plane) {
  const wh_mesh_source source = {.box = {.to = {1, 1, 1}, {2, 1, 1}, .lacks_z = is_plane}, .moves = true};
  for (int side = 0; side < SIDES; side++) f->boundary[side] = condition;
  WH_CHECK(f->t->pool.status);
  WH_CHECK(wh_mesh_load(f->t->ctx, &source, &f->mesh));
  if (is_plane) wh_mesh_flatten(f->mesh);
  WH_CHECK(wh_flow_create(f->mesh, &f->settings, &f->flow));
  for (int step = 1; step <= STEPS; step++) WH_CHECK(wh_flow_step(f->flow, dt, step * dt));
  return wh_flow_show_mesh(f->flow);
}

static whorl_status expect(const moving_flow *f, const char *name, const char *text) {
  return wh_trial_expect_field(f->t, f->flow, name, text, 1e-5);
}

/* The fluid has the tank's speed from the start, so nothing acts on either. */
static whorl_status check_tank(moving_flow *f) {
  f->driver =
      (wh_driver){.is_body = true,
                  .freedom[1] = {.is_free = true, .inertia = 1, .velocity = 2, .force = formula(f, "0")}};
  f->settings.velocity.initial[1] = formula(f, "2");
  f->model = (wh_model){.type = &wh_distance_model, .field = "wall_distance"};
  f->settings.model_count = 1;
  WH_CHECK(run(f, (wh_condition){.type = &wh_moving_wall_condition, .own = &f->driver}, true));
  WH_CHECK(expect(f, "v", "2"));
  return expect(f, "wall_distance", "min(min(x, 1 - x), min(y - 2*t, 1 + 2*t - y))");
}

/* Nodes move at a steady speed, so they see a flow that is linear in time. */
static whorl_status check_shear(moving_flow *f) {
  const wh_formula *shear = formula(f, "1 + y + z"), *zero = formula(f, "0");
  f->driver = (wh_driver){
      .displacement = {formula(f, "t*y"), formula(f, "t*(x - 2*z)"), formula(f, "t*(1 + y - z)")}};
  f->settings.motion.everywhere = &f->driver;
  f->settings.velocity.initial[0] = shear;
  f->settings.velocity.source_count = 1;
  f->settings.velocity.full_stress = true;
  const wh_source nothing = {.type = &wh_expression_force_source, .value = {formula(f, "0*x"), zero, zero}};
  f->settings.velocity.source = &nothing;
  WH_CHECK(
      run(f, (wh_condition){.type = &wh_expression_velocity_condition, .value = {shear, zero, zero}}, false));
  return expect(f, "u", "1 + y + z");
}

static whorl_status check_trespass(moving_flow *f) {
  f->driver =
      (wh_driver){.key = "motion", .displacement = {formula(f, "t*x*y"), formula(f, "0"), formula(f, "0")}};
  f->settings.motion.everywhere = &f->driver;
  const whorl_status st = run(f, (wh_condition){.type = &wh_no_slip_condition}, true);
  if (st == WHORL_ERR_INPUT) return WHORL_OK;
  return st != WHORL_OK ? st : wh_fail(f->t->ctx, WHORL_ERR_DEVICE, "a wall at rest has moved unseen");
}

whorl_status wh_check_moving(wh_trial *t) {
  whorl_status st = WHORL_OK;
  for (int n = 0; n < 5 && st == WHORL_OK; n++) {
    moving_flow f = {.t = t};
    f.settings = (wh_flow_settings){
        .order = t->order,
        .time_order = 3,
        .is_single = n % 2,
        .dealias_points = 3 * (t->order + 1) / 2,
        .velocity = {.inertia = 1, .diffusivity = 0.01, .boundary = f.boundary, .solver.max_iterations = 200},
        .pressure_solver.max_iterations = 200,
        .model = &f.model};
    st = (n < 2 ? check_tank : n < 4 ? check_shear : check_trespass)(&f);
    wh_flow_destroy(f.flow);
    wh_mesh_destroy(f.mesh);
  }
  return st;
}
