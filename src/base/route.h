/* Carries records of a fixed size between any ranks, and answers back. For set-up and output. A route is
 * planned once, and can then carry several arrays each way. */
#ifndef WH_BASE_ROUTE_H
#define WH_BASE_ROUTE_H

#include "base/context.h"

typedef struct {
  whorl_context *ctx;
  int32_t sent, received; /* records that leave and reach this rank */
  /* [rank]. Records arrive sorted by the rank they come from, and then in the order that they had there. */
  int *send_count, *send_start, *receive_count, *receive_start;
  int32_t *slot; /* [sent]: each record's place in the send buffer; NULL if they are in order already */
} wh_route;

/* Collective. Record i will go to rank to[i]. Free the route whether or not this fails. */
whorl_status wh_route_plan(whorl_context *ctx, int32_t count, const int *to, wh_route *route);

/* Collective. Sends route->sent records of `size` bytes, and fills `received` with route->received. */
whorl_status wh_route_send(const wh_route *route, const void *records, size_t size, void *received);

/* Collective. Sends an answer for each record received: replies[i] is the answer to this rank's record i. */
whorl_status wh_route_reply(const wh_route *route, const void *answers, size_t size, void *replies);

/* Local. Accepts a zeroed route, and leaves one. */
void wh_route_free(wh_route *route);

/* Items 0 to total - 1, dealt in near-equal runs: rank r has those from wh_slice_start(total, ranks, r) up to
 * the start of rank r + 1. */
static inline int64_t wh_slice_start(int64_t total, int ranks, int rank) {
  const int64_t longer = total % ranks;
  return total / ranks * rank + (rank < longer ? rank : longer);
}

static inline int64_t wh_slice_length(int64_t total, int ranks, int rank) {
  return total / ranks + (rank < total % ranks);
}

static inline int wh_slice_owner(int64_t total, int ranks, int64_t item) {
  const int64_t run = total / ranks, longer = total % ranks;
  return (int)(item < longer * (run + 1) ? item / (run + 1) : (item - longer) / run);
}

#endif
