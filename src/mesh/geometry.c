#include "mesh/geometry.h"

#include "mesh/lattice.h"
#include <stdlib.h>

void wh_map_point(const wh_mesh *mesh, double point[3]) {
  const double old[3] = {point[0], point[1], point[2]};
  for (int d = 0; d < 3; d++)
    if (mesh->map[d]) point[d] = wh_formula_value(mesh->map[d], old, 0);
}

void wh_part_centre(const wh_element *element, int part, double centre[3]) {
  int corner[8];
  const int count = wh_part_corners(part, corner);
  for (int d = 0; d < 3; d++) {
    centre[d] = 0;
    for (int c = 0; c < count; c++) centre[d] += element->corner[corner[c]][d] / count;
  }
}

void wh_mesh_extent(const wh_mesh *mesh, double low[3], double high[3]) {
  for (int a = 0; a < 3; a++) {
    low[a] = INFINITY;
    high[a] = -INFINITY;
    for (int32_t e = 0; e < mesh->count; e++)
      for (int corner = 0; corner < 8; corner++) {
        low[a] = fmin(low[a], mesh->element[e].corner[corner][a]);
        high[a] = fmax(high[a], mesh->element[e].corner[corner][a]);
      }
  }
  MPI_Allreduce(MPI_IN_PLACE, low, 3, MPI_DOUBLE, MPI_MIN, mesh->ctx->comm);
  MPI_Allreduce(MPI_IN_PLACE, high, 3, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
}

/* Exact at both ends and for equal ends, and the same from either end. */
static inline double between(double low, double high, double q) {
  const double half = (high - low) / 2;
  return q < 0 ? low + (1 + q) * half : q > 0 ? high - (1 - q) * half : (low + high) / 2;
}

/* One coordinate along the line of nodes at (s, t). `corner` points at that coordinate of corner 0. */
static void trilinear_line(const double *corner, double s, double t, int nq, const double *node,
                           double *line) {
  double end[2];
  for (int i = 0; i < 2; i++, corner += 3)
    end[i] = between(between(corner[0], corner[6], s), between(corner[12], corner[18], s), t);
  for (int i = 0; i < nq; i++) line[i] = between(end[0], end[1], node[i]);
}

void wh_trilinear_nodes(const double *corners, int nq, const double *node, double *xyz) {
  for (int d = 0; d < 3; d++)
    for (int k = 0; k < nq; k++)
      for (int j = 0; j < nq; j++, xyz += nq) trilinear_line(corners + d, node[j], node[k], nq, node, xyz);
}

static int compare_curves(const void *left, const void *right) {
  const wh_curve *a = left, *b = right;
  if (a->element != b->element) return a->element < b->element ? -1 : 1;
  if (a->kind != b->kind) return a->kind - b->kind;
  return a->part - b->part;
}

void wh_sort_curves(wh_mesh *mesh) {
  if (mesh->curve_count > 0) qsort(mesh->curve, mesh->curve_count, sizeof *mesh->curve, compare_curves);
}

int wh_element_curves(const wh_mesh *mesh, int64_t id, int32_t *first) {
  int32_t low = 0, high = mesh->curve_count;
  while (low < high) {
    const int32_t middle = low + (high - low) / 2;
    if (mesh->curve[middle].element < id)
      low = middle + 1;
    else
      high = middle;
  }
  while (high < mesh->curve_count && mesh->curve[high].element == id) high++;
  *first = low;
  return high - low;
}

static void map_nodes(const wh_mesh *mesh, int points, double *xyz) {
  for (int p = 0; p < points; p++) {
    double point[3] = {xyz[p], xyz[points + p], xyz[2 * points + p]};
    wh_map_point(mesh, point);
    for (int d = 0; d < 3; d++) xyz[d * points + p] = point[d];
  }
}

/* A map f of the vertices alone takes the bulge of a curved element along: from f(curved node) it subtracts
 * f(straight node), and adds the straight node between the moved corners. That is exact if f is affine, and
 * leaves flat the faces that the element shares with straight ones. */
static void keep_only_bulge(const wh_mesh *mesh, int32_t element, int nq, double *xyz) {
  const double *node = mesh->lobatto[nq];
  for (int line = 0; line < nq * nq; line++) {
    const double s = node[line % nq], t = node[line / nq];
    double straight[3 * WH_MAX_NQ], moved[WH_MAX_NQ];
    for (int d = 0; d < 3; d++)
      trilinear_line(&mesh->unmapped[element][0][d], s, t, nq, node, &straight[d * nq]);
    map_nodes(mesh, nq, straight);
    for (int d = 0; d < 3; d++) {
      double *out = &xyz[(d * nq * nq + line) * nq];
      trilinear_line(&mesh->element[element].corner[0][d], s, t, nq, node, moved);
      for (int i = 0; i < nq; i++) out[i] = moved[i] + (out[i] - straight[d * nq + i]);
    }
  }
}

void wh_mesh_nodes(const wh_mesh *mesh, int32_t element, int nq, double *xyz) {
  const wh_element *it = &mesh->element[element];
  const bool mapped = it->shape == WH_CURVED && wh_mesh_has_map(mesh);
  const double *node = mesh->lobatto[nq];
  const double *corners = mapped ? (const double *)mesh->unmapped[element] : (const double *)it->corner;
  wh_trilinear_nodes(corners, nq, node, xyz);
  if (it->shape != WH_CURVED) return;
  int32_t first;
  const int curves = wh_element_curves(mesh, it->id, &first);
  if (curves > 0 && mesh->curve[first].kind == WH_CURVE_NODE)
    wh_apply_lattice(mesh, curves, &mesh->curve[first], nq, xyz);
  else
    for (int c = 0; c < curves; c++) wh_apply_curve(&mesh->curve[first + c], corners, nq, node, xyz);
  if (mapped) map_nodes(mesh, nq * nq * nq, xyz);
  if (mapped && !mesh->map_nodes) keep_only_bulge(mesh, element, nq, xyz);
}
