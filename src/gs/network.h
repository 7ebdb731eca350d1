/* The choice and the life of a context's transport. */
#ifndef WH_GS_NETWORK_H
#define WH_GS_NETWORK_H

#include "base/context.h"

/* Collective. Sets ctx->network to one that has passed wh_network_check. */
whorl_status wh_network_open(whorl_context *ctx, whorl_transport wanted);
void wh_network_close(whorl_context *ctx); /* Collective. Does nothing if none is open. */

/* Collective. Tests exchanges and reductions against known answers. Unless `seconds` is NULL, it gets the
 * time that one of each takes on the slowest rank. */
whorl_status wh_network_check(whorl_context *ctx, double *seconds);

#endif
