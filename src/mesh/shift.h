/* A mesh that moves, as the host sees it. All its elements count as curved. Their corners, and the nodes that
 * wh_mesh_nodes gives, are those of the shape that was last shown; the device may have moved on since. */
#ifndef WH_MESH_SHIFT_H
#define WH_MESH_SHIFT_H

#include "mesh/numbering.h"

typedef struct wh_shift {
  wh_element *at_rest; /* [element], as they were loaded */
  const wh_numbering *numbering;
  size_t stride;
  const double *values; /* the displacement: three fields of a vector on the host, or NULL for none */
  int64_t moves;        /* counts the shapes that the device has had */
} wh_shift;

static inline int64_t wh_mesh_moves(const wh_mesh *mesh) { return mesh->shift ? mesh->shift->moves : 0; }

/* The same mesh as it was loaded, which does not move. It borrows all from the other. */
wh_mesh wh_mesh_at_rest(const wh_mesh *mesh);

/* Shows this displacement, once the numbering and the stride are set. It is borrowed. */
void wh_shift_mesh(const wh_mesh *mesh, const double *values);

void wh_shifted_nodes(const wh_mesh *mesh, int32_t element, int nq, double *xyz); /* for wh_mesh_nodes */

#endif
