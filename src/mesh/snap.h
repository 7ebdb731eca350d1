/* Moves periodic sides that nearly match onto each other. */
#ifndef WH_MESH_SNAP_H
#define WH_MESH_SNAP_H

#include "mesh/draft.h"

/* A vertex or an edge of a periodic face, and its image on the partner. */
typedef struct {
  int64_t key[2][2]; /* [side]: the lower and the higher vertex of the edge, or the vertex twice */
  double at[2][3];   /* [side]: the vertex, or the way from the middle of the edge's chord to its own */
  double reach;      /* by which the two vertices may miss the translation */
  int64_t way;       /* as in wh_seam */
} wh_twin;

/* Collective. Makes each vertex the exact image of its twin, and gives mid-edge points the bulge of
 * theirs. `largest` is the longest move. Reorders the twins, and uses the draft's scratch. */
whorl_status wh_snap_twins(wh_draft *draft, size_t count, wh_twin *twin, double *largest);

#endif
