/* The second half of set-up: from who shares what, to the lists that the kernels follow. */
#include "gs/plan.h"

#include "base/sized.h"
#include "gs/sharing.h"

#include <string.h>

enum { DEFAULT_FIELDS = 3, LARGEST_VALUE = 8, NONE = -1 };

/* Some of the nodes, numbered. */
typedef struct {
  int32_t count;
  int32_t *of_node; /* or NONE */
} selection;

typedef struct {
  whorl_gs *gs;
  wh_pool scratch;
  wh_gs_sharing sharing;
  selection halo, listed, entries;
  int32_t *group, *item; /* room for the pairs that lists are made from */
  size_t buffer_items;
} builder;

static whorl_status builder_status(const builder *b) {
  return b->scratch.status != WHORL_OK ? b->scratch.status : b->gs->pool.status;
}

/* The lists of `groups` groups, from the first `pairs` of b->group and b->item. Keeps their order. */
static wh_gs_lists make_lists(builder *b, int32_t groups, int32_t pairs) {
  int32_t *start = wh_pool_host(&b->scratch, (size_t)groups + 2, sizeof *start, "starts of lists");
  int32_t *index = wh_pool_host(&b->scratch, pairs, sizeof *index, "lists");
  wh_gs_lists lists = {0};
  if (!index) return lists;
  for (int32_t k = 0; k < pairs; k++) start[b->group[k] + 2L]++;
  bool single = true;
  for (size_t g = 0; g < (size_t)groups; g++) {
    single = single && start[g + 2] == 1;
    start[g + 2] += start[g + 1];
  }
  for (int32_t k = 0; k < pairs; k++) index[start[b->group[k] + 1]++] = b->item[k];
  if (!single)
    lists.start =
        wh_pool_upload(&b->gs->pool, start, (size_t)groups + 1, sizeof *start, "gather-scatter lists");
  if (pairs > 0)
    lists.index = wh_pool_upload(&b->gs->pool, index, pairs, sizeof *index, "gather-scatter lists");
  wh_pool_drop(&b->scratch, start);
  wh_pool_drop(&b->scratch, index);
  return lists;
}

static wh_gs_lists list_points(builder *b, selection nodes, bool only_positive) {
  int32_t pairs = 0;
  for (int32_t i = 0; nodes.count > 0 && i < b->sharing.points; i++) {
    const int32_t node = b->sharing.nodes.of_point[i];
    if (node == NONE || nodes.of_node[node] == NONE || (only_positive && b->sharing.ids[i] < 0)) continue;
    b->group[pairs] = nodes.of_node[node];
    b->item[pairs++] = i;
  }
  return make_lists(b, nodes.count, pairs);
}

/* Groups that read the points with positive ids and write all; the transpose swaps the two. */
static wh_gs_groups group_points(builder *b, selection nodes, bool signs) {
  const wh_gs_lists all = list_points(b, nodes, false);
  return (wh_gs_groups){nodes.count, .read = signs ? list_points(b, nodes, true) : all, .write = all};
}

static wh_gs_groups transposed(wh_gs_groups groups) {
  return (wh_gs_groups){groups.count, groups.write, groups.read};
}

static bool is_batched(const builder *b, int32_t node) {
  const int32_t points = b->sharing.nodes.points[node];
  return b->halo.of_node[node] == NONE && points == b->sharing.nodes.positive[node] && points >= 2 &&
         points <= WH_GS_SLOTS;
}

static void sort_nodes(builder *b) {
  const wh_gs_nodes *nodes = &b->sharing.nodes;
  for (int32_t l = 0; l < b->sharing.links; l++) b->halo.of_node[b->sharing.link[l].node] = 1;
  for (int32_t node = 0; node < nodes->count; node++) {
    const bool shared = b->halo.of_node[node], alone = nodes->points[node] == 1 && nodes->positive[node] == 1;
    b->halo.of_node[node] = shared ? b->halo.count++ : NONE;
    b->listed.of_node[node] = shared || alone || is_batched(b, node) ? NONE : b->listed.count++;
  }
}

