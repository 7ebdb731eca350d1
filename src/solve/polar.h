/* Across a rotated seam a vector's components jump, but those that turn with the node do not. So in these, a
 * solver for scalars is nearly one for vectors. */
#ifndef WH_SOLVE_POLAR_H
#define WH_SOLVE_POLAR_H

#include "sem/space.h"

/* Collective. The cosines of the nodes' angles about the mesh's axis and then the sines, as two fields in
 * FP32 that belong to the pool. */
whorl_status wh_polar_angles(const wh_space *space, wh_pool *pool, const float **angles);

/* y may be x. */
void wh_to_polar(const wh_space *space, const float *angles, whorl_type type, const void *x, void *y);
void wh_from_polar(const wh_space *space, const float *angles, whorl_type type, const void *x, void *y);

#endif
