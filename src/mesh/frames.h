/* Where periodic sides differ by a rotation, a node of the seam has several places, and a vector there has
 * other components at each. The node keeps those of one place, its *home*. Each part of an element has a
 * frame, which says how that part sees them. */
#ifndef WH_MESH_FRAMES_H
#define WH_MESH_FRAMES_H

#include "mesh/mesh.h"

static inline bool wh_has_frames(const wh_mesh *mesh) { return mesh->frames > 0; }

/* That of node n of an element's nq^3, or NULL if the node is on no such seam. */
const wh_seam_frame *wh_frame_at(const wh_mesh *mesh, int32_t element, int nq, int n);

/* These accept NULL. The second leaves a vector on the axis as it is. */
static inline bool wh_is_away(const wh_seam_frame *frame) { return frame && frame->angle != 0; }
void wh_bring_home(const wh_seam_frame *frame, double vector[3]);

/* Collective. The same mesh with those seams cut open. It borrows from the mesh, and belongs to the pool. */
whorl_status wh_mesh_cut_open(const wh_mesh *mesh, wh_pool *pool, const wh_mesh **open);

#endif
