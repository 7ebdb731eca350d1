#include "solve/direct/dissection.h"

#include "mesh/cut.h"
#include <string.h>

/* Up to this many cells, trying every cut is quicker than starting Scotch. */
enum { MOST_TO_TRY = 10 };

typedef struct {
  whorl_context *ctx;
  const wh_cells *all;
  int32_t *place;  /* [cell]: in the group that is being cut, from 1; or 0 */
  int32_t *sorted; /* room for a group */
  wh_cut_graph graph;
  SCOTCH_Num *part;
  int32_t *next; /* of the formula */
} dissector;

static void build_graph(dissector *d, int32_t count, const int32_t *cell) {
  for (int32_t i = 0; i < count; i++) d->place[cell[i]] = i + 1;
  d->graph.count = 0;
  for (int32_t i = 0; i < count; i++) {
    int64_t neighbour[6];
    for (int side = 0; side < d->all->sides; side++) {
      const int32_t other = d->all->neighbour[(size_t)cell[i] * d->all->sides + side];
      neighbour[side] = other < 0 ? -1 : d->place[other] - 1;
    }
    wh_add_vertex(&d->graph, i, d->all->sides, neighbour);
  }
  for (int32_t i = 0; i < count; i++) d->place[cell[i]] = 0;
}

/* Finds the halves with the fewest edges between them. */
static void try_all_cuts(const wh_cut_graph *graph, SCOTCH_Num *part) {
  unsigned beside[MOST_TO_TRY] = {0}, best = 0;
  int fewest = INT32_MAX;
  for (int i = 0; i < graph->count; i++)
    for (SCOTCH_Num k = graph->start[i]; k < graph->start[i + 1]; k++) beside[i] |= 1U << graph->edge[k];
  for (unsigned half = 1; half < 1U << graph->count; half++) {
    if (__builtin_popcount(half) != graph->count / 2) continue;
    int edges = 0;
    for (int i = 0; i < graph->count; i++) edges += half >> i & 1 ? __builtin_popcount(beside[i] & ~half) : 0;
    if (edges < fewest) best = half, fewest = edges;
  }
  for (int i = 0; i < graph->count; i++) part[i] = (SCOTCH_Num)(best >> i & 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call takes about half the cells */
static whorl_status dissect(dissector *d, int32_t count, int32_t *cell) {
  if (count == 1) {
    *d->next++ = *cell;
    return WHORL_OK;
  }
  build_graph(d, count, cell);
  if (count <= MOST_TO_TRY)
    try_all_cuts(&d->graph, d->part);
  else
    WH_CHECK(wh_cut_here(d->ctx, &d->graph, 2, 0.1, d->part));
  int32_t first = 0;
  for (int32_t i = 0; i < count; i++) first += d->part[i] == 0;
  for (int32_t i = 0, next[2] = {0, first}; i < count; i++) d->sorted[next[d->part[i]]++] = cell[i];
  memcpy(cell, d->sorted, count * sizeof *cell);
  if (first == 0 || first == count) first = count / 2;
  WH_CHECK(dissect(d, first, cell));
  WH_CHECK(dissect(d, count - first, cell + first));
  *d->next++ = WH_JOIN;
  return WHORL_OK;
}

whorl_status wh_dissect(whorl_context *ctx, const wh_cells *all, int32_t count, int32_t *cell,
                        int32_t *formula) {
  wh_pool pool = {.ctx = ctx};
  dissector d = {.ctx = ctx, .all = all};
  d.next = formula;
  d.place = wh_pool_host(&pool, all->count, sizeof *d.place, "places of cells");
  d.sorted = wh_pool_host(&pool, count, sizeof *d.sorted, "order of cells");
  d.graph.start = wh_pool_host(&pool, count + 1, sizeof(SCOTCH_Num), "cell graph");
  d.graph.edge = wh_pool_host(&pool, count, all->sides * sizeof(SCOTCH_Num), "cell graph");
  d.part = wh_pool_host(&pool, count, sizeof *d.part, "halves of cells");
  whorl_status st = pool.status;
  if (st == WHORL_OK && count > 0) st = dissect(&d, count, cell);
  wh_pool_free(&pool);
  return st;
}
