/* The particles in the order of their ids, on the host, for files. Each rank gets a run of them, or rank 0
 * all. Calls are collective. */
#ifndef WH_PARTICLES_ROLL_H
#define WH_PARTICLES_ROLL_H

#include "archive/archive.h"
#include "base/route.h"
#include "particles/swarm.h"

typedef struct {
  wh_pool pool;
  const wh_particle_store *store;
  wh_route route;
  int64_t total, first;
  int32_t count;   /* in this rank's run */
  wh_berth *berth; /* of each row */
  double *own, *arrived;
  struct wh_roll_entry *entry;
} wh_roll;

/* Free the roll whether or not this fails. */
whorl_status wh_roll_create(const wh_particle_store *store, bool on_first_rank, wh_roll *roll);
void wh_roll_free(wh_roll *roll); /* Local. */

/* `values` has one for each row, on the host or the device. Those of the run go `stride` apart. */
whorl_status wh_roll_column(wh_roll *roll, const double *values, size_t stride, double *run);

/* Saves or loads the swarm, on any number of ranks. */
void wh_swarm_archive(wh_swarm *swarm, wh_archive *archive);

typedef struct {
  double found, outside; /* particles */
  bool has_counts;       /* the zones and bodies are the same */
} wh_carried;

/* Loads the swarm of another run, whose mesh and order may differ, before the first step. */
void wh_swarm_carry(wh_swarm *swarm, wh_archive *archive, wh_carried *carried);

#endif
