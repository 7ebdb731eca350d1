/* All that one step hands on to the next. docs/checkpoints.md lists the names. */
#include "archive/archive.h"
#include "flow/state.h"

/* With where the solver stands on its ladder, if it has climbed. */
static void archive_implicit(wh_implicit *implicit, wh_archive *archive) {
  wh_solver *solver = &implicit->solver;
  wh_archive_real(archive, "change", &implicit->change);
  wh_archive_flag(archive, "is_doubted", &implicit->is_doubted);
  int32_t rung = solver->rung;
  double shift = solver->method->request.shift;
  if (shift == 0 && !wh_archive_loads(archive)) return;
  wh_archive_enter(archive, "solver");
  wh_archive_int32(archive, "rung", &rung);
  wh_archive_real(archive, "shift", &shift);
  wh_archive_leave(archive);
  if (wh_archive_loads(archive) && shift > 0)
    wh_archive_note(archive, wh_solver_take_rung(solver, rung, shift));
}

static void archive_history(wh_flow *flow, wh_archive *archive) {
  wh_archive_real(archive, "time", &flow->now.time);
  wh_archive_real(archive, "cfl_rate", &flow->now.cfl_rate);
  wh_archive_real(archive, "energy", &flow->now.energy);
  wh_archive_int64(archive, "steps", &flow->steps);
  wh_archive_int32(archive, "levels", &flow->scheme.levels);
  wh_archive_reals(archive, "dt", flow->scheme.dt, 3);
  archive_implicit(&flow->velocity, archive);
  wh_archive_vector(archive, "pressure", flow->space, 1, flow->p);
  for (int j = 0; j < 3; j++) {
    wh_archive_enter(archive, "level%d", j);
    wh_archive_vector(archive, "velocity", flow->space, 3, flow->u[j]);
    if (j > 0) wh_archive_vector(archive, "explicit_terms", flow->space, 3, flow->term[j - 1]);
    wh_archive_leave(archive);
  }
}

/* What is measured only now and then. The rates that the case alone sets are found anew. */
static void archive_measures(wh_flow *flow, wh_archive *archive) {
  if (wh_archive_loads(archive))
    wh_archive_note(archive, wh_agree(flow->pool.ctx, wh_sources_rate(flow, false)));
  wh_archive_enter(archive, "measured");
  wh_archive_real(archive, "residual_gain", &flow->pressure.gain.residual);
  wh_archive_real(archive, "error_gain", &flow->pressure.gain.error);
  wh_archive_real(archive, "pressure_noise", &flow->pressure.noise);
  wh_archive_real(archive, "buoyancy", &flow->now.rates.buoyancy);
  wh_archive_real(archive, "dissipation", &flow->now.rates.dissipation);
  wh_archive_real(archive, "eddy_stiffness", &flow->eddy_stiffness);
  wh_archive_leave(archive);
}

/* The space may have another size now, and then keeps the newest solutions. */
static void archive_projection(wh_projection *projection, wh_archive *archive) {
  wh_archive_enter(archive, "projection");
  wh_archive_int32(archive, "count", &projection->count);
  if (projection->count > projection->size || projection->count < 0) projection->count = projection->size;
  if (projection->count > 0) wh_archive_vector(archive, "image", projection->space, 1, projection->image);
  for (int j = 0; j < projection->count; j++) {
    wh_archive_enter(archive, "%d", j);
    wh_archive_vector(archive, "solution", projection->space, 1, projection->x[j]);
    wh_archive_reals(archive, "products", projection->gram[j], j + 1);
    wh_archive_leave(archive);
  }
  wh_archive_leave(archive);
}

static void archive_response(wh_flow_rate *response, const wh_space *space, wh_archive *archive) {
  wh_archive_enter(archive, "unit_response");
  wh_archive_real(archive, "rate", &response->rate);
  wh_archive_real(archive, "integral", &response->integral);
  wh_archive_reals(archive, "forces", response->force, 3);
  wh_archive_vector(archive, "velocity", space, 3, response->u);
  wh_archive_vector(archive, "pressure", space, 1, response->p);
  wh_archive_leave(archive);
}

