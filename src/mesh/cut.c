#include "mesh/cut.h"

#include "device/pool.h"
#include <limits.h>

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

#if SCOTCH_VERSION >= 7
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
#define BOUND(graph, bound) (bound)
#else /* It has no contexts, and one random sequence for the process. */
typedef int SCOTCH_Context;
#define SCOTCH_contextInit(context) 0
#define SCOTCH_contextExit(context) (void)(context)
#define SCOTCH_contextBindGraph(context, graph, bound) 0

#define make_repeatable(context) (SCOTCH_randomSeed(1), SCOTCH_randomReset(), true)
#define BOUND(graph, bound) (graph)
#endif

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
      SCOTCH_graphPart(BOUND(&graph, &bound), parts, &strategy, part);
  SCOTCH_stratExit(&strategy);
  SCOTCH_graphExit(&bound);
  SCOTCH_contextExit(&context);
  SCOTCH_graphExit(&graph);
  return scotch_status(ctx, failed);
}

#if SCOTCH_VERSION >= 7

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

#else

/* Gives rank 0 the values of all ranks, and where each rank's start. */
static whorl_status gather(wh_pool *pool, const SCOTCH_Num *mine, int count, int *counts, int *starts,
                           SCOTCH_Num **all) {
  whorl_context *ctx = pool->ctx;
  const MPI_Datatype type = sizeof *mine == 8 ? MPI_INT64_T : MPI_INT32_T;
  MPI_Allgather(&count, 1, MPI_INT, counts, 1, MPI_INT, ctx->comm);
  for (int rank = 0; rank < ctx->ranks; rank++) {
    if (counts[rank] > INT_MAX - starts[rank])
      return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "a mesh of this size needs PT-Scotch 7");
    starts[rank + 1] = starts[rank] + counts[rank];
  }
  *all =
      wh_pool_host(pool, ctx->rank == 0 ? starts[ctx->ranks] + (size_t)1 : 0, sizeof *mine, "element graph");
  WH_CHECK(wh_agree(ctx, pool->status));
  MPI_Gatherv(mine, count, type, *all, counts, starts, type, 0, ctx->comm);
  return WHORL_OK;
}

/* Its parallel part demands MPI_THREAD_MULTIPLE, so one rank cuts the whole graph. */
whorl_status wh_cut_across(whorl_context *ctx, const wh_cut_graph *g, SCOTCH_Num *part) {
  const int ranks = ctx->ranks;
  const MPI_Datatype type = sizeof *part == 8 ? MPI_INT64_T : MPI_INT32_T;
  wh_pool pool = {.ctx = ctx};
  int *counts = wh_pool_host(&pool, 3 * (size_t)ranks + 2, sizeof *counts, "sizes of graphs");
  wh_cut_graph whole = {0};
  whorl_status st;
  WH_TRY(wh_agree(ctx, pool.status));
  int *first_edge = counts + ranks, *first = first_edge + ranks + 1;
  WH_TRY(gather(&pool, g->edge, (int)g->start[g->count], counts, first_edge, &whole.edge));
  WH_TRY(gather(&pool, g->start, (int)g->count, counts, first, &whole.start));
  whole.count = ctx->rank == 0 ? first[ranks] : 0;
  for (int rank = 0; rank < ranks && ctx->rank == 0; rank++)
    for (int v = first[rank]; v < first[rank + 1]; v++) whole.start[v] += first_edge[rank];
  if (ctx->rank == 0) whole.start[whole.count] = first_edge[ranks];
  SCOTCH_Num *all = wh_pool_host(&pool, whole.count, sizeof *all, "partition");
  WH_TRY(
      wh_agree(ctx, pool.status || ctx->rank > 0 ? pool.status : wh_cut_here(ctx, &whole, ranks, 0.01, all)));
  MPI_Scatterv(all, counts, first, type, part, (int)g->count, type, 0, ctx->comm);
done:
  wh_pool_free(&pool);
  return st;
}

#endif
