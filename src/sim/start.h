/* Makes the flow of a new run, from the files that its case names: restart_file, and initial conditions of
 * the type `field`. */
#ifndef WH_SIM_START_H
#define WH_SIM_START_H

#include "sim/output/folder.h"

/* Collective. The flow's time is that of the restart file, if there is one. Destroy *flow in any case. */
whorl_status wh_start_flow(wh_case *c, const wh_mesh *mesh, const wh_folder *folder, wh_flow **flow);

/* Whether the velocity comes from a file. */
bool wh_starts_from_file(const wh_case *c);
/* Collective. Reads that file as a run would, and keeps nothing. */
whorl_status wh_start_check(wh_case *c, const wh_mesh *mesh);

#endif
