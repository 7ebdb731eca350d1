#include "mesh/periodic.h"

#include "mesh/geometry.h"
#include "mesh/near.h"
#include <stdio.h>

/* Faces are partners if their centres meet to this share of their shortest edge. wh_find_seams then tests how
 * well they fit. */
static const double edge_share = 0.2;

static wh_near_point face_centre(const wh_draft *draft, int32_t face) {
  const wh_element *element = &draft->mesh->element[face / 6];
  wh_near_point centre = {.reach = INFINITY, .id = 6 * draft->first + face};
  int corner[8] = {0};
  wh_part_corners(wh_face_part(face % 6), corner);
  wh_part_centre(element, wh_face_part(face % 6), centre.position);
  for (int c = 0; c < 4; c++) {
    const double length = wh_distance(element->corner[corner[c / 2 * 3]], element->corner[corner[1 + c % 2]]);
    centre.reach = fmin(centre.reach, edge_share * length);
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

whorl_status wh_join_sides(wh_draft *draft, const wh_face_list side[2], const char *names) {
  double sum[2][4] = {{0}}, shift[3] = {0}; /* of the centres, and then their count */
  for (int s = 0; s < 2; s++)
    for (int32_t i = 0; i < side[s].count; i++) {
      const wh_near_point centre = face_centre(draft, side[s].face[i]);
      for (int d = 0; d < 4; d++) sum[s][d] += d < 3 ? centre.position[d] : 1;
    }
  MPI_Allreduce(MPI_IN_PLACE, sum, 8, MPI_DOUBLE, MPI_SUM, draft->ctx->comm);
  if (sum[0][3] != sum[1][3])
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "%s cannot be joined: they have %.0f and %.0f faces", names,
                   sum[0][3], sum[1][3]);
  for (int d = 0; d < 3 && sum[0][3] > 0; d++) shift[d] = (sum[1][d] - sum[0][d]) / sum[0][3];
  WH_CHECK(wh_join_shifted_faces(draft, side, shift));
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

/* Collective. */
static whorl_status list_zone_faces(wh_draft *draft, const char *id, wh_face_list *list) {
  const wh_mesh *mesh = draft->mesh;
  bool meant[WH_MAX_ZONES + 1] = {false}, any = false;
  for (int32_t z = 0; z < mesh->zone_count; z++) any |= meant[z] = wh_zone_is(&mesh->zone[z], id);
  if (!any)
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "mesh.periodic: the mesh has no zone \"%.80s\"; it has: %s",
                   id, wh_describe_zones(mesh->zone, mesh->zone_count).text);
  list->face = wh_pool_host(&draft->pool, mesh->count, 6 * sizeof *list->face, "faces of a zone");
  WH_CHECK(wh_agree(draft->ctx, draft->pool.status));
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && meant[zone]) list->face[list->count++] = f;
  }
  return WHORL_OK;
}

whorl_status wh_join_zones(wh_draft *draft) {
  for (int32_t p = 0; p < draft->source->periodic_count; p++) {
    const char *const *id = draft->source->periodic[p];
    char names[256];
    snprintf(names, sizeof names, "the zones \"%.80s\" and \"%.80s\" of mesh.periodic", id[0], id[1]);
    wh_face_list side[2] = {{0}};
    for (int s = 0; s < 2; s++) WH_CHECK(list_zone_faces(draft, id[s], &side[s]));
    WH_CHECK(wh_join_sides(draft, side, names));
    for (int s = 0; s < 2; s++) wh_pool_drop(&draft->pool, side[s].face);
  }
  return WHORL_OK;
}
