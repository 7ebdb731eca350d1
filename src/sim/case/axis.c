/* Refuses what does not go with the axis of an axisymmetric flow, or has an axis where there is none. */
#include "sim/case/physics.h"

#include "mesh/draft.h"

enum { ON_AXIS = 1, OFF_AXIS = 2 };

static int place_of(const wh_mesh *mesh, int32_t element, int face) {
  double xyz[3][27];
  wh_mesh_nodes(mesh, element, 3, (double *)xyz);
  for (int n = 0; n < 9; n++)
    if (wh_part_place(n, face / 2) == 2 * (face % 2) && !wh_is_on_axis(mesh, xyz[1][n])) return OFF_AXIS;
  return ON_AXIS;
}

static void find_places(const wh_mesh *mesh, int *places) {
  for (int32_t f = 0; f < 6 * mesh->count && wh_is_axisymmetric(mesh); f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE) places[zone] |= place_of(mesh, f / 6, f % 6);
  }
  MPI_Allreduce(MPI_IN_PLACE, places, mesh->zone_count, MPI_INT, MPI_BOR, mesh->ctx->comm);
}

static whorl_status refuse_value(wh_case *c, int32_t scalar, const wh_zone *zone) {
  return WH_CASE_FAULT(c, "%s.boundary_conditions: zone %s is the axis, where a scalar takes no value",
                       wh_case_scalar_key(c, scalar), wh_describe_zones(zone, 1).text);
}

static whorl_status check_zone(wh_case *c, const wh_mesh *mesh, int32_t z, int places) {
  static const char key[] = "case.fluid.boundary_conditions";
  const wh_zone_text zone = wh_describe_zones(&mesh->zone[z], 1);
  const bool is_axis = c->flow.velocity.boundary[z].type->is_axis;
  if (is_axis && !wh_is_axisymmetric(mesh))
    return WH_CASE_FAULT(c, "%s: zone %s is given as an axis, which needs case.mesh.axisymmetric", key,
                         zone.text);
  if (places == (ON_AXIS | OFF_AXIS))
    return WH_CASE_FAULT(
        c,
        "%s: zone %s lies partly on the axis; name that part in case.mesh.zones, and give it the type \"axis\"",
        key, zone.text);
  if (places != 0 && is_axis != (places == ON_AXIS))
    return WH_CASE_FAULT(c,
                         is_axis ? "%s: zone %s is given as the axis, but does not lie at y = 0"
                                 : "%s: zone %s lies on the axis, so its type must be \"axis\"",
                         key, zone.text);
  for (int32_t n = 0; is_axis && n < c->flow.scalar_count; n++)
    if (c->scalar[n].boundary[z].type->has_values) return refuse_value(c, n, &mesh->zone[z]);
  return WHORL_OK;
}

static whorl_status check_solids(wh_case *c, const wh_mesh *whole) {
  int places[WH_MAX_ZONES + 1] = {0};
  find_places(whole, places);
  for (int32_t z = 0; z < whole->zone_count; z++)
    for (int32_t n = 0; places[z] & ON_AXIS && n < c->flow.scalar_count; n++)
      if (c->scalar[n].solid_count > 0 && c->scalar[n].whole_boundary[z].type->has_values)
        return refuse_value(c, n, &whole->zone[z]);
  return WHORL_OK;
}

static whorl_status check_forces(wh_case *c) {
  if (c->flow.flow_rate.direction > 1)
    return WH_CASE_FAULT(
        c, "case.fluid.flow_rate_force.direction: must be 1, the axis, in an axisymmetric flow");
  for (int32_t n = 0; n < c->flow.velocity.source_count; n++)
    if (c->flow.velocity.source[n].off_axis_key)
      return WH_CASE_FAULT(c, "%s: an axisymmetric flow can only turn about its own axis, x",
                           c->flow.velocity.source[n].off_axis_key);
  return WHORL_OK;
}

whorl_status wh_case_check_axis(wh_case *c, const wh_mesh *mesh) {
  int places[WH_MAX_ZONES + 1] = {0};
  find_places(mesh, places);
  if (mesh->whole) WH_CHECK(check_solids(c, mesh->whole));
  for (int32_t z = 0; z < mesh->zone_count; z++) WH_CHECK(check_zone(c, mesh, z, places[z]));
  return wh_is_axisymmetric(mesh) ? check_forces(c) : WHORL_OK;
}
