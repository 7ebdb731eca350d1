/* Matches the labels and names that a case gives with the zones of its mesh. */
#include "sim/case/physics.h"
#include "sim/component.h"

#include <stdio.h>

enum { NO_CONDITION = -1 };

static whorl_status require_zone(wh_case *c, const wh_mesh *mesh, const char *id, const char *key) {
  for (int32_t z = 0; z < mesh->zone_count; z++)
    if (wh_zone_is(&mesh->zone[z], id)) return WHORL_OK;
  return WH_CASE_FAULT(c, "%s: the mesh has no zone \"%.80s\". Periodic sides are no zones; it has: %s", key,
                       id, wh_describe_zones(mesh->zone, mesh->zone_count).text);
}

static whorl_status assign_condition(wh_case *c, const wh_mesh *mesh, const char *id, int condition) {
  char key[64];
  snprintf(key, sizeof key, "case.fluid.boundary_conditions[%d].zone_indices", condition);
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    if (!wh_zone_is(&mesh->zone[z], id)) continue;
    if (c->zone_condition[z] != NO_CONDITION && c->zone_condition[z] != condition)
      return WH_CASE_FAULT(c, "%s: zone %s already has a condition, in entry %d", key,
                           wh_describe_zones(&mesh->zone[z], 1).text, c->zone_condition[z]);
    c->zone_condition[z] = condition;
  }
  return require_zone(c, mesh, id, key);
}

static whorl_status bind_conditions(wh_case *c, const wh_mesh *mesh) {
  json_object *list = wh_member(wh_member(c->checked.root, "fluid"), "boundary_conditions");
  wh_boundary *boundary = wh_pool_host(&c->pool, mesh->zone_count, sizeof *boundary, "boundaries");
  c->zone_condition = wh_pool_host(&c->pool, mesh->zone_count, sizeof *c->zone_condition, "zone conditions");
  WH_CHECK(c->pool.status);
  for (int32_t z = 0; z < mesh->zone_count; z++) c->zone_condition[z] = NO_CONDITION;
  for (int i = 0; i < wh_length(list); i++) {
    json_object *ids = wh_member(wh_item(list, i), "zone_indices");
    for (int j = 0; j < wh_length(ids); j++)
      WH_CHECK(assign_condition(c, mesh, json_object_get_string(wh_item(ids, j)), i));
  }
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    if (c->zone_condition[z] == NO_CONDITION)
      return WH_CASE_FAULT(c, "case.fluid.boundary_conditions: zone %s, of %lld faces, has no condition",
                           wh_describe_zones(&mesh->zone[z], 1).text, (long long)mesh->zone[z].faces);
    boundary[z] = c->condition[c->zone_condition[z]].boundary;
  }
  c->flow.boundary = boundary;
  return WHORL_OK;
}

whorl_status wh_case_find_zones(wh_case *c, const wh_mesh *mesh, const char *id, const char *key,
                                bool **zones) {
  *zones = wh_pool_host(&c->pool, mesh->zone_count, sizeof **zones, "chosen zones");
  WH_CHECK(c->pool.status);
  for (int32_t z = 0; z < mesh->zone_count; z++) (*zones)[z] = wh_zone_is(&mesh->zone[z], id);
  return require_zone(c, mesh, id, key);
}

whorl_status wh_case_require_callbacks(wh_case *c) {
  const wh_callbacks *given = &c->flow.callbacks;
  whorl_callback *const callback[WH_CALLBACK_USES] = {given->start, given->boundary, given->source};
  for (int use = 0; use < WH_CALLBACK_USES; use++)
    if (c->needs[use] && !callback[use]) return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED, "%s", c->needs[use]);
  return WHORL_OK;
}

whorl_status wh_case_bind_zones(wh_case *c, const wh_mesh *mesh) {
  whorl_status st = bind_conditions(c, mesh);
  if (st == WHORL_OK) st = wh_case_bind_scalars(c, mesh);
  if (st == WHORL_OK) st = wh_case_require_callbacks(c);
  if (st == WHORL_OK) st = wh_components_read(c, mesh);
  if (st == WHORL_OK && !c->on_model) st = wh_case_try_formulas(c, mesh);
  return wh_case_agree(c, st);
}
