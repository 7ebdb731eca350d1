#include "sim/start.h"

#include "io/mesh_file.h"
#include "io/snapshot.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(WH_SNAPSHOT_SCALARS + WH_MAX_SCALARS <= WH_SNAPSHOT_FIELDS, "a snapshot holds every scalar");
static const double same_mesh = 1e-2; /* the greatest mismatch of one mesh in single precision */

typedef struct {
  wh_case *c;
  const wh_mesh *mesh;
  const wh_folder *folder;                 /* NULL in a check */
  const char *scalars[WH_MAX_SCALARS + 1]; /* their names, up to a NULL */
} starter;

static whorl_status find_file(const starter *s, json_object *entry, const char *key, const char **path) {
  *path = wh_case_input_path(s->c, wh_text(entry, key));
  whorl_status st = s->c->pool.status;
  if (st == WHORL_OK && s->folder && wh_folder_would_replace(s->folder, *path))
    st = WH_CASE_FAULT(s->c,
                       "%s: this run would replace %s. Move the file, or choose another folder with --output",
                       key, *path);
  return wh_case_agree(s->c, st);
}

static whorl_status read_file(const starter *s, json_object *entry, const char *key, wh_snapshot *snapshot) {
  const char *path;
  WH_CHECK(find_file(s, entry, key, &path));
  return wh_snapshot_read(s->mesh, path, s->scalars, snapshot);
}

static whorl_status require_same_size(const wh_snapshot *snapshot, const char *other, int64_t elements) {
  if (elements == snapshot->elements) return WHORL_OK;
  return wh_fail(snapshot->pool.ctx, WHORL_ERR_INPUT, "%s has %lld elements, but %s has %lld", snapshot->path,
                 (long long)snapshot->elements, other, (long long)elements);
}

static whorl_status nodes_of_mesh_file(const starter *s, wh_snapshot *snapshot) {
  wh_mesh_source source = {0};
  wh_mesh *mesh = NULL;
  whorl_status st;
  WH_TRY(find_file(s, s->c->checked.root, "restart_mesh_file", &source.path));
  WH_TRY(wh_mesh_load(s->c->ctx, &source, &mesh));
  WH_TRY(require_same_size(snapshot, source.path, mesh->entities[3]));
  st = wh_snapshot_take_nodes(snapshot, mesh);
done:
  wh_mesh_destroy(mesh);
  return st;
}

static whorl_status nodes_of_field_file(const starter *s, json_object *entry, wh_snapshot *snapshot) {
  wh_snapshot other = {0};
  whorl_status st;
  WH_TRY(read_file(s, entry, "mesh_file_name", &other));
  WH_TRY(require_same_size(snapshot, other.path, other.elements));
  if (other.nq != snapshot->nq || !other.xyz[0])
    WH_TRY(WH_CASE_FAULT(s->c, "%s holds no coordinates of order %d", other.path, snapshot->nq - 1));
  const size_t bytes = other.count * wh_snapshot_nodes(&other) * sizeof(double);
  for (int x = 0; x < 3 && (snapshot->xyz[x] = wh_snapshot_array(snapshot)); x++)
    memcpy(snapshot->xyz[x], other.xyz[x], bytes);
  st = wh_agree(s->c->ctx, snapshot->pool.status);
done:
  wh_pool_free(&other.pool);
  return st;
}

/* `advice` says how to get at another mesh. */
static whorl_status carry(const starter *s, wh_snapshot *snapshot, bool may_search, double reach,
                          const char *advice) {
  const wh_flow_settings *flow = &s->c->flow;
  double mismatch;
  WH_CHECK(wh_snapshot_mismatch(snapshot, s->mesh, &mismatch));
  const bool searches = may_search && snapshot->xyz[0] && mismatch > same_mesh;
  if (!searches && isinf(mismatch))
    return WH_CASE_FAULT(s->c, "%s has %lld elements, but the mesh has %lld. For another mesh, %s",
                         snapshot->path, (long long)snapshot->elements, (long long)s->mesh->entities[3],
                         advice);
  if (!searches && mismatch > same_mesh)
    wh_warn(
        s->c->ctx,
        "%s: its elements do not lie where those of the mesh do, but are taken one for one. To go by position, %s",
        snapshot->path, advice);
  wh_info(s->c->ctx, "starting from %s: time %.15g, order %d%s", snapshot->path, snapshot->time,
          snapshot->nq - 1, searches ? ", on another mesh" : "");
  double *pressure =
      snapshot->format == WH_WHORL_CHECKPOINT ? snapshot->values[0][WH_SNAPSHOT_PRESSURE] : NULL;
  for (size_t n = 0; pressure && n < snapshot->count * wh_snapshot_nodes(snapshot); n++)
    pressure[n] *= flow->density;
  return searches ? wh_snapshot_by_search(snapshot, s->mesh, flow->order + 1, reach)
                  : wh_snapshot_by_element(snapshot, s->mesh, flow->order + 1);
}

