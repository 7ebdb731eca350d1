/* The points and fields of a simulation, for the program that runs it. */
#include "sim/run.h"

#include "sem/assemble.h"
#include "sem/positions.h"

static const wh_space *space_of(const whorl_simulation *simulation) {
  return wh_flow_step_space(simulation->flow);
}

size_t whorl_simulation_point_count(const whorl_simulation *simulation) {
  return space_of(simulation)->count;
}

whorl_status whorl_simulation_points(whorl_simulation *simulation, double *x, double *y, double *z,
                                     double *weight) {
  const wh_space *space = space_of(simulation);
  const size_t count = space->count;
  wh_pool pool = {.ctx = space->pool.ctx};
  double *const to[] = {x, y, z, weight};
  double *positions = NULL, *weights = wh_pool_host(&pool, count, sizeof *weights, "weights of points");
  whorl_status st = wh_flow_show_mesh(simulation->flow);
  if (st == WHORL_OK) st = wh_node_positions(space, &pool, 0, &positions);
  if (st == WHORL_OK) st = wh_download(space, space->mass, space->numbering.nodes.owned, weights);
  for (int n = 0; n < 4 && st == WHORL_OK; n++)
    if (to[n]) st = whorl_copy(pool.ctx, to[n], n < 3 ? positions + n * count : weights, count * sizeof *x);
  wh_pool_free(&pool);
  return wh_agree(pool.ctx, st);
}

/* Collective. */
static whorl_status find(const whorl_simulation *simulation, const char *name, const double *values,
                         wh_flow_field *field) {
  const wh_space *space = space_of(simulation);
  whorl_context *ctx = space->pool.ctx;
  whorl_status st = whorl_context_bind(ctx);
  *field = name ? wh_flow_find_field(simulation->flow, name) : -1;
  if (*field < 0)
    st =
        wh_fail(ctx, WHORL_ERR_ARGUMENT, "the simulation has no field named \"%.80s\"", name ? name : "NULL");
  else if (!values && space->count > 0)
    st = wh_fail(ctx, WHORL_ERR_ARGUMENT, "the array for the values of \"%s\" is NULL", name);
  return wh_agree(ctx, st);
}

whorl_status whorl_simulation_read(whorl_simulation *simulation, const char *field, double *values) {
  wh_flow_field number;
  WH_CHECK(find(simulation, field, values, &number));
  return wh_flow_copy_out(simulation->flow, number, values);
}

whorl_status whorl_simulation_write(whorl_simulation *simulation, const char *field, const double *values) {
  wh_flow_field number;
  WH_CHECK(find(simulation, field, values, &number));
  WH_CHECK(wh_flow_write(simulation->flow, number, values));
  simulation->is_rewritten = true;
  return WHORL_OK;
}
