#ifndef WH_MESH_PIECES_H
#define WH_MESH_PIECES_H

#include "mesh/mesh.h"

/* Collective. Whether a chain of shared vertices leads from every element to one whose mark is not zero, or
 * to the first element if none has a mark. */
whorl_status wh_all_reach_marks(const wh_mesh *mesh, const uint8_t *mark, bool *reach);

#endif
