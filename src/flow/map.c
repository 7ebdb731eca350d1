#include "flow/map.h"

#include "flow/parts.h"
#include "sem/assemble.h"
#include <cblas.h>
#include <math.h>

/* A flow whose count of steps is this is past its start, and measures the errors of its next solves. */
enum { UNDER_WAY = 32 };
static const double hopeless_cfl = 3;
static const double hopeless_local_cfl = 1e3; /* where diffusion rules, local steps ignore the CFL number */

#define EACH_FLOW(flow, map)                                                                                 \
  for (wh_flow *const *at = (map)->flow, *(flow); at < (map)->flow + (map)->halves && ((flow) = *at); at++)
#define EACH_EQUATION(eq, flow)                                                                              \
  for (wh_equation * (eq) = (flow)->velocity; (eq) < (flow)->scalar + (flow)->scalar_count; (eq)++)

static const wh_space *space_of(const wh_map *map) { return map->flow[0]->space; }

static int levels_of(const wh_map *map) { return map->history == WH_WITH_HISTORY ? 3 : 1; }

whorl_status wh_map_admit(const wh_flow *flow) {
  if (!flow->system.pressure) return WHORL_OK;
  return wh_fail(
      flow->pool.ctx, WHORL_ERR_UNSUPPORTED,
      "a search for a steady state cannot have a property, a source or a condition that depends on p");
}

whorl_status wh_map_require_mass(const wh_map *map) {
  const wh_gas *gas = &map->flow[0]->gas;
  if (fabs(gas->amount[0] - gas->first_amount) <= 1e-6 * gas->first_amount) return WHORL_OK;
  return wh_fail(
      map->pool.ctx, WHORL_ERR_UNSUPPORTED,
      "case.fluid.low_mach: a search keeps the mass of a gas that has no outflow, but the given velocities change it; use an outflow, or whorl run");
}

whorl_status wh_map_complete(wh_map *map) {
  const wh_space *space = space_of(map);
  map->pool = (wh_pool){.ctx = space->pool.ctx};
  map->stretch = 1;
  map->block = space->numbering.nodes.owned;
  map->half = map->count * map->block;
  map->level = map->halves * map->half;
  map->length = levels_of(map) * map->level + 1; /* ARPACK wants some on every rank */
  map->root = wh_pool_host(&map->pool, map->block, sizeof(double), "weights of nodes");
  map->staging = wh_pool_host(&map->pool, 3 * map->block, sizeof(double), "field");
  if (wh_map_is_local(map))
    map->pace = wh_pool_host(&map->pool, space->mesh->count, sizeof(double), "local steps");
  whorl_status st = map->pool.status;
  if (map->length > INT32_MAX / 3)
    st = wh_fail(map->pool.ctx, WHORL_ERR_UNSUPPORTED,
                 "a search has too many unknowns on one rank; use more ranks");
  if (st == WHORL_OK) st = wh_download(space, space->mass, map->block, map->root);
  WH_CHECK(wh_agree(map->pool.ctx, st));
  for (size_t n = 0; n < map->block; n++) map->root[n] = sqrt(map->root[n] / space->volume);
  EACH_FLOW(flow, map) {
    wh_flow_set_time(flow, map->time);
    wh_boundaries_evaluate(&flow->boundaries, map->time, true);
  }
  return WHORL_OK;
}

double *wh_new_state(const wh_map *map, wh_pool *pool) {
  return wh_pool_host(pool, map->length, sizeof(double), "state of a search");
}

static wh_real *level_of(const wh_map *map, int half, int unknown, int level) {
  const wh_flow_field field = map->unknown[unknown].field;
  return wh_field_of(space_of(map), wh_variable_of(map->flow[half], field)->level[level],
                     field < WH_FIELD_P ? field : 0);
}

static size_t place_of(const wh_map *map, int half, int unknown) {
  return half * map->half + unknown * map->block;
}

whorl_status wh_map_spread(const wh_map *map, const double *block, int unknown, const double **vector) {
  const wh_space *space = space_of(map);
  for (size_t n = 0; n < map->block; n++)
    map->staging[n] = unknown < 0 ? block[n] : block[n] * map->unknown[unknown].unit / map->root[n];
  WH_CHECK(wh_agree(map->pool.ctx,
                    whorl_copy(map->pool.ctx, space->split, map->staging, map->block * sizeof(double))));
  wh_take_from_owners(space);
  *vector = space->split;
  return WHORL_OK;
}

static whorl_status put_field(const wh_map *map, int half, int unknown, const double *block) {
  const wh_space *space = space_of(map);
  double *earlier = map->staging + map->block;
  const double *vector;
  for (int level = 0; level < 3; level++) {
    for (size_t n = 0; level > 0 && level < levels_of(map) && n < map->block; n++)
      earlier[n] = block[n] - level * block[map->level + n] + (level - 1) * block[2 * map->level + n];
    if (level < levels_of(map)) WH_CHECK(wh_map_spread(map, level > 0 ? earlier : block, unknown, &vector));
    wh_copy_vector(space, space->split, level_of(map, half, unknown, level));
  }
  return WHORL_OK;
}

