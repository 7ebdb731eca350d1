/* The normals and the curvature of an element's map. For C and CUDA. */
#ifndef WH_SEM_POINTS_ELEMENT_SURFACE_H
#define WH_SEM_POINTS_ELEMENT_SURFACE_H

#include "sem/points/element_map.h"

/* of[d][n][j] is the n-th derivative of Lagrange polynomial j at r[d]. */
typedef struct {
  double of[3][3][WH_MAX_NQ];
} wh_shape_values;

WH_SEARCH double wh_dot3(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

WH_SEARCH void wh_cross(const double a[3], const double b[3], double out[3]) {
  for (int c = 0; c < 3; c++) out[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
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
  WH_SEARCH_ROLLED
  for (int j = 0; j < basis->nq; j++) {
    for (int n = 0; n < 3; n++) of[n][j] = basis->weight[j] * before[n];
    wh_times_linear(before, r - basis->node[j]);
  }
  WH_SEARCH_ROLLED
  for (int j = basis->nq - 1; j >= 0; j--) {
    of[2][j] = of[2][j] * behind[0] + 2 * of[1][j] * behind[1] + of[0][j] * behind[2];
    of[1][j] = of[1][j] * behind[0] + of[0][j] * behind[1];
    of[0][j] *= behind[0];
    wh_times_linear(behind, r - basis->node[j]);
  }
}

/* Adds the second derivatives in r of direction . x(r) to `hessian`. */
WH_SEARCH void wh_add_curvature(const wh_element_nodes *nodes, const double r[3], const double direction[3],
                                double hessian[3][3]) {
  const int nq = nodes->basis->nq;
  wh_shape_values shape;
  WH_SEARCH_ROLLED
  for (int d = 0; d < 3; d++) wh_lagrange_values(nodes->basis, r[d], shape.of[d]);
  WH_SEARCH_ROLLED
  for (int k = 0, node = 0; k < nq; k++) {
    double plane[3][3] = {{0}}; /* by the number of derivatives along j and i */
    WH_SEARCH_ROLLED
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
  wh_cross(at->tangent[(d + 1) % 3], at->tangent[(d + 2) % 3], normal);
  const double area = sqrt(wh_dot3(normal, normal));
  const double scale = area > 0 ? copysign(1 / area, wh_dot3(normal, at->tangent[d])) : 0;
  for (int c = 0; c < 3; c++) normal[c] *= scale;
  return wh_dot3(normal, at->tangent[d]);
}

#endif
