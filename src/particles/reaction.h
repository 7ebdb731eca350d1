/* The drag of particles, as it acts back on the flow. What they lose in a step, the fluid gains in the next,
 * or where they outweigh it, over several. */
#ifndef WH_PARTICLES_REACTION_H
#define WH_PARTICLES_REACTION_H

#include "equation/source.h"
#include "particles/swarm.h"

typedef struct wh_reaction {
  struct wh_reaction *self; /* what its source holds */
  const wh_space *space;
  const wh_swarm *swarm;
  double mass; /* of a particle, over the fluid's density */
  unsigned long long *sum;
  wh_real *impulse[3];   /* of the last steps, newest first, over the density */
  wh_real *store, *grip; /* as in reaction.sweeps.h */
} wh_reaction;

/* Local. The source term for the velocity. It borrows the reaction, and is zero until that is created, as in
 * the steps that a restart takes again. */
wh_source wh_reaction_source(wh_reaction *reaction);

/* It borrows the swarm. The pool's status says whether this has worked. */
void wh_reaction_create(const wh_space *space, wh_pool *pool, const wh_swarm *swarm, double mass,
                        wh_reaction *reaction);

/* These are collective. The first follows each step of the swarm, and uses the split vector. */
void wh_reaction_renew(wh_reaction *reaction);
void wh_reaction_archive(wh_reaction *reaction, wh_archive *archive);

#endif
