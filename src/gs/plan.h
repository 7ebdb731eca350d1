/* The inside of a gather-scatter plan. */
#ifndef WH_GS_PLAN_H
#define WH_GS_PLAN_H

#include "gs/channel.h"

/* The plain operation, or its transpose. The halo is the nodes that other ranks have too. Their partial
 * results pass through the plan's buffer: first those to send, then this rank's own, then those received. An
 * item of it holds all fields, so a peer gets one message. */
typedef struct {
  wh_gs_groups local;    /* nodes of this rank alone that fit no tile */
  wh_gs_groups pack;     /* the halo: points to buffer */
  wh_gs_groups unpack;   /* the halo: buffer to points */
  int32_t received_from; /* the first item of the buffer that is received */
  wh_channel *channel;   /* NULL on one rank */
  /* Only with assembled vectors: */
  wh_gs_groups gather, scatter;
} wh_gs_direction;

struct whorl_gs {
  wh_pool pool;
  int32_t points, max_fields;
  wh_gs_tiles tiles;
  wh_gs_direction direction[2]; /* [transpose]; the same twice if no rank has a negative id */
  void *buffer;
  whorl_gs_data begun; /* of the exchange under way; its size is 0 if there is none */
  /* Only with assembled vectors: */
  int32_t count, owned;
  int64_t *ids;
  wh_gs_lists halo_entries; /* of each node of the halo */
};

/* Lets the messages of an exchange under way arrive, and touches no points: they may be gone. */
void wh_gs_abandon(whorl_gs *gs);

#endif
