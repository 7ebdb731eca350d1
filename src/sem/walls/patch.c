#include "sem/walls/patch.h"

#include "base/polynomial.h"
#include "mesh/parts.h"
#include "sem/walls/frame.h"
#include <float.h>
#include <string.h>

enum { SQUARE = WH_MAX_NQ * WH_MAX_NQ, MOST_CUTS = 16, MOST_STEPS = 60 };

static const double most_turn = 0.25; /* of a tangent along a piece, in radians */
static const double last_step = 1e-5; /* its cube is lost in rounding */

/* The first n polynomials at x, each with two derivatives. */
static inline void chebyshev(int n, double x, double (*t)[3]) {
  t[0][0] = t[1][1] = 1;
  t[1][0] = x;
  t[0][1] = t[0][2] = t[1][2] = 0;
  for (int k = 2; k < n; k++) {
    t[k][0] = 2 * x * t[k - 1][0] - t[k - 2][0];
    t[k][1] = 2 * x * t[k - 1][1] + (2 * t[k - 1][0] - t[k - 2][1]);
    t[k][2] = 2 * x * t[k - 1][2] + (4 * t[k - 1][1] - t[k - 2][2]);
  }
}

static double root(int n, int i) { return cos(M_PI * (i + 0.5) / n); }

/* From the values of n functions at the n roots, as [root][function], to [coefficient][function]. */
static void expand(int n, const double *values, double *matrix) {
  memset(matrix, 0, sizeof *matrix * n * n);
  for (int i = 0; i < n; i++) {
    double t[WH_MAX_NQ][3];
    chebyshev(n, root(n, i), t);
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) matrix[k * n + j] += (k ? 2.0 : 1.0) / n * t[k][0] * values[i * n + j];
  }
}

void wh_patch_matrix(int n, const double *node, double *matrix) {
  double roots[WH_MAX_NQ] = {0}, values[SQUARE];
  for (int i = 0; i < n; i++) roots[i] = root(n, i);
  wh_interpolation_matrix(n, roots, n, node, values);
  expand(n, values, matrix);
}

/* From the coefficients on [-1, 1] to those on a part of it. */
static void narrowing_matrix(int n, double low, double high, double *matrix) {
  double values[SQUARE], t[WH_MAX_NQ][3];
  for (int i = 0; i < n; i++) {
    chebyshev(n, (low + high + (high - low) * root(n, i)) / 2, t);
    for (int j = 0; j < n; j++) values[i * n + j] = t[j][0];
  }
  expand(n, values, matrix);
}

/* Applies a matrix along each of a and b. `out` may be `in`. */
static void transform(int na, int nb, const double *along_a, const double *along_b, const double *in,
                      double *out) {
  double half[3 * SQUARE];
  memset(half, 0, sizeof *half * 3 * na * nb);
  for (int j = 0; j < nb; j++)
    for (int m = 0; m < nb; m++)
      for (int i = 0; i < 3 * na; i++) half[3 * na * j + i] += along_b[j * nb + m] * in[3 * na * m + i];
  memset(out, 0, sizeof *out * 3 * na * nb);
  for (int j = 0; j < nb; j++)
    for (int i = 0; i < na; i++)
      for (int m = 0; m < na; m++)
        for (int d = 0; d < 3; d++)
          out[3 * (na * j + i) + d] += along_a[i * na + m] * half[3 * (na * j + m) + d];
}

static void place_foot(const wh_patch *patch, double a, double b, wh_foot *foot) {
  const int na = patch->terms[0], nb = patch->terms[1];
  double ta[WH_MAX_NQ][3], tb[WH_MAX_NQ][3];
  chebyshev(na, a, ta);
  chebyshev(nb, b, tb);
  wh_foot it = {.at = {a, b}};
  /* The small terms come first. */
  for (int j = nb - 1; j >= 0; j--) {
    double line[3][3] = {{0}};
    for (int i = na - 1; i >= 0; i--) {
      const double *value = patch->value + 3 * (na * j + i);
      WH_SEARCH_UNROLLED
      for (int k = 0; k < 3; k++) {
        WH_SEARCH_UNROLLED
        for (int d = 0; d < 3; d++) line[k][d] += ta[i][k] * value[d];
      }
    }
    WH_SEARCH_UNROLLED
    for (int d = 0; d < 3; d++) {
      it.x[d] += tb[j][0] * line[0][d];
      it.slope[0][d] += tb[j][0] * line[1][d];
      it.slope[1][d] += tb[j][1] * line[0][d];
      it.bend[0][d] += tb[j][0] * line[2][d];
      it.bend[1][d] += tb[j][1] * line[1][d];
      it.bend[2][d] += tb[j][2] * line[0][d];
    }
  }
  *foot = it;
}

