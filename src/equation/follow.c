#include "equation/follow.h"

#include <string.h>

struct wh_follower {
  wh_follow *follow;
  struct wh_follower *next;
  max_align_t data[];
};

whorl_status wh_follow_mesh(wh_system *system, wh_follow *follow, const void *data, size_t size) {
  if (!wh_mesh_is_moving(system)) return WHORL_OK;
  struct wh_follower **last = &system->followers;
  while (*last) last = &(*last)->next;
  *last = wh_pool_host(system->pool, 1, sizeof **last + size, "what follows the mesh");
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  (*last)->follow = follow;
  memcpy((*last)->data, data, size);
  return WHORL_OK;
}

void wh_run_followers(const wh_system *system) {
  for (const struct wh_follower *f = system->followers; f; f = f->next) f->follow(system, f->data);
}

static void renew_skin(const wh_system *system, const void *data) {
  (void)system;
  wh_skin_renew(data);
}

whorl_status wh_follow_skin(wh_system *system, const double *factor, wh_skin **skin) {
  *skin = wh_pool_host(system->pool, 1, sizeof **skin, "areas of nodes");
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  WH_CHECK(wh_skin_create(system->space, system->pool, factor, *skin));
  return wh_follow_mesh(system, renew_skin, *skin, sizeof **skin);
}

static whorl_status need_skin(wh_system *system, int32_t zone) {
  const int32_t zones = system->space->mesh->zone_count;
  if (system->skin && system->skin[zone]) return WHORL_OK;
  if (!system->skin)
    system->skin = (wh_skin **)wh_pool_host(system->pool, zones, sizeof(void *), "areas of nodes");
  double *factor = wh_pool_host(system->pool, zones, sizeof *factor, "areas of nodes");
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  factor[zone] = 1;
  return wh_follow_skin(system, factor, &system->skin[zone]);
}

static void place(const wh_system *system, const void *data) {
  WH_SWEEP(system->space, WHORL_FLOAT64, place, *(const wh_place_args *)data);
}

whorl_status wh_follow_nodes(wh_system *system, int32_t zone, size_t count, wh_place_args to) {
  const wh_space *space = system->space;
  if (!wh_mesh_is_moving(system)) return WHORL_OK;
  if (zone != WH_NO_ZONE) WH_CHECK(need_skin(system, zone));
  to.on = wh_sweep_over(space, (int32_t)count);
  to.first = space->first_position;
  to.displacement = space->displacement;
  to.skin = zone != WH_NO_ZONE ? system->skin[zone]->args.y : NULL;
  to.list_start = space->numbering.nodes.list_start;
  to.listed = space->listed;
  to.pitch = count;
  return wh_follow_mesh(system, place, &to, sizeof to);
}

void wh_rescale(const wh_space *space, const wh_real *base, const wh_real *x, double offset, double power,
                wh_real *y) {
  const wh_rescale_args args = {
      wh_sweep_over(space, space->count), wh_is_single(space), base, x, offset, power, y};
  WH_SWEEP(space, WHORL_FLOAT64, rescale, args);
}

typedef struct {
  double power;
  wh_real *base, *values;
} scaled;

static void scale_by_mass(const wh_system *system, const void *data) {
  const scaled *s = data;
  wh_rescale(system->space, s->base, system->space->mass, 0, s->power, s->values);
}

whorl_status wh_follow_mass(wh_system *system, double power, wh_real *values) {
  const wh_space *space = system->space;
  if (!wh_mesh_is_moving(system)) return WHORL_OK;
  const scaled s = {power, wh_new_vector(space, system->pool, space->type, 1, "filter width"), values};
  WH_CHECK(wh_follow_mesh(system, scale_by_mass, &s, sizeof s));
  wh_rescale(space, values, space->mass, 0, -power, s.base);
  return WHORL_OK;
}

void wh_follow_formula(const wh_system *system, wh_given *given) {
  given->varies |= wh_mesh_is_moving(system) && given->host && wh_formula_uses_position(given->host);
}
