#include "equation/given.h"

#include "equation/inputs.h"
#include "sem/vector.sweeps.h"
#include <math.h>
#include <string.h>

wh_given wh_make_given(wh_pool *pool, const wh_formula *formula, wh_user *user, whorl_callback *callback,
                       const char *field, const wh_zone *zone) {
  if (!formula)
    return (wh_given){
        .user = user, .callback = callback, .field = field, .zone = zone, .varies = true, .time = NAN};
  const int inputs = wh_formula_inputs(formula);
  void *host = wh_pool_host(pool, wh_formula_bytes(formula), 1, "formula");
  return (wh_given){.formula = wh_formula_upload(pool, formula),
                    .host = host ? memcpy(host, formula, wh_formula_bytes(formula)) : NULL,
                    .integrals = inputs > 0 ? wh_pool_device(pool, inputs, sizeof(double), "means") : NULL,
                    .follows_flow = inputs > 0,
                    .varies = inputs > 0 || wh_formula_uses_time(formula),
                    .time = NAN};
}

static whorl_status call(whorl_context *ctx, const wh_given *given, wh_points points, double time,
                         double *values) {
  const whorl_request request = {.field = given->field,
                                 .zone_name = given->zone ? given->zone->name : NULL,
                                 .zone_label = given->zone ? given->zone->label : 0,
                                 .time = time,
                                 .count = points.count,
                                 .x = points.position,
                                 .y = points.position + points.stride,
                                 .z = points.position + 2 * points.stride,
                                 .stream = ctx->stream};
  const int code = given->callback(given->user->callbacks.data, &request, values);
  if (code == 0) return whorl_context_bind(ctx); /* it may have made another GPU the current one */
  return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the callback for \"%s\" returned %d at time %g", given->field,
                 code, time);
}

static whorl_status call_on_host(whorl_context *ctx, const wh_given *given, wh_points points, double time,
                                 double *values) {
  const size_t count = points.count, bytes = count * sizeof *values;
  wh_pool pool = {.ctx = ctx};
  double *host = wh_pool_host(&pool, 4 * count, sizeof *host, "points of a callback");
  whorl_status st;
  WH_TRY(pool.status);
  for (int x = 0; x < 3; x++)
    WH_TRY(whorl_copy(ctx, host + x * count, points.position + x * points.stride, bytes));
  WH_TRY(call(ctx, given, (wh_points){.position = host, .count = count, .stride = count}, time,
              host + 3 * count));
  st = whorl_copy(ctx, values, host + 3 * count, bytes);
done:
  wh_pool_free(&pool);
  return st;
}

void wh_given_evaluate(whorl_context *ctx, const wh_given *given, wh_points points, double time,
                       double *values) {
  wh_user *user = given->user;
  if (given->follows_flow) {
    wh_formula_results results = {.by = given->by, .is_wide = true, .at_zero = true};
    *(given->gives_sink ? &results.sink : &results.value) = values;
    wh_evaluate_with_inputs(given, points, time, results);
  } else if (given->formula) {
    wh_formula_evaluate(ctx->stream, given->formula, points.count, points.position, points.stride, time,
                        values);
  } else if (points.count > 0 && user->status == WHORL_OK) {
    const bool in_place = user->callbacks.on_device || ctx->backend == WHORL_BACKEND_CPU;
    wh_stream_note(ctx->stream, whorl_memset_async(ctx->stream, values, 0, points.count * sizeof *values));
    user->status = (in_place ? call : call_on_host)(ctx, given, points, time, values);
  }
}

bool wh_given_is_stale(const wh_given *given, double time) {
  return given->follows_flow || (given->varies ? given->time != time : isnan(given->time));
}

void wh_given_update(whorl_context *ctx, wh_given *given, wh_points points, double time, double *values) {
  if (!wh_given_is_stale(given, time)) return;
  given->time = time;
  wh_given_evaluate(ctx, given, points, time, values);
}

whorl_status wh_refuse_negative(const wh_space *space, const char *key, whorl_type type, const void *values,
                                size_t count, double time) {
  const wh_total_args args = {.on = wh_sweep_over(space, (int32_t)count), .values = values};
  WH_SWEEP(space, type, extremes, args);
  wh_allreduce(space->stream, space->sums, 2, WHORL_OP_MAX);
  WH_CHECK(wh_read_sums(space, 2));
  if (!(space->host_sums[1] > 1e-12 * space->host_sums[0])) return WHORL_OK;
  return wh_fail(space->pool.ctx, WHORL_ERR_INPUT, "%s: must not be negative, but falls to %g at time %g",
                 key, -space->host_sums[1], time);
}
