/* The layer of nodes just outside each element's faces, which the Schwarz smoother reads. */
#ifndef WH_MESH_OVERLAP_H
#define WH_MESH_OVERLAP_H

#include "mesh/numbering.h"

typedef struct {
  /* [element][face][b][a], where a and b are the element's own indices along the face, in the order r, s, t:
   * the neighbour's node one step behind that point of the face, or -1 on the boundary of the domain. Where
   * another rank has the neighbour, it is the ghost slot nodes.count + g, for some g < ghosts. */
  int32_t *node;
  /* To fill the ghost slots of a vector v, set v[count + ghosts + g] = v[source[g]] for every g < ghosts, and
   * add over the 2 ghosts points from v[count] on, joined by `id`. The ghost slots' own ids are negative, so
   * they only receive. */
  int32_t ghosts;
  int32_t *source;
  int64_t *id;
  double *length;  /* [element][axis]: of the box that is as stiff along each axis */
  double *outside; /* [element][face]: the neighbour's length at right angles to that face, or 0 if none */
} wh_overlap;

/* Collective. Needs nq >= 3. The arrays are on the host and belong to `pool`. */
whorl_status wh_find_overlap(const wh_mesh *mesh, const wh_numbering *numbering, wh_pool *pool,
                             wh_overlap *out);

#endif
