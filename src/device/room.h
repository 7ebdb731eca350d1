/* Whether the ranks have room for more. All calls are collective. */
#ifndef WH_DEVICE_ROOM_H
#define WH_DEVICE_ROOM_H

#include "base/context.h"

enum { WH_IN_GPU, WH_IN_ADDRESS_SPACE, WH_IN_CGROUP, WH_IN_NODE, WH_STORES }; /* memory that can run out */

/* One kind of memory, as this rank shares it with others. */
typedef struct {
  const char *name;  /* "its GPU" */
  double free, need; /* in bytes, for all of them */
  int ranks;
} wh_store;

/* For a rank that needs so many bytes of its device, and of the host beside that. */
void wh_find_stores(whorl_context *ctx, double on_device, double on_host, wh_store stores[WH_STORES]);

/* WHORL_ERR_MEMORY, with the figures, if a store has less than is needed. */
whorl_status wh_require_room(whorl_context *ctx, double on_device, double on_host);

#endif
