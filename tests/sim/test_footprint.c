/* The memory that whorl_check foretells, against the peak of a run with all its outputs. Each mesh is too
 * large to serve as its own model. */
#include "support/scratch.h"

#include "config/json_text.h"
#include "solve/separable/kernels.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char box[] =
    "{\"case\": {\"time\": {\"end_time\": 1e-3, \"timestep\": 1e-3}, \"numerics\": {\"polynomial_order\": 5},"
    "\"mesh\": {\"box\": {\"x\": [0, 3], \"y\": [0, 1], \"z\": [0, 1], \"elements\": [24, 8, 6],"
    "\"periodic\": [true, false, true]}}, \"fluid\": {\"mu\": 0.01,"
    "\"boundary_conditions\": [{\"type\": \"no_slip\", \"zone_indices\": [3, 4]}],"
    "\"initial_condition\": {\"type\": \"expression\", \"value\": [\"y*(1-y)\", 0, 0]}}}}";

static double foretold(whorl_context *ctx, const char *const *settings, int count) {
  const whorl_check_options options = {.size = sizeof options, .settings = settings, .setting_count = count};
  char *text;
  REQUIRE_OK(ctx, whorl_check(ctx, "case.json", &options, &text));
  json_object *report = json_tokener_parse(text);
  const double bytes = wh_number(report, "memory_bytes");
  json_object_put(report);
  free(text);
  return bytes;
}

typedef struct {
  bool is_direct, is_plane;
} said;

static void note(void *user, whorl_log_level level, const char *message) {
  said *log = user;
  log->is_direct |= level == WHORL_LOG_INFO && strstr(message, "solver: direct");
  log->is_plane |= level == WHORL_LOG_INFO && strstr(message, " flow in ");
}

/* In a new context, whose peak is the run's alone. A CPU's is made up to a GPU's, which the figure is for. */
static double measured(whorl_backend backend, const char *const *settings, int count) {
  const whorl_simulation_options options = {
      .size = sizeof options, .settings = settings, .setting_count = count, .fresh = 1};
  said log = {0};
  const whorl_context_options device = {
      .size = sizeof device, .backend = backend, .log = note, .log_user = &log};
  whorl_context *ctx;
  whorl_simulation *simulation;
  size_t peak;
  REQUIRE(whorl_context_create(MPI_COMM_WORLD, &device, &ctx) == WHORL_OK);
  REQUIRE_OK(ctx, whorl_simulation_create(ctx, "case.json", &options, &simulation));
  while (!whorl_simulation_progress(simulation)->finished) REQUIRE_OK(ctx, whorl_simulation_step(simulation));
  REQUIRE_OK(ctx, whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, NULL, &peak));
  whorl_simulation_destroy(simulation);
  whorl_context_destroy(ctx);
  const bool has_cublas = log.is_direct && !log.is_plane;
  double bytes = (double)peak + (has_cublas && backend == WHORL_BACKEND_CPU ? WH_CUBLAS_WORKSPACE : 0);
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return bytes;
}

static void compare(whorl_context *ctx, const char *const *settings) {
  int count = 0;
  while (settings[count]) count++;
  scratch_write(ctx, "case.json", box);
  const double bytes = measured(ctx->backend, settings, count),
               ratio = foretold(ctx, settings, count) / bytes;
  if (ctx->rank == 0) printf("%.1f MiB; foretold %+.1f%%\n", bytes / (1 << 20), 100 * (ratio - 1));
  REQUIRE_NEAR(ratio, 1, 0.1);
}
#define COMPARE(state, ...) compare(*(state), (const char *[]){__VA_ARGS__, NULL})

static void channel_with_a_flow_rate_and_statistics(void **state) {
  test_is_long();
  COMPARE(
      state, "fluid.flow_rate_force={\"direction\": 1, \"value\": 1, \"use_averaged_flow\": true}",
      "simulation_components=[{\"type\": \"statistics\", \"avg_direction\": \"xz\"}, {\"type\": \"lambda2\"},"
      "{\"type\": \"fluid_stats\", \"set_of_stats\": \"basic\"}]");
}

