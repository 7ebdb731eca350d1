/* The initial field alone can suggest far too long a step: the fluid may rest until a boundary drives it. */
#ifndef WH_SIM_FIRST_STEP_H
#define WH_SIM_FIRST_STEP_H

#include "sim/case.h"

/* Collective. The CFL rate from which to choose the first variable step, given that of the initial field. It
 * is zero if nothing tells how fast the fluid will move. */
double wh_first_cfl_rate(const wh_case *c, const wh_mesh *mesh, double initial_rate);

/* Collective. The CFL rate of the initial formulas, without a flow. In a large mesh it is taken at 27 nodes
 * of each element, among them the corners, where nodes are closest. */
double wh_initial_cfl_rate(const wh_case *c, const wh_mesh *mesh);

/* Collective. The rate at which the velocity or a scalar diffuses between nodes, in the mean over the volume.
 */
double wh_diffusion_rate(const wh_case *c, const wh_mesh *mesh);

#endif
