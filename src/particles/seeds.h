/* The places at which particles are released. They depend on the particle's id, and not on the ranks. */
#ifndef WH_PARTICLES_SEEDS_H
#define WH_PARTICLES_SEEDS_H

#include "particles/store.h"
#include "particles/tracks.h"

enum { WH_SEED_COLUMNS = WH_FLUID };

typedef struct {
  const wh_tracks *tracks;
  wh_pool *pool;
  bool is_random;
  int32_t count; /* on this rank: points, or plots */
  /* Points: each release has them all. */
  int64_t amount;
  double (*point)[WH_SEED_COLUMNS];
  /* Random places. Each element or face is a *plot*, with a run of lots that is as long as a bound on its
   * size. A draw picks a lot and a place in its plot, and is kept by the true size there. */
  struct wh_plot *plot;
  const wh_formula *where;
  int64_t lots, draws; /* on all ranks; the second so far */
  double lot_size;
} wh_seeds;

/* These are collective, and leave the seeds in the pool. */

/* Rank 0 gives the points, and learns how many lie outside the mesh, and the first of those. Their ids stay
 * unused, as do those of points in a body. On a mesh that moves, they hold for the shape that the host sees.
 */
whorl_status wh_seeds_at_points(const wh_tracks *tracks, wh_pool *pool, int32_t count, const double *position,
                                int32_t outside[2], wh_seeds *seeds);

/* Evenly over these zones, or over the volume if that is NULL, where the formula is not zero. That may be
 * NULL. Bodies get none. If it holds at no node, there are no lots. */
whorl_status wh_seeds_at_random(const wh_tracks *tracks, wh_pool *pool, const bool *zones,
                                const wh_formula *where, wh_seeds *seeds);

/* Adds this rank's share of the particles with ids from `first` up to `end`, which are whole releases. */
whorl_status wh_sow(wh_seeds *seeds, int64_t first, int64_t end, wh_particle_store *store);

#endif
