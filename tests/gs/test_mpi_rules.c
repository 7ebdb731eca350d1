/* Error handlers, thread levels and counts. MPI's profiling interface lets this program replace its calls. */
#include "support/harness.h"

#include "base/route.h"
#include "results/bins.h"
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static int thread_level = MPI_THREAD_FUNNELED, duplication_error = MPI_SUCCESS;
static char logged[WH_MESSAGE_SIZE];

int MPI_Query_thread(int *provided) {
  *provided = thread_level;
  return MPI_SUCCESS;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
  return duplication_error != MPI_SUCCESS ? duplication_error : PMPI_Comm_dup(comm, newcomm);
}

static void keep(void *user, whorl_log_level level, const char *message) {
  (void)user, (void)level;
  snprintf(logged, sizeof logged, "%s", message);
}

static const whorl_context_options options = {
    .size = sizeof options, .backend = WHORL_BACKEND_CPU, .log = keep};

static whorl_status try_context(MPI_Comm comm) {
  whorl_context *ctx;
  *logged = '\0';
  const whorl_status status = whorl_context_create(comm, &options, &ctx);
  whorl_context_destroy(ctx);
  return status;
}

static bool has_handler(MPI_Comm comm, MPI_Errhandler expected) {
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(comm, &handler);
  const bool same = handler == expected;
  MPI_Errhandler_free(&handler);
  return same;
}

static void a_handler_that_returns_is_not_inherited(void **state) {
  (void)state;
  MPI_Comm lenient = MPI_COMM_NULL;
  whorl_context *ctx;
  MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
  MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
  REQUIRE(whorl_context_create(lenient, &options, &ctx) == WHORL_OK);
  REQUIRE(has_handler(ctx->comm, MPI_ERRORS_ARE_FATAL) && has_handler(lenient, MPI_ERRORS_RETURN));
  whorl_context_destroy(ctx);
  MPI_Comm_free(&lenient);
}

static void a_communicator_that_cannot_be_duplicated_is_reported(void **state) {
  (void)state;
  duplication_error = MPI_ERR_INTERN;
  const whorl_status status = try_context(MPI_COMM_WORLD);
  duplication_error = MPI_SUCCESS;
  REQUIRE(status == WHORL_ERR_COMMUNICATION && strstr(logged, "cannot duplicate the communicator"));
}

static void an_intercommunicator_is_refused(void **state) {
  const whorl_context *ctx = *state;
  if (ctx->ranks != 2) skip();
  MPI_Comm between;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - ctx->rank, 0, &between);
  REQUIRE(try_context(between) == WHORL_ERR_ARGUMENT && strstr(logged, "intercommunicator"));
  MPI_Comm_free(&between);
}

static void *try_on_thread(void *status) {
  *(whorl_status *)status = try_context(MPI_COMM_SELF);
  return NULL;
}

static void another_thread_needs_a_higher_level(void **state) {
  (void)state;
  pthread_t thread;
  whorl_status status = WHORL_OK;
  REQUIRE(pthread_create(&thread, NULL, try_on_thread, &status) == 0 && pthread_join(thread, NULL) == 0);
  REQUIRE(status == WHORL_ERR_ARGUMENT && strstr(logged, "MPI_THREAD_SERIALIZED"));
}

static void threads_under_a_single_threaded_mpi_get_a_warning(void **state) {
  (void)state;
  const int threads = omp_get_max_threads();
  for (int n = 0; n < 4; n++) {
    thread_level = n < 2 ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED;
    omp_set_num_threads(1 + n % 2);
    REQUIRE(try_context(MPI_COMM_SELF) == WHORL_OK);
    REQUIRE((strstr(logged, "MPI_THREAD_FUNNELED") != NULL) == (n == 1));
  }
  omp_set_num_threads(threads);
}

static void counts_beyond_an_int_are_refused(void **state) {
  whorl_context *ctx = *state;
  wh_pool pool = {.ctx = ctx};
  wh_bins bins;
  wh_route route;
  REQUIRE_ERROR(ctx, wh_bins_create(&pool, 100000000, WH_MAX_MOMENTS, NULL, 0, &bins), WHORL_ERR_UNSUPPORTED,
                "2^31");
  REQUIRE_OK(ctx, wh_route_plan(ctx, 0, NULL, &route));
  REQUIRE_ERROR(ctx, wh_route_send(&route, NULL, (size_t)1 << 31, NULL), WHORL_ERR_UNSUPPORTED,
                "too long for MPI");
  wh_route_free(&route);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_handler_that_returns_is_not_inherited),
                                     cmocka_unit_test(a_communicator_that_cannot_be_duplicated_is_reported),
                                     cmocka_unit_test(an_intercommunicator_is_refused),
                                     cmocka_unit_test(another_thread_needs_a_higher_level),
                                     cmocka_unit_test(threads_under_a_single_threaded_mpi_get_a_warning),
                                     cmocka_unit_test(counts_beyond_an_int_are_refused)};
  return TEST_RUN(argc, argv, tests);
}
