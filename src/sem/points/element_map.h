/* The map x(r) of a curved element, and its derivatives, at any r. For C and CUDA. */
#ifndef WH_SEM_POINTS_ELEMENT_MAP_H
#define WH_SEM_POINTS_ELEMENT_MAP_H

#include "sem/points/kernels.h"

typedef struct {
  const wh_lagrange *basis;
  const double *x[3];
} wh_element_nodes;

/* of[d][n][j] is the n-th derivative of Lagrange polynomial j at r[d]. */
typedef struct {
  double of[3][3][WH_MAX_NQ];
} wh_shape_values;

typedef struct {
  double r[3], x[3];
  double tangent[3][3]; /* tangent[d] is dx/dr[d] */
} wh_mapped;

WH_SEARCH double wh_dot3(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

WH_SEARCH wh_element_nodes wh_nodes_of(const wh_search_mesh *mesh, int32_t element) {
  const size_t first = (size_t)element * mesh->basis.nq * mesh->basis.nq * mesh->basis.nq;
  const wh_element_nodes nodes = {
      &mesh->basis,
      {mesh->coordinates[0] + first, mesh->coordinates[1] + first, mesh->coordinates[2] + first}};
  return nodes;
}

/* Multiplies a function, given with two derivatives, by the linear factor whose value is `factor`. */
WH_SEARCH void wh_times_linear(double f[3], double factor) {
  f[2] = f[2] * factor + 2 * f[1];
  f[1] = f[1] * factor + f[0];
  f[0] *= factor;
}

/* Products over the nodes before and behind j need no division, so r may lie on a node. */
WH_SEARCH void wh_lagrange_values(const wh_lagrange *basis, double r, double of[3][WH_MAX_NQ]) {
  double before[3] = {1, 0, 0}, behind[3] = {1, 0, 0};
  for (int j = 0; j < basis->nq; j++) {
    for (int n = 0; n < 3; n++) of[n][j] = basis->weight[j] * before[n];
    wh_times_linear(before, r - basis->node[j]);
  }
  for (int j = basis->nq - 1; j >= 0; j--) {
    of[2][j] = of[2][j] * behind[0] + 2 * of[1][j] * behind[1] + of[0][j] * behind[2];
    of[1][j] = of[1][j] * behind[0] + of[0][j] * behind[1];
    of[0][j] *= behind[0];
    wh_times_linear(behind, r - basis->node[j]);
  }
}

/* Adds plane k's share of x and its tangents. */
WH_SEARCH void wh_map_plane(const wh_element_nodes *nodes, const wh_shape_values *shape, int k,
                            wh_mapped *at) {
  const int nq = nodes->basis->nq;
  for (int c = 0; c < 3; c++) {
    const double *x = nodes->x[c] + k * nq * nq;
    double value = 0, along_i = 0, along_j = 0;
    for (int j = 0; j < nq; j++) {
      double line = 0, slope = 0;
      for (int i = 0; i < nq; i++) {
        line += shape->of[0][0][i] * x[j * nq + i];
        slope += shape->of[0][1][i] * x[j * nq + i];
      }
      value += shape->of[1][0][j] * line;
      along_i += shape->of[1][0][j] * slope;
      along_j += shape->of[1][1][j] * line;
    }
    at->x[c] += shape->of[2][0][k] * value;
    at->tangent[0][c] += shape->of[2][0][k] * along_i;
    at->tangent[1][c] += shape->of[2][0][k] * along_j;
    at->tangent[2][c] += shape->of[2][1][k] * value;
  }
}

WH_SEARCH wh_mapped wh_map(const wh_element_nodes *nodes, const double r[3]) {
  wh_shape_values shape;
  wh_mapped at = {{r[0], r[1], r[2]}, {0}, {{0}}};
  for (int d = 0; d < 3; d++) wh_lagrange_values(nodes->basis, r[d], shape.of[d]);
  for (int k = 0; k < nodes->basis->nq; k++) wh_map_plane(nodes, &shape, k, &at);
  return at;
}

/* Adds the second derivatives in r of direction . x(r) to `hessian`. */
WH_SEARCH void wh_add_curvature(const wh_element_nodes *nodes, const double r[3], const double direction[3],
                                double hessian[3][3]) {
  const int nq = nodes->basis->nq;
  wh_shape_values shape;
  for (int d = 0; d < 3; d++) wh_lagrange_values(nodes->basis, r[d], shape.of[d]);
  for (int k = 0, node = 0; k < nq; k++) {
    double plane[3][3] = {{0}}; /* by the number of derivatives along j and i */
    for (int j = 0; j < nq; j++) {
      double line[3] = {0};
      for (int i = 0; i < nq; i++, node++) {
        const double x[3] = {nodes->x[0][node], nodes->x[1][node], nodes->x[2][node]};
        for (int n = 0; n < 3; n++) line[n] += shape.of[0][n][i] * wh_dot3(direction, x);
      }
      for (int m = 0; m < 3; m++)
        for (int n = 0; m + n < 3; n++) plane[m][n] += shape.of[1][m][j] * line[n];
    }
    for (int a = 0; a < 3; a++)
      for (int b = 0; b < 3; b++)
        hessian[a][b] +=
            shape.of[2][(a == 2) + (b == 2)][k] * plane[(a == 1) + (b == 1)][(a == 0) + (b == 0)];
  }
}

/* Gives the unit normal of the surface of constant r[d], towards larger r[d], and returns the distance along
 * it for a unit of r[d]. Both are zero where the surface has collapsed. */
WH_SEARCH double wh_surface_normal(const wh_mapped *at, int d, double normal[3]) {
  const double *a = at->tangent[(d + 1) % 3], *b = at->tangent[(d + 2) % 3];
  for (int c = 0; c < 3; c++) normal[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
  const double area = sqrt(wh_dot3(normal, normal));
  const double scale = area > 0 ? copysign(1 / area, wh_dot3(normal, at->tangent[d])) : 0;
  for (int c = 0; c < 3; c++) normal[c] *= scale;
  return wh_dot3(normal, at->tangent[d]);
}

#endif
