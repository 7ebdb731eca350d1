/* Runs cmocka tests on every rank: `mpirun -n 2 test_NAME [cpu|cuda] [PATTERN]`. A test finds its context in
 * *state. Without a GPU, a CUDA run says so and exits with status 77, which CTest shows as skipped.
 * WHORL_TEST_TRANSPORT names the transport of a CUDA run. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/context.h"
#include <cmocka.h>
#include <math.h>
#include <whorl/whorl.h>

int test_run(int argc, char **argv, const struct CMUnitTest *tests, size_t count);
#define TEST_RUN(argc, argv, tests) test_run(argc, argv, tests, sizeof(tests) / sizeof((tests)[0]))

/* Reports a failure and ends the test; with several ranks it ends them all, since the others would wait. */
WH_PRINTF(3) _Noreturn void test_fail(const char *file, int line, const char *format, ...);

#define REQUIRE(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s", #condition))
#define REQUIRE_OK(ctx, call)                                                                                \
  ((call) == WHORL_OK ? (void)0 : test_fail(__FILE__, __LINE__, "%s: %s", #call, whorl_last_error(ctx)))
#define REQUIRE_NEAR(value, expected, tolerance)                                                             \
  test_near(__FILE__, __LINE__, #value, value, expected, tolerance)
/* The call must fail with this status, and with a message that contains `text`. */
#define REQUIRE_ERROR(ctx, call, status, text) test_error(__FILE__, __LINE__, ctx, call, status, text)

void test_near(const char *file, int line, const char *what, double value, double expected, double tolerance);
void test_error(const char *file, int line, const whorl_context *ctx, whorl_status got, whorl_status expected,
                const char *text);

/* The path of a file under $WHORL_TEST_DATA, valid until the next call. Skips the test if that is not set. */
const char *test_data(const char *name);

/* Marks a long numerical study, and skips it under the sanitizers, where it would take minutes. */
void test_is_long(void);

/* A value in [-1, 1) that depends on the key alone. */
double test_random(uint64_t key);

#endif
