#include "search/steady.h"

#include "archive/archive.h"
#include <cblas.h>
#include <math.h>

whorl_status wh_steady_create(wh_search *search, wh_flow *flow, double time, wh_steady *s) {
  const int32_t fields = WH_FIRST_SCALAR + wh_flow_scalar_count(flow);
  *s = (wh_steady){.search = search, .pool.ctx = wh_flow_space(flow)->pool.ctx, .amplification = INFINITY};
  search->map = &s->map;
  s->map = (wh_map){.flow = {flow}, .halves = 1, .history = WH_AS_IF_STEADY, .time = time};
  s->map.unknown = wh_pool_host(&s->pool, fields, sizeof *s->map.unknown, "unknowns");
  WH_CHECK(wh_agree(s->pool.ctx, s->pool.status));
  for (wh_flow_field field = 0; field < fields; field++)
    if (field != WH_FIELD_P && wh_flow_moves(flow, field))
      s->map.unknown[s->map.count++] = (wh_unknown){field, 1};
  WH_CHECK(wh_map_complete(&s->map));
  double **const states[] = {&s->x, &s->change, &s->trial, &s->other, &s->mean};
  for (size_t n = 0; n < sizeof states / sizeof *states; n++) *states[n] = wh_new_state(&s->map, &s->pool);
  return wh_agree(s->pool.ctx, s->pool.status);
}

void wh_steady_release(wh_steady *s) {
  if (s->krylov) wh_pool_free(&s->krylov->pool);
  wh_pool_free(&s->map.pool);
  wh_pool_free(&s->pool);
}

void wh_steady_follow(wh_steady *s) {
  const double stable = wh_stable_step(s->search, s->map.flow[0]), duration = s->horizon * s->map.dt;
  if (s->map.dt < 1.05 * stable && s->map.dt > 0.75 * stable) return;
  s->map.dt = stable;
  s->horizon = (int32_t)fmax(wh_first_horizon(wh_crossing_time(s->search, s->map.flow[0]), stable),
                             fmin(duration / stable, s->horizon));
}

/* A velocity is measured by its size, or at rest by that which would carry as fast as diffusion. A scalar is
 * measured by its variation, unless that is next to nothing. */
static double unit_of(const wh_steady *s, int unknown) {
  const wh_map *map = &s->map;
  const wh_flow *flow = map->flow[0];
  if (map->unknown[unknown].field < WH_FIELD_P)
    return wh_cell_size(wh_flow_space(flow), 1) / wh_crossing_time(s->search, flow);
  const double *block = s->x + unknown * map->block;
  const double mean = wh_state_dot(map, map->block, block, map->root),
               square = wh_state_dot(map, map->block, block, block);
  return map->unknown[unknown].unit * (square > 0 ? sqrt(fmax(square - mean * mean, 1e-6 * square)) : 1);
}

static void set_unit(wh_steady *s, int k, double unit) {
  double *const states[] = {s->x, s->change, s->other, s->mean};
  for (size_t n = 0; n < sizeof states / sizeof *states; n++)
    cblas_dscal((int)s->map.block, s->map.unknown[k].unit / unit, states[n] + k * s->map.block, 1);
  s->map.unknown[k].unit = unit;
}

void wh_steady_rescale(wh_steady *s) {
  for (int k = 0; k < s->map.count; k++) {
    const double unit = unit_of(s, k);
    if (s->horizon == 0 || unit >= 2 * s->map.unknown[k].unit) set_unit(s, k, unit);
  }
}

/* The tolerance is a share of the state, not of what that once was. But a field may vanish, so a unit falls
 * only so far. */
static bool lower_units(wh_steady *s) {
  bool has_lowered = false;
  for (int k = 0; k < s->map.count; k++) {
    const double unit = unit_of(s, k), before = s->map.unknown[k].unit;
    if (unit > before / 10) continue;
    set_unit(s, k, fmax(unit, 1e-4 * before));
    has_lowered = true;
  }
  return has_lowered;
}

double wh_hidden_amplification(const wh_steady *s) {
  const wh_flow *flow = s->map.flow[0];
  const wh_motion motion = wh_flow_motion(flow, WH_FIELD_U);
  const double length = wh_cell_size(wh_flow_space(flow), 1);
  double diffusivity = s->search->least_diffusivity;
  if (wh_map_is_local(&s->map) && motion.diffusion > 0)
    diffusivity +=
        wh_flow_references(flow, WH_FIELD_U).diffusivity * motion.eddy_diffusion / motion.diffusion;
  return length * length / (40 * diffusivity) / (s->horizon * s->map.dt * s->map.stretch);
}

whorl_status wh_rests_meanwhile(wh_steady *s, double residual, bool *rests) {
  WH_CHECK(wh_map_apply(&s->map, s->horizon / 4, s->x, s->other));
  cblas_daxpy((int)s->map.length, -1, s->x, 1, s->other, 1);
  *rests = wh_state_norm(&s->map, s->other) <= 100 * fmax(residual, s->search->tolerance);
  return WHORL_OK;
}

/* A few steps from the initial condition, which need not meet the boundary conditions, or keep mass. The
 * first shows how fast the flow is then. */
static whorl_status set_off(wh_steady *s, double dt) {
  enum { STEPS = 30 };
  wh_map *map = &s->map;
  map->dt = dt;
  for (int n = 0; n < STEPS; n++) {
    WH_CHECK(wh_map_step(map, map->dt));
    map->dt = fmin(1.25 * map->dt, wh_stable_step(s->search, map->flow[0]));
  }
  return WHORL_OK;
}

