#include "sim/start_carry.h"

#include "io/fld_names.h"
#include "io/mesh_file.h"
#include "mesh/shift.h"
#include <math.h>

static whorl_status protect(const wh_starter *s, const char *key, const char *path) {
  whorl_status st = s->c->pool.status;
  if (st == WHORL_OK && s->folder && wh_folder_would_replace(s->folder, path))
    st = WH_CASE_FAULT(s->c,
                       "%s: this run would replace %s. Move the file, or choose another folder with --output",
                       key, path);
  return wh_case_agree(s->c, st);
}

static whorl_status find_file(const wh_starter *s, json_object *entry, const char *key, const char **path) {
  *path = wh_case_input_path(s->c, wh_text(entry, key));
  return protect(s, key, *path);
}

static bool names_field_mesh(json_object *entry) {
  return wh_flag(entry, "interpolate") && !wh_text_is(entry, "mesh_file_name", "none");
}

whorl_status wh_read_start(const wh_starter *s, json_object *entry, const char *key, wh_snapshot *snapshot) {
  wh_listed_snapshot file;
  WH_CHECK(wh_find_start(s->c, wh_text(entry, key), &file));
  WH_CHECK(protect(s, key, file.path));
  WH_CHECK(wh_snapshot_read(s->mesh, file.path, s->scalars, snapshot));
  if (snapshot->format == WH_NEK_FIELDS) { /* names that no longer fit leave the order */
    const whorl_status st = wh_fld_find_names(snapshot);
    WH_CHECK(wh_agree(s->c->ctx, st == WHORL_ERR_INPUT ? WHORL_OK : st));
  }
  WH_CHECK(wh_snapshot_find_solids(snapshot, s->mesh));
  if (snapshot->format == WH_NEK_FIELDS && snapshot->is_named) wh_sort_by_names(s->c, snapshot);
  if (snapshot->format == WH_VTKHDF_FIELDS) wh_place_mean_scalar(snapshot, s->scalars);
  const bool names_mesh = wh_member(entry, "restart_mesh_file") || names_field_mesh(entry);
  /* An earlier file of another size is left from another run. */
  const whorl_status st =
      file.grid && !names_mesh ? wh_snapshot_borrow_nodes(snapshot, s->mesh, file.grid) : WHORL_OK;
  return st == WHORL_ERR_INPUT ? WHORL_OK : st;
}

static whorl_status require_same_size(const wh_snapshot *snapshot, const char *other, int64_t elements) {
  if (elements == snapshot->elements) return WHORL_OK;
  return wh_fail(snapshot->pool.ctx, WHORL_ERR_INPUT, "%s has %lld elements, but %s has %lld", snapshot->path,
                 (long long)snapshot->elements, other, (long long)elements);
}

static void warn_of_jump(const wh_snapshot *snapshot, const wh_fit *fit, const char *mesh,
                         const char *advice) {
  if (fit->jump <= 1e-2) return;
  wh_warn(
      snapshot->pool.ctx,
      "%s seems to belong to another mesh than %s, or to another order of its elements: where they meet, its "
      "values jump by %.0f%% of their range. For another mesh, %s%s",
      snapshot->path, mesh, 100 * fit->jump, advice,
      snapshot->format == WH_NEKO_CHECKPOINT ? ". After load_balancing, Neko's mesh is NAME_lb.nmsh" : "");
}

whorl_status wh_take_restart_nodes(const wh_starter *s, wh_snapshot *snapshot) {
  wh_mesh_source source = {0};
  wh_mesh *mesh = NULL;
  whorl_status st;
  WH_TRY(find_file(s, s->c->checked.root, "restart_mesh_file", &source.path));
  WH_TRY(wh_mesh_load(s->c->ctx, &source, &mesh));
  wh_fit fit;
  WH_TRY(wh_snapshot_fit(snapshot, mesh, &fit));
  if (!fit.has_counterparts) WH_TRY(require_same_size(snapshot, source.path, mesh->entities[3]));
  warn_of_jump(snapshot, &fit, source.path, "correct restart_mesh_file");
  st = wh_snapshot_take_nodes(snapshot, mesh);
done:
  wh_mesh_destroy(mesh);
  return st;
}

