/* One round of a search: points go to the ranks that may hold them, and the best answer wins. */
#include "sem/points/locator.h"

#include "base/route.h"
#include "sem/points/point_search.h"

#include <string.h>

enum { MOST_CELL_BITS = 6 }; /* a direction */

/* The place along a Z-order curve of the point's cell, in a grid over the box. */
static int32_t cell_of(const wh_box *box, int bits, const double point[3]) {
  uint32_t cell = 0;
  for (int d = 0; d < 3; d++) {
    const double share = (point[d] - box->low[d]) / (box->high[d] - box->low[d]);
    uint32_t index = (uint32_t)wh_smaller(wh_larger(share * (1 << bits), 0), (1 << bits) - 1);
    index = (index | index << 8) & 0xf00f;
    index = (index | index << 4) & 0xc30c3;
    cell |= ((index | index << 2) & 0x249249) << d;
  }
  return (int32_t)cell;
}

/* Gives each point its place in an order in which neighbours mostly read the same element. */
static int32_t *sort_by_cell(wh_pool *pool, const wh_box *box, int32_t count, const double *position) {
  int bits = 0;
  while (bits < MOST_CELL_BITS && 8 << 3 * bits <= count) bits++;
  const int32_t cells = 1 << 3 * bits;
  int32_t *place = wh_pool_host(pool, count, sizeof *place, "the order of a search");
  int32_t *next = wh_pool_host(pool, cells + 1, sizeof *next, "the order of a search");
  if (!next) return NULL;
#pragma omp parallel for schedule(static) if (bits == MOST_CELL_BITS)
  for (int32_t i = 0; i < count; i++) place[i] = cell_of(box, bits, position + 3 * (size_t)i);
  for (int32_t i = 0; i < count; i++) next[place[i] + 1]++;
  for (int32_t cell = 0; cell < cells; cell++) next[cell + 1] += next[cell];
  for (int32_t i = 0; i < count; i++) place[i] = next[place[i]]++;
  return place;
}

static whorl_status search_own_elements(whorl_locator *locator, whorl_stream *stream, int32_t count,
                                        const double *position, double radius, whorl_location *found) {
  if (count == 0) return WHORL_OK;
  wh_pool pool = {.ctx = stream->ctx};
  const int32_t *place = sort_by_cell(&pool, &locator->extent, count, position);
  /* It carries the positions there, and the larger answers back. */
  void *staged = wh_pool_host(&pool, count, sizeof *found, "sorted points");
  double *asked = wh_pool_device(&pool, count, sizeof(double[3]), "points to search for");
  whorl_location *answers = wh_pool_device(&pool, count, sizeof *answers, "locations");
  whorl_status st;
  WH_TRY(pool.status);
  const bool threaded = count >= 1 << 3 * MOST_CELL_BITS;
#pragma omp parallel for schedule(static) if (threaded)
  for (int32_t i = 0; i < count; i++)
    memcpy((double(*)[3])staged + place[i], position + 3 * (size_t)i, sizeof(double[3]));
  whorl_copy_async(stream, asked, staged, sizeof(double[3]) * count);
  WH_BACKEND(stream->ctx, wh_points_kernels)->search(stream, &locator->mesh, count, asked, radius, answers);
  whorl_copy_async(stream, staged, answers, sizeof *answers * count);
  WH_TRY(whorl_stream_synchronize(stream));
#pragma omp parallel for schedule(static) if (threaded)
  for (int32_t i = 0; i < count; i++) found[i] = ((const whorl_location *)staged)[place[i]];
done:
  wh_pool_free(&pool);
  return st;
}

/* Every box holds an element, so the mesh is no further away than any box's furthest corner. */
static double narrow_radius(const whorl_locator *locator, const double point[3], double radius) {
  wh_walk walk = {.depth = locator->rank_boxes > 0};
  for (const wh_box *box; (box = wh_next_leaf(locator->rank_tree, &walk, point, radius));) {
    double corner[3];
    for (int d = 0; d < 3; d++) corner[d] = wh_larger(point[d] - box->low[d], box->high[d] - point[d]);
    radius = wh_smaller(radius, sqrt(wh_dot3(corner, corner)) * (1 + 1e-14) + locator->mesh.tolerance);
  }
  return radius;
}

