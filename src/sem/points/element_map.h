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

WH_SEARCH void wh_cross(const double a[3], const double b[3], double out[3]) {
  for (int c = 0; c < 3; c++) out[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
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

/* Where lines have an even length, a GPU can load two nodes at once. */
WH_SEARCH double wh_node_of_line(const double *line, int i, bool paired) {
#ifdef __CUDA_ARCH__
  if (!paired) return __ldg(line + i);
  const double2 pair = __ldg((const double2 *)line + i / 2);
  return i % 2 ? pair.y : pair.x;
#else
  (void)paired;
  return line[i];
#endif
}

/* A sum over Lagrange polynomials can be built up node by node, as in Horner's rule, and then needs no array:
 * sum = sum (r - node[j]) + weight[j] value[j] (the product of r - node[m] over m < j). */
typedef struct {
  double factor, weight, weight_slope; /* of the node at hand */
  double product, product_slope;
} wh_horner;

WH_SEARCH void wh_horner_next(wh_horner *h, const wh_lagrange *basis, int j, double r) {
  h->factor = r - basis->node[j];
  h->weight = basis->weight[j] * h->product;
  h->weight_slope = basis->weight[j] * h->product_slope;
  h->product_slope = h->product_slope * h->factor + h->product;
  h->product *= h->factor;
}

WH_SEARCH void wh_horner_add(const wh_horner *h, double value, double *sum) {
  *sum = *sum * h->factor + h->weight * value;
}

WH_SEARCH void wh_horner_add_with_slope(const wh_horner *h, double value, double *sum, double *slope) {
  *slope = *slope * h->factor + (*sum + h->weight_slope * value);
  wh_horner_add(h, value, sum);
}

/* The Lagrange polynomials at r and their slopes, and zeros from nq to `width`. */
WH_SEARCH void wh_line_weights(int width, const wh_lagrange *basis, double r, double of[2][WH_MAX_NQ]) {
  wh_horner h = {0, 0, 0, 1, 0};
  for (int i = 0; i < width; i++) {
    if (i < basis->nq) wh_horner_next(&h, basis, i, r);
    of[0][i] = i < basis->nq ? h.weight : 0;
    of[1][i] = i < basis->nq ? h.weight_slope : 0;
  }
  double behind = 1, behind_slope = 0;
  for (int i = width - 1; i >= 0; i--) {
    if (i >= basis->nq) continue;
    of[1][i] = of[1][i] * behind + of[0][i] * behind_slope;
    of[0][i] *= behind;
    behind_slope = behind_slope * (r - basis->node[i]) + behind;
    behind *= r - basis->node[i];
  }
}

/* `width` is nq if `exact`, else at least that. Where it is a constant, everything stays in registers. */
WH_SEARCH wh_mapped wh_map_by_lines(int width, bool exact, const wh_element_nodes *nodes,
                                    const double at_r[3]) {
  const wh_lagrange *basis = nodes->basis;
  const int nq = exact ? width : basis->nq;
  const double *const x[3] = {nodes->x[0], nodes->x[1], nodes->x[2]};
  double along_i[2][WH_MAX_NQ];
  wh_mapped at = {{at_r[0], at_r[1], at_r[2]}, {0}, {{0}}};
  wh_line_weights(width, basis, at.r[0], along_i);
  wh_horner along_k = {0, 0, 0, 1, 0};
  WH_SEARCH_ROLLED
  for (int k = 0, first = 0; k < nq; k++) {
    double value[3] = {0}, by_i[3] = {0}, by_j[3] = {0};
    wh_horner along_j = {0, 0, 0, 1, 0};
    WH_SEARCH_ROLLED
    for (int j = 0; j < nq; j++, first += nq) {
      double line[3] = {0}, slope[3] = {0};
      for (int i = 0; i < width; i++) {
        WH_SEARCH_UNROLLED
        for (int c = 0; c < 3; c++) {
          const double node = i < nq ? wh_node_of_line(x[c] + first, i, exact) : 0;
          line[c] += along_i[0][i] * node;
          slope[c] += along_i[1][i] * node;
        }
      }
      wh_horner_next(&along_j, basis, j, at.r[1]);
      WH_SEARCH_UNROLLED
      for (int c = 0; c < 3; c++) {
        wh_horner_add_with_slope(&along_j, line[c], &value[c], &by_j[c]);
        wh_horner_add(&along_j, slope[c], &by_i[c]);
      }
    }
    wh_horner_next(&along_k, basis, k, at.r[2]);
    WH_SEARCH_UNROLLED
    for (int c = 0; c < 3; c++) {
      wh_horner_add_with_slope(&along_k, value[c], &at.x[c], &at.tangent[2][c]);
      wh_horner_add(&along_k, by_i[c], &at.tangent[0][c]);
      wh_horner_add(&along_k, by_j[c], &at.tangent[1][c]);
    }
  }
  return at;
}

/* For the innermost loop of a search. */
WH_SEARCH wh_mapped wh_map_inline(const wh_element_nodes *nodes, const double r[3]) {
  const int nq = nodes->basis->nq;
#ifdef __CUDA_ARCH__
  if (nq == 8) return wh_map_by_lines(8, true, nodes, r);
  return nq < 8 ? wh_map_by_lines(7, false, nodes, r) : wh_map_by_lines(WH_MAX_NQ, false, nodes, r);
#else
  return wh_map_by_lines(nq, true, nodes, r);
#endif
}

WH_SEARCH_APART wh_mapped wh_map(const wh_element_nodes *nodes, const double r[3]) {
  return wh_map_inline(nodes, r);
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
