#include "mesh/shift.h"

#include "mesh/draft.h"
#include "mesh/parts.h"

whorl_status wh_loosen_elements(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  if (!draft->source->moves) return WHORL_OK;
  wh_element *at_rest = wh_pool_host(&mesh->pool, mesh->count, sizeof *at_rest, "elements at rest");
  mesh->shift = wh_pool_host(&mesh->pool, 1, sizeof *mesh->shift, "elements at rest");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status));
  mesh->shift->at_rest = at_rest;
  mesh->sections = 0;
  for (int32_t e = 0; e < mesh->count; e++) {
    mesh->element[e].section = 0;
    at_rest[e] = mesh->element[e];
    mesh->element[e].shape = WH_CURVED;
  }
  return WHORL_OK;
}

wh_mesh wh_mesh_at_rest(const wh_mesh *mesh) {
  wh_mesh rest = *mesh;
  if (mesh->shift) rest.element = mesh->shift->at_rest;
  rest.shift = NULL;
  return rest;
}

void wh_shift_mesh(const wh_mesh *mesh, const double *values) {
  wh_shift *shift = mesh->shift;
  const int nq = values ? shift->numbering->nq : 0;
  shift->values = values;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int c = 0; c < 8; c++) {
      const int n = (nq - 1) * ((c & 1) + nq * ((c >> 1 & 1) + nq * (c >> 2)));
      const double *own = values ? values + wh_node_of(shift->numbering, e, n) : NULL;
      for (int x = 0; x < 3; x++)
        mesh->element[e].corner[c][x] = shift->at_rest[e].corner[c][x] + (own ? own[x * shift->stride] : 0);
    }
}

void wh_shifted_nodes(const wh_mesh *mesh, int32_t element, int nq, double *xyz) {
  enum { NODES = WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ };
  const wh_shift *shift = mesh->shift;
  const wh_mesh rest = wh_mesh_at_rest(mesh);
  wh_mesh_nodes(&rest, element, nq, xyz);
  if (!shift->values) return;
  const int from = shift->numbering->nq;
  double matrix[WH_MAX_NQ * WH_MAX_NQ], own[NODES], other[NODES];
  if (from != nq) wh_interpolation_matrix(nq, mesh->lobatto[nq], from, mesh->lobatto[from], matrix);
  for (int x = 0; x < 3; x++) {
    for (int n = 0; n < from * from * from; n++)
      own[n] = shift->values[x * shift->stride + wh_node_of(shift->numbering, element, n)];
    if (from != nq) wh_apply_cubed(nq, from, matrix, own, other);
    for (int n = 0; n < nq * nq * nq; n++) *xyz++ += from != nq ? other[n] : own[n];
  }
}
