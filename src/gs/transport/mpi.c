/* MPI: on the CPU's own memory, on a GPU's through pinned buffers, or on a GPU's directly. */
#include "gs/transport/transport.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  char *send, *receive;  /* pinned, or NULL where MPI works in place */
  MPI_Request *requests; /* [2 peers] */
  int pending;
  int *counts, *starts; /* [peers], in words */
} mpi_channel;

static bool on_gpu(const wh_channel *channel) { return channel->pool.ctx->backend == WHORL_BACKEND_CUDA; }

static const char *connect_channel(wh_channel *channel) {
  wh_pool *pool = &channel->pool;
  const wh_channel_layout *layout = &channel->layout;
  mpi_channel mpi = {.requests =
                         wh_pool_host(pool, 2 * (size_t)layout->peers, sizeof(MPI_Request), "requests"),
                     .counts = wh_pool_host(pool, layout->peers, sizeof(int), "message sizes"),
                     .starts = wh_pool_host(pool, layout->peers, sizeof(int), "message starts")};
  if (on_gpu(channel) && channel->network->kind == WHORL_TRANSPORT_MPI) {
    mpi.send = wh_pool_pinned(pool, channel->sent, layout->max_item, "messages to send");
    mpi.receive = wh_pool_pinned(pool, channel->received, layout->max_item, "messages received");
  }
  mpi_channel *state = wh_pool_host(pool, 1, sizeof mpi, "an MPI channel");
  if (!state) return pool->ctx->error;
  *state = mpi;
  channel->state = state;
  return NULL;
}

static int words(int32_t items, size_t item) { return (int)(items * (item / WH_WORD)); }

static void gather(const wh_channel *channel, const char *send, char *receive, size_t item) {
  const mpi_channel *mpi = channel->state;
  for (int p = 0; p < channel->layout.peers; p++) {
    mpi->counts[p] = words(channel->layout.peer[p].receive.count, item);
    mpi->starts[p] = words(channel->layout.peer[p].receive.start, item);
  }
  MPI_Allgatherv(send, mpi->counts[channel->pool.ctx->rank], MPI_INT32_T, receive, mpi->counts, mpi->starts,
                 MPI_INT32_T, channel->network->comm);
}

static void post(const wh_channel *channel, const char *send, char *receive, size_t item) {
  mpi_channel *mpi = channel->state;
  const wh_peer *first = channel->layout.peer, *end = first + channel->layout.peers;
  if (channel->layout.gathers) {
    gather(channel, send, receive, item);
    return;
  }
  for (const wh_peer *peer = first; peer < end; peer++)
    if (peer->receive.count > 0)
      MPI_Irecv(receive + peer->receive.start * item, words(peer->receive.count, item), MPI_INT32_T,
                peer->rank, 0, channel->network->comm, &mpi->requests[mpi->pending++]);
  for (const wh_peer *peer = first; peer < end; peer++)
    if (peer->send.count > 0)
      MPI_Isend(send + peer->send.start * item, words(peer->send.count, item), MPI_INT32_T, peer->rank, 0,
                channel->network->comm, &mpi->requests[mpi->pending++]);
}

static const char *start(wh_channel *channel, const wh_transfer *transfer) {
  const mpi_channel *mpi = channel->state;
  if (!on_gpu(channel)) post(channel, transfer->send, transfer->receive, transfer->item);
  if (mpi->send)
    whorl_copy_async(transfer->stream, mpi->send, transfer->send, channel->sent * transfer->item);
  return NULL;
}

/* With a GPU the host waits only here, when the work that is to overlap the exchange is on its way. A rank
 * whose device has failed still sends, so that no other is left waiting. */
static const char *finish(wh_channel *channel, const wh_transfer *transfer) {
  mpi_channel *mpi = channel->state;
  if (on_gpu(channel)) {
    const whorl_status status = whorl_stream_synchronize(transfer->stream);
    wh_stream_note(transfer->stream, status);
    post(channel, mpi->send ? mpi->send : transfer->send, mpi->receive ? mpi->receive : transfer->receive,
         transfer->item);
  }
  for (; mpi->pending > 0; mpi->pending--) MPI_Wait(&mpi->requests[mpi->pending - 1], MPI_STATUS_IGNORE);
  if (mpi->receive)
    whorl_copy_async(transfer->stream, transfer->receive, mpi->receive, channel->received * transfer->item);
  return NULL;
}

/* Extensions, whose address is NULL in a library that lacks them. MPICH has both, and in version 3.4 the
 * second fails an assertion. */
// NOLINTBEGIN(readability-redundant-declaration)
extern int MPIX_GPU_query_support(int kind, int *is_supported) __attribute__((weak));
extern int MPIX_Query_cuda_support(void) __attribute__((weak));
// NOLINTEND(readability-redundant-declaration)

static const char *ask_for_gpu_support(wh_network *network) {
  enum { CUDA = 0 };
  (void)network;
  const char *told = getenv("WHORL_GPU_AWARE_MPI");
  int is_supported = 0;
  if (told)
    is_supported = strcmp(told, "1") == 0;
  else if (MPIX_GPU_query_support)
    MPIX_GPU_query_support(CUDA, &is_supported);
  else if (MPIX_Query_cuda_support)
    is_supported = MPIX_Query_cuda_support();
  return is_supported
             ? NULL
             : "this MPI library does not say that it is CUDA-aware; WHORL_GPU_AWARE_MPI=1 says so for it";
}

const wh_transport wh_transport_mpi = {.connect = connect_channel, .start = start, .finish = finish};
const wh_transport wh_transport_gpu_mpi = {
    .load = ask_for_gpu_support, .connect = connect_channel, .start = start, .finish = finish};
