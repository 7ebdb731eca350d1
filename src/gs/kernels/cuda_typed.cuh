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

/* Bit k of `firsts` is set where slot k starts a group.
 * Results grow towards a group's last slot, then spread back. */
GS_INLINE void GS_NAME(combine_lane)(int op, unsigned firsts, const int32_t (&index)[WH_GS_SLOTS],
                                     GS_VALUE *values) {
  GS_VALUE value[WH_GS_SLOTS];
#pragma unroll
  for (int k = 0; k < WH_GS_SLOTS; k++) value[k] = index[k] >= 0 ? load_with_line(values + index[k]) : 0;
#pragma unroll
  for (int k = 1; k < WH_GS_SLOTS; k++)
    if (!(firsts >> k & 1)) value[k] = GS_NAME(combine)(op, value[k - 1], value[k]);
#pragma unroll
  for (int k = WH_GS_SLOTS - 1; k > 0; k--)
    if (!(firsts >> k & 1)) value[k - 1] = value[k];
#pragma unroll
  for (int k = 0; k < WH_GS_SLOTS; k++)
    if (index[k] >= 0) __stcs(values + index[k], value[k]);
}

/* A warp takes a batch, and keeps its indices for all fields. */
template <bool ADDS>
static __global__ void __launch_bounds__(THREADS)
    GS_NAME(batches_kernel)(wh_gs_form form, wh_gs_batches batches, wh_gs_view points) {
  const unsigned b = blockIdx.x * (THREADS / WH_GS_LANES) + threadIdx.x / WH_GS_LANES;
  if (b >= (unsigned)batches.count) return;
  const int32_t *lane = batches.index + (size_t)b * WH_GS_BATCH + threadIdx.x % WH_GS_LANES;
  int32_t index[WH_GS_SLOTS];
#pragma unroll
  for (int k = 0; k < WH_GS_SLOTS; k++) index[k] = __ldcs(lane + k * WH_GS_LANES);
  const int width = batches.shape[b].width;
  const unsigned firsts = 1 | 1 << width | 1 << 2 * width | 1 << 3 * width;
#pragma unroll 1
  for (int field = 0; field < form.fields; field++) GS_NAME(combine_lane)
  (ADDS ? WHORL_OP_ADD : form.op, firsts, index, (GS_VALUE *)points.values + field * points.field);
}

static void GS_NAME(batches)(whorl_stream *stream, wh_gs_form form, wh_gs_batches batches,
                             wh_gs_view points) {
  const auto kernel =
      form.op == WHORL_OP_ADD ? GS_NAME(batches_kernel)<true> : GS_NAME(batches_kernel)<false>;
  const unsigned blocks = blocks_for((size_t)batches.count * WH_GS_LANES);
  const size_t shared = throttle(kernel, sizeof(GS_VALUE));
  kernel<<<blocks, THREADS, shared, (cudaStream_t)stream->native>>>(form, batches, points);
  wh_stream_launched(stream, "gs_batches");
}

static const wh_gs_kernels GS_NAME(kernels) = {.groups = GS_NAME(groups), .batches = GS_NAME(batches)};
