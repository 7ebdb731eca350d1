/* Bins for averages round an axis and along it, in any mesh: fields are interpolated to rings of points. */
#ifndef WH_RESULTS_RINGS_H
#define WH_RESULTS_RINGS_H

#include "results/bins.h"
#include "results/sampler.h"

typedef struct {
  int axis;
  double centre[3];
  int32_t radii, angles, stations; /* the last along the axis */
  /* Set on creation. Angles go from the next axis towards the one after. */
  wh_sampler sampler;
  const double *turn; /* as in wh_moments */
} wh_rings;

/* Collective. Makes a bin for each radius, whose points are those of rings->sampler, which has room for
 * `fields`. *radius gets the radii. All but the sampler belongs to the pool. */
whorl_status wh_rings_create(const wh_space *space, wh_pool *pool, int fields, int moments, wh_rings *rings,
                             wh_bins *bins, double **radius);

#endif
