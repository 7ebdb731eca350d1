#include "mesh/periodic.h"

#include "mesh/geometry.h"
#include "mesh/near.h"
#include <stdio.h>
#include <string.h>

/* Faces are partners if their centres meet to this share of their width, or to mesh.tolerance.
 * wh_find_seams then tests how well they fit. */
static const double edge_share = 0.2;

static wh_near_point face_centre(const wh_draft *draft, int32_t face) {
  const wh_element *element = &draft->mesh->element[face / 6];
  wh_near_point centre = {.reach = INFINITY, .id = 6 * draft->first + face};
  int corner[8] = {0};
  wh_part_corners(wh_face_part(face % 6), corner);
  wh_part_centre(element, wh_face_part(face % 6), centre.position);
  for (int c = 0; c < 4; c += 3) { /* a sheared face is narrower than its edges are long */
    double edge[2][3], area[3];
    for (int n = 0; n < 6; n++)
      edge[n / 3][n % 3] = element->corner[corner[1 + n / 3]][n % 3] - element->corner[corner[c]][n % 3];
    wh_cross(edge[0], edge[1], area);
    for (int e = 0; e < 2; e++) {
      if (draft->mesh->dimension == 2 && (corner[c] ^ corner[1 + e]) != 4) continue;
      const double width = sqrt(wh_dot(area, area) / wh_dot(edge[e], edge[e]));
      centre.reach = fmin(centre.reach, fmax(edge_share, draft->source->tolerance) * width);
    }
  }
  return centre;
}

whorl_status wh_join_moved_faces(wh_draft *draft, const wh_face_list side[2], const wh_rigid *motion) {
  const wh_rigid back = wh_rigid_inverse(motion);
  const int32_t count = side[0].count + side[1].count;
  const int64_t faces = 6 * draft->mesh->entities[3];
  wh_near_point *centre = wh_pool_host(&draft->scratch, count, sizeof *centre, "centres of faces");
  int64_t *least = wh_pool_host(&draft->scratch, count, sizeof *least, "periodic faces");
  wh_side *joined = wh_pool_host(&draft->scratch, side[1].count, 2 * sizeof *joined, "periodic faces");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t i = 0; i < count; i++) {
    const bool moved = i >= side[0].count;
    centre[i] = face_centre(draft, side[moved].face[moved ? i - side[0].count : i]);
    centre[i].id += moved * faces;
    if (moved) wh_move_point(&back, centre[i].position);
  }
  WH_CHECK(wh_find_near_points(draft, count, centre, least));
  int32_t found = 0;
  for (int32_t i = side[0].count; i < count; i++) {
    const int64_t own = centre[i].id - faces;
    if (least[i] >= faces || least[i] == own) continue;
    joined[found++] = (wh_side){own, least[i], WH_NO_ZONE};
    joined[found++] = (wh_side){least[i], own, WH_NO_ZONE};
  }
  const whorl_status st = wh_draft_add_sides(draft, found, joined, NULL);
  wh_pool_free(&draft->scratch);
  return st;
}

/* Collective. The way from the mean centre of side 0 to that of side 1, and their numbers of faces. */
static void find_shift(const wh_draft *draft, const wh_face_list side[2], double shift[3], double faces[2]) {
  double sum[2][4] = {{0}}; /* of the centres, and then their count */
  for (int s = 0; s < 2; s++)
    for (int32_t i = 0; i < side[s].count; i++) {
      const wh_near_point centre = face_centre(draft, side[s].face[i]);
      for (int d = 0; d < 4; d++) sum[s][d] += d < 3 ? centre.position[d] : 1;
    }
  MPI_Allreduce(MPI_IN_PLACE, sum, 8, MPI_DOUBLE, MPI_SUM, draft->ctx->comm);
  for (int d = 0; d < 3; d++) shift[d] = sum[0][3] > 0 ? (sum[1][d] - sum[0][d]) / sum[0][3] : 0;
  for (int s = 0; s < 2; s++) faces[s] = sum[s][3];
}

