/* Reads where the mesh comes from: mesh_file and case.mesh. */
#include "sim/case.h"

#include "base/plain_text.h"
#include "io/mesh_file.h"
#include "mesh/draft.h"
#include "sim/case/solids.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static whorl_status find_mesh_file(wh_case *c, const char *name) {
  c->mesh.path = wh_case_input_path(c, name);
  WH_CHECK(c->pool.status);
  if (access(c->mesh.path, F_OK) == 0) return WHORL_OK;
  return WH_CASE_FAULT(c, "case.mesh_file: there is no \"%s\"%s", name,
                       name[0] == '/' ? "" : ", beside the case file or in the working folder");
}

static whorl_status read_box(wh_case *c, json_object *box) {
  static const char *const lists[] = {"elements", "periodic"};
  c->mesh.box.lacks_z = !wh_member(box, "z");
  const int dimension = 3 - c->mesh.box.lacks_z;
  for (int i = 0; i < 2; i++)
    if (wh_member(box, lists[i]) && wh_length(wh_member(box, lists[i])) != dimension)
      return WH_CASE_FAULT(c, "case.mesh.box.%s: expected %d values, not %d, since the box has %s", lists[i],
                           dimension, 5 - dimension, dimension == 2 ? "no z" : "z");
  for (int axis = 0; axis < dimension; axis++) {
    const char name[] = {"xyz"[axis], '\0'};
    c->mesh.box.from[axis] = json_object_get_double(wh_item(wh_member(box, name), 0));
    c->mesh.box.to[axis] = json_object_get_double(wh_item(wh_member(box, name), 1));
    c->mesh.box.elements[axis] = json_object_get_int(wh_item(wh_member(box, "elements"), axis));
    c->mesh.box.periodic[axis] =
        wh_member(box, "periodic") && json_object_get_boolean(wh_item(wh_member(box, "periodic"), axis));
    if (c->mesh.box.from[axis] >= c->mesh.box.to[axis])
      return WH_CASE_FAULT(c, "case.mesh.box.%s: the second value must exceed the first", name);
  }
  return WHORL_OK;
}

static whorl_status read_periodic_pairs(wh_case *c, json_object *pairs) {
  c->mesh.periodic = wh_pool_host(&c->pool, wh_length(pairs), sizeof *c->mesh.periodic, "periodic zones");
  WH_CHECK(c->pool.status);
  c->mesh.periodic_count = wh_length(pairs);
  for (int i = 0; i < 2 * wh_length(pairs); i++)
    c->mesh.periodic[i / 2][i % 2] = json_object_get_string(wh_item(wh_item(pairs, i / 2), i % 2));
  return WHORL_OK;
}

_Static_assert((int)WH_LONGEST_LIST <= (int)WH_MAX_ZONES, "the mesh has room for each entry of a list");

/* A label of that name would be mistaken for it. */
static bool is_fit_name(const char *name) {
  char plain[sizeof((wh_zone *)0)->name];
  snprintf(plain, sizeof plain, "%s", name);
  wh_make_plain_text(plain);
  return strcmp(plain, name) == 0 && wh_name_fit(-1, name, name) == WH_FITS_NAME;
}

static whorl_status read_namings(wh_case *c, json_object *mesh, const char *key, int32_t *count,
                                 wh_naming **out) {
  json_object *list = wh_member(mesh, key);
  wh_naming *naming = *out = wh_pool_host(&c->pool, wh_length(list), sizeof *naming, "names by formulas");
  WH_CHECK(c->pool.status);
  *count = wh_length(list);
  for (int i = 0; i < *count; i++) {
    c->reader.key = wh_case_text(c, "case.mesh.%s[%d].where", key, i);
    naming[i] = (wh_naming){.name = wh_text(wh_item(list, i), "name"),
                            .where = wh_case_formula(c, wh_text(wh_item(list, i), "where"))};
    WH_CHECK(c->pool.status);
    if (!is_fit_name(naming[i].name))
      return WH_CASE_FAULT(c, "case.mesh.%s[%d].name: must be plain text of 1 to 63 bytes, and not a number",
                           key, i);
    if (wh_formula_uses_time(naming[i].where))
      return WH_CASE_FAULT(c, "case.mesh.%s[%d].where: the mesh cannot depend on t", key, i);
  }
  return WHORL_OK;
}

static whorl_status read_solids(wh_case *c, json_object *list) {
  c->mesh.solid = wh_pool_host(&c->pool, wh_length(list), sizeof *c->mesh.solid, "solid regions");
  WH_CHECK(c->pool.status);
  c->mesh.solid_count = wh_length(list);
  for (int i = 0; i < wh_length(list); i++) c->mesh.solid[i] = json_object_get_string(wh_item(list, i));
  return WHORL_OK;
}

