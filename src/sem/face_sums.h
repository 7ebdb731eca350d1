/* Integrals over the boundary of values that each face has at its own points. A rank knows only its own
 * faces, so they go through the split vector. */
#ifndef WH_SEM_FACE_SUMS_H
#define WH_SEM_FACE_SUMS_H

#include "sem/space.h"

/* This rank's nodes on a zone, each with the points of its faces from start[i] to start[i + 1]. Points are
 * numbered by element, face and point. */
typedef struct {
  int32_t nodes, points;
  const int32_t *node, *start, *point; /* on the device */
} wh_zone_nodes;

/* Local. The arrays belong to the pool. */
whorl_status wh_list_zone_nodes(const wh_space *space, wh_pool *pool, int32_t zone, wh_zone_nodes *list);

/* Between these two, sweeps add to the first copies in space->split. The second is collective, and adds the
 * sums to y. */
void wh_begin_faces(const wh_space *space, int fields);
void wh_add_faces(const wh_space *space, int fields, wh_real *y);

#endif
