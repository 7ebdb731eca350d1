/* An incompressible fluid cannot collect in a domain that has no outflow. */
#ifndef WH_SIM_INFLOW_H
#define WH_SIM_INFLOW_H

#include "sim/case.h"

/* Collective. The volume that the given velocities let in per unit time, at the start. Warns if that is not
 * zero although no boundary is open. */
double wh_check_inflow(const wh_case *c, const wh_mesh *mesh);

#endif
