/* Makes the flow of a new run, from the files that its case names: restart_file, and initial conditions of
 * the type `field`. */
#ifndef WH_SIM_START_H
#define WH_SIM_START_H

#include "io/snapshot.h"
#include "io/snapshot_list.h"
#include "sim/output/folder.h"

/* Collective. The flow's time is that of the restart file, if there is one. Destroy *flow in any case. */
whorl_status wh_start_flow(wh_case *c, const wh_mesh *mesh, const wh_folder *folder, wh_flow **flow);

/* Whether the velocity comes from a file. */
bool wh_starts_from_file(const wh_case *c);
/* Collective. Reads that file as a run would, and keeps nothing. */
whorl_status wh_start_check(wh_case *c, const wh_mesh *mesh);

/* Collective. The file that the case means by `name`: itself, or a folder's newest checkpoint or field file.
 */
whorl_status wh_find_start(wh_case *c, const char *name, wh_listed_snapshot *file);

/* Collective. Sets the case's bodies on springs as the restart file has them. */
whorl_status wh_restart_bodies(wh_case *c, const wh_mesh *mesh, const wh_snapshot *snapshot);

/* Local. Series of results fill the slots of the velocity and the pressure with any fields. This gives those
 * slots to the fields of their names, and a mean `s` the name of its scalar. */
void wh_sort_by_names(const wh_case *c, wh_snapshot *snapshot);

/* Of VTKHDF that was read for these scalars: gives what means call s the place of its own name. */
void wh_place_mean_scalar(wh_snapshot *snapshot, const char *const *scalars);

/* For all who take a flow from a snapshot. */

/* Where a snapshot has a scalar, counted from its temperature. */
int32_t wh_slot_of_scalar(const wh_case *c, const wh_snapshot *snapshot, int32_t index);
/* After wh_snapshot_find_solids: whether one that was read for the mesh's `whole` is known to hold the fluid
 * alone. */
bool wh_lacks_solids(const wh_snapshot *snapshot, const wh_mesh *fluid);
/* Before it is carried onto a mesh. The pressure of Whorl's checkpoints lacks the density. */
void wh_include_density(const wh_case *c, wh_snapshot *snapshot);
void wh_warn_of_blur(const wh_snapshot *snapshot); /* Collective. Before a search. */
/* Collective. After it is carried: refuses one that varies along the z of a plane. */
whorl_status wh_require_flat(const wh_case *c, const wh_mesh *mesh, const wh_snapshot *snapshot);

#endif
