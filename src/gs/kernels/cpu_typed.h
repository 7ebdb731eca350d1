/* Gather-scatter on one type. See gs/kernels/types.h. */

static void GS_NAME(groups)(whorl_stream *stream, wh_gs_form form, wh_gs_groups groups, wh_gs_view from,
                            wh_gs_view to) {
  (void)stream;
#pragma omp parallel for schedule(static) if (groups.count >= THREADED_GROUPS)
  for (int32_t g = 0; g < groups.count; g++)
    for (int field = 0; field < form.fields; field++)
      GS_NAME(combine_group)(form.op, groups, from, to, g, field);
}

/* Prefetches the points of a later tile, whose slots lie `ahead` further on. */
GS_INLINE void GS_NAME(combine_slots)(int op, int members, const int32_t *slots, int ahead,
                                      GS_VALUE *values) {
  int32_t point[WH_GS_WIDEST] = {0};
#pragma GCC unroll 8
  for (int m = 0; m < members; m++) {
    __builtin_prefetch(values + slots[ahead + m], 1);
    point[m] = slots[m];
  }
  GS_VALUE result = values[point[0]];
#pragma GCC unroll 8
  for (int m = 1; m < members; m++) result = GS_NAME(combine)(op, result, values[point[m]]);
#pragma GCC unroll 8
  for (int m = 0; m < members; m++) values[point[m]] = result;
}

GS_INLINE void GS_NAME(combine_tile)(int op, wh_gs_widths widths, const int32_t *slots, int ahead,
                                     GS_VALUE *values) {
  for (int g = 0; g < widths.eights; g++, slots += WH_GS_WIDEST) {
    int members = WH_GS_WIDEST;
    while (slots[members - 1] < 0) members--;
    GS_NAME(combine_slots)(op, members, slots, ahead, values);
  }
  for (int g = 0; g < widths.fours; g++, slots += 4)
    if (slots[3] < 0)
      GS_NAME(combine_slots)(op, 3, slots, ahead, values);
    else
      GS_NAME(combine_slots)(op, 4, slots, ahead, values);
  for (int g = 0; g < widths.twos; g++, slots += 2) GS_NAME(combine_slots)(op, 2, slots, ahead, values);
}

/* Sums are nearly all the work, and get loops of their own. */
static void GS_NAME(tiles)(whorl_stream *stream, wh_gs_form form, wh_gs_tiles tiles, wh_gs_view points) {
  (void)stream;
#pragma omp parallel for schedule(static) if (tiles.count >= THREADED_TILES)
  for (int32_t t = 0; t < tiles.count; t++) {
    const int32_t *slots = tiles.points + (size_t)t * WH_GS_TILE;
    const int ahead = t + 1 < tiles.count ? WH_GS_TILE : 0;
    for (int field = 0; field < form.fields; field++) {
      GS_VALUE *values = (GS_VALUE *)points.values + field * points.field;
      if (form.op == WHORL_OP_ADD)
        GS_NAME(combine_tile)(WHORL_OP_ADD, tiles.widths[t], slots, ahead, values);
      else
        GS_NAME(combine_tile)(form.op, tiles.widths[t], slots, ahead, values);
    }
  }
}

static const wh_gs_kernels GS_NAME(kernels) = {.groups = GS_NAME(groups), .tiles = GS_NAME(tiles)};
