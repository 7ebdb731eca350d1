#include "sem/halo.h"

#include "base/round_up.h"
#include "gs/channel.h"

int32_t wh_list_copies(const wh_space *space, int32_t node, int64_t id, wh_placed_point *points) {
  const wh_nodes *nodes = &space->numbering.nodes;
  wh_copies copies = {node + nodes->pair_shift, (int16_t)(node >= nodes->pair_start), 0};
  if (node >= nodes->list_start) copies = nodes->copies[node - nodes->list_start];
  if (points) points[0] = (wh_placed_point){id, node, node >= nodes->halo_start};
  for (int c = 0; points && c < copies.count; c++)
    points[1 + c] = (wh_placed_point){id, copies.first + c * copies.step, false};
  return 1 + copies.count;
}

int32_t wh_list_halo(const wh_space *space, wh_placed_point *points) {
  const wh_numbering *n = &space->numbering;
  int32_t count = 0;
  for (int32_t node = n->nodes.halo_start; node < n->nodes.count; node++)
    count += wh_list_copies(space, node, n->id[node - n->nodes.list_start], points ? points + count : NULL);
  return count;
}

whorl_status wh_plan_halo(wh_space *space) {
  whorl_context *ctx = space->pool.ctx;
  const wh_nodes *nodes = &space->numbering.nodes;
  if (!wh_has_peers(ctx)) return WHORL_OK;
  for (int32_t e = 0; e < space->mesh->count; e++)
    if (space->mesh->element[e].on_halo) space->halo_elements = (int32_t)wh_round_up(e + 1, WH_GROUP);
  if (space->halo_elements > space->mesh->count) space->halo_elements = space->mesh->count;
  wh_placed_point *points = wh_pool_host(&space->pool, wh_list_halo(space, NULL), sizeof *points, "the halo");
  WH_CHECK(wh_agree(ctx, space->pool.status));
  WH_CHECK(wh_gs_create_placed(ctx, wh_list_halo(space, points), points, 3, &space->copies));
  wh_pool_drop(&space->pool, points);
  if (ctx->ranks == 1) return WHORL_OK;
  const whorl_gs_options options = {.size = sizeof options,
                                    .max_fields = space->mesh->shift ? 4 : 1}; /* for skins */
  return whorl_gs_create(ctx, nodes->count - nodes->halo_start,
                         space->numbering.id + (nodes->halo_start - nodes->list_start), &options,
                         &space->halo);
}

void wh_forbid_rotations(const wh_space *space, const char *name) {
  if (space->mesh->frames > 0)
    wh_stream_note(space->stream,
                   wh_fail(space->pool.ctx, WHORL_ERR_UNSUPPORTED,
                           "%s does not work with periodic sides that differ by a rotation", name));
}

/* Two kernels cannot share the scratch. */
whorl_stream *wh_halo_stream(const wh_space *space, const wh_elements *on) {
  return space->copies && on->scratch_bytes == 0 ? wh_fork(space->stream) : space->stream;
}

void wh_halo_join(const wh_space *space, const whorl_stream *stream) {
  if (stream != space->stream) wh_join(space->stream);
}

void wh_exchange_begin(const wh_exchange *e) {
  if (e->plan) wh_stream_note(e->stream, whorl_gs_begin(e->plan, e->stream, &e->data));
}

void wh_exchange_end(const wh_exchange *e) {
  if (e->plan) wh_stream_note(e->stream, whorl_gs_end(e->plan, e->stream, &e->data));
}

whorl_gs_data wh_split_data(const wh_space *space, whorl_type type, int fields) {
  return (whorl_gs_data){sizeof(whorl_gs_data), space->split, space->on_nodes.split_stride, fields,
                         .type = type};
}

void wh_complete_halo(const wh_space *space, whorl_type type, int fields) {
  const wh_exchange exchange = {space->copies, space->stream, wh_split_data(space, type, fields)};
  wh_exchange_begin(&exchange);
  wh_exchange_end(&exchange);
}