static void add_pick(wh_mesh_source *source, json_object *id, int32_t condition) {
  if (id && source->pick)
    source->pick[source->pick_count] = (wh_pick){.id = json_object_get_string(id), .condition = condition};
  source->pick_count += id != NULL;
}

static void add_picks_of(wh_mesh_source *source, json_object *owner, bool is_fluid) {
  json_object *list = wh_member(owner, "boundary_conditions");
  for (int i = 0; i < wh_length(list); i++) {
    json_object *ids = wh_member(wh_item(list, i), "zone_indices");
    for (int j = 0; j < wh_length(ids); j++) add_pick(source, wh_item(ids, j), is_fluid ? i : -1);
  }
}

/* Counts them, and lists them if there is room. */
static void list_picks(wh_case *c) {
  json_object *components = wh_member(c->checked.root, "simulation_components");
  c->mesh.pick_count = 0;
  add_picks_of(&c->mesh, wh_member(c->checked.root, "fluid"), true);
  for (int i = 0; i < c->flow.scalar_count; i++) add_picks_of(&c->mesh, wh_case_scalar(c, i), false);
  for (int i = 0; i < wh_length(components); i++) {
    json_object *ids = wh_member(wh_item(components, i), "zone_indices");
    add_pick(&c->mesh, wh_member(wh_item(components, i), "zone_id"), -1);
    for (int j = 0; j < wh_length(ids); j++) add_pick(&c->mesh, wh_item(ids, j), -1);
  }
}

static whorl_status read_picks(wh_case *c) {
  list_picks(c);
  c->mesh.pick = wh_pool_host(&c->pool, c->mesh.pick_count, sizeof *c->mesh.pick, "picks of zones");
  WH_CHECK(c->pool.status);
  list_picks(c);
  return WHORL_OK;
}

int wh_case_map_across_z(const wh_case *c) {
  const wh_formula *const *map = c->mesh.map;
  if (!map[0]) return -1;
  for (int axis = 0; axis < 3; axis++)
    if (wh_formula_uses_noise(map[axis]) || wh_formula_names_axis(map[axis], axis < 2 ? 2 : 0)) return axis;
  if (wh_formula_names_axis(map[2], 1)) return 2;
  const double low = c->is_axisymmetric ? 0 : wh_formula_value(map[2], (double[3]){0}, 0),
               high = c->is_axisymmetric ? 1 : wh_formula_value(map[2], (double[3]){0, 0, 1}, 0);
  for (int i = 0; i <= 17; i++) {
    const double z = i / 17.0,
                 miss = wh_formula_value(map[2], (double[3]){0, 0, z}, 0) - low - z * (high - low);
    if (!(fabs(miss) <= 1e-14 * (fabs(low) + fabs(high)))) return 2;
  }
  return -1;
}

static const char *key_of_plane(const wh_case *c) {
  return c->is_axisymmetric ? "case.mesh.axisymmetric" : "case.mesh.dimension";
}

static whorl_status read_extrusion(wh_case *c, json_object *extrude, int dimension) {
  c->mesh.extrude.from = json_object_get_double(wh_item(wh_member(extrude, "z"), 0));
  c->mesh.extrude.to = json_object_get_double(wh_item(wh_member(extrude, "z"), 1));
  c->mesh.extrude.layers = wh_integer(extrude, "layers");
  c->mesh.extrude.periodic = wh_flag(extrude, "periodic");
  c->dimension = 3;
  if (c->mesh.extrude.from >= c->mesh.extrude.to)
    return WH_CASE_FAULT(c, "case.mesh.extrude.z: the second value must exceed the first");
  if (c->is_axisymmetric || dimension == 2)
    return WH_CASE_FAULT(c, "case.mesh.extrude: makes the mesh 3D, but %s asks for a 2D flow",
                         key_of_plane(c));
  return WHORL_OK;
}

bool wh_case_asks_for_plane(const wh_case *c) {
  json_object *mesh = wh_member(c->checked.root, "mesh"), *box = wh_member(mesh, "box");
  return !wh_member(mesh, "extrude") && (wh_flag(mesh, "axisymmetric") ||
                                         wh_integer(mesh, "dimension") == 2 || (box && !wh_member(box, "z")));
}

