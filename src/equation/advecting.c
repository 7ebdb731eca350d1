#include "equation/advecting.h"

#include "equation/advect.elements.h"
#include "sem/rotate.h"
#include "sem/vector.h"

static int levels_of(const wh_advecting *a, int order) {
  return a->is_frozen || !a->has_substeps ? 1 : order;
}

const wh_real *wh_advecting_level(const wh_advecting *a, int level) {
  const wh_variable *velocity = a->system->variable;
  WH_ASSERT(!velocity->is_advanced);
  if (a->given) return a->given;
  return a->type == a->system->space->type ? velocity->level[level] : a->level[level].narrow;
}

void wh_advecting_create(wh_advecting *a, wh_second_grid grid) {
  const wh_space *space = a->system->space;
  wh_pool *pool = a->system->pool;
  for (whorl_type type = space->type; type <= WHORL_FLOAT32; type++) {
    a->on[type] = space->on_elements[type];
    a->on[type].basis = wh_make_basis(pool, type, space->reference.nq, grid);
    if (!space->mesh->shift)
      a->cofactors[type] = wh_make_cofactors(pool, space->mesh, &space->reference, type, grid);
    wh_give_tiles(pool, type, grid.m, &a->on[type]);
  }
  const size_t m = grid.m,
               values = 3 * m * m * wh_layers(space->mesh, grid.m) * a->on[space->type].geometry.curved;
  if (a->has_substeps) a->between = wh_new_vector(space, pool, space->type, 3, "advecting velocity");
  for (int j = 0; j < levels_of(a, a->system->time_order); j++) {
    if (!wh_is_single(space) && !space->mesh->shift)
      a->level[j].narrow = wh_new_vector(space, pool, WHORL_FLOAT32, 3, "advecting velocity");
    if (a->has_substeps && values > 0)
      a->level[j].fluxes =
          wh_pool_device(pool, values, wh_type_size(space->type), "fluxes of curved elements");
  }
}

static void fill_level(const wh_advecting *a, int level) {
  const wh_space *space = a->system->space;
  if (a->type != space->type)
    wh_convert(space, 3, space->type, a->system->variable->level[level], a->type, a->level[level].narrow);
  wh_advect_args args = {.on = a->on[a->type],
                         .cofactors = a->cofactors[a->type],
                         .velocity = wh_advecting_level(a, level),
                         .new_fluxes = a->level[level].fluxes,
                         .y = space->split};
  if (!args.new_fluxes) return;
  args.on.read = wh_parts_for(space, a->type, WH_OPERANDS({args.velocity, 3}));
  WH_RUN(space, a->type, advect, args);
}

void wh_advecting_update(wh_advecting *a) {
  if (a->type != wh_term_space(a->system)->type) a->current = 0;
  a->type = wh_term_space(a->system)->type;
  if (a->is_frozen && a->current) return;
  const int count = levels_of(a, a->system->scheme.order);
  const struct wh_advecting_level oldest = a->level[count - 1];
  for (int j = count - 1; j > 0; j--) a->level[j] = a->level[j - 1];
  a->level[0] = oldest;
  for (int j = 0; j < count; j++)
    if (j == 0 || j > a->current) fill_level(a, j);
  a->current = count;
}

void wh_advecting_at(const wh_advecting *a, const double weight[3], wh_advect_args *args) {
  const wh_space *space = a->system->space;
  const int count = levels_of(a, a->system->scheme.order);
  const void *velocity[3] = {wh_advecting_level(a, 0)};
  wh_flux_sum sum = {0};
  for (int j = 0; j < count; j++) {
    if (count > 1 && weight[j] == 0) continue;
    velocity[sum.count] = wh_advecting_level(a, j);
    sum.table[sum.count] = a->level[j].fluxes;
    sum.weight[sum.count++] = count > 1 ? weight[j] : 1;
  }
  args->fluxes = sum;
  args->velocity = sum.count > 1 ? a->between : velocity[0];
  if (sum.count > 1 && a->on[a->type].geometry.curved < space->mesh->count)
    wh_combine(space, a->type, 3, sum.count, sum.weight, velocity, a->between);
}
