/* Each point goes to the cells of a coarse grid that lie within its reach, and the rank of each cell compares
 * the points that it receives. */
#include "mesh/near.h"

#include "mesh/match.h"
#include <stdlib.h>

typedef struct {
  uint64_t cell;
  double depth;  /* along a direction that no mesh line is likely to be normal to */
  int32_t index; /* its place among the points of its rank, and later among the arrivals */
  wh_near_point point;
} visitor;

/* Lists the cells, at most 8, within a point's reach, and returns how many. */
static int cells_near(const wh_near_point *p, double width, uint64_t *cells) {
  int64_t range[2][3];
  int split = 0, count = 0;
  for (int d = 0; d < 3; d++) {
    for (int high = 0; high < 2; high++)
      range[high][d] = (int64_t)floor((p->position[d] + (high ? p->reach : -p->reach)) / width + 0.4142);
    split |= (range[0][d] != range[1][d]) << d;
  }
  for (int c = 0; c < 8; c++)
    if ((c & split) == c)
      cells[count++] = wh_hash_key(3, (int64_t[]){range[c & 1][0], range[c >> 1 & 1][1], range[c >> 2][2]});
  return count;
}

static double cell_width(whorl_context *ctx, const wh_near_point *points, int32_t count) {
  double width = 1e-300;
  for (int32_t p = 0; p < count; p++)
    width = fmax(width, fmax(64 * points[p].reach, 1e-15 * wh_magnitude(1, points[p].position)));
  MPI_Allreduce(MPI_IN_PLACE, &width, 1, MPI_DOUBLE, MPI_MAX, ctx->comm);
  return width;
}

static whorl_status visit_cells(wh_draft *draft, const wh_near_point *points, int32_t count, visitor **sent,
                                void **arrived) {
  static const double slant[3] = {0.7390851332, 0.5671432904, 0.3634592715};
  const double width = cell_width(draft->ctx, points, count);
  uint64_t cells[8];
  int32_t visits = 0;
  for (int32_t p = 0; p < count; p++) visits += cells_near(&points[p], width, cells);
  visitor *visitors = *sent = wh_pool_host(&draft->scratch, visits, sizeof *visitors, "points in cells");
  int *to = wh_pool_host(&draft->scratch, visits, sizeof *to, "ranks of cells");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t p = 0, v = 0; p < count; p++)
    for (int c = cells_near(&points[p], width, cells); c-- > 0; v++) {
      visitors[v] = (visitor){cells[c], wh_dot(slant, points[p].position), p, points[p]};
      to[v] = (int)(cells[c] % (uint64_t)draft->ctx->ranks);
    }
  return wh_draft_send(draft, visits, to, visitors, sizeof *visitors, &draft->scratch, arrived);
}

static int compare_visitors(const void *left, const void *right) {
  const visitor *a = left, *b = right;
  if (a->cell != b->cell) return a->cell < b->cell ? -1 : 1;
  return (a->depth > b->depth) - (a->depth < b->depth);
}

/* For each visitor, the least id among the points that it coincides with. */
static void compare_in_cells(visitor *visitors, int32_t count, int64_t *first) {
  for (int32_t v = 0; v < count; v++) {
    visitors[v].index = v;
    first[v] = visitors[v].point.id;
  }
  if (count > 0) qsort(visitors, count, sizeof *visitors, compare_visitors);
  for (int32_t v = 0; v < count; v++)
    for (int32_t w = v + 1; w < count; w++) {
      const visitor *a = &visitors[v], *b = &visitors[w];
      if (b->cell != a->cell || b->depth - a->depth > 1.01 * a->point.reach) break;
      if (wh_distance(a->point.position, b->point.position) > fmin(a->point.reach, b->point.reach)) continue;
      if (b->point.id < first[a->index]) first[a->index] = b->point.id;
      if (a->point.id < first[b->index]) first[b->index] = a->point.id;
    }
}

whorl_status wh_find_near_points(wh_draft *draft, int32_t count, const wh_near_point *points,
                                 int64_t *least) {
  visitor *sent;
  void *arrived;
  WH_CHECK(visit_cells(draft, points, count, &sent, &arrived));
  const wh_route *route = &draft->route;
  int64_t *answers = wh_pool_host(&draft->scratch, route->received, sizeof *answers, "merged points");
  int64_t *replies = wh_pool_host(&draft->scratch, route->sent, sizeof *replies, "merged points");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  compare_in_cells(arrived, route->received, answers);
  WH_CHECK(wh_route_reply(route, answers, sizeof *answers, replies));
  for (int32_t p = 0; p < count; p++) least[p] = points[p].id;
  for (int32_t v = 0; v < route->sent; v++)
    if (replies[v] < least[sent[v].index]) least[sent[v].index] = replies[v];
  return WHORL_OK;
}
