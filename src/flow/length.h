/* How far a flow rate carries the fluid. Without divergence, the integral of u over the volume is that of x u
 * . n over its surface: the flow rate times the way from where it enters to where it leaves. */
#ifndef WH_FLOW_LENGTH_H
#define WH_FLOW_LENGTH_H

#include "flow/boundary.h"

/* The flow rate is the integral of weight . u over the volume, divided by the length. */
typedef struct {
  double weight[3], length;
} wh_flow_way;

/* Collective. */
whorl_status wh_find_flow_way(const wh_boundaries *boundaries, int axis, wh_flow_way *way);

#endif