/* Gives each batched node the slot of its first member. A batch is opened by its first node, which sorts
 * them. */
static int32_t deal_batches(const builder *b, wh_gs_shape *shape, size_t *slot) {
  int32_t count = 0, open[WH_GS_SLOTS + 1] = {0}; /* [width]: 1 + the batch that is being filled */
  for (int32_t node = 0; node < b->sharing.nodes.count; node++) {
    if (!is_batched(b, node)) continue;
    const int width = b->sharing.nodes.points[node];
    if (!open[width]) open[width] = ++count;
    const int32_t batch = open[width] - 1, g = shape[batch].groups;
    shape[batch] = (wh_gs_shape){(uint8_t)width, (uint8_t)(g + 1)};
    slot[node] = (size_t)batch * WH_GS_BATCH + g / WH_GS_LANES * width * WH_GS_LANES + g % WH_GS_LANES;
    if (g + 1 == WH_GS_SLOTS / width * WH_GS_LANES) open[width] = 0;
  }
  return count;
}

static whorl_status make_batches(builder *b) {
  const wh_gs_nodes *nodes = &b->sharing.nodes;
  wh_gs_shape *shape =
      wh_pool_host(&b->scratch, nodes->count / WH_GS_LANES + WH_GS_SLOTS, sizeof *shape, "shapes of batches");
  size_t *slot = wh_pool_host(&b->scratch, nodes->count, sizeof *slot, "slots of nodes");
  WH_CHECK(b->scratch.status);
  const int32_t count = deal_batches(b, shape, slot);
  int32_t *index = wh_pool_host(&b->scratch, count, WH_GS_BATCH * sizeof *index, "batches");
  WH_CHECK(b->scratch.status);
  memset(index, NONE, (size_t)count * WH_GS_BATCH * sizeof *index);
  for (int32_t i = 0; i < b->sharing.points; i++) {
    const int32_t node = nodes->of_point[i];
    if (node == NONE || !is_batched(b, node)) continue;
    index[slot[node]] = i;
    slot[node] += WH_GS_LANES;
  }
  b->gs->batches = (wh_gs_batches){
      count, wh_pool_upload(&b->gs->pool, shape, count, sizeof *shape, "gather-scatter batches"),
      wh_pool_upload(&b->gs->pool, index, count, WH_GS_BATCH * sizeof *index, "gather-scatter batches")};
  wh_pool_drop(&b->scratch, slot);
  wh_pool_drop(&b->scratch, index);
  return b->gs->pool.status;
}

/* Numbers the entries of an assembled vector: the owned nodes, then the others. */
static whorl_status number_entries(builder *b) {
  const wh_gs_nodes *nodes = &b->sharing.nodes;
  whorl_gs *gs = b->gs;
  int32_t *entry = b->entries.of_node =
      wh_pool_host(&b->scratch, nodes->count, sizeof *entry, "entries of nodes");
  gs->ids = wh_pool_host(&gs->pool, nodes->count, sizeof *gs->ids, "ids of an assembled vector");
  WH_CHECK(builder_status(b));
  gs->count = gs->owned = b->entries.count = nodes->count;
  for (const wh_gs_link *link = b->sharing.link; link < b->sharing.link + b->sharing.links; link++)
    if (link->owns && link->rank != gs->pool.ctx->rank) {
      entry[link->node] = NONE;
      gs->owned--;
    }
  for (int32_t node = 0, owned = 0, other = gs->owned; node < nodes->count; node++) {
    entry[node] = entry[node] == NONE ? other++ : owned++;
    gs->ids[entry[node]] = nodes->id[node];
    const int32_t h = b->halo.of_node[node];
    if (h == NONE) continue;
    b->group[h] = h;
    b->item[h] = entry[node];
  }
  gs->halo_entries = make_lists(b, b->halo.count, b->halo.count);
  return builder_status(b);
}