static whorl_status load_restart(const starter *s, wh_snapshot *snapshot) {
  json_object *root = s->c->checked.root;
  WH_CHECK(read_file(s, root, "restart_file", snapshot));
  if (!(snapshot->time < s->c->clock.end))
    return WH_CASE_FAULT(s->c, "%s: case.time.end_time: must lie after the time of %s, %.15g", s->c->path,
                         snapshot->path, snapshot->time);
  if (wh_member(root, "restart_mesh_file") && !snapshot->xyz[0]) WH_CHECK(nodes_of_mesh_file(s, snapshot));
  return carry(s, snapshot, true, wh_number(root, "mesh2mesh_tolerance"), "name it in restart_mesh_file");
}

static whorl_status load_field(const starter *s, json_object *entry, wh_snapshot *snapshot) {
  const bool interpolates = wh_flag(entry, "interpolate");
  WH_CHECK(read_file(s, entry, "file_name", snapshot));
  snapshot->levels = 1;
  if (interpolates && !wh_text_is(entry, "mesh_file_name", "none"))
    WH_CHECK(nodes_of_field_file(s, entry, snapshot));
  if (interpolates && !snapshot->xyz[0])
    return WH_CASE_FAULT(s->c, "%s holds no coordinates; name a file that does in mesh_file_name",
                         snapshot->path);
  return carry(s, snapshot, interpolates, wh_number(entry, "tolerance"), "set \"interpolate\": true");
}

/* Where a snapshot has a scalar. Field files keep the order of the case, but put the temperature first. */
static int32_t slot_of(const starter *s, const wh_snapshot *snapshot, int32_t index) {
  for (int32_t n = index; snapshot->format == WH_NEK_FIELDS && s->scalars[n]; n++)
    if (!strcmp(s->scalars[n], "temperature")) return n == index ? 0 : index + 1;
  return index;
}

static double *values_of(const starter *s, const wh_snapshot *snapshot, int level, wh_flow_field field) {
  if (field < WH_FIRST_SCALAR) return snapshot->values[level][field];
  return snapshot->values[level][WH_SNAPSHOT_SCALARS + slot_of(s, snapshot, field - WH_FIRST_SCALAR)];
}

static whorl_status start_scalar(const starter *s, wh_flow *flow, int32_t index) {
  json_object *entry = wh_member(wh_case_scalar(s->c, index), "initial_condition");
  if (!wh_text_is(entry, "type", "field")) return WHORL_OK;
  wh_snapshot snapshot = {0};
  whorl_status st;
  WH_TRY(load_field(s, entry, &snapshot));
  const bool by_name = snapshot.format == WH_WHORL_CHECKPOINT;
  const int32_t slot = wh_member(entry, "target_index") && !by_name ? wh_integer(entry, "target_index")
                                                                    : slot_of(s, &snapshot, index);
  const double *values = snapshot.values[0][WH_SNAPSHOT_SCALARS + slot];
  if (values)
    st = wh_flow_place(flow, WH_FIRST_SCALAR + index, values);
  else if (by_name)
    st = WH_CASE_FAULT(s->c, "%s holds no scalar named \"%s\"", snapshot.path, s->scalars[index]);
  else
    st = WH_CASE_FAULT(s->c, "%s holds no scalar with the target_index %d, for \"%s\"", snapshot.path, slot,
                       s->scalars[index]);
done:
  wh_pool_free(&snapshot.pool);
  return st;
}

static whorl_status place_level(const starter *s, wh_flow *flow, const wh_snapshot *snapshot, int level,
                                int fields) {
  for (int field = 0; field < fields; field++) {
    const double *values = values_of(s, snapshot, level, field);
    if (values) WH_CHECK(wh_flow_place(flow, field, values));
  }
  return WHORL_OK;
}

