#include "gs/channel.h"

#include <limits.h>

static size_t extend(size_t span, wh_run run) {
  const size_t end = (size_t)run.start + (size_t)run.count;
  return end > span ? end : span;
}

static whorl_status check_size(whorl_context *ctx, size_t items, size_t max_item) {
  if (items <= INT_MAX / (max_item / WH_WORD)) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_UNSUPPORTED,
                 "rank %d would exchange %zu items of %zu bytes at once; the limit is 8 GiB", ctx->rank,
                 items, max_item);
}

static whorl_status prepare(whorl_context *ctx, wh_channel_layout layout, wh_channel **out) {
  wh_pool pool = {.ctx = ctx};
  layout.peer = wh_pool_allocate(&pool, WH_POOL_HOST, layout.peers, sizeof *layout.peer, layout.peer, "peers",
                                 __FILE__, __LINE__);
  wh_channel *channel = *out = wh_pool_host(&pool, 1, sizeof *channel, "a channel");
  if (!channel) {
    const whorl_status status = pool.status;
    wh_pool_free(&pool);
    return status;
  }
  *channel = (wh_channel){.pool = pool, .network = ctx->network, .layout = layout};
  for (int p = 0; p < layout.peers; p++) {
    channel->sent = extend(channel->sent, layout.peer[p].send);
    channel->received = extend(channel->received, layout.peer[p].receive);
  }
  WH_CHECK(check_size(ctx, channel->sent > channel->received ? channel->sent : channel->received,
                      layout.max_item));
  WH_CHECK(whorl_event_create(ctx, &channel->fork));
  return whorl_event_create(ctx, &channel->join);
}

static void free_channel(wh_channel *channel) {
  if (!channel) return;
  whorl_event_destroy(channel->fork);
  whorl_event_destroy(channel->join);
  wh_pool_free(&channel->pool);
}

static whorl_status transport_status(const wh_channel *channel, const char *failure) {
  if (!failure) return WHORL_OK;
  if (channel->pool.status != WHORL_OK) return channel->pool.status;
  return wh_fail(channel->pool.ctx, WHORL_ERR_COMMUNICATION, "the transport %s failed: %s",
                 whorl_transport_name(channel->network->kind), failure);
}

whorl_status wh_channel_create(whorl_context *ctx, wh_channel_layout layout, wh_channel **out) {
  const wh_transport *transport = ctx->network->transport;
  wh_channel *channel = *out = NULL;
  whorl_status status = wh_agree(ctx, prepare(ctx, layout, &channel));
  if (status != WHORL_OK) {
    free_channel(channel);
    return status;
  }
  if (transport->connect) status = wh_agree(ctx, transport_status(channel, transport->connect(channel)));
  if (status == WHORL_OK)
    *out = channel;
  else
    wh_channel_destroy(channel);
  return status;
}

whorl_status wh_channel_create_gather(whorl_context *ctx, size_t items, size_t max_item, wh_channel **out) {
  wh_pool pool = {.ctx = ctx};
  wh_peer *peer = wh_pool_host(&pool, ctx->ranks, sizeof *peer, "peers");
  uint64_t *counts = wh_pool_host(&pool, ctx->ranks, sizeof *counts, "sizes of a gather");
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_agree(ctx, pool.status));
  MPI_Allgather(&(uint64_t){items}, 1, MPI_UINT64_T, counts, 1, MPI_UINT64_T, ctx->comm);
  size_t total = 0;
  for (int rank = 0; rank < ctx->ranks; total += counts[rank++])
    peer[rank] =
        (wh_peer){rank, .send = {0, (int32_t)items}, .receive = {(int32_t)total, (int32_t)counts[rank]}};
  WH_TRY(wh_agree(ctx, check_size(ctx, total, max_item)));
  st = wh_channel_create(ctx, (wh_channel_layout){ctx->ranks, peer, max_item, .gathers = true}, out);
done:
  wh_pool_free(&pool);
  return st;
}

void wh_channel_destroy(wh_channel *channel) {
  if (channel && channel->network->transport->disconnect) channel->network->transport->disconnect(channel);
  free_channel(channel);
}

static void step(const char *(*call)(wh_channel *, const wh_transfer *), wh_channel *channel,
                 wh_transfer transfer) {
  if (call) wh_stream_note(transfer.stream, transport_status(channel, call(channel, &transfer)));
}

void wh_channel_run(wh_channel *channel, wh_transfer transfer) {
  step(channel->network->transport->start, channel, transfer);
  step(channel->network->transport->finish, channel, transfer);
}

void wh_channel_begin(wh_channel *channel, wh_transfer transfer) {
  if (channel->layout.peers == 0) return;
  whorl_event_record(channel->fork, transfer.stream);
  transfer.stream = channel->network->side;
  whorl_stream_wait(transfer.stream, channel->fork);
  step(channel->network->transport->start, channel, transfer);
}

void wh_channel_end(wh_channel *channel, wh_transfer transfer) {
  if (channel->layout.peers == 0) return;
  whorl_stream *stream = transfer.stream, *side = channel->network->side;
  transfer.stream = side;
  step(channel->network->transport->finish, channel, transfer);
  whorl_event_record(channel->join, side);
  whorl_stream_wait(stream, channel->join);
  wh_stream_note(stream, side->status);
  side->status = WHORL_OK;
}
