/* Gives each fuzz target its seeds, which it must accept, and the files under findings/, which once broke it.
 */
#include "targets.h"

#include "support/scratch.h"
#include <glob.h>
#include <stdio.h>

/* Returns how many files there are. */
static size_t replay(whorl_context *ctx, const fuzz_target *target, const char *prefix, bool sound) {
  char pattern[4096];
  snprintf(pattern, sizeof pattern, "%s*%s", prefix, target->ending);
  glob_t files = {0};
  glob(pattern, 0, NULL, &files);
  const size_t count = files.gl_pathc;
  for (size_t f = 0; f < count; f++) {
    if (!sound && ctx->rank == 0) print_message("%s\n", files.gl_pathv[f]);
    const whorl_status status = fuzz_read(ctx, target, files.gl_pathv[f]);
    if (sound) REQUIRE_OK(ctx, status);
  }
  globfree(&files);
  return count;
}

static void seeds_are_accepted(void **state) {
  fuzz_start(*state);
  for (const fuzz_target *target = fuzz_targets; target->name; target++) {
    fuzz_write_seeds(*state, target);
    REQUIRE(replay(*state, target, "seed", true) > 0 || !*GMSH);
  }
  fuzz_end();
}

static void findings_do_no_harm(void **state) {
  size_t count = 0;
  fuzz_start(*state);
  for (const fuzz_target *target = fuzz_targets; target->name; target++)
    count += replay(*state, target, SOURCE_FOLDER "/findings/", false);
  fuzz_end();
  REQUIRE(count > 0);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(seeds_are_accepted, scratch_enter, scratch_leave),
      cmocka_unit_test(findings_do_no_harm)};
  return TEST_RUN(argc, argv, tests);
}
