/* A time step of the Taylor-Green vortex at order 7, as in the built-in case of that name. */
#include "bench/bench.h"

#include "flow/flow.h"
#include "io/mesh_file.h"
#include <math.h>
#include <stdio.h>

enum { ORDER = 7, SETTLING_STEPS = 20 };
static const double viscosity = 1.0 / 1600, dt = 0.003;

static whorl_status step(void *flow) { return wh_flow_step(flow, dt, wh_flow_now(flow)->time + dt); }

/* Early on the enstrophy stays near 3/8, so the energy falls at the rate 3/4 viscosity. */
static whorl_status time_steps(wh_bench *bench, const wh_mesh *mesh, wh_flow *flow, const char *name) {
  const wh_flow_state *now = wh_flow_now(flow);
  const double first_energy = now->energy;
  char note[128];
  whorl_bench_row row = {
      .name = name, .note = note, .bytes = 2.0 * 4 * sizeof(double) * ORDER * ORDER * ORDER * mesh->count};
  for (int n = 0; n < SETTLING_STEPS; n++) WH_CHECK(wh_agree(bench->ctx, step(flow)));
  WH_CHECK(wh_bench_time(bench, step, flow, &row.seconds));
  WH_CHECK(wh_bench_check(bench, name,
                          fabs((first_energy - now->energy) / (0.75 * viscosity * now->time) - 1), 0.02));
  snprintf(note, sizeof note, "iterations: %d for the pressure, %d for the velocity",
           now->pressure.iterations, now->velocity.iterations);
  return wh_bench_report(bench, row);
}

static whorl_status run(wh_bench *bench, const wh_mesh *mesh, wh_formula *const *start, bool iterative) {
  const wh_flow_settings settings = {
      .order = ORDER,
      .time_order = 3,
      .dealias_points = 10,
      .velocity = {.diffusivity = viscosity,
                   .initial = {start[0], start[1]},
                   .filter = {.modes = 1, .weight = 1, .end_time = INFINITY},
                   .solver = {.weighted_tolerance = 1e-6, .max_iterations = 100, .iterative = iterative}},
      .pressure_solver = {
          .weighted_tolerance = 1e-4, .max_iterations = 100, .projection_size = -1, .iterative = iterative}};
  wh_flow *flow;
  WH_CHECK(wh_flow_create(mesh, &settings, &flow));
  whorl_status st = WHORL_OK;
  if (iterative || wh_is_direct(wh_flow_pressure_method(flow), mesh))
    st = time_steps(bench, mesh, flow, iterative ? "step, iterative" : "step, direct");
  wh_flow_destroy(flow);
  return st;
}

whorl_status wh_bench_step(wh_bench *bench) {
  static const char *const text[] = {"sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)"};
  const int32_t n = (int32_t)fmax(3, round(cbrt(bench->elements)));
  const wh_mesh_source source = {
      .box = {{-M_PI, -M_PI, -M_PI}, {M_PI, M_PI, M_PI}, {n, n, n}, {true, true, true}}};
  wh_formula *start[2] = {0};
  wh_mesh *mesh = NULL;
  whorl_status st;
  for (int c = 0; c < 2; c++)
    WH_TRY(wh_agree(bench->ctx, wh_formula_compile(bench->ctx, text[c], NULL, 0, start + c)));
  WH_TRY(wh_mesh_load(bench->ctx, &source, &mesh));
  WH_TRY(run(bench, mesh, start, true));
  if (bench->ctx->ranks == 1) WH_TRY(run(bench, mesh, start, false));
done:
  wh_mesh_destroy(mesh);
  for (int c = 0; c < 2; c++) wh_formula_destroy(start[c]);
  return st;
}
