#include "sim/solid_fields.h"

#include "equation/conjugate.h"
#include "gs/pick.sweeps.h"
#include "sem/assemble.h"
#include <string.h>

bool wh_field_has_solids(const wh_field *field) {
  if (!field) return false;
  if (field->kind == WH_OWN_FIELD) return wh_flow_conjugate(field->all->flow, field->index);
  for (int n = 0; n < WH_MAX_INPUTS; n++)
    if (wh_field_has_solids(field->input[n])) return true;
  return false;
}

static const wh_space *whole_space(const wh_flow *flow) {
  wh_flow_field field = WH_FIRST_SCALAR;
  while (!wh_flow_conjugate(flow, field)) field++;
  return wh_system_of(wh_flow_conjugate(flow, field))->space;
}

static whorl_status list_nodes(wh_fields *fields, wh_pool *work) {
  wh_parts *parts = fields->parts;
  const wh_space *space = parts->space, *fluid = wh_flow_space(fields->flow),
                 *whole = whole_space(fields->flow);
  const int nq = space->reference.nq, points = nq * nq * wh_layers(space->mesh, nq);
  const size_t count = space->count;
  int32_t *of_fluid = wh_pool_host(work, 3 * count, sizeof *of_fluid, "nodes with the solids");
  WH_CHECK(work->status);
  int32_t *of_either = of_fluid + count, *of_copies = of_either + count;
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int n = 0; n < points; n++) {
      const int32_t node = wh_node_of(&space->numbering, e, n);
      of_fluid[node] = WH_PICK_ZERO;
      of_either[node] = WH_PICK_OTHER - wh_node_of(&whole->numbering, e, n);
      of_copies[node] = wh_copy_of(&whole->numbering, e, n);
    }
  for (int32_t e = 0; e < fluid->mesh->count; e++)
    for (int n = 0; n < points; n++) {
      const int32_t node = wh_node_of(&space->numbering, fluid->mesh->in_whole[e], n);
      of_fluid[node] = of_either[node] = wh_node_of(&fluid->numbering, e, n);
    }
  parts->of_fluid =
      wh_pool_upload(&fields->pool, of_fluid, 3 * count, sizeof *of_fluid, "nodes with the solids");
  WH_CHECK(fields->pool.status);
  parts->of_either = parts->of_fluid + count;
  parts->of_copies = parts->of_either + count;
  return WHORL_OK;
}

whorl_status wh_fields_with_solids(wh_fields *fields, wh_fields **out) {
  *out = fields->parts ? fields : fields->with_solids;
  if (*out) return WHORL_OK;
  whorl_context *ctx = fields->pool.ctx;
  const wh_space *fluid = wh_flow_space(fields->flow);
  WH_CHECK(wh_fields_create(fields->c, fields->flow, &fields->with_solids));
  wh_fields *made = *out = fields->with_solids;
  made->parts = wh_pool_host(&made->pool, 1, sizeof *made->parts, "fields");
  WH_CHECK(wh_agree(ctx, made->pool.status));
  made->fluid = fields;
  WH_CHECK(wh_space_create(fluid->mesh->parted, fluid->reference.nq, WH_FULL_SPACE, &made->parts->space));
  wh_pool work = {.ctx = ctx};
  const whorl_status st = wh_agree(ctx, list_nodes(made, &work));
  wh_pool_free(&work);
  return st;
}

static wh_field *lift(wh_fields *to, wh_field *field);

static wh_field *make_counterpart(wh_fields *to, wh_field *field) {
  for (int axis = 0; axis < 3; axis++)
    if (field == field->all->position[axis]) return wh_field_position(to, axis);
  if (field->kind == WH_OWN_FIELD) return wh_field_own(to, field->index);
  if (field->kind == WH_FIXED_FIELD)
    return wh_field_new(to, (wh_field){.kind = WH_EXTENDED_FIELD, .input = {field}}, 1);
  if (field->kind == WH_PART_FIELD &&
      field->input[0]->input[1]) /* a slope of the velocity, at a rotated seam */
    return wh_field_new(to, (wh_field){.kind = WH_EXTENDED_FIELD, .input = {field}}, 1);
  wh_field like = {.kind = field->kind, .index = field->index, .derive = field->derive};
  for (int n = 0; n < WH_MAX_INPUTS; n++) like.input[n] = lift(to, field->input[n]);
  return wh_field_new(to, like, field->kind == WH_GRADIENT_FIELD ? 3 : field->derive.out != NULL);
}

static wh_field *lift(wh_fields *to, wh_field *field) {
  if (!field || field->all == to) return field;
  if (!field->lifted) field->lifted = make_counterpart(to, field);
  if (field->lifted) field->lifted->name = field->name;
  return field->lifted;
}

whorl_status wh_field_lift(wh_field **field) {
  wh_fields *to;
  if (!*field) return WHORL_OK;
  WH_CHECK(wh_fields_with_solids((*field)->all, &to));
  *field = lift(to, *field);
  return wh_agree(to->pool.ctx, to->pool.status);
}

whorl_status wh_fields_of_conduction(wh_fields *fields, wh_flow_field scalar, wh_field **values,
                                     wh_field *gradient[3], wh_field **conductivity) {
  WH_CHECK(wh_fields_find(fields->fluid ? fields->fluid : fields, "field",
                          wh_flow_field_name(fields->flow, scalar), values));
  for (int x = 0; x < 3; x++) gradient[x] = wh_field_slope(*values, x);
  WH_CHECK(wh_agree(fields->pool.ctx, (*values)->all->pool.status));
  for (int x = 0; x < 3; x++) WH_CHECK(wh_field_lift(gradient + x));
  WH_CHECK(wh_field_lift(values));
  wh_fields *all = (*values)->all;
  *conductivity = wh_field_new(all, (wh_field){.kind = WH_CONDUCTIVITY_FIELD, .index = scalar}, 1);
  return wh_agree(all->pool.ctx, all->pool.status);
}

/* The flow's own fields do without the space of the parted mesh. */
whorl_status wh_read_with_solids(wh_flow *flow, wh_flow_field own, wh_field *derived, double *values) {
  if (wh_field_has_solids(derived)) {
    WH_CHECK(wh_field_lift(&derived));
    return wh_field_read(derived, values);
  }
  const wh_space *space = wh_flow_space(flow);
  const wh_mesh *mesh = space->mesh;
  const wh_equation *eq = derived ? NULL : wh_flow_conjugate(flow, own);
  const size_t nq = space->reference.nq, nodes = nq * nq * nq;
  wh_pool work = {.ctx = mesh->ctx};
  double *fluid = wh_pool_host(&work, mesh->count, nodes * sizeof *fluid, "output field");
  whorl_status st;
  WH_TRY(wh_agree(work.ctx, work.status));
  WH_TRY(derived ? wh_field_read(derived, fluid) : wh_flow_read(flow, own, fluid));
  if (eq)
    WH_TRY(wh_agree(work.ctx,
                    wh_read_elementwise(wh_system_of(eq)->space, wh_newest(wh_whole_of(eq)), 0, values)));
  for (size_t n = 0; !eq && n < mesh->whole->count * nodes; n++) values[n] = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    memcpy(values + mesh->in_whole[e] * nodes, fluid + e * nodes, nodes * sizeof *values);
done:
  wh_pool_free(&work);
  return st;
}
