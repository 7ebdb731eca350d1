/* The direct solver of a box, as the preconditioner of conjugate gradients. */
#ifndef WH_SOLVE_BOX_INVERSE_H
#define WH_SOLVE_BOX_INVERSE_H

#include "solve/cg.h"
#include "solve/separable/box.h"

/* Whether a field is fixed on the faces of a zone that lie on a side of the box. */
typedef bool wh_is_fixed(const void *data, int32_t zone, int side, int field);

/* Leaves out->apply NULL if `box` is, or if a field is fixed on only a part of a side. What it makes belongs
 * to the pool and the box. */
whorl_status wh_box_inverse(wh_pool *pool, const wh_space *space, wh_box_mesh *box, int fields,
                            wh_is_fixed *is_fixed, const void *data, wh_preconditioner *out);

#endif
