/* The life of a context, which holds a part of each lower layer. */
#include "base/sized.h"
#include "device/runtime.h"
#include "gs/network.h"

#include <omp.h>
#include <stdlib.h>

typedef struct {
  whorl_context ctx; /* first, so that freeing it frees both */
  struct wh_device device;
} context_and_device;

static whorl_status check_options(whorl_context *ctx, const whorl_context_options *options) {
  if (options->backend < 0 || options->backend > WHORL_BACKEND_CUDA)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%d is no back end", options->backend);
  if (options->transport < 0 || options->transport > WHORL_TRANSPORT_NVSHMEM)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%d is no transport", options->transport);
  return WHORL_OK;
}

static whorl_status check_same_options(whorl_context *ctx, const whorl_context_options *options) {
  int most[4] = {options->backend, -options->backend, options->transport, -options->transport};
  MPI_Allreduce(MPI_IN_PLACE, most, 4, MPI_INT, MPI_MAX, ctx->comm);
  if (most[0] == -most[1] && most[2] == -most[3]) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_ARGUMENT, "all ranks must ask for the same back end and transport");
}

static bool mpi_is_running(void) {
  int started, ended;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended;
}

static int thread_level(void) {
  int level;
  MPI_Query_thread(&level);
  return level;
}

static whorl_status check_mpi(whorl_context *ctx, MPI_Comm comm) {
  if (!mpi_is_running())
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "MPI must be initialised before a context is created");
  if (comm == MPI_COMM_NULL)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "a context needs a communicator, not MPI_COMM_NULL");
  int on_main_thread, joins_groups;
  MPI_Is_thread_main(&on_main_thread);
  if (!on_main_thread && thread_level() < MPI_THREAD_SERIALIZED)
    return wh_fail(
        ctx, WHORL_ERR_ARGUMENT,
        "a context can be created on this thread only if MPI was started with MPI_THREAD_SERIALIZED");
  MPI_Comm_test_inter(comm, &joins_groups);
  if (joins_groups) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "a context cannot work on an intercommunicator");
  return WHORL_OK;
}

/* A duplicate inherits the caller's error handler, and that of mpi4py returns. But MPI promises nothing after
 * an error, so the ranks could not agree on it: it has to end the job, and no later call's result is read. */
static whorl_status take_communicator(whorl_context *ctx, MPI_Comm comm) {
  WH_CHECK(check_mpi(ctx, comm));
  const int error = MPI_Comm_dup(comm, &ctx->comm);
  if (error != MPI_SUCCESS) {
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(error, text, &(int){0});
    return wh_fail(ctx, WHORL_ERR_COMMUNICATION, "cannot duplicate the communicator: %s", text);
  }
  MPI_Comm_set_errhandler(ctx->comm, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(ctx->comm, &ctx->rank);
  MPI_Comm_size(ctx->comm, &ctx->ranks);
  if (thread_level() == MPI_THREAD_SINGLE && omp_get_max_threads() > 1)
    wh_warn(ctx, "MPI was started for a single thread, but Whorl runs several; ask MPI_Init_thread for "
                 "MPI_THREAD_FUNNELED");
  return WHORL_OK;
}

static whorl_status report(const whorl_context *ctx, whorl_status status) {
  if (ctx->log) ctx->log(ctx->log_user, WHORL_LOG_ERROR, ctx->error);
  return status;
}

whorl_status whorl_context_create(MPI_Comm comm, const whorl_context_options *options, whorl_context **out) {
  *out = NULL;
  whorl_context draft = {0}, *ctx = &draft; /* serves until every rank has room for the real one */
  whorl_context_options chosen;
  whorl_status st = wh_read_sized(ctx, "whorl_context_options", options, &chosen, sizeof chosen);
  draft.log = chosen.log;
  draft.log_user = chosen.log_user;
  const whorl_status taken = take_communicator(ctx, comm);
  if (taken != WHORL_OK) return report(ctx, taken);

  context_and_device *both = calloc(1, sizeof *both);
  if (both) {
    both->ctx = draft;
    ctx = &both->ctx;
    ctx->device = &both->device;
  } else {
    st = wh_fail(ctx, WHORL_ERR_MEMORY, "the host has no room for a context");
  }
  WH_TRY(wh_agree(ctx, st == WHORL_OK ? check_options(ctx, &chosen) : st));
  WH_TRY(check_same_options(ctx, &chosen));
  WH_TRY(wh_device_open(ctx, &chosen));
  WH_TRY(wh_network_open(ctx, (whorl_transport)chosen.transport));
  *out = ctx;
  return WHORL_OK;
done:
  report(ctx, st);
  if (both)
    whorl_context_destroy(ctx);
  else
    MPI_Comm_free(&draft.comm);
  return st;
}

whorl_status whorl_context_create_f(MPI_Fint comm, const whorl_context_options *options,
                                    whorl_context **out) {
  return whorl_context_create(mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, options, out);
}

void whorl_context_destroy(whorl_context *ctx) {
  if (!ctx) return;
  wh_release_graphs(ctx); /* NCCL does not end while a graph holds its kernels */
  wh_network_close(ctx);
  wh_device_close(ctx);
  MPI_Comm_free(&ctx->comm);
  free(ctx);
}
