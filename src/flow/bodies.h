/* Couples rigid bodies on springs to a flow whose mesh moves. Both calls are collective. */
#ifndef WH_FLOW_BODIES_H
#define WH_FLOW_BODIES_H

#include "flow/flow.h"

whorl_status wh_flow_advance_bodies(wh_flow *flow, double time); /* before the mesh moves */
whorl_status wh_flow_load_bodies(wh_flow *flow);                 /* after the step */

#endif
