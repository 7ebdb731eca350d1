/* A sum over the ranks by a fixed tree, in which every rank gets the same bits.
 *
 * The ranks are cut into nearly equal parts, and those again, down to single ranks. A round undoes one cut:
 * each rank knows the sum of its own part, gets that of every other part from one of its ranks, and adds them
 * in order. */
#ifndef WH_GS_REDUCTION_H
#define WH_GS_REDUCTION_H

#include "gs/transport/transport.h"

enum { WH_MOST_PARTS = 16, WH_MOST_ROUNDS = 8 };

typedef struct {
  int parts, peers;
  wh_peer peer[2 * WH_MOST_PARTS]; /* item n that is received is the sum of part n */
} wh_round;

int wh_count_rounds(int ranks);
wh_round wh_plan_round(int ranks, int rank, int round);

typedef struct wh_reducer wh_reducer;

/* Collective, on the network that is being opened. Destroy it whether or not this fails. */
whorl_status wh_reducer_create(whorl_context *ctx, wh_reducer **out);
void wh_reducer_destroy(wh_reducer *reducer); /* Collective. Accepts NULL. */

#endif
