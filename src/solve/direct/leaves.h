/* Eliminates the interior of each quadrilateral for all modes at once. With A_ii V = B_ii V L and V^T B_ii V
 * = I,
 *
 *   (A_ii + shift B_ii)^-1 = V (L + shift)^-1 V^T,
 *
 * and since B is diagonal, the coupling W = -A_oi V to the outer nodes does not depend on the shift. */
#ifndef WH_SOLVE_DIRECT_LEAVES_H
#define WH_SOLVE_DIRECT_LEAVES_H

#include "solve/direct/plane.h"
#include "solve/inverse.h"

/* Host arrays, with the same room for each leaf. */
typedef struct {
  const wh_plane *plane;
  size_t interior, most_outer;
  double *matrices;    /* [leaf]: V as [interior point][eigenvector], then W as [outer node][eigenvector] */
  double *eigenvalue;  /* [leaf][eigenvector] */
  double *stiffness;   /* [leaf]: A_oo */
  double *mass;        /* [leaf][outer node] */
  const double *shift; /* [factor] */
  int32_t tied_leaf;   /* whose first node is tied to zero by a spring, where the shift is zero; or -1 */
} wh_leaf_set;

static inline size_t wh_leaf_values(const wh_plane *plane) {
  return (size_t)plane->interior * (plane->interior + 4 * (plane->nq - 1));
}

/* Collective. Leaves the last two members for the caller. The arrays belong to the pool. If the problem has
 * a medium, its shift is part of A here.*/
whorl_status wh_condense_leaves(const wh_plane *plane, const wh_field_problem *problem, wh_pool *pool,
                                wh_leaf_set *out);

/* For a wh_leaf_set. */
wh_leaf_matrix wh_condensed_matrix;

#endif
