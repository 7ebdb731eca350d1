/* Boxes around a curved element, for C and CUDA. */
#ifndef WH_SEM_POINTS_ELEMENT_BOUNDS_H
#define WH_SEM_POINTS_ELEMENT_BOUNDS_H

#include "sem/points/element_surface.h"

enum { WH_BOUND_DIRECTIONS = 6 }; /* the axes, then the normals of the slabs */

WH_SEARCH void wh_project(const wh_slabs *slabs, const double x[3], double along[WH_BOUND_DIRECTIONS]) {
  for (int d = 0; d < 3; d++) {
    along[d] = x[d];
    along[3 + d] = wh_dot3(slabs->normal[d], x);
  }
}

/* Between nodes h apart a curve leaves its chord by at most h^2 |x''| / 8. This adds twice that, with x''
 * from divided differences along `axis`. An element with straight edges gets no margin. */
WH_SEARCH void wh_add_bulge(const wh_element_nodes *nodes, const wh_slabs *slabs, int axis,
                            double margin[WH_BOUND_DIRECTIONS]) {
  const int nq = nodes->basis->nq, strides[5] = {1, nq, nq * nq, 1, nq}, step = strides[axis];
  double most[WH_BOUND_DIRECTIONS] = {0};
  WH_SEARCH_ROLLED
  for (int m = 1; m < nq - 1; m++) {
    const double *node = nodes->basis->node + m, before = node[0] - node[-1], behind = node[1] - node[0];
    const double scale = wh_larger(before, behind) * wh_larger(before, behind) / (2 * (before + behind));
    const double forward = scale / behind, backward = scale / before;
    WH_SEARCH_ROLLED
    for (int a = 0; a < nq; a++)
      for (int b = 0; b < nq; b++) {
        double bend[3], along[WH_BOUND_DIRECTIONS];
        for (int c = 0; c < 3; c++) {
          const double *x = nodes->x[c] + m * step + a * strides[axis + 1] + b * strides[axis + 2];
          bend[c] = forward * (x[step] - x[0]) - backward * (x[0] - x[-step]);
        }
        wh_project(slabs, bend, along);
        for (int d = 0; d < WH_BOUND_DIRECTIONS; d++) most[d] = wh_larger(most[d], fabs(along[d]));
      }
  }
  for (int d = 0; d < WH_BOUND_DIRECTIONS; d++) margin[d] += most[d];
}

WH_SEARCH void wh_enclose(const wh_element_nodes *nodes, wh_slabs *slabs, wh_box *box) {
  const int nq = nodes->basis->nq;
  double low[WH_BOUND_DIRECTIONS], high[WH_BOUND_DIRECTIONS], margin[WH_BOUND_DIRECTIONS] = {0};
  for (int d = 0; d < WH_BOUND_DIRECTIONS; d++) low[d] = INFINITY, high[d] = -INFINITY;
  for (int node = 0; node < nq * nq * nq; node++) {
    const double x[3] = {nodes->x[0][node], nodes->x[1][node], nodes->x[2][node]};
    double along[WH_BOUND_DIRECTIONS];
    wh_project(slabs, x, along);
    for (int d = 0; d < WH_BOUND_DIRECTIONS; d++) {
      low[d] = wh_smaller(low[d], along[d]);
      high[d] = wh_larger(high[d], along[d]);
    }
  }
  WH_SEARCH_ROLLED
  for (int axis = 0; axis < 3; axis++) wh_add_bulge(nodes, slabs, axis, margin);
  for (int d = 0; d < 3; d++) {
    box->low[d] = low[d] - margin[d];
    box->high[d] = high[d] + margin[d];
    slabs->low[d] = low[3 + d] - margin[3 + d];
    slabs->high[d] = high[3 + d] + margin[3 + d];
  }
}

WH_SEARCH wh_face_centre wh_centre_of_face(const wh_element_nodes *nodes, int face) {
  const double side = face % 2 ? 1 : -1;
  double r[3] = {0};
  r[face / 2] = side;
  const wh_mapped at = wh_map(nodes, r);
  wh_face_centre centre;
  centre.depth = wh_surface_normal(&at, face / 2, centre.outward);
  for (int c = 0; c < 3; c++) {
    centre.centre[c] = at.x[c];
    centre.outward[c] *= side;
  }
  return centre;
}

/* Every node enters the map at the centre, so one coordinate that is not finite spoils it. */
WH_SEARCH void wh_bound_element(const wh_search_mesh *mesh, int32_t element, wh_box *boxes,
                                wh_face_centre *faces) {
  const wh_element_nodes nodes = wh_nodes_of(mesh, element);
  const double middle[3] = {0};
  const wh_mapped at = wh_map(&nodes, middle);
  wh_slabs slabs;
  wh_box box = {{0}, {0}, element, 0};
  for (int d = 0; d < 3; d++) {
    const double depth = wh_surface_normal(&at, d, slabs.normal[d]);
    if (!(depth > 1e-12 * sqrt(wh_dot3(at.tangent[d], at.tangent[d])) && depth < INFINITY)) box.item = -1;
  }
  wh_enclose(&nodes, &slabs, &box);
  mesh->slabs[element] = slabs;
  boxes[element] = box;
  WH_SEARCH_ROLLED
  for (int face = 0; face < 6; face++) faces[6 * (size_t)element + face] = wh_centre_of_face(&nodes, face);
}

#endif
