#include "sim/case/solids.h"

#include "mesh/draft.h"
#include <stdio.h>
#include <string.h>

/* No other field has values in a solid. */
static whorl_status check_inputs(wh_reader *r, const wh_formula *formula, const char *scalar, bool on_faces) {
  for (int n = 0; n < wh_formula_inputs(formula); n++) {
    const char *name = wh_formula_input(formula, n);
    if (strcmp(name, scalar) == 0 || (on_faces && (!*name || wh_normal_axis(name) >= 0))) continue;
    return WH_READER_FAULT(
        r, "%s: cannot use %.80s, since the %s of a scalar with solids see no field but \"%s\"",
        wh_formula_key(formula), *name ? name : "a mean", on_faces ? "conditions" : "solids' formulas",
        scalar);
  }
  return WHORL_OK;
}

whorl_status wh_case_read_solids(const wh_entry *owner, wh_equation_settings *settings) {
  wh_reader *r = owner->reader;
  json_object *list = wh_member(owner->json, "solids");
  wh_solid *solid = wh_pool_host(r->pool, wh_length(list), sizeof *solid, "solids");
  WH_CHECK(r->pool->status);
  settings->solid = solid;
  settings->solid_count = wh_length(list);
  if (settings->solid_count > 0 && settings->frozen)
    return WH_ENTRY_FAULT(owner, ".solids: %s", "a frozen scalar cannot have any");
  for (int i = 0; i < wh_length(list); i++) {
    wh_entry entry = *owner;
    entry.json = wh_item(list, i);
    entry.key = solid[i].key = wh_reader_text(r, "%s.solids[%d]", owner->key, i);
    WH_CHECK(r->pool->status);
    for (int f = 0; f < WH_SOLID_FORMULAS; f++) {
      if (!wh_member(entry.json, wh_solid_keys[f])) continue;
      r->key = wh_reader_text(r, "%s.%s", entry.key, wh_solid_keys[f]);
      WH_CHECK(wh_read_formulas(&entry, entry.json, wh_solid_keys[f], &solid[i].formula[f]));
      WH_CHECK(check_inputs(r, solid[i].formula[f], settings->name, false));
    }
  }
  return WHORL_OK;
}

static bool means(json_object *id, const wh_region *region) {
  return wh_name_fit(region->label, region->name, json_object_get_string(id)) != WH_NO_FIT;
}

static bool is_listed(json_object *list, const wh_region *region) {
  for (int i = 0; i < wh_length(list); i++)
    if (means(wh_item(list, i), region)) return true;
  return false;
}

static whorl_status check_regions(whorl_context *ctx, const wh_mesh *mesh, json_object *list, const char *key,
                                  bool must_be_solid) {
  if (wh_length(list) == 0) return wh_fail(ctx, WHORL_ERR_INPUT, "%s: the list is empty", key);
  for (int i = 0; i < wh_length(list); i++) {
    const char *id = json_object_get_string(wh_item(list, i));
    bool known = false, solid = false;
    for (const wh_region *r = mesh->region; r < mesh->region + mesh->region_count; r++)
      if (means(wh_item(list, i), r)) known = true, solid |= r->solid;
    if (!known)
      return wh_fail(ctx, WHORL_ERR_INPUT, "%s: the mesh has no region \"%.80s\"; it has: %s", key, id,
                     wh_describe_regions(mesh, true, true).text);
    if (must_be_solid && !solid)
      return wh_fail(ctx, WHORL_ERR_INPUT,
                     "%s: the region \"%.80s\" is fluid; name it in case.mesh.solid too", key, id);
  }
  return WHORL_OK;
}

whorl_status wh_case_find_regions(whorl_context *ctx, const wh_mesh *mesh, json_object *list, const char *key,
                                  bool *regions) {
  for (int32_t r = 0; r < mesh->region_count; r++) regions[r] = is_listed(list, &mesh->region[r]);
  return check_regions(ctx, mesh, list, key, false);
}

whorl_status wh_case_mark_solids(const wh_case *c, wh_mesh *mesh) {
  for (int n = 0; n < c->flow.scalar_count; n++)
    for (int i = 0; i < c->scalar[n].solid_count; i++) {
      json_object *list = wh_member(wh_item(wh_case_solids(c, n), i), "regions");
      char key[128];
      if (c->is_for_search)
        return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED,
                       "%s: whorl steady and whorl stability take no solids that conduct",
                       c->scalar[n].solid[i].key);
      snprintf(key, sizeof key, "%s.regions", c->scalar[n].solid[i].key);
      WH_CHECK(check_regions(c->ctx, mesh, list, key, true));
      for (wh_region *r = mesh->region; r < mesh->region + mesh->region_count; r++)
        r->conducts |= r->solid && is_listed(list, r);
    }
  return WHORL_OK;
}

static whorl_status bind_regions(const wh_entry *owner, const wh_mesh *mesh, wh_equation_settings *s) {
  wh_pool *pool = owner->reader->pool;
  const size_t count = mesh->region_count;
  wh_solid *solid = wh_pool_host(pool, s->solid_count, sizeof *solid, "solids");
  bool *regions = wh_pool_host(pool, s->solid_count, count * sizeof *regions, "regions of solids");
  WH_CHECK(pool->status);
  for (int i = 0; i < s->solid_count; i++) {
    solid[i] = s->solid[i];
    solid[i].regions = regions + i * count;
  }
  s->solid = solid;
  for (size_t r = 0; r < count; r++) {
    const wh_region *region = &mesh->region[r];
    int taken = -1;
    for (int i = 0; i < s->solid_count && region->conducts; i++) {
      regions[i * count + r] =
          is_listed(wh_member(wh_item(wh_member(owner->json, "solids"), i), "regions"), region);
      if (regions[i * count + r] && taken >= 0)
        return WH_ENTRY_FAULT(owner, ".solids[%d].regions: region %d (\"%s\") is in entry %d already", i,
                              region->label, region->name, taken);
      if (regions[i * count + r]) taken = i;
    }
    if (region->conducts && taken < 0)
      return WH_ENTRY_FAULT(
          owner, ".solids: lacks region %d (\"%s\"); all scalars that have solids must have the same regions",
          region->label, region->name);
  }
  return WHORL_OK;
}

