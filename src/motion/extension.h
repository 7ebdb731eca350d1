/* Lets a mesh follow its walls, as an elastic solid with the stiffness of stiffness.h.
 * Other boundaries stay where they are, and their nodes slide along them where they are straight. */
#ifndef WH_MOTION_EXTENSION_H
#define WH_MOTION_EXTENSION_H

#include "sem/space.h"

/* Collective. Each mode is three fields in FP64, which are zero but on the zones that have a driver, whose
 * numbers count from 1. It is solved for on the mesh at rest, so it does not depend on when that is done. */
whorl_status wh_extend_modes(const wh_space *space, const double *driver_of, int32_t drivers, int count,
                             double *const *mode);

#endif
