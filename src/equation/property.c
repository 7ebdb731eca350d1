#include "equation/property.h"

#include "equation/follow.h"
#include "equation/inputs.h"
#include "equation/material.sweeps.h"
#include "gs/collective.h"
#include "sem/assemble.h"
#include "sem/positions.h"
#include "sem/scratch.h"

whorl_status wh_property_create(wh_system *system, const wh_formula *formula, const char *name, bool is_field,
                                const char *title, wh_property *property) {
  wh_pool *pool = system->pool;
  if (!formula) return WHORL_OK;
  *property = (wh_property){.system = system,
                            .given = wh_make_given(pool, formula, NULL, NULL, NULL, NULL),
                            .title = title,
                            .variable = is_field ? wh_find_variable(system, name)
                                                 : wh_pool_host(pool, 1, sizeof(wh_variable), title)};
  wh_follow_formula(system, &property->given);
  if (property->variable && !is_field) {
    property->variable->level[0] = wh_new_vector(system->space, pool, system->space->type, 1, title);
    wh_state_vector(&system->state, name, system->space, 1, property->variable->level);
  }
  wh_state_enter(&system->state, "bounds of %s", name);
  wh_state_reals(&system->state, "least", &property->least, 1);
  wh_state_reals(&system->state, "most", &property->most, 1);
  wh_state_leave(&system->state);
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  WH_CHECK(wh_prepare_inputs(system, formula));
  return wh_formula_uses_position(formula) ? wh_need_points(system) : WHORL_OK;
}

whorl_status wh_find_bounds(const wh_space *space, const wh_real *values, double *least, double *most) {
  const wh_property_args args = {.on = wh_sweep_over(space, space->count), .values = (wh_real *)values};
  WH_SWEEP(space, space->type, bounds, args);
  wh_allreduce(space->stream, space->sums, 2, WHORL_OP_MAX);
  WH_CHECK(wh_read_sums(space, 2));
  *most = space->host_sums[0];
  *least = 1 / space->host_sums[1];
  return WHORL_OK;
}

static whorl_status name_place(wh_pool *pool, const wh_property *property, double time) {
  const wh_space *space = property->system->space;
  const size_t count = space->count;
  double *values = wh_pool_host(pool, count, sizeof *values, property->title), *at;
  WH_CHECK(wh_node_positions(space, pool, 0, &at));
  for (size_t n = 0; space->displacement && n < 3; n++) { /* the host may have another shape */
    WH_CHECK(
        whorl_copy(pool->ctx, at + n * count, space->first_position + n * space->stride, count * sizeof *at));
    WH_CHECK(whorl_copy(pool->ctx, values, space->displacement + n * space->stride, count * sizeof *at));
    for (size_t i = 0; i < count; i++) at[n * count + i] += values[i];
  }
  WH_CHECK(wh_download(space, wh_property_values(property), count, values));
  for (size_t n = 0; n < count; n++)
    if (!(values[n] > 0 && isfinite(values[n])))
      return wh_fail(pool->ctx, WHORL_ERR_INPUT,
                     "%s: the %s must be positive and finite, but is %g at (%g, %g, %g) at time %g",
                     wh_formula_key(property->given.host), property->title,
                     isnan(values[n]) ? NAN : values[n], at[n], at[count + n], at[2 * count + n], time);
  return WHORL_OK;
}

static whorl_status check(wh_property *property, double time) {
  const wh_space *space = property->system->space;
  WH_CHECK(wh_find_bounds(space, wh_property_values(property), &property->least, &property->most));
  if (property->least > 0) return WHORL_OK;
  wh_pool pool = {.ctx = space->pool.ctx};
  const whorl_status st = name_place(&pool, property, time);
  wh_pool_free(&pool);
  return wh_agree(space->pool.ctx, st);
}

whorl_status wh_property_update(wh_property *property, const wh_variable *own, double time) {
  if (!property->variable || !wh_given_is_stale(&property->given, time)) return WHORL_OK;
  const wh_system *system = property->system;
  const wh_space *space = system->space;
  const bool is_guess = property->variable->is_guessed = wh_sees_guess(system, property->given.host, own);
  wh_real *values = is_guess ? wh_borrow(space, 1) : wh_property_values(property);
  property->given.time = time;
  wh_evaluate_with_inputs(&property->given, wh_all_points(system), time,
                          (wh_formula_results){.value = values});
  if (!is_guess) return check(property, time);
  const wh_property_args args = {
      .on = wh_sweep_over(space, space->count), .guess = values, .values = wh_property_values(property)};
  WH_SWEEP(space, space->type, restrain, args);
  wh_return(space, values);
  return WHORL_OK;
}
