/* Finds vertices from coordinates, and gives each vertex one position.
 *
 * Corners with equal bits are matched first. Each distinct point then goes to the cells of a coarse grid that
 * lie within its reach, and the rank of each cell compares the points that it receives. */
#include "mesh/draft.h"
#include "mesh/match.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Points are one vertex if they are closer than this share of the shortest edge at either of them, and than
 * this share of the largest coordinate in the mesh, which covers a file written with six digits. */
static const double edge_share = 0.1, digits_share = 2e-5;

typedef struct {
  double position[3], reach;
  int64_t corner; /* where it first appears: 8 times the element's id, plus the corner */
} point;

typedef struct {
  uint64_t cell;
  double depth;  /* along a direction that no mesh line is likely to be normal to */
  int32_t index; /* its place on arrival */
  point point;
} visitor;

static double *corner_at(const wh_mesh *mesh, size_t i) { return mesh->element[i / 8].corner[i % 8]; }

static double shortest_edge_at(const wh_mesh *mesh, size_t i) {
  return wh_shortest_edge((const double *)mesh->element[i / 8].corner, (int)(i % 8));
}

/* Collective. The coordinates of every corner, as three words each. */
static whorl_status corner_bits(wh_draft *draft, int64_t **out) {
  const size_t corners = 8 * (size_t)draft->mesh->count;
  int64_t *bits = *out = wh_pool_host(&draft->scratch, corners, 3 * sizeof *bits, "corner positions");
  whorl_status st = draft->scratch.status;
  for (size_t i = 0; i < corners && st == WHORL_OK; i++) {
    const double *corner = corner_at(draft->mesh, i);
    memcpy(&bits[3 * i], corner, 3 * sizeof *bits);
    if (!isfinite(wh_dot(corner, corner)))
      st = wh_fail(draft->ctx, WHORL_ERR_INPUT,
                   "element %" PRId64 " has a corner that is not finite: (%g, %g, %g)",
                   draft->mesh->element[i / 8].id + 1, corner[0], corner[1], corner[2]);
  }
  return wh_agree(draft->ctx, st);
}

/* Lists the distinct points that first appear on this rank. */
static whorl_status list_points(wh_draft *draft, wh_match *same, point **out, int32_t *count) {
  const wh_mesh *mesh = draft->mesh;
  const size_t corners = 8 * (size_t)mesh->count;
  int64_t *first = (int64_t *)draft->vertex;
  int64_t *reach = wh_pool_host(&draft->scratch, corners, sizeof *reach, "reach of corners");
  point *points = *out = wh_pool_host(&draft->scratch, same->local.count, sizeof *points, "distinct points");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  double scale = 0;
  for (size_t i = 0; i < corners; i++) scale = fmax(scale, wh_magnitude(1, corner_at(mesh, i)));
  MPI_Allreduce(MPI_IN_PLACE, &scale, 1, MPI_DOUBLE, MPI_MAX, draft->ctx->comm);
  for (size_t i = 0; i < corners; i++) {
    const double length = fmin(edge_share * shortest_edge_at(mesh, i), digits_share * scale);
    memcpy(&reach[i], &length, sizeof length); /* positive numbers sort as their bits do */
    first[i] = 8 * draft->first + (int64_t)i;
  }
  WH_CHECK(wh_match_reduce(same, WH_MATCH_LEAST, 1, first));
  WH_CHECK(wh_match_reduce(same, WH_MATCH_LEAST, 1, reach));
  *count = 0;
  for (size_t i = 0; i < corners; i++) {
    if (first[i] != 8 * draft->first + (int64_t)i) continue;
    point *p = &points[(*count)++];
    p->corner = first[i];
    memcpy(p->position, corner_at(mesh, i), sizeof p->position);
    memcpy(&p->reach, &reach[i], sizeof p->reach);
  }
  wh_pool_drop(&draft->scratch, reach);
  return WHORL_OK;
}

/* Lists the cells, at most 8, within a point's reach, and returns how many. */
static int cells_near(const point *p, double width, uint64_t *cells) {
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

static double cell_width(whorl_context *ctx, const point *points, int32_t count) {
  double width = 1e-300;
  for (int32_t p = 0; p < count; p++)
    width = fmax(width, fmax(64 * points[p].reach, 1e-15 * wh_magnitude(1, points[p].position)));
  MPI_Allreduce(MPI_IN_PLACE, &width, 1, MPI_DOUBLE, MPI_MAX, ctx->comm);
  return width;
}

static whorl_status visit_cells(wh_draft *draft, const point *points, int32_t count, visitor **sent,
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
      visitors[v] = (visitor){cells[c], wh_dot(slant, points[p].position), 0, points[p]};
      to[v] = (int)(cells[c] % (uint64_t)draft->ctx->ranks);
    }
  return wh_draft_send(draft, visits, to, visitors, sizeof *visitors, &draft->scratch, arrived);
}

