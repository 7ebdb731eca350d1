/* Fails the allocations of small runs in turn, on one rank. Every rank must get WHORL_ERR_MEMORY, and nothing
 * may be left behind. Of allocations with the same chain of callers only the first fails, and with several
 * ranks only a sample of those. With WHORL_TEST_LARGE=paths there is no sampling, and with any other value
 * all fail. */
#include "failing_malloc.h"

#include "device/runtime.h"
#include "support/mesh_maker.h"
#include "support/scratch.h"
#include <dirent.h>
#include <execinfo.h>
#include <hdf5.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ONE_STEP "'time': {'end_time': 0.001, 'timestep': 0.001}, 'numerics': {'polynomial_order': 2}"
#define WALLS "'boundary_conditions': [{'type': 'no_slip', 'zone_indices': [1, 2]}]"
#define BOX                                                                                                  \
  "'mesh': {'box': {'x': [0, 1], 'y': [0, 1], 'z': [0, 1], 'elements': [2, 2, 1], 'periodic': [false, true, true]}}"
#define PLANE "'mesh': {'box': {'x': [0, 1], 'y': [0, 1], 'elements': [2, 2], 'periodic': [false, true]}}"
#define FACET(a, b, c)                                                                                       \
  "facet normal 0 0 0\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet\n"

enum { PATIENCE = 60 }; /* seconds */
enum { SAMPLED = 8 };

typedef whorl_status job(whorl_context *ctx);

static void write_case(whorl_context *ctx, const char *members) {
  char text[4096];
  snprintf(text, sizeof text, "{'case': {%s}}", members);
  for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
  scratch_write(ctx, "case.json", text);
}

static whorl_status run(whorl_context *ctx, whorl_simulation_options options) {
  whorl_simulation *simulation;
  options.size = sizeof options;
  whorl_status st = whorl_simulation_create(ctx, "case.json", &options, &simulation);
  while (st == WHORL_OK && !whorl_simulation_progress(simulation)->finished)
    st = whorl_simulation_step(simulation);
  whorl_simulation_destroy(simulation);
  return st;
}

static whorl_status run_afresh(whorl_context *ctx) {
  return run(ctx, (whorl_simulation_options){.fresh = true});
}

static whorl_status resume(whorl_context *ctx) {
  const char *const further[] = {"time.end_time=0.002", "output_checkpoints=false"};
  if (ctx->rank == 0) unlink(".whorl-finished");
  return run(ctx, (whorl_simulation_options){.settings = further, .setting_count = 2});
}

static whorl_status check(whorl_context *ctx, const char *path) {
  const whorl_check_options options = {.size = sizeof options, .order = 2};
  char *report;
  const whorl_status st = whorl_check(ctx, path, &options, &report);
  failing_malloc_free(report);
  return st;
}

static whorl_status check_re2(whorl_context *ctx) { return check(ctx, "mesh.re2"); }
static whorl_status check_gmsh(whorl_context *ctx) { return check(ctx, "mesh.msh"); }

static int open_files(void) {
  int count = (int)H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL);
  DIR *descriptors = opendir("/proc/self/fd");
  REQUIRE(descriptors);
  while (readdir(descriptors)) count++;
  closedir(descriptors);
  return count;
}

