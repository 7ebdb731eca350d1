/* The kernels of varying properties, of a gas and of RANS, through flows whose fields are known. */
#include "selftest/trial.h"

#include "flow/flow.h"
#include "io/mesh_file.h"
#include "physics/lists.h"
#include "physics/models/rans.h"
#include <math.h>

enum { SIDES = 6, STEPS = 3 };
static const double dt = 0.01;

typedef struct {
  wh_trial *t;
  wh_mesh *mesh;
  wh_flow *flow;
  wh_flow_settings settings;
  wh_equation_settings scalar[2];
  wh_condition boundary[2][SIDES];
  wh_model model[3];
  wh_source heating;
} material_flow;

static const wh_formula *formula(wh_trial *t, const char *text) { return wh_trial_formula(t, text, NULL, 0); }

/* Couette flow along x, whose scalars have no flux through the walls. */
static whorl_status begin(wh_trial *t, bool is_single, material_flow *f) {
  const wh_mesh_source source = {.box = {.to = {1, 1, 1}, {2, 2, 2}, {true, false, true}}};
  const wh_solver_settings solver = {.max_iterations = 200};
  const wh_formula *zero = formula(t, "0"), *shear = formula(t, "2*y");
  for (int side = 0; side < SIDES; side++) {
    f->boundary[0][side] = (wh_condition){
        .type = &wh_expression_velocity_condition, .value = {shear, zero, zero}, .wall = WH_NO_WALL};
    f->boundary[1][side] = (wh_condition){.type = &wh_no_flux_condition};
  }
  for (int n = 0; n < 2; n++)
    f->scalar[n] = (wh_equation_settings){.inertia = 1,
                                          .diffusivity = 0.01,
                                          .conductivity = 0.01,
                                          .boundary = f->boundary[1],
                                          .solver = solver};
  f->t = t;
  f->settings = (wh_flow_settings){.order = t->order,
                                   .time_order = 3,
                                   .is_single = is_single,
                                   .velocity = {.inertia = 1,
                                                .diffusivity = 0.01,
                                                .initial = {shear},
                                                .boundary = f->boundary[0],
                                                .solver = solver},
                                   .pressure_solver = {.max_iterations = 200, .iterative = true},
                                   .scalar = f->scalar,
                                   .model = f->model};
  WH_CHECK(t->pool.status);
  return wh_mesh_load(t->ctx, &source, &f->mesh);
}

static whorl_status run(material_flow *f, int steps) {
  WH_CHECK(f->t->pool.status);
  WH_CHECK(wh_flow_create(f->mesh, &f->settings, &f->flow));
  for (int step = 1; step <= steps; step++) WH_CHECK(wh_flow_step(f->flow, dt, step * dt));
  return WHORL_OK;
}

static whorl_status expect(const material_flow *f, const char *name, const char *text, double tolerance) {
  return wh_trial_expect_field(f->t, f->flow, name, text, tolerance);
}

/* A closed gas is heated evenly, so that cv dT/dt is the source. Single precision has no gas, and there a
 * fluid only grows lighter. */
static whorl_status check_gas(material_flow *f) {
  static const wh_model_type property = {.follows_fields = true};
  static const wh_source_type sink = {
      .has_values = true, .finds_sink = true, .is_implicit = true, .add_at_end = wh_add_source_values};
  f->heating = (wh_source){.type = &sink,
                           .start_time = -INFINITY,
                           .end_time = INFINITY,
                           .value = {formula(f->t, "0.07 + 2*(mean(temperature) - temperature)")}};
  f->scalar->name = "temperature";
  f->scalar->initial[0] = formula(f->t, "1");
  f->scalar->varying_capacity = formula(f->t, "3.5*temperature/temperature");
  f->scalar->source_count = f->settings.scalar_count = 1;
  f->scalar->source = &f->heating;
  const bool is_gas = !f->settings.is_single;
  f->settings.density = formula(f->t, is_gas ? "p0/temperature" : "1/temperature");
  if (is_gas) f->settings.gas = (wh_gas_settings){.gas_constant = 1, .p0 = 1};
  f->settings.model_count = 1 + is_gas;
  for (int n = 0; n < 2; n++)
    f->model[n] = (wh_model){.type = &property, .field = n == is_gas ? "rho" : "p0"};
  WH_CHECK(run(f, STEPS));
  WH_CHECK(expect(f, "u", "2*y", 1e-5));
  return is_gas ? expect(f, "p0", "1 + 0.028*t", 1e-5) : expect(f, "temperature", "exp(0.02*t)", 1e-5);
}

/* One step from uniform values, far from any wall. The closure's terms are then those of its outer constants.
 */
static whorl_status check_rans(material_flow *f) {
  wh_model *rans = &f->model[1];
  json_object *json = json_tokener_parse("{\"model\": \"sst\", \"intensity\": 1, \"viscosity_ratio\": 1}");
  f->model[0] = (wh_model){.type = &wh_distance_model, .field = "wall_distance"};
  *rans =
      (wh_model){.type = &wh_rans_model, .own = wh_pool_host(&f->t->pool, 1, wh_rans_model.size, "model")};
  const wh_checked_case *nothing = wh_pool_host(&f->t->pool, 1, sizeof *nothing, "case");
  const whorl_status st =
      rans->own && nothing
          ? rans->type->read(&(wh_entry){.reader = &(wh_reader){.checked = nothing}, .json = json}, rans)
          : f->t->pool.status;
  json_object_put(json);
  WH_CHECK(st);
  for (int n = 0; n < 2; n++) {
    f->scalar[n].name = n ? "tau" : "k";
    f->scalar[n].initial[0] = formula(f->t, n ? "0.5" : "0.2");
    f->scalar[n].eddy = f->settings.velocity.eddy = "nut";
    f->scalar[n].eddy_share = 1;
  }
  f->settings.velocity.full_stress = true;
  f->settings.scalar_count = f->settings.model_count = 2;
  WH_CHECK(run(f, 1));
  WH_CHECK(expect(f, "nut", "0.1", 1e-5));
  WH_CHECK(expect(f, "k", "(0.2/t + min(0.1*4, 10*0.09*0.2/0.5))/(1/t + 0.09/0.5)", 1e-5));
  return expect(f, "tau", "(0.5/t + 0.0828 + 0.44)/(1/t + 2*0.44*0.5*4)", 1e-5);
}

whorl_status wh_check_materials(wh_trial *t) {
  whorl_status st = WHORL_OK;
  for (int n = 0; n < 4 && st == WHORL_OK; n++) {
    material_flow f = {0};
    st = begin(t, n % 2, &f);
    if (st == WHORL_OK) st = (n / 2 ? check_rans : check_gas)(&f);
    wh_flow_destroy(f.flow);
    wh_mesh_destroy(f.mesh);
  }
  return st;
}
