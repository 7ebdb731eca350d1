#ifndef WH_SIM_INLETS_H
#define WH_SIM_INLETS_H

#include "sim/case.h"

/* Collective. Tries the inlets of equation/inlet.h on the mesh, once its dimension is settled. Refuses them,
 * and random forces, in a search. */
whorl_status wh_check_inlets(wh_case *c, const wh_mesh *mesh);

#endif
