/* Completes a case once its mesh is there. */
#include "physics/lists.h"
#include "sim/case/physics.h"
#include "sim/case/solids.h"
#include "sim/component.h"
#include <string.h>

static whorl_status bind_velocity(wh_case *c, const wh_mesh *mesh) {
  json_object *list = wh_member(wh_member(c->checked.root, "fluid"), "boundary_conditions");
  wh_condition *of_zone = wh_pool_host(&c->pool, mesh->zone_count, sizeof *of_zone, "boundaries");
  WH_CHECK(c->pool.status);
  WH_CHECK(wh_case_check_picks(c, mesh, list, "case.fluid"));
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    const int entry = wh_case_entry_of_zone(list, &mesh->zone[z]);
    if (entry < 0 && !mesh->zone[z].on_solid)
      return WH_CASE_FAULT(c, "case.fluid.boundary_conditions: zone %s, of %lld faces, has no condition",
                           wh_describe_zones(&mesh->zone[z], 1).text, (long long)mesh->zone[z].faces);
    of_zone[z] = c->condition[entry < 0 ? wh_length(list) : entry];
  }
  c->flow.velocity.boundary = of_zone;
  return WHORL_OK;
}

static whorl_status bind_scalar(wh_case *c, const wh_mesh *mesh, int i) {
  const wh_entry owner = wh_case_entry(c, wh_case_scalar_key(c, i), wh_case_scalar(c, i), 1);
  json_object *list = wh_member(owner.json, "boundary_conditions");
  const bool has_solids = c->scalar[i].solid_count > 0;
  wh_condition *of_zone = wh_pool_host(&c->pool, mesh->zone_count, sizeof *of_zone, "scalar boundaries"),
               *given;
  WH_CHECK(c->pool.status);
  if (!has_solids || !c->on_model)
    WH_CHECK(wh_case_check_picks(c, has_solids ? mesh->parted : mesh, list, owner.key));
  WH_CHECK(wh_case_read_conditions(&owner, wh_scalar_conditions, &wh_no_flux_condition, &given));
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    const int entry = wh_case_entry_of_zone(list, &mesh->zone[z]);
    const bool is_idle = entry < 0 || (has_solids && !given[entry].type->supplier);
    of_zone[z] = given[is_idle ? wh_length(list) : entry];
    if (entry < 0) WH_CHECK(wh_case_default_condition(c, i, &c->flow.velocity.boundary[z], &of_zone[z]));
    const wh_condition *wall = &c->flow.velocity.boundary[z];
    if (entry >= 0 || !wall->scalar || strcmp(wall->scalar, c->scalar[i].name) != 0) continue;
    if (has_solids)
      return WH_CASE_FAULT(c, "%s.solids: the %s on zone %s cannot give the flux of a scalar with solids",
                           owner.key, wall->type->key.name, wh_describe_zones(&mesh->zone[z], 1).text);
    if (c->scalar[i].varying_capacity)
      return WH_CASE_FAULT(c, "%s.cp: must be constant, for the flux of the %s on zone %s", owner.key,
                           wall->type->key.name, wh_describe_zones(&mesh->zone[z], 1).text);
    of_zone[z] = (wh_condition){.type = wall->for_scalar, .flux = {wall->scalar_value}, .own = wall->own};
  }
  c->scalar[i].boundary = of_zone;
  return has_solids ? wh_case_bind_solids(c, &owner, mesh, given, &c->scalar[i]) : WHORL_OK;
}

whorl_status wh_case_require_callbacks(wh_case *c) {
  const wh_callbacks *given = &c->flow.callbacks;
  whorl_callback *const callback[WH_CALLBACK_USES] = {given->start, given->boundary, given->source};
  for (int use = 0; use < WH_CALLBACK_USES; use++)
    if (c->reader.needs[use] && !callback[use])
      return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED, "%s", c->reader.needs[use]);
  return WHORL_OK;
}

whorl_status wh_case_bind_zones(wh_case *c, const wh_mesh *mesh) {
  WH_CHECK(wh_case_agree(c, bind_velocity(c, mesh)));
  whorl_status st = wh_case_bind_motion(c, mesh, (wh_condition *)c->flow.velocity.boundary);
  for (int i = 0; i < c->flow.scalar_count && st == WHORL_OK; i++) st = bind_scalar(c, mesh, i);
  if (st == WHORL_OK) st = wh_case_check_properties(c, mesh);
  if (st == WHORL_OK) st = wh_case_require_callbacks(c);
  if (st == WHORL_OK) st = wh_components_read(c, mesh);
  if (st == WHORL_OK && !c->on_model) st = wh_case_try_formulas(c, mesh);
  WH_CHECK(wh_case_agree(c, st));
  if (c->on_model) return WHORL_OK;
  WH_CHECK(wh_case_agree(c, wh_case_check_walls(c, mesh)));
  WH_CHECK(wh_case_agree(c, wh_case_check_seam(c, mesh)));
  return wh_case_agree(c, wh_case_check_axis(c, mesh));
}
