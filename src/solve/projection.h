/* A first guess for a series of solves with the Laplacian: the best combination, in the energy norm, of the
 * last few solutions (Fischer, Comput. Methods Appl. Mech. Engrg. 163, 1998).
 *
 * The solutions are kept as they are, not made orthogonal. Their products x_i . A x_j are kept too, and the
 * small system is solved on the host. So each is read twice a solve, and the oldest can be dropped alone. */
#ifndef WH_SOLVE_PROJECTION_H
#define WH_SOLVE_PROJECTION_H

#include "sem/vector.h"

typedef struct {
  const wh_space *space;
  int size, count;
  wh_real *x[WH_MAX_DOTS];               /* newest first */
  double gram[WH_MAX_DOTS][WH_MAX_DOTS]; /* [i][j] for j <= i; column 0 is filled by the next guess */
  wh_real *image;                        /* A x[0] */
} wh_projection;

/* Room for `size` solutions, at most WH_MAX_DOTS.
 * The pool's status says whether that worked. */
void wh_projection_create(wh_pool *pool, const wh_space *space, int size, wh_projection *projection);

/* Collective. Sets x[0] to the guess for A x = r, which is zero if `is_zero` says so. The caller must then
 * turn x[0] into the solution and set `image`. */
whorl_status wh_projection_guess(wh_projection *projection, const wh_real *r, bool *is_zero);

#endif
