/* Values at the points of each element's faces, and their sums over the two sides of a face. A sum over
 * shared nodes would mix the faces that meet at an edge.
 *
 * A field is [element][face][point], by the axes that element kernels see. A plane has four faces, of nq
 * points. */
#ifndef WH_SEM_SIDES_H
#define WH_SEM_SIDES_H

#include "sem/space.h"

typedef struct {
  whorl_gs *plan;
  int faces, points;    /* of an element, and of a face */
  size_t count, stride; /* of a field, and between fields */
} wh_sides;

/* Collective. Release it whether or not this fails. */
whorl_status wh_sides_create(const wh_space *space, wh_sides *sides);
void wh_sides_release(wh_sides *sides); /* Collective. Accepts a zeroed one. */

/* Point n of an element, by its own axes: returns its face, and sets the indices of its node. */
int wh_side_point(const wh_space *space, const wh_sides *sides, int32_t element, int n, int index[3]);

/* Collective. Gives both sides of each inner face the sum of their values: of a scalar, or of a vector's
 * three components. */
void wh_sides_add(const wh_space *space, const wh_sides *sides, int fields, void *values);

#endif
