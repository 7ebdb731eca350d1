/* Finds the prisms that can share a plane table of geometry: those of one column that lie the same way round,
 * and whose faces bend alike. */
#include "backend/elements.h"
#include "mesh/draft.h"
#include "mesh/product/product.h"

#include <float.h>
#include <string.h>

enum { NQ = 5, POINTS = NQ * NQ * NQ };

/* The face's nodes from its first. */
typedef struct {
  double offset[NQ * NQ][3];
} outline;

static void trace(const wh_mesh *mesh, int32_t e, outline *out) {
  const int step[3] = {1, NQ, NQ * NQ}, axis = mesh->element[e].along[0].axis;
  double xyz[3 * POINTS];
  wh_mesh_nodes(mesh, e, NQ, xyz);
  for (int p = 0; p < NQ * NQ; p++)
    for (int d = 0; d < 3; d++)
      out->offset[p][d] =
          xyz[d * POINTS + p % NQ * step[wh_other_axis(axis, 0)] + p / NQ * step[wh_other_axis(axis, 1)]] -
          xyz[d * POINTS];
}

static bool are_alike(const wh_mesh *mesh, int32_t e, int32_t other) {
  const wh_element *a = &mesh->element[e], *b = &mesh->element[other];
  if (a->along[0].axis != b->along[0].axis || a->along[0].reversed != b->along[0].reversed ||
      memcmp(a->column_corner, b->column_corner, sizeof a->column_corner) != 0)
    return false;
  if (a->shape != WH_CURVED && b->shape != WH_CURVED) return true;
  const double magnitude = fmax(wh_magnitude(8, a->corner[0]), wh_magnitude(8, b->corner[0]));
  const double rounding = 64 * DBL_EPSILON * magnitude + 2e-10 * wh_shortest_edge(a->corner[0], 0);
  outline first, second;
  trace(mesh, e, &first);
  trace(mesh, other, &second);
  for (int p = 0; p < NQ * NQ; p++)
    if (!(wh_distance(first.offset[p], second.offset[p]) <= rounding)) return false;
  return true;
}

static bool group_takes_sections(const wh_mesh *mesh, int32_t first) {
  bool all_prisms = true, all_affine = true;
  for (int32_t e = first; e < first + WH_GROUP && e < mesh->count; e++) {
    all_prisms &= mesh->element[e].is_prism;
    all_affine &= mesh->element[e].shape == WH_AFFINE;
  }
  return all_prisms && !all_affine;
}

whorl_status wh_share_sections(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  /* A column's sections make a list. Both arrays hold a section's number plus one. */
  int32_t *latest =
      wh_pool_host(&draft->scratch, mesh->product.columns, sizeof *latest, "sections of columns");
  int32_t *before = wh_pool_host(&draft->scratch, mesh->count, sizeof *before, "sections of columns");
  int32_t *model = wh_pool_host(&draft->scratch, mesh->count, sizeof *model, "elements of sections");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  bool takes = false;
  for (int32_t e = 0; e < mesh->count; e++) {
    wh_element *element = &mesh->element[e];
    if (e % WH_GROUP == 0) takes = group_takes_sections(mesh, e);
    if (!takes) continue;
    int32_t section = latest[element->column];
    while (section > 0 && !are_alike(mesh, e, model[section - 1])) section = before[section - 1];
    if (section == 0) {
      model[mesh->sections] = e;
      before[mesh->sections] = latest[element->column];
      section = latest[element->column] = ++mesh->sections;
    }
    element->section = section;
  }
  return WHORL_OK;
}
