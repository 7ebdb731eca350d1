#include "equation/system.h"

#include "equation/follow.h"
#include "sem/positions.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include <math.h>
#include <string.h>

wh_variable *wh_add_variable(wh_system *system, const char *name, int components) {
  wh_variable *v = &system->variable[system->variable_count++];
  *v = (wh_variable){.name = name, .components = components};
  v->level[0] = wh_new_vector(system->space, system->pool, system->space->type, components,
                              components > 1 ? "velocity" : "scalar");
  return v;
}

wh_variable *wh_find_variable(const wh_system *system, const char *name) {
  for (wh_variable *v = system->variable; name && v < system->variable + system->variable_count; v++)
    if (v->components == 1 && strcmp(v->name, name) == 0) return v;
  return NULL;
}

const char *wh_component_name(const wh_variable *variable, int component) {
  static const char *const names[] = {"u", "v", "w"};
  return variable->components == 3 ? names[component] : variable->name;
}

whorl_status wh_find_stiffness(wh_system *system) {
  const wh_space *space = system->space;
  wh_total(&system->narrow, (wh_real *)space->stiffness_diagonal, space->sums);
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_ADD);
  WH_CHECK(wh_agree(space->pool.ctx, wh_read_sums(space, 1)));
  system->stiffness = space->host_sums[0] / space->volume;
  return WHORL_OK;
}

whorl_status wh_find_miss(const wh_system *system, const wh_variable *variable, int levels, double *miss) {
  const wh_space *space = system->space;
  double weight[4] = {-1};
  wh_scheme_interpolate(&system->scheme, levels, 0, weight + 1);
  wh_real *difference = wh_borrow(space, 1);
  whorl_status st = WHORL_OK;
  *miss = 0;
  for (int c = 0; c < variable->components && st == WHORL_OK; c++) {
    const void *level[3];
    wh_means means = {0};
    for (int j = 0; j < 3; j++) level[j] = wh_field_of(space, variable->level[j], c);
    wh_combine(space, space->type, 1, 1 + levels, weight, level, difference);
    st = wh_means_of(space, difference, &means);
    *miss = hypot(*miss, sqrt(means.square));
  }
  wh_return(space, difference);
  return st;
}

whorl_status wh_need_points(wh_system *system) {
  if (system->points.position) return WHORL_OK;
  const size_t count = system->space->count;
  wh_pool pool = {.ctx = system->pool->ctx};
  double *host;
  whorl_status st;
  WH_TRY(wh_node_positions(system->space, &pool, 0, &host));
  system->points.position = wh_pool_upload(system->pool, host, 3 * count, sizeof *host, "positions of nodes");
  system->points = wh_all_points(system);
  WH_TRY(wh_agree(pool.ctx, system->pool->status));
  st = wh_follow_nodes(system, WH_NO_ZONE, count,
                       (wh_place_args){.position = (double *)system->points.position});
done:
  wh_pool_free(&pool);
  return st;
}
