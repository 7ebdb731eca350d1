#include "sim/start.h"

#include "equation/conjugate.h"
#include "io/fld_names.h"
#include "io/mesh_file.h"
#include "mesh/shift.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)WH_SNAPSHOT_SCALARS == (int)WH_FIRST_SCALAR, "a snapshot numbers fields as a flow does");
_Static_assert(WH_SNAPSHOT_SCALARS + WH_MAX_SCALARS <= WH_SNAPSHOT_FIELDS, "a snapshot holds every scalar");

typedef struct {
  wh_case *c;
  const wh_mesh *mesh;
  const wh_folder *folder;                 /* NULL in a check */
  const char *scalars[WH_MAX_SCALARS + 1]; /* their names, up to a NULL */
} starter;

static whorl_status protect(const starter *s, const char *key, const char *path) {
  whorl_status st = s->c->pool.status;
  if (st == WHORL_OK && s->folder && wh_folder_would_replace(s->folder, path))
    st = WH_CASE_FAULT(s->c,
                       "%s: this run would replace %s. Move the file, or choose another folder with --output",
                       key, path);
  return wh_case_agree(s->c, st);
}

static whorl_status find_file(const starter *s, json_object *entry, const char *key, const char **path) {
  *path = wh_case_input_path(s->c, wh_text(entry, key));
  return protect(s, key, *path);
}

