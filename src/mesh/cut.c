#include "mesh/cut.h"

/* Scotch takes neither loops nor double edges, and thin periodic meshes have both. */
void wh_add_vertex(wh_cut_graph *graph, int64_t self, int neighbours, const int64_t *neighbour) {
  const SCOTCH_Num first = graph->start[graph->count];
  SCOTCH_Num end = first;
  for (int n = 0; n < neighbours; n++) {
    bool skip = neighbour[n] < 0 || neighbour[n] == self;
    for (SCOTCH_Num i = first; i < end; i++) skip |= graph->edge[i] == neighbour[n];
    if (!skip) graph->edge[end++] = (SCOTCH_Num)neighbour[n];
  }
  graph->start[++graph->count] = end;
}

static whorl_status scotch_status(whorl_context *ctx, bool failed) {
  return failed ? wh_fail(ctx, WHORL_ERR_MEMORY, "PT-Scotch could not partition the mesh") : WHORL_OK;
}

/* One thread and a random sequence of its own. */
static bool make_repeatable(SCOTCH_Context *context) {
  if (SCOTCH_contextOptionSetNum(context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) ||
      SCOTCH_contextOptionSetNum(context, SCOTCH_OPTIONNUMRANDOMFIXEDSEED, 1) ||
      SCOTCH_contextRandomClone(context) || SCOTCH_contextThreadSpawn(context, 1, NULL))
    return false;
  SCOTCH_contextRandomSeed(context, 1);
  SCOTCH_contextRandomReset(context);
  return true;
}

whorl_status wh_cut_here(whorl_context *ctx, const wh_cut_graph *g, int parts, double imbalance,
                         SCOTCH_Num *part) {
  SCOTCH_Graph graph, bound;
  SCOTCH_Context context;
  SCOTCH_Strat strategy;
  WH_CHECK(scotch_status(ctx, SCOTCH_graphInit(&graph) || SCOTCH_graphInit(&bound) ||
                                  SCOTCH_contextInit(&context) || SCOTCH_stratInit(&strategy)));
  const bool failed =
      SCOTCH_graphBuild(&graph, 0, g->count, g->start, NULL, NULL, NULL, g->start[g->count], g->edge, NULL) ||
      !make_repeatable(&context) || SCOTCH_contextBindGraph(&context, &graph, &bound) ||
      SCOTCH_stratGraphMapBuild(&strategy, SCOTCH_STRATRECURSIVE, parts, imbalance) ||
      SCOTCH_graphPart(&bound, parts, &strategy, part);
  SCOTCH_stratExit(&strategy);
  SCOTCH_graphExit(&bound);
  SCOTCH_contextExit(&context);
  SCOTCH_graphExit(&graph);
  return scotch_status(ctx, failed);
}

static whorl_status agree(whorl_context *ctx, bool failed) {
  return wh_agree(ctx, scotch_status(ctx, failed));
}

whorl_status wh_cut_across(whorl_context *ctx, const wh_cut_graph *g, SCOTCH_Num *part) {
  SCOTCH_Dgraph graph, bound;
  SCOTCH_Context context;
  SCOTCH_Strat strategy;
  const SCOTCH_Num edges = g->start[g->count];
  whorl_status st;
  WH_CHECK(agree(ctx, SCOTCH_dgraphInit(&graph, ctx->comm) || SCOTCH_dgraphInit(&bound, ctx->comm) ||
                          SCOTCH_contextInit(&context) || SCOTCH_stratInit(&strategy)));
  WH_TRY(agree(ctx, SCOTCH_dgraphBuild(&graph, 0, g->count, g->count, g->start, NULL, NULL, NULL, edges,
                                       edges, g->edge, NULL, NULL)));
  WH_TRY(agree(ctx,
               !make_repeatable(&context) || SCOTCH_contextBindDgraph(&context, &graph, &bound) ||
                   SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATBALANCE, ctx->ranks, ctx->ranks, 0.01)));
  st = agree(ctx, SCOTCH_dgraphPart(&bound, ctx->ranks, &strategy, part));
done:
  SCOTCH_stratExit(&strategy);
  SCOTCH_dgraphExit(&bound);
  SCOTCH_contextExit(&context);
  SCOTCH_dgraphExit(&graph);
  return st;
}
