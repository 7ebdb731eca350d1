/* NCCL, loaded on demand. The little that we use of its interface is the same in all of version 2, and is
 * declared here, so every build has this transport. */
#include "base/patience.h"
#include "device/runtime.h"
#include "gs/transport/transport.h"

#include <dlfcn.h>
#include <stdio.h>

enum { NCCL_BYTE = 0, NCCL_IN_PROGRESS = 7 };

typedef struct {
  char bytes[128];
} nccl_id;

typedef struct {
  void *comm;
  int failed; /* whether any call has, on this rank */
  const char *(*error_text)(int result);
  int (*make_id)(nccl_id *id);
  int (*join)(void **comm, int ranks, nccl_id id, int rank);
  int (*leave)(void *comm);
  int (*abort)(void *comm);
  int (*late_error)(void *comm, int *result);
  int (*group_start)(void);
  int (*group_end)(void);
  int (*send)(const void *from, size_t count, int type, int peer, void *comm, void *stream);
  int (*receive)(void *to, size_t count, int type, int peer, void *comm, void *stream);
  int (*all_gather)(const void *from, void *to, size_t count, int type, void *comm, void *stream);
  int (*broadcast)(const void *from, void *to, size_t count, int type, int root, void *comm, void *stream);
} nccl;

static const char *text(nccl *n, int result) {
  n->failed |= result != 0;
  return result ? n->error_text(result) : NULL;
}

static const char *load(wh_network *network) {
  void *library = dlopen("libnccl.so.2", RTLD_NOW); /* for good: it keeps threads and handlers of its own */
  if (!library) return dlerror();
  nccl *n = network->state = wh_pool_host(&network->pool, 1, sizeof *n, "NCCL's functions");
  if (!n) return network->pool.ctx->error;
  const struct {
    const char *name;
    void *function;
  } symbols[] = {{"ncclGetErrorString", &n->error_text},
                 {"ncclGetUniqueId", &n->make_id},
                 {"ncclCommInitRank", &n->join},
                 {"ncclCommDestroy", &n->leave},
                 {"ncclCommAbort", &n->abort},
                 {"ncclCommGetAsyncError", &n->late_error},
                 {"ncclGroupStart", &n->group_start},
                 {"ncclGroupEnd", &n->group_end},
                 {"ncclSend", &n->send},
                 {"ncclRecv", &n->receive},
                 {"ncclAllGather", &n->all_gather},
                 {"ncclBroadcast", &n->broadcast}};
  for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
    if (!(*(void **)symbols[i].function = dlsym(library, symbols[i].name))) return dlerror();
  return NULL;
}

/* The other ranks wait in NCCL's kernels, where no message reaches them. */
static void end_job(const wh_network *network, const char *failure) {
  const whorl_context *ctx = network->pool.ctx;
  char message[WH_MESSAGE_SIZE];
  snprintf(message, sizeof message, "rank %d ends the job, since NCCL has failed: %s", ctx->rank, failure);
  if (ctx->log) ctx->log(ctx->log_user, WHORL_LOG_WARNING, message);
  MPI_Abort(network->comm, 1);
}

/* After a fault of the network those kernels never end, and only this call tells. */
static void watch(void *watched) {
  const wh_network *network = watched;
  nccl *n = network->state;
  int result = 0;
  if (n->late_error(n->comm, &result) == 0 && result != 0 && result != NCCL_IN_PROGRESS)
    end_job(network, text(n, result));
}

static const char *open_network(wh_network *network) {
  const whorl_context *ctx = network->pool.ctx;
  nccl *n = network->state;
  struct {
    int result;
    nccl_id id;
  } root = {0};
  if (ctx->rank == 0) root.result = n->make_id(&root.id);
  MPI_Bcast(&root, sizeof root, MPI_BYTE, 0, network->comm);
  if (root.result) return text(n, root.result);
  const char *failure = text(n, n->join(&n->comm, ctx->ranks, root.id, ctx->rank));
  if (!failure) {
    ctx->device->watch = watch;
    ctx->device->watched = network;
  }
  return failure && ctx->device->shared ? "NCCL needs a GPU for each rank" : failure;
}

