/* A direct solver for any mesh, by nested dissection of its elements. With n nodes it keeps about 10 n^(4/3)
 * numbers, and its set-up grows as n^2, so it is the last resort: for flat elements that are thin across
 * their own axes, which no low-order or coarse operator resembles. */
#ifndef WH_SOLVE_DIRECT_VOLUME_H
#define WH_SOLVE_DIRECT_VOLUME_H

#include "solve/inverse.h"

wh_make_inverse wh_volume_inverse;

#endif
