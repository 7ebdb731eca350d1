/* Builds the terrain of a space, and keeps it up with a mesh that moves. */
#ifndef WH_PARTICLES_TRACKS_H
#define WH_PARTICLES_TRACKS_H

#include "particles/terrain.h"
#include "sem/space.h"

typedef struct {
  const wh_space *space;
  wh_mesh at_rest;
  wh_terrain device, host; /* the host's is of the mesh at rest */
  const double *first;     /* those coordinates on the device, if the mesh moves */
} wh_tracks;

/* Collective. All belongs to the pool. */
whorl_status wh_tracks_create(const wh_space *space, bool moves, wh_pool *pool, wh_tracks *tracks);

/* After each step of a mesh that moves, and at its start. Both are vectors of the space. */
void wh_tracks_follow(const wh_tracks *tracks, const double *displacement, const wh_real *velocity);

#endif
