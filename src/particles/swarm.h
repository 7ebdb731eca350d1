/* Particles of one kind, which a flow carries. docs/particles.md has the equations. Calls are collective. */
#ifndef WH_PARTICLES_SWARM_H
#define WH_PARTICLES_SWARM_H

#include "particles/law.h"
#include "particles/seeds.h"

typedef struct {
  wh_particle_law law;
  wh_releases releases; /* a first that is NaN stands for the time at which the swarm first steps */
  double end_time;      /* of the releases, which may be infinite */
  bool has_velocity;    /* else a heavy particle starts with the fluid's */
  double velocity[3];
  bool reacts, mesh_moves;
  const uint8_t *rule; /* a wh_zone_rule for each zone, with WH_TRAVELS; for creation only */
  int32_t bodies;      /* that may hold particles */
  int64_t names;       /* a hash of those of the zones and the bodies */
} wh_swarm_settings;

typedef struct {
  wh_swarm_settings settings;
  wh_tracks tracks;
  wh_particle_store store;
  wh_seeds seeds; /* the owner makes these, before the first step */
  const uint8_t *rule;
  int64_t steps;
  double dt[3];        /* newest first */
  double next_release; /* its number */
  bool is_carried;     /* its particles come from another run, and have yet to see this flow */
  /* On all ranks, so far: the particles released, and by zone and then by body those that have stuck or left.
   */
  int32_t ends;
  double released, *ended;
  double withheld; /* points that gave none in the last release */
} wh_swarm;

/* The flow after a step of length dt, or at its start if that is 0. */
typedef struct {
  double time, dt;
  int levels;
  const wh_real *velocity[3];   /* now, and for a release within the step */
  double ago[2];                /* also at these earlier times */
  const double *displacement;   /* of a mesh that moves, */
  const wh_real *mesh_velocity; /* and its rate */
} wh_swarm_flow;

int wh_swarm_columns(const wh_swarm_settings *settings); /* Local. */

/* All belongs to the pool. The swarm must not move. */
whorl_status wh_swarm_create(const wh_space *space, const wh_swarm_settings *settings, wh_pool *pool,
                             wh_swarm *swarm);

/* Local. Whether the next step, which is to this flow, releases any. */
bool wh_swarm_releases(const wh_swarm *swarm, const wh_swarm_flow *flow);

/* Releases the particles that are due, and brings all to the flow's time. */
whorl_status wh_swarm_step(wh_swarm *swarm, const wh_swarm_flow *flow);

#endif