static whorl_status require_partners(const wh_draft *draft, const wh_face_list side[2], const char *names,
                                     const double shift[3]) {
  whorl_status st = WHORL_OK;
  for (int s = 0; s < 2; s++)
    for (const int32_t *f = side[s].face; f < side[s].face + side[s].count && st == WHORL_OK; f++)
      if (draft->partner[*f / 6][*f % 6] == WH_NO_PARTNER)
        st = wh_bad_element(draft->ctx, &draft->mesh->element[*f / 6], wh_face_part(*f % 6),
                            "has a face with no partner: %s must be meshed alike, and differ only by a "
                            "translation, here (%g, %g, %g), or by a rotation",
                            names, shift[0], shift[1], shift[2]);
  return wh_agree(draft->ctx, st);
}

/* Outward, and of length 1. */
static void face_normal(const wh_draft *draft, int32_t f, double normal[3]) {
  const wh_element *element = &draft->mesh->element[f / 6];
  const int face = f % 6;
  double tangent[2][3] = {{0}};
  for (int c = 0; c < 4; c++)
    for (int a = 0; a < 2; a++)
      for (int d = 0; d < 3; d++)
        tangent[a][d] += (c >> a & 1 ? 1 : -1) * element->corner[wh_face_corner(face, c)][d];
  wh_cross(tangent[0], tangent[1], normal);
  const double length = (face % 2 != (face / 2 == 1) ? 1 : -1) * sqrt(wh_dot(normal, normal));
  for (int d = 0; d < 3; d++) normal[d] /= length;
}

static void part_faces(wh_draft *draft, const wh_face_list *list) {
  for (int32_t i = 0; i < list->count; i++)
    draft->partner[list->face[i] / 6][list->face[i] % 6] = WH_NO_PARTNER;
}

/* Collective. Joins all faces of both sides, or none. */
static whorl_status try_motion(wh_draft *draft, const wh_face_list side[2], const wh_rigid *motion,
                               int *fits) {
  WH_CHECK(wh_join_moved_faces(draft, side, motion));
  *fits = true;
  for (int s = 0; s < 2; s++)
    for (int32_t i = 0; i < side[s].count; i++)
      *fits &= draft->partner[side[s].face[i] / 6][side[s].face[i] % 6] != WH_NO_PARTNER;
  MPI_Allreduce(MPI_IN_PLACE, fits, 1, MPI_INT, MPI_LAND, draft->ctx->comm);
  for (int s = 0; s < 2 && !*fits; s++) part_faces(draft, &side[s]);
  return WHORL_OK;
}

/* A face of side 0, and the mean centres of both sides. */
typedef struct {
  wh_quad quad;
  double reach, mean[2][3];
} landmark;

typedef struct {
  double value;
  int rank;
} ranked; /* MPI_DOUBLE_INT */

static wh_quad quad_of(const wh_draft *draft, int32_t f) {
  return wh_face_quad(&draft->mesh->element[f / 6], f % 6, draft->mesh->dimension);
}

/* Collective. It takes the face furthest from the mean, which few others are like. */
static landmark find_landmark(const wh_draft *draft, const wh_face_list side[2], double faces) {
  landmark mark = {0};
  for (int s = 0; s < 2; s++)
    for (int32_t i = 0; i < side[s].count; i++) {
      const wh_quad quad = quad_of(draft, side[s].face[i]);
      for (int d = 0; d < 3; d++) mark.mean[s][d] += quad.centre[d] / faces;
    }
  MPI_Allreduce(MPI_IN_PLACE, mark.mean, 6, MPI_DOUBLE, MPI_SUM, draft->ctx->comm);
  ranked furthest = {-1, draft->ctx->rank};
  for (int32_t i = 0; i < side[0].count; i++) {
    const wh_quad quad = quad_of(draft, side[0].face[i]);
    if (wh_distance(quad.centre, mark.mean[0]) <= furthest.value) continue;
    furthest.value = wh_distance(quad.centre, mark.mean[0]);
    mark.quad = quad;
    mark.reach = face_centre(draft, side[0].face[i]).reach;
  }
  MPI_Allreduce(MPI_IN_PLACE, &furthest, 1, MPI_DOUBLE_INT, MPI_MAXLOC, draft->ctx->comm);
  MPI_Bcast(&mark, sizeof mark, MPI_BYTE, furthest.rank, draft->ctx->comm);
  return mark;
}

