/* A direct solver for a plane mesh times a line. There A = A_plane x B_line + B_plane x A_line, so each mode
 * of the line, with the eigenvalue l, leaves the plane problem A_plane + (l + shift) B_plane. Those are
 * factored once, by nested dissection. On a mesh that is only near such a product, this is a preconditioner.
 */
#ifndef WH_SOLVE_DIRECT_EXTRUDED_H
#define WH_SOLVE_DIRECT_EXTRUDED_H

#include "solve/inverse.h"

wh_make_inverse wh_extruded_inverse;

/* Collective, and needs no space. Declines what the solver would, unless only its numbers show the cause.
 * Counts the bytes that it would take of this rank's device. */
whorl_status wh_extruded_bytes(const wh_mesh *mesh, int nq, whorl_type type, const uint8_t *fixed_faces,
                               double *bytes);

#endif