static whorl_status plan_points(builder *b, bool signs, bool assembled) {
  const size_t nodes = b->sharing.nodes.count;
  const size_t pairs = b->sharing.points > b->sharing.links ? b->sharing.points : b->sharing.links;
  b->halo.of_node = wh_pool_host(&b->scratch, nodes, sizeof(int32_t), "halo nodes");
  b->listed.of_node = wh_pool_host(&b->scratch, nodes, sizeof(int32_t), "listed nodes");
  b->group = wh_pool_host(&b->scratch, pairs, sizeof(int32_t), "groups of pairs");
  b->item = wh_pool_host(&b->scratch, pairs, sizeof(int32_t), "items of pairs");
  WH_CHECK(b->scratch.status);
  sort_nodes(b);
  WH_CHECK(make_batches(b));
  if (assembled) WH_CHECK(number_entries(b));
  wh_gs_groups local = group_points(b, b->listed, signs), halo = group_points(b, b->halo, signs);
  wh_gs_groups all = group_points(b, b->entries, signs);
  for (int transpose = 0; transpose < 2; transpose++) {
    b->gs->direction[transpose] = (wh_gs_direction){.local = local,
                                                    .pack = {halo.count, .read = halo.read},
                                                    .unpack = {halo.count, .write = halo.write},
                                                    .gather = {all.count, .read = all.read},
                                                    .scatter = {all.count, .write = all.write}};
    local = transposed(local);
    halo = transposed(halo);
    all = transposed(all);
  }
  return builder_status(b);
}

/* A partial result goes from a rank that has a contributing point to one that has a receiving point. */
static bool flows(bool from_positive, bool to_positive, bool transpose) {
  return transpose ? to_positive : from_positive;
}

static bool is_packed(const builder *b, const wh_gs_link *link, bool transpose) {
  return flows(b->sharing.nodes.positive[link->node] > 0, link->positive, transpose);
}

static bool is_unpacked(const builder *b, const wh_gs_link *link, bool transpose) {
  return flows(link->positive, b->sharing.nodes.positive[link->node] > 0, transpose);
}

/* Fills peer[], and gives their number. This rank's own items are a peer's too, but the last: peer[number].
 */
static int count_items(const builder *b, bool transpose, wh_peer *peer) {
  wh_peer own = {.rank = b->gs->pool.ctx->rank};
  int peers = 0;
  for (const wh_gs_link *link = b->sharing.link; link < b->sharing.link + b->sharing.links; link++) {
    if (link->rank != own.rank && (peers == 0 || peer[peers - 1].rank != link->rank))
      peer[peers++] = (wh_peer){.rank = link->rank};
    wh_peer *to = link->rank == own.rank ? &own : &peer[peers - 1];
    to->send.count += is_packed(b, link, transpose);
    to->receive.count += is_unpacked(b, link, transpose);
  }
  peer[peers] = own;
  for (int p = 1; p <= peers; p++) {
    peer[p].send.start = peer[p - 1].send.start + peer[p - 1].send.count;
    peer[p].receive.start = peer[p - 1].receive.start + peer[p - 1].receive.count;
  }
  return peers;
}

/* For each node of the halo, the items of the buffer that it is packed into or unpacked from, in rank order.
 */
static wh_gs_lists list_items(builder *b, bool transpose, bool packing, const wh_peer *own) {
  int32_t pairs = 0, own_item = own->send.start, item = packing ? 0 : own->send.start + own->send.count;
  for (const wh_gs_link *link = b->sharing.link; link < b->sharing.link + b->sharing.links; link++) {
    if (!(packing ? is_packed : is_unpacked)(b, link, transpose)) continue;
    b->group[pairs] = b->halo.of_node[link->node];
    b->item[pairs++] = link->rank == own->rank ? own_item++ : item++;
  }
  return make_lists(b, b->halo.count, pairs);
}

