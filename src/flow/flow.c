/* The life of a flow. */
#include "flow/state.h"

#include "sem/assemble.h"

static void node_positions(const wh_space *space, int32_t element, double *xyz) {
  wh_mesh_nodes(space->mesh, element, space->reference.nq, xyz);
}

static void ones(const wh_space *space, int32_t element, double *values) {
  (void)element;
  for (int n = 0; n < 3 * space->reference.nq * space->reference.nq * space->reference.nq; n++) values[n] = 1;
}

/* Each element evaluates the formulas, and a node takes the mean: across a periodic seam they may differ. */
static whorl_status set_initial_velocity(wh_flow *flow, const wh_flow_settings *settings) {
  const wh_space *space = flow->space;
  const size_t stride = space->on_nodes.split_stride;
  wh_pool pool = {.ctx = flow->pool.ctx};
  double *positions = wh_pool_device(&pool, 3 * stride, sizeof(double), "positions of nodes"),
         *split = space->split;
  const wh_device_formula *formula[3] = {0};
  for (int c = 0; c < 3; c++)
    if (settings->initial[c]) formula[c] = wh_formula_upload(&pool, settings->initial[c]);
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, node_positions, positions)));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, ones, split)));
  wh_collapse(space, 1);
  wh_copy_vector(space, split, flow->work);
  wh_stream_note(space->stream, whorl_memset_async(space->stream, split, 0, 3 * stride * sizeof *split));
  for (int c = 0; c < 3; c++)
    if (formula[c])
      wh_formula_evaluate(space->stream, formula[c], space->numbering.nodes.split_count, positions, stride,
                          settings->start_time, split + c * stride);
  wh_halo_begin(space, WHORL_FLOAT64, 3);
  wh_halo_end(space, WHORL_FLOAT64, 3);
  const wh_average_args mean = {space->on_nodes, split, flow->work, NULL, 1, flow->u[0]};
  WH_SWEEP(space, WHORL_FLOAT64, average, mean);
  st = wh_agree(pool.ctx, wh_flow_measure(flow));
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status allocate_state(wh_flow *flow) {
  const wh_space *space = flow->space;
  const int nq = space->reference.nq;
  wh_pool *pool = &flow->pool;
  for (int j = 0; j < 3; j++) flow->u[j] = wh_new_vector(space, pool, WHORL_FLOAT64, 3, "velocity");
  for (int j = 0; j < 2; j++) flow->term[j] = wh_new_vector(space, pool, WHORL_FLOAT64, 3, "explicit terms");
  flow->p = wh_new_vector(space, pool, WHORL_FLOAT64, 1, "pressure");
  flow->force = wh_new_vector(space, pool, WHORL_FLOAT64, 3, "momentum source");
  flow->work = wh_new_vector(space, pool, WHORL_FLOAT64, 3, "pressure source");
  flow->surface = wh_pool_host(pool, space->mesh->zone_count, sizeof *flow->surface, "surfaces");
  flow->derivative =
      wh_pool_upload(pool, space->reference.derivative, (size_t)nq * nq, sizeof(double), "derivative");
  wh_advection_create(flow);
  return wh_agree(pool->ctx, pool->status);
}

whorl_status wh_flow_create(const wh_mesh *mesh, const wh_flow_settings *settings, wh_flow **out) {
  wh_pool pool = {.ctx = mesh->ctx};
  wh_flow *flow = wh_pool_host(&pool, 1, sizeof *flow, "flow");
  if (flow) *flow = (wh_flow){.pool = pool, .settings = *settings, .now.time = settings->start_time};
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_space_create(mesh, settings->order + 1, WH_FULL_SPACE, &flow->space));
  WH_TRY(allocate_state(flow));
  WH_TRY(set_initial_velocity(flow, settings));
  for (int c = 0; c < 3 && settings->start_velocity[c]; c++)
    WH_TRY(wh_flow_place(flow, c, settings->start_velocity[c]));
  WH_TRY(wh_boundaries_create(&flow->pool, flow->space, settings->boundary, flow->u[0], &flow->boundaries));
  if (!settings->pressure_solver.iterative || !settings->velocity_solver.iterative)
    WH_TRY(wh_box_detect(mesh, &flow->space->numbering, &flow->box));
  WH_TRY(wh_pressure_create(flow));
  WH_TRY(wh_velocity_create(flow, settings->boundary));
  WH_TRY(wh_flow_rate_create(flow));
  *out = flow;
  flow = NULL;
done:
  wh_flow_destroy(flow);
  return st;
}

void wh_flow_destroy(wh_flow *flow) {
  if (!flow) return;
  wh_cg_release(flow->velocity);
  wh_pressure_release(&flow->pressure);
  wh_box_destroy(flow->box);
  wh_space_destroy(flow->space);
  wh_pool_free(&flow->pool);
}

const wh_flow_state *wh_flow_now(const wh_flow *flow) { return &flow->now; }
