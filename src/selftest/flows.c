/* The sweeps of a time step and the solvers' kernels, through whole flows. A preconditioner leaves no mark on
 * the answer, so its iterations are counted. */
#include "selftest/exact_flow.h"

#include "base/sibling.h"
#include "solve/separable/kernels.h"
#include <math.h>

WH_COVERS(wh_direct_kernels, 7);

enum { MULTIGRID_ITERATIONS = 9, DIRECT_ITERATIONS = 3 }; /* at most; they take 7 and 2 */
static const double dt = 1e-3, tolerance = 1e-6;
static wh_flow_recipe *const recipes[] = {wh_curved_shear,         wh_box_shear,        wh_extruded_shear,
                                          wh_substepped_shear,     wh_modelled_shear,   wh_plane_shear,
                                          wh_modelled_plane,       wh_swirling_strain,  wh_stabilised_shear,
                                          wh_stabilised_extrusion, wh_stabilised_plane, wh_stratified_shear,
                                          wh_stratified_plane};
enum { RECIPES = sizeof recipes / sizeof *recipes };

static int steps_of(const wh_trial *t) { return t->variant == WH_TIGHT_FLOW ? 3 : 6; }

/* The pressure takes up the errors of the velocity over the step. */
static double tolerance_of(const wh_trial *t, wh_flow_field field) {
  return t->variant == WH_TIGHT_FLOW ? tolerance : field == WH_FIELD_P ? 10 * tolerance / dt : 10 * tolerance;
}

static void release(wh_exact_flow *f) {
  wh_flow_destroy(f->flow);
  wh_mesh_destroy(f->mesh);
  json_object_put(f->json);
}

static whorl_status run(wh_trial *t, wh_exact_flow *f) {
  const size_t nq = (size_t)t->order + 1;
  f->count = f->mesh->count * nq * nq * nq;
  for (int n = 0; n < WH_EXACT_FIELDS; n++) f->values[n] = wh_trial_zeros(t, f->count);
  WH_CHECK(t->pool.status);
  WH_CHECK(wh_flow_create(f->mesh, &f->settings, &f->flow));
  const wh_flow_state *now = wh_flow_now(f->flow);
  for (int step = 1; step <= steps_of(t); step++) {
    WH_CHECK(wh_flow_step(f->flow, dt, step * dt));
    if (!now->pressure.converged || !now->velocity.converged || !now->scalar.converged)
      return wh_fail(t->ctx, WHORL_ERR_DEVICE, "a solve of step %d does not converge", step);
    if (now->pressure.iterations > f->most_iterations) f->most_iterations = now->pressure.iterations;
  }
  for (int n = 0; n < WH_EXACT_FIELDS; n++) WH_CHECK(wh_flow_read(f->flow, n, f->values[n]));
  return WHORL_OK;
}

/* A field may be zero, so both sides are shifted to where errors count against the scale of the flow. */
static whorl_status expect_field(wh_trial *t, const wh_exact_flow *f, wh_flow_field field, double *expected) {
  const double offset = field == WH_FIELD_P ? f->values[field][0] - expected[0] : 0;
  for (size_t i = 0; i < f->count; i++) {
    f->values[field][i] += 1 - offset;
    expected[i] += 1;
  }
  return wh_trial_compare(t, wh_flow_field_name(f->flow, field), f->values[field], expected, f->count,
                          tolerance_of(t, field));
}

static whorl_status run_exact(wh_trial *t, wh_flow_recipe *recipe, wh_exact_flow *f) {
  WH_CHECK(recipe(t, f));
  WH_CHECK(run(t, f));
  const size_t nodes = f->count / f->mesh->count;
  double *xyz = wh_trial_zeros(t, 3 * f->count), *expected = wh_trial_zeros(t, f->count);
  WH_CHECK(t->pool.status);
  for (int32_t e = 0; e < f->mesh->count; e++) wh_mesh_nodes(f->mesh, e, t->order + 1, xyz + 3 * nodes * e);
  for (int n = 0; n < WH_EXACT_FIELDS; n++) {
    for (size_t i = 0; i < f->count; i++) {
      const double *x = xyz + 3 * nodes * (i / nodes) + i % nodes;
      expected[i] = wh_formula_value(f->exact[n], (double[]){x[0], x[nodes], x[2 * nodes]}, steps_of(t) * dt);
    }
    WH_CHECK(expect_field(t, f, n, expected));
  }
  return WHORL_OK;
}

