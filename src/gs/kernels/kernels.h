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

/* Small groups that are combined in place need no lists. A tile holds a run of them in its slots. A group
 * takes 8, 4 or 2 slots in a row, and the widest come first. A CPU goes through the slots.
 *
 * A GPU visits a tile's points in the order of memory, so that a line is read and written in one piece, not
 * once for each of its groups, and the values meet in shared memory. A word describes a point:
 *
 *   bits 0-2    the group's members, less one; 0 in the unused words at the end of a tile
 *   bits 3-12   the point's slot
 *   bits 13-21  its distance from the start of its page
 *   bits 22-31  that page, counted within the tile
 *
 * Only the pages say where a tile lies, so the tiles of a regular mesh share a few patterns of words. */
enum { WH_GS_WIDEST = 8, WH_GS_TILE = 1024, WH_GS_PAGE = 512 };
enum { WH_GS_SLOT_SHIFT = 3, WH_GS_OFFSET_SHIFT = 13, WH_GS_PAGE_SHIFT = 22 };

/* A tile's groups, by the slots that they take. */
typedef struct {
  int16_t eights, fours, twos;
} wh_gs_widths;

typedef struct {
  int32_t first_page, pattern;
} wh_gs_tile;

typedef struct {
  int32_t count;
  /* On a CPU: */
  const wh_gs_widths *widths; /* [count] */
  const int32_t *points;      /* [count][WH_GS_TILE], by slot; -1 in the unused ones */
  /* On a GPU: */
  const wh_gs_tile *tile; /* [count] */
  const int32_t *pages;   /* the first point of each */
  const uint32_t *words;  /* [pattern][WH_GS_TILE] */
} wh_gs_tiles;

typedef struct {
  void (*groups)(whorl_stream *stream, wh_gs_form form, wh_gs_groups groups, wh_gs_view from, wh_gs_view to);
  void (*tiles)(whorl_stream *stream, wh_gs_form form, wh_gs_tiles tiles, wh_gs_view points);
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
