/* Channels over the context's transport. A failure of a transfer is noted in its stream. */
#ifndef WH_GS_CHANNEL_H
#define WH_GS_CHANNEL_H

#include "gs/transport/transport.h"

/* Collective. Copies the layout. */
whorl_status wh_channel_create(whorl_context *ctx, wh_channel_layout layout, wh_channel **out);

/* Collective. A channel on which every rank gets the `items` items of each, in rank order. */
whorl_status wh_channel_create_gather(whorl_context *ctx, size_t items, size_t max_item, wh_channel **out);
void wh_channel_destroy(wh_channel *channel); /* Collective. Accepts NULL. */

/* A whole transfer, on its own stream. */
void wh_channel_run(wh_channel *channel, wh_transfer transfer);

/* A transfer beside the work that its stream gets between the two calls. */
void wh_channel_begin(wh_channel *channel, wh_transfer transfer);
void wh_channel_end(wh_channel *channel, wh_transfer transfer);

#endif
