#include "sim/start.h"

#include "equation/conjugate.h"
#include "sim/start_carry.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)WH_SNAPSHOT_SCALARS == (int)WH_FIRST_SCALAR, "a snapshot numbers fields as a flow does");
_Static_assert(WH_SNAPSHOT_SCALARS + WH_MAX_SCALARS <= WH_SNAPSHOT_FIELDS, "a snapshot holds every scalar");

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

static json_object *scalar_entry(const wh_starter *s, int32_t index) {
  return wh_member(wh_case_scalar(s->c, index), "initial_condition");
}

static void log_block(const wh_starter *s, const wh_snapshot *snapshot, int32_t index, int32_t slot) {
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
static void match_scalars(const wh_starter *s, wh_snapshot *snapshot) {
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

static whorl_status load_restart(const wh_starter *s, wh_snapshot *snapshot) {
  json_object *root = s->c->checked.root;
  WH_CHECK(wh_read_start(s, root, "restart_file", snapshot));
  if (!(snapshot->time < s->c->clock.end))
    return WH_CASE_FAULT(s->c, "%s: case.time.end_time: must lie after the time of %s, %.15g", s->c->path,
                         snapshot->path, snapshot->time);
  match_scalars(s, snapshot);
  WH_CHECK(wh_restart_bodies(s->c, s->mesh, snapshot));
  if (wh_member(root, "restart_mesh_file") && !snapshot->xyz[0]) WH_CHECK(wh_take_restart_nodes(s, snapshot));
  return wh_carry_start_at(s, snapshot, snapshot->time, true, wh_number(root, "mesh2mesh_tolerance"),
                           "name it in restart_mesh_file");
}

static bool restarts(const wh_case *c) { return !wh_text_is(c->checked.root, "restart_file", ""); }

/* A scalar that alone starts from a file with few blocks takes the one at its own place in the case. */
static int32_t default_slot(const wh_starter *s, const wh_snapshot *snapshot, int32_t index) {
  const int32_t slot = wh_slot_of_scalar(s->c, snapshot, index);
  bool alone = !restarts(s->c);
  for (int32_t n = 0; s->scalars[n]; n++) {
    if (!strcmp(s->scalars[n], "temperature")) return slot;
    alone &= n == index || !wh_text_is(scalar_entry(s, n), "type", "field");
  }
  return alone && slot < WH_SNAPSHOT_FIELDS && !has_slot(snapshot, slot) ? index : slot;
}

static wh_starter on_whole(const wh_starter *s) {
  wh_starter whole = *s;
  whole.mesh = s->mesh->whole;
  return whole;
}

static void warn_of_solids(const wh_starter *s, const wh_snapshot *snapshot, int32_t index) {
  wh_warn(s->c->ctx, "%s holds \"%s\" in the fluid alone, so the solids start from %s", snapshot->path,
          s->scalars[index],
          s->c->flow.scalar[index].initial[0] || s->c->flow.scalar[index].user_start ? "its initial_condition"
                                                                                     : "0");
}

/* Once the fluid has this slot of the file. */
static whorl_status start_solids(const wh_starter *s, const wh_equation *eq, int32_t index, int32_t slot,
                                 wh_snapshot *snapshot) {
  const wh_starter whole = on_whole(s);
  WH_CHECK(wh_read_start(&whole, scalar_entry(s, index), "file_name", snapshot));
  if (wh_lacks_solids(snapshot, s->mesh) || !has_slot(snapshot, slot)) {
    warn_of_solids(s, snapshot, index);
    return WHORL_OK;
  }
  keep_fields(snapshot, false, 1, &slot);
  WH_CHECK(wh_carry_start_field(&whole, scalar_entry(s, index), snapshot));
  return wh_conjugate_place(eq, snapshot->values[0][WH_SNAPSHOT_SCALARS]);
}

/* Reads the restart file again, for those of its scalars in `fluid` that have solids. */
static whorl_status restart_solids(const wh_starter *s, const wh_snapshot *fluid, wh_snapshot *snapshot) {
  const wh_starter whole = on_whole(s);
  json_object *root = s->c->checked.root;
  WH_CHECK(wh_read_start(&whole, root, "restart_file", snapshot));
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
  return any ? wh_carry_start(&whole, snapshot, true, wh_number(root, "mesh2mesh_tolerance"),
                              "take a file with coordinates")
             : WHORL_OK;
}

static whorl_status start_scalar(const wh_starter *s, wh_flow *flow, int32_t index) {
  json_object *entry = scalar_entry(s, index);
  if (!wh_text_is(entry, "type", "field")) return WHORL_OK;
  wh_snapshot snapshot = {0};
  whorl_status st;
  WH_TRY(wh_read_start(s, entry, "file_name", &snapshot));
  const bool by_name = snapshot.is_named && snapshot.format != WH_NEK_FIELDS;
  const int32_t slot = wh_member(entry, "target_index") && !by_name ? wh_integer(entry, "target_index")
                                                                    : default_slot(s, &snapshot, index);
  if (!has_slot(&snapshot, slot))
    WH_TRY(by_name || slot == WH_SNAPSHOT_FIELDS
               ? WH_CASE_FAULT(s->c, "%s holds no scalar named \"%s\"", snapshot.path, s->scalars[index])
               : WH_CASE_FAULT(s->c, "%s holds no scalar with the target_index %d, for \"%s\"", snapshot.path,
                               slot, s->scalars[index]));
  log_block(s, &snapshot, index, slot);
  keep_fields(&snapshot, false, 1, &slot);
  WH_TRY(wh_carry_start_field(s, entry, &snapshot));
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

static bool is_closed_gas(const wh_starter *s) {
  bool is_closed = s->c->flow.gas.gas_constant > 0;
  for (int32_t zone = 0; zone < s->mesh->zone_count; zone++)
    is_closed &= !s->c->flow.velocity.boundary[zone].type->fixes_pressure;
  return is_closed;
}

/* A closed gas has a pressure of its own, which belongs with its temperature. */
static whorl_status take_gas_pressure(const wh_starter *s, wh_gas_settings *gas) {
  json_object *entry = restarts(s->c) ? s->c->checked.root : scalar_entry(s, gas->temperature);
  if (!restarts(s->c) && !wh_text_is(entry, "type", "field")) return WHORL_OK;
  const wh_starter of_p0 = {s->c, s->mesh, s->folder, {"p0"}};
  wh_snapshot file = {0};
  whorl_status st;
  WH_TRY(wh_read_start(&of_p0, entry, restarts(s->c) ? "restart_file" : "file_name", &file));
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
static bool keeps_history(const wh_starter *s, wh_flow *flow, const wh_snapshot *snapshot,
                          const wh_snapshot *with_solids) {
  const wh_clock_settings *clock = &s->c->clock;
  const double dt = clock->fixed_step > 0
                        ? clock->fixed_step
                        : fmin(clock->max_step, clock->target_cfl / wh_flow_now(flow)->cfl_rate);
  bool whole = !is_closed_gas(s) && !s->mesh->shift && snapshot->levels == 3 &&
               dt <= 4 * fmin(snapshot->dt[0], snapshot->dt[1]);
  for (int32_t n = 0; whole && s->scalars[n]; n++)
    whole = snapshot->values[2][WH_SNAPSHOT_SCALARS + n] &&
            (s->c->flow.scalar[n].solid_count == 0 ||
             (with_solids->levels == 3 && with_solids->values[2][WH_SNAPSHOT_SCALARS + n]));
  return whole;
}

/* The two steps that led to the file are taken again, and each result is replaced by the file's. That leaves
 * the explicit terms of this case's physics, at this order, so the run goes on at its full order in time. */
static whorl_status replay(const wh_starter *s, wh_flow *flow, const wh_snapshot *snapshot,
                           const wh_snapshot *whole) {
  const int fields = WH_FIRST_SCALAR + wh_flow_scalar_count(flow);
  for (int32_t n = 0; s->scalars[n]; n++)
    if (!has_slot(snapshot, n)) WH_CHECK(start_scalar(s, flow, n));
  for (int level = keeps_history(s, flow, snapshot, whole) ? 2 : 0; level > 0; level--) {
    const double time = snapshot->time - (level == 2 ? snapshot->dt[0] : 0), dt = snapshot->dt[level - 1];
    wh_flow_set_time(flow, time - dt);
    WH_CHECK(place_level(flow, snapshot, whole, level, fields));
    WH_CHECK(wh_flow_step(flow, dt, time));
  }
  return place_level(flow, snapshot, whole, 0, fields);
}

static whorl_status restart(const wh_starter *s, wh_flow *flow, const wh_snapshot *snapshot) {
  wh_snapshot whole = {0};
  whorl_status st = s->mesh->whole ? restart_solids(s, snapshot, &whole) : WHORL_OK;
  if (st == WHORL_OK) st = replay(s, flow, snapshot, &whole);
  wh_pool_free(&whole.pool);
  return st;
}

static json_object *velocity_entry(const wh_case *c) {
  return wh_member(wh_member(c->checked.root, "fluid"), "initial_condition");
}

static wh_starter make_starter(wh_case *c, const wh_mesh *mesh, const wh_folder *folder) {
  wh_starter s = {c, mesh, folder, {0}};
  for (int32_t n = 0; n < c->flow.scalar_count; n++) s.scalars[n] = c->flow.scalar[n].name;
  return s;
}

static whorl_status load_velocity(const wh_starter *s, wh_snapshot *snapshot) {
  if (restarts(s->c)) {
    WH_CHECK(load_restart(s, snapshot));
  } else {
    WH_CHECK(wh_read_start(s, velocity_entry(s->c), "file_name", snapshot));
    keep_fields(snapshot, true, 0, NULL);
    WH_CHECK(wh_carry_start_field(s, velocity_entry(s->c), snapshot));
  }
  double *const *u = snapshot->values[0];
  return u[0] && u[1] && (u[2] || snapshot->is_flat)
             ? WHORL_OK
             : WH_CASE_FAULT(s->c, "%s holds no velocity", snapshot->path);
}

static whorl_status create_flow(const wh_starter *s, const wh_snapshot *snapshot, wh_flow **flow) {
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
  const wh_starter s = make_starter(c, mesh, folder);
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
  const wh_starter s = make_starter(c, mesh, NULL);
  wh_snapshot snapshot = {0};
  const whorl_status st = load_velocity(&s, &snapshot);
  wh_pool_free(&snapshot.pool);
  return st;
}
