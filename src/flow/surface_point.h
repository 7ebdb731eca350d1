/* The faces of a zone, as sweeps see them. */
#ifndef WH_FLOW_SURFACE_POINT_H
#define WH_FLOW_SURFACE_POINT_H

#include "backend/sweep.h"

/* A point of a face on the boundary. */
typedef struct {
  int32_t element;
  uint8_t index[3];
  double area[3], position[3], inverse[3][3]; /* n dA, x, and dr_a/dx */
  double curvature;                           /* round an axis, one over the radius */
  const double *frame;                        /* on a rotated seam; or NULL */
} wh_surface_point;

typedef struct {
  const wh_surface_point *points; /* by element, face and point */
  int32_t count;
  int nq;
  size_t stride;
  const wh_part *read, *read_vector;
  const double *derivative;
} wh_surface;

#ifdef WH_BITS

WH_BODY int32_t wh_node_of_point(const wh_surface *s, const wh_surface_point *point) {
  const uint8_t *at = point->index;
  return wh_node_at(s->read + 27 * (size_t)point->element, s->nq, at[0], at[1], at[2]);
}

/* Adds scale times the gradient of each component, in the element's frame. A vector needs its ghosts. */
WH_BODY void wh_add_gradient(const wh_surface *s, const wh_surface_point *point, const wh_real *field,
                             int components, double scale, double (*gradient)[3]) {
  const wh_part *parts = (components == 3 ? s->read_vector : s->read) + 27 * (size_t)point->element;
  for (int axis = 0; axis < 3; axis++)
    for (int m = 0; m < s->nq; m++) {
      const int32_t node = wh_node_at(parts, s->nq, axis == 0 ? m : point->index[0],
                                      axis == 1 ? m : point->index[1], axis == 2 ? m : point->index[2]);
      const double d = scale * s->derivative[point->index[axis] * s->nq + m];
      for (int c = 0; c < components; c++)
        for (int x = 0; x < 3; x++)
          gradient[c][x] += d * field[c * s->stride + node] * point->inverse[axis][x];
    }
}

#endif

#endif