static void partly_curved_duct_with_substeps(void **state) {
  test_is_long();
  static const char conditions[] =
      "fluid.boundary_conditions=[{\"type\": \"no_slip\", \"zone_indices\": [3, 4, 5, 6]},"
      "{\"type\": \"velocity_value\", \"zone_indices\": [1], \"value\": [1, 0, 0]},"
      "{\"type\": \"outflow+dong\", \"zone_indices\": [2]}]";
  COMPARE(state, "mesh.box.periodic=[false, false, false]", "numerics.oifs=true", "mesh.map_nodes=true",
          "mesh.map=[\"x\", \"y + if(x < 1, 0.1*sin(pi*x)^2, 0)\", \"z*(1 + if(x > 2, 0.1*(x - 2), 0))\"]",
          conditions);
}

static void sheared_channel_with_scalars_and_eddy_viscosity(void **state) {
  static const char scalars[] =
      "scalars=[{\"name\": \"heat\", \"Pe\": 50, \"boundary_conditions\":"
      "[{\"type\": \"dirichlet\", \"zone_indices\": [3, 4], \"value\": 1}]}, {\"name\": \"dye\", \"Pe\": 90}]";
  static const char components[] =
      "simulation_components=[{\"type\": \"les_model\", \"model\": \"vreman\"},"
      "{\"type\": \"scalar_stats\", \"field\": \"heat\", \"set_of_stats\": \"basic\"}]";
  COMPARE(state, "mesh.map=[\"x + 0.2*y\", \"y\", \"z\"]", "fluid.nut_field=nut",
          "fluid.full_stress_formulation=true", scalars, components);
}

static void thin_layer_at_a_low_order(void **state) {
  test_is_long();
  COMPARE(state, "numerics.polynomial_order=3", "mesh.box.elements=[80, 50, 1]", "mesh.box.z=[0, 0.03]",
          "fluid.pressure_solver.type=iterative");
}

static void extruded_mesh_with_its_factors(void **state) {
  COMPARE(state, "mesh.map_nodes=true", "mesh.map=[\"x\", \"y + 0.1*sin(2*pi*x/3)\", \"z\"]");
}

static void single_precision_with_statistics(void **state) {
  COMPARE(state, "numerics.precision=single",
          "simulation_components=[{\"type\": \"statistics\", \"avg_direction\": \"xz\"}]");
}

static void channel_under_a_solid(void **state) {
  test_is_long();
  static const char scalar[] =
      "scalar={\"Pe\": 5000, \"solids\": [{\"regions\": [\"lid\"], \"lambda\": 1e-3, \"source\": \"t\"}]}";
  COMPARE(state, "mesh.box.elements=[24, 12, 6]",
          "mesh.regions=[{\"name\": \"lid\", \"where\": \"y > 0.67\"}]", "mesh.solid=[\"lid\"]", scalar,
          "simulation_components=[{\"type\": \"statistics\", \"field\": \"s\"}]");
}

#define PLANE "mesh.box={\"x\": [0, 3], \"y\": [0, 1], \"elements\": [60, 30], \"periodic\": [true, false]}"

static void plane_with_its_factors(void **state) { COMPARE(state, PLANE, "numerics.polynomial_order=7"); }

static void pipe_round_its_axis(void **state) {
  static const char conditions[] = "fluid.boundary_conditions=[{\"type\": \"axis\", \"zone_indices\": [3]},"
                                   "{\"type\": \"no_slip\", \"zone_indices\": [4]}]";
  COMPARE(state, PLANE, "mesh.axisymmetric=true", conditions,
          "simulation_components=[{\"type\": \"lambda2\"}]");
}

static void plane_with_an_iterative_solver(void **state) {
  COMPARE(state, PLANE, "fluid.pressure_solver.type=iterative");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(channel_with_a_flow_rate_and_statistics),
      SCRATCH_TEST(partly_curved_duct_with_substeps),
      SCRATCH_TEST(sheared_channel_with_scalars_and_eddy_viscosity),
      SCRATCH_TEST(extruded_mesh_with_its_factors),
      SCRATCH_TEST(single_precision_with_statistics),
      SCRATCH_TEST(channel_under_a_solid),
      SCRATCH_TEST(thin_layer_at_a_low_order),
      SCRATCH_TEST(plane_with_its_factors),
      SCRATCH_TEST(pipe_round_its_axis),
      SCRATCH_TEST(plane_with_an_iterative_solver),
  };
  return TEST_RUN(argc, argv, tests);
}