static whorl_status nodes_of_field_file(const wh_starter *s, json_object *entry, wh_snapshot *snapshot) {
  const char *path;
  WH_CHECK(find_file(s, entry, "mesh_file_name", &path));
  return wh_snapshot_borrow_nodes(snapshot, s->mesh, path);
}

whorl_status wh_carry_start(const wh_starter *s, wh_snapshot *snapshot, bool may_search, double reach,
                            const char *advice) {
  const wh_flow_settings *flow = &s->c->flow;
  wh_fit fit;
  WH_CHECK(wh_snapshot_fit(snapshot, s->mesh, &fit));
  const bool searches = may_search && snapshot->xyz[0] && fit.is_elsewhere;
  const bool turns = wh_snapshot_turns(snapshot, s->mesh);
  if (!searches && turns)
    return WH_CASE_FAULT(s->c, "%s is axisymmetric, but the mesh is 3D. To turn it about its axis, %s",
                         snapshot->path,
                         may_search ? "start from a file with coordinates, or from its folder" : advice);
  if (snapshot->is_axisymmetric && !turns && !wh_is_axisymmetric(s->mesh))
    wh_warn(s->c->ctx,
            "%s is axisymmetric, but the case's flow is not. If it should be, set mesh.axisymmetric",
            snapshot->path);
  if (!searches && !fit.has_counterparts)
    return WH_CASE_FAULT(s->c, "%s has %lld elements, but the mesh has %lld. For another mesh, %s",
                         snapshot->path, (long long)snapshot->elements, (long long)s->mesh->entities[3],
                         advice);
  if (!searches && fit.mismatch > 1e-3)
    wh_warn(
        s->c->ctx,
        "%s: its elements do not lie where those of the mesh do, but are taken one for one. To go by position, %s",
        snapshot->path, advice);
  if (!searches) warn_of_jump(snapshot, &fit, "the case's", advice);
  if (searches) wh_warn_of_blur(snapshot);
  if (!s->mesh->has_solids)
    wh_info(s->c->ctx, "starting from %s: time %.15g, order %d%s", snapshot->path, snapshot->time,
            snapshot->nq - 1,
            turns      ? ", turned about the x axis"
            : searches ? ", on another mesh"
                       : "");
  wh_include_density(s->c, snapshot);
  if (searches) WH_CHECK(wh_snapshot_tile(snapshot, s->mesh, fmax(reach, 2 * fit.bulge)));
  WH_CHECK(searches ? wh_snapshot_by_search(snapshot, s->mesh, flow->order + 1, fmax(reach, 2 * fit.bulge))
                    : wh_snapshot_by_element(snapshot, s->mesh, flow->order + 1));
  return wh_require_flat(s->c, s->mesh, snapshot);
}

/* Before there is a flow, the mesh takes its shape from one of its own, which a check does not make. */
whorl_status wh_carry_start_at(const wh_starter *s, wh_snapshot *snapshot, double time, bool may_search,
                               double reach, const char *advice) {
  wh_flow_settings settings = s->c->flow;
  wh_flow *flow = NULL;
  if (s->mesh->shift && !s->folder) return WHORL_OK;
  settings.start_time = time;
  settings.stand_in = WH_JACOBI_STANDS_IN;
  if (s->mesh->shift && !s->mesh->shift->values)
    WH_CHECK(wh_case_agree(s->c, wh_flow_create(s->mesh, &settings, &flow)));
  const whorl_status st = wh_carry_start(s, snapshot, may_search, reach, advice);
  wh_flow_destroy(flow);
  return st;
}

whorl_status wh_carry_start_field(const wh_starter *s, json_object *entry, wh_snapshot *snapshot) {
  const bool interpolates = wh_flag(entry, "interpolate");
  snapshot->levels = 1;
  if (names_field_mesh(entry)) WH_CHECK(nodes_of_field_file(s, entry, snapshot));
  if (interpolates && !snapshot->xyz[0])
    return WH_CASE_FAULT(s->c, "%s holds no coordinates; name a file that does in mesh_file_name",
                         snapshot->path);
  return wh_carry_start_at(s, snapshot, s->c->flow.start_time, interpolates, wh_number(entry, "tolerance"),
                           "set \"interpolate\": true");
}
