/* The direct solver of a box, as the preconditioner of conjugate gradients. */
#ifndef WH_SOLVE_SEPARABLE_BOX_INVERSE_H
#define WH_SOLVE_SEPARABLE_BOX_INVERSE_H

#include "solve/cg.h"
#include "solve/separable/box.h"

/* WHORL_ERR_UNSUPPORTED if the operator does not separate. What it makes belongs to the work space and the
 * box. */
whorl_status wh_box_inverse(wh_workspace *work, const wh_operator *op, wh_box_mesh *box, bool is_laplacian,
                            wh_preconditioner *out);

#endif
