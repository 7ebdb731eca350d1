/* Fields as a graph: each is computed from its inputs when it is first asked for after a step. */
#include "sim/fields.h"

#include "sem/assemble.h"
#include "sem/positions.h"
#include "sem/vector.h"
#include "sim/solid_fields.h"

whorl_status wh_fields_create(wh_case *c, wh_flow *flow, wh_fields **out) {
  wh_pool pool = {.ctx = c->ctx};
  *out = wh_pool_host(&pool, 1, sizeof **out, "fields");
  if (*out) **out = (wh_fields){pool, c, flow, .version = 1};
  return wh_agree(c->ctx, pool.status);
}

void wh_fields_destroy(wh_fields *fields) {
  if (!fields) return;
  wh_fields_destroy(fields->with_solids);
  if (fields->parts) wh_space_destroy(fields->parts->space);
  wh_pool_free(&fields->pool);
}

const wh_space *wh_fields_space(const wh_fields *fields) {
  return fields->parts ? fields->parts->space : wh_flow_space(fields->flow);
}

whorl_status wh_fields_need_mass(wh_fields *fields) {
  return fields->parts ? WHORL_OK : wh_flow_need_mass(fields->flow);
}

void wh_fields_expire(wh_fields *fields) {
  fields->version++;
  if (fields->with_solids) fields->with_solids->version++;
}

wh_field *wh_field_new(wh_fields *fields, wh_field like, int vectors) {
  like.all = fields;
  if (vectors > 0)
    like.values = like.derive.out =
        wh_new_vector(wh_fields_space(fields), &fields->pool, WHORL_FLOAT64, vectors, "derived field");
  wh_field *field = wh_pool_host(&fields->pool, 1, sizeof *field, "field");
  if (field) *field = like;
  return field;
}

wh_field *wh_field_part(wh_field *whole, int index) {
  return whole ? wh_field_new(whole->all, (wh_field){.kind = WH_PART_FIELD, .index = index, .input = {whole}},
                              0)
               : NULL;
}

wh_field *wh_field_derive(wh_derivation how, double scale, int count, wh_field *const *input) {
  wh_field like = {.kind = WH_DERIVED_FIELD, .derive = {.how = how, .scale = scale, .inputs = count}};
  for (int n = 0; n < count; n++) {
    if (!input[n]) return NULL;
    like.input[n] = input[n];
  }
  return wh_field_new(input[0]->all, like, 1);
}

wh_field *wh_field_own(wh_fields *fields, wh_flow_field index) {
  wh_field **kept = index < WH_FIRST_SCALAR ? fields->own + index : &(wh_field *){NULL};
  if (!*kept) *kept = wh_field_new(fields, (wh_field){.kind = WH_OWN_FIELD, .index = index}, !!fields->parts);
  return *kept;
}

wh_field *wh_field_position(wh_fields *fields, int axis) {
  wh_field *whole =
      fields->position[0] ? NULL : wh_field_new(fields, (wh_field){.kind = WH_POSITION_FIELD}, 3);
  for (int a = 0; a < 3 && whole; a++) fields->position[a] = wh_field_part(whole, a);
  return fields->position[axis];
}

/* Across a rotated seam the slopes of the velocity are averaged together, as a tensor. */
static void make_velocity_gradient(wh_fields *fields) {
  wh_field like = {.kind = WH_GRADIENT_FIELD};
  for (int c = 0; c < 3; c++) like.input[c] = wh_field_own(fields, c);
  wh_field *gradient = fields->pool.status == WHORL_OK ? wh_field_new(fields, like, 9) : NULL;
  for (int n = 0; n < 9 && gradient; n++) like.input[n / 3]->slope[n % 3] = wh_field_part(gradient, n);
}

static void find_gradient(const wh_field *field) {
  wh_flow *flow = field->all->flow;
  const wh_field *of = field->input[0];
  const int components = field->input[1] ? 3 : 1;
  if (field->all->parts) {
    wh_gradient_of(wh_fields_space(field->all), (const wh_real *)field->derive.in[0],
                   (wh_real *)field->derive.out);
    return;
  }
  for (int c = 0; c < components; c++)
    wh_flow_gradient(flow, field->derive.in[c], field->derive.out + wh_flow_space(flow)->stride * 3 * c);
  if (of->kind == WH_OWN_FIELD) wh_flow_join_gradient(flow, components, field->derive.out);
}

static wh_field *scalar_slope(wh_field *field, int axis) {
  if (field && !field->slope[0] && field->kind == WH_OWN_FIELD && field->index < WH_FIELD_P &&
      !field->all->parts && wh_flow_step_space(field->all->flow)->mesh->frames > 0)
    make_velocity_gradient(field->all);
  if (field && !field->slope[0]) {
    wh_field *gradient = wh_field_new(field->all, (wh_field){.kind = WH_GRADIENT_FIELD, .input = {field}}, 3);
    for (int a = 0; a < 3; a++) field->slope[a] = wh_field_part(gradient, a);
  }
  return field ? field->slope[axis] : NULL;
}

static bool turns(const wh_field *field) { return field && field->all->c->is_axisymmetric; }