/* An orderly end would wait for transfers that a rank which has failed never joined. */
static void close_network(wh_network *network) {
  nccl *n = network->state;
  network->pool.ctx->device->watch = NULL;
  MPI_Allreduce(MPI_IN_PLACE, &n->failed, 1, MPI_INT, MPI_LOR, network->comm);
  if (n->comm) (n->failed ? n->abort : n->leave)(n->comm);
}

static bool gathers_evenly(const wh_channel_layout *layout) {
  for (int p = 0; p < layout->peers; p++)
    if (layout->peer[p].receive.count != layout->peer[0].receive.count) return false;
  return layout->gathers;
}

static int post(const nccl *n, bool gathers, const wh_peer *peer, const wh_transfer *t) {
  const char *from = t->send + peer->send.start * t->item;
  char *to = t->receive + peer->receive.start * t->item;
  const size_t sent = peer->send.count * t->item, received = peer->receive.count * t->item;
  void *stream = t->stream->native;
  if (gathers)
    return received ? n->broadcast(sent ? from : to, to, received, NCCL_BYTE, peer->rank, n->comm, stream)
                    : 0;
  const int result = sent ? n->send(from, sent, NCCL_BYTE, peer->rank, n->comm, stream) : 0;
  return !result && received ? n->receive(to, received, NCCL_BYTE, peer->rank, n->comm, stream) : result;
}

/* One group, which NCCL makes into one kernel. */
static const char *enqueue(wh_channel *channel, const wh_transfer *t) {
  nccl *n = channel->network->state;
  const wh_channel_layout *layout = &channel->layout;
  if (gathers_evenly(layout))
    return text(n, n->all_gather(t->send, t->receive, channel->sent * t->item, NCCL_BYTE, n->comm,
                                 t->stream->native));
  int result = n->group_start();
  if (result) return text(n, result);
  for (int p = 0; p < layout->peers && !result; p++) result = post(n, layout->gathers, &layout->peer[p], t);
  const int ended = n->group_end();
  return text(n, result ? result : ended);
}

static const char *start(wh_channel *channel, const wh_transfer *t) {
  const char *failure = enqueue(channel, t);
  if (failure && channel->pool.ctx->ranks > 1) end_job(channel->network, failure);
  return failure;
}

/* If all ranks get out of a first transfer, they can agree on its failure and try another transport. */
static void await_others(const wh_network *network, const char *failure) {
  enum { PATIENCE = 60 }; /* seconds */
  MPI_Request request;
  MPI_Ibarrier(network->comm, &request);
  if (failure && !wh_completes_within(&request, PATIENCE)) end_job(network, failure);
  MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(*MPI-Checker): it does not know MPI_Ibarrier */
}

/* NCCL connects two ranks at their first transfer, which should not be one that a graph records. */
static const char *connect_channel(wh_channel *channel) {
  whorl_context *ctx = channel->pool.ctx;
  const size_t item = channel->layout.max_item;
  char *buffer = wh_pool_device(&channel->pool, channel->sent + channel->received, item, "a first exchange");
  if (wh_agree(ctx, channel->pool.status) != WHORL_OK) return ctx->error;
  whorl_stream *side = channel->network->side;
  const char *failure = enqueue(channel, &(wh_transfer){side, buffer, buffer + channel->sent * item, item});
  if (!failure && whorl_stream_synchronize(side) != WHORL_OK) failure = ctx->error;
  await_others(channel->network, failure);
  wh_pool_drop(&channel->pool, buffer);
  return failure;
}

const wh_transport wh_transport_nccl = {.on_stream = true,
                                        .load = load,
                                        .open = open_network,
                                        .close = close_network,
                                        .connect = connect_channel,
                                        .start = start};