/* A condition passes over the faces to a solid. One that would then act nowhere is a mistake, unless it does
 * nothing. */
static whorl_status check_interfaces(const wh_entry *owner, const wh_mesh *mesh, const wh_condition *given) {
  json_object *list = wh_member(owner->json, "boundary_conditions");
  const wh_mesh *parted = mesh->parted;
  const int32_t outer = mesh->whole->zone_count;
  for (int32_t z = outer; z < parted->zone_count; z++) {
    const int entry = wh_case_entry_of_zone(list, &parted->zone[z]);
    if (entry < 0 || (wh_formula_is_zero(given[entry].flux[0]) && !given[entry].transfer)) continue;
    bool acts = false;
    for (int32_t other = 0; other < outer; other++)
      acts |= wh_case_entry_of_zone(list, &parted->zone[other]) == entry &&
              (parted->zone[other].label == parted->zone[z].label ||
               wh_zone_is(&parted->zone[other], parted->zone[z].name));
    if (!acts)
      return WH_ENTRY_FAULT(
          owner,
          ".boundary_conditions[%d]: zone %s lies between the fluid and a solid that conducts, where the scalar takes no condition",
          entry, wh_describe_zones(&parted->zone[z], 1).text);
  }
  return WHORL_OK;
}

static int64_t faces_of_entry(const wh_mesh *mesh, json_object *list, int entry) {
  int64_t faces = 0;
  for (int32_t z = 0; z < mesh->zone_count; z++)
    if (wh_case_entry_of_zone(list, &mesh->zone[z]) == entry) faces += mesh->zone[z].faces;
  return faces;
}

static whorl_status check_condition(const wh_entry *owner, const wh_mesh *mesh, const wh_condition *b,
                                    int entry, const char *scalar) {
  json_object *list = wh_member(owner->json, "boundary_conditions");
  const wh_formula *const formula[] = {b->value[0], b->flux[0], b->transfer};
  for (int f = 0; f < 3; f++) WH_CHECK(check_inputs(owner->reader, formula[f], scalar, true));
  if (b->type->apply)
    return WH_ENTRY_FAULT(owner,
                          ".boundary_conditions[%d]: a scalar with solids cannot have the condition %s",
                          entry, b->type->key.name);
  if (b->type->supplier && faces_of_entry(mesh, list, entry) != faces_of_entry(mesh->whole, list, entry))
    return WH_ENTRY_FAULT(
        owner,
        ".boundary_conditions[%d]: the condition %s needs zones of the fluid's own, with no face on a solid; name them in case.mesh.zones",
        entry, b->type->key.name);
  return WHORL_OK;
}

/* A model has the one solid region 1, and lies where the formulas may not hold. */
static whorl_status take_model(wh_case *c, wh_equation_settings *s) {
  static const bool regions[] = {false, true};
  const wh_formula *steady = wh_case_formula(c, "1"), *varying = wh_case_formula(c, "1 + t^2");
  wh_solid *model = wh_pool_host(&c->pool, 1, sizeof *model, "solids");
  WH_CHECK(c->pool.status);
  *model = (wh_solid){.key = s->solid->key, .regions = regions};
  for (const wh_solid *solid = s->solid; solid < s->solid + s->solid_count; solid++)
    for (int f = 0; f < WH_SOLID_FORMULAS; f++) {
      const wh_formula *given = solid->formula[f];
      if (given && model->formula[f] != varying)
        model->formula[f] = wh_formula_uses_time(given) || wh_formula_inputs(given) > 0 ? varying : steady;
    }
  s->solid = model;
  s->solid_count = 1;
  return WHORL_OK;
}

whorl_status wh_case_bind_solids(wh_case *c, const wh_entry *owner, const wh_mesh *mesh,
                                 const wh_condition *given, wh_equation_settings *settings) {
  static const wh_condition_type set_by_inlet = {.fixes = WH_FIXES_ALL};
  json_object *list = wh_member(owner->json, "boundary_conditions");
  const wh_mesh *whole = mesh->whole;
  wh_condition *of_zone = wh_pool_host(&c->pool, whole->zone_count, sizeof *of_zone, "scalar boundaries");
  WH_CHECK(c->pool.status);
  for (int32_t z = 0; z < whole->zone_count; z++) {
    const int entry = wh_case_entry_of_zone(list, &whole->zone[z]);
    of_zone[z] = given[entry < 0 ? wh_length(list) : entry];
    if (of_zone[z].type->supplier) of_zone[z].type = &set_by_inlet;
  }
  settings->whole_zones = whole->zone_count;
  settings->whole_boundary = of_zone;
  if (c->on_model) return take_model(c, settings);
  WH_CHECK(bind_regions(owner, mesh, settings));
  for (int i = 0; i < wh_length(list); i++)
    WH_CHECK(check_condition(owner, mesh, &given[i], i, settings->name));
  return check_interfaces(owner, mesh, given);
}
