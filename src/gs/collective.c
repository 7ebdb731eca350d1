#include "gs/collective.h"

#include "gs/channel.h"

bool wh_network_can_record(const whorl_context *ctx) {
  return ctx->ranks == 1 || ctx->network->transport->on_stream;
}

/* A plan is a channel of words. */
whorl_status wh_allgather_create(whorl_context *ctx, size_t bytes, wh_allgather **out) {
  *out = NULL;
  whorl_status status = WHORL_OK;
  if (bytes % WH_WORD)
    status = wh_fail(ctx, WHORL_ERR_ARGUMENT, "a gather of %zu bytes, which is no multiple of 4", bytes);
  WH_CHECK(wh_agree(ctx, status));
  return wh_channel_create_gather(ctx, bytes / WH_WORD, WH_WORD, out);
}

void wh_allgather_destroy(wh_allgather *plan) { wh_channel_destroy(plan); }

void wh_allgather_run(wh_allgather *plan, whorl_stream *stream, const void *mine, void *all) {
  if (stream->ctx->ranks == 1)
    whorl_copy_async(stream, all, mine, plan->sent * WH_WORD);
  else
    wh_channel_run(plan, (wh_transfer){stream, mine, all, WH_WORD});
}
