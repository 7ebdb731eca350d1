/* Gather-scatter on one type. See gs/kernels/types.h. */

static void GS_NAME(groups)(whorl_stream *stream, wh_gs_form form, wh_gs_groups groups, wh_gs_view from,
                            wh_gs_view to) {
  (void)stream;
#pragma omp parallel for schedule(static) if (groups.count >= THREADED_GROUPS)
  for (int32_t g = 0; g < groups.count; g++)
    for (int field = 0; field < form.fields; field++)
      GS_NAME(combine_group)(form.op, groups, from, to, g, field);
}

/* Prefetches the points of a later batch, whose slots lie `ahead` further on. */
GS_INLINE void GS_NAME(combine_batch)(int op, int width, int groups, const int32_t *index, int ahead,
                                      GS_VALUE *values) {
  for (; groups > 0; groups -= WH_GS_LANES, index += width * WH_GS_LANES) {
    const int lanes = groups < WH_GS_LANES ? groups : WH_GS_LANES;
    for (int lane = 0; lane < lanes; lane++) {
      int32_t point[WH_GS_SLOTS] = {0};
#pragma GCC unroll 8
      for (int m = 0; m < width; m++) {
        __builtin_prefetch(values + index[ahead + m * WH_GS_LANES + lane], 1);
        point[m] = index[m * WH_GS_LANES + lane];
      }
      GS_VALUE result = values[point[0]];
#pragma GCC unroll 8
      for (int m = 1; m < width; m++) result = GS_NAME(combine)(op, result, values[point[m]]);
#pragma GCC unroll 8
      for (int m = 0; m < width; m++) values[point[m]] = result;
    }
  }
}

/* Sums over the faces, edges and vertices of a mesh are nearly all the work, and get loops of their own. */
static void GS_NAME(batch)(int op, wh_gs_shape shape, const int32_t *index, int ahead, GS_VALUE *values) {
  if (op == WHORL_OP_ADD && shape.width == 2)
    GS_NAME(combine_batch)(WHORL_OP_ADD, 2, shape.groups, index, ahead, values);
  else if (op == WHORL_OP_ADD && shape.width == 4)
    GS_NAME(combine_batch)(WHORL_OP_ADD, 4, shape.groups, index, ahead, values);
  else if (op == WHORL_OP_ADD && shape.width == 8)
    GS_NAME(combine_batch)(WHORL_OP_ADD, 8, shape.groups, index, ahead, values);
  else
    GS_NAME(combine_batch)(op, shape.width, shape.groups, index, ahead, values);
}

static void GS_NAME(batches)(whorl_stream *stream, wh_gs_form form, wh_gs_batches batches,
                             wh_gs_view points) {
  (void)stream;
#pragma omp parallel for schedule(static) if (batches.count >= THREADED_BATCHES)
  for (int32_t b = 0; b < batches.count; b++)
    for (int field = 0; field < form.fields; field++) GS_NAME(batch)
  (form.op, batches.shape[b], batches.index + (size_t)b * WH_GS_BATCH,
   b + BATCHES_AHEAD < batches.count ? BATCHES_AHEAD * WH_GS_BATCH : 0,
   (GS_VALUE *)points.values + field * points.field);
}

static const wh_gs_kernels GS_NAME(kernels) = {.groups = GS_NAME(groups), .batches = GS_NAME(batches)};
