/* Gather-scatter on one type. See gs/kernels/types.h. */

static __global__ void GS_NAME(groups_kernel)(wh_gs_form form, wh_gs_groups groups, wh_gs_view from,
                                              wh_gs_view to) {
  const unsigned g = blockIdx.x * THREADS + threadIdx.x;
  if (g >= (unsigned)groups.count) return;
  for (int field = blockIdx.y; field < form.fields; field += gridDim.y)
    GS_NAME(combine_group)(form.op, groups, from, to, g, field);
}

static void GS_NAME(groups)(whorl_stream *stream, wh_gs_form form, wh_gs_groups groups, wh_gs_view from,
                            wh_gs_view to) {
  const dim3 grid(blocks_for(groups.count), min(form.fields, (int)MOST_FIELD_BLOCKS));
  GS_NAME(groups_kernel)<<<grid, THREADS, 0, (cudaStream_t)stream->native>>>(form, groups, from, to);
  wh_stream_launched(stream, "gs_groups");
}

struct alignas(2 * sizeof(GS_VALUE)) GS_NAME(pair) {
  GS_VALUE first, second;
};

GS_INLINE GS_VALUE GS_NAME(combine_slots)(int op, const GS_VALUE *slots, unsigned last) {
  const auto *pairs = (const GS_NAME(pair) *)slots;
  GS_NAME(pair) pair = pairs[0];
  GS_VALUE result = GS_NAME(combine)(op, pair.first, pair.second);
#pragma unroll
  for (unsigned m = 2; m < WH_GS_WIDEST; m += 2) {
    if (m > last) break;
    pair = pairs[m / 2];
    result = GS_NAME(combine)(op, result, pair.first);
    if (m < last) result = GS_NAME(combine)(op, result, pair.second);
  }
  return result;
}

/* A block takes one field of a tile. Every member of a group computes the result for itself. */
template <bool ADDS>
static __global__ void __launch_bounds__(TILE_THREADS)
    GS_NAME(tiles_kernel)(wh_gs_form form, wh_gs_tiles tiles, wh_gs_view points) {
  const wh_gs_tile tile = tiles.tile[blockIdx.x / form.fields];
  const uint32_t *words = tiles.words + (size_t)tile.pattern * WH_GS_TILE + threadIdx.x;
  GS_VALUE *const values = (GS_VALUE *)points.values + blockIdx.x % form.fields * points.field;
  GS_VALUE *const slots = (GS_VALUE *)shared, value[POINTS_A_THREAD];
  uint32_t word[POINTS_A_THREAD];
  int32_t point[POINTS_A_THREAD];
  for (int k = 0; k < POINTS_A_THREAD; k++) word[k] = __ldg(words + k * TILE_THREADS);
  for (int k = 0; k < POINTS_A_THREAD; k++) point[k] = point_of(word[k], tiles.pages + tile.first_page);
  for (int k = 0; k < POINTS_A_THREAD; k++) value[k] = word[k] ? load_with_line(values + point[k]) : 0;
  for (int k = 0; k < POINTS_A_THREAD; k++)
    if (word[k]) slots[slot_of(word[k])] = value[k];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < POINTS_A_THREAD; k++)
    if (word[k])
      __stcs(values + point[k], GS_NAME(combine_slots)(ADDS ? WHORL_OP_ADD : form.op,
                                                       slots + first_slot(word[k]), last_member(word[k])));
}

static void GS_NAME(tiles)(whorl_stream *stream, wh_gs_form form, wh_gs_tiles tiles, wh_gs_view points) {
  const auto kernel = form.op == WHORL_OP_ADD ? GS_NAME(tiles_kernel)<true> : GS_NAME(tiles_kernel)<false>;
  const unsigned blocks = (unsigned)tiles.count * form.fields; /* 2^31 would take terabytes */
  const size_t bytes = throttle(kernel, sizeof(GS_VALUE));
  kernel<<<blocks, TILE_THREADS, bytes, (cudaStream_t)stream->native>>>(form, tiles, points);
  wh_stream_launched(stream, "gs_tiles");
}

static const wh_gs_kernels GS_NAME(kernels) = {.groups = GS_NAME(groups), .tiles = GS_NAME(tiles)};
