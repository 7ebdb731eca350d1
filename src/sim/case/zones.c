/* Matches the labels and names that a case gives with the zones of its mesh. */
#include "sim/case.h"

#include "sim/case/solids.h"
#include <stdio.h>
#include <string.h>

enum { NO_CONDITION = -1 };

static json_object *fluid_conditions(const wh_case *c) {
  return wh_member(wh_member(c->checked.root, "fluid"), "boundary_conditions");
}

static whorl_status refuse_id(wh_case *c, const wh_mesh *mesh, const char *id, const char *key) {
  return WH_CASE_FAULT(c, "%s: the mesh has no zone \"%.80s\". Periodic sides are no zones; it has: %s", key,
                       id, wh_describe_zones(mesh->zone, mesh->zone_count).text);
}

static bool means_dry_zone(const wh_mesh *mesh, const char *id) {
  for (int32_t z = 0; z < mesh->dry_zones; z++)
    if (wh_zone_is(&mesh->zone[mesh->zone_count + z], id)) return true;
  return false;
}

static wh_closeness fit_of_entry(json_object *entry, const wh_zone *zone) {
  json_object *ids = wh_member(entry, "zone_indices");
  wh_closeness best = WH_NO_FIT;
  for (int j = 0; j < wh_length(ids); j++) {
    const wh_closeness fit = wh_zone_fit(zone, json_object_get_string(wh_item(ids, j)));
    if (fit > best) best = fit;
  }
  return best;
}

int wh_case_entry_of_zone(json_object *conditions, const wh_zone *zone) {
  int entry = NO_CONDITION;
  wh_closeness best = WH_NO_FIT;
  for (int i = 0; i < wh_length(conditions); i++) {
    const wh_closeness fit = fit_of_entry(wh_item(conditions, i), zone);
    if (fit > best) best = fit, entry = i;
  }
  return entry;
}

/* An id may lose zones to entries that mean them more closely, but not all, and none in a tie. */
static whorl_status check_pick(wh_case *c, const wh_mesh *mesh, json_object *conditions, int entry,
                               const char *id, const char *key) {
  const wh_zone *lost = NULL;
  bool won = false, tie = false;
  for (int32_t z = 0; z < mesh->zone_count && !tie; z++) {
    const wh_zone *zone = &mesh->zone[z];
    if (!wh_zone_is(zone, id)) continue;
    const int winner = wh_case_entry_of_zone(conditions, zone);
    won |= winner == entry;
    if (winner == entry) continue;
    lost = zone;
    tie = wh_zone_fit(zone, id) == fit_of_entry(wh_item(conditions, winner), zone);
  }
  if (lost && (tie || !won))
    return WH_CASE_FAULT(c, "%s: zone %s already has a condition, in entry %d", key,
                         wh_describe_zones(lost, 1).text, wh_case_entry_of_zone(conditions, lost));
  return won || means_dry_zone(mesh, id) ? WHORL_OK : refuse_id(c, mesh, id, key);
}

whorl_status wh_case_check_picks(wh_case *c, const wh_mesh *mesh, json_object *conditions, const char *key) {
  for (int i = 0; i < wh_length(conditions); i++) {
    json_object *ids = wh_member(wh_item(conditions, i), "zone_indices");
    char place[128];
    snprintf(place, sizeof place, "%s.boundary_conditions[%d].zone_indices", key, i);
    for (int j = 0; j < wh_length(ids); j++)
      WH_CHECK(check_pick(c, mesh, conditions, i, json_object_get_string(wh_item(ids, j)), place));
  }
  return WHORL_OK;
}

whorl_status wh_case_find_zones(wh_case *c, const wh_mesh *mesh, const char *id, const char *key,
                                bool **zones) {
  *zones = wh_pool_host(&c->pool, mesh->zone_count, sizeof **zones, "chosen zones");
  WH_CHECK(c->pool.status);
  int entry = NO_CONDITION;
  for (const wh_pick *pick = c->mesh.pick; pick < c->mesh.pick + c->mesh.pick_count; pick++)
    if (pick->condition != NO_CONDITION && strcmp(pick->id, id) == 0) entry = pick->condition;
  bool any = false;
  for (int32_t z = 0; z < mesh->zone_count; z++)
    any |= (*zones)[z] =
        wh_zone_is(&mesh->zone[z], id) &&
        (entry == NO_CONDITION || wh_case_entry_of_zone(fluid_conditions(c), &mesh->zone[z]) == entry);
  if (!any && c->on_model && wh_case_has_solids(c) && mesh->zone_count > 0) any = **zones = true;
  if (any) return WHORL_OK;
  return means_dry_zone(mesh, id) ? WH_CASE_FAULT(c, "%s: the zone \"%.80s\" touches no fluid", key, id)
                                  : refuse_id(c, mesh, id, key);
}

bool wh_case_has_wall_model(const wh_case *c, const wh_mesh *mesh) {
  for (int32_t zone = 0; zone < mesh->zone_count; zone++)
    if (c->flow.velocity.boundary[zone].type->apply) return true;
  return false;
}
