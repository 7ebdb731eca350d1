#include "equation/advecting.h"

#include "equation/advect.elements.h"
#include "sem/vector.h"

static int levels_of(const wh_advecting *a, int order) { return a->is_frozen ? 1 : order; }

static double *const *levels(const wh_advecting *a) {
  const wh_variable *velocity = a->system->variable;
  WH_ASSERT(!velocity->is_advanced);
  return velocity->level;
}

void wh_advecting_create(wh_advecting *a) {
  const wh_system *system = a->system;
  const size_t m = a->on.basis.m, values = 3 * m * m * m * a->on.geometry.curved;
  a->between = wh_new_vector(system->space, system->pool, WHORL_FLOAT64, 3, "advecting velocity");
  for (int j = 0; values > 0 && j < levels_of(a, system->time_order); j++)
    a->fluxes[j] = wh_pool_device(system->pool, values, sizeof(double), "fluxes of curved elements");
}

static void fill_table(const wh_advecting *a, int level) {
  const wh_space *space = a->system->space;
  const wh_advect_args args = {.on = a->on,
                               .cofactors = a->cofactors,
                               .velocity = levels(a)[level],
                               .new_fluxes = a->fluxes[level],
                               .y = space->split};
  WH_RUN(space, WHORL_FLOAT64, advect, args);
}

void wh_advecting_update(wh_advecting *a) {
  if (!a->fluxes[0] || (a->is_frozen && a->current)) return;
  const int count = levels_of(a, a->system->scheme.order);
  double *oldest = a->fluxes[count - 1];
  for (int j = count - 1; j > 0; j--) a->fluxes[j] = a->fluxes[j - 1];
  a->fluxes[0] = oldest;
  for (int j = 0; j < count; j++)
    if (j == 0 || j > a->current) fill_table(a, j);
  a->current = count;
}

void wh_advecting_at(const wh_advecting *a, const double weight[3], wh_advect_args *args) {
  const wh_space *space = a->system->space;
  const int count = levels_of(a, a->system->scheme.order);
  const void *velocity[3] = {levels(a)[0]};
  wh_flux_sum sum = {0};
  for (int j = 0; j < count; j++) {
    if (count > 1 && weight[j] == 0) continue;
    velocity[sum.count] = levels(a)[j];
    sum.table[sum.count] = a->fluxes[j];
    sum.weight[sum.count++] = count > 1 ? weight[j] : 1;
  }
  args->fluxes = sum;
  args->velocity = sum.count > 1 ? a->between : velocity[0];
  if (sum.count > 1 && a->on.geometry.curved < space->mesh->count)
    wh_combine(space, WHORL_FLOAT64, 3, sum.count, sum.weight, velocity, a->between);
}
