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

whorl_status wh_join_shifted_faces(wh_draft *draft, const wh_face_list side[2], const double shift[3]) {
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
    for (int d = 0; d < 3 && moved; d++) centre[i].position[d] -= shift[d];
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
                            "translation, here (%g, %g, %g)",
                            names, shift[0], shift[1], shift[2]);
  return wh_agree(draft->ctx, st);
}

whorl_status wh_join_sides(wh_draft *draft, const wh_face_list side[2], const char *names) {
  double shift[3], faces[2];
  find_shift(draft, side, shift, faces);
  if (faces[0] != faces[1])
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "%s cannot be joined: they have %.0f and %.0f faces", names,
                   faces[0], faces[1]);
  WH_CHECK(wh_join_shifted_faces(draft, side, shift));
  return require_partners(draft, side, names, shift);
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
 * on sides that are not flat. They give a translation, by which all that can be are joined. What remains may
 * be periodic in a further direction. `side` is room for two lists. */
static whorl_status join_within(wh_draft *draft, wh_face_list *all, wh_face_list side[2], const char *names) {
  static const double cosines[] = {0.99, 0.97, 0.999, 0.9}; /* the next, if one falls between two partners */
  double normal[3] = {0};
  while (keep_unjoined(draft, all, normal)) {
    double shift[3], faces[2] = {0, 1};
    for (size_t c = 0; c < sizeof cosines / sizeof *cosines && faces[0] != faces[1]; c++) {
      list_facing(draft, all, normal, cosines[c], side);
      find_shift(draft, side, shift, faces);
    }
    if (faces[0] != faces[1] || faces[0] == 0)
      return wh_fail(
          draft->ctx, WHORL_ERR_INPUT,
          "the mesh has a face with no partner: of %s, %.0f faces look along (%.3g, %.3g, %.3g), and %.0f the opposite way",
          names, faces[0], normal[0] + 0, normal[1] + 0, normal[2] + 0, faces[1]);
    WH_CHECK(wh_join_shifted_faces(draft, (const wh_face_list[]){*all, *all}, shift));
    WH_CHECK(require_partners(draft, side, names, shift));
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
  wh_face_list list[3];
  for (int l = 0; l < 3; l++)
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
    WH_CHECK(one_zone ? join_within(draft, list, list + 1, names) : wh_join_sides(draft, list, names));
  }
  for (int l = 0; l < 3; l++) wh_pool_drop(&draft->pool, list[l].face);
  return WHORL_OK;
}
