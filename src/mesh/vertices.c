/* Finds vertices from coordinates, and gives each vertex one position. Corners with equal bits are matched
 * first, and then the distinct points that nearly coincide. */
#include "mesh/match.h"
#include "mesh/near.h"

#include <inttypes.h>
#include <string.h>

/* Points are one vertex if they are closer than this share of the shortest edge at either of them, and than
 * this share of the largest coordinate in the mesh, which covers a file written with six digits. */
static const double edge_share = 0.1, digits_share = 2e-5;

/* Without mesh.tolerance, faces that would else be a boundary without a label join across this share of the
 * edge. It is less than wh_refuse_contacts looks beyond them, so no gap closes that would pass there. */
static const double crack_share = 4e-3;

static double *corner_at(const wh_mesh *mesh, size_t i) { return mesh->element[i / 8].corner[i % 8]; }

static double shortest_edge_at(const wh_mesh *mesh, size_t i) {
  return wh_shortest_edge((const double *)mesh->element[i / 8].corner, (int)(i % 8));
}

/* The same, but for the edge across the layer of a 2D mesh, whose length has no unit. */
static double shortest_true_edge_at(const wh_mesh *mesh, size_t i) {
  const double *at = corner_at(mesh, i);
  if (mesh->dimension == 3) return shortest_edge_at(mesh, i);
  return fmin(wh_distance(at, corner_at(mesh, i ^ 1)), wh_distance(at, corner_at(mesh, i ^ 2)));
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
    double length = fmin(edge_share * shortest_edge_at(mesh, i), digits_share * scale);
    if (draft->source->tolerance > 0)
      length = fmin(length, draft->source->tolerance * shortest_true_edge_at(mesh, i));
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

/* Marks the corners of the faces that have no zone, no partner and no element behind them. */
static whorl_status find_loose_corners(wh_draft *draft, bool **loose, int32_t *count) {
  const wh_mesh *mesh = draft->mesh;
  int32_t(*behind)[6];
  WH_CHECK(wh_look_behind_faces(draft, &behind));
  *loose = wh_pool_host(&draft->scratch, mesh->count, 8 * sizeof **loose, "loose corners");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  *count = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) {
      if (behind[e][face] != WH_NO_REGION || draft->partner[e][face] != WH_NO_PARTNER ||
          mesh->element[e].zone[face] != WH_NO_ZONE)
        continue;
      for (int c = 0; c < 4; c++) {
        bool *mark = &(*loose)[8 * (size_t)e + wh_face_corner(face, c)];
        *count += !*mark;
        *mark = true;
      }
    }
  return WHORL_OK;
}

/* `least` has an entry for each corner, and is left with the least vertex within reach of it. */
static whorl_status reach_across(wh_draft *draft, const bool *loose, int32_t count, int64_t *least) {
  const wh_mesh *mesh = draft->mesh;
  const size_t corners = 8 * (size_t)mesh->count;
  const int64_t *vertex = (const int64_t *)draft->vertex;
  const double share = draft->source->tolerance > 0 ? draft->source->tolerance : crack_share;
  wh_near_point *points = wh_pool_host(&draft->scratch, count, sizeof *points, "loose corners");
  int64_t *found = wh_pool_host(&draft->scratch, count, sizeof *found, "merged points");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  double longest = 0;
  for (size_t i = 0; i < corners; i++) {
    const double reach = share * shortest_true_edge_at(mesh, i);
    memcpy(&least[i], &reach, sizeof reach);
    longest = fmax(longest, reach);
  }
  MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_DOUBLE, MPI_MAX, draft->ctx->comm);
  WH_CHECK(wh_match_once(draft->ctx, corners, vertex, WH_MATCH_LEAST, 1, least));
  for (size_t i = 0, p = 0; i < corners; i++) {
    if (!loose[i]) continue;
    wh_near_point *point = &points[p++];
    point->id = vertex[i];
    memcpy(point->position, corner_at(mesh, i), sizeof point->position);
    memcpy(&point->reach, &least[i], sizeof point->reach);
    if (mesh->dimension == 2) point->position[2] *= 2 * longest; /* the layer's sides stay out of reach */
  }
  WH_CHECK(wh_find_near_points(draft, count, points, found));
  for (size_t i = 0, p = 0; i < corners; i++) least[i] = loose[i] ? found[p++] : vertex[i];
  return wh_match_once(draft->ctx, corners, vertex, WH_MATCH_LEAST, 1, least);
}

whorl_status wh_close_cracks(wh_draft *draft) {
  whorl_context *ctx = draft->ctx;
  const wh_mesh *mesh = draft->mesh;
  const bool asked = draft->source->tolerance > 0;
  if (draft->has_vertices && !asked) return WHORL_OK;
  bool *loose;
  int32_t count, most;
  WH_CHECK(find_loose_corners(draft, &loose, &count));
  MPI_Allreduce(&count, &most, 1, MPI_INT32_T, MPI_MAX, ctx->comm);
  if (most == 0) return WHORL_OK;
  int64_t *least, *vertex = (int64_t *)draft->vertex;
  WH_CHECK(corner_bits(draft, &least)); /* for its check, and as room */
  WH_CHECK(reach_across(draft, loose, count, least));
  whorl_status joined = WHORL_OK;
  for (size_t i = 0; i < 8 * (size_t)mesh->count; i++) {
    if (least[i] != vertex[i] && joined == WHORL_OK)
      joined = wh_bad_element(ctx, &mesh->element[i / 8], wh_corner_part((int)(i % 8)),
                              "has a vertex that nearly meets another");
    vertex[i] = least[i];
  }
  if (wh_agree(ctx, joined) != WHORL_OK)
    (asked ? wh_info : wh_warn)(ctx,
                                "in the mesh, %s. All such are joined, up to %g of an edge (mesh.tolerance)",
                                whorl_last_error(ctx), asked ? draft->source->tolerance : crack_share);
  return WHORL_OK;
}

static whorl_status move_corners(wh_draft *draft, const int64_t *bits) {
  const wh_mesh *mesh = draft->mesh;
  const double share = 2 * fmax(edge_share, draft->source->tolerance);
  for (size_t i = 0; i < 8 * (size_t)mesh->count; i++) {
    double at[3], *corner = corner_at(mesh, i);
    memcpy(at, &bits[3 * i], sizeof at);
    const double move = wh_distance(at, corner);
    if (move > 0 && move > share * shortest_true_edge_at(mesh, i))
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
