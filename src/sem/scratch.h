/* Vectors that are wanted only for a while. They come from a stack of a fixed size, so a step allocates
 * nothing. What they hold when borrowed is undefined; builds with assertions make it NaN. */
#ifndef WH_SEM_SCRATCH_H
#define WH_SEM_SCRATCH_H

#include "sem/space.h"

/* Room for so many fields at once. It belongs to the pool, whose status says whether that worked. */
void wh_reserve_scratch(const wh_space *space, wh_pool *pool, int fields);

void *wh_borrow_as(const wh_space *space, whorl_type type, int fields);
static inline wh_real *wh_borrow(const wh_space *space, int fields) {
  return wh_borrow_as(space, space->type, fields);
}

void wh_return(const wh_space *space, const void *vector); /* and all that was borrowed after it */

/* Solvers share the far end of the stack, since only one works at a time. Their vectors stay in their places,
 * for graphs, but hold nothing from one solve to the next. */
typedef struct {
  const wh_space *space;
  wh_pool *pool; /* gives what does not fit beside a right-hand side */
  size_t taken;
} wh_workspace;

void *wh_work_vector(wh_workspace *work, whorl_type type, int fields, const char *name);
bool wh_workspace_is_free(const wh_workspace *work);

#endif
