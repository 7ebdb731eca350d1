/* The plane of a product mesh at one order.
 *
 * The *skeleton* is made of the free nodes on the sides of the quadrilaterals, and has the same numbers on
 * all ranks. A rank's columns are the leaves of its tree. */
#ifndef WH_SOLVE_DIRECT_PLANE_H
#define WH_SOLVE_DIRECT_PLANE_H

#include "mesh/product/product.h"
#include "solve/direct/tree.h"

typedef struct {
  const wh_mesh *mesh;
  int nq, interior;    /* nodes along a quadrilateral, and within it */
  int32_t nodes;       /* of the skeleton, with numbers to spare */
  int32_t (*first)[9]; /* [column][part]: its first node */
  int32_t *copies;     /* [node]: in all columns; 0 if it is fixed */
  bool has_fixed_side;
  /* This rank's. */
  int32_t leaves;
  int32_t *column; /* [leaf] */
  int32_t *leaf;   /* [column] */
  wh_tree tree;
  /* The rows of solve/direct/kernels.h that hold points: first the root's outer nodes, which other ranks have
   * too.
   */
  int32_t points;
  int32_t *row;          /* [node], or 0 */
  int32_t *interior_row; /* [leaf]: the first of them */
} wh_plane;

/* Collective. WHORL_ERR_UNSUPPORTED if a side is fixed in some layers alone. The arrays belong to the pool.
 */
whorl_status wh_plane_create(const wh_mesh *mesh, int nq, const uint8_t *fixed_faces, wh_pool *pool,
                             wh_plane *out);

/* The number among the interior points of point p, of a quadrilateral's nq^2; or -1. */
static inline int wh_interior_point(int nq, int p) {
  const int i = p % nq, j = p / nq;
  return i % (nq - 1) && j % (nq - 1) ? i - 1 + (j - 1) * (nq - 2) : -1;
}

/* For any other point: its node, or -1 if that is fixed. */
int32_t wh_skeleton_node(const wh_plane *plane, int32_t column, int p);

/* The row of any point of a leaf, or 0 if it is fixed. */
int32_t wh_plane_row(const wh_plane *plane, int32_t leaf, int p);

#endif
