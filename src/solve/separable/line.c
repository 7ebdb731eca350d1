#include "solve/separable/line.h"

static bool is_on_line(const wh_product *product, const wh_element *element, int axis) {
  if (product->axes == 1) return element->column == 0;
  return element->along[(axis + 1) % 3].layer == 0 && element->along[(axis + 2) % 3].layer == 0;
}

static void measure_cell(const wh_mesh *mesh, int32_t e, int axis, int nq, double *jacobian) {
  const wh_placing placing = mesh->element[e].along[axis];
  const int points = nq * nq * nq, step = placing.axis == 0 ? 1 : placing.axis == 1 ? nq : nq * nq;
  double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ], height[WH_MAX_NQ] = {0},
                                                     derivative[WH_MAX_NQ * WH_MAX_NQ];
  wh_mesh_nodes(mesh, e, nq, xyz);
  wh_derivative_matrix(nq, mesh->lobatto[nq], derivative);
  for (int i = 0; i < nq; i++)
    for (int d = 0; d < 3; d++)
      height[wh_layer_step(placing, nq, i * step)] +=
          (xyz[d * points + i * step] - xyz[d * points]) * mesh->product.along[axis].normal[d];
  for (int i = 0; i < nq; i++)
    for (int j = 0; j < nq; j++) jacobian[i] += derivative[i * nq + j] * height[j];
}

whorl_status wh_measure_line(const wh_mesh *mesh, int axis, int nq, wh_pool *pool, wh_line *out) {
  const wh_layering *layering = &mesh->product.along[axis];
  *out = (wh_line){.nq = nq,
                   .periodic = layering->periodic,
                   .cells = layering->layers,
                   .nodes = wh_line_nodes(layering, nq)};
  out->jacobian = wh_pool_host(pool, (size_t)out->cells * nq, sizeof *out->jacobian, "widths of a line");
  WH_CHECK(wh_agree(mesh->ctx, pool->status));
  for (int32_t e = 0; e < mesh->count; e++)
    if (is_on_line(&mesh->product, &mesh->element[e], axis))
      measure_cell(mesh, e, axis, nq, out->jacobian + (size_t)mesh->element[e].along[axis].layer * nq);
  MPI_Allreduce(MPI_IN_PLACE, out->jacobian, out->cells * nq, MPI_DOUBLE, MPI_SUM, mesh->ctx->comm);
  return WHORL_OK;
}

bool wh_find_fixed_ends(const wh_mesh *mesh, int axis, const uint8_t *fixed_faces, bool fixed[2]) {
  int seen[2][2] = {{0}}; /* [end][whether a face is fixed] */
  for (int32_t e = 0; e < mesh->count; e++)
    for (int end = 0; end < 2; end++) {
      const int face = wh_lower_face(mesh->element[e].along[axis]) ^ end;
      if (mesh->element[e].zone[face] != WH_NO_ZONE) seen[end][fixed_faces[e] >> face & 1] = 1;
    }
  MPI_Allreduce(MPI_IN_PLACE, seen, 4, MPI_INT, MPI_MAX, mesh->ctx->comm);
  for (int end = 0; end < 2; end++) fixed[end] = seen[end][1];
  return !(seen[0][0] && seen[0][1]) && !(seen[1][0] && seen[1][1]);
}
