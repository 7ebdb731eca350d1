/* The velocity that advects during substeps: the polynomial in time through the levels of the history.
 *
 * A step needs it at least four times for each level. Its fluxes are linear in it, so curved elements keep
 * those of each level, and then neither interpolate it nor read their nine cofactors. */
#include "flow/state.h"

static int levels_of(const wh_flow *flow, int order) { return flow->settings.terms.frozen ? 1 : order; }

void wh_carrier_create(wh_flow *flow) {
  const wh_elements *on = &flow->advection.args.on;
  const size_t m = on->basis.m, values = 3 * m * m * m * on->geometry.curved;
  wh_carrier *carrier = &flow->carrier;
  carrier->between = wh_new_vector(flow->space, &flow->pool, WHORL_FLOAT64, 3, "advecting velocity");
  for (int j = 0; values > 0 && j < levels_of(flow, flow->settings.time_order); j++)
    carrier->fluxes[j] = wh_pool_device(&flow->pool, values, sizeof(double), "fluxes of curved elements");
}

static void fill_table(const wh_flow *flow, int level) {
  const wh_space *space = flow->space;
  wh_advect_args args = flow->advection.args;
  args.carrier = flow->u[level];
  args.new_fluxes = flow->carrier.fluxes[level];
  space->typed[WHORL_FLOAT64].elements->advect(space->stream, &args);
  wh_mark(space, WHORL_FLOAT64, "advect", &args);
}

void wh_carrier_update(wh_flow *flow) {
  wh_carrier *carrier = &flow->carrier;
  const int levels = levels_of(flow, flow->scheme.order);
  if (!carrier->fluxes[0] || (flow->settings.terms.frozen && carrier->current)) return;
  double *oldest = carrier->fluxes[levels - 1];
  for (int j = levels - 1; j > 0; j--) carrier->fluxes[j] = carrier->fluxes[j - 1];
  carrier->fluxes[0] = oldest;
  for (int j = 0; j < levels; j++)
    if (j == 0 || j > carrier->current) fill_table(flow, j);
  carrier->current = levels;
}

wh_advect_args wh_carrier_at(const wh_flow *flow, const double weight[3]) {
  const wh_carrier *carrier = &flow->carrier;
  const int levels = levels_of(flow, flow->scheme.order);
  const void *velocity[3] = {flow->u[0]};
  wh_flux_sum sum = {0};
  for (int j = 0; j < levels; j++) {
    if (levels > 1 && weight[j] == 0) continue;
    velocity[sum.count] = flow->u[j];
    sum.table[sum.count] = carrier->fluxes[j];
    sum.weight[sum.count++] = levels > 1 ? weight[j] : 1;
  }
  wh_advect_args args = flow->advection.args;
  args.fluxes = sum;
  args.carrier = sum.count > 1 ? carrier->between : velocity[0];
  if (sum.count > 1 && args.on.geometry.curved < flow->space->mesh->count)
    wh_combine(flow->space, WHORL_FLOAT64, 3, sum.count, sum.weight, velocity, carrier->between);
  return args;
}