static whorl_status read_file(const starter *s, json_object *entry, const char *key, wh_snapshot *snapshot) {
  wh_listed_snapshot file;
  WH_CHECK(wh_find_start(s->c, wh_text(entry, key), &file));
  WH_CHECK(protect(s, key, file.path));
  WH_CHECK(wh_snapshot_read(s->mesh, file.path, s->scalars, snapshot));
  if (snapshot->format == WH_NEK_FIELDS) { /* names that no longer fit leave the order */
    const whorl_status st = wh_fld_find_names(snapshot);
    WH_CHECK(wh_agree(s->c->ctx, st == WHORL_ERR_INPUT ? WHORL_OK : st));
  }
  WH_CHECK(wh_snapshot_find_solids(snapshot, s->mesh));
  return file.grid ? wh_snapshot_borrow_nodes(snapshot, s->mesh, file.grid) : WHORL_OK;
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

static whorl_status nodes_of_mesh_file(const starter *s, wh_snapshot *snapshot) {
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

static whorl_status nodes_of_field_file(const starter *s, json_object *entry, wh_snapshot *snapshot) {
  const char *path;
  WH_CHECK(find_file(s, entry, "mesh_file_name", &path));
  return wh_snapshot_borrow_nodes(snapshot, s->mesh, path);
}

/* `advice` says how to get at another mesh. */
static whorl_status carry(const starter *s, wh_snapshot *snapshot, bool may_search, double reach,
                          const char *advice) {
  const wh_flow_settings *flow = &s->c->flow;
  wh_fit fit;
  WH_CHECK(wh_snapshot_fit(snapshot, s->mesh, &fit));
  const bool searches = may_search && snapshot->xyz[0] && fit.is_elsewhere;
  const bool turns = wh_snapshot_turns(snapshot, s->mesh);
  if (!searches && turns)
    return WH_CASE_FAULT(s->c, "%s is axisymmetric, but the mesh is 3D. To turn it about its axis, %s",
                         snapshot->path, advice);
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

static bool has_slot(const wh_snapshot *snapshot, int32_t slot) {
  return slot >= 0 && WH_SNAPSHOT_SCALARS + slot < WH_SNAPSHOT_FIELDS &&
         snapshot->values[0][WH_SNAPSHOT_SCALARS + slot];
}

/* Leaves the snapshot with `count` scalars, from these slots, and with or without the velocity and pressure.
 */
static void keep_fields(wh_snapshot *snapshot, bool flow, int32_t count, const int32_t *slot) {
  for (int level = 0; level < 3; level++) {
    double **values = snapshot->values[level], *kept[WH_SNAPSHOT_FIELDS] = {0};
    for (int field = flow ? 0 : WH_SNAPSHOT_SCALARS; field < WH_SNAPSHOT_SCALARS + count; field++) {
      const int from =
          field < WH_SNAPSHOT_SCALARS ? field : WH_SNAPSHOT_SCALARS + slot[field - WH_SNAPSHOT_SCALARS];
      if (from >= WH_SNAPSHOT_FIELDS) continue;
      kept[field] = values[from];
      values[from] = NULL;
    }
    for (int field = 0; field < WH_SNAPSHOT_FIELDS; field++) {
      if (values[field]) wh_pool_drop(&snapshot->pool, values[field]);
      values[field] = kept[field];
    }
  }
}

static json_object *scalar_entry(const starter *s, int32_t index) {
  return wh_member(wh_case_scalar(s->c, index), "initial_condition");
}

static void log_block(const starter *s, const wh_snapshot *snapshot, int32_t index, int32_t slot) {
  if (snapshot->format != WH_NEK_FIELDS) return;
  const char *name = snapshot->name[WH_SNAPSHOT_SCALARS + slot];
  if (name && strcmp(name, s->scalars[index]) != 0)
    wh_info(s->c->ctx, "\"%s\" starts from \"%s\" of %s", s->scalars[index], name, snapshot->path);
  else if (slot == 0)
    wh_info(s->c->ctx, "\"%s\" starts from the temperature of %s", s->scalars[index], snapshot->path);
  else
    wh_info(s->c->ctx, "\"%s\" starts from scalar %d of %s", s->scalars[index], slot, snapshot->path);
}

/* Puts the scalars of a restart file into the order of the case. */
static void match_scalars(const starter *s, wh_snapshot *snapshot) {
  int32_t slot[WH_MAX_SCALARS], count = 0, spare = snapshot->scalars;
  for (; s->scalars[count]; count++) {
    slot[count] = wh_slot_of_scalar(s->c, snapshot, count);
    spare -= has_slot(snapshot, slot[count]);
  }
  for (int32_t n = 0; n < count; n++)
    if (has_slot(snapshot, slot[n]))
      log_block(s, snapshot, n, slot[n]);
    else if (spare > 0 && !wh_text_is(scalar_entry(s, n), "type", "field"))
      wh_warn(
          s->c->ctx,
          "%s lacks the scalar \"%s\", which takes its initial condition, but holds %d that nothing takes. "
          "Rename the scalar, or give it an initial_condition of the type field",
          snapshot->path, s->scalars[n], spare);
    else
      wh_info(s->c->ctx, "%s lacks the scalar \"%s\", which takes its initial condition", snapshot->path,
              s->scalars[n]);
  keep_fields(snapshot, true, count, slot);
}

/* As `carry`. A mesh that moves must have the shape of the start. Before there is a flow, it takes that from
 * one of its own, which a check does not make. */
static whorl_status carry_at(const starter *s, wh_snapshot *snapshot, double time, bool may_search,
                             double reach, const char *advice) {
  wh_flow_settings settings = s->c->flow;
  wh_flow *flow = NULL;
  if (s->mesh->shift && !s->folder) return WHORL_OK;
  settings.start_time = time;
  settings.stand_in = WH_JACOBI_STANDS_IN;
  if (s->mesh->shift && !s->mesh->shift->values)
    WH_CHECK(wh_case_agree(s->c, wh_flow_create(s->mesh, &settings, &flow)));
  const whorl_status st = carry(s, snapshot, may_search, reach, advice);
  wh_flow_destroy(flow);
  return st;
}

static whorl_status load_restart(const starter *s, wh_snapshot *snapshot) {
  json_object *root = s->c->checked.root;
  WH_CHECK(read_file(s, root, "restart_file", snapshot));
  if (!(snapshot->time < s->c->clock.end))
    return WH_CASE_FAULT(s->c, "%s: case.time.end_time: must lie after the time of %s, %.15g", s->c->path,
                         snapshot->path, snapshot->time);
  match_scalars(s, snapshot);
  WH_CHECK(wh_restart_bodies(s->c, s->mesh, snapshot));
  if (wh_member(root, "restart_mesh_file") && !snapshot->xyz[0]) WH_CHECK(nodes_of_mesh_file(s, snapshot));
  return carry_at(s, snapshot, snapshot->time, true, wh_number(root, "mesh2mesh_tolerance"),
                  "name it in restart_mesh_file");
}

static whorl_status carry_field(const starter *s, json_object *entry, wh_snapshot *snapshot) {
  const bool interpolates = wh_flag(entry, "interpolate");
  snapshot->levels = 1;
  if (interpolates && !wh_text_is(entry, "mesh_file_name", "none"))
    WH_CHECK(nodes_of_field_file(s, entry, snapshot));
  if (interpolates && !snapshot->xyz[0])
    return WH_CASE_FAULT(s->c, "%s holds no coordinates; name a file that does in mesh_file_name",
                         snapshot->path);
  return carry_at(s, snapshot, s->c->flow.start_time, interpolates, wh_number(entry, "tolerance"),
                  "set \"interpolate\": true");
}

static bool restarts(const wh_case *c) { return !wh_text_is(c->checked.root, "restart_file", ""); }

/* A scalar that alone starts from a file with few blocks takes the one at its own place in the case. */
static int32_t default_slot(const starter *s, const wh_snapshot *snapshot, int32_t index) {
  const int32_t slot = wh_slot_of_scalar(s->c, snapshot, index);
  bool alone = !restarts(s->c);
  for (int32_t n = 0; s->scalars[n]; n++) {
    if (!strcmp(s->scalars[n], "temperature")) return slot;
    alone &= n == index || !wh_text_is(scalar_entry(s, n), "type", "field");
  }
  return alone && slot < WH_SNAPSHOT_FIELDS && !has_slot(snapshot, slot) ? index : slot;
}

static starter on_whole(const starter *s) {
  starter whole = *s;
  whole.mesh = s->mesh->whole;
  return whole;
}

static void warn_of_solids(const starter *s, const wh_snapshot *snapshot, int32_t index) {
  wh_warn(s->c->ctx, "%s holds \"%s\" in the fluid alone, so the solids start from %s", snapshot->path,
          s->scalars[index],
          s->c->flow.scalar[index].initial[0] || s->c->flow.scalar[index].user_start ? "its initial_condition"
                                                                                     : "0");
}

/* Once the fluid has this slot of the file. */
static whorl_status start_solids(const starter *s, const wh_equation *eq, int32_t index, int32_t slot,
                                 wh_snapshot *snapshot) {
  const starter whole = on_whole(s);
  WH_CHECK(read_file(&whole, scalar_entry(s, index), "file_name", snapshot));
  if (wh_lacks_solids(snapshot, s->mesh) || !has_slot(snapshot, slot)) {
    warn_of_solids(s, snapshot, index);
    return WHORL_OK;
  }
  keep_fields(snapshot, false, 1, &slot);
  WH_CHECK(carry_field(&whole, scalar_entry(s, index), snapshot));
  return wh_conjugate_place(eq, snapshot->values[0][WH_SNAPSHOT_SCALARS]);
}

/* Reads the restart file again, for those of its scalars in `fluid` that have solids. */
static whorl_status restart_solids(const starter *s, const wh_snapshot *fluid, wh_snapshot *snapshot) {
  const starter whole = on_whole(s);
  json_object *root = s->c->checked.root;
  WH_CHECK(read_file(&whole, root, "restart_file", snapshot));
  int32_t slot[WH_MAX_SCALARS] = {0}, count = 0;
  bool any = false;
  for (; s->scalars[count]; count++) {
    const bool is_wanted = s->c->flow.scalar[count].solid_count > 0 && has_slot(fluid, count);
    slot[count] = wh_slot_of_scalar(s->c, snapshot, count);
    if (!is_wanted || wh_lacks_solids(snapshot, s->mesh)) slot[count] = WH_SNAPSHOT_FIELDS;
    if (is_wanted && !has_slot(snapshot, slot[count])) warn_of_solids(s, snapshot, count);
    any |= has_slot(snapshot, slot[count]);
  }
  keep_fields(snapshot, false, count, slot);
  return any ? carry(&whole, snapshot, true, wh_number(root, "mesh2mesh_tolerance"),
                     "take a file with coordinates")
             : WHORL_OK;
}

static whorl_status start_scalar(const starter *s, wh_flow *flow, int32_t index) {
  json_object *entry = scalar_entry(s, index);
  if (!wh_text_is(entry, "type", "field")) return WHORL_OK;
  wh_snapshot snapshot = {0};
  whorl_status st;
  WH_TRY(read_file(s, entry, "file_name", &snapshot));
  const bool by_name = snapshot.is_named && snapshot.format != WH_NEK_FIELDS;
  const int32_t slot = wh_member(entry, "target_index") && !by_name ? wh_integer(entry, "target_index")
                                                                    : default_slot(s, &snapshot, index);
  if (!has_slot(&snapshot, slot))
    WH_TRY(by_name ? WH_CASE_FAULT(s->c, "%s holds no scalar named \"%s\"", snapshot.path, s->scalars[index])
                   : WH_CASE_FAULT(s->c, "%s holds no scalar with the target_index %d, for \"%s\"",
                                   snapshot.path, slot, s->scalars[index]));
  log_block(s, &snapshot, index, slot);
  keep_fields(&snapshot, false, 1, &slot);
  WH_TRY(carry_field(s, entry, &snapshot));
  WH_TRY(wh_flow_place(flow, WH_FIRST_SCALAR + index, snapshot.values[0][WH_SNAPSHOT_SCALARS]));
  wh_pool_free(&snapshot.pool);
  const wh_equation *eq = wh_flow_conjugate(flow, WH_FIRST_SCALAR + index);
  if (eq) st = start_solids(s, eq, index, slot, &snapshot);
done:
  wh_pool_free(&snapshot.pool);
  return st;
}

static whorl_status place_level(wh_flow *flow, const wh_snapshot *snapshot, const wh_snapshot *whole,
                                int level, int fields) {
  for (int field = 0; field < fields; field++) {
    const double *values = snapshot->values[level][field];
    if (values) WH_CHECK(wh_flow_place(flow, field, values));
    if (whole->values[level][field] && level < whole->levels)
      WH_CHECK(wh_conjugate_place(wh_flow_conjugate(flow, field), whole->values[level][field]));
  }
  return WHORL_OK;
}

static bool is_closed_gas(const starter *s) {
  bool is_closed = s->c->flow.gas.gas_constant > 0;
  for (int32_t zone = 0; zone < s->mesh->zone_count; zone++)
    is_closed &= !s->c->flow.velocity.boundary[zone].type->fixes_pressure;
  return is_closed;
}

/* A closed gas has a pressure of its own, which belongs with its temperature. */
static whorl_status take_gas_pressure(const starter *s, wh_gas_settings *gas) {
  json_object *entry = restarts(s->c) ? s->c->checked.root : scalar_entry(s, gas->temperature);
  if (!restarts(s->c) && !wh_text_is(entry, "type", "field")) return WHORL_OK;
  const starter of_p0 = {s->c, s->mesh, s->folder, {"p0"}};
  wh_snapshot file = {0};
  whorl_status st;
  WH_TRY(read_file(&of_p0, entry, restarts(s->c) ? "restart_file" : "file_name", &file));
  const int field = file.format == WH_WHORL_CHECKPOINT ? WH_SNAPSHOT_SCALARS : wh_snapshot_find(&file, "p0");
  double p0 = 0; /* as it is in solids */
  for (int32_t e = 0; field >= 0 && file.values[0][field] && e < file.count; e++)
    p0 = fmax(p0, file.values[0][field][e * wh_snapshot_nodes(&file)]);
  MPI_Allreduce(MPI_IN_PLACE, &p0, 1, MPI_DOUBLE, MPI_MAX, s->c->ctx->comm);
  if (p0 > 0 && restarts(s->c))
    gas->p0 = p0;
  else if (p0 > 0 && fabs(p0 / gas->p0 - 1) > 1e-6)
    wh_warn(
        s->c->ctx,
        "%s: case.fluid.low_mach.p0: the gas starts at %.9g, but that of %s had %.9g, and so another mass",
        s->c->path, gas->p0, file.path, p0);
  else if (restarts(s->c))
    wh_warn(s->c->ctx, "%s holds no p0, so the gas starts at that of case.fluid.low_mach, %.9g", file.path,
            gas->p0);
done:
  wh_pool_free(&file.pool);
  return st;
}

/* Earlier levels help if every field has them, and if the steps to come are not far longer than theirs. */
static bool keeps_history(const starter *s, wh_flow *flow, const wh_snapshot *snapshot) {
  const wh_clock_settings *clock = &s->c->clock;
  const double dt = clock->fixed_step > 0
                        ? clock->fixed_step
                        : fmin(clock->max_step, clock->target_cfl / wh_flow_now(flow)->cfl_rate);
  bool whole = !is_closed_gas(s) && !s->mesh->shift && snapshot->levels == 3 &&
               dt <= 4 * fmin(snapshot->dt[0], snapshot->dt[1]);
  for (int32_t n = 0; whole && s->scalars[n]; n++) whole = snapshot->values[2][WH_SNAPSHOT_SCALARS + n];
  return whole;
}

/* The two steps that led to the file are taken again, and each result is replaced by the file's. That leaves
 * the explicit terms of this case's physics, at this order, so the run goes on at its full order in time. */
static whorl_status replay(const starter *s, wh_flow *flow, const wh_snapshot *snapshot,
                           const wh_snapshot *whole) {
  const int fields = WH_FIRST_SCALAR + wh_flow_scalar_count(flow);
  for (int32_t n = 0; s->scalars[n]; n++)
    if (!has_slot(snapshot, n)) WH_CHECK(start_scalar(s, flow, n));
  for (int level = keeps_history(s, flow, snapshot) ? 2 : 0; level > 0; level--) {
    const double time = snapshot->time - (level == 2 ? snapshot->dt[0] : 0), dt = snapshot->dt[level - 1];
    wh_flow_set_time(flow, time - dt);
    WH_CHECK(place_level(flow, snapshot, whole, level, fields));
    WH_CHECK(wh_flow_step(flow, dt, time));
  }
  return place_level(flow, snapshot, whole, 0, fields);
}

static whorl_status restart(const starter *s, wh_flow *flow, const wh_snapshot *snapshot) {
  wh_snapshot whole = {0};
  whorl_status st = s->mesh->whole ? restart_solids(s, snapshot, &whole) : WHORL_OK;
  if (st == WHORL_OK) st = replay(s, flow, snapshot, &whole);
  wh_pool_free(&whole.pool);
  return st;
}

static json_object *velocity_entry(const wh_case *c) {
  return wh_member(wh_member(c->checked.root, "fluid"), "initial_condition");
}

static starter make_starter(wh_case *c, const wh_mesh *mesh, const wh_folder *folder) {
  starter s = {c, mesh, folder, {0}};
  for (int32_t n = 0; n < c->flow.scalar_count; n++) s.scalars[n] = c->flow.scalar[n].name;
  return s;
}

static whorl_status load_velocity(const starter *s, wh_snapshot *snapshot) {
  if (restarts(s->c)) {
    WH_CHECK(load_restart(s, snapshot));
  } else {
    WH_CHECK(read_file(s, velocity_entry(s->c), "file_name", snapshot));
    keep_fields(snapshot, true, 0, NULL);
    WH_CHECK(carry_field(s, velocity_entry(s->c), snapshot));
  }
  return snapshot->values[0][0] ? WHORL_OK : WH_CASE_FAULT(s->c, "%s holds no velocity", snapshot->path);
}

static whorl_status create_flow(const starter *s, const wh_snapshot *snapshot, wh_flow **flow) {
  wh_flow_settings settings = s->c->flow;
  for (int c = 0; c < 3; c++) settings.start_velocity[c] = snapshot->values[0][c];
  if (restarts(s->c)) settings.start_time = snapshot->time;
  if (is_closed_gas(s)) WH_CHECK(take_gas_pressure(s, &settings.gas));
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
  WH_CHECK(st);
  if (isfinite(wh_flow_now(*flow)->energy)) WH_CHECK(wh_case_agree(c, wh_flow_follow_fields(*flow)));
  wh_case_take_references(c, *flow);
  return WHORL_OK;
}

whorl_status wh_start_check(wh_case *c, const wh_mesh *mesh) {
  const starter s = make_starter(c, mesh, NULL);
  wh_snapshot snapshot = {0};
  const whorl_status st = load_velocity(&s, &snapshot);
  wh_pool_free(&snapshot.pool);
  return st;
}
