/* Finds vertices from coordinates, and gives each vertex one position. Corners with equal bits are matched
 * first, and then the distinct points that nearly coincide. */
#include "mesh/match.h"
#include "mesh/near.h"

#include <inttypes.h>
#include <string.h>

/* Points are one vertex if they are closer than this share of the shortest edge at either of them, and than
 * this share of the largest coordinate in the mesh, which covers a file written with six digits. */
static const double edge_share = 0.1, digits_share = 2e-5;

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

/* Lists the distinct points that first appear on this rank.
 * An id is 8 times the element's, plus the corner. */
static whorl_status list_points(wh_draft *draft, wh_match *same, wh_near_point **out, int32_t *count) {
  const wh_mesh *mesh = draft->mesh;
  const size_t corners = 8 * (size_t)mesh->count;
  int64_t *first = (int64_t *)draft->vertex;
  int64_t *reach = wh_pool_host(&draft->scratch, corners, sizeof *reach, "reach of corners");
  wh_near_point *points = *out =
      wh_pool_host(&draft->scratch, same->local.count, sizeof *points, "distinct points");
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
    wh_near_point *p = &points[(*count)++];
    p->id = first[i];
    memcpy(p->position, corner_at(mesh, i), sizeof p->position);
    memcpy(&p->reach, &reach[i], sizeof p->reach);
  }
  wh_pool_drop(&draft->scratch, reach);
  return WHORL_OK;
}

static whorl_status merge_near_points(wh_draft *draft, wh_match *same) {
  wh_near_point *points;
  int32_t count;
  WH_CHECK(list_points(draft, same, &points, &count));
  int64_t *least = wh_pool_host(&draft->scratch, count, sizeof *least, "merged points");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  WH_CHECK(wh_find_near_points(draft, count, points, least));
  int64_t *vertex = (int64_t *)draft->vertex;
  for (int32_t p = 0; p < count; p++) vertex[points[p].id - 8 * draft->first] = least[p];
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