/* By how far the tangent along this axis turns, on the worst of three lines. */
static int cuts_along(const wh_patch *patch, int axis) {
  const int samples = 2 * patch->terms[axis];
  if (patch->terms[axis] < 3) return 1;
  double most = 0;
  for (int line = -1; line <= (patch->terms[!axis] > 1 ? 1 : -1); line++) {
    double turn = 0, cross[3];
    wh_foot foot, before;
    for (int i = 0; i <= samples; i++, before = foot) {
      const double along = 2.0 * i / samples - 1;
      place_foot(patch, axis ? line : along, axis ? along : line, &foot);
      if (i == 0) continue;
      wh_cross(before.slope[axis], foot.slope[axis], cross);
      turn += atan2(sqrt(wh_dot(cross, cross)), wh_dot(before.slope[axis], foot.slope[axis]));
    }
    most = wh_larger(most, turn);
  }
  return (int)wh_smaller(1 + most / most_turn, MOST_CUTS);
}

wh_patch wh_fit_patch(int n, int rows, const double *matrix, double *nodes) {
  const double noise = 2 * DBL_EPSILON * wh_magnitude(n * rows, nodes), one = 1;
  const double origin[3] = {nodes[0], nodes[1], nodes[2]};
  for (int i = 0; i < 3 * n * rows; i++) nodes[i] -= origin[i % 3];
  transform(n, rows, matrix, rows > 1 ? matrix : &one, nodes, nodes);
  for (int d = 0; d < 3; d++) nodes[d] += origin[d];
  wh_patch patch = {.terms = {2, rows > 1 ? 2 : 1}, .value = nodes};
  for (int p = 0; p < n * rows; p++) {
    if (wh_magnitude(1, nodes + 3 * p) <= noise) continue;
    if (p % n >= patch.terms[0]) patch.terms[0] = p % n + 1;
    if (p / n >= patch.terms[1]) patch.terms[1] = p / n + 1;
  }
  for (int j = 1; j < patch.terms[1]; j++)
    memmove(nodes + 3 * patch.terms[0] * j, nodes + 3 * n * j, sizeof *nodes * 3 * patch.terms[0]);
  for (int axis = 0; axis < 2; axis++) patch.cuts[axis] = cuts_along(&patch, axis);
  return patch;
}

/* No polynomial exceeds 1, so this bounds how far the patch strays from its mean along a direction. */
static double spread(int terms, const double *value, const double direction[3]) {
  double sum = 0;
  for (int p = 1; p < terms; p++) sum += fabs(wh_dot(value + 3 * p, direction));
  return sum;
}

