/* Motions that keep shapes, and the one that best takes some points to others. */
#ifndef WH_MESH_RIGID_H
#define WH_MESH_RIGID_H

#include "mesh/mesh.h"

/* Takes x to matrix x + shift. */
typedef struct {
  double matrix[3][3], shift[3];
} wh_rigid;

wh_rigid wh_translation(const double shift[3]);
wh_rigid wh_rotation(const double axis[3], double angle);
wh_rigid wh_rigid_inverse(const wh_rigid *motion);
void wh_move_point(const wh_rigid *motion, double point[3]);
void wh_rotate_vector(const wh_rigid *motion, double vector[3]);

/* Returns the angle, from -pi to pi, about an axis whose largest component is positive. */
double wh_rigid_angle(const wh_rigid *motion, double axis[3]);

/* Of two motions that fit alike, the one that scores less is meant: it turns least, and then screws least. */
double wh_rigid_score(const wh_rigid *motion);

/* Sums over pairs of points, which count from `origin`. Ranks may add up all that follows that. */
typedef struct {
  double origin[2][3];
  struct {
    double count, point[2][3], product[3][3];
  } sum;
} wh_point_pairs;

void wh_add_point_pair(wh_point_pairs *pairs, const double from[3], const double to[3]);

/* Sets the shift, so that the motion takes the mean of the first points to that of the second. */
void wh_fit_shift(const wh_point_pairs *pairs, wh_rigid *motion);

/* By least squares. In 2D it turns about z. */
wh_rigid wh_fit_rigid(const wh_point_pairs *pairs, int dimension);

/* The corners of a face, counter-clockwise from outside. So corner c of a face falls on corner (k - c) mod 4
 * of its periodic partner, for one k. */
typedef struct {
  double corner[4][3], centre[3];
} wh_quad;

/* In 2D all z are 0, and the first two corners are the ends of the side. */
wh_quad wh_face_quad(const wh_element *element, int face, int dimension);

/* Whether faces can meet with this k. */
static inline bool wh_may_meet(int k, int dimension) { return dimension == 3 || k == 1; }

void wh_add_quad_pair(wh_point_pairs *pairs, const wh_quad *from, const wh_quad *to, int k);

/* The largest distance between their corners after the motion. */
double wh_quad_miss(const wh_rigid *motion, const wh_quad *from, const wh_quad *to, int k);

#endif
