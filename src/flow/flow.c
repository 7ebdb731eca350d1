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
whorl_status wh_evaluate_start(wh_flow *flow, wh_flow_field first, const wh_formula *const *formula,
                               bool by_user, double *to) {
  const int fields = first == WH_FIELD_U ? 3 : 1;
  const wh_space *space = flow->space;
  const size_t stride = space->on_nodes.split_stride;
  wh_pool pool = {.ctx = flow->pool.ctx};
  double *positions = wh_pool_device(&pool, 3 * stride, sizeof(double), "positions of nodes"),
         *split = space->split;
  wh_given given[3];
  for (int c = 0; c < fields; c++)
    given[c] = wh_make_given(&pool, formula[c], &flow->user, flow->user.callbacks.start,
                             wh_flow_field_name(flow, first + c), NULL);
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, node_positions, positions)));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, ones, split)));
  wh_collapse(space, 1);
  wh_copy_vector(space, split, flow->work);
  wh_stream_note(space->stream, whorl_memset_async(space->stream, split, 0, 3 * stride * sizeof *split));
  const wh_points points = {positions, space->numbering.nodes.split_count, stride};
  for (int c = 0; c < fields; c++)
    if (formula[c] || by_user)
      wh_given_evaluate(pool.ctx, &given[c], points, flow->now.time, split + c * stride);
  WH_TRY(wh_agree(pool.ctx, flow->user.status));
  wh_halo_begin(space, WHORL_FLOAT64, 3);
  wh_halo_end(space, WHORL_FLOAT64, 3);
  wh_average_args mean = {.on = space->on_nodes, .split = split, .mass = flow->work, .scale = 1};
  mean.y = to;
  WH_SWEEP(space, WHORL_FLOAT64, average, mean);
  st = wh_agree(pool.ctx, whorl_stream_synchronize(space->stream));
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
  flow->sums = wh_pool_device(pool, WH_STEP_SUMS, sizeof(double), "sums of a step");
  flow->surface = wh_pool_host(pool, space->mesh->zone_count, sizeof *flow->surface, "surfaces");
  flow->derivative =
      wh_pool_upload(pool, space->reference.derivative, (size_t)nq * nq, sizeof(double), "derivative");
  wh_advection_create(flow);
  return wh_agree(pool->ctx, pool->status);
}

/* First all of them get their names and places, since they may refer to each other. */
static whorl_status add_fields(wh_flow *flow, const wh_flow_settings *settings) {
  flow->scalar = wh_pool_host(&flow->pool, settings->scalar_count, sizeof *flow->scalar, "scalars");
  flow->eddy = wh_pool_host(&flow->pool, settings->eddy_count, sizeof *flow->eddy, "eddy viscosities");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  for (int32_t n = 0; n < settings->scalar_count; n++) flow->scalar[n].settings = settings->scalar[n];
  for (int32_t n = 0; n < settings->eddy_count; n++) flow->eddy[n].settings = settings->eddy[n];
  for (int32_t n = 0; n < settings->scalar_count; n++) WH_CHECK(wh_scalar_create(flow, n));
  for (int32_t n = 0; n < settings->eddy_count; n++) WH_CHECK(wh_eddy_create(flow, &flow->eddy[n]));
  return WHORL_OK;
}

static whorl_status find_stiffness(wh_flow *flow) {
  const wh_space *space = flow->space;
  const wh_total_args args = {.on = wh_sweep_over(space, space->numbering.nodes.owned),
                              .values = space->stiffness_diagonal};
  WH_SWEEP(space, WHORL_FLOAT64, total, args);
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, 1));
  flow->stiffness = space->host_sums[0] / space->volume;
  return WHORL_OK;
}

/* Without the full stress, a slip wall leaves the normal derivative of the velocity zero. That is the shear
 * stress only on a plane. */
static void suit_curved_walls(wh_flow *flow) {
  if (!flow->boundaries.slips_on_curve || flow->settings.full_stress) return;
  flow->settings.full_stress = true;
  if (!flow->settings.stand_in)
    wh_info(flow->pool.ctx, "a slip wall is curved, so the full stress formulation is used");
}

static bool may_solve_directly(const wh_flow_settings *settings) {
  for (int32_t n = 0; n < settings->scalar_count; n++)
    if (!settings->scalar[n].solver.iterative) return true;
  return !settings->pressure_solver.iterative || !settings->velocity_solver.iterative;
}

whorl_status wh_flow_create(const wh_mesh *mesh, const wh_flow_settings *settings, wh_flow **out) {
  wh_pool pool = {.ctx = mesh->ctx};
  wh_flow *flow = wh_pool_host(&pool, 1, sizeof *flow, "flow");
  if (flow) *flow = (wh_flow){.pool = pool, .settings = *settings, .now.time = settings->start_time};
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  flow->user.callbacks = settings->callbacks;
  if (settings->density == 0) flow->settings.density = 1;
  WH_TRY(wh_space_create(mesh, settings->order + 1, WH_FULL_SPACE, &flow->space));
  WH_TRY(allocate_state(flow));
  WH_TRY(wh_evaluate_start(flow, WH_FIELD_U, settings->initial, settings->user_start, flow->u[0]));
  WH_TRY(wh_agree(pool.ctx, wh_flow_measure(flow)));
  for (int c = 0; c < 3 && settings->start_velocity[c]; c++)
    WH_TRY(wh_flow_place(flow, c, settings->start_velocity[c]));
  WH_TRY(
      wh_boundaries_create(&flow->pool, flow->space, settings, &flow->user, flow->u[0], &flow->boundaries));
  suit_curved_walls(flow);
  WH_TRY(wh_walls_create(flow, settings->boundary));
  if (may_solve_directly(settings)) WH_TRY(wh_box_detect(mesh, &flow->space->numbering, &flow->box));
  WH_TRY(add_fields(flow, settings));
  WH_TRY(wh_sources_create(flow, &settings->terms, WH_FIELD_U, 1, &flow->sources));
  WH_TRY(wh_pressure_create(flow));
  WH_TRY(wh_velocity_create(flow));
  WH_TRY(wh_flow_rate_create(flow));
  WH_TRY(wh_agree(pool.ctx, find_stiffness(flow)));
  WH_TRY(wh_agree(pool.ctx, wh_renew_rates(flow)));
  *out = flow;
  flow = NULL;
done:
  wh_flow_destroy(flow);
  return st;
}

void wh_flow_destroy(wh_flow *flow) {
  if (!flow) return;
  wh_solver_release(&flow->velocity.solver);
  for (int32_t n = 0; flow->scalar && n < flow->settings.scalar_count; n++)
    wh_solver_release(&flow->scalar[n].solver.solver);
  wh_solver_release(&flow->pressure.solver);
  wh_box_destroy(flow->box);
  wh_space_destroy(flow->space);
  wh_pool_free(&flow->pool);
}

const wh_flow_state *wh_flow_now(const wh_flow *flow) { return &flow->now; }

wh_method_kind wh_flow_pressure_method(const wh_flow *flow) {
  return flow->pressure.solver.method->request.kind;
}

static bool multiplies_matrices(const wh_solver *solver) {
  return solver->method &&
         (solver->method->request.kind == WH_BY_BOX || solver->method->request.kind == WH_BY_EXTRUSION);
}

bool wh_flow_multiplies_matrices(const wh_flow *flow) {
  for (int32_t n = 0; n < flow->settings.scalar_count; n++)
    if (multiplies_matrices(&flow->scalar[n].solver.solver)) return true;
  return multiplies_matrices(&flow->pressure.solver) || multiplies_matrices(&flow->velocity.solver);
}
