/* Exact flows that the stabilising terms and the dynamic model must leave as they are. Disturbed, they show
 * whether a GPU gives those terms the values that the CPU does. */
#include "selftest/exact_flow.h"

#include "io/mesh_file.h"
#include "physics/lists.h"
#include <math.h>

/* The velocity and the scalar each get the penalty and an explicit filter. */
static whorl_status stabilise(wh_trial *t, wh_exact_flow *f) {
  json_object *json = json_tokener_parse(
      "{\"type\": \"gradient_jump_penalty\", \"scaling_factor\": 2, \"scaling_exponent\": 4}");
  if (!json) return wh_fail(t->ctx, WHORL_ERR_MEMORY, "out of memory for the settings of a penalty");
  wh_reader reader = {.ctx = t->ctx, .pool = &t->pool};
  const wh_entry entry = {.reader = &reader, .json = json, .key = "penalty", .order = t->order};
  wh_source *sources = wh_pool_host(&t->pool, 2, sizeof *sources, "source terms");
  const whorl_status st =
      sources ? wh_read_source(wh_velocity_sources, &entry, sources, NULL) : t->pool.status;
  json_object_put(json);
  WH_CHECK(st);
  sources[1] = f->source;
  f->settings.velocity.source = f->scalar.source = sources;
  f->settings.velocity.source_count = 2;
  f->scalar.source_count = 1;
  f->settings.velocity.filter = f->scalar.filter =
      (wh_filter){.modes = 1, .is_explicit = true, .share = 0.3, .end_time = INFINITY};
  return WHORL_OK;
}

whorl_status wh_stabilised_shear(wh_trial *t, wh_exact_flow *f) {
  WH_CHECK(wh_curved_shear(t, f));
  return stabilise(t, f);
}

whorl_status wh_stabilised_extrusion(wh_trial *t, wh_exact_flow *f) {
  WH_CHECK(wh_extruded_shear(t, f));
  f->settings.pressure_solver.iterative = true;
  return stabilise(t, f);
}

whorl_status wh_stabilised_plane(wh_trial *t, wh_exact_flow *f) {
  WH_CHECK(wh_plane_shear(t, f));
  return stabilise(t, f);
}

/* -psi for momentum, in an unstable layer. */
static double correction(double zeta) {
  const double x = pow(1 - 16 * zeta, 0.25);
  return 2 * atan(x) - M_PI / 2 - 2 * log((1 + x) / 2) - log((1 + x * x) / 2);
}

/* Couette flow over a wall whose Obukhov length is -0.1, and whose flux the scalar carries. The dynamic model
 * finds no eddy viscosity. */
static whorl_status make_stratified(wh_trial *t, bool is_plane, wh_exact_flow *f) {
  static const char *const exact[] = {"0.8*(slip + y)", "0", "0.6*(slip + y)", "0", "1 + t + y"};
  WH_CHECK((is_plane ? wh_modelled_plane : wh_modelled_shear)(t, f));
  const double length = -0.1, kappa = 0.4, roughness = 0.001;
  const double friction = sqrt(f->settings.velocity.diffusivity), flux = -f->scalar.diffusivity;
  double node[WH_MAX_NQ];
  wh_lobatto_rule(t->order + 1, node, NULL);
  const double height = (1 + node[1]) / 4;
  const double law = log(height / roughness) + correction(height / length) - correction(roughness / length);
  const wh_constant slip = {"slip", .value = friction / kappa * law - height};
  wh_checked_case *checked = wh_pool_host(&t->pool, 1, sizeof *checked, "case");
  wh_reader reader = {.ctx = t->ctx, .pool = &t->pool, .checked = checked};
  const char *text = wh_reader_text(
      &reader,
      "[{\"type\": \"wall_model\", \"model\": \"most\", \"h_index\": 1, \"z0\": %g, \"g\": [0, -1, 0], "
      "\"scalar_field\": \"s\", \"type_of_temp_bc\": \"neumann\", \"bottom_bc_flux_or_temp\": %g, \"beta\": %.17g},"
      "{\"model\": \"dynamic_smagorinsky\"}]",
      roughness, flux, -pow(friction, 3) / (kappa * length * flux));
  f->json = text ? json_tokener_parse(text) : NULL;
  f->eddy = (wh_model){.type = &wh_les_model, .own = wh_pool_host(&t->pool, 1, wh_les_model.size, "model")};
  WH_CHECK(t->pool.status);
  if (!f->json) return wh_fail(t->ctx, WHORL_ERR_MEMORY, "out of memory for the settings of a model");
  wh_entry entry = {
      .reader = &reader, .json = wh_item(f->json, 0), .key = "wall", .components = 3, .order = t->order};
  wh_condition *wall = &f->boundary[0], *lid = &f->boundary[1];
  WH_CHECK(wh_read_condition(wh_velocity_conditions, &entry, wall));
  entry.json = wh_item(f->json, 1);
  WH_CHECK(f->eddy.type->read(&entry, &f->eddy));
  f->eddy.field = f->scalar.eddy;
  f->scalar_boundary[0] = (wh_condition){.type = wall->for_scalar, .own = wall->own};
  for (int n = 0; n < WH_EXACT_FIELDS; n++) f->exact[n] = wh_trial_formula(t, exact[n], &slip, 1);
  for (int c = 0; c < 3; c++) f->settings.velocity.initial[c] = lid->value[c] = f->exact[c];
  return t->pool.status;
}

whorl_status wh_stratified_shear(wh_trial *t, wh_exact_flow *f) { return make_stratified(t, false, f); }

whorl_status wh_stratified_plane(wh_trial *t, wh_exact_flow *f) { return make_stratified(t, true, f); }
