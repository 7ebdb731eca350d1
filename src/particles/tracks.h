/* Builds the terrain of a space, and keeps it up with a mesh that moves. */
#ifndef WH_PARTICLES_TRACKS_H
#define WH_PARTICLES_TRACKS_H

#include "particles/terrain.h"
#include "sem/space.h"
#include "sem/wrap.h"

typedef struct {
  const wh_space *space;
  wh_mesh at_rest;
  wh_terrain device, host; /* the host's is of the mesh at rest */
  const double *first;     /* those coordinates on the device, if the mesh moves */
  wh_wrapper wrapper;      /* if it is periodic too */
} wh_tracks;

/* Collective. All belongs to the pool. */
whorl_status wh_tracks_create(const wh_space *space, bool moves, wh_pool *pool, wh_tracks *tracks);

/* Collective. Finds points, as [point][axis], in the mesh as the host sees it. Where a periodic mesh has slid
 * off one, that becomes its image in the mesh. One that lies outside by over this share of the mesh's
 * diagonal gets the rank -1. */
whorl_status wh_tracks_find(const wh_tracks *tracks, wh_pool *work, int32_t count, double *position,
                            double reach, whorl_location *found);

/* After each step of a mesh that moves, and at its start. Both are vectors of the space. */
void wh_tracks_follow(const wh_tracks *tracks, const double *displacement, const wh_real *velocity);

#endif
