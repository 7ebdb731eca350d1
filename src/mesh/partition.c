/* Cuts the graph of face neighbours with PT-Scotch, and moves each element to its rank. */
#include "mesh/draft.h"
#include "mesh/geometry.h"

#include <stdio.h> /* before Scotch, which needs it */

#include <ptscotch.h>

/* With fewer elements a rank than this, the slices of the file balance better than any cut. */
enum { FEWEST_TO_CUT = 4 };

/* Scotch takes neither loops nor double edges, and thin periodic meshes have both. */
static void list_edges(const wh_draft *draft, SCOTCH_Num *start, SCOTCH_Num *edge) {
  SCOTCH_Num count = 0;
  for (int32_t e = 0; e < draft->mesh->count; e++) {
    for (int face = 0; face < 6; face++) {
      const int64_t other = draft->neighbour[e][face];
      bool skip = other < 0 || other == draft->first + e;
      for (SCOTCH_Num i = start[e]; i < count; i++) skip |= edge[i] == other;
      if (!skip) edge[count++] = (SCOTCH_Num)other;
    }
    start[e + 1] = count;
  }
}

static whorl_status scotch_status(whorl_context *ctx, bool failed) {
  return wh_agree(ctx, failed ? wh_fail(ctx, WHORL_ERR_MEMORY, "PT-Scotch could not partition the mesh")
                              : WHORL_OK);
}

/* One thread and a random sequence of its own, so that every run gives the same cut. */
static bool make_repeatable(SCOTCH_Context *context) {
  if (SCOTCH_contextOptionSetNum(context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) ||
      SCOTCH_contextOptionSetNum(context, SCOTCH_OPTIONNUMRANDOMFIXEDSEED, 1) ||
      SCOTCH_contextRandomClone(context) || SCOTCH_contextThreadSpawn(context, 1, NULL))
    return false;
  SCOTCH_contextRandomSeed(context, 1);
  SCOTCH_contextRandomReset(context);
  return true;
}

static whorl_status cut_graph(whorl_context *ctx, SCOTCH_Num count, SCOTCH_Num *start, SCOTCH_Num *edge,
                              SCOTCH_Num *rank) {
  SCOTCH_Dgraph graph, bound;
  SCOTCH_Context context;
  SCOTCH_Strat strategy;
  whorl_status st;
  WH_CHECK(scotch_status(ctx, SCOTCH_dgraphInit(&graph, ctx->comm) || SCOTCH_dgraphInit(&bound, ctx->comm) ||
                                  SCOTCH_contextInit(&context) || SCOTCH_stratInit(&strategy)));
  WH_TRY(scotch_status(ctx, SCOTCH_dgraphBuild(&graph, 0, count, count, start, NULL, NULL, NULL, start[count],
                                               start[count], edge, NULL, NULL)));
  WH_TRY(scotch_status(
      ctx, !make_repeatable(&context) || SCOTCH_contextBindDgraph(&context, &graph, &bound) ||
               SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATBALANCE, ctx->ranks, ctx->ranks, 0.01)));
  st = scotch_status(ctx, SCOTCH_dgraphPart(&bound, ctx->ranks, &strategy, rank));
done:
  SCOTCH_stratExit(&strategy);
  SCOTCH_dgraphExit(&bound);
  SCOTCH_contextExit(&context);
  SCOTCH_dgraphExit(&graph);
  return st;
}

static whorl_status choose_ranks(wh_draft *draft, int *to) {
  const int32_t count = draft->mesh->count;
  wh_pool *scratch = &draft->scratch;
  SCOTCH_Num *start = wh_pool_host(scratch, count + 1, sizeof *start, "element graph");
  SCOTCH_Num *edge = wh_pool_host(scratch, count, 6 * sizeof *edge, "element graph");
  SCOTCH_Num *rank = wh_pool_host(scratch, count, sizeof *rank, "partition");
  WH_CHECK(wh_agree(draft->ctx, scratch->status));
  list_edges(draft, start, edge);
  wh_pool_free(&draft->pool);
  WH_CHECK(cut_graph(draft->ctx, count, start, edge, rank));
  for (int32_t e = 0; e < count; e++) to[e] = (int)rank[e];
  return WHORL_OK;
}

static whorl_status move_curves(wh_draft *draft, const int *element_to) {
  wh_mesh *mesh = draft->mesh;
  int *to = wh_pool_host(&draft->scratch, mesh->curve_count, sizeof *to, "owners of curves");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t c = 0; c < mesh->curve_count; c++) to[c] = element_to[mesh->curve[c].element - draft->first];
  void *arrived;
  WH_CHECK(
      wh_draft_send(draft, mesh->curve_count, to, mesh->curve, sizeof *mesh->curve, &mesh->pool, &arrived));
  wh_pool_drop(&mesh->pool, mesh->curve);
  mesh->curve = arrived;
  mesh->curve_count = draft->route.received;
  wh_sort_curves(mesh);
  return WHORL_OK;
}

/* Once they are sorted by rank, elements are sent from where they lie, with no copy in between. */
static whorl_status move_elements(wh_draft *draft, int *to) {
  wh_mesh *mesh = draft->mesh;
  wh_ranking *order = wh_pool_host(&draft->scratch, mesh->count, sizeof *order, "element order");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t e = 0; e < mesh->count; e++) order[e] = (wh_ranking){(uint64_t)to[e], e};
  wh_sort_elements(mesh, order);
  for (int32_t e = 0; e < mesh->count; e++) to[e] = (int)order[e].key;
  void *arrived;
  if (wh_mesh_has_map(mesh)) {
    WH_CHECK(
        wh_draft_send(draft, mesh->count, to, mesh->unmapped, sizeof *mesh->unmapped, &mesh->pool, &arrived));
    wh_pool_drop(&mesh->pool, mesh->unmapped);
    mesh->unmapped = arrived;
  }
  WH_CHECK(
      wh_draft_send(draft, mesh->count, to, mesh->element, sizeof *mesh->element, &mesh->pool, &arrived));
  wh_pool_drop(&mesh->pool, mesh->element);
  mesh->element = arrived;
  mesh->count = draft->route.received;
  return WHORL_OK;
}

whorl_status wh_partition(wh_draft *draft) {
  whorl_context *ctx = draft->ctx;
  const int64_t elements = draft->mesh->entities[3];
  if (ctx->ranks == 1 || elements < FEWEST_TO_CUT * (int64_t)ctx->ranks) return WHORL_OK;
  if (elements > SCOTCH_NUMMAX / 6)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "a mesh this large needs PT-Scotch with 64-bit integers");
  int *to = wh_pool_host(&draft->scratch, draft->mesh->count, sizeof *to, "partition");
  WH_CHECK(choose_ranks(draft, to));
  WH_CHECK(move_curves(draft, to));
  return move_elements(draft, to);
}
