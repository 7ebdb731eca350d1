/* A box seen as a grid: the product of three lines. */
#ifndef WH_SOLVE_SEPARABLE_GRID_H
#define WH_SOLVE_SEPARABLE_GRID_H

#include "mesh/numbering.h"
#include "solve/separable/kernels.h"
#include "solve/separable/line.h"

typedef struct {
  int along[3]; /* the product's layerings, in the order of the coordinates that they follow best */
  wh_line axis[3];
  int32_t *node; /* [z][y][x]: the place in a vector */
} wh_box_grid;

/* Whether the mesh is a box on one rank, which the FP32 solver can take at this order. */
bool wh_suits_box_solver(const wh_mesh *mesh, int nq);

/* For such a mesh. The host arrays belong to the pool. */
whorl_status wh_make_grid(const wh_mesh *mesh, const wh_numbering *numbering, wh_pool *pool,
                          wh_box_grid *out);

/* Whether two axes have the same matrices, to FP32 rounding. */
bool wh_same_axis(const wh_line *a, const wh_line *b);

/* Solves an axis's eigenproblem, given which of its two ends are fixed.
 * The device arrays belong to the pool. */
whorl_status wh_diagonalise_axis(const wh_line *axis, const bool fixed[2], wh_pool *pool, wh_fold_axis *out);

#endif
