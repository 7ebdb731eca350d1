/* The initial values of a variable. */
#include "equation/system.h"

#include "equation/follow.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include "sem/vector.sweeps.h"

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

typedef struct {
  wh_given given;
  double time;
  wh_real *values;
} pinned;

static void evaluate_again(const wh_system *system, const void *data) {
  const wh_space *space = system->space;
  const pinned *p = data;
  double *wide = wh_borrow_as(space, WHORL_FLOAT64, 1);
  wh_given_evaluate(space->pool.ctx, &p->given, system->points, p->time, wide);
  wh_convert(space, 1, WHORL_FLOAT64, wide, space->type, p->values);
  wh_return(space, wide);
}

whorl_status wh_stay_in_place(wh_system *system, const wh_variable *variable,
                              const wh_formula *const *formula) {
  for (int c = 0; c < variable->components && wh_mesh_is_moving(system); c++) {
    if (!formula[c] || !wh_formula_uses_position(formula[c])) continue;
    const pinned p = {wh_make_given(system->pool, formula[c], NULL, NULL, NULL, NULL), system->time,
                      wh_field_of(system->space, wh_newest(variable), c)};
    WH_CHECK(wh_need_points(system));
    WH_CHECK(wh_follow_mesh(system, evaluate_again, &p, sizeof p));
  }
  return WHORL_OK;
}