/* Collective. Of the motions that take the landmark to a face of the list, and the one mean to the other, it
 * finds the one with the next score above *score. That becomes infinite if there is none. */
static wh_rigid next_motion(const wh_draft *draft, const landmark *mark, const wh_face_list *list,
                            double *score) {
  const int dimension = draft->mesh->dimension;
  const double arm = wh_distance(mark->quad.centre, mark->mean[0]);
  ranked next = {INFINITY, draft->ctx->rank};
  wh_rigid best = {0};
  for (int32_t i = 0; i < list->count; i++) {
    const wh_quad quad = quad_of(draft, list->face[i]);
    for (int k = 0; k < 4 && fabs(wh_distance(quad.centre, mark->mean[1]) - arm) <= mark->reach; k++) {
      wh_point_pairs pairs = {0};
      memcpy(pairs.origin, mark->mean, sizeof pairs.origin);
      wh_add_quad_pair(&pairs, &mark->quad, &quad, k);
      wh_add_point_pair(&pairs, mark->mean[0], mark->mean[1]);
      const wh_rigid motion = wh_fit_rigid(&pairs, dimension);
      const double own = wh_rigid_score(&motion);
      if (wh_may_meet(k, dimension) && own > *score && own < next.value &&
          wh_quad_miss(&motion, &mark->quad, &quad, k) <= mark->reach)
        next.value = own, best = motion;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &next, 1, MPI_DOUBLE_INT, MPI_MINLOC, draft->ctx->comm);
  MPI_Bcast(&best, sizeof best, MPI_BYTE, next.rank, draft->ctx->comm);
  *score = next.value;
  return best;
}

/* Collective. Joins sides of so many faces each by the least rotation that fits, if any does. */
static whorl_status try_rotations(wh_draft *draft, const wh_face_list side[2], double faces, int *fits) {
  enum { MOST_TRIES = 256 };
  const landmark mark = find_landmark(draft, side, faces);
  double score = -1;
  *fits = false;
  for (int n = 0; n < MOST_TRIES && !*fits; n++) {
    const wh_rigid motion = next_motion(draft, &mark, &side[1], &score);
    if (isinf(score)) break;
    WH_CHECK(try_motion(draft, side, &motion, fits));
  }
  return WHORL_OK;
}

/* Collective. The two sides of half a ring may be translates, but they look the same way. */
static bool look_alike(const wh_draft *draft, const wh_face_list side[2], double faces) {
  double mean[2][3] = {{0}}, normal[3];
  for (int s = 0; s < 2; s++)
    for (int32_t i = 0; i < side[s].count; i++) {
      face_normal(draft, side[s].face[i], normal);
      for (int d = 0; d < 3; d++) mean[s][d] += normal[d] / faces;
    }
  MPI_Allreduce(MPI_IN_PLACE, mean, 6, MPI_DOUBLE, MPI_SUM, draft->ctx->comm);
  return wh_dot(mean[0], mean[1]) > 1e-6;
}

whorl_status wh_join_sides(wh_draft *draft, const wh_face_list side[2], const wh_rigid *likely,
                           const char *names) {
  double shift[3], faces[2];
  find_shift(draft, side, shift, faces);
  if (faces[0] != faces[1])
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "%s cannot be joined: they have %.0f and %.0f faces", names,
                   faces[0], faces[1]);
  const wh_rigid shifted = wh_translation(shift);
  int fits = false;
  if (likely) WH_CHECK(try_motion(draft, side, likely, &fits));
  if (!fits && !look_alike(draft, side, faces[0])) WH_CHECK(try_motion(draft, side, &shifted, &fits));
  if (!fits) WH_CHECK(try_rotations(draft, side, faces[0], &fits));
  if (!fits) WH_CHECK(wh_join_moved_faces(draft, side, &shifted));
  return require_partners(draft, side, names, shift);
}

