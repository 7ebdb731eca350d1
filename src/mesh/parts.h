/* The 27 parts of an element, as mesh.h numbers them, and a little vector algebra. */
#ifndef WH_MESH_PARTS_H
#define WH_MESH_PARTS_H

#include <math.h>
#include <stdbool.h>

enum { WH_INTERIOR = 13 };

/* 0 if the part lies at the low end of this axis, 2 at the high end, and 1 if it runs along it. */
static inline int wh_part_place(int part, int axis) {
  return (axis == 0 ? part : axis == 1 ? part / 3 : part / 9) % 3;
}

static inline int wh_part_dimension(int part) {
  return (wh_part_place(part, 0) == 1) + (wh_part_place(part, 1) == 1) + (wh_part_place(part, 2) == 1);
}

static inline int wh_corner_part(int corner) {
  return 2 * (corner & 1) + 3 * (corner & 2) + 18 * (corner >> 2);
}

static inline int wh_face_part(int face) {
  return WH_INTERIOR + (face % 2 ? 1 : -1) * (face < 2 ? 1 : face < 4 ? 3 : 9);
}

/* Lists a part's 1, 2, 4 or 8 corners, its first open axis running fastest, and returns how many. */
static inline int wh_part_corners(int part, int *corner) {
  int count = 1;
  corner[0] = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int place = wh_part_place(part, axis);
    for (int c = 0; c < count && place > 0; c++) corner[place == 1 ? count + c : c] = corner[c] | 1 << axis;
    if (place == 1) count *= 2;
  }
  return count;
}

/* The first (0) or second (1) of the two axes that run along the faces across `axis`. */
static inline int wh_other_axis(int axis, int which) { return which + (which >= axis); }

/* Corner c, of 4, of a face, as a corner of the element. */
static inline int wh_face_corner(int face, int c) {
  const int axis = face / 2;
  return face % 2 << axis | (c & 1) << wh_other_axis(axis, 0) | (c >> 1) << wh_other_axis(axis, 1);
}

static inline double wh_dot(const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void wh_cross(const double *a, const double *b, double *product) {
  for (int d = 0; d < 3; d++) product[d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
}

/* To five digits. The axis has length 1. */
static inline bool wh_lies_along(const double *vector, const double *axis) {
  double across[3];
  wh_cross(vector, axis, across);
  return wh_dot(across, across) <= 1e-10 * wh_dot(vector, vector);
}

static inline double wh_distance(const double *a, const double *b) {
  const double step[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return sqrt(wh_dot(step, step));
}

/* The largest coordinate, in magnitude, of `count` points: what rounding errors scale with. */
static inline double wh_magnitude(int count, const double *points) {
  double largest = 0;
  for (int i = 0; i < 3 * count; i++) largest = fabs(points[i]) > largest ? fabs(points[i]) : largest;
  return largest;
}

/* The shortest of the three edges that meet at corner c of the eight in `corners`. */
static inline double wh_shortest_edge(const double *corners, int c) {
  double shortest = INFINITY;
  for (int bit = 1; bit < 8; bit *= 2) {
    const double length = wh_distance(&corners[3 * c], &corners[3 * (c ^ bit)]);
    shortest = length < shortest ? length : shortest;
  }
  return shortest;
}

#endif
