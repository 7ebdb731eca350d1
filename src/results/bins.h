/* Weighted sums over sets of points that are spread over the ranks: planes, lines, rings or walls. */
#ifndef WH_RESULTS_BINS_H
#define WH_RESULTS_BINS_H

#include "device/pool.h"
#include "results/kernels.h"

typedef struct {
  int32_t bin, point;
  double weight;
} wh_term;

typedef struct {
  whorl_context *ctx;
  int32_t count;
  double *weight; /* of each bin, on all ranks together */
  wh_bin_args args;
  double *host_sums;
} wh_bins;

/* Collective. Takes this rank's terms, in any order, for sets of up to `moments`. All belongs to the pool. */
whorl_status wh_bins_create(wh_pool *pool, int32_t count, int moments, const wh_term *terms,
                            size_t term_count, wh_bins *bins);

/* The moments of one array. */
wh_moments wh_plain_values(const double *values);

/* Collective, and waits. Leaves [bin][moment] in bins->host_sums, on every rank. */
whorl_status wh_bins_sum(wh_bins *bins, const wh_moments *of);

#endif
