/* One round of a search: points go to the ranks that may hold them, and the best answer wins. */
#include "sem/points/locator.h"

#include "base/route.h"
#include "sem/points/point_search.h"

#include <string.h>

static whorl_status search_own_elements(whorl_locator *locator, whorl_stream *stream, int32_t count,
                                        const double *position, wh_find_rounds round, whorl_location *found) {
  if (count == 0) return WHORL_OK;
  wh_pool pool = {.ctx = stream->ctx};
  whorl_location *answers = wh_pool_device(&pool, count, sizeof *answers, "locations");
  whorl_status st;
  WH_TRY(wh_search_here(&pool, locator, stream, count, position, round, answers));
  st = wh_fetch_locations(locator, stream, count, answers, found);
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
                       wh_find_rounds round, whorl_location *found) {
  whorl_context *ctx = stream->ctx;
  if (ctx->ranks == 1) return search_own_elements(locator, stream, count, position, round, found);
  const double radius = round == WH_FIND_HELD ? locator->mesh.tolerance : INFINITY;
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
  WH_TRY(wh_agree(ctx, search_own_elements(locator, stream, route.received, asked, round, answers)));
  WH_TRY(wh_route_reply(&route, answers, sizeof *answers, replies));
  for (int32_t i = 0; i < count; i++) found[i] = wh_nowhere();
  for (size_t q = 0; q < list.count; q++) wh_merge_location(&found[list.point[q]], &replies[q]);
done:
  wh_route_free(&route);
  wh_pool_free(&pool);
  return st;
}
