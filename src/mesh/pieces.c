/* Each rank joins its vertices into pieces. Then marks pass between ranks until none spreads further. */
#include "mesh/pieces.h"

#include "mesh/match.h"
#include "mesh/parts.h"

static int32_t root_of(int32_t *parent, int32_t vertex) {
  while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
  return vertex;
}

/* `marked` has an entry for each corner, and `piece_marked` for each vertex. Returns how many corners have no
 * mark. */
static int64_t spread_here(const wh_groups *vertices, int32_t *parent, bool *piece_marked, int64_t *marked) {
  int64_t left = 0;
  for (size_t i = 0; i < vertices->items; i++)
    piece_marked[root_of(parent, vertices->group[i])] |= marked[i] != 0;
  for (size_t i = 0; i < vertices->items; i++)
    left += !(marked[i] = piece_marked[root_of(parent, vertices->group[i])]);
  return left;
}

whorl_status wh_all_reach_marks(const wh_mesh *mesh, const uint8_t *mark, bool *reach) {
  whorl_context *ctx = mesh->ctx;
  const size_t corners = 8 * (size_t)mesh->count;
  wh_pool pool = {.ctx = ctx};
  wh_match same = {0};
  whorl_status st;
  int64_t *value = wh_pool_host(&pool, corners, sizeof *value, "vertices");
  WH_TRY(wh_agree(ctx, pool.status));
  for (size_t i = 0; i < corners; i++) value[i] = mesh->element[i / 8].entity[wh_corner_part((int)(i % 8))];
  WH_TRY(wh_match_create(ctx, corners, 1, value, &same));
  int32_t *parent = wh_pool_host(&pool, same.local.count, sizeof *parent, "pieces of the mesh");
  bool *piece_marked = wh_pool_host(&pool, same.local.count, sizeof *piece_marked, "pieces of the mesh");
  WH_TRY(wh_agree(ctx, pool.status));
  int any = 0;
  for (int32_t e = 0; e < mesh->count; e++) any |= mark[e];
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_BOR, ctx->comm);
  for (int32_t vertex = 0; vertex < same.local.count; vertex++) parent[vertex] = vertex;
  for (size_t i = 0; i < corners; i++) {
    const int32_t root = root_of(parent, same.local.group[i]);
    parent[root] = root_of(parent, same.local.group[i - i % 8]);
    value[i] = any ? mark[i / 8] : mesh->element[i / 8].id == 0;
  }
  for (int64_t before = -1;;) {
    int64_t left = spread_here(&same.local, parent, piece_marked, value);
    MPI_Allreduce(MPI_IN_PLACE, &left, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
    *reach = left == 0;
    if (left == 0 || left == before) break;
    before = left;
    WH_TRY(wh_match_reduce(&same, WH_MATCH_SUM, 1, value));
  }
done:
  wh_match_free(&same);
  wh_pool_free(&pool);
  return st;
}