/* Collective. */
static whorl_status plan_exchange(builder *b, bool transpose) {
  whorl_context *ctx = b->gs->pool.ctx;
  wh_gs_direction *direction = &b->gs->direction[transpose];
  wh_peer *peer = wh_pool_host(&b->scratch, ctx->ranks, sizeof *peer, "peers");
  WH_CHECK(wh_agree(ctx, b->scratch.status));
  const int peers = count_items(b, transpose, peer);
  const wh_peer *own = &peer[peers];
  direction->pack.write = list_items(b, transpose, true, own);
  direction->unpack.read = list_items(b, transpose, false, own);
  direction->received_from = own->send.start + own->send.count;
  const size_t items = (size_t)direction->received_from + own->receive.start;
  if (items > b->buffer_items) b->buffer_items = items;
  WH_CHECK(wh_agree(ctx, builder_status(b)));
  const wh_channel_layout layout = {peers, peer, .max_item = (size_t)b->gs->max_fields * LARGEST_VALUE};
  return wh_channel_create(ctx, layout, &direction->channel);
}

/* Collective. */
static whorl_status build(builder *b, const int64_t *ids, bool assembled) {
  whorl_gs *gs = b->gs;
  whorl_context *ctx = gs->pool.ctx;
  int most[3] = {gs->max_fields, -gs->max_fields, false};
  for (int32_t i = 0; i < gs->points; i++) most[2] |= ids[i] < 0;
  MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_INT, MPI_MAX, ctx->comm);
  if (most[0] != -most[1])
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "max_fields must be the same on all ranks, not from %d to %d",
                   -most[1], most[0]);
  const bool signs = most[2];
  WH_CHECK(wh_gs_find_sharing(&b->scratch, gs->points, ids, &b->sharing));
  WH_CHECK(wh_agree(ctx, plan_points(b, signs, assembled)));
  if (ctx->ranks == 1) return WHORL_OK;
  WH_CHECK(plan_exchange(b, false));
  if (signs)
    WH_CHECK(plan_exchange(b, true));
  else
    gs->direction[1] = gs->direction[0];
  gs->buffer = wh_pool_device(&gs->pool, b->buffer_items, (size_t)gs->max_fields * LARGEST_VALUE,
                              "gather-scatter buffer");
  return wh_agree(ctx, gs->pool.status);
}

static whorl_status start_plan(whorl_context *ctx, int32_t n, const int64_t *ids,
                               const whorl_gs_options *options, whorl_gs **out) {
  if (n < 0) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "rank %d gives %d points", ctx->rank, n);
  if (n > 0 && !ids)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "rank %d gives %d points but no ids", ctx->rank, n);
  if (options->max_fields < 0)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "max_fields is %d", options->max_fields);
  for (int32_t i = 0; i < n; i++)
    if (ids[i] == INT64_MIN)
      return wh_fail(ctx, WHORL_ERR_ARGUMENT,
                     "point %d of rank %d has the id -2^63, which has no positive twin", i, ctx->rank);
  wh_pool pool = {.ctx = ctx};
  *out = wh_pool_host(&pool, 1, sizeof **out, "a gather-scatter plan");
  if (*out)
    **out = (whorl_gs){
        .pool = pool, .points = n, .max_fields = options->max_fields ? options->max_fields : DEFAULT_FIELDS};
  return pool.status;
}

whorl_status whorl_gs_create(whorl_context *ctx, int32_t n, const int64_t *ids,
                             const whorl_gs_options *options, whorl_gs **out) {
  builder b = {.scratch = {.ctx = ctx}};
  whorl_gs_options chosen;
  *out = NULL;
  whorl_status st = wh_read_sized(ctx, "whorl_gs_options", options, &chosen, sizeof chosen);
  WH_TRY(wh_agree(ctx, st == WHORL_OK ? start_plan(ctx, n, ids, &chosen, &b.gs) : st));
  WH_TRY(build(&b, ids, chosen.assembled));
  *out = b.gs;
  b.gs = NULL;
done:
  whorl_gs_destroy(b.gs);
  wh_pool_free(&b.scratch);
  return st;
}

void whorl_gs_destroy(whorl_gs *gs) {
  if (!gs) return;
  if (gs->begun.size) whorl_gs_end(gs, gs->pool.ctx->stream, &gs->begun);
  if (gs->direction[1].channel != gs->direction[0].channel) wh_channel_destroy(gs->direction[1].channel);
  wh_channel_destroy(gs->direction[0].channel);
  wh_pool_free(&gs->pool);
}
