/* BoomerAMG, as the maker of a hierarchy and as a solver across ranks. */
#ifndef WH_SOLVE_COARSE_HYPRE_H
#define WH_SOLVE_COARSE_HYPRE_H

#include "solve/coarse/matrix.h"

enum { WH_MOST_LEVELS = 25 };

/* prolong[l] goes from level l + 1 to level l, and matrix[l + 1] is the Galerkin product. */
typedef struct {
  int levels;
  wh_sparse matrix[WH_MOST_LEVELS], prolong[WH_MOST_LEVELS];
} wh_hierarchy;

/* On this rank alone. Coarsens down to at most `bottom` rows, unless it stalls.
 * The copies belong to the pool. */
whorl_status wh_coarsen(const wh_sparse *matrix, int32_t bottom, wh_pool *pool, wh_hierarchy *out);

typedef struct wh_boomer wh_boomer;

/* All three are collective. `fixed` is by node, or NULL. The host vectors b and x hold the owned rows. */
whorl_status wh_boomer_create(whorl_context *ctx, const wh_coarse_matrix *matrix, const uint8_t *fixed,
                              wh_boomer **out);
void wh_boomer_destroy(wh_boomer *boomer); /* Accepts NULL. */
void wh_boomer_solve(wh_boomer *boomer, const float *b, float *x);

#endif
