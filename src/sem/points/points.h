/* The inside of a set of points. The rank that holds a point's element evaluates it, and keeps such points
 * sorted by element. */
#ifndef WH_SEM_POINTS_POINTS_H
#define WH_SEM_POINTS_POINTS_H

#include "base/route.h"
#include "sem/points/locator.h"

struct whorl_points {
  wh_pool pool;
  int32_t count, elements, order;
  whorl_location *locations;
  wh_route route;            /* of this rank's points in other ranks' elements */
  wh_evaluate_args evaluate; /* what does not change from call to call, and the last call's basis */
  wh_place_args place;
  wh_pool buffers;   /* for the exchange; they grow with the number of fields */
  size_t most_bytes; /* of a point in them */
  void *host_answers, *host_replies;
};

#endif
