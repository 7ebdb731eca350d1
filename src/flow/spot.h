/* Finds where a flow has gone wrong. All the work is on the host, after the fact. */
#ifndef WH_FLOW_SPOT_H
#define WH_FLOW_SPOT_H

#include "flow/flow.h"

typedef struct {
  bool is_given;   /* a boundary value or a source is not finite there */
  int64_t element; /* its id */
  double position[3];
  int32_t zone; /* the nearest, or WH_NO_ZONE if the mesh has no boundary */
  double distance;
} wh_spot;

/* Collective, after a step to `time`, even one that ended with WHORL_ERR_DIVERGED. The place of the highest
 * CFL number for a component of the velocity, of the largest residual for the pressure, and of the largest
 * value for a scalar. If the field is no longer finite, it is the place of a given value that was not, or
 * else that of the step before. The flow takes no step afterwards. */
whorl_status wh_flow_find_spot(wh_flow *flow, wh_flow_field field, bool is_finite, double time,
                               wh_spot *spot);

#endif
