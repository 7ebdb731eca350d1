/* The restricted additive Schwarz method on one multigrid level. */
#ifndef WH_SOLVE_MULTIGRID_SCHWARZ_H
#define WH_SOLVE_MULTIGRID_SCHWARZ_H

#include "sem/space.h"
#include "solve/multigrid/schwarz.elements.h"

typedef struct {
  const wh_space *space;
  wh_schwarz_args args;
  int32_t ghosts;
  const int32_t *ghost_source;
  whorl_gs *ghost_plan;
} wh_schwarz;

/* Collective. The solution is zero on the zones whose value in `fixed` is not.
 * The arrays belong to the pool. */
whorl_status wh_schwarz_create(wh_pool *pool, const wh_space *space, const double *fixed,
                               wh_schwarz *schwarz);
void wh_schwarz_release(wh_schwarz *schwarz); /* Collective. */

/* A vector with the room for ghosts that wh_schwarz_apply needs. */
float *wh_schwarz_vector(const wh_schwarz *schwarz, wh_pool *pool, const char *name);

/* Collective. Leaves the local solutions for r in space->split; the smoother is their mean at each node. */
void wh_schwarz_apply(const wh_schwarz *schwarz, float *r);

#endif