static void begin_step(const wh_map *map) {
  EACH_FLOW(flow, map) {
    flow->system.allowed_error = map->error;
    flow->system.usual_step = map->stretch * map->dt;
    flow->system.bears_fp32 = flow->viscous_bears_fp32 = false;
    for (int32_t n = 0; n < flow->system.variable_count; n++) flow->system.variable[n].is_advanced = false;
  }
}

static void swap_with_newest(const wh_map *map, int level) {
  EACH_FLOW(flow, map) {
    EACH_EQUATION(eq, flow) {
      if (eq->settings.frozen) continue;
      wh_real *const newest = eq->u->level[0];
      eq->u->level[0] = eq->u->level[level];
      eq->u->level[level] = newest;
    }
  }
}

static void recall_terms(const wh_map *map, int level) {
  swap_with_newest(map, level);
  EACH_FLOW(flow, map) {
    wh_advecting_update(&flow->advection.advecting);
    EACH_EQUATION(eq, flow) {
      if (!eq->settings.frozen)
        wh_explicit_recall(&flow->advection, &eq->explicit_part, map->time,
                           eq->explicit_part.earlier[level - 1]);
    }
  }
  swap_with_newest(map, level);
}

static void forget_forces(wh_flow *flow) {
  wh_flow_rate *held = &flow->flow_rate;
  wh_zero_vector(flow->space, 1, flow->pressure.p);
  for (int j = 0; j < 3; j++) held->force[j] = 0;
  if (held->u && flow->velocity->eddy) wh_zero_vector(flow->space, 3, held->u);
  if (held->p && flow->pressure.lightness) wh_zero_vector(flow->space, 1, held->p);
}

/* Nothing that an earlier state has left may count, and after divergence it may not be finite. */
static void forget(const wh_map *map, wh_flow *flow) {
  const double dt = map->stretch * map->dt;
  flow->system.steps = UNDER_WAY;
  flow->system.is_stepping = false;
  for (int32_t n = 0; n < flow->system.variable_count; n++) flow->system.variable[n].is_guessed = false;
  flow->system.scheme =
      (wh_scheme){.order = 1, .levels = map->history == WH_NO_HISTORY ? 0 : 3, .dt = {dt, dt, dt}};
  flow->pressure.projection.count = 0;
  flow->pressure.noise = 0;
  flow->is_stale = true;
  if (flow->pressure.earlier) wh_zero_vector(flow->space, 1, flow->pressure.earlier);
  if (map->has_failed || !wh_map_is_local(map)) forget_forces(flow);
  EACH_EQUATION(eq, flow) eq->implicit.change = 0;
  for (int level = 0; level < 3 && !flow->velocity->settings.frozen; level++)
    wh_zero_vector(flow->space, 1, wh_field_of(flow->space, flow->velocity->u->level[level], WH_FIELD_W));
}

/* The time stands still. So once the case has passed a step, what turns bad is the fault of a state. */
static whorl_status blame_state(const wh_map *map, const wh_flow *flow, whorl_status st) {
  if (st != WHORL_ERR_INPUT || map->steps <= 1) return st;
  const whorl_status own = wh_agree(map->pool.ctx, flow->system.user.status);
  return own == WHORL_OK ? WHORL_ERR_DIVERGED : own;
}

whorl_status wh_map_put(wh_map *map, const double *state) {
  for (int half = 0; half < map->halves; half++) {
    forget(map, map->flow[half]);
    for (int k = 0; k < map->count; k++) WH_CHECK(put_field(map, half, k, state + place_of(map, half, k)));
  }
  begin_step(map);
  EACH_FLOW(flow, map) WH_CHECK(blame_state(map, flow, wh_flow_follow_fields(flow)));
  for (int level = 1; level < 3; level++) recall_terms(map, level);
  EACH_FLOW(flow, map) WH_CHECK(wh_agree(map->pool.ctx, wh_flow_measure(flow)));
  return WHORL_OK;
}

static whorl_status get_field(const wh_map *map, int half, int unknown, double *block) {
  const double *u[3] = {map->staging, map->staging + map->block, map->staging + 2 * map->block};
  for (int level = 0; level < levels_of(map); level++)
    WH_CHECK(wh_download(space_of(map), level_of(map, half, unknown, level), map->block, (double *)u[level]));
  for (size_t n = 0; n < map->block; n++) {
    const double weight = map->root[n] / map->unknown[unknown].unit;
    block[n] = weight * u[0][n];
    if (map->history != WH_WITH_HISTORY) continue;
    block[map->level + n] = weight * (u[0][n] - u[1][n]);
    block[2 * map->level + n] = weight * ((u[0][n] - u[1][n]) - (u[1][n] - u[2][n]));
  }
  return WHORL_OK;
}

