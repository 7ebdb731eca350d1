/* The public simulation API, as a program other than the command uses it. */
#include "support/scratch.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A shear wave in a periodic box. Its energy is exp(-2 viscosity t) / 16. */
static const char wave[] =
    "{\"case\": {\"time\": {\"end_time\": 0.75, \"timestep\": 0.25},"
    "\"mesh\": {\"box\": {\"x\": [0, 1], \"y\": [0, \"2*pi\"], \"z\": [0, 1], \"elements\": [1, 3, 1],"
    "\"periodic\": [true, true, true]}}, \"fluid\": {\"mu\": 0.01,"
    "\"initial_condition\": {\"type\": \"expression\", \"value\": [\"0.5*sin(y)\", 0, 0]}}}}";

static void run_wave(whorl_context *ctx, const whorl_simulation_options *options, double viscosity) {
  scratch_write(ctx, "wave.json", wave);
  whorl_simulation *simulation;
  REQUIRE_OK(ctx, whorl_simulation_create(ctx, "wave.json", options, &simulation));
  const whorl_progress *now = whorl_simulation_progress(simulation);
  REQUIRE(now->step == 0 && now->end_time == 0.75 && !now->finished);
  REQUIRE_NEAR(now->energy, 1 / 16.0, 1e-9);
  while (!now->finished) REQUIRE_OK(ctx, whorl_simulation_step(simulation));
  REQUIRE(now->step == 3 && now->time == 0.75 && now->dt == 0.25);
  REQUIRE_NEAR(now->energy, exp(-2 * viscosity * 0.75) / 16, 1e-5);
  REQUIRE_ERROR(ctx, whorl_simulation_step(simulation), WHORL_ERR_ARGUMENT, "the run has finished");
  whorl_simulation_destroy(simulation);
}

static void runs_twice_and_frees_its_memory(void **state) {
  const whorl_simulation_options thicker = {
      .size = sizeof thicker, .settings = (const char *[]){"fluid.mu=0.02"}, .setting_count = 1, .fresh = 1};
  size_t after[2];
  for (int i = 0; i < 2; i++) {
    run_wave(*state, i ? &thicker : NULL, i ? 0.02 : 0.01);
    REQUIRE_OK(*state, whorl_memory_used(*state, WHORL_MEMORY_DEVICE, &after[i], NULL));
  }
  REQUIRE(after[1] == after[0]);
}

static void fails_together_on_bad_arguments(void **state) {
  whorl_context *ctx = *state;
  whorl_simulation *simulation;
  const char *path = ctx->rank == ctx->ranks - 1 ? NULL : "wave.json";
  REQUIRE_ERROR(ctx, whorl_simulation_create(ctx, path, NULL, &simulation), WHORL_ERR_ARGUMENT, "is NULL");
  REQUIRE(!simulation);
}

static void require_in_file(const char *path, const char *text) {
  char start[2048] = "";
  FILE *file = fopen(path, "rb");
  REQUIRE(file && fread(start, 1, sizeof start - 1, file) > 0);
  fclose(file);
  REQUIRE(strstr(start, text));
}

/* Runs a case that reads and writes every kind of text, and returns the status of one with a bad number. */
static whorl_status start_with_every_output(whorl_context *ctx) {
  scratch_write(ctx, "points.csv", "0.5,0.25,0.75\n");
  const char *settings[] = {
      "output_directory=all",
      "point_zones=[{\"name\": \"a\", \"geometry\": \"sphere\", \"center\": [0.5, 0.5, 0.5], \"radius\": 0.25}]",
      "simulation_components=[{\"type\": \"probes\", \"fields\": [\"u\"], \"points_file\": \"points.csv\"},"
      "{\"type\": \"probes\", \"fields\": [\"u\"], \"output_file\": \"zone.csv\","
      " \"points\": [{\"type\": \"point_zone\", \"name\": \"a\"}]}, {\"type\": \"slice\", \"size\": 64},"
      "{\"type\": \"integrals\", \"fields\": [\"0.25 + 1e-9\"], \"mean\": true},"
      "{\"type\": \"statistics\", \"avg_direction\": \"xz\"}]",
      "fluid.mu=-0.5"};
  whorl_simulation_options options = {.size = sizeof options, .settings = settings, .setting_count = 3};
  run_wave(ctx, &options, 0.01);
  options.setting_count++;
  return whorl_simulation_create(ctx, "wave.json", &options, &(whorl_simulation *){NULL});
}

static void ignores_and_keeps_the_locale(void **state) {
  setenv("LOCPATH", LOCALE_FOLDER, 1);
  if (!setlocale(LC_NUMERIC, "comma")) {
    print_message("localedef could not make a German locale\n");
    skip();
  }
  run_wave(*state, NULL, 0.01);
  const whorl_status st = start_with_every_output(*state);
  const bool kept = strtod("0,5", NULL) == 0.5;
  setlocale(LC_NUMERIC, "C");
  REQUIRE(kept);
  REQUIRE(st == WHORL_ERR_INPUT && strstr(whorl_last_error(*state), "must be positive, not -0.5"));
  require_in_file("all/probes.csv", "\n0.5,0.25,0.75\n");
  require_in_file("all/integrals.csv", "\n1,0.25,0.25");
  require_in_file("all/statistics.csv", "\n0.");
  require_in_file("history.csv", "\n1,0.25,0.25,");
  require_in_file("field0.f00001", " 7.5000000000000E-01 ");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(runs_twice_and_frees_its_memory),
                                     cmocka_unit_test(fails_together_on_bad_arguments),
                                     SCRATCH_TEST(ignores_and_keeps_the_locale)};
  return TEST_RUN(argc, argv, tests);
}
