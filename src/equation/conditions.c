#include "equation/conditions.h"

#include "sem/assemble.h"
#include "sem/halo.h"
#include "sem/vector.h"
#include <string.h>

static whorl_status activate(wh_conditions *all, const wh_variable *u, int32_t zone,
                             const wh_condition *condition) {
  wh_pool *pool = all->system->pool;
  wh_active_condition *self = &all->active[all->count++];
  *self = (wh_active_condition){.system = all->system,
                                .u = u,
                                .zone = zone,
                                .type = condition->type,
                                .own = wh_pool_host(pool, 1, condition->type->size, "boundary condition")};
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  if (condition->own) memcpy(self->own, condition->own, condition->type->size);
  return self->type->create ? self->type->create(self) : WHORL_OK;
}

/* A flux that falls as its scalar rises, as by radiation, is stiff. Its tangent is a Robin condition. */
static whorl_status linearise_flux(wh_conditions *all, const wh_variable *u, int32_t zone,
                                   const wh_condition *b) {
  if (b->transfer || u->components > 1 || wh_formula_find_input(b->flux[0], u->name) < 0) return WHORL_OK;
  WH_CHECK(wh_patches_join(all->system, &all->transfer, zone, b->priority, b->flux[0], NULL));
  wh_patches_linearise(&all->transfer, zone, u->name, true);
  wh_patches_linearise(&all->flux[0], zone, u->name, false);
  return WHORL_OK;
}

whorl_status wh_conditions_create(wh_system *system, const wh_variable *u, double inertia, double diffusivity,
                                  const wh_condition *of_zone, wh_conditions *all) {
  const int32_t zones = system->space->mesh->zone_count;
  wh_pool *pool = system->pool;
  *all = (wh_conditions){.system = system,
                         .components = u->components,
                         .of_zone = of_zone,
                         .inertia = inertia,
                         .diffusivity = diffusivity,
                         .active = wh_pool_host(pool, zones, sizeof *all->active, "boundary conditions")};
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (int32_t zone = 0; zone < zones; zone++) {
    const wh_condition *b = &of_zone[zone];
    if (b->type->apply) WH_CHECK(activate(all, u, zone, b));
    if (b->type->has_values && u->components == 1)
      WH_CHECK(wh_patches_join(system, &all->dirichlet, zone, b->priority, b->value[0], u->name));
    for (int c = 0; c < u->components && b->type->has_flux; c++)
      WH_CHECK(
          wh_patches_join(system, &all->flux[c], zone, b->priority, b->flux[c], wh_component_name(u, c)));
    if (b->transfer) WH_CHECK(wh_patches_join(system, &all->transfer, zone, b->priority, b->transfer, NULL));
    WH_CHECK(linearise_flux(all, u, zone, b));
  }
  if (all->transfer.count > 0)
    all->surface = wh_new_vector(system->space, pool, system->space->type, 1, "transfer coefficients");
  return wh_agree(pool->ctx, pool->status);
}

whorl_status wh_conditions_constrain(const wh_conditions *all, const wh_condition *of_zone,
                                     wh_constraint *constraint) {
  const wh_space *space = all->system->space;
  wh_pool pool = {.ctx = space->pool.ctx}, *kept = all->system->pool;
  *constraint = (wh_constraint){0};
  bool any = false;
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    any |= of_zone[zone].type->fixes == WH_FIXES_ALL;
  if (!any) return WHORL_OK;
  double *fixed_zone = wh_pool_host(&pool, space->mesh->zone_count, sizeof *fixed_zone, "fixed zones");
  double *fixed = wh_pool_host(&pool, space->listed, sizeof *fixed, "fixed nodes");
  int32_t *rule = wh_pool_host(&pool, space->listed, sizeof *rule, "scalar constraint");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    fixed_zone[zone] = of_zone[zone].type->fixes == WH_FIXES_ALL;
  WH_TRY(wh_largest_on_zones(space, fixed_zone, fixed));
  for (int32_t n = 0; n < space->listed; n++) rule[n] = fixed[n] != 0 ? WH_FIXED : WH_FREE;
  constraint->rule = wh_pool_upload(kept, rule, space->listed, sizeof *rule, "scalar constraint");
  st = wh_agree(pool.ctx, kept->status);
done:
  wh_pool_free(&pool);
  return st;
}

/* A rank knows only its own faces, so these go through the split vector. */
static void add_own_fluxes(const wh_conditions *all, double time, wh_real *rhs) {
  const wh_space *space = all->system->space;
  const wh_nodes *nodes = &space->on_nodes.nodes;
  const size_t split_stride = space->on_nodes.split_stride;
  wh_real *split = space->split;
  for (int c = 0; c < all->components; c++)
    wh_stream_note(space->stream,
                   whorl_memset_async(space->stream,
                                      wh_from(space, split, c * split_stride + nodes->list_start), 0,
                                      (nodes->split_count - nodes->list_start) * wh_type_size(space->type)));
  for (int32_t n = 0; n < all->count; n++) {
    all->active[n].time = time;
    all->active[n].type->apply(&all->active[n], split);
  }
  wh_complete_halo(space, space->type, all->components);
  for (int c = 0; c < all->components; c++)
    wh_affine_add(space, (wh_affine_args){.on.first = nodes->list_start,
                                          .c = {1},
                                          .x = {wh_from(space, split, c * split_stride)},
                                          .y = wh_field_of(space, rhs, c)});
}

whorl_status wh_conditions_check(const wh_conditions *all, double time) {
  for (int32_t n = 0; n < all->count; n++)
    if (all->active[n].type->check) WH_CHECK(all->active[n].type->check(&all->active[n]));
  for (int32_t zone = 0; all->surface && zone < all->system->space->mesh->zone_count; zone++)
    if (all->of_zone[zone].transfer)
      WH_CHECK(wh_patches_refuse_negative(&all->transfer, zone, all->of_zone[zone].transfer_key, time));
  return WHORL_OK;
}

void wh_conditions_add_fluxes(const wh_conditions *all, double time, wh_real *rhs) {
  const wh_space *space = all->system->space;
  for (int c = 0; c < all->components; c++)
    wh_patches_add(&all->flux[c], time, 1 / all->inertia, wh_field_of(space, rhs, c));
  if (all->count > 0) add_own_fluxes(all, time, rhs);
  if (!all->surface) return;
  wh_affine_set(space, (wh_affine_args){.on.first = space->numbering.nodes.list_start, .y = all->surface});
  wh_patches_add(&all->transfer, time, 1 / (all->inertia * all->diffusivity), all->surface);
}

const wh_active_condition *wh_conditions_active(const wh_conditions *all, int32_t zone) {
  for (int32_t n = 0; n < all->count; n++)
    if (all->active[n].zone == zone) return &all->active[n];
  return NULL;
}

bool wh_conditions_stress(const wh_conditions *all, int32_t zone, wh_stress *stress) {
  const wh_active_condition *active = wh_conditions_active(all, zone);
  if (active) {
    *stress = active->type->apply(active, NULL);
    return true;
  }
  wh_applied applied[3];
  for (int c = 0; c < 3; c++)
    if (!wh_patches_applied(&all->flux[c], zone, &applied[c])) return false;
  *stress = (wh_stress){.count = applied->count,
                        .node = applied->node,
                        .values = {applied[0].values, applied[1].values, applied[2].values},
                        .scale = 1 / all->inertia};
  return true;
}