static whorl_status expect_iterations(wh_trial *t, const wh_exact_flow *f, int most) {
  if (f->most_iterations <= most) return WHORL_OK;
  return wh_fail(t->ctx, WHORL_ERR_DEVICE, "the pressure takes %d iterations, where %d should do",
                 f->most_iterations, most);
}

static whorl_status check_exact(wh_trial *t, wh_flow_recipe *recipe) {
  wh_exact_flow f = {0};
  whorl_status st = run_exact(t, recipe, &f);
  if (st == WHORL_OK) st = expect_iterations(t, &f, MULTIGRID_ITERATIONS);
  release(&f);
  return st;
}

whorl_status wh_check_multigrid_flow(wh_trial *t) { return check_exact(t, wh_curved_shear); }

whorl_status wh_check_substepped_flow(wh_trial *t) { return check_exact(t, wh_substepped_shear); }

whorl_status wh_check_modelled_flow(wh_trial *t) { return check_exact(t, wh_modelled_shear); }

whorl_status wh_check_stabilised_flows(wh_trial *t) {
  WH_CHECK(check_exact(t, wh_stabilised_shear));
  return check_exact(t, wh_stabilised_plane);
}

static whorl_status check_stratified(wh_trial *t, wh_flow_recipe *recipe) {
  wh_exact_flow f = {0};
  double flux[2];
  whorl_status st;
  WH_TRY(run_exact(t, recipe, &f));
  WH_TRY(wh_flow_applied_flux(f.flow, WH_FIRST_SCALAR, 0, flux));
  st = wh_trial_compare(t, "the flux of a wall", flux, &(double){-f.scalar.diffusivity}, 1, 1e-12);
done:
  release(&f);
  return st;
}

whorl_status wh_check_stratified_flows(wh_trial *t) {
  WH_CHECK(check_stratified(t, wh_stratified_shear));
  return check_stratified(t, wh_stratified_plane);
}

/* On the side x = 0 of the unit cube, about the origin. */
static whorl_status expect_load(wh_trial *t, const wh_exact_flow *f) {
  const double *g = wh_shear_force, v = f->settings.velocity.diffusivity * WH_SHEAR_V,
               w = f->settings.velocity.diffusivity * WH_SHEAR_W;
  const wh_load known = {.pressure_force = {g[0] / 2},
                         .viscous_force = {0, v, w},
                         .pressure_torque = {0, g[0] / 4 - g[2] / 12, g[1] / 12 - g[0] / 4},
                         .viscous_torque = {(w - v) / 2}};
  wh_load load;
  WH_CHECK(wh_flow_load(f->flow, 0, (double[3]){0}, &load));
  return wh_trial_compare(t, "the load on a side", (const double *)&load, (const double *)&known,
                          sizeof load / sizeof(double), 10 * tolerance_of(t, WH_FIELD_P));
}

/* At the last point of that side. */
static whorl_status expect_friction(wh_trial *t, const wh_exact_flow *f) {
  const size_t nq = (size_t)t->order + 1;
  size_t points = 0;
  for (int32_t face = 0; face < 6 * f->mesh->count; face++)
    points += nq * nq * (f->mesh->element[face / 6].zone[face % 6] == 0);
  double *means = wh_trial_upload(t, WHORL_FLOAT64, NULL, points * WH_WALL_VALUES), found[3];
  WH_CHECK(t->pool.status);
  for (int n = 1; n <= 2; n++) WH_CHECK(wh_flow_wall_values(f->flow, 0, -1, 1.0 / n, means));
  WH_CHECK(whorl_copy(t->ctx, found, means + (points - 1) * WH_WALL_VALUES + WH_WALL_FRICTION, sizeof found));
  const double viscosity = f->settings.velocity.diffusivity;
  return wh_trial_compare(t, "the friction on a side", found,
                          (double[]){0, viscosity * WH_SHEAR_V, viscosity * WH_SHEAR_W}, 3,
                          10 * tolerance_of(t, WH_FIELD_P));
}

/* WHORL_ERR_UNSUPPORTED, with what is missing, if the direct solvers cannot run. */
static whorl_status find_library(wh_trial *t) {
  const wh_direct_kernels *kernels = WH_BACKEND(t->ctx, wh_direct);
  void *library = NULL;
  const whorl_status st = kernels->open(&t->pool, &library);
  kernels->close(library);
  return st;
}

