#include "support/harness.h"
#include "support/scratch.h"

#include "backend/code_cache.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void only_whole_code_with_its_own_key_is_found(void **state) {
  wh_pool pool = {.ctx = *state};
  setenv("XDG_CACHE_HOME", "new/cache", 1);
  REQUIRE(!wh_find_code(&pool, 0xab));
  wh_keep_code(0xab, "machine code", 13);
  const char *found = wh_find_code(&pool, 0xab);
  REQUIRE(found && strcmp(found, "machine code") == 0);
  REQUIRE(!wh_find_code(&pool, 0xac));
  REQUIRE(truncate("new/cache/whorl/00000000000000ab", 20) == 0);
  REQUIRE(!wh_find_code(&pool, 0xab));
  wh_pool_free(&pool);
}

static void a_cache_that_cannot_be_written_is_done_without(void **state) {
  wh_pool pool = {.ctx = *state};
  scratch_write(*state, "file", "");
  setenv("XDG_CACHE_HOME", "file", 1);
  wh_keep_code(1, "code", 5);
  REQUIRE(!wh_find_code(&pool, 1) && pool.status == WHORL_OK);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(only_whole_code_with_its_own_key_is_found, scratch_enter,
                                      scratch_leave),
      cmocka_unit_test_setup_teardown(a_cache_that_cannot_be_written_is_done_without, scratch_enter,
                                      scratch_leave)};
  return TEST_RUN(argc, argv, tests);
}
