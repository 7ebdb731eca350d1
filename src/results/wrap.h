/* Follows fixed points into the copies of a periodic mesh that has slid off them. */
#ifndef WH_RESULTS_WRAP_H
#define WH_RESULTS_WRAP_H

#include "sem/walls/images.h"
#include <whorl/points.h>

typedef struct {
  const wh_mesh *mesh;
  int nq;
  int32_t count;
  wh_image *images; /* translations */
} wh_wrapper;

/* Collective. What it makes belongs to the pool. */
whorl_status wh_wrapper_create(const wh_mesh *mesh, int nq, wh_pool *pool, wh_wrapper *wrapper);

/* Collective. Sets `place` to the points of the query, but for those that were found outside the mesh and
 * have an image in it. `moved` says whether any rank has such. */
whorl_status wh_wrap_points(const wh_wrapper *wrapper, const whorl_points_query *query,
                            const whorl_location *found, double *place, bool *moved);

#endif
