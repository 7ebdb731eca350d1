/* The map x(r) of a curved element, and its tangents, at any r. For C and CUDA. */
#ifndef WH_SEM_POINTS_ELEMENT_MAP_H
#define WH_SEM_POINTS_ELEMENT_MAP_H

#include "sem/points/kernels.h"

typedef struct {
  const wh_lagrange *basis;
  const double *x[3];
  bool is_flat; /* they are one layer, and nothing varies along k */
} wh_element_nodes;

typedef struct {
  double r[3], x[3];
  double tangent[3][3]; /* tangent[d] is dx/dr[d] */
} wh_mapped;

WH_SEARCH wh_element_nodes wh_nodes_of(const wh_search_mesh *mesh, int32_t element) {
  const size_t first = (size_t)element * mesh->basis.nq * mesh->basis.nq * mesh->basis.nq;
  const wh_element_nodes nodes = {
      &mesh->basis,
      {mesh->coordinates[0] + first, mesh->coordinates[1] + first, mesh->coordinates[2] + first},
      false};
  return nodes;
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
  for (int k = 0, first = 0; k < (nodes->is_flat ? 1 : nq); k++) {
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
    if (nodes->is_flat) along_k.weight = 1;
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

#endif