static whorl_status read_dimension(wh_case *c, json_object *mesh, json_object *box) {
  const int given = wh_integer(mesh, "dimension");
  const bool has_z = wh_member(box, "z"), lacks_z = box && !has_z;
  c->is_axisymmetric = wh_flag(mesh, "axisymmetric");
  if (wh_member(mesh, "extrude")) return read_extrusion(c, wh_member(mesh, "extrude"), given);
  c->dimension = wh_case_asks_for_plane(c) ? 2 : given;
  if (given == 3 && c->dimension == 2)
    return WH_CASE_FAULT(c, "case.mesh.dimension: is 3, but %s",
                         lacks_z ? "the box has no z" : "an axisymmetric mesh is 2D");
  if (c->dimension != 2) return WHORL_OK;
  if (has_z)
    return WH_CASE_FAULT(
        c,
        "%s: needs a 2D mesh, but the box has z. Leave that out, with the third value of elements and of periodic",
        key_of_plane(c));
  const int axis = wh_case_map_across_z(c);
  if (axis < 0) return WHORL_OK;
  return WH_CASE_FAULT(c, "case.mesh.map[%d]: %s", axis,
                       axis < 2 ? "cannot use z or noise, since the mesh is 2D"
                       : c->is_axisymmetric
                           ? "must be \"z\", since the mesh is axisymmetric"
                           : "must be linear in z and use nothing else, since the mesh is 2D");
}

whorl_status wh_case_read_mesh(wh_case *c) {
  json_object *mesh = wh_member(c->checked.root, "mesh"), *map = wh_member(mesh, "map");
  c->reader.key = NULL;
  for (int axis = 0; axis < wh_length(map); axis++) {
    c->mesh.map[axis] = wh_case_formula(c, json_object_get_string(wh_item(map, axis)));
    WH_CHECK(c->pool.status);
    if (wh_formula_uses_time(c->mesh.map[axis]))
      return WH_CASE_FAULT(c, "case.mesh.map[%d]: the mesh cannot depend on t", axis);
  }
  c->mesh.map_nodes = map && wh_flag(mesh, "map_nodes");
  WH_CHECK(read_periodic_pairs(c, wh_member(mesh, "periodic")));
  WH_CHECK(read_namings(c, mesh, "zones", &c->mesh.zone_count, &c->mesh.zone));
  WH_CHECK(read_namings(c, mesh, "regions", &c->mesh.region_count, &c->mesh.region));
  WH_CHECK(read_solids(c, wh_member(mesh, "solid")));
  WH_CHECK(read_picks(c));
  c->mesh.is_cyclic = wh_flag(wh_member(c->checked.root, "fluid"), "cyclic");
  c->mesh.refine = wh_integer(mesh, "refine");
  c->mesh.tolerance = wh_number(mesh, "tolerance");
  if (c->mesh.tolerance > 0.5)
    return WH_CASE_FAULT(c, "case.mesh.tolerance: is a share of the edge, and may be 0.5 at most, not %g",
                         c->mesh.tolerance);
  const char *name = wh_text(c->checked.root, "mesh_file");
  json_object *box = wh_member(mesh, "box");
  if (name && box) return WH_CASE_FAULT(c, "case: give mesh_file or mesh.box, not both");
  if (!name && !box) return WH_CASE_FAULT(c, "case: mesh_file or mesh.box is required");
  WH_CHECK(read_dimension(c, mesh, box));
  return name ? find_mesh_file(c, name) : read_box(c, box);
}

static whorl_status shape_mesh(const wh_case *c, wh_mesh *mesh) {
  if (c->dimension == 2 && mesh->dimension == 3)
    return WH_CASE_FAULT(c, "%s: needs a 2D mesh, but %s is 3D", key_of_plane(c), c->mesh.path);
  mesh->has_2d_files = c->dimension == 2;
  if (c->dimension == 2) wh_mesh_flatten(mesh);
  if (mesh->whole) WH_CHECK(shape_mesh(c, mesh->whole));
  if (mesh->parted) WH_CHECK(shape_mesh(c, mesh->parted));
  if (!c->is_axisymmetric) return WHORL_OK;
  if (mesh->frames > 0)
    return WH_CASE_FAULT(c, "%s: does not go with periodic sides that differ by a rotation", key_of_plane(c));
  const whorl_status st = wh_mesh_revolve(mesh);
  return st == WHORL_OK ? st : wh_fail(c->ctx, st, "%s: %s", key_of_plane(c), whorl_last_error(c->ctx));
}

whorl_status wh_case_load_mesh(const wh_case *c, wh_mesh **mesh) {
  whorl_status st = wh_mesh_load(c->ctx, &c->mesh, mesh);
  if (st == WHORL_OK && wh_case_has_solids(c)) {
    WH_CHECK(wh_case_agree(c, wh_case_mark_solids(c, *mesh)));
    st = wh_mesh_load_whole(&c->mesh, *mesh);
  }
  if (st != WHORL_OK) return c->mesh.path ? st : wh_case_agree(c, st);
  return wh_case_agree(c, shape_mesh(c, *mesh));
}