/* A question asks one rank about one point. */
typedef struct {
  size_t count;
  int *rank;
  int32_t *point;
  double (*position)[3];
} questions;

/* Fills the arrays if there are any, and counts in either case. `last_asked` has a place for each rank. */
static void list_questions(const whorl_locator *locator, int32_t count, const double *position, double radius,
                           int32_t *last_asked, questions *list) {
  list->count = 0;
  for (int rank = 0; rank < locator->pool.ctx->ranks; rank++) last_asked[rank] = -1;
  for (int32_t i = 0; i < count; i++) {
    const double *point = position + 3 * (size_t)i;
    const double within = isinf(radius) ? narrow_radius(locator, point, radius) : radius;
    wh_walk walk = {.depth = locator->rank_boxes > 0};
    for (const wh_box *box; (box = wh_next_leaf(locator->rank_tree, &walk, point, within));) {
      if (last_asked[box->item] == i) continue;
      last_asked[box->item] = i;
      const size_t question = list->count++;
      if (!list->position) continue;
      list->rank[question] = box->item;
      list->point[question] = i;
      memcpy(list->position[question], point, sizeof(double[3]));
    }
  }
}

static whorl_status make_questions(wh_pool *pool, const whorl_locator *locator, int32_t count,
                                   const double *position, double radius, questions *list) {
  int32_t *last_asked = wh_pool_host(pool, pool->ctx->ranks, sizeof *last_asked, "ranks to ask");
  if (!last_asked) return pool->status;
  list_questions(locator, count, position, radius, last_asked, list);
  if (list->count > INT32_MAX)
    return wh_fail(pool->ctx, WHORL_ERR_UNSUPPORTED, "rank %d asks for too many points at once",
                   pool->ctx->rank);
  list->rank = wh_pool_host(pool, list->count, sizeof *list->rank, "ranks to ask");
  list->point = wh_pool_host(pool, list->count, sizeof *list->point, "points to send");
  list->position = wh_pool_host(pool, list->count, sizeof *list->position, "points to send");
  if (list->position) list_questions(locator, count, position, radius, last_asked, list);
  return pool->status;
}

whorl_status wh_locate(whorl_locator *locator, whorl_stream *stream, int32_t count, const double *position,
                       double radius, whorl_location *found) {
  whorl_context *ctx = stream->ctx;
  if (ctx->ranks == 1) return search_own_elements(locator, stream, count, position, radius, found);
  wh_pool pool = {.ctx = ctx};
  wh_route route = {0};
  questions list = {0};
  whorl_status st;
  WH_TRY(wh_agree(ctx, make_questions(&pool, locator, count, position, radius, &list)));
  WH_TRY(wh_route_plan(ctx, (int32_t)list.count, list.rank, &route));
  double *asked = wh_pool_host(&pool, route.received, sizeof(double[3]), "points of other ranks");
  whorl_location *answers = wh_pool_host(&pool, route.received, sizeof *answers, "locations for other ranks");
  whorl_location *replies = wh_pool_host(&pool, route.sent, sizeof *replies, "locations from other ranks");
  WH_TRY(wh_agree(ctx, pool.status));
  WH_TRY(wh_route_send(&route, list.position, sizeof(double[3]), asked));
  WH_TRY(wh_agree(ctx, search_own_elements(locator, stream, route.received, asked, radius, answers)));
  WH_TRY(wh_route_reply(&route, answers, sizeof *answers, replies));
  for (int32_t i = 0; i < count; i++) found[i] = wh_nowhere();
  for (size_t q = 0; q < list.count; q++) wh_merge_location(&found[list.point[q]], &replies[q]);
done:
  wh_route_free(&route);
  wh_pool_free(&pool);
  return st;
}