static whorl_status start(wh_steady *s, double first_step) {
  wh_map *map = &s->map;
  const double dt = fmin(first_step, wh_stable_step(s->search, map->flow[0])) / 500;
  map->error = 1e-7;
  WH_CHECK(wh_map_get(map, s->x));
  whorl_status st = set_off(s, dt);
  if (st == WHORL_ERR_DIVERGED) {
    map->dt = dt / 100;
    st = wh_map_put(map, s->x);
    if (st == WHORL_OK) st = set_off(s, map->dt);
  }
  WH_CHECK(st);
  WH_CHECK(wh_map_require_mass(map));
  WH_CHECK(wh_map_get(map, s->x));
  wh_steady_rescale(s);
  map->dt = 0;
  wh_steady_follow(s);
  if (wh_map_is_local(map)) s->horizon = wh_first_horizon(0, map->dt), s->search->cfl = WH_LOCAL_CFL;
  return WHORL_OK;
}

whorl_status wh_steady_find(wh_steady *s, double first_step) {
  const bool is_local = wh_map_is_local(&s->map);
  whorl_status (*const finish)(wh_steady *, bool *) = is_local ? wh_settle : wh_newton;
  WH_CHECK(wh_krylov_create(&s->map, &s->krylov));
  if (s->horizon == 0) WH_CHECK(start(s, first_step));
  for (bool has_converged = false; !wh_search_is_spent(s->search); s->rounds++) {
    if (!s->is_near && !is_local) WH_CHECK(wh_march(s));
    s->is_near |= !is_local;
    WH_CHECK(finish(s, &has_converged));
    for (int n = 0; n < 3 && has_converged && lower_units(s); n++) WH_CHECK(finish(s, &has_converged));
    if (has_converged) return wh_map_require_mass(&s->map);
    if (is_local) break;
    s->is_near = false;
    if (s->rounds > 0) s->search->cfl = fmin(s->search->cfl, WH_SAFE_CFL);
  }
  return wh_fail(s->pool.ctx, WHORL_ERR_DIVERGED,
                 "no steady state was found in %d iterations; the residual is still %.2g",
                 s->search->iterations, s->search->residual);
}

static double norm_within(const wh_map *map, const wh_map *relevant, const double *state) {
  double square = 0;
  for (int k = 0; k < map->count; k++) {
    bool counts = map->unknown[k].field < WH_FIELD_P;
    for (int n = 0; n < relevant->count; n++) counts |= relevant->unknown[n].field == map->unknown[k].field;
    if (counts) square += wh_state_dot(map, map->block, state + k * map->block, state + k * map->block);
  }
  return sqrt(square);
}

/* The first steps take up what a state from a file, or from another step, lacks of the scheme's own. */
whorl_status wh_steady_drift(wh_steady *s, const wh_map *relevant, double *drift) {
  enum { STEPS = 25 };
  wh_map *map = &s->map;
  const double crossing_time = wh_crossing_time(s->search, map->flow[0]);
  map->dt = wh_stable_step(s->search, map->flow[0]);
  map->error = 1e-10;
  *drift = INFINITY;
  WH_CHECK(wh_map_get(map, s->x));
  wh_steady_rescale(s);
  whorl_status st = wh_map_apply(map, STEPS, s->x, s->other);
  if (st == WHORL_OK) st = wh_map_advance(map, STEPS);
  if (st != WHORL_OK) return st == WHORL_ERR_DIVERGED ? WHORL_OK : st;
  WH_CHECK(wh_map_get(map, s->change));
  cblas_daxpy((int)map->length, -1, s->other, 1, s->change, 1);
  cblas_daxpy((int)map->length, -1, s->x, 1, s->other, 1);
  *drift = fmax(norm_within(map, relevant, s->change) * crossing_time / (STEPS * map->dt),
                norm_within(map, relevant, s->other));
  return WHORL_OK;
}

void wh_steady_archive(wh_steady *s, wh_archive *archive) {
  wh_archive_enter(archive, "steady");
  wh_archive_int32(archive, "iterations", &s->search->iterations);
  wh_archive_int64(archive, "steps", &s->map.steps);
  wh_archive_int32(archive, "horizon", &s->horizon);
  wh_archive_int32(archive, "rounds", &s->rounds);
  wh_archive_flag(archive, "is_near", &s->is_near);
  wh_archive_real(archive, "amplification", &s->amplification);
  wh_archive_real(archive, "cfl", &s->search->cfl);
  wh_archive_real(archive, "dt", &s->map.dt);
  if (wh_map_is_local(&s->map)) {
    wh_archive_real(archive, "stretch", &s->map.stretch);
    wh_archive_elementwise(archive, "pace", 1, s->map.pace);
  }
  for (int k = 0; k < s->map.count; k++) {
    wh_archive_enter(archive, "%s", wh_flow_field_name(s->map.flow[0], s->map.unknown[k].field));
    wh_archive_real(archive, "unit", &s->map.unknown[k].unit);
    if (!wh_map_archive(&s->map, archive, "state", s->map.block, s->x + k * s->map.block)) s->horizon = 0;
    wh_archive_leave(archive);
  }
  wh_archive_leave(archive);
}
