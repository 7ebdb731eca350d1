/* How particles lie on the device: in columns of 8-byte words, with a row for each. Rows are in no fixed
 * order, so nothing that is computed for a particle may depend on its row. */
#ifndef WH_PARTICLES_COLUMNS_H
#define WH_PARTICLES_COLUMNS_H

#include "backend/nodes.h"

/* All from WH_POSITION on are three columns, and all from WH_FLUID on are vectors that turn with the
 * particle. */
enum {
  WH_BERTH,
  WH_ID,
  WH_POSITION,                    /* round an axis: x, the radius and the angle */
  WH_REFERENCE = WH_POSITION + 3, /* r, s and t in its element */
  WH_FLUID = WH_REFERENCE + 3,    /* the fluid's velocity there, */
  WH_EARLIER = WH_FLUID + 3,      /* and where the particle was one and two steps before */
  WH_EARLIEST = WH_EARLIER + 3,
  WH_TRACER_COLUMNS = WH_EARLIEST + 3,
  WH_VELOCITY = WH_TRACER_COLUMNS,
  WH_HEAVY_COLUMNS = WH_VELOCITY + 3,
  WH_UNDRAGGED = WH_HEAVY_COLUMNS, /* the velocity that it would have without the drag of this step */
  WH_GRIP = WH_UNDRAGGED + 3,      /* one number: see reaction.sweeps.h */
  WH_MOST_COLUMNS
};

/* Within a move: where the rest of the way starts, for one that goes to another rank; and the normal of the
 * wall that it last struck, which has ended its history. */
enum { WH_SET_OUT = WH_REFERENCE, WH_LAST_WALL = WH_EARLIER };

/* One that has stuck to a wall at rest keeps the element and the r of its impact, which name that wall, while
 * the mesh slides on. It has this r if a restart did not find it in the mesh. */
enum { WH_OFF_MESH = 2 };

/* Only the first three last beyond a step. A row that is gone stays until the next sort. */
enum {
  WH_FLYING = 1,
  WH_STUCK = 2,
  WH_GONE = 4,
  WH_ASTRAY = 8,    /* it has moved, and its element is yet to be found */
  WH_LEAVING = 16,  /* through `face`, for another rank */
  WH_CORRECTED = 32 /* beside those: it has moved a second time in this step */
};

typedef struct __attribute__((aligned(8))) {
  int32_t element;
  uint8_t state;
  uint8_t levels : 4; /* of the fluid's velocity, that this step goes by; 0 starts the history anew */
  uint8_t face : 4;
  uint8_t strikes; /* on walls in this move, */
  uint8_t hops;    /* and the faces that it has passed since the last */
} wh_berth;

typedef struct {
  int count;
  double *of[WH_MOST_COLUMNS];
} wh_columns;

/* What kernels count for the host. The zones follow, and then the bodies, with those that have ended on each.
 */
enum { WH_STARTERS, WH_LEAVERS, WH_LOST, WH_FIRST_ZONE };

/* The rows of each element lie together in `order`. Those that are stuck have one more bin. */
typedef struct {
  int32_t elements;
  int32_t *start, *end; /* [bin] */
  int32_t *order;
  int32_t *total; /* in all bins */
} wh_row_bins;

/* A vector of a space with three fields, as each element sees it. */
typedef struct {
  const wh_part *parts;
  const void *values;
  size_t stride;
  bool is_single;
} wh_carrier;

#endif
