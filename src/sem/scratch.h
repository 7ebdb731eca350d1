/* FP64 vectors that are wanted only for a while. They come from a stack of a fixed size, so a step allocates
 * nothing. What they hold when borrowed is undefined; builds with assertions make it NaN. */
#ifndef WH_SEM_SCRATCH_H
#define WH_SEM_SCRATCH_H

#include "sem/space.h"

/* Room for so many fields at once. It belongs to the pool, whose status says whether that worked. */
void wh_reserve_scratch(const wh_space *space, wh_pool *pool, int fields);

double *wh_borrow(const wh_space *space, int fields);
void wh_return(const wh_space *space, int fields, double *vector); /* in the reverse order */

#endif
