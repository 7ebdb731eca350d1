/* The fields of a flow, as others read and write them. */
#include "flow/parts.h"

#include "sem/assemble.h"
#include <math.h>
#include <string.h>

const wh_space *wh_flow_space(const wh_flow *flow) { return flow->space; }

int32_t wh_flow_scalar_count(const wh_flow *flow) { return flow->scalar_count; }

int32_t wh_flow_field_count(const wh_flow *flow) {
  return WH_FIRST_SCALAR + flow->scalar_count + flow->model_count;
}

const char *wh_flow_field_name(const wh_flow *flow, wh_flow_field field) {
  return field == WH_FIELD_P ? "p" : wh_component_name(wh_variable_of(flow, field), field);
}

wh_flow_field wh_flow_find_field(const wh_flow *flow, const char *name) {
  for (wh_flow_field field = 0; field < wh_flow_field_count(flow); field++)
    if (!strcmp(name, wh_flow_field_name(flow, field))) return field;
  return -1;
}

double wh_flow_scalar_size(const wh_flow *flow, wh_flow_field field) {
  return sqrt(flow->scalar[field - WH_FIRST_SCALAR].means.nodal_square);
}

/* Of a field in the levels of its variable. */
static size_t offset_of(const wh_flow *flow, wh_flow_field field) {
  return field < WH_FIELD_P ? field * flow->space->stride : 0;
}

static double *vector_of(const wh_flow *flow, wh_flow_field field) {
  return field == WH_FIELD_P ? flow->pressure.p
                             : wh_newest(wh_variable_of(flow, field)) + offset_of(flow, field);
}

/* After a failure no rank keeps the vector, so that all take the same way if they are asked again. */
static whorl_status make_shown_pressure(wh_flow *flow) {
  double *vector = wh_new_vector(flow->space, &flow->pool, WHORL_FLOAT64, 1, "shown pressure");
  const whorl_status st = wh_agree(flow->pool.ctx, flow->pool.status);
  if (st == WHORL_OK)
    flow->shown_pressure = vector;
  else
    wh_pool_drop(&flow->pool, vector);
  flow->pool.status = WHORL_OK;
  return st;
}

static whorl_status show_pressure(wh_flow *flow) {
  const double density = flow->pressure.density;
  double offset;
  if (!flow->shown_pressure) WH_CHECK(make_shown_pressure(flow));
  WH_CHECK(wh_pressure_offset(&flow->pressure, &offset));
  wh_affine_set(flow->space, (wh_affine_args){.constant = density * offset,
                                              .c = {density},
                                              .x = {flow->pressure.p},
                                              .y = flow->shown_pressure});
  return WHORL_OK;
}

whorl_status wh_flow_values(wh_flow *flow, wh_flow_field field, const double **values) {
  if (field == WH_FIELD_P) WH_CHECK(show_pressure(flow));
  *values = field == WH_FIELD_P ? flow->shown_pressure : vector_of(flow, field);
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

static whorl_status note_change(wh_flow *flow, wh_flow_field field) {
  double *p = flow->pressure.p;
  if (field < WH_FIELD_P) flow->advection.advecting.current = 0;
  if (field == WH_FIELD_P)
    wh_affine_set(flow->space, (wh_affine_args){.c = {1 / flow->pressure.density}, .x = {p}, .y = p});
  return wh_agree(flow->pool.ctx, wh_flow_measure(flow));
}

whorl_status wh_flow_write(wh_flow *flow, wh_flow_field field, const double *values) {
  const wh_space *space = flow->space;
  if (field >= WH_FIRST_SCALAR + flow->scalar_count)
    return wh_fail(flow->pool.ctx, WHORL_ERR_ARGUMENT,
                   "\"%s\" is computed by its model, and cannot be written", wh_flow_field_name(flow, field));
  WH_CHECK(take_values(flow, field, values));
  if (field == WH_FIELD_P)
    wh_copy_vector(space, space->split, flow->pressure.p);
  else
    replace_levels(space, space->split, wh_variable_of(flow, field)->level, offset_of(flow, field));
  return note_change(flow, field);
}

/* Elements of a file may differ in their last digits where they meet, so a node takes its owner's value. */
whorl_status wh_flow_place(wh_flow *flow, wh_flow_field field, const double *values) {
  const wh_space *space = flow->space;
  double *split = space->split;
  const size_t owned = space->numbering.nodes.owned;
  WH_CHECK(wh_agree(flow->pool.ctx, wh_write_elementwise(space, values, split)));
  wh_stream_note(space->stream, whorl_memset_async(space->stream, split + owned, 0,
                                                   (space->on_nodes.split_stride - owned) * sizeof *split));
  wh_collapse(space, 1);
  wh_copy_vector(space, split, vector_of(flow, field));
  return note_change(flow, field);
}

void wh_flow_set_time(wh_flow *flow, double time) { flow->now.time = flow->system.time = time; }

whorl_status wh_flow_load(wh_flow *flow, int32_t zone, const double centre[3], wh_load *load) {
  return wh_find_load(&flow->loads, flow->velocity, &flow->pressure, zone, centre, load);
}

whorl_status wh_flow_applied_flux(wh_flow *flow, wh_flow_field field, int32_t zone, double part[2]) {
  const wh_equation *eq = &flow->scalar[field - WH_FIRST_SCALAR];
  WH_CHECK(wh_patches_integral(flow->space, &eq->conditions.flux[0], zone, NULL, &part[0]));
  return wh_patches_integral(flow->space, &eq->conditions.transfer, zone, wh_newest(eq->u), &part[1]);
}
