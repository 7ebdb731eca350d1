/* Warns where the elements round an edge curve it differently, as when a file gives a curve to only one. */
#include "mesh/draft.h"
#include "mesh/frames.h"
#include "mesh/geometry.h"
#include "mesh/match.h"

#include <string.h>

/* How far the middle of each edge lies from its chord, as seen from its home. */
static void list_bulges(const wh_mesh *mesh, int32_t e, int64_t entity[12], double bulge[12][3],
                        int parts[12]) {
  double xyz[3 * 27], middle[3];
  wh_mesh_nodes(mesh, e, 3, xyz);
  for (int part = 0, edge = 0; part < 27; part++) {
    if (wh_part_dimension(part) != 1) continue;
    wh_part_centre(&mesh->element[e], part, middle);
    for (int d = 0; d < 3; d++) bulge[edge][d] = xyz[27 * d + part] - middle[d];
    wh_bring_home(wh_frame_at(mesh, e, 3, part), bulge[edge]);
    entity[edge] = mesh->element[e].entity[part];
    parts[edge++] = part;
  }
}

static whorl_status compare_bulges(const wh_mesh *mesh, int32_t e, const int64_t *agreed) {
  int64_t entity[12];
  double bulge[12][3], other[12][3];
  int part[12];
  list_bulges(mesh, e, entity, bulge, part);
  memcpy(other, agreed, sizeof other);
  const wh_element *element = &mesh->element[e];
  for (int edge = 0; edge < 12; edge++) {
    int corner[8] = {0};
    wh_part_corners(part[edge], corner);
    const double gap = wh_distance(bulge[edge], other[edge]);
    if (gap > 1e-3 * wh_distance(element->corner[corner[0]], element->corner[corner[1]]))
      return wh_bad_element(mesh->ctx, element, part[edge],
                            "and a neighbour curve their edge differently, which leaves a gap of %g", gap);
  }
  return WHORL_OK;
}

whorl_status wh_look_for_gaps(wh_draft *draft) {
  whorl_context *ctx = draft->ctx;
  const wh_mesh *mesh = draft->mesh;
  int curved = mesh->curve_count > 0, part[12];
  MPI_Allreduce(MPI_IN_PLACE, &curved, 1, MPI_INT, MPI_MAX, ctx->comm);
  if (!curved) return WHORL_OK;
  int64_t(*entity)[12] = wh_pool_host(&draft->scratch, mesh->count, sizeof *entity, "edges");
  int64_t(*bits)[12 * 3] = wh_pool_host(&draft->scratch, mesh->count, sizeof *bits, "bulges of edges");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  for (int32_t e = 0; e < mesh->count; e++) {
    double bulge[12][3];
    list_bulges(mesh, e, entity[e], bulge, part);
    memcpy(bits[e], bulge, sizeof bulge);
  }
  WH_CHECK(
      wh_match_once(ctx, 12 * (size_t)mesh->count, (int64_t *)entity, WH_MATCH_LEAST, 3, (int64_t *)bits));
  whorl_status gap = WHORL_OK;
  for (int32_t e = 0; e < mesh->count && gap == WHORL_OK; e++) gap = compare_bulges(mesh, e, bits[e]);
  if (wh_agree(ctx, gap) != WHORL_OK) wh_warn(ctx, "in the mesh, %s", whorl_last_error(ctx));
  return WHORL_OK;
}