/* Along z, the radial component c = 1 has the slope -swirl / r, and the swirl has radial / r. */
static wh_field *hoop_slope(int c, wh_field *other) {
  wh_field *radius = other ? wh_field_position(other->all, 1) : NULL;
  return wh_field_derive(WH_OVER_RADIUS, c == 1 ? -1 : 1, 3,
                         (wh_field *[]){other, radius, scalar_slope(other, 1)});
}

wh_field *wh_field_slope(wh_field *field, int axis) {
  if (!turns(field) || axis < 2 || field->kind != WH_OWN_FIELD || field->index < 1 || field->index > 2)
    return scalar_slope(field, axis);
  if (!field->hoop) field->hoop = hoop_slope(field->index, wh_field_own(field->all, 3 - field->index));
  return field->hoop;
}

static wh_field *vector_slope(wh_field *const vector[3], int c, int axis) {
  return turns(vector[c]) && c > 0 && axis == 2 ? hoop_slope(c, vector[3 - c])
                                                : scalar_slope(vector[c], axis);
}

wh_field *wh_field_curl(wh_field *const vector[3], int axis) {
  const int next = (axis + 1) % 3, last = (axis + 2) % 3;
  return wh_field_derive(WH_DIFFERENCE, 1, 2,
                         (wh_field *[]){vector_slope(vector, last, next), vector_slope(vector, next, last)});
}

wh_field *wh_field_divergence(wh_field *const vector[3]) {
  wh_field *slope[3];
  for (int a = 0; a < 3; a++) slope[a] = vector_slope(vector, a, a);
  return wh_field_derive(WH_SUM_OF_THREE, 1, 3, slope);
}

wh_field *wh_field_times_mass(wh_field *field) {
  if (!field) return NULL;
  const wh_field mass = {.kind = WH_MASS_FIELD};
  return wh_field_derive(WH_PRODUCT, 1, 2, (wh_field *[]){field, wh_field_new(field->all, mass, 0)});
}

static void derive(const wh_space *space, wh_derive_args args) {
  args.count = space->count;
  if (args.count > 0) WH_BACKEND(space->pool.ctx, wh_results_kernels)->derive(space->stream, &args);
  wh_mark(space, WHORL_FLOAT64, "derive");
}

static whorl_status fill_positions(const wh_space *space, wh_field *field) {
  if (space->displacement) {
    wh_combine(space, WHORL_FLOAT64, 3, 2, (double[]){1, 1},
               (const void *[]){space->first_position, space->displacement}, field->derive.out);
    return WHORL_OK;
  }
  wh_pool work = {.ctx = space->pool.ctx};
  const size_t count = space->count;
  double *xyz;
  whorl_status st = wh_node_positions(space, &work, 0, &xyz);
  for (size_t n = 0; n < count && st == WHORL_OK; n++)
    if (wh_is_on_axis(space->mesh, xyz[count + n])) xyz[count + n] = 0;
  for (int a = 0; a < 3 && st == WHORL_OK; a++)
    st = whorl_copy(work.ctx, field->derive.out + a * space->stride, xyz + a * count, count * sizeof *xyz);
  wh_pool_free(&work);
  field->kind = WH_FIXED_FIELD;
  return wh_agree(space->pool.ctx, st);
}

static whorl_status compute(wh_field *field) {
  wh_flow *flow = field->all->flow;
  const wh_space *space = wh_fields_space(field->all);
  const double **in = field->derive.in;
  for (int n = 0; n < WH_MAX_INPUTS; n++)
    if (field->input[n]) WH_CHECK(wh_field_values(field->input[n], in + n));
  field->derive.time = wh_flow_now(flow)->time;
  switch (field->kind) {
  case WH_OWN_FIELD:
    return field->all->parts ? wh_extend_field(field) : wh_flow_values(flow, field->index, &field->values);
  case WH_EXTENDED_FIELD:
  case WH_CONDUCTIVITY_FIELD: return wh_extend_field(field);
  case WH_POSITION_FIELD: return fill_positions(space, field);
  case WH_PART_FIELD: field->values = in[0] + field->index * space->stride; break;
  case WH_GRADIENT_FIELD: find_gradient(field); break;
  case WH_DERIVED_FIELD: derive(space, field->derive); break;
  case WH_MASS_FIELD:
    WH_CHECK(wh_fields_need_mass(field->all));
    field->values = (const double *)space->mass;
    break;
  case WH_NORMAL_FIELD:
  case WH_FIXED_FIELD: break;
  }
  return WHORL_OK;
}

whorl_status wh_field_values(wh_field *field, const double **values) {
  if (field->version != field->all->version) WH_CHECK(compute(field));
  field->version = field->all->version;
  *values = field->values;
  return WHORL_OK;
}

whorl_status wh_field_read(wh_field *field, double *values) {
  const wh_space *space = wh_fields_space(field->all);
  const double *vector;
  WH_CHECK(wh_field_values(field, &vector));
  return wh_agree(space->pool.ctx, wh_read_elementwise(space, (const wh_real *)vector, 0, values));
}
