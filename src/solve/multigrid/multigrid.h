/* One V-cycle of p-multigrid in FP32, as a preconditioner for the Laplacian. */
#ifndef WH_SOLVE_MULTIGRID_MULTIGRID_H
#define WH_SOLVE_MULTIGRID_MULTIGRID_H

#include "solve/cg.h"

typedef struct wh_multigrid wh_multigrid;

/* Nodes along an element on the next level: the orders go 15, 7, 3, 1 or 9, 5, 3, 1.
 * cmake/kernels.cmake repeats this rule. */
static inline int wh_next_level_size(int nq) { return (nq + 3) / 4 * 2; }

/* Collective. Borrows the space. The solution is zero on the zones whose value in `fixed` is not. */
whorl_status wh_multigrid_create(const wh_space *space, const double *fixed, wh_multigrid **out);
void wh_multigrid_destroy(wh_multigrid *multigrid); /* Collective. Accepts NULL. */

wh_preconditioner wh_multigrid_preconditioner(wh_multigrid *multigrid);

#endif