/* Collective. Drops the faces that have a partner. Returns whether any remain, and the first one's normal. */
static bool keep_unjoined(const wh_draft *draft, wh_face_list *list, double normal[3]) {
  int32_t kept = 0;
  for (int32_t i = 0; i < list->count; i++)
    if (draft->partner[list->face[i] / 6][list->face[i] % 6] == WH_NO_PARTNER)
      list->face[kept++] = list->face[i];
  list->count = kept;
  int first = kept > 0 ? draft->ctx->rank : draft->ctx->ranks;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, draft->ctx->comm);
  if (first == draft->ctx->ranks) return false;
  if (kept > 0) face_normal(draft, list->face[0], normal);
  MPI_Bcast(normal, 3, MPI_DOUBLE, first, draft->ctx->comm);
  return true;
}

/* Side 0 gets the faces whose normals make at least this cosine with `normal`, and side 1 with its opposite.
 */
static void list_facing(const wh_draft *draft, const wh_face_list *all, const double normal[3], double cosine,
                        wh_face_list side[2]) {
  side[0].count = side[1].count = 0;
  for (int32_t i = 0; i < all->count; i++) {
    double own[3];
    face_normal(draft, all->face[i], own);
    wh_face_list *into = &side[wh_dot(own, normal) < 0];
    if (fabs(wh_dot(own, normal)) >= cosine) into->face[into->count++] = all->face[i];
  }
}

/* The faces that look nearly as the first one does are the images of those that look the opposite way, also
 * on sides that are not flat. They give a translation, by which all that can be are joined. */
static whorl_status shift_within(wh_draft *draft, const wh_face_list *all, const double normal[3],
                                 wh_face_list side[2], const char *names) {
  static const double cosines[] = {0.99, 0.97, 0.999, 0.9}; /* the next, if one falls between two partners */
  double shift[3] = {0}, faces[2] = {0, 1};
  for (size_t c = 0; c < sizeof cosines / sizeof *cosines && faces[0] != faces[1]; c++) {
    list_facing(draft, all, normal, cosines[c], side);
    find_shift(draft, side, shift, faces);
  }
  if (faces[0] != faces[1] || faces[0] == 0)
    return wh_fail(
        draft->ctx, WHORL_ERR_INPUT,
        "the mesh has a face with no partner: of %s, %.0f faces look along (%.3g, %.3g, %.3g), and %.0f the opposite way",
        names, faces[0], normal[0] + 0, normal[1] + 0, normal[2] + 0, faces[1]);
  const wh_rigid motion = wh_translation(shift);
  WH_CHECK(wh_join_moved_faces(draft, (const wh_face_list[]){*all, *all}, &motion));
  return require_partners(draft, side, names, shift);
}

/* Moves the faces that look along the normal from one list to another. */
static void take_flat_side(const wh_draft *draft, const double normal[3], wh_face_list *from,
                           wh_face_list *to) {
  const int32_t count = from->count;
  from->count = to->count = 0;
  for (int32_t i = 0; i < count; i++) {
    double own[3];
    face_normal(draft, from->face[i], own);
    wh_face_list *into = wh_dot(own, normal) > 0.999 ? to : from;
    into->face[into->count++] = from->face[i];
  }
}

/* Collective. Joins the flat side with this normal to another flat one. */
static whorl_status rotate_within(wh_draft *draft, const wh_face_list *all, const double first[3],
                                  wh_face_list side[3], int *fits) {
  enum { MOST_SIDES = 8 };
  wh_face_list *rest = &side[2];
  double normal[3], shift[3], faces[2];
  part_faces(draft, all);
  for (rest->count = 0; rest->count < all->count; rest->count++)
    rest->face[rest->count] = all->face[rest->count];
  take_flat_side(draft, first, rest, &side[0]);
  *fits = false;
  for (int n = 0; n < MOST_SIDES && !*fits && keep_unjoined(draft, rest, normal); n++) {
    take_flat_side(draft, normal, rest, &side[1]);
    find_shift(draft, side, shift, faces);
    if (faces[0] == faces[1] && faces[0] > 0) WH_CHECK(try_rotations(draft, side, faces[0], fits));
  }
  return WHORL_OK;
}

/* What remains after one pair of sides may be periodic in a further direction. `side` is room for three
 * lists. */
