#ifndef WH_SOLVE_DIRECT_ELIMINATE_H
#define WH_SOLVE_DIRECT_ELIMINATE_H

#include <stdbool.h>

enum { WH_PIVOT_BLOCK = 128 };

/* `matrix` holds the lower triangle of K, column by column, with the inner nodes first. Puts [K_ii^-1; -K_oi
 * K_ii^-1] into their columns, and the lower triangle of K_oo - K_oi K_ii^-1 K_io after them. `work` has room
 * for WH_PIVOT_BLOCK columns. The number of threads changes no bit. Returns false unless K_ii is positive
 * definite. */
bool wh_eliminate(int inner, int outer, double *matrix, double *work, int threads);

#endif
