/* Which bodies of the Brinkman terms are walls to particles, and where they lie. Calls are collective. */
#ifndef WH_PARTICLES_OBSTACLES_H
#define WH_PARTICLES_OBSTACLES_H

#include "archive/archive.h"
#include "equation/sources.h"
#include "particles/tracks.h"

typedef struct {
  const wh_active_source *term;
  bool is_porous;  /* which it then stays */
  bool has_opened; /* it has been found so in this step */
  bool is_wall;    /* now: it is not porous, and its term acts */
} wh_obstacle;

typedef struct {
  wh_tracks *tracks;
  int32_t count;
  wh_obstacle *body;
  bool is_given; /* which are porous; else the flow decides */
  int64_t steps; /* since the start, or since a term last came on, */
  double since;  /* and the time of that */
} wh_obstacles;

/* `is_solid` has a flag for each of `count` bodies, or is NULL. Only if they `hold` particles does the device
 * learn of them. The pool's status says whether this has worked. */
void wh_obstacles_create(wh_tracks *tracks, const wh_sources *sources, int32_t count, const bool *is_solid,
                         bool hold, wh_pool *pool, wh_obstacles *obstacles);

/* Before each step of the swarm, which ends at `time`. Sets the solids of the terrain. */
whorl_status wh_obstacles_renew(wh_obstacles *obstacles, const wh_real *velocity, double time, double dt);

void wh_obstacles_archive(wh_obstacles *obstacles, wh_archive *archive);

#endif
