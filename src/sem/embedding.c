#include "sem/embedding.h"

#include "gs/pick.sweeps.h"
#include "mesh/draft.h"
#include "sem/embedding.sweeps.h"
#include "sem/scratch.h"

/* A right-hand side and two more fields, and the vectors of Jacobi's iteration. */
static const int scratch_fields[] = {[WHORL_FLOAT64] = 5, [WHORL_FLOAT32] = 6};

static whorl_status match_nodes(const wh_embedding *e, int32_t *to_whole) {
  const wh_mesh *mesh = e->part->mesh;
  const int nq = e->part->reference.nq;
  for (int32_t n = 0; n < e->part->count; n++) to_whole[n] = -1;
  for (int32_t element = 0; element < mesh->count; element++)
    for (int n = 0; n < nq * nq * wh_layers(mesh, nq); n++) {
      int32_t *known = to_whole + wh_node_of(&e->part->numbering, element, n);
      const int32_t node = wh_node_of(&e->whole->numbering, mesh->in_whole[element], n);
      if (*known >= 0 && *known != node)
        return wh_bad_element(mesh->ctx, &mesh->element[element], WH_INTERIOR,
                              "joins its neighbours in the flow, but not in the mesh with the solids");
      *known = node;
    }
  return WHORL_OK;
}

static whorl_status link_spaces(wh_embedding *e, wh_pool *pool, wh_pool *scratch) {
  const int32_t count = e->part->count;
  int32_t *to_whole = wh_pool_host(scratch, count, sizeof *to_whole, "nodes of the fluid");
  int32_t *next = wh_pool_host(scratch, count, sizeof *next, "nodes of the fluid");
  int32_t *to_part = wh_pool_host(scratch, e->whole->count, sizeof *to_part, "nodes of the fluid");
  WH_CHECK(scratch->status);
  WH_CHECK(match_nodes(e, to_whole));
  bool has_next = false;
  for (int32_t n = 0; n < e->whole->count; n++) to_part[n] = -1;
  for (int32_t n = 0; n < e->part->numbering.nodes.owned; n++) {
    next[n] = to_part[to_whole[n]];
    to_part[to_whole[n]] = n;
    has_next |= next[n] >= 0;
  }
  e->to_whole = wh_pool_upload(pool, to_whole, count, sizeof *to_whole, "nodes of the fluid");
  e->to_part = wh_pool_upload(pool, to_part, e->whole->count, sizeof *to_part, "nodes of the fluid");
  if (has_next) e->next = wh_pool_upload(pool, next, count, sizeof *next, "nodes of the fluid");
  wh_reserve_scratch(e->whole, pool, scratch_fields[e->whole->type]);
  return pool->status;
}

whorl_status wh_embedding_create(const wh_space *part, wh_pool *pool, wh_embedding **out) {
  wh_embedding *e = *out = wh_pool_host(pool, 1, sizeof *e, "embedding");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  e->part = part;
  WH_CHECK(wh_space_create(part->mesh->whole, part->reference.nq,
                           wh_is_single(part) ? WH_SINGLE_SPACE : WH_FULL_SPACE, &e->whole));
  wh_pool scratch = {.ctx = pool->ctx};
  const whorl_status st = wh_agree(pool->ctx, link_spaces(e, pool, &scratch));
  wh_pool_free(&scratch);
  return st;
}

void wh_embedding_destroy(wh_embedding *embedding) {
  if (embedding) wh_space_destroy(embedding->whole);
}

void wh_restrict(const wh_embedding *e, const wh_real *x, wh_real *y) {
  const wh_pick_args args = {
      .on = wh_sweep_over(e->part, e->part->count), .index = e->to_whole, .x = x, .y = y};
  WH_SWEEP(e->part, e->part->type, pick, args);
}

void wh_embed(const wh_embedding *e, const wh_real *x, wh_real *y) {
  const wh_embed_args args = {
      .on = wh_sweep_over(e->whole, e->whole->count), .to_part = e->to_part, .next = e->next, .x = x, .y = y};
  WH_SWEEP(e->whole, e->whole->type, embed, args);
  wh_sum_shares(e, y);
}

void wh_sum_shares(const wh_embedding *e, wh_real *y) {
  const wh_space *space = e->whole;
  const whorl_gs_data data = {.size = sizeof data,
                              .values = wh_from(space, y, space->numbering.nodes.halo_start),
                              .type = space->type};
  if (space->halo) wh_stream_note(space->stream, whorl_gs_apply(space->halo, space->stream, &data));
}
