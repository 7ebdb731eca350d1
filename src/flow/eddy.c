/* Eddy viscosities. Each element applies the model to its own gradient, and a node takes the mean by mass. */
#include "flow/state.h"

#include "sem/assemble.h"
#include <math.h>

static double distance(const double *xyz, int nodes, int a, int b) {
  double square = 0;
  for (int x = 0; x < 3; x++) square += pow(xyz[x * nodes + a] - xyz[x * nodes + b], 2);
  return sqrt(square);
}

/* Each of these sets an element's filter widths, and then ones to count the copies of a node. */
static void set_widths(int nodes, double width, double *values) {
  for (int n = 0; n < 3 * nodes; n++) values[n] = n < nodes ? width : 1;
}

static void pointwise_width(const wh_space *space, int32_t element, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, element, nq, xyz);
  set_widths(nodes, 1, values);
  for (int n = 0; n < nodes; n++) {
    for (int step = 1; step < nodes; step *= nq) {
      const int back = n / step % nq > 0, ahead = n / step % nq < nq - 1;
      values[n] *= distance(xyz, nodes, n - back * step, n + ahead * step) / (back + ahead);
    }
    values[n] = cbrt(values[n]);
  }
}

static void average_width(const wh_space *space, int32_t element, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  wh_element_metrics(space->mesh, element, &space->reference, metrics);
  double volume = 0;
  for (int n = 0; n < nodes; n++) volume += wh_node_weight(&space->reference, n) * metrics[n].jacobian;
  set_widths(nodes, cbrt(volume) / (nq - 1), values);
}

/* From the widest gaps between nodes, in the middle of the three edges at the element's first corner. */
static void largest_width(const wh_space *space, int32_t element, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES], volume = 1;
  wh_mesh_nodes(space->mesh, element, nq, xyz);
  for (int step = 1; step < nodes; step *= nq)
    volume *= distance(xyz, nodes, (nq / 2 - 1) * step, nq / 2 * step);
  set_widths(nodes, cbrt(volume), values);
}

static void update(const wh_flow *flow, const wh_eddy *eddy, const double *u) {
  const wh_space *space = flow->space;
  wh_eddy_args rate = {
      .on = space->typed[WHORL_FLOAT64].on, .model = eddy->settings.model, .u = u, .y = space->split};
  WH_ASSEMBLE(space, WHORL_FLOAT64, 1, eddy, rate);
  const wh_eddy_mean_args mean = {
      .on = space->on_nodes, .split = space->split, .weight = eddy->weight, .y = eddy->values};
  WH_SWEEP(space, WHORL_FLOAT64, eddy_mean, mean);
}

/* weight = factor (sum of widths / copies)^2 / mass */
static void set_weight(const wh_flow *flow, const wh_eddy *eddy) {
  const wh_space *space = flow->space;
  const double *sum = space->split, *copies = sum + space->on_nodes.split_stride, c = eddy->settings.constant;
  double *width = flow->work, *inverse = width + space->stride;
  wh_invert_args invert = {
      .on = wh_sweep_over(space, space->count), .c = {1, 0}, .x = {copies, copies}, .y = inverse};
  WH_SWEEP(space, WHORL_FLOAT64, invert, invert);
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {sum}, .weight = inverse, .y = width});
  invert.x[0] = space->mass;
  WH_SWEEP(space, WHORL_FLOAT64, invert, invert);
  const double factor = eddy->settings.model == WH_VREMAN ? c : c * c;
  wh_affine_set(space, (wh_affine_args){.c = {factor}, .x = {width}, .weight = width, .y = eddy->values});
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {eddy->values}, .weight = inverse, .y = eddy->weight});
}

whorl_status wh_eddy_create(wh_flow *flow, wh_eddy *eddy) {
  static wh_element_values *const widths[] = {pointwise_width, average_width, largest_width};
  const wh_space *space = flow->space;
  eddy->values = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 1, "eddy viscosity");
  eddy->weight = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 1, "filter width");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  WH_CHECK(wh_agree(flow->pool.ctx, wh_fill_split(space, widths[eddy->settings.width], space->split)));
  wh_collapse(space, 2);
  set_weight(flow, eddy);
  update(flow, eddy, flow->u[0]);
  return WHORL_OK;
}

void wh_eddies_update(wh_flow *flow) {
  for (const wh_eddy *eddy = flow->eddy; eddy < flow->eddy + flow->settings.eddy_count; eddy++) {
    const bool extrapolates = eddy->settings.extrapolates && !flow->settings.terms.frozen;
    const void *const history[] = {flow->u[0], flow->u[1], flow->u[2]};
    wh_profile_phase(flow->pool.ctx->profile, "eddy viscosity");
    if (extrapolates) wh_combine(flow->space, WHORL_FLOAT64, 3, 3, flow->scheme.ext, history, flow->work);
    update(flow, eddy, extrapolates ? flow->work : flow->u[0]);
  }
}

/* Without divergence, div(2 nu S) = 2 S grad nu - nu curl curl u. */
void wh_eddy_pressure_source(const wh_flow *flow, const double weight[3]) {
  const wh_space *space = flow->space;
  const double *eddy = *flow->velocity.eddy;
  wh_curl_args curl = {.on = space->typed[WHORL_FLOAT64].on, .u = flow->work, .y = space->split};
  wh_strain_args strain = {.on = curl.on, .eddy = eddy, .y = space->split};
  wh_eddy_source_args source = {.on = space->on_nodes,
                                .split = space->split,
                                .mass = space->mass,
                                .source = flow->force,
                                .eddy = eddy,
                                .viscosity = flow->settings.viscosity,
                                .y = flow->work};
  WH_ASSEMBLE(space, WHORL_FLOAT64, 3, curl, curl);
  WH_SWEEP(space, WHORL_FLOAT64, eddy_source, source);
  source.on.variant = WH_ADDS;
  for (int j = 0; j < 3; j++) {
    if (weight[j] == 0) continue;
    strain.u = flow->u[j];
    source.scale = weight[j];
    WH_ASSEMBLE(space, WHORL_FLOAT64, 3, strain, strain);
    WH_SWEEP(space, WHORL_FLOAT64, eddy_source, source);
  }
}
