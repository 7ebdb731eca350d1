/* A face as a polynomial in a and b on [-1, 1], and the point of it that is closest to another. */
#ifndef WH_SEM_WALLS_PATCH_H
#define WH_SEM_WALLS_PATCH_H

#include "sem/points/box_walk.h"

typedef struct {
  int terms[2];        /* along a and b; the line of a plane has one along b */
  int cuts[2];         /* into so many pieces, each of which is nearly flat */
  const double *value; /* [b][a][3]: Chebyshev coefficients */
} wh_patch;

typedef struct {
  const wh_patch *patch;
  double low[2], high[2];                /* of a and b */
  double axis[3][3], middle[3], half[3]; /* a box round it, which lies along it */
} wh_piece;

/* A point of a patch, with its derivatives. */
typedef struct {
  double at[2], x[3], slope[2][3], bend[3][3]; /* the last by aa, ab and bb */
} wh_foot;

/* matrix[k][i] is what the value at node i adds to coefficient k. */
void wh_patch_matrix(int n, const double *node, double *matrix);

/* Overwrites the positions [rows][n][3] of a face's nodes, which the patch then borrows. rows is n or 1. */
wh_patch wh_fit_patch(int n, int rows, const double *matrix, double *nodes);

/* Also sets the corners of `box` round the piece. */
wh_piece wh_cut_piece(const wh_patch *patch, int index, wh_box *box);

/* Where to start on a piece, if nothing better is known. */
void wh_middle_foot(const wh_piece *piece, wh_foot *foot);

/* The square of the distance to the piece, or any larger one if both exceed the square `known`. Moves the
 * foot from any point of the piece towards the closest. */
double wh_piece_distance_squared(const wh_piece *piece, const double point[3], double known, wh_foot *foot);

/* No more than that. */
static inline double wh_piece_bound(const wh_piece *piece, const double point[3]) {
  double sum = 0;
  for (int k = 0; k < 3; k++) {
    const double *axis = piece->axis[k];
    const double along = axis[0] * point[0] + axis[1] * point[1] + axis[2] * point[2] - piece->middle[k];
    const double gap = wh_larger(fabs(along) - piece->half[k], 0);
    sum += gap * gap;
  }
  return sum;
}

#endif
