#ifndef WH_MESH_CHECKSUM_H
#define WH_MESH_CHECKSUM_H

#include "mesh/mesh.h"

/* Collective. Tells one mesh file from another, on any number of ranks. Checkpoints store it, so its value
 * for a file must never change. */
int64_t wh_mesh_checksum(const wh_mesh *mesh);

#endif
