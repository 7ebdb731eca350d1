/* Reads where the mesh comes from: mesh_file and case.mesh. */
#include "sim/case.h"

#include "io/mesh_file.h"
#include <unistd.h>

static whorl_status find_mesh_file(wh_case *c, const char *name) {
  c->mesh.path = wh_case_input_path(c, name);
  WH_CHECK(c->pool.status);
  if (access(c->mesh.path, F_OK) == 0) return WHORL_OK;
  return WH_CASE_FAULT(c, "case.mesh_file: there is no \"%s\"%s", name,
                       name[0] == '/' ? "" : ", beside the case file or in the working folder");
}

static whorl_status read_box(wh_case *c, json_object *box) {
  for (int axis = 0; axis < 3; axis++) {
    const char name[] = {"xyz"[axis], '\0'};
    c->mesh.box.from[axis] = json_object_get_double(wh_item(wh_member(box, name), 0));
    c->mesh.box.to[axis] = json_object_get_double(wh_item(wh_member(box, name), 1));
    c->mesh.box.elements[axis] = json_object_get_int(wh_item(wh_member(box, "elements"), axis));
    c->mesh.box.periodic[axis] = json_object_get_boolean(wh_item(wh_member(box, "periodic"), axis));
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

whorl_status wh_case_read_mesh(wh_case *c) {
  json_object *mesh = wh_member(c->checked.root, "mesh"), *map = wh_member(mesh, "map");
  for (int axis = 0; axis < wh_length(map); axis++) {
    c->mesh.map[axis] = wh_case_formula(c, json_object_get_string(wh_item(map, axis)));
    WH_CHECK(c->pool.status);
    if (wh_formula_uses_time(c->mesh.map[axis]))
      return WH_CASE_FAULT(c, "case.mesh.map[%d]: the mesh cannot depend on t", axis);
  }
  c->mesh.map_nodes = map && wh_flag(mesh, "map_nodes");
  WH_CHECK(read_periodic_pairs(c, wh_member(mesh, "periodic")));
  const char *name = wh_text(c->checked.root, "mesh_file");
  json_object *box = wh_member(mesh, "box");
  if (name && box) return WH_CASE_FAULT(c, "case: give mesh_file or mesh.box, not both");
  if (!name && !box) return WH_CASE_FAULT(c, "case: mesh_file or mesh.box is required");
  return name ? find_mesh_file(c, name) : read_box(c, box);
}

whorl_status wh_case_load_mesh(const wh_case *c, wh_mesh **mesh) {
  const whorl_status st = wh_mesh_load(c->ctx, &c->mesh, mesh);
  return c->mesh.path ? st : wh_case_agree(c, st);
}
