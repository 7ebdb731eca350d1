/* The kernels of gather-scatter. A group is a set of values that are combined, in order, into one result. */
#ifndef WH_GS_KERNELS_KERNELS_H
#define WH_GS_KERNELS_KERNELS_H

#include "device/stream.h"
#include <whorl/gs.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  int32_t fields, type, op;
} wh_gs_form;

/* Field f of item i is values[i * item + f * field]. */
typedef struct {
  void *values;
  size_t item, field;
} wh_gs_view;

/* Group g has the items index[k], for k from start[g] up to start[g + 1]. NULL stands for 0, 1, 2, ... */
typedef struct {
  const int32_t *start, *index;
} wh_gs_lists;

/* Groups of any size: the result of the items in `read` goes to all those in `write`. */
typedef struct {
  int32_t count;
  wh_gs_lists read, write;
} wh_gs_groups;

/* Small groups that are combined in place need no lists. A batch holds groups of one width, and each of its
 * lanes as many of them as fit in its slots. Member m of group g is at
 *
 *   index[(g / LANES * width + m) * LANES + g % LANES],
 *
 * so a warp loads its indices in one piece, and every thread has all its values in flight at once. Unused
 * slots hold -1. Batches are sorted by their first point, so that a line of memory is fetched once for all
 * the groups that need it. */
enum { WH_GS_LANES = 32, WH_GS_SLOTS = 8, WH_GS_BATCH = WH_GS_LANES * WH_GS_SLOTS };

typedef struct {
  uint8_t width, groups;
} wh_gs_shape;

typedef struct {
  int32_t count;
  const wh_gs_shape *shape; /* [count] */
  const int32_t *index;     /* [count][WH_GS_BATCH] */
} wh_gs_batches;

typedef struct {
  void (*groups)(whorl_stream *stream, wh_gs_form form, wh_gs_groups groups, wh_gs_view from, wh_gs_view to);
  void (*batches)(whorl_stream *stream, wh_gs_form form, wh_gs_batches batches, wh_gs_view points);
} wh_gs_kernels;

/* [whorl_type]. No count may be zero. */
typedef const wh_gs_kernels *wh_gs_kernels_by_type[WHORL_INT64 + 1];
extern const wh_gs_kernels_by_type wh_gs_kernels_cpu, wh_gs_kernels_cuda;

static inline void wh_gs_combine(whorl_stream *stream, wh_gs_form form, wh_gs_groups groups, wh_gs_view from,
                                 wh_gs_view to) {
  if (groups.count > 0)
    (*WH_BACKEND(stream->ctx, wh_gs_kernels))[form.type]->groups(stream, form, groups, from, to);
}

#ifdef __cplusplus
}
#endif
#endif
