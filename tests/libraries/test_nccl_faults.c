/* The NCCL transport's answers to faults, on the CPU with a mock of NCCL. */
#include "support/harness.h"

#include "device/runtime.h"
#include "gs/transport/transport.h"
#include "mock_nccl.h"
#include <stdio.h>
#include <string.h>

enum { SYSTEM_ERROR = 2, IN_PROGRESS = 7 };

static int jobs_ended, busy_polls;
static char logged[WH_MESSAGE_SIZE];

int MPI_Abort(MPI_Comm comm, int errorcode) {
  if (comm == MPI_COMM_WORLD) return PMPI_Abort(comm, errorcode); /* a test has failed */
  jobs_ended += errorcode == 1;
  return MPI_SUCCESS;
}

static void keep(void *user, whorl_log_level level, const char *message) {
  (void)user, (void)level;
  snprintf(logged, sizeof logged, "%s", message);
}

static const char *open_nccl(whorl_context *ctx, mock_nccl_state state, wh_network *network) {
  mock_nccl = state;
  jobs_ended = 0;
  *logged = '\0';
  ctx->log = keep;
  *network = (wh_network){.pool = {.ctx = ctx}, .comm = ctx->comm};
  REQUIRE(wh_transport_nccl.load(network) == NULL);
  return wh_transport_nccl.open(network);
}

static void close_nccl(wh_network *network) {
  wh_transport_nccl.close(network);
  REQUIRE(network->pool.ctx->device->watch == NULL && mock_nccl.open_groups == 0);
  wh_pool_free(&network->pool);
}

static void a_sound_communicator_ends_in_order(void **state) {
  wh_network network;
  REQUIRE(open_nccl(*state, (mock_nccl_state){0}, &network) == NULL);
  close_nccl(&network);
  REQUIRE(mock_nccl.destroyed == 1 && mock_nccl.aborted == 0);
}

static void one_that_a_rank_has_not_joined_is_aborted(void **state) {
  const int fails = ((const whorl_context *)*state)->rank == 1;
  wh_network network;
  REQUIRE((open_nccl(*state, (mock_nccl_state){.join_result = fails * SYSTEM_ERROR}, &network) != NULL) ==
          fails);
  close_nccl(&network);
  REQUIRE(mock_nccl.destroyed == 0 && mock_nccl.aborted == !fails && jobs_ended == 0);
}

static void a_transfer_that_fails_ends_the_job(void **state) {
  whorl_context *ctx = *state;
  wh_network network;
  char buffer[2 * WH_WORD];
  REQUIRE(open_nccl(ctx, (mock_nccl_state){.transfer_result = SYSTEM_ERROR}, &network) == NULL);
  const wh_peer peer = {1 - ctx->rank, {0, 1}, {0, 1}};
  wh_channel channel = {.pool = {.ctx = ctx}, .network = &network, .layout = {1, &peer, WH_WORD, false}};
  wh_transport_nccl.start(&channel, &(wh_transfer){ctx->stream, buffer, buffer + WH_WORD, WH_WORD});
  REQUIRE(jobs_ended == 1 && strstr(logged, "NCCL has failed: the cable is out"));
  close_nccl(&network);
}

/* The fault comes with the third look, and the stream would never finish. */
static bool is_stuck(void *stream) {
  (void)stream;
  mock_nccl.late_result = ++busy_polls == 3 ? SYSTEM_ERROR : busy_polls == 2 ? IN_PROGRESS : 0;
  return jobs_ended == 0 && busy_polls < 100;
}

static void a_fault_during_a_wait_ends_the_job(void **state) {
  whorl_context *ctx = *state;
  wh_network network;
  wh_runtime stuck = wh_runtime_cpu;
  stuck.is_busy = is_stuck;
  REQUIRE(open_nccl(ctx, (mock_nccl_state){0}, &network) == NULL);
  ctx->device->runtime = &stuck;
  whorl_stream_synchronize(ctx->stream);
  ctx->device->runtime = &wh_runtime_cpu;
  REQUIRE(jobs_ended == 1 && busy_polls == 4 && strstr(logged, "the cable is out"));
  close_nccl(&network);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_sound_communicator_ends_in_order),
                                     cmocka_unit_test(one_that_a_rank_has_not_joined_is_aborted),
                                     cmocka_unit_test(a_transfer_that_fails_ends_the_job),
                                     cmocka_unit_test(a_fault_during_a_wait_ends_the_job)};
  return TEST_RUN(argc, argv, tests);
}