static whorl_status check_direct(wh_trial *t, wh_flow_recipe *recipe, wh_method_kind method) {
  wh_exact_flow f = {0};
  whorl_status st;
  WH_TRY(run_exact(t, recipe, &f));
  if (method == WH_BY_BOX) WH_TRY(expect_load(t, &f));
  if (method == WH_BY_BOX) WH_TRY(expect_friction(t, &f));
  if (wh_flow_pressure_method(f.flow) != method) WH_TRY(find_library(t));
  st = expect_iterations(t, &f, DIRECT_ITERATIONS);
done:
  release(&f);
  return st;
}

whorl_status wh_check_direct_flow(wh_trial *t) { return check_direct(t, wh_box_shear, WH_BY_BOX); }

whorl_status wh_check_extruded_flow(wh_trial *t) {
  return check_direct(t, wh_extruded_shear, WH_BY_EXTRUSION);
}

whorl_status wh_check_plane_flow(wh_trial *t) { return check_direct(t, wh_plane_shear, WH_BY_VOLUME); }

whorl_status wh_check_modelled_plane(wh_trial *t) { return check_exact(t, wh_modelled_plane); }

whorl_status wh_check_axisymmetric_flow(wh_trial *t) {
  return check_direct(t, wh_swirling_strain, WH_BY_VOLUME);
}

whorl_status wh_check_single_flows(wh_trial *t) {
  wh_trial *const single = &(wh_trial){t->ctx, {.ctx = t->ctx}, t->order, WH_SINGLE_FLOW};
  whorl_status st = WHORL_OK;
  for (int n = 0; n < RECIPES && st == WHORL_OK; n++)
    st = recipes[n] == wh_box_shear          ? wh_check_direct_flow(single)
         : recipes[n] == wh_stratified_shear ? check_stratified(single, recipes[n])
                                             : check_exact(single, recipes[n]);
  wh_pool_free(&single->pool);
  return st;
}

/* Far from any solution, so that no term vanishes. */
static whorl_status run_disturbed(wh_trial *t, wh_flow_recipe *recipe, bool iterates, wh_exact_flow *f) {
  static const char *const start[] = {"1 + 0.2*sin(2*pi*(y + z))", "0.3*sin(pi*y)*cos(2*pi*(x - z))",
                                      "0.4*y*sin(2*pi*x + 1)"};
  WH_CHECK(recipe(t, f));
  for (int c = 0; c < 3; c++) f->settings.velocity.initial[c] = wh_trial_formula(t, start[c], NULL, 0);
  f->scalar.initial[0] = wh_trial_formula(t, "2 + y*cos(2*pi*(x + z))", NULL, 0);
  if (!f->settings.velocity.filter.modes)
    f->settings.velocity.filter = (wh_filter){.modes = 1, .weight = 5, .end_time = INFINITY};
  if (iterates)
    f->settings.pressure_solver.iterative = f->settings.velocity.solver.iterative =
        f->scalar.solver.iterative = true;
  return run(t, f);
}

static whorl_status check_against(wh_trial *t, whorl_context *cpu, wh_flow_recipe *recipe, bool iterates) {
  wh_trial twin = {cpu, {.ctx = cpu}, t->order, t->variant};
  wh_exact_flow here = {0}, there = {0};
  whorl_status st;
  WH_TRY(run_disturbed(t, recipe, iterates, &here));
  st = run_disturbed(&twin, recipe, iterates, &there);
  if (st != WHORL_OK) wh_set_error(t->ctx, "on the CPU: %s", cpu->error);
  for (int n = 0; n < WH_EXACT_FIELDS && st == WHORL_OK; n++) st = expect_field(t, &here, n, there.values[n]);
done:
  release(&here);
  release(&there);
  wh_pool_free(&twin.pool);
  return st;
}

whorl_status wh_check_flows_against_cpu(wh_trial *t) {
  const bool iterates = find_library(t) == WHORL_ERR_UNSUPPORTED; /* both must take the same solvers */
  whorl_context *cpu;
  whorl_status st = wh_open_sibling(t->ctx, MPI_COMM_SELF, WHORL_BACKEND_CPU, WHORL_TRANSPORT_MPI, &cpu);
  for (t->variant = WH_TIGHT_FLOW; t->variant <= WH_SINGLE_FLOW; t->variant++)
    for (int n = 0; n < RECIPES && st == WHORL_OK; n++) st = check_against(t, cpu, recipes[n], iterates);
  whorl_context_destroy(cpu);
  return st;
}
