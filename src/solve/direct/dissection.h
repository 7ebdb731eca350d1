/* Nested dissection of cells, as a formula in postfix order: a cell's number stands for itself, and WH_JOIN
 * for the union of the two groups before it. */
#ifndef WH_SOLVE_DIRECT_DISSECTION_H
#define WH_SOLVE_DIRECT_DISSECTION_H

#include "device/pool.h"

enum { WH_JOIN = -1 };

typedef struct {
  int32_t count;
  int sides;                /* at most 6 */
  const int32_t *neighbour; /* [cell][side], or -1 */
} wh_cells;

/* On this rank alone. Reorders `count` of the cells as they appear in the formula, which has 2 count - 1
 * terms. */
whorl_status wh_dissect(whorl_context *ctx, const wh_cells *all, int32_t count, int32_t *cell,
                        int32_t *formula);

#endif
