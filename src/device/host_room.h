/* How much more of the host's memory this process may take. */
#ifndef WH_DEVICE_HOST_ROOM_H
#define WH_DEVICE_HOST_ROOM_H

#include <stdint.h>

typedef struct {
  double bytes;      /* infinite if there is no such limit, or it cannot be told */
  int32_t shared_by; /* processes of a node that have the same value draw on the same memory; not negative */
} wh_room;

wh_room wh_room_on_node(void);   /* with its swap space */
wh_room wh_room_in_cgroup(void); /* the tightest of its control group and those above, in version 1 or 2 */
wh_room wh_room_in_address_space(void); /* under `ulimit -v` */

#endif
