/* The meshes that hold both the fluid and the solids that conduct.
 *
 * The zones of the `whole` are its outer boundary. The `parted` mesh has those at the same places in its
 * table, and then the fluid's zones, on the fluid's side of the faces to the solids. */
#ifndef WH_MESH_WHOLE_H
#define WH_MESH_WHOLE_H

#include "mesh/mesh.h"

/* Collective. Completes a mesh that has just been given its `whole`. Field files then hold that, so the
 * fluid's file_id and left_out are counted anew. */
whorl_status wh_join_whole(wh_mesh *fluid);

#endif
