/* Finds the periodic partners of faces from where they lie.
 * Both calls are collective, and free the draft's scratch. */
#ifndef WH_MESH_PERIODIC_H
#define WH_MESH_PERIODIC_H

#include "mesh/draft.h"

typedef struct {
  int32_t count;
  int32_t *face; /* 6 times the element's place on this rank, plus the face's number there */
} wh_face_list;

/* Joins each face of side 1 onto which the motion takes one of side 0, and leaves the rest. */
whorl_status wh_join_moved_faces(wh_draft *draft, const wh_face_list side[2], const wh_rigid *motion);

/* Joins two whole sides, which differ by a translation, or else by a rotation: `likely` if that is set and
 * fits. `names` stands for both in messages. */
whorl_status wh_join_sides(wh_draft *draft, const wh_face_list side[2], const wh_rigid *likely,
                           const char *names);

#endif
