/* A temporary working folder that all ranks share. */
#ifndef TEST_SCRATCH_H
#define TEST_SCRATCH_H

#include "support/harness.h"

/* Runs the test inside a new, empty folder, which is then removed. */
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

/* Collective. */
void scratch_write(whorl_context *ctx, const char *path, const char *text);

#endif
