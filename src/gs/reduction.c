#include "gs/reduction.h"

#include "gs/channel.h"
#include "gs/collective.h"

struct wh_reducer {
  wh_pool pool;
  int rounds;
  wh_channel *channel[WH_MOST_ROUNDS];
  wh_gs_groups parts[WH_MOST_ROUNDS]; /* one group of all */
  double *partials;
};

/* Whether so many cuts into so many parts leave single ranks. */
static bool reaches(int ranks, int parts, int cuts) {
  int64_t most = 1;
  for (int n = 0; n < cuts; n++) most *= parts;
  return most >= ranks;
}

int wh_count_rounds(int ranks) {
  int rounds = 1;
  while (!reaches(ranks, WH_MOST_PARTS, rounds)) rounds++;
  return rounds;
}

typedef struct {
  int first, count;
} range;

static range part_of(range whole, int parts, int part) {
  const int64_t first = (int64_t)whole.count * part / parts, end = (int64_t)whole.count * (part + 1) / parts;
  return (range){whole.first + (int)first, (int)(end - first)};
}

static bool holds(range r, int rank) { return rank >= r.first && rank < r.first + r.count; }

/* The rank of a part that tells its sum to the rank at this place in another. */
static int speaker(range part, int place) { return part.first + place % part.count; }

wh_round wh_plan_round(int ranks, int rank, int round) {
  range whole, mine = {0, ranks};
  wh_round plan = {0};
  int cuts = wh_count_rounds(ranks);
  do {
    whole = mine;
    for (plan.parts = 1; !reaches(whole.count, plan.parts, cuts);) plan.parts++;
    for (int part = 0; !holds(mine = part_of(whole, plan.parts, part), rank);) part++;
  } while (--cuts > round);
  const int place = rank - mine.first;
  for (int part = 0; part < plan.parts; part++) {
    const range other = part_of(whole, plan.parts, part);
    /* Parts differ by one rank at most, so only these places can pair with this one. */
    const int places[] = {0, place, other.count - 1};
    for (int n = 0, last = -1; n < 3; n++) {
      const int at = places[n], peer = other.first + at;
      if (at <= last || at >= other.count) continue;
      last = at;
      const bool sends = speaker(mine, at) == rank, receives = speaker(other, place) == peer;
      if (sends || receives)
        plan.peer[plan.peers++] = (wh_peer){peer, .send = {0, sends}, .receive = {part, receives}};
    }
  }
  return plan;
}

whorl_status wh_reducer_create(whorl_context *ctx, wh_reducer **out) {
  wh_pool pool = {.ctx = ctx};
  wh_reducer *r = *out = wh_pool_host(&pool, 1, sizeof *r, "sums over the ranks");
  if (r) *r = (wh_reducer){.pool = pool, .rounds = wh_count_rounds(ctx->ranks)};
  const whorl_status st = wh_agree(ctx, pool.status);
  if (st != WHORL_OK || !r) return st;
  const size_t item = WH_MAX_REDUCED * sizeof(double);
  r->partials = wh_pool_device(&r->pool, WH_MOST_PARTS, item, "partial sums");
  for (int n = 0; n < r->rounds; n++) {
    const wh_round plan = wh_plan_round(ctx->ranks, ctx->rank, n);
    r->parts[n] = (wh_gs_groups){.count = 1,
                                 .read.start = wh_pool_upload(&r->pool, ((int32_t[]){0, plan.parts}), 2,
                                                              sizeof(int32_t), "parts of a sum")};
    WH_CHECK(wh_agree(ctx, r->pool.status));
    const wh_channel_layout layout = {plan.peers, plan.peer, item, .gathers = r->rounds == 1};
    WH_CHECK(wh_channel_create(ctx, layout, &r->channel[n]));
  }
  return WHORL_OK;
}

void wh_reducer_destroy(wh_reducer *reducer) {
  if (!reducer) return;
  for (int n = 0; n < reducer->rounds; n++) wh_channel_destroy(reducer->channel[n]);
  wh_pool_free(&reducer->pool);
}

void wh_allreduce(whorl_stream *stream, double *values, int count, whorl_op op) {
  whorl_context *ctx = stream->ctx;
  if (count < 0 || count > WH_MAX_REDUCED) {
    wh_stream_note(stream, wh_fail(ctx, WHORL_ERR_ARGUMENT, "a reduction of %d values; the limit is %d",
                                   count, WH_MAX_REDUCED));
    return;
  }
  if (ctx->ranks == 1 || count == 0) return;
  const wh_reducer *r = ctx->network->reducer;
  for (int n = 0; n < r->rounds; n++) {
    wh_channel_run(r->channel[n],
                   (wh_transfer){stream, (const char *)values, (char *)r->partials, count * sizeof *values});
    wh_gs_combine(stream, (wh_gs_form){count, WHORL_FLOAT64, op}, r->parts[n],
                  (wh_gs_view){r->partials, .item = count, .field = 1}, (wh_gs_view){values, .field = 1});
  }
}
