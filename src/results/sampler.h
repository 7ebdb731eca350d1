/* The vectors of a space at fixed points. Only the elements that hold points are read. */
#ifndef WH_RESULTS_SAMPLER_H
#define WH_RESULTS_SAMPLER_H

#include "results/kernels.h"
#include "sem/space.h"
#include <whorl/points.h>

typedef struct {
  const wh_space *space;
  whorl_points *points;
  int32_t count; /* that this rank asked for */
  int fields;
  wh_expand_args expand;
  double *values; /* on the device: [field][point] */
} wh_sampler;

/* Collective. For searches of one's own. */
whorl_status wh_space_locator(const wh_space *space, whorl_locator **out);

/* Collective. Buffers belong to the pool. Release the sampler whether or not this fails. */
whorl_status wh_sampler_create(const wh_space *space, wh_pool *pool, const whorl_points_query *query,
                               int fields, wh_sampler *sampler);

/* Collective. For a mesh that has moved, and points that rank 0 alone asks for. It searches
 * only the elements near them, so the distances of those outside mean nothing. */
whorl_status wh_sampler_find_again(wh_sampler *sampler, wh_pool *pool, const whorl_points_query *query);

void wh_sampler_release(wh_sampler *sampler); /* Accepts a zeroed one. */

/* Collective. Sets sampler->values from one vector for each field. */
whorl_status wh_sampler_run(wh_sampler *sampler, const double *const *vectors);
whorl_status wh_sampler_run_some(wh_sampler *sampler, int fields,
                                 const double *const *vectors); /* the first */

#endif
