/* The fields of a flow, as others read and write them. */
#include "flow/parts.h"

#include "equation/conjugate.h"
#include "sem/assemble.h"
#include "sem/scratch.h"
#include <math.h>
#include <string.h>

const wh_space *wh_flow_space(const wh_flow *flow) { return &flow->shown.space; }

const wh_space *wh_flow_step_space(const wh_flow *flow) { return flow->space; }

int wh_flow_velocity_levels(const wh_flow *flow, const wh_real *level[3], double ago[2]) {
  const wh_scheme *scheme = &flow->system.scheme;
  for (int j = 0; j < 3; j++) level[j] = flow->velocity->u->level[j];
  ago[0] = scheme->dt[0];
  ago[1] = scheme->dt[0] + scheme->dt[1];
  return flow->velocity->settings.frozen ? 1 : scheme->levels < 2 ? scheme->levels + 1 : 3;
}

const wh_sources *wh_flow_sources(const wh_flow *flow) { return &flow->velocity->explicit_part.sources; }

double wh_flow_epsilon(const wh_flow *flow) { return wh_epsilon(flow->space); }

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

bool wh_flow_moves(const wh_flow *flow, wh_flow_field field) {
  if (flow->shown.lacks && flow->shown.lacks[field]) return false;
  return !flow->velocity[field < WH_FIELD_P ? 0 : field - WH_FIELD_P].settings.frozen;
}

const wh_equation *wh_flow_conjugate(const wh_flow *flow, wh_flow_field field) {
  const int32_t n = field - WH_FIRST_SCALAR;
  return n >= 0 && n < flow->scalar_count && flow->scalar[n].conjugate ? &flow->scalar[n] : NULL;
}

double wh_flow_scalar_size(const wh_flow *flow, wh_flow_field field) {
  return sqrt(flow->scalar[field - WH_FIRST_SCALAR].means.nodal_square);
}

whorl_status wh_flow_require(const wh_flow *flow, wh_flow_field field) {
  if (!flow->shown.lacks || !flow->shown.lacks[field]) return WHORL_OK;
  const bool is_modelled = field >= WH_FIRST_SCALAR + flow->scalar_count;
  return wh_fail(flow->pool.ctx, WHORL_ERR_INPUT, "%s holds no field \"%s\", which a component needs%s",
                 flow->shown.source, wh_flow_field_name(flow, field),
                 is_modelled ? ", nor a velocity of one instant for its model" : "");
}

whorl_status wh_flow_require_excess(const wh_flow *flow, const wh_equation *eq) {
  for (wh_flow_field field = WH_FIRST_SCALAR;
       wh_material_varies(&eq->material) && field < WH_FIRST_SCALAR + flow->scalar_count; field++)
    WH_CHECK(wh_flow_require(flow, field));
  if (eq->material.inertia && flow->system.density)
    WH_CHECK(wh_flow_require(flow, wh_flow_find_field(flow, "rho")));
  return eq->material.eddy ? wh_flow_require(flow, wh_flow_find_field(flow, eq->material.eddy->name))
                           : WHORL_OK;
}

static whorl_status require_stress(const wh_flow *flow) {
  for (wh_flow_field field = 0; field <= WH_FIELD_P; field++) WH_CHECK(wh_flow_require(flow, field));
  return wh_flow_require_excess(flow, flow->velocity);
}

static int component_of(wh_flow_field field) { return field < WH_FIELD_P ? field : 0; }

/* After a failure no rank keeps the vector, so that all take the same way if they are asked again. */
static whorl_status need_vector(wh_flow *flow, int fields, double **kept) {
  if (*kept) return WHORL_OK;
  double *vector = wh_new_vector(&flow->shown.space, &flow->pool, WHORL_FLOAT64, fields, "shown field");
  const whorl_status st = wh_agree(flow->pool.ctx, flow->pool.status);
  if (st == WHORL_OK)
    *kept = vector;
  else
    wh_pool_drop(&flow->pool, vector);
  flow->pool.status = WHORL_OK;
  return st;
}

whorl_status wh_flow_need_mass(wh_flow *flow) {
  double *mass = (double *)flow->shown.space.mass;
  if (mass && !(flow->moving && wh_is_single(flow->space))) return WHORL_OK;
  WH_CHECK(need_vector(flow, 1, &mass));
  const wh_space *space = wh_shown_in_step(flow);
  wh_convert(space, 1, space->type, space->mass, WHORL_FLOAT64, mass);
  flow->shown.space.mass = (wh_real *)mass;
  return WHORL_OK;
}

void wh_flow_gradient(wh_flow *flow, const double *field, double *gradient) {
  const wh_space *space = wh_shown_in_step(flow);
  if (!wh_is_single(space)) {
    wh_gradient_of(space, (const wh_real *)field, (wh_real *)gradient);
    return;
  }
  wh_real *narrow = wh_borrow(space, 3);
  wh_convert(space, 1, WHORL_FLOAT64, field, space->type, narrow);
  wh_gradient_of(space, narrow, narrow);
  wh_convert(space, 3, space->type, narrow, WHORL_FLOAT64, gradient);
  wh_return(space, narrow);
}

