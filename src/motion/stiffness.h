/* The stiffness of a mesh that follows its walls. It is high where elements are small or thin, and at sharp
 * edges. */
#ifndef WH_MOTION_STIFFNESS_H
#define WH_MOTION_STIFFNESS_H

#include "solve/method.h"

/* Collective. Gives its excess over 1 at the nodes, and its mean in each element on the host. Zones that move
 * have a driver above 0. `freedoms` counts the directions in which each node of the boundary may slide. */
whorl_status wh_stiffen_mesh(const wh_space *space, wh_pool *pool, const double *driver_of,
                             const int *freedoms, wh_real **on_device, wh_medium **medium);

#endif
