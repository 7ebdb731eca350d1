/* Finds the points, on any ranks, that nearly coincide. */
#ifndef WH_MESH_NEAR_H
#define WH_MESH_NEAR_H

#include "mesh/draft.h"

/* Two points coincide if each is within the other's reach. */
typedef struct {
  double position[3], reach;
  int64_t id;
} wh_near_point;

/* Collective. Gives each point the least id among itself and those that it coincides with.
 * Uses the draft's scratch. */
whorl_status wh_find_near_points(wh_draft *draft, int32_t count, const wh_near_point *points, int64_t *least);

#endif