void wh_flow_join_gradient(wh_flow *flow, int components, double *gradient) {
  if (flow->shown.cut)
    wh_cut_average(flow->shown.cut, components == 3 ? WH_OF_TENSOR : WH_OF_VECTOR, gradient);
}

static void copy_shown(const wh_flow *flow, wh_operand field, int component, void *shown) {
  const wh_cut *cut = flow->shown.cut;
  const wh_real *values =
      cut ? wh_cut_borrow(cut, field, component) : wh_field_of(flow->space, field.values, component);
  wh_convert(&flow->shown.space, 1, flow->space->type, values, WHORL_FLOAT64, shown);
  if (cut) wh_return(flow->space, values);
}

static bool shows_copies(const wh_flow *flow) { return wh_is_single(flow->space) || flow->shown.cut; }

static whorl_status show_pressure(wh_flow *flow, const double **values) {
  const double density = flow->pressure.density;
  double offset;
  WH_CHECK(need_vector(flow, 1, &flow->shown.pressure));
  WH_CHECK(wh_pressure_offset(&flow->pressure, &offset));
  wh_real *shown = (wh_real *)flow->shown.pressure;
  if (shows_copies(flow)) copy_shown(flow, (wh_operand){flow->pressure.p, 1}, 0, shown);
  wh_affine_set(&flow->shown.space, (wh_affine_args){.constant = density * offset,
                                                     .c = {density},
                                                     .x = {shows_copies(flow) ? shown : flow->pressure.p},
                                                     .y = shown});
  *values = flow->shown.pressure;
  return WHORL_OK;
}

static whorl_status show_variable(wh_flow *flow, const wh_variable *v, int component, double **kept,
                                  const double **values) {
  *values = (const double *)wh_field_of(flow->space, wh_newest(v), component);
  if (!shows_copies(flow)) return WHORL_OK;
  WH_CHECK(need_vector(flow, v->components, kept));
  double *shown = *kept + component * flow->shown.space.stride;
  copy_shown(flow, (wh_operand){wh_newest(v), v->components}, component, shown);
  *values = shown;
  return WHORL_OK;
}

whorl_status wh_flow_values(wh_flow *flow, wh_flow_field field, const double **values) {
  WH_CHECK(wh_flow_require(flow, field));
  if (field == WH_FIELD_P) return show_pressure(flow, values);
  return show_variable(flow, wh_variable_of(flow, field), component_of(field),
                       &flow->shown.values[wh_variable_of(flow, field) - flow->system.variable], values);
}

whorl_status wh_flow_excess(wh_flow *flow, wh_flow_field field, const double **values) {
  const int32_t n = field < WH_FIRST_SCALAR ? 0 : field - WH_FIELD_P;
  const wh_variable *eddy = flow->velocity[n].eddy;
  *values = NULL;
  if (!eddy) return WHORL_OK;
  WH_CHECK(wh_flow_require_excess(flow, flow->velocity + n));
  return show_variable(flow, eddy, 0, &flow->shown.values[flow->system.variable_count + n], values);
}

/* This takes no memory of the device. */
whorl_status wh_flow_read(wh_flow *flow, wh_flow_field field, double *values) {
  const wh_space *space = flow->space;
  const size_t nq = space->reference.nq, count = space->mesh->count * nq * nq * nq;
  double offset = 0;
  WH_CHECK(wh_flow_require(flow, field));
  if (field < WH_FIELD_P && flow->shown.cut)
    return wh_agree(flow->pool.ctx, wh_read_component(space, wh_vector_of(flow, WH_FIELD_U), field, values));
  if (field == WH_FIELD_P) WH_CHECK(wh_pressure_offset(&flow->pressure, &offset));
  WH_CHECK(wh_agree(flow->pool.ctx, wh_read_elementwise(space, wh_vector_of(flow, field), offset, values)));
  for (size_t n = 0; n < count && field == WH_FIELD_P; n++) values[n] *= flow->pressure.density;
  return WHORL_OK;
}

static whorl_status take_homes(const wh_cut *cut, const double *values, double *whole) {
  wh_pool pool = {.ctx = cut->pool.ctx};
  const size_t count = cut->space->count;
  double *host = wh_pool_host(&pool, count + cut->whole->count, sizeof *host, "field");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, host ? whorl_copy(pool.ctx, host, values, count * sizeof *host) : pool.status));
  WH_TRY(wh_cut_take_homes(cut, host, host + count));
  st = whorl_copy(pool.ctx, whole, host + count, cut->whole->count * sizeof *host);
done:
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_flow_copy_out(wh_flow *flow, wh_flow_field field, double *values) {
  whorl_context *ctx = flow->pool.ctx;
  const double *shown;
  WH_CHECK(wh_flow_values(flow, field, &shown));
  return wh_agree(ctx, flow->shown.cut ? take_homes(flow->shown.cut, shown, values)
                                       : whorl_copy(ctx, values, shown, flow->space->count * sizeof *values));
}

