/* Faces that do not conform are not joined, and so look like a boundary without a label. They differ from one
 * in that a point just beyond them lies in another element that has such a face. */
#include "sem/survey.h"

#include <string.h>
#include <whorl/points.h>

/* The share of the way from an element's centre to a face by which the point lies beyond it. */
static const double beyond = 0.01;

typedef struct {
  int32_t element, face;
  int32_t place; /* of its element among those searched */
} loose_face;

typedef struct {
  int32_t elements, faces;
  double *xyz[3]; /* 27 nodes of each element */
  loose_face *face;
  double (*point)[3];
} probe;

/* Counts them, and lists them if there is room. */
static void list_loose_faces(const wh_mesh *mesh, probe *p) {
  p->elements = p->faces = 0;
  for (int32_t e = 0; e < mesh->count; e++) {
    const int32_t before = p->faces;
    for (int face = 0; face < 6; face++) {
      const int32_t zone = mesh->element[e].zone[face];
      if (zone == WH_NO_ZONE || !mesh->zone[zone].unrecorded) continue;
      if (p->face) p->face[p->faces] = (loose_face){e, face, p->elements};
      p->faces++;
    }
    p->elements += p->faces > before;
  }
}

static void place_points(const wh_mesh *mesh, probe *p) {
  for (int32_t i = 0; i < p->faces; i++) {
    double xyz[3][27];
    wh_mesh_nodes(mesh, p->face[i].element, 3, (double *)xyz);
    for (int d = 0; d < 3; d++) {
      memcpy(&p->xyz[d][27 * (size_t)p->face[i].place], xyz[d], sizeof xyz[d]);
      const double on_face = xyz[d][wh_face_part(p->face[i].face)];
      p->point[i][d] = on_face + beyond * (on_face - xyz[d][WH_INTERIOR]);
    }
  }
}

static whorl_status judge(const wh_mesh *mesh, const probe *p, const whorl_location *found) {
  for (int32_t i = 0; i < p->faces; i++) {
    const bool own = found[i].rank == mesh->ctx->rank && found[i].element == p->face[i].place;
    if (found[i].status == WHORL_POINT_OUTSIDE || own) continue;
    return wh_bad_element(
        mesh->ctx, &mesh->element[p->face[i].element], wh_face_part(p->face[i].face),
        "has a face that does not conform: an element lies behind it, but the two do not "
        "share their four vertices. Remove hanging and duplicate nodes (in Gmsh, with "
        "Coherence), or raise mesh.tolerance; if a thin wall is meant, give both its sides a zone in the file");
  }
  return WHORL_OK;
}

whorl_status wh_refuse_contacts(const wh_mesh *mesh) {
  whorl_context *ctx = mesh->ctx;
  bool any = false;
  for (int32_t z = 0; z < mesh->zone_count; z++) any |= mesh->zone[z].unrecorded;
  if (!any) return WHORL_OK;
  wh_pool pool = {.ctx = ctx};
  probe p = {0};
  list_loose_faces(mesh, &p);
  for (int d = 0; d < 3; d++) p.xyz[d] = wh_pool_host(&pool, p.elements, 27 * sizeof(double), "nodes");
  p.face = wh_pool_host(&pool, p.faces, sizeof *p.face, "faces without a label");
  p.point = wh_pool_host(&pool, p.faces, sizeof *p.point, "points beyond faces");
  const whorl_locator_mesh searched = {.size = sizeof searched,
                                       .elements = p.elements,
                                       .order = 2,
                                       .x = p.xyz[0],
                                       .y = p.xyz[1],
                                       .z = p.xyz[2]};
  const whorl_points_query query = {.size = sizeof query, .count = p.faces, .position = (double *)p.point};
  whorl_locator *locator = NULL;
  whorl_points *points = NULL;
  whorl_status st;
  WH_TRY(wh_agree(ctx, pool.status));
  list_loose_faces(mesh, &p);
  place_points(mesh, &p);
  WH_TRY(whorl_locator_create(ctx, &searched, &locator));
  WH_TRY(whorl_points_find(locator, ctx->stream, &query, &points));
  st = wh_agree(ctx, judge(mesh, &p, whorl_points_locations(points)));
done:
  whorl_points_destroy(points);
  whorl_locator_destroy(locator);
  wh_pool_free(&pool);
  return st;
}