/* Copies what normal outflows keep of the initial velocity between its slots and a vector. Those slots come
 * before the ones of given velocities. */
static void exchange_kept(const wh_boundaries *b, const wh_boundary_node *nodes, double *values,
                          double *vector, bool to_slots) {
  const wh_space *space = b->space;
  const int32_t slots = b->given_count > 0 ? b->given[0].first : space->listed;
  for (int32_t n = 0; n < space->listed; n++)
    for (int c = 0; c < 3 && nodes[n].slot >= 0 && nodes[n].slot < slots; c++) {
      double *slot = values + c * b->args.slots + nodes[n].slot;
      double *node = vector + c * space->stride + space->numbering.nodes.list_start + n;
      *(to_slots ? slot : node) = *(to_slots ? node : slot);
    }
}

/* The file that a run started from may be gone when it resumes. */
static void archive_kept_velocity(const wh_boundaries *b, wh_archive *archive) {
  const wh_space *space = b->space;
  const size_t listed = space->listed;
  wh_pool pool = {.ctx = space->pool.ctx};
  wh_boundary_node *nodes;
  double *values, *vector = wh_pool_host(&pool, 3 * space->stride, sizeof *vector, "kept velocity");
  whorl_status st;
  WH_TRY(wh_boundaries_download(b, &pool, &nodes, &values));
  exchange_kept(b, nodes, values, vector, false);
  if (wh_archive_vector(archive, "kept_velocity", space, 3, vector) && wh_archive_loads(archive)) {
    exchange_kept(b, nodes, values, vector, true);
    st = wh_agree(pool.ctx, whorl_copy(pool.ctx, b->values, values, 3 * listed * sizeof *values));
  }
done:
  wh_archive_note(archive, st);
  wh_pool_free(&pool);
}

static void archive_scalar(wh_scalar *scalar, const wh_space *space, wh_archive *archive) {
  wh_archive_enter(archive, "%s", scalar->settings.name);
  if (!scalar->settings.terms.frozen) archive_implicit(&scalar->solver, archive);
  for (int j = 0; j < 3 && scalar->u[j]; j++) {
    wh_archive_enter(archive, "level%d", j);
    wh_archive_vector(archive, "values", space, 1, scalar->u[j]);
    if (j > 0) wh_archive_vector(archive, "explicit_terms", space, 1, scalar->term[j - 1]);
    wh_archive_leave(archive);
  }
  wh_archive_leave(archive);
}

/* A step computes the eddy viscosities anew, but output may ask for them before. */
static void archive_other_fields(wh_flow *flow, wh_archive *archive) {
  wh_archive_enter(archive, "fields");
  for (int32_t n = 0; n < flow->settings.scalar_count; n++)
    archive_scalar(&flow->scalar[n], flow->space, archive);
  for (int32_t n = 0; n < flow->settings.eddy_count; n++) {
    wh_archive_enter(archive, "%s", flow->eddy[n].settings.name);
    wh_archive_vector(archive, "values", flow->space, 1, flow->eddy[n].values);
    wh_archive_leave(archive);
  }
  wh_archive_leave(archive);
}

void wh_flow_archive(wh_flow *flow, wh_archive *archive) {
  wh_archive_enter(archive, "flow");
  archive_history(flow, archive);
  if (wh_flow_field_count(flow) > WH_FIRST_SCALAR) archive_other_fields(flow, archive);
  archive_measures(flow, archive);
  if (flow->pressure.projection.size > 0) archive_projection(&flow->pressure.projection, archive);
  if (flow->flow_rate.u) archive_response(&flow->flow_rate, flow->space, archive);
  if (flow->boundaries.has_outflow) archive_kept_velocity(&flow->boundaries, archive);
  wh_archive_leave(archive);
  /* Only the first step evaluates the boundary values that are steady. */
  if (wh_archive_loads(archive)) wh_boundaries_evaluate(&flow->boundaries, flow->now.time, true);
}