static const char *last_error;

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): the test is lost anyway */
static void report_signal(int number) {
  void *callers[16];
  fprintf(stderr, "signal %d, after: %s\n", number, last_error);
  backtrace_symbols_fd(callers, backtrace(callers, 16), STDERR_FILENO);
  sleep(1); /* for the other rank's report */
  _exit(1);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

/* A run may go on without its report, and then warns. */
static void fail_one(whorl_context *ctx, job *work, int rank, long index) {
  const struct wh_allocation *newest = ctx->device->newest;
  const int files = open_files();
  int warnings = ctx->warnings;
  failing_malloc_arm(ctx->rank == rank ? index : LONG_MAX);
  last_error = whorl_last_error(ctx);
  signal(SIGALRM, report_signal);
  signal(SIGSEGV, report_signal);
  alarm(PATIENCE);
  const whorl_status st = work(ctx);
  alarm(0);
  int excused = ctx->rank == rank && (ctx->warnings > warnings || failing_malloc_count() <= index);
  MPI_Allreduce(MPI_IN_PLACE, &excused, 1, MPI_INT, MPI_LOR, ctx->comm);
  const char *message = whorl_last_error(ctx);
  const bool is_clear = st == WHORL_ERR_MEMORY && (strstr(message, "memory") || strstr(message, "no room"));
  if (!(is_clear || (st == WHORL_OK && excused)) || failing_malloc_leaks() != 0 ||
      ctx->device->newest != newest || open_files() != files)
    test_fail(__FILE__, __LINE__, "allocation %ld of rank %d: status %d, %ld blocks and %d files left: %s",
              index, rank, st, failing_malloc_leaks(), open_files() - files, message);
}

static void fail_each(whorl_context *ctx, job *work) {
  const char *large = getenv("WHORL_TEST_LARGE");
  const bool all = large && strcmp(large, "paths") != 0;
  const int stride = large || ctx->ranks == 1 ? 1 : SAMPLED;
  failing_malloc_install(ctx);
  ctx->device->takes_general_kernels =
      true;                   /* compiled ones stay with the context, and a fallback may add some */
  REQUIRE_OK(ctx, work(ctx)); /* the libraries below make what they keep for good */
  failing_malloc_arm(-1);
  REQUIRE_OK(ctx, work(ctx));
  REQUIRE(failing_malloc_leaks() == 0);
  const long mine = failing_malloc_count();
  REQUIRE(mine > 20);
  for (int rank = 0; rank < ctx->ranks; rank++) {
    long count = mine, paths = 0, failed = 0;
    MPI_Bcast(&count, 1, MPI_LONG, rank, ctx->comm);
    for (long index = 0; index < count; index++) {
      int chosen = all || (ctx->rank == rank && failing_malloc_is_new_path(index) &&
                           paths++ % stride == rank % stride);
      MPI_Bcast(&chosen, 1, MPI_INT, rank, ctx->comm);
      if (chosen) fail_one(ctx, work, rank, index);
      failed += chosen;
    }
    if (ctx->rank == 0) printf("failed %ld of the %ld allocations of rank %d\n", failed, count, rank);
  }
  failing_malloc_arm(LONG_MAX);
  REQUIRE_OK(ctx, work(ctx));
}

static void save_annulus(whorl_context *ctx, test_format format, const char *path) {
  test_mesh made = test_annulus(3, 0.5, 1, 1, 4, 1, 'C');
  if (ctx->rank == 0) test_write_mesh(&made, format, path);
  test_free_mesh(&made);
  MPI_Barrier(ctx->comm);
}

static void a_curved_mesh_with_iterative_solvers_and_a_scalar(void **state) {
  save_annulus(*state, (test_format){0}, "mesh.nmsh");
  write_case(
      *state, ONE_STEP
      ", 'mesh_file': 'mesh.nmsh', 'output_checkpoints': false, 'output_boundary': true,"
      "'fluid': {'Re': 10, 'nut_field': 'nut', 'full_stress_formulation': true,"
      " 'output_format': 'vtkhdf', 'boundary_conditions': ["
      "  {'type': 'expression_velocity', 'zone_indices': [1], 'value': ['x', 'y', 0]},"
      "  {'type': 'outflow', 'zone_indices': [2]}]},"
      "'scalar': {'Pe': 10, 'boundary_conditions': [{'type': 'dirichlet', 'zone_indices': [1], 'value': 1}],"
      "  'source_terms': [{'type': 'expression', 'value': 'x*t'}]},"
      "'simulation_components': [{'type': 'les_model', 'model': 'vreman'},"
      "  {'type': 'force_torque', 'zone_id': 1}, {'type': 'heat_flux', 'zone_id': 1}]");
  fail_each(*state, run_afresh);
}

static void a_box_with_the_direct_solver_and_all_outputs(void **state) {
  scratch_write(*state, "points.csv", "0.5,0.5,0.5\n0.2,0.7,0.5\n");
  write_case(
      *state, ONE_STEP
      ", " BOX ", 'fluid': {'Re': 10, " WALLS ","
      "  'flow_rate_force': {'direction': 2, 'value': 1, 'use_averaged_flow': true}},"
      "'simulation_components': [{'type': 'probes', 'fields': ['u', 'p'], 'points_file': 'points.csv'},"
      "  {'type': 'statistics', 'avg_direction': 'yz', 'compute_value': 1}, {'type': 'integrals'},"
      "  {'type': 'slice', 'size': 64, 'output_control': 'never'}, {'type': 'lambda2'}]");
  fail_each(*state, run_afresh);
}

static void a_resumed_run(void **state) {
  write_case(*state, ONE_STEP ", " BOX ", 'fluid': {'Re': 10, 'output_format': 'vtkhdf', " WALLS "},"
                              "'simulation_components': [{'type': 'statistics', 'compute_value': 1}]");
  REQUIRE_OK(*state, run_afresh(*state));
  fail_each(*state, resume);
}

static void a_resumed_plane(void **state) {
  test_mesh made = test_annulus(2, 0.5, 1, 1, 4, 1, 'C');
  if (((whorl_context *)*state)->rank == 0) test_write_mesh(&made, (test_format){0}, "mesh.nmsh");
  test_free_mesh(&made);
  write_case(*state, ONE_STEP ", 'mesh_file': 'mesh.nmsh', 'fluid': {'Re': 10, " WALLS "},"
                              "'simulation_components': [{'type': 'integrals', 'fields': ['u*x']}]");
  REQUIRE_OK(*state, run_afresh(*state));
  fail_each(*state, resume);
}

static void an_axisymmetric_box_with_its_outputs(void **state) {
  write_case(
      *state, ONE_STEP
      ", 'mesh': {'axisymmetric': true,"
      " 'box': {'x': [0, 1], 'y': [1, 2], 'elements': [2, 1], 'periodic': [true, false]}},"
      "'fluid': {'Re': 10, 'boundary_conditions': [{'type': 'no_slip', 'zone_indices': [3, 4]}]},"
      "'simulation_components': [{'type': 'curl'},"
      " {'type': 'probes', 'fields': ['dv_dz'], 'points': [{'type': 'points', 'coordinates': [0, 1, 2]}]}]");
  fail_each(*state, run_afresh);
}

static void a_body_on_a_spring_with_results_that_follow(void **state) {
  write_case(
      *state, ONE_STEP
      ", " PLANE ", 'fluid': {'Re': 10, 'output_control': 'never', 'boundary_conditions': ["
      "  {'type': 'moving_wall', 'zone_indices': [1], 'body': {'mass': 1, 'y': {'stiffness': 1, 'velocity': 1}}},"
      "  {'type': 'no_slip', 'zone_indices': [2]}]}, 'scalar': {'Pe': 10},"
      "'simulation_components': [{'type': 'heat_flux', 'zone_id': 1}, {'type': 'wall', 'zone_id': 1},"
      "  {'type': 'integrals', 'zone_id': 1, 'fields': ['u']}, {'type': 'slice', 'size': 64},"
      "  {'type': 'probes', 'fields': ['u'], 'points': [{'type': 'points', 'coordinates': [0.1, -0.2, 0]}]}]");
  fail_each(*state, run_afresh);
}

static void particles_round_an_immersed_body(void **state) {
  scratch_write(*state, "body.stl",
                "solid\n" FACET("0 0 0", "0 1 0", "1 0 0") FACET("0 0 0", "1 0 0", "0 0 1")
                    FACET("0 0 0", "0 0 1", "0 1 0") FACET("1 0 0", "0 1 0", "0 0 1") "endsolid\n");
  write_case(*state,
             ONE_STEP ", " BOX ", 'fluid': {'Re': 10, 'output_control': 'never', " WALLS ","
                      "  'source_terms': [{'type': 'brinkman', 'brinkman': {'limits': [0, 10]},"
                      "    'objects': [{'type': 'boundary_mesh', 'name': 'body.stl'}]}]},"
                      "'simulation_components': [{'type': 'force_torque', 'body': 1},"
                      "  {'type': 'particles', 'amount': 5, 'response_time': 0.1, 'gravity': [1, 0, 0]},"
                      "  {'type': 'particles', 'amount': 5, 'zone_id': 1, 'output_file': 'tracers.csv'}]");
  fail_each(*state, run_afresh);
}

static void the_pressure_can_be_read_after_a_read_that_failed(void **state) {
  whorl_context *ctx = *state;
  const whorl_simulation_options options = {.size = sizeof options, .fresh = true};
  whorl_simulation *simulation;
  double p[2 * 2 * 3 * 3 * 3];
  write_case(ctx, ONE_STEP ", " BOX ", 'fluid': {'Re': 10, 'output_control': 'never', " WALLS "}");
  failing_malloc_install(ctx);
  ctx->device->takes_general_kernels =
      true; /* compiled ones stay with the context, and a fallback may add some */
  failing_malloc_arm(LONG_MAX);
  REQUIRE_OK(ctx, whorl_simulation_create(ctx, "case.json", &options, &simulation));
  failing_malloc_arm(ctx->rank == 0 ? 0 : LONG_MAX);
  REQUIRE_ERROR(ctx, whorl_simulation_read(simulation, "p", p), WHORL_ERR_MEMORY, "shown field");
  REQUIRE_OK(ctx, whorl_simulation_read(simulation, "p", p));
  whorl_simulation_destroy(simulation);
}

static void checks_of_other_mesh_files(void **state) {
  if (whorl_context_backend(*state) == WHORL_BACKEND_CUDA) skip(); /* they take nothing from a GPU */
  save_annulus(*state, (test_format){.re2_version = 2}, "mesh.re2");
  fail_each(*state, check_re2);
  scratch_write(*state, "mesh.msh",
                "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n1 1 \"wall\"\n$EndPhysicalNames\n"
                "$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n5 1 1 0\n6 2 1 0\n$EndNodes\n"
                "$Elements\n3\n1 1 2 1 1 1 2\n2 3 2 2 1 1 2 5 4\n3 3 2 2 1 2 3 6 5\n$EndElements\n");
  fail_each(*state, check_gmsh);
}

static whorl_status load_derived(whorl_context *ctx) {
  wh_mesh *mesh;
  const whorl_status st =
      wh_mesh_load(ctx, &(wh_mesh_source){.path = "mesh.msh", .extrude = {0, 1, 2}, .refine = 2}, &mesh);
  wh_mesh_destroy(mesh);
  return st;
}

static void a_tangled_triangle_is_split_extruded_and_refined(void **state) {
  if (whorl_context_backend(*state) == WHORL_BACKEND_CUDA) skip();
  scratch_write(*state, "mesh.msh",
                "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                "$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0.5 0.26 0\n5 0.5 0.5 0\n6 0 0.5 0\n$EndNodes\n"
                "$Elements\n1\n1 9 2 1 1 1 2 3 4 5 6\n$EndElements\n");
  fail_each(*state, load_derived);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_curved_mesh_with_iterative_solvers_and_a_scalar),
      SCRATCH_TEST(a_box_with_the_direct_solver_and_all_outputs),
      SCRATCH_TEST(a_resumed_run),
      SCRATCH_TEST(a_resumed_plane),
      SCRATCH_TEST(an_axisymmetric_box_with_its_outputs),
      SCRATCH_TEST(a_body_on_a_spring_with_results_that_follow),
      SCRATCH_TEST(particles_round_an_immersed_body),
      SCRATCH_TEST(the_pressure_can_be_read_after_a_read_that_failed),
      SCRATCH_TEST(checks_of_other_mesh_files),
      SCRATCH_TEST(a_tangled_triangle_is_split_extruded_and_refined),
  };
  return TEST_RUN(argc, argv, tests);
}