wh_piece wh_cut_piece(const wh_patch *patch, int index, wh_box *box) {
  static const double unit[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const int na = patch->terms[0], nb = patch->terms[1];
  const int place[2] = {index % patch->cuts[0], index / patch->cuts[0]};
  wh_piece piece = {.patch = patch};
  double matrix[2][SQUARE], value[3 * SQUARE];
  for (int k = 0; k < 2; k++) {
    if (patch->terms[k] > 1) {
      piece.low[k] = 2.0 * place[k] / patch->cuts[k] - 1;
      piece.high[k] = 2.0 * (place[k] + 1) / patch->cuts[k] - 1;
    }
    narrowing_matrix(patch->terms[k], piece.low[k], piece.high[k], matrix[k]);
  }
  transform(na, nb, matrix[0], matrix[1], patch->value, value);
  const double *along = value + 3, *across = nb > 1 ? value + 3 * na : unit[2];
  const bool is_wide = nb > 1 && wh_dot(across, across) > wh_dot(along, along);
  wh_frame(is_wide ? across : along, is_wide ? along : across, piece.axis);
  for (int k = 0; k < 3; k++) {
    const double half = spread(na * nb, value, unit[k]);
    box->low[k] = value[k] - half;
    box->high[k] = value[k] + half;
    piece.middle[k] = wh_dot(value, piece.axis[k]);
    piece.half[k] = spread(na * nb, value, piece.axis[k]);
  }
  return piece;
}

static double clamp(double x, double low, double high) { return wh_smaller(wh_larger(x, low), high); }

void wh_middle_foot(const wh_piece *piece, wh_foot *foot) {
  place_foot(piece->patch, (piece->low[0] + piece->high[0]) / 2, (piece->low[1] + piece->high[1]) / 2, foot);
}

/* Half the square of the distance near a foot, less that at the foot. */
typedef struct {
  double slope[2], bend[2], twist;
} quadratic;

static double value_of(const quadratic *q, const double s[2]) {
  return s[0] * (q->slope[0] + q->bend[0] * s[0] / 2 + q->twist * s[1]) +
         s[1] * (q->slope[1] + q->bend[1] * s[1] / 2);
}

/* Finds its least value in a rectangle, and returns whether it is convex. */
static bool minimise(const quadratic *q, const double low[2], const double high[2], double step[2]) {
  const double determinant = q->bend[0] * q->bend[1] - q->twist * q->twist;
  const bool is_line = low[1] == high[1], is_convex = q->bend[0] > 0 && (is_line || determinant > 0);
  if (is_convex && !is_line) {
    step[0] = (q->twist * q->slope[1] - q->bend[1] * q->slope[0]) / determinant;
    step[1] = (q->twist * q->slope[0] - q->bend[0] * q->slope[1]) / determinant;
    if (step[0] >= low[0] && step[0] <= high[0] && step[1] >= low[1] && step[1] <= high[1]) return true;
  }
  double least = 0;
  step[0] = step[1] = 0;
  for (int side = 0; side < (is_line ? 1 : 4); side++) {
    const int k = side / 2;
    double s[2];
    s[!k] = side % 2 ? high[!k] : low[!k];
    const double slope = q->slope[k] + q->twist * s[!k];
    if (q->bend[k] > 0)
      s[k] = clamp(-slope / q->bend[k], low[k], high[k]);
    else
      s[k] = slope + q->bend[k] * (low[k] + high[k]) / 2 > 0 ? low[k] : high[k];
    const double value = value_of(q, s);
    if (value < least) least = value, step[0] = s[0], step[1] = s[1];
  }
  return is_convex;
}

static double gap_to(const wh_foot *foot, const double point[3], double gap[3]) {
  for (int d = 0; d < 3; d++) gap[d] = foot->x[d] - point[d];
  return wh_dot(gap, gap);
}

/* Newton's method in a trust region. Clears *is_sure if the distance is not convex on the way. */
static double descend(const wh_piece *piece, const double point[3], double known, wh_foot *foot,
                      bool *is_sure) {
  double gap[3], squared = gap_to(foot, point, gap), trust = 2;
  for (int n = 0; n < MOST_STEPS; n++) {
    quadratic q = {.twist = wh_dot(foot->slope[0], foot->slope[1]) + wh_dot(gap, foot->bend[1])};
    double low[2], high[2], s[2], next_gap[3];
    for (int k = 0; k < 2; k++) {
      q.slope[k] = wh_dot(gap, foot->slope[k]);
      q.bend[k] = wh_dot(foot->slope[k], foot->slope[k]) + wh_dot(gap, foot->bend[2 * k]);
      low[k] = wh_larger(piece->low[k] - foot->at[k], -trust);
      high[k] = wh_smaller(piece->high[k] - foot->at[k], trust);
    }
    *is_sure &= minimise(&q, low, high, s);
    const double length = wh_larger(fabs(s[0]), fabs(s[1]));
    if (length < last_step) {
      for (int d = 0; d < 3; d++)
        gap[d] += s[0] * (foot->slope[0][d] + s[0] / 2 * foot->bend[0][d] + s[1] * foot->bend[1][d]) +
                  s[1] * (foot->slope[1][d] + s[1] / 2 * foot->bend[2][d]);
      return wh_smaller(squared, wh_dot(gap, gap));
    }
    const double gain = -2 * value_of(&q, s);
    if (gain < DBL_EPSILON * squared) break;
    /* Over a short step the quadratic is far better than this margin. */
    if (*is_sure && length < wh_smaller(0.2, trust) && squared - 4 * gain > known) break;
    wh_foot next;
    place_foot(piece->patch, foot->at[0] + s[0], foot->at[1] + s[1], &next);
    if (gap_to(&next, point, next_gap) < squared) {
      *foot = next;
      squared = gap_to(foot, point, gap);
    } else {
      trust = length / 3;
    }
  }
  return squared;
}

double wh_piece_distance_squared(const wh_piece *piece, const double point[3], double known, wh_foot *foot) {
  bool is_sure = true;
  double least = descend(piece, point, known, foot, &is_sure);
  if (is_sure) return least;
  /* Beyond a centre of curvature there may be several minima. */
  for (int c = 0; c < (piece->patch->terms[1] > 1 ? 4 : 2); c++) {
    wh_foot other;
    place_foot(piece->patch, (c % 2 ? piece->high : piece->low)[0], (c / 2 ? piece->high : piece->low)[1],
               &other);
    const double squared = descend(piece, point, known, &other, &is_sure);
    if (squared < least) least = squared, *foot = other;
  }
  return least;
}
