/* The fields of a flow, as others read and write them. */
#include "flow/state.h"

#include "sem/assemble.h"
#include "sem/positions.h"
#include <math.h>
#include <string.h>

const wh_space *wh_flow_space(const wh_flow *flow) { return flow->space; }

int32_t wh_flow_scalar_count(const wh_flow *flow) { return flow->settings.scalar_count; }

static wh_flow_field first_eddy(const wh_flow *flow) { return WH_FIRST_SCALAR + flow->settings.scalar_count; }

int32_t wh_flow_field_count(const wh_flow *flow) { return first_eddy(flow) + flow->settings.eddy_count; }

const char *wh_flow_field_name(const wh_flow *flow, wh_flow_field field) {
  static const char *const names[] = {"u", "v", "w", "p"};
  if (field >= first_eddy(flow)) return flow->eddy[field - first_eddy(flow)].settings.name;
  return field >= WH_FIRST_SCALAR ? flow->scalar[field - WH_FIRST_SCALAR].settings.name : names[field];
}

wh_flow_field wh_flow_find_field(const wh_flow *flow, const char *name) {
  for (wh_flow_field field = 0; field < wh_flow_field_count(flow); field++)
    if (!strcmp(name, wh_flow_field_name(flow, field))) return field;
  return -1;
}

double *const *wh_flow_holder(const wh_flow *flow, wh_flow_field field) {
  if (field >= first_eddy(flow)) return &flow->eddy[field - first_eddy(flow)].values;
  return field >= WH_FIRST_SCALAR ? flow->scalar[field - WH_FIRST_SCALAR].u : NULL;
}

whorl_status wh_pressure_offset(const wh_flow *flow, double *offset) {
  *offset = 0;
  if (flow->boundaries.has_outflow) return WHORL_OK;
  WH_CHECK(wh_agree(flow->pool.ctx, wh_integral(flow->space, flow->p, offset)));
  *offset /= -flow->space->volume;
  return WHORL_OK;
}

/* After a failure no rank keeps the vector, so that all take the same way if they are asked again. */
static whorl_status make_shown_pressure(wh_flow *flow) {
  double *vector = wh_new_vector(flow->space, &flow->pool, WHORL_FLOAT64, 1, "shown pressure");
  const whorl_status st = wh_agree(flow->pool.ctx, flow->pool.status);
  if (st == WHORL_OK)
    flow->shown_p = vector;
  else
    wh_pool_drop(&flow->pool, vector);
  flow->pool.status = WHORL_OK;
  return st;
}

static whorl_status show_pressure(wh_flow *flow) {
  const double density = flow->settings.density;
  double offset;
  if (!flow->shown_p) WH_CHECK(make_shown_pressure(flow));
  WH_CHECK(wh_pressure_offset(flow, &offset));
  wh_affine_set(
      flow->space,
      (wh_affine_args){.constant = density * offset, .c = {density}, .x = {flow->p}, .y = flow->shown_p});
  return WHORL_OK;
}

whorl_status wh_flow_values(wh_flow *flow, wh_flow_field field, const double **values) {
  if (field == WH_FIELD_P) WH_CHECK(show_pressure(flow));
  *values = field < WH_FIELD_P    ? flow->u[0] + field * flow->space->stride
            : field == WH_FIELD_P ? flow->shown_p
                                  : *wh_flow_holder(flow, field);
  return WHORL_OK;
}

whorl_status wh_flow_read(wh_flow *flow, wh_flow_field field, double *values) {
  const double *vector;
  WH_CHECK(wh_flow_values(flow, field, &vector));
  return wh_agree(flow->pool.ctx, wh_read_elementwise(flow->space, vector, 0, values));
}

/* Leaves the values in the split vector, with the owner's at each node that ranks share. */
static whorl_status take_values(const wh_flow *flow, wh_flow_field field, const double *values) {
  const wh_space *space = flow->space;
  whorl_context *ctx = flow->pool.ctx;
  const void *const split = space->split;
  double squares;
  wh_stream_note(space->stream, whorl_memset_async(space->stream, space->split, 0,
                                                   space->on_nodes.split_stride * sizeof *values));
  WH_CHECK(
      wh_agree(ctx, whorl_copy(ctx, space->split, values, space->numbering.nodes.owned * sizeof *values)));
  wh_halo_begin(space, WHORL_FLOAT64, 1);
  wh_halo_end(space, WHORL_FLOAT64, 1);
  WH_CHECK(wh_agree(ctx, wh_dots(space, WHORL_FLOAT64, split, split, 1, &split, &squares, NULL)));
  if (isfinite(squares)) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the new values of \"%s\" are not all finite",
                 wh_flow_field_name(flow, field));
}

/* Earlier levels move by as much, or the next step would take the change for a rate. */
static void replace_levels(const wh_space *space, const double *values, double *const level[3],
                           size_t offset) {
  for (int j = 1; j < 3 && level[j]; j++)
    wh_affine_add(space,
                  (wh_affine_args){.c = {1, -1}, .x = {values, level[0] + offset}, .y = level[j] + offset});
  wh_copy_vector(space, values, level[0] + offset);
}

whorl_status wh_flow_write(wh_flow *flow, wh_flow_field field, const double *values) {
  const wh_space *space = flow->space;
  if (field >= first_eddy(flow))
    return wh_fail(flow->pool.ctx, WHORL_ERR_ARGUMENT,
                   "\"%s\" is computed by its model, and cannot be written", wh_flow_field_name(flow, field));
  WH_CHECK(take_values(flow, field, values));
  if (field < WH_FIELD_P) flow->carrier.current = 0;
  if (field == WH_FIELD_P)
    wh_affine_set(space,
                  (wh_affine_args){.c = {1 / flow->settings.density}, .x = {space->split}, .y = flow->p});
  else if (field < WH_FIELD_P)
    replace_levels(space, space->split, flow->u, field * space->stride);
  else
    replace_levels(space, space->split, wh_flow_holder(flow, field), 0);
  return wh_agree(flow->pool.ctx, wh_flow_measure(flow));
}

whorl_status wh_flow_need_points(wh_flow *flow) {
  if (flow->points.position) return WHORL_OK;
  const size_t count = flow->space->count;
  wh_pool pool = {.ctx = flow->pool.ctx};
  double *host;
  whorl_status st;
  WH_TRY(wh_node_positions(flow->space, &pool, 0, &host));
  flow->points = (wh_points){wh_pool_upload(&flow->pool, host, 3 * count, sizeof *host, "positions of nodes"),
                             count, count};
  st = wh_agree(pool.ctx, flow->pool.status);
done:
  wh_pool_free(&pool);
  return st;
}
