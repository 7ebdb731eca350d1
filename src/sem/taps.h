/* The values of a vector at fixed points, for use within a step: all work stays on the stream. */
#ifndef WH_SEM_TAPS_H
#define WH_SEM_TAPS_H

#include "gs/redistribution.h"
#include "sem/space.h"
#include "sem/taps.sweeps.h"
#include <whorl/points.h>

/* Collective. Finds points in these elements, and copies their places to `found`. All is on the host. */
whorl_status wh_find_in_elements(whorl_context *ctx, const whorl_locator_mesh *elements, int32_t count,
                                 const double *position, whorl_location *found);

/* Collective. The same in the elements of a mesh that are near the points. If there is none, a point has the
 * rank -1. */
whorl_status wh_find_near(const wh_mesh *mesh, int nq, int32_t count, const double *position,
                          whorl_location *found);

static inline bool wh_is_within(const whorl_location *found, double reach) {
  return found->rank >= 0 && (found->status != WHORL_POINT_OUTSIDE || found->distance <= reach);
}

typedef struct {
  const wh_space *space;
  wh_tap_args args;
  wh_redistribution *to_askers;
} wh_taps;

/* Collective. A point outside the mesh takes the values of one on it, or zeros. Release the taps whether or
 * not this fails. */
whorl_status wh_taps_create(const wh_space *space, wh_pool *pool, int fields, int32_t count,
                            const double *position, wh_taps *taps);
void wh_taps_release(wh_taps *taps); /* Collective. Accepts zeroed ones. */

/* Collective. Sets values[field][point], on the device. */
void wh_taps_read(const wh_taps *taps, const wh_real *vector, double *values);

#endif
