/* The inlets of a flow's equations. Both calls are collective. */
#ifndef WH_FLOW_INLETS_H
#define WH_FLOW_INLETS_H

#include "flow/flow.h"

whorl_status wh_flow_create_inlets(wh_flow *flow); /* once the equations are complete */

/* Before a step. Sets the Dirichlet velocities for its end, since those weigh a scalar's bulk value. */
whorl_status wh_flow_supply_inlets(wh_flow *flow, double time);

#endif
