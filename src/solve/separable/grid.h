/* A mesh seen as a grid: the product of three rows of cells. */
#ifndef WH_SOLVE_DIRECT_GRID_H
#define WH_SOLVE_DIRECT_GRID_H

#include "kernels/direct.h"
#include "mesh/numbering.h"

typedef struct {
  int nq;
  bool periodic;
  int32_t cells, nodes;
  double *jacobian; /* [cell][nq]: dx/dr */
} wh_grid_axis;

typedef struct {
  wh_grid_axis axis[3];
  int32_t *node;  /* [z][y][x]: the place in a vector */
  bool *has_zone; /* [zone][side] */
} wh_box_grid;

/* For a mesh on one rank. The host arrays belong to the pool,
 * and out->node is NULL if the mesh is no grid. */
whorl_status wh_find_grid(const wh_mesh *mesh, const wh_numbering *numbering, wh_pool *pool,
                          wh_box_grid *out);

/* Whether two axes have the same matrices, to FP32 rounding. */
bool wh_same_axis(const wh_grid_axis *a, const wh_grid_axis *b);

/* Solves an axis's eigenproblem, given which of its two ends are fixed.
 * The device arrays belong to the pool. */
whorl_status wh_diagonalise_axis(const wh_grid_axis *axis, const bool fixed[2], wh_pool *pool,
                                 wh_fold_axis *out);

#endif
