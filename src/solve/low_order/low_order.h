/* A preconditioner that does not mind the aspect ratio: algebraic multigrid on linear elements between the
 * nodes. BoomerAMG builds the hierarchy on the hosts, and the devices cycle it. */
#ifndef WH_SOLVE_LOW_ORDER_LOW_ORDER_H
#define WH_SOLVE_LOW_ORDER_LOW_ORDER_H

#include "solve/inverse.h"

wh_make_inverse wh_low_order_inverse;

/* What it takes of a device, roughly. The true figure follows from the hierarchy. */
enum { WH_LOW_ORDER_BYTES_A_NODE = 550 };

#endif
