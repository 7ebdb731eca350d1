#include "flow/show.h"

#include "equation/conjugate.h"
#include "flow/parts.h"
#include "sem/scratch.h"

static void strip_equation(wh_equation_settings *eq) {
  for (int c = 0; c < 3; c++) eq->initial[c] = NULL;
  eq->user_start = false;
  int32_t kept = 0; /* for the force on their bodies */
  for (int32_t n = 0; n < eq->source_count; n++)
    if (eq->source[n].type->has_bodies) ((wh_source *)eq->source)[kept++] = eq->source[n];
  eq->source_count = kept;
  eq->solver.iterative = eq->takes_no_steps = true;
}

void wh_settings_for_show(wh_flow_settings *settings, wh_equation_settings *scalars) {
  strip_equation(&settings->velocity);
  for (int32_t n = 0; n < settings->scalar_count; n++) strip_equation(&scalars[n]);
  settings->is_single = false;
  settings->dealias_points = 0;
  settings->substep_cfl = 0;
  settings->flow_rate.direction = 0;
  settings->pressure_solver.iterative = true;
  settings->pressure_solver.projection_size = 0;
  settings->stand_in = WH_JACOBI_STANDS_IN;
}

bool wh_flow_lacks(const wh_flow *flow, wh_flow_field field) {
  return flow->shown.lacks && flow->shown.lacks[field];
}

/* What is lacking becomes NaN, so that it cannot pass for a number by any way. */
static whorl_status put(wh_flow *flow, wh_flow_field field, const double *values) {
  const wh_space *space = flow->space;
  flow->shown.lacks[field] = !values;
  if (values) return wh_flow_place(flow, field, values);
  wh_real *vector = wh_vector_of(flow, field);
  return wh_agree(flow->pool.ctx,
                  whorl_memset_async(space->stream, vector, 0xff, space->count * wh_type_size(space->type)));
}

/* Conditions that depend on the flow act on that of the start of a step, which is `earlier` if there is one.
 */
static whorl_status advance_to(wh_flow *flow, wh_flow_field field, const double *earlier,
                               const double *values) {
  const wh_space *space = flow->space;
  wh_variable *v = wh_variable_of(flow, field);
  const int c = field < WH_FIELD_P ? field : 0;
  v->is_advanced = !flow->velocity[v - flow->system.variable].settings.frozen;
  WH_CHECK(put(flow, field, earlier ? earlier : values));
  if (v->is_advanced)
    wh_copy_vector(space, wh_field_of(space, v->level[0], c), wh_field_of(space, v->level[1], c));
  return earlier ? put(flow, field, values) : WHORL_OK;
}

static whorl_status show_model(wh_flow *flow, const wh_model *model, wh_flow_field field,
                               const wh_shown_state *state) {
  const double *const *values = state->values;
  if (!model->type->before_step) return WHORL_OK; /* see show_properties */
  if (values[field] || state->is_mean || !values[0] || !values[1] || !values[2])
    return put(flow, field, values[field]);
  for (wh_flow_field other = WH_FIRST_SCALAR;
       model->type->start && other < WH_FIRST_SCALAR + flow->scalar_count; other++)
    if (!values[other]) return put(flow, field, NULL);
  model->type->before_step(model, true);
  flow->shown.lacks[field] = false;
  return WHORL_OK;
}

/* They follow from the scalars, and in a closed domain from a gas's p0. */
static whorl_status show_properties(wh_flow *flow, const wh_shown_state *state) {
  const wh_flow_field first_model = WH_FIRST_SCALAR + flow->scalar_count, p0 = wh_flow_find_field(flow, "p0");
  bool is_known = true;
  for (wh_flow_field field = WH_FIRST_SCALAR; field < first_model; field++)
    is_known &= state->values[field] != NULL;
  if (flow->gas.temperature && !flow->boundaries.has_outflow) {
    WH_CHECK(put(flow, p0, state->values[p0]));
    is_known &= state->values[p0] != NULL;
  }
  for (wh_flow_field field = first_model; field < wh_flow_field_count(flow); field++) {
    if (!flow->model[field - first_model].type->follows_fields) continue;
    flow->shown.lacks[field] = false;
    if (!is_known) WH_CHECK(put(flow, field, state->values[field]));
  }
  return is_known ? wh_flow_follow_fields(flow) : WHORL_OK;
}

static whorl_status apply_fluxes(const wh_equation *eq, double time) {
  const wh_space *space = eq->system->space;
  if (eq->settings.frozen) return WHORL_OK;
  if (eq->conjugate) return wh_conjugate_show_fluxes(eq, time);
  WH_CHECK(wh_conditions_check(&eq->conditions, time));
  wh_real *unused = wh_borrow(space, eq->u->components);
  wh_zero_vector(space, eq->u->components, unused);
  wh_conditions_add_fluxes(&eq->conditions, time, unused);
  wh_return(space, unused);
  return WHORL_OK;
}

whorl_status wh_flow_show(wh_flow *flow, const wh_shown_state *state) {
  const wh_flow_field first_model = WH_FIRST_SCALAR + flow->scalar_count;
  if (!flow->shown.lacks)
    flow->shown.lacks = wh_pool_host(&flow->pool, wh_flow_field_count(flow), sizeof(bool), "fields");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  flow->shown.source = state->source;
  flow->pressure.has_own_constant = state->has_pressure_constant;
  wh_flow_set_time(flow, state->time);
  WH_CHECK(put(flow, WH_FIELD_P, state->values[WH_FIELD_P]));
  for (wh_flow_field field = 0; field < first_model; field++)
    if (field != WH_FIELD_P)
      WH_CHECK(
          advance_to(flow, field, field < WH_FIELD_P ? state->earlier[field] : NULL, state->values[field]));
  WH_CHECK(show_properties(flow, state));
  for (int32_t n = 0; n < flow->model_count; n++)
    WH_CHECK(show_model(flow, &flow->model[n], first_model + n, state));
  for (const wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    wh_material_combine(eq);
  for (const wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    WH_CHECK(apply_fluxes(eq, state->time));
  return wh_agree(flow->pool.ctx, whorl_stream_synchronize(flow->space->stream));
}
