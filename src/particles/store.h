/* The rows of this rank's particles. All calls are local, and failures stay in the pool or the stream. */
#ifndef WH_PARTICLES_STORE_H
#define WH_PARTICLES_STORE_H

#include "particles/columns.h"
#include "sem/space.h"

typedef struct {
  const wh_space *space;
  wh_pool *pool;
  wh_columns columns;
  int32_t count, room;
  int32_t unsorted; /* rows that have come since the last sort */
  wh_row_bins bins;
  int counters;
  int32_t *counter, *host_counter;
  double *outbox;
  int32_t outbox_room;
} wh_particle_store;

/* `ends` is the number of zones and bodies. */
void wh_store_create(const wh_space *space, wh_pool *pool, int columns, int32_t ends,
                     wh_particle_store *store);

static inline double wh_row_bytes(int columns) { return columns * sizeof(double) + sizeof(int32_t); }

whorl_status wh_store_reserve(wh_particle_store *store, int64_t room);

/* Adds rows from the host, given as [row][width]. Their further columns are zero. */
whorl_status wh_store_append(wh_particle_store *store, int32_t count, int width, const double *rows);

/* Waits, and moves the counters to the host. */
whorl_status wh_store_read_counters(wh_particle_store *store);

/* Of the rows from `first` on, these put those with any of the states into the bins, or into the start of
 * bins.order. The second waits. */
void wh_store_bin(const wh_particle_store *store, int32_t first, int states);
whorl_status wh_store_pick(const wh_particle_store *store, int32_t first, int states, int32_t *count);

/* Moves so many rows that have been picked to the host. */
whorl_status wh_store_take(wh_particle_store *store, int32_t count, double *rows);

/* Drops the rows that are gone, and puts those of an element together. It spoils the earliest level. */
whorl_status wh_store_sort(wh_particle_store *store);

#endif