static whorl_status join_within(wh_draft *draft, wh_face_list *all, wh_face_list side[3], const char *names) {
  double normal[3] = {0};
  while (keep_unjoined(draft, all, normal)) {
    const whorl_status st = shift_within(draft, all, normal, side, names);
    int fits = st == WHORL_OK;
    if (st == WHORL_ERR_INPUT) WH_CHECK(rotate_within(draft, all, normal, side, &fits));
    if (!fits) return st;
  }
  return WHORL_OK;
}

/* Whether `id` means the zone, and neither a condition nor another periodic side does so more closely. */
static bool is_meant(const wh_mesh_source *source, const wh_zone *zone, const char *id) {
  const wh_closeness fit = wh_zone_fit(zone, id);
  for (int32_t p = 0; p < source->pick_count; p++)
    if (source->pick[p].condition >= 0 && wh_zone_fit(zone, source->pick[p].id) > fit) return false;
  for (int32_t p = 0; p < 2 * source->periodic_count; p++)
    if (wh_zone_fit(zone, source->periodic[p / 2][p % 2]) > fit) return false;
  return fit != WH_NO_FIT;
}

/* Collective. `meant` gets a flag for each zone. */
static whorl_status list_zone_faces(wh_draft *draft, const char *id, bool *meant, wh_face_list *list) {
  const wh_mesh *mesh = draft->mesh;
  int has_faces[WH_MAX_ZONES + 1] = {0};
  for (int32_t f = 0; f < 6 * mesh->count; f++)
    if (mesh->element[f / 6].zone[f % 6] != WH_NO_ZONE) has_faces[mesh->element[f / 6].zone[f % 6]] = true;
  MPI_Allreduce(MPI_IN_PLACE, has_faces, mesh->zone_count, MPI_INT, MPI_MAX, draft->ctx->comm);
  wh_zone *present = wh_pool_host(&draft->scratch, mesh->zone_count, sizeof *present, "mesh zones");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  int32_t count = 0;
  bool remains = false, any = false;
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    if (has_faces[z]) present[count++] = mesh->zone[z];
    remains |= has_faces[z] && is_meant(draft->source, &mesh->zone[z], id);
  }
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    /* If none remains it takes them all, and the condition is refused for lack of its zone. */
    meant[z] = remains ? is_meant(draft->source, &mesh->zone[z], id) : wh_zone_is(&mesh->zone[z], id);
    any |= meant[z] && has_faces[z];
    if (meant[z]) mesh->zone[z].faces = 0; /* it is periodic, not dry */
  }
  if (!any)
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "mesh.periodic: the mesh has no zone \"%.80s\"; it has: %s",
                   id, wh_describe_zones(present, count).text);
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && meant[zone]) list->face[list->count++] = f;
  }
  return WHORL_OK;
}

whorl_status wh_join_zones(wh_draft *draft) {
  if (draft->source->periodic_count == 0) return WHORL_OK;
  wh_face_list list[4];
  for (int l = 0; l < 4; l++)
    list[l].face = wh_pool_host(&draft->pool, draft->mesh->count, 6 * sizeof(int32_t), "faces of a zone");
  WH_CHECK(wh_agree(draft->ctx, draft->pool.status));
  for (int32_t p = 0; p < draft->source->periodic_count; p++) {
    const char *const *id = draft->source->periodic[p];
    bool meant[2][WH_MAX_ZONES + 1] = {{false}};
    for (int s = 0; s < 2; s++) {
      list[s].count = 0;
      WH_CHECK(list_zone_faces(draft, id[s], meant[s], &list[s]));
    }
    const bool one_zone = memcmp(meant[0], meant[1], sizeof *meant) == 0;
    char names[256];
    if (one_zone)
      snprintf(names, sizeof names, "the sides of the zone \"%.80s\" of mesh.periodic", id[0]);
    else
      snprintf(names, sizeof names, "the zones \"%.80s\" and \"%.80s\" of mesh.periodic", id[0], id[1]);
    WH_CHECK(one_zone ? join_within(draft, list, list + 1, names) : wh_join_sides(draft, list, NULL, names));
  }
  for (int l = 0; l < 4; l++) wh_pool_drop(&draft->pool, list[l].face);
  return WHORL_OK;
}