/* Leaves the values in the split vector. */
static whorl_status take_values(const wh_flow *flow, wh_flow_field field, const double *values) {
  const wh_space *space = flow->space;
  whorl_context *ctx = flow->pool.ctx;
  double *wide = wh_borrow_as(space, WHORL_FLOAT64, 1);
  const whorl_status st = wh_agree(ctx, whorl_copy(ctx, wide, values, space->count * sizeof *values));
  wh_convert(space, 1, WHORL_FLOAT64, wide, space->type, space->split);
  wh_return(space, wide);
  WH_CHECK(st);
  wh_take_from_owners(space);
  wh_means means;
  WH_CHECK(wh_agree(ctx, wh_means_of(space, space->split, &means)));
  if (isfinite(means.nodal_square)) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the new values of \"%s\" are not all finite",
                 wh_flow_field_name(flow, field));
}

/* Earlier levels move by as much, or the next step would take the change for a rate. */
static void replace_levels(const wh_space *space, const wh_real *values, wh_real *const level[3],
                           int component) {
  wh_real *newest = wh_field_of(space, level[0], component);
  for (int j = 1; j < 3 && level[j]; j++)
    wh_affine_add(
        space,
        (wh_affine_args){.c = {1, -1}, .x = {values, newest}, .y = wh_field_of(space, level[j], component)});
  wh_copy_vector(space, values, newest);
}

static whorl_status note_change(wh_flow *flow, wh_flow_field field, int levels) {
  wh_real *p = flow->pressure.p;
  flow->is_stale = true;
  if (wh_flow_conjugate(flow, field)) wh_conjugate_follow_fluid(wh_flow_conjugate(flow, field), levels);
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
    replace_levels(space, space->split, wh_variable_of(flow, field)->level, component_of(field));
  WH_CHECK(note_change(flow, field, 3));
  return wh_flow_follow_fields(flow);
}

/* Elements of a file may differ in their last digits where they meet, so a node takes its owner's value. */
whorl_status wh_flow_place(wh_flow *flow, wh_flow_field field, const double *values) {
  const wh_space *space = flow->space;
  WH_CHECK(wh_agree(flow->pool.ctx, wh_write_elementwise(space, values, space->split)));
  wh_take_from_owners(space);
  wh_copy_vector(space, space->split, wh_vector_of(flow, field));
  return note_change(flow, field, 1);
}

void wh_flow_set_time(wh_flow *flow, double time) { flow->now.time = flow->system.time = time; }

whorl_status wh_flow_load(wh_flow *flow, int32_t zone, const double centre[3], wh_load *load) {
  WH_CHECK(require_stress(flow));
  return wh_find_load(&flow->loads, flow->velocity, &flow->pressure, zone, centre, load);
}

whorl_status wh_flow_need_points(wh_flow *flow) { return wh_need_points(&flow->system); }

whorl_status wh_flow_immersed_load(wh_flow *flow, int32_t body, const double centre[3], wh_load *load) {
  for (wh_flow_field field = WH_FIELD_U; field < WH_FIELD_P; field++) WH_CHECK(wh_flow_require(flow, field));
  if (flow->density.variable) WH_CHECK(wh_flow_require_excess(flow, flow->velocity));
  *load = (wh_load){0};
  return wh_find_body_load(flow->velocity, body, centre, load->pressure_force, load->pressure_torque);
}

whorl_status wh_flow_wall_values(wh_flow *flow, int32_t zone, wh_flow_field scalar, double share,
                                 double *means) {
  WH_CHECK(require_stress(flow));
  if (scalar >= 0) WH_CHECK(wh_flow_require(flow, scalar));
  return wh_find_wall_values(&flow->loads, flow->velocity, &flow->pressure,
                             scalar < 0 ? NULL : &flow->scalar[scalar - WH_FIRST_SCALAR], zone, share, means);
}

double wh_flow_holding_force(const wh_flow *flow) {
  return flow->pressure.density * flow->flow_rate.force[0];
}

whorl_status wh_flow_applied_flux(wh_flow *flow, wh_flow_field field, int32_t zone, double part[2]) {
  const wh_equation *eq = &flow->scalar[field - WH_FIRST_SCALAR];
  const wh_active_condition *active = wh_conditions_active(&eq->conditions, zone);
  const wh_conditions *conditions = eq->conjugate ? &eq->conjugate->conditions : &eq->conditions;
  const wh_space *space = wh_system_of(eq)->space;
  WH_CHECK(active ? active->type->integrate(active, &part[0])
                  : wh_patches_integral(space, &conditions->flux[0], zone, NULL, &part[0]));
  if (active) part[0] *= eq->settings.inertia;
  return wh_patches_integral(space, &conditions->transfer, zone, wh_newest(wh_whole_of(eq)), &part[1]);
}