static int compare_visitors(const void *left, const void *right) {
  const visitor *a = left, *b = right;
  if (a->cell != b->cell) return a->cell < b->cell ? -1 : 1;
  return (a->depth > b->depth) - (a->depth < b->depth);
}

/* For each visitor, the first corner among the points that it coincides with. */
static void compare_in_cells(visitor *visitors, int32_t count, int64_t *first) {
  for (int32_t v = 0; v < count; v++) {
    visitors[v].index = v;
    first[v] = visitors[v].point.corner;
  }
  if (count > 0) qsort(visitors, count, sizeof *visitors, compare_visitors);
  for (int32_t v = 0; v < count; v++)
    for (int32_t w = v + 1; w < count; w++) {
      const visitor *a = &visitors[v], *b = &visitors[w];
      if (b->cell != a->cell || b->depth - a->depth > 1.01 * a->point.reach) break;
      if (wh_distance(a->point.position, b->point.position) > fmin(a->point.reach, b->point.reach)) continue;
      if (b->point.corner < first[a->index]) first[a->index] = b->point.corner;
      if (a->point.corner < first[b->index]) first[b->index] = a->point.corner;
    }
}

static whorl_status merge_near_points(wh_draft *draft, wh_match *same) {
  point *points;
  visitor *sent;
  void *arrived;
  int32_t count;
  WH_CHECK(list_points(draft, same, &points, &count));
  WH_CHECK(visit_cells(draft, points, count, &sent, &arrived));
  const wh_route *route = &draft->route;
  int64_t *answers = wh_pool_host(&draft->scratch, route->received, sizeof *answers, "merged points");
  int64_t *replies = wh_pool_host(&draft->scratch, route->sent, sizeof *replies, "merged points");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  compare_in_cells(arrived, route->received, answers);
  WH_CHECK(wh_route_reply(route, answers, sizeof *answers, replies));
  int64_t *vertex = (int64_t *)draft->vertex;
  for (int32_t v = 0; v < route->sent; v++) {
    int64_t *own = &vertex[sent[v].point.corner - 8 * draft->first];
    if (replies[v] < *own) *own = replies[v];
  }
  return wh_match_reduce(same, WH_MATCH_LEAST, 1, vertex);
}

whorl_status wh_find_vertices(wh_draft *draft) {
  if (draft->has_vertices) return WHORL_OK;
  int64_t *bits;
  wh_match same;
  WH_CHECK(corner_bits(draft, &bits));
  whorl_status st = wh_match_create(draft->ctx, 8 * (size_t)draft->mesh->count, 3, bits, &same);
  wh_pool_drop(&draft->scratch, bits);
  if (st == WHORL_OK) st = merge_near_points(draft, &same);
  wh_match_free(&same);
  return st;
}

static whorl_status move_corners(wh_draft *draft, const int64_t *bits) {
  const wh_mesh *mesh = draft->mesh;
  for (size_t i = 0; i < 8 * (size_t)mesh->count; i++) {
    double at[3], *corner = corner_at(mesh, i);
    memcpy(at, &bits[3 * i], sizeof at);
    const double move = wh_distance(at, corner);
    if (move > 0 && move > 2 * edge_share * shortest_edge_at(mesh, i))
      return wh_bad_element(draft->ctx, &mesh->element[i / 8], wh_corner_part((int)(i % 8)),
                            "has a vertex that also lies at (%g, %g, %g)", at[0], at[1], at[2]);
    memcpy(corner, at, sizeof at);
  }
  return WHORL_OK;
}

whorl_status wh_align_corners(wh_draft *draft) {
  int64_t *bits;
  WH_CHECK(corner_bits(draft, &bits));
  WH_CHECK(wh_match_once(draft->ctx, 8 * (size_t)draft->mesh->count, (int64_t *)draft->vertex, WH_MATCH_LEAST,
                         3, bits));
  return wh_agree(draft->ctx, move_corners(draft, bits));
}
