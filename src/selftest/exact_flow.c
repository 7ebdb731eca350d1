#include "selftest/exact_flow.h"

#include "io/mesh_file.h"
#include <math.h>

static const double viscosity = 0.05, conductivity = 0.03;

/* All sides take the exact values. */
static void set_defaults(const wh_trial *t, wh_exact_flow *f) {
  const wh_solver_settings solver = {
      .weighted_tolerance = 1e-7, .max_iterations = 200, .projection_size = 2, .iterative = true};
  for (int side = 0; side < WH_BOX_SIDES; side++) {
    f->boundary[side] = (wh_boundary){WH_GIVEN_VELOCITY, .velocity = {f->exact[0], f->exact[1], f->exact[2]}};
    f->scalar_boundary[side] = (wh_scalar_boundary){WH_GIVEN_VALUE, .value = f->exact[WH_FIRST_SCALAR]};
  }
  f->scalar = (wh_scalar_settings){.name = "s",
                                   .capacity = 1,
                                   .conductivity = conductivity,
                                   .initial = f->exact[WH_FIRST_SCALAR],
                                   .boundary = f->scalar_boundary,
                                   .solver = solver};
  f->source = (wh_source){WH_GIVEN_SOURCE, .end_time = INFINITY};
  f->settings = (wh_flow_settings){.order = t->order,
                                   .time_order = 3,
                                   .viscosity = viscosity,
                                   .initial = {f->exact[0], f->exact[1], f->exact[2]},
                                   .boundary = f->boundary,
                                   .velocity_solver = solver,
                                   .pressure_solver = solver,
                                   .scalar_count = 1,
                                   .scalar = &f->scalar};
}

static void set_shear(wh_trial *t, wh_exact_flow *f) {
  static const char *const exact[] = {"1", "a*(x - t)", "b*(x - t)", "f*x + g*y + h*z", "2 + x - t"};
  const wh_constant constants[] = {{"f", wh_shear_force[0]},
                                   {"g", wh_shear_force[1]},
                                   {"h", wh_shear_force[2]},
                                   {"a", WH_SHEAR_V},
                                   {"b", WH_SHEAR_W}};
  for (int n = 0; n < WH_EXACT_FIELDS; n++) f->exact[n] = wh_trial_formula(t, exact[n], constants, 5);
  set_defaults(t, f);
  for (int c = 0; c < 3; c++) f->source.value[c] = wh_trial_formula(t, constants[c].name, constants, 5);
  f->settings.terms = (wh_terms){.source_count = 1, .source = &f->source};
}

/* On the curved mesh the flux is cubic, which order 2 cannot hold. */
whorl_status wh_curved_shear(wh_trial *t, wh_exact_flow *f) {
  set_shear(t, f);
  return wh_trial_mesh(t, t->order > 2 ? WH_CURVED : WH_TRILINEAR, &f->mesh);
}

whorl_status wh_substepped_shear(wh_trial *t, wh_exact_flow *f) {
  set_shear(t, f);
  f->settings.substep_cfl = 1;
  f->settings.dealias_points = 3 * (t->order + 1) / 2;
  return wh_trial_mesh(t, WH_CURVED, &f->mesh);
}

/* In the unit cube. Only the x axis has no symmetry to fold on,
 * and the scalar has a given flux at its end. */
whorl_status wh_box_shear(wh_trial *t, wh_exact_flow *f) {
  enum { XMAX = 1 };
  static const char *const map[] = {"x*(2 + x)/3", "y", "z"};
  wh_mesh_source source = {.box = {.to = {1, 1, 1}, .elements = {2, 2, 1}}};
  for (int x = 0; x < 3; x++) source.map[x] = wh_trial_formula(t, map[x], NULL, 0);
  set_shear(t, f);
  f->scalar_boundary[XMAX] = (wh_scalar_boundary){
      WH_GIVEN_FLUX, .value = wh_trial_formula(t, "k", &(wh_constant){"k", conductivity}, 1)};
  f->settings.velocity_solver.iterative = f->settings.pressure_solver.iterative = false;
  f->scalar.solver.iterative = false;
  WH_CHECK(t->pool.status);
  return wh_mesh_load(t->ctx, &source, &f->mesh);
}

/* Along x, with skewed quadrilaterals in the plane. */
whorl_status wh_extruded_shear(wh_trial *t, wh_exact_flow *f) {
  static const char *const map[] = {"x*(2 + x)/3", "y*(1 + z/4)", "z + y/5"};
  wh_mesh_source source = {.box = {.to = {1, 1, 1}, .elements = {2, 3, 2}}};
  for (int x = 0; x < 3; x++) source.map[x] = wh_trial_formula(t, map[x], NULL, 0);
  set_shear(t, f);
  f->settings.pressure_solver.iterative = false;
  WH_CHECK(t->pool.status);
  return wh_mesh_load(t->ctx, &source, &f->mesh);
}

/* The speed at the wall for which the rough log law gives the stress of a unit shear. */
static double slip_speed(int order, double element_size, double smagorinsky, wh_wall_law law) {
  double node[WH_MAX_NQ];
  wh_lobatto_rule(order + 1, node, NULL);
  const double height = element_size * (1 + node[1]) / 2;
  const double stress = viscosity + pow(smagorinsky * element_size / order, 2);
  return sqrt(stress) / law.kappa * log(height / law.roughness) - height;
}

/* Couette flow with Smagorinsky's model and a wall model, and a scalar that is heated evenly. */
whorl_status wh_modelled_shear(wh_trial *t, wh_exact_flow *f) {
  enum { LOWER_WALL = 0, EDDY_FIELD = WH_EXACT_FIELDS };
  static const char *const exact[] = {"0.8*(slip + y)", "0", "0.6*(slip + y)", "0", "1 + y + t"};
  const wh_mesh_source source = {.box = {.to = {1, 1, 1}, {2, 2, 2}, .periodic = {true, false, true}}};
  const wh_wall_law law = {.kappa = 0.41, .roughness = 0.001};
  f->eddy = (wh_eddy_settings){"nu_t", WH_SMAGORINSKY, .constant = 1.5, .width = WH_AVERAGE_WIDTH};
  const wh_constant slip = {"slip", slip_speed(t->order, 0.5, f->eddy.constant, law)};
  for (int n = 0; n < WH_EXACT_FIELDS; n++) f->exact[n] = wh_trial_formula(t, exact[n], &slip, 1);
  set_defaults(t, f);
  f->boundary[LOWER_WALL] = (wh_boundary){WH_WALL_MODEL, .law = law, .sample = 1};
  f->source.value[0] = wh_trial_formula(t, "1", NULL, 0);
  f->scalar.terms = (wh_terms){.source_count = 1, .source = &f->source};
  f->scalar.eddy_share = 0.9;
  f->scalar.eddy_field = f->settings.eddy_field = EDDY_FIELD;
  f->settings.full_stress = true;
  f->settings.eddy_count = 1;
  f->settings.eddy = &f->eddy;
  WH_CHECK(t->pool.status);
  return wh_mesh_load(t->ctx, &source, &f->mesh);
}
