/* The top of the tree, whose leaves are the ranks and whose nodes are those that ranks share. Each rank
 * solves all of it for a run of the factors, so a solve has two exchanges however many ranks there are. */
#ifndef WH_SOLVE_DIRECT_CROWN_H
#define WH_SOLVE_DIRECT_CROWN_H

#include "gs/redistribution.h"
#include "solve/direct/modes.h"
#include "solve/direct/stages.h"

/* The same on every rank. */
typedef struct {
  wh_tree tree;
  int32_t *row; /* [node], from 1 */
  int32_t points;
} wh_crown_plan;

/* Collective. `copies` is as in wh_leaves, for all `nodes`. The host arrays belong to the pool. */
whorl_status wh_plan_crown(const wh_tree *own, int32_t nodes, const int32_t *copies, wh_pool *pool,
                           wh_crown_plan *out);

typedef struct {
  wh_amplitudes amplitudes;
  wh_stages stages;
  wh_redistribution *in, *out;
  int32_t first_sum;
} wh_crown;

/* What a rank's own tree hands on. */
typedef struct {
  const double *rest; /* see wh_factoring */
  int32_t first_sum;  /* the row of its root's first sum */
} wh_crown_leaf;

/* Collective. Start from a zeroed crown, and release it whether or not this fails. Its arrays belong to the
 * pool. */
whorl_status wh_crown_create(const wh_crown_plan *plan, const wh_modes *modes, whorl_type type,
                             wh_crown_leaf own, wh_pool *pool, wh_crown *crown);
void wh_crown_release(wh_crown *crown);

/* Collective. Takes the sums of this rank's root from its rows, and puts there the solution at those nodes.
 */
void wh_crown_solve(whorl_context *ctx, const wh_crown *crown, const wh_amplitudes *own);

#endif