whorl_status wh_map_get(const wh_map *map, double *state) {
  whorl_status st = WHORL_OK;
  for (int n = 0; n < map->halves * map->count && st == WHORL_OK; n++)
    st = get_field(map, n / map->count, n % map->count, state + n * map->block);
  state[map->length - 1] = 0;
  return wh_agree(map->pool.ctx, st);
}

whorl_status wh_map_step(wh_map *map, double dt) {
  begin_step(map);
  map->steps++;
  map->has_failed = true;
  EACH_FLOW(flow, map) {
    const wh_flow_state *now = &flow->now;
    const double hopeless = wh_map_is_local(map) ? hopeless_local_cfl : hopeless_cfl;
    WH_CHECK(blame_state(map, flow, wh_flow_step(flow, map->stretch * dt, map->time)));
    if (!isfinite(now->energy) || (!flow->advection.advecting.given && now->cfl_rate * dt > hopeless))
      return wh_fail(map->pool.ctx, WHORL_ERR_DIVERGED, "the flow diverges with steps of %.3g", dt);
    if (!now->pressure.converged || !now->velocity.converged || !now->scalar.converged)
      return wh_fail(map->pool.ctx, WHORL_ERR_DIVERGED,
                     "the solver of the %s does not converge within its max_iterations",
                     !now->pressure.converged   ? "pressure"
                     : !now->velocity.converged ? "velocity"
                                                : "scalar");
  }
  map->has_failed = false;
  return WHORL_OK;
}

whorl_status wh_map_advance(wh_map *map, int32_t steps) {
  static const double first_parts[] = {0.125, 0.125, 0.25, 0.5};
  const bool starts = map->flow[0]->system.scheme.levels == 0;
  for (int n = 0; n < 4 && starts; n++) WH_CHECK(wh_map_step(map, first_parts[n] * map->dt));
  for (int32_t n = starts; n < steps; n++) WH_CHECK(wh_map_step(map, map->dt));
  return WHORL_OK;
}

whorl_status wh_map_apply(wh_map *map, int32_t steps, const double *in, double *out) {
  WH_CHECK(wh_map_put(map, in));
  WH_CHECK(wh_map_advance(map, steps));
  return wh_map_get(map, out);
}

double wh_state_dot(const wh_map *map, size_t count, const double *a, const double *b) {
  double sum = cblas_ddot((int)count, a, 1, b, 1);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, map->pool.ctx->comm);
  return sum;
}

double wh_state_norm(const wh_map *map, const double *state) {
  return sqrt(wh_state_dot(map, map->length, state, state));
}

/* A wave far shorter than the nodes' spacing looks like noise, and yet does not mind their rounding. */
whorl_status wh_map_noise(const wh_map *map, double *state) {
  wh_system *system = &map->flow[0]->system;
  double low[3], high[3];
  wh_mesh_extent(system->space->mesh, low, high);
  WH_CHECK(wh_need_points(system));
  whorl_status st = WHORL_OK;
  for (int x = 0; x < 3 && st == WHORL_OK; x++)
    st = whorl_copy(map->pool.ctx, map->staging + x * map->block,
                    system->points.position + x * system->points.stride, map->block * sizeof(double));
  WH_CHECK(wh_agree(map->pool.ctx, st));
  for (size_t n = 0; n < map->length; n++) state[n] = 0;
  for (size_t n = 0; n < map->level; n++) {
    const size_t node = n % map->block, block = n / map->block;
    double phase = 1;
    for (int x = 0; x < 3; x++)
      phase += (1 + M_SQRT1_2 * x) *
               pow(1 + (map->staging[x * map->block + node] - low[x]) / (high[x] - low[x]), 2);
    state[n] = map->root[node] * sin(1e3 * (M_E + (double)block) * phase * phase);
  }
  return WHORL_OK;
}

bool wh_map_archive(const wh_map *map, wh_archive *archive, const char *name, size_t count, double *state) {
  const wh_space *space = space_of(map);
  int blocks = map->block > 0 ? (int)(count / map->block) : 0;
  MPI_Allreduce(MPI_IN_PLACE, &blocks, 1, MPI_INT, MPI_MAX, map->pool.ctx->comm);
  bool is_whole = true;
  for (int n = 0; n < blocks; n++) {
    double *block = state + n * map->block;
    const double *vector;
    if (!wh_archive_loads(archive)) wh_archive_note(archive, wh_map_spread(map, block, -1, &vector));
    wh_archive_enter(archive, "%s %d", name, n);
    is_whole &= wh_archive_vector(archive, "values", space, 1, space->split);
    wh_archive_leave(archive);
    if (wh_archive_loads(archive))
      wh_archive_note(archive, wh_agree(map->pool.ctx, wh_download(space, space->split, map->block, block)));
  }
  return is_whole;
}
