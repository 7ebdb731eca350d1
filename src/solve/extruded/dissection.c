#include "solve/extruded/dissection.h"

#include "mesh/cut.h"
#include <string.h>

/* Up to this many columns, trying every cut is quicker than starting Scotch. */
enum { MOST_TO_TRY = 10 };

typedef struct {
  const wh_mesh *mesh;
  int32_t *place;  /* [column]: in the group that is being cut, from 1; or 0 */
  int32_t *sorted; /* room for a group */
  wh_cut_graph graph;
  SCOTCH_Num *part;
  int32_t *next; /* of the formula */
} dissector;

static void build_graph(dissector *d, int32_t count, const int32_t *column) {
  for (int32_t i = 0; i < count; i++) d->place[column[i]] = i + 1;
  d->graph.count = 0;
  for (int32_t i = 0; i < count; i++) {
    int64_t neighbour[4];
    for (int side = 0; side < 4; side++) {
      const int32_t other = d->mesh->product.column[column[i]].neighbour[side];
      neighbour[side] = other < 0 ? -1 : d->place[other] - 1;
    }
    wh_add_vertex(&d->graph, i, 4, neighbour);
  }
  for (int32_t i = 0; i < count; i++) d->place[column[i]] = 0;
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

/* NOLINTNEXTLINE(misc-no-recursion): each call takes about half the columns */
static whorl_status dissect(dissector *d, int32_t count, int32_t *column) {
  if (count == 1) {
    *d->next++ = *column;
    return WHORL_OK;
  }
  build_graph(d, count, column);
  if (count <= MOST_TO_TRY)
    try_all_cuts(&d->graph, d->part);
  else
    WH_CHECK(wh_cut_here(d->mesh->ctx, &d->graph, 2, 0.1, d->part));
  int32_t first = 0;
  for (int32_t i = 0; i < count; i++) first += d->part[i] == 0;
  for (int32_t i = 0, next[2] = {0, first}; i < count; i++) d->sorted[next[d->part[i]]++] = column[i];
  memcpy(column, d->sorted, count * sizeof *column);
  if (first == 0 || first == count) first = count / 2;
  WH_CHECK(dissect(d, first, column));
  WH_CHECK(dissect(d, count - first, column + first));
  *d->next++ = WH_JOIN;
  return WHORL_OK;
}

whorl_status wh_dissect(const wh_mesh *mesh, int32_t count, int32_t *column, int32_t *formula) {
  wh_pool pool = {.ctx = mesh->ctx};
  dissector d = {.mesh = mesh};
  d.next = formula;
  d.place = wh_pool_host(&pool, mesh->product.columns, sizeof *d.place, "places of columns");
  d.sorted = wh_pool_host(&pool, count, sizeof *d.sorted, "order of columns");
  d.graph.start = wh_pool_host(&pool, count + 1, sizeof(SCOTCH_Num), "column graph");
  d.graph.edge = wh_pool_host(&pool, count, 4 * sizeof(SCOTCH_Num), "column graph");
  d.part = wh_pool_host(&pool, count, sizeof *d.part, "halves of columns");
  whorl_status st = pool.status;
  if (st == WHORL_OK && count > 0) st = dissect(&d, count, column);
  wh_pool_free(&pool);
  return st;
}
