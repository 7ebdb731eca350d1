#include "mesh/geometry.h"

#include "mesh/lattice.h"
#include "mesh/shift.h"
#include <stdlib.h>
#include <string.h>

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

void wh_element_reach(const wh_element *element, bool is_plane, double low[3], double high[3]) {
  double margin = 0;
  for (int c = 0; c < 4; c++)
    margin = fmax(margin, wh_distance(element->corner[c], element->corner[is_plane ? 3 - c : 7 - c]) / 2);
  for (int x = 0; x < 3; x++) {
    low[x] = INFINITY, high[x] = -INFINITY;
    for (int c = 0; c < 8; c++)
      low[x] = fmin(low[x], element->corner[c][x] - margin),
      high[x] = fmax(high[x], element->corner[c][x] + margin);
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

double wh_mesh_depth(const wh_mesh *mesh) {
  double low[3], high[3];
  if (mesh->dimension != 2 || wh_is_axisymmetric(mesh)) return 1;
  wh_mesh_extent(mesh, low, high);
  return high[2] - low[2];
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

static wh_grid cubed(int nq, const double *node) {
  wh_grid grid = {.nq = nq};
  for (int axis = 0; axis < 3; axis++) memcpy(grid.node[axis], node, nq * sizeof *node);
  return grid;
}

static void trilinear_grid(const double *corners, const wh_grid *grid, double *xyz) {
  const int nq = grid->nq;
  for (int d = 0; d < 3; d++)
    for (int k = 0; k < nq; k++)
      for (int j = 0; j < nq; j++, xyz += nq)
        trilinear_line(corners + d, grid->node[1][j], grid->node[2][k], nq, grid->node[0], xyz);
}

void wh_trilinear_nodes(const double *corners, int nq, const double *node, double *xyz) {
  const wh_grid grid = cubed(nq, node);
  trilinear_grid(corners, &grid, xyz);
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
static void keep_only_bulge(const wh_mesh *mesh, int32_t element, const wh_grid *grid, double *xyz) {
  const int nq = grid->nq;
  const double *node = grid->node[0];
  for (int line = 0; line < nq * nq; line++) {
    const double s = grid->node[1][line % nq], t = grid->node[2][line / nq];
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

void wh_mesh_grid(const wh_mesh *mesh, int32_t element, const wh_grid *grid, double *xyz) {
  const wh_element *it = &mesh->element[element];
  const bool curved = it->shape == WH_CURVED, mapped = wh_mesh_has_map(mesh);
  const double *corners = curved && wh_keeps_unmapped(mesh) ? (const double *)mesh->unmapped[element]
                                                            : (const double *)it->corner;
  trilinear_grid(corners, grid, xyz);
  if (!curved) return;
  int32_t first;
  const int curves = wh_element_curves(mesh, it->id, &first);
  if (curves > 0 && mesh->curve[first].kind == WH_CURVE_NODE)
    wh_apply_lattice(mesh, curves, &mesh->curve[first], grid, xyz);
  else
    for (int c = 0; c < curves; c++) wh_apply_curve(&mesh->curve[first + c], corners, grid, xyz);
  if (mapped) map_nodes(mesh, grid->nq * grid->nq * grid->nq, xyz);
  if (mapped && !mesh->map_nodes) keep_only_bulge(mesh, element, grid, xyz);
}

/* The pieces of a whole have consecutive ids, with r running fastest. */
int wh_piece_index(const wh_mesh *mesh, int64_t id, int axis) {
  for (int before = 0; before < axis; before++) id /= wh_cuts_along(mesh, before);
  return (int)(id % wh_cuts_along(mesh, axis));
}

wh_grid wh_piece_grid(const wh_mesh *mesh, int64_t id, int nq) {
  wh_grid grid = {.nq = nq};
  for (int axis = 0; axis < 3; axis++) {
    const int cuts = wh_cuts_along(mesh, axis), middle = 2 * wh_piece_index(mesh, id, axis) + 1 - cuts;
    for (int i = 0; i < nq; i++) grid.node[axis][i] = (middle + mesh->lobatto[nq][i]) / cuts;
  }
  return grid;
}

/* Adds the trilinear function that takes the nodes to the element's corners. It makes up for the mapped
 * corners of the whole, which keep_only_bulge needs and a piece lacks. */
static void pin_to_corners(const wh_mesh *mesh, const wh_element *element, int nq, double *xyz) {
  const double *node = mesh->lobatto[nq];
  for (int d = 0; d < 3; d++, xyz += nq * nq * nq) {
    double miss[8][3], shift[WH_MAX_NQ];
    for (int c = 0; c < 8; c++)
      miss[c][0] = element->corner[c][d] - xyz[(nq - 1) * ((c & 1) + nq * ((c >> 1 & 1) + nq * (c >> 2)))];
    for (int line = 0; line < nq * nq; line++) {
      trilinear_line((const double *)miss, node[line % nq], node[line / nq], nq, node, shift);
      for (int i = 0; i < nq; i++) xyz[line * nq + i] += shift[i];
    }
  }
}

void wh_mesh_nodes(const wh_mesh *mesh, int32_t element, int nq, double *xyz) {
  if (mesh->shift) {
    wh_shifted_nodes(mesh, element, nq, xyz);
    return;
  }
  const wh_element *it = &mesh->element[element];
  const bool in_whole = mesh->cuts > 1 && it->shape == WH_CURVED;
  const wh_grid grid = in_whole ? wh_piece_grid(mesh, it->id, nq) : cubed(nq, mesh->lobatto[nq]);
  wh_mesh_grid(mesh, element, &grid, xyz);
  if (in_whole && wh_mesh_has_map(mesh) && !mesh->map_nodes) pin_to_corners(mesh, it, nq, xyz);
}
