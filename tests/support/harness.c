#include "support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 };
static whorl_context *context;
static bool leaked;

void test_fail(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s:%d: rank %d: ", file, line, context->rank);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  if (context->ranks > 1) MPI_Abort(MPI_COMM_WORLD, 1);
  _fail(file, line);
  abort();
}

void test_near(const char *file, int line, const char *what, double value, double expected,
               double tolerance) {
  if (!(fabs(value - expected) <= tolerance))
    test_fail(file, line, "%s is %.17g, not %.17g to within %g", what, value, expected, tolerance);
}

void test_error(const char *file, int line, const whorl_context *ctx, whorl_status got, whorl_status expected,
                const char *text) {
  if (got != expected || !strstr(whorl_last_error(ctx), text))
    test_fail(file, line, "status %d with \"%s\", not %d with \"%s\"", got, whorl_last_error(ctx), expected,
              text);
}

const char *test_data(const char *name) {
  static char path[4096];
  const char *folder = getenv("WHORL_TEST_DATA");
  if (!folder || !*folder) {
    print_message("WHORL_TEST_DATA is not set\n");
    skip();
  }
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

void test_is_long(void) {
  if (getenv("WHORL_TEST_SANITIZED")) skip();
}

/* A context frees what is left in it, with a warning, so no leak checker would see that. */
static void log_errors(void *user, whorl_log_level level, const char *message) {
  (void)user;
  const bool leak = strstr(message, "never freed") != NULL;
  leaked |= leak;
  if (level == WHORL_LOG_ERROR || leak) fprintf(stderr, "%s\n", message);
}

/* NCCL takes several ranks on one GPU if each seems to be on a host of its own. */
static void let_nccl_share_a_gpu(void) {
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks <= whorl_device_count()) return;
  char host[32];
  snprintf(host, sizeof host, "rank%d", rank);
  setenv("NCCL_HOSTID", host, 0);
  setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  setenv("NCCL_IB_DISABLE", "1", 0);
}

/* An unknown name gives a number that the context refuses. */
static int32_t chosen_transport(void) {
  const char *name = getenv("WHORL_TEST_TRANSPORT");
  whorl_transport kind = WHORL_TRANSPORT_AUTO;
  while (name && whorl_transport_name(kind) && strcmp(name, whorl_transport_name(kind)) != 0) kind++;
  return (int32_t)kind;
}

static int give_context(void **state) {
  *state = context;
  return 0;
}

int test_run(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const bool cuda = argc > 1 && strcmp(argv[1], "cuda") == 0;
  if (cuda) let_nccl_share_a_gpu();
  if (argc > 2) cmocka_set_test_filter(argv[2]);
  const whorl_context_options options = {.size = sizeof options,
                                         .backend = cuda ? WHORL_BACKEND_CUDA : WHORL_BACKEND_CPU,
                                         .transport = cuda ? chosen_transport() : WHORL_TRANSPORT_AUTO,
                                         .log = log_errors};
  const whorl_status status = whorl_context_create(MPI_COMM_WORLD, &options, &context);
  int result =
      cuda && (status == WHORL_ERR_UNSUPPORTED || whorl_device_count() == 0) ? SKIPPED : EXIT_FAILURE;
  if (status == WHORL_OK) result = _cmocka_run_group_tests(argv[0], tests, count, give_context, NULL) != 0;
  whorl_context_destroy(context);
  MPI_Finalize();
  return leaked ? EXIT_FAILURE : result;
}
