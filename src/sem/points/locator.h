/* The inside of a locator. A rank keeps a tree of its own elements, and one of a few boxes around each rank's
 * part of the mesh, which says where to send a point. */
#ifndef WH_SEM_POINTS_LOCATOR_H
#define WH_SEM_POINTS_LOCATOR_H

#include "device/pool.h"
#include "sem/points/kernels.h"

struct whorl_locator {
  wh_pool pool;
  wh_search_mesh mesh;
  wh_box *rank_tree;  /* host; its items are ranks */
  int32_t rank_boxes; /* its leaves */
  wh_pool pinned;     /* holds `stage`, from the first large search on a GPU */
  void *stage;
};

wh_lagrange wh_lobatto_lagrange(int order);

/* Fails unless the order lies between 1 and WH_MAX_NQ - 1. */
whorl_status wh_check_point_order(whorl_context *ctx, int32_t order);

/* Collective. Fails unless `value` is the same on every rank. */
whorl_status wh_check_alike(whorl_context *ctx, const char *name, double value);

/* Counts the points of each bin, and makes deal->next ready for dealing. Returns the first place of each bin,
 * and one more, or NULL after a failure, which is then the pool's. */
const int32_t *wh_count_bins(wh_pool *work, whorl_stream *stream, wh_deal_args *deal);

/* Puts the search of this rank's elements on the stream, with scratch from `work`. `found` is on the device,
 * and `position` anywhere. A point that is not finite gets a distance of NaN. */
whorl_status wh_search_here(wh_pool *work, const whorl_locator *locator, whorl_stream *stream, int32_t count,
                            const double *position, unsigned rounds, whorl_location *found);

/* Copies locations to the host, and waits. */
whorl_status wh_fetch_locations(whorl_locator *locator, whorl_stream *stream, int32_t count,
                                const whorl_location *found, whorl_location *host);

/* Collective. One round of a search of the whole mesh. Both arrays are on the host. */
whorl_status wh_locate(whorl_locator *locator, whorl_stream *stream, int32_t count, const double *position,
                       wh_find_rounds round, whorl_location *found);

#endif
