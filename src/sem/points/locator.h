/* The inside of a locator. A rank keeps a tree of its own elements, and one of a few boxes around each rank's
 * part of the mesh, which says where to send a point. */
#ifndef WH_SEM_POINTS_LOCATOR_H
#define WH_SEM_POINTS_LOCATOR_H

#include "device/pool.h"
#include "sem/points/kernels.h"

struct whorl_locator {
  wh_pool pool;
  wh_search_mesh mesh;
  wh_box extent;      /* of this rank's elements */
  wh_box *rank_tree;  /* host; its items are ranks */
  int32_t rank_boxes; /* its leaves */
};

wh_lagrange wh_lobatto_lagrange(int order);

/* Fails unless the order lies between 1 and WH_MAX_NQ - 1. */
whorl_status wh_check_point_order(whorl_context *ctx, int32_t order);

/* Collective. Fails unless `value` is the same on every rank. */
whorl_status wh_check_alike(whorl_context *ctx, const char *name, double value);

/* Collective. Finds the mesh's nearest point within `radius`, the tolerance or INFINITY, of each position.
 * Both arrays are on the host. */
whorl_status wh_locate(whorl_locator *locator, whorl_stream *stream, int32_t count, const double *position,
                       double radius, whorl_location *found);

#endif
