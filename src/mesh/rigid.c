#include "mesh/rigid.h"

#include "mesh/parts.h"
#include <lapacke.h>
#include <string.h>

wh_rigid wh_translation(const double shift[3]) {
  return (wh_rigid){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {shift[0], shift[1], shift[2]}};
}

static double without_rounding(double value) { return fabs(value) < 1e-15 ? 0 : value; }

wh_rigid wh_rotation(const double axis[3], double angle) {
  const double cosine = without_rounding(cos(angle)), sine = without_rounding(sin(angle));
  wh_rigid motion = {0};
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++)
      motion.matrix[i][j] = axis[i] * axis[j] + cosine * ((i == j) - axis[i] * axis[j]);
    motion.matrix[i][(i + 1) % 3] -= sine * axis[(i + 2) % 3];
    motion.matrix[i][(i + 2) % 3] += sine * axis[(i + 1) % 3];
  }
  return motion;
}

void wh_rotate_vector(const wh_rigid *motion, double vector[3]) {
  const double old[3] = {vector[0], vector[1], vector[2]};
  for (int d = 0; d < 3; d++) vector[d] = wh_dot(motion->matrix[d], old);
}

void wh_move_point(const wh_rigid *motion, double point[3]) {
  wh_rotate_vector(motion, point);
  for (int d = 0; d < 3; d++) point[d] += motion->shift[d];
}

wh_rigid wh_rigid_inverse(const wh_rigid *motion) {
  wh_rigid back;
  for (int n = 0; n < 9; n++) back.matrix[n / 3][n % 3] = motion->matrix[n % 3][n / 3];
  for (int d = 0; d < 3; d++) back.shift[d] = -wh_dot(back.matrix[d], motion->shift);
  return back;
}

/* The skew part gives the axis of a small rotation, and the symmetric part that of a large one. */
double wh_rigid_angle(const wh_rigid *motion, double axis[3]) {
  const double(*m)[3] = motion->matrix, cosine = (m[0][0] + m[1][1] + m[2][2] - 1) / 2;
  const double skew[3] = {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]};
  int largest = 2;
  for (int d = 0; d < 2; d++)
    if (cosine > 0 ? fabs(skew[d]) > fabs(skew[largest]) : m[d][d] > m[largest][largest]) largest = d;
  for (int d = 0; d < 3; d++)
    axis[d] = cosine > 0 ? skew[d] : (m[d][largest] + m[largest][d]) / 2 - (d == largest) * cosine;
  const double length = copysign(sqrt(wh_dot(axis, axis)), axis[largest]);
  for (int d = 0; d < 3; d++) axis[d] = length != 0 ? axis[d] / length : d == 2;
  return atan2(wh_dot(skew, axis) / 2, cosine);
}

/* Where that too is alike, as for a half turn of a single face, the axis nearest to z wins. */
double wh_rigid_score(const wh_rigid *motion) {
  double axis[3];
  const double angle = fabs(wh_rigid_angle(motion, axis)), pitch = wh_dot(axis, motion->shift);
  const bool screws = pitch * pitch > 1e-6 * wh_dot(motion->shift, motion->shift);
  return angle + (angle > 1e-2) * (2e-3 * screws + 1e-3 * (1 - fabs(axis[2])));
}

void wh_add_point_pair(wh_point_pairs *pairs, const double from[3], const double to[3]) {
  pairs->sum.count++;
  for (int i = 0; i < 3; i++) {
    pairs->sum.point[0][i] += from[i] - pairs->origin[0][i];
    pairs->sum.point[1][i] += to[i] - pairs->origin[1][i];
    for (int j = 0; j < 3; j++)
      pairs->sum.product[i][j] += (from[i] - pairs->origin[0][i]) * (to[j] - pairs->origin[1][j]);
  }
}

void wh_fit_shift(const wh_point_pairs *pairs, wh_rigid *motion) {
  double mean[2][3];
  for (int n = 0; n < 6; n++)
    mean[n / 3][n % 3] = pairs->origin[n / 3][n % 3] + pairs->sum.point[n / 3][n % 3] / pairs->sum.count;
  for (int d = 0; d < 3; d++) motion->shift[d] = mean[1][d] - wh_dot(motion->matrix[d], mean[0]);
}

/* Its quaternion is the leading eigenvector of a matrix of the covariances (Horn, J. Opt. Soc. Am. A 4,
 * 1987).
 */
static wh_rigid best_rotation(double s[3][3]) {
  const double trace = s[0][0] + s[1][1] + s[2][2];
  double n[4][4] = {{trace}}, values[4], work[16];
  for (int i = 0; i < 3; i++) {
    n[0][1 + i] = n[1 + i][0] = s[(i + 1) % 3][(i + 2) % 3] - s[(i + 2) % 3][(i + 1) % 3];
    for (int j = 0; j < 3; j++) n[1 + i][1 + j] = s[i][j] + s[j][i] - (i == j) * trace;
  }
  LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', 4, (double *)n, 4, values, work, 16);
  double *axis = n[3] + 1;
  const double sine = sqrt(wh_dot(axis, axis));
  for (int d = 0; d < 3; d++) axis[d] = sine > 0 ? axis[d] / sine : d == 2;
  return wh_rotation(axis, 2 * atan2(sine, n[3][0]));
}

wh_rigid wh_fit_rigid(const wh_point_pairs *pairs, int dimension) {
  double s[3][3];
  for (int n = 0; n < 9; n++)
    s[n / 3][n % 3] = pairs->sum.product[n / 3][n % 3] -
                      pairs->sum.point[0][n / 3] * pairs->sum.point[1][n % 3] / pairs->sum.count;
  wh_rigid motion = dimension == 3
                        ? best_rotation(s)
                        : wh_rotation((double[3]){0, 0, 1}, atan2(s[0][1] - s[1][0], s[0][0] + s[1][1]));
  wh_fit_shift(pairs, &motion);
  return motion;
}

wh_quad wh_face_quad(const wh_element *element, int face, int dimension) {
  static const int round[2][4] = {{1, 0, 2, 3}, {0, 1, 3, 2}};
  const int *order = round[face % 2 != (face / 2 == 1)];
  wh_quad quad = {0};
  for (int c = 0; c < 4; c++) {
    const int corner = wh_face_corner(face, order[c]) & (dimension == 2 ? 3 : 7);
    memcpy(quad.corner[c], element->corner[corner], dimension * sizeof(double));
    for (int d = 0; d < 3; d++) quad.centre[d] += quad.corner[c][d] / 4;
  }
  return quad;
}

void wh_add_quad_pair(wh_point_pairs *pairs, const wh_quad *from, const wh_quad *to, int k) {
  for (int c = 0; c < 4; c++) wh_add_point_pair(pairs, from->corner[c], to->corner[(k + 4 - c) % 4]);
}

double wh_quad_miss(const wh_rigid *motion, const wh_quad *from, const wh_quad *to, int k) {
  double largest = 0;
  for (int c = 0; c < 4; c++) {
    double moved[3] = {from->corner[c][0], from->corner[c][1], from->corner[c][2]};
    wh_move_point(motion, moved);
    largest = fmax(largest, wh_distance(moved, to->corner[(k + 4 - c) % 4]));
  }
  return largest;
}
