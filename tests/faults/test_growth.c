/* A long run must not grow in memory. It takes 100,000 steps if WHORL_TEST_LARGE is set. */
#include "support/scratch.h"

#include "device/runtime.h"
#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char channel[] =
    "{\"case\": {\"time\": {\"end_time\": 1e6, \"max_timestep\": 0.05}, \"numerics\": {\"polynomial_order\": 3},"
    "\"mesh\": {\"box\": {\"x\": [0, 1], \"y\": [0, 1], \"z\": [0, 1], \"elements\": [2, 2, 1],"
    "\"periodic\": [true, false, true]}}, \"checkpoint_control\": \"tsteps\", \"checkpoint_value\": 100,"
    "\"fluid\": {\"mu\": 0.05, \"boundary_conditions\": [{\"type\": \"no_slip\", \"zone_indices\": [3, 4]}],"
    "\"source_terms\": [{\"type\": \"expression\", \"value\": [\"1 + sin(t)\", \"sin(2*pi*x)*cos(t)\", 0]}],"
    "\"pressure_solver\": {\"type\": \"iterative\"}, \"output_control\": \"tsteps\", \"output_value\": 500},"
    "\"scalar\": {\"Pe\": 10, \"initial_condition\": {\"type\": \"expression\", \"value\": \"y\"}},"
    "\"simulation_components\": [{\"type\": \"statistics\", \"avg_direction\": \"xz\"},"
    "{\"type\": \"force_torque\", \"zone_id\": 3}, {\"type\": \"slice\", \"size\": 64},"
    "{\"type\": \"probes\", \"fields\": [\"u\", \"p\"],"
    "\"points\": [{\"type\": \"line\", \"start\": [0.5, 0, 0.5], \"end\": [0.5, 1, 0.5], \"amount\": 3}]}]}}";

/* In bytes, but for the last. */
typedef struct {
  long resident, heap, own_device, own_host, device_free, open_files;
} usage;

static usage measure(whorl_context *ctx, long step) {
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  const size_t *own = ctx->device->used;
  usage u = {.heap = (long)(heap.uordblks + heap.hblkhd),
             .own_device = (long)own[WHORL_MEMORY_DEVICE],
             .own_host = (long)(own[WH_MEMORY_HOST] + own[WHORL_MEMORY_PINNED])};
  char line[256], *rest;
  FILE *pages = fopen("/proc/self/statm", "r");
  REQUIRE(pages && fgets(line, sizeof line, pages) && strtol(line, &rest, 10) > 0 && fclose(pages) == 0);
  u.resident = strtol(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
  size_t free_bytes = 0;
  if (ctx->backend == WHORL_BACKEND_CUDA) REQUIRE_OK(ctx, whorl_memory_available(ctx, &free_bytes));
  u.device_free = (long)free_bytes;
  DIR *descriptors = opendir("/proc/self/fd");
  REQUIRE(descriptors);
  while (readdir(descriptors)) u.open_files++;
  closedir(descriptors);
  printf("step %ld: resident %ld, heap %ld, Whorl's device %ld and host %ld, GPU free %ld\n", step,
         u.resident, u.heap, u.own_device, u.own_host, u.device_free);
  fflush(stdout);
  return u;
}

/* It ends on a checkpoint, which has waited for the field file. */
static usage run_to(whorl_context *ctx, whorl_simulation *simulation, long step) {
  while (whorl_simulation_progress(simulation)->step < step)
    REQUIRE_OK(ctx, whorl_simulation_step(simulation));
  return measure(ctx, step);
}

static void memory_stays_level(void **state) {
  whorl_context *ctx = *state;
  const bool large = getenv("WHORL_TEST_LARGE");
  const long settled = large                            ? 10000
                       : getenv("WHORL_TEST_SANITIZED") ? 100
                                                        : 1000,
             steps = (large ? 10 : 4) * settled;
  whorl_simulation *simulation;
  scratch_write(ctx, "case.json", channel);
  REQUIRE_OK(ctx, whorl_simulation_create(ctx, "case.json", NULL, &simulation));
  const usage early = run_to(ctx, simulation, settled);
  usage late = early;
  for (long step = 2 * settled; step <= steps; step += settled) late = run_to(ctx, simulation, step);
  whorl_simulation_destroy(simulation);
  REQUIRE(late.own_device == early.own_device && late.own_host == early.own_host);
  REQUIRE(late.open_files == early.open_files);
  /* The list of files takes some 200 bytes for each. One block lost in every step would take 32 a step. */
  REQUIRE(late.heap - early.heap < 16 * (steps - settled));
  if (!large) return; /* other tests may share the GPU */
  REQUIRE(late.resident - early.resident < 1 << 20);
  REQUIRE(late.device_free >= early.device_free);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(memory_stays_level)};
  return TEST_RUN(argc, argv, tests);
}