/* Earlier levels help if every field has them, and if the steps to come are not far longer than theirs. */
static bool keeps_history(const starter *s, wh_flow *flow, const wh_snapshot *snapshot) {
  const wh_clock_settings *clock = &s->c->clock;
  const double dt = clock->fixed_step > 0
                        ? clock->fixed_step
                        : fmin(clock->max_step, clock->target_cfl / wh_flow_now(flow)->cfl_rate);
  bool whole = snapshot->levels == 3 && dt <= 4 * fmin(snapshot->dt[0], snapshot->dt[1]);
  for (int32_t n = 0; whole && s->scalars[n]; n++) whole = snapshot->values[2][WH_SNAPSHOT_SCALARS + n];
  return whole;
}

/* The two steps that led to the file are taken again, and each result is replaced by the file's. That leaves
 * the explicit terms of this case's physics, at this order, so the run goes on at its full order in time. */
static whorl_status restart(const starter *s, wh_flow *flow, const wh_snapshot *snapshot) {
  const int fields = WH_FIRST_SCALAR + wh_flow_scalar_count(flow);
  for (int32_t n = 0; s->scalars[n]; n++) {
    if (values_of(s, snapshot, 0, WH_FIRST_SCALAR + n)) continue;
    wh_info(s->c->ctx, "%s lacks the scalar \"%s\", which takes its initial condition", snapshot->path,
            s->scalars[n]);
    WH_CHECK(start_scalar(s, flow, n));
  }
  for (int level = keeps_history(s, flow, snapshot) ? 2 : 0; level > 0; level--) {
    const double time = snapshot->time - (level == 2 ? snapshot->dt[0] : 0), dt = snapshot->dt[level - 1];
    wh_flow_set_time(flow, time - dt);
    WH_CHECK(place_level(s, flow, snapshot, level, fields));
    WH_CHECK(wh_flow_step(flow, dt, time));
  }
  return place_level(s, flow, snapshot, 0, fields);
}

static bool restarts(const wh_case *c) { return !wh_text_is(c->checked.root, "restart_file", ""); }

static json_object *velocity_entry(const wh_case *c) {
  return wh_member(wh_member(c->checked.root, "fluid"), "initial_condition");
}

static starter make_starter(wh_case *c, const wh_mesh *mesh, const wh_folder *folder) {
  starter s = {c, mesh, folder, {0}};
  for (int32_t n = 0; n < c->flow.scalar_count; n++) s.scalars[n] = c->flow.scalar[n].name;
  return s;
}

static whorl_status load_velocity(const starter *s, wh_snapshot *snapshot) {
  WH_CHECK(restarts(s->c) ? load_restart(s, snapshot) : load_field(s, velocity_entry(s->c), snapshot));
  return snapshot->values[0][0] ? WHORL_OK : WH_CASE_FAULT(s->c, "%s holds no velocity", snapshot->path);
}

static whorl_status create_flow(const starter *s, const wh_snapshot *snapshot, wh_flow **flow) {
  wh_flow_settings settings = s->c->flow;
  for (int c = 0; c < 3; c++) settings.start_velocity[c] = snapshot->values[0][c];
  if (restarts(s->c)) settings.start_time = snapshot->time;
  WH_CHECK(wh_case_agree(s->c, wh_flow_create(s->mesh, &settings, flow)));
  if (restarts(s->c)) return restart(s, *flow, snapshot);
  for (int32_t n = 0; s->scalars[n]; n++) WH_CHECK(start_scalar(s, *flow, n));
  const double *pressure = snapshot->values[0][WH_SNAPSHOT_PRESSURE];
  return pressure ? wh_flow_place(*flow, WH_FIELD_P, pressure) : WHORL_OK;
}

bool wh_starts_from_file(const wh_case *c) {
  return restarts(c) || wh_text_is(velocity_entry(c), "type", "field");
}

whorl_status wh_start_flow(wh_case *c, const wh_mesh *mesh, const wh_folder *folder, wh_flow **flow) {
  const starter s = make_starter(c, mesh, folder);
  wh_snapshot snapshot = {0};
  whorl_status st = wh_starts_from_file(c) ? load_velocity(&s, &snapshot) : WHORL_OK;
  if (st == WHORL_OK) st = create_flow(&s, &snapshot, flow);
  wh_pool_free(&snapshot.pool);
  return st;
}

whorl_status wh_start_check(wh_case *c, const wh_mesh *mesh) {
  const starter s = make_starter(c, mesh, NULL);
  wh_snapshot snapshot = {0};
  const whorl_status st = load_velocity(&s, &snapshot);
  wh_pool_free(&snapshot.pool);
  return st;
}
