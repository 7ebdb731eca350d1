/* Puts the values of a file into a flow. */
#include "flow/state.h"

#include "sem/assemble.h"

/* Elements of a file may differ in their last digits where they meet, so a node takes its owner's value. */
static whorl_status place(const wh_flow *flow, const double *values, double *vector) {
  const wh_space *space = flow->space;
  double *split = space->split;
  const size_t owned = space->numbering.nodes.owned;
  WH_CHECK(wh_agree(flow->pool.ctx, wh_write_elementwise(space, values, split)));
  wh_stream_note(space->stream, whorl_memset_async(space->stream, split + owned, 0,
                                                   (space->on_nodes.split_stride - owned) * sizeof *split));
  wh_collapse(space, 1);
  wh_copy_vector(space, split, vector);
  return WHORL_OK;
}

whorl_status wh_flow_place(wh_flow *flow, wh_flow_field field, const double *values) {
  double *vector = field < WH_FIELD_P    ? flow->u[0] + field * flow->space->stride
                   : field == WH_FIELD_P ? flow->p
                                         : *wh_flow_holder(flow, field);
  WH_CHECK(place(flow, values, vector));
  if (field < WH_FIELD_P) flow->carrier.current = 0;
  if (field == WH_FIELD_P)
    wh_affine_set(flow->space,
                  (wh_affine_args){.c = {1 / flow->settings.density}, .x = {vector}, .y = vector});
  return wh_agree(flow->pool.ctx, wh_flow_measure(flow));
}

void wh_flow_set_time(wh_flow *flow, double time) { flow->now.time = time; }
