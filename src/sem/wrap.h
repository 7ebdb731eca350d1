/* Follows fixed points into the copies of a periodic mesh that has slid off them. */
#ifndef WH_SEM_WRAP_H
#define WH_SEM_WRAP_H

#include "mesh/mesh.h"
#include <whorl/points.h>

typedef struct {
  const wh_mesh *mesh;
  int nq;
  int count; /* of independent translations */
  double period[3][3];
  double across[3][3]; /* the part of each that is normal to those before it */
} wh_wrapper;

whorl_status wh_wrapper_create(const wh_mesh *mesh, int nq, wh_wrapper *wrapper); /* Collective. */

/* Collective. Sets `place` to the points of the query, but for those that were found outside the mesh and
 * have an image in it. `moved` says whether any rank has such. */
whorl_status wh_wrap_points(const wh_wrapper *wrapper, const whorl_points_query *query,
                            const whorl_location *found, double *place, bool *moved);

#endif
