#include "equation/system.h"

#include "sem/assemble.h"
#include "sem/positions.h"

#include "sem/rotate.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include "sem/vector.sweeps.h"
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
  st = wh_agree(pool.ctx, system->pool->status);
done:
  wh_pool_free(&pool);
  return st;
}

static void node_positions(const wh_space *space, int32_t element, double *xyz) {
  wh_mesh_nodes(space->mesh, element, space->reference.nq, xyz);
}

static void ones(const wh_space *space, int32_t element, double *values) {
  (void)element;
  for (int n = 0; n < 3 * space->reference.nq * space->reference.nq * space->reference.nq; n++) values[n] = 1;
}

/* Each element evaluates the formulas, and a node takes the mean: across a periodic seam they may differ. */
whorl_status wh_evaluate_start(wh_system *system, wh_variable *variable, const wh_formula *const *formula,
                               bool by_user) {
  wh_pool pool = {.ctx = system->pool->ctx};
  const wh_space wide = wh_in_fp64(system->space, &pool), *space = &wide;
  const size_t stride = space->on_nodes.split_stride;
  double *positions = wh_pool_device(&pool, 3 * stride, sizeof(double), "positions of nodes"),
         *split = space->split;
  wh_given given[3];
  for (int c = 0; c < variable->components; c++)
    given[c] = wh_make_given(&pool, formula[c], &system->user, system->user.callbacks.start,
                             wh_component_name(variable, c), NULL);
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, node_positions, positions)));
  wh_stream_note(space->stream, whorl_memset_async(space->stream, split, 0, 3 * stride * sizeof *split));
  const wh_points points = {
      .position = positions, .count = space->numbering.nodes.split_count, .stride = stride};
  for (int c = 0; c < variable->components; c++)
    if (formula[c] || by_user)
      wh_given_evaluate(pool.ctx, &given[c], points, system->time, split + c * stride);
  WH_TRY(wh_agree(pool.ctx, system->user.status));
  if (variable->components == 3) wh_bring_split_home(space, WHORL_FLOAT64);
  wh_complete_halo(space, WHORL_FLOAT64, 3);
  wh_space counting = wide;
  counting.split = positions;
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, ones, counting.split)));
  wh_collapse(&counting, 1);
  wh_average_args args = {
      .on = space->on_nodes, .split = split, .mass = counting.split, .scale = 1, .y = space->split};
  args.on.stride = stride;
  WH_SWEEP(space, WHORL_FLOAT64, average, args);
  for (int c = 0; c < variable->components; c++)
    wh_convert(space, 1, WHORL_FLOAT64, split + c * stride, system->space->type,
               wh_field_of(system->space, wh_newest(variable), c));
  st = wh_agree(pool.ctx, whorl_stream_synchronize(space->stream));
done:

  wh_pool_free(&pool);
  return st;
}
