/* How far a flow rate carries the fluid. Without divergence, the integral of u over the volume is that of x u
 * . n over its surface: the flow rate times the way from where it enters to where it leaves. */
#ifndef WH_FLOW_LENGTH_H
#define WH_FLOW_LENGTH_H

#include "flow/boundary.h"

/* Collective. The integral of the velocity along an axis over the volume, for a flow rate of 1 that way. */
whorl_status wh_flow_length(const wh_boundaries *boundaries, int axis, double *length);

#endif
