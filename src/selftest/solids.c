/* Conduction from a fluid at rest into a solid, with a temperature that the scheme has no error in. */
#include "equation/conjugate.h"
#include "flow/flow.h"
#include "io/mesh_file.h"
#include "physics/lists.h"
#include "selftest/trial.h"
#include "sem/assemble.h"

enum { STEPS = 3, SIDES = 6 };
static const double dt = 0.01;

static const wh_formula *formula(wh_trial *t, const char *text) { return wh_trial_formula(t, text, NULL, 0); }

/* The solid lies beyond y = 1, with four times the conductivity and six times the capacity. */
static whorl_status run(wh_trial *t, const wh_mesh *mesh, bool is_single, wh_flow **flow) {
  const wh_formula *exact = formula(t, "t + if(y < 1, y^2/2, 0.5 + (y - 1)/4 - (y - 1)^2/8)");
  wh_condition wall[SIDES], insulated[SIDES];
  for (int z = 0; z < SIDES; z++) {
    wall[z] = (wh_condition){.type = &wh_no_slip_condition};
    insulated[z] = (wh_condition){.type = &wh_no_flux_condition};
  }
  const wh_solid solid = {
      "solid", (bool[]){false, true}, {formula(t, "4"), formula(t, "2"), formula(t, "3"), formula(t, "7")}};
  const wh_solver_settings solver = {.max_iterations = 1000};
  const wh_equation_settings scalar = {.name = "s",
                                       .diffusivity = 1,
                                       .conductivity = 1,
                                       .initial = {exact},
                                       .boundary = insulated,
                                       .solid_count = 1,
                                       .solid = &solid,
                                       .whole_boundary = insulated,
                                       .solver = solver};
  const wh_flow_settings settings = {
      .order = t->order,
      .time_order = 3,
      .is_single = is_single,
      .velocity = {.diffusivity = 1, .boundary = wall, .frozen = true, .solver = solver},
      .pressure_solver = solver,
      .scalar_count = 1,
      .scalar = &scalar};
  const size_t nq = (size_t)t->order + 1, nodes = nq * nq * nq, count = mesh->whole->count * nodes;
  double *values = wh_trial_zeros(t, count), *expected = wh_trial_zeros(t, count),
         *xyz = wh_trial_zeros(t, 3 * nodes);
  WH_CHECK(t->pool.status);
  WH_CHECK(wh_flow_create(mesh, &settings, flow));
  for (int step = 1; step <= STEPS; step++) WH_CHECK(wh_flow_step(*flow, dt, step * dt));
  const wh_equation *eq = wh_flow_conjugate(*flow, WH_FIRST_SCALAR);
  WH_CHECK(wh_read_elementwise(wh_system_of(eq)->space, wh_newest(wh_whole_of(eq)), 0, values));
  for (size_t n = 0; n < count; n++) {
    if (n % nodes == 0) wh_mesh_nodes(mesh->whole, (int32_t)(n / nodes), (int)nq, xyz);
    expected[n] = wh_formula_value(exact, (double[3]){0, xyz[nodes + n % nodes]}, STEPS * dt);
  }
  return wh_trial_compare(t, "the temperature", values, expected, count, is_single ? 1e-5 : 1e-6);
}

static whorl_status check(wh_trial *t, bool is_plane, bool is_single) {
  wh_naming naming = {"solid", formula(t, "y > 1")};
  const wh_mesh_source source = {.box = {.to = {1, 2, 1}, .elements = {2, 2, 1}, .lacks_z = is_plane},
                                 .region_count = 1,
                                 .region = &naming,
                                 .solid_count = 1,
                                 .solid = &naming.name};
  wh_mesh *mesh = NULL;
  wh_flow *flow = NULL;
  whorl_status st;
  WH_TRY(t->pool.status);
  WH_TRY(wh_mesh_load(t->ctx, &source, &mesh));
  mesh->region[1].conducts = true;
  WH_TRY(wh_mesh_load_whole(&source, mesh));
  if (is_plane) wh_mesh_flatten(mesh);
  st = run(t, mesh, is_single, &flow);
done:
  wh_flow_destroy(flow);
  wh_mesh_destroy(mesh);
  return st;
}

whorl_status wh_check_solids(wh_trial *t) {
  for (int n = 0; n < 4; n++) WH_CHECK(check(t, n / 2, n % 2));
  return WHORL_OK;
}
