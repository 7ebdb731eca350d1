/* Finds the rotations by which periodic sides differ, from the pairs of their faces. */
#ifndef WH_MESH_MOTIONS_H
#define WH_MESH_MOTIONS_H

#include "mesh/draft.h"

typedef struct {
  int64_t id; /* the lower of the two faces' numbers */
  wh_quad side[2];
  double reach; /* by which a motion may miss a corner */
  int way;      /* from side 0 to side 1, as in wh_seam; the result */
  bool is_settled;
} wh_face_pair;

/* Collective. Sets the draft's motions, the mesh's axis and the way of each pair. */
whorl_status wh_find_motions(wh_draft *draft, int32_t count, wh_face_pair *pairs);

/* For a way that is not 0. */
static inline wh_rigid wh_motion_of_way(const wh_draft *draft, int way) {
  return way > 0 ? draft->motion[way - 1] : wh_rigid_inverse(&draft->motion[-way - 1]);
}

#endif
