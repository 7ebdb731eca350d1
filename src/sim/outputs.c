#include "sim/outputs.h"

#include "sim/boundary_file.h"
#include <string.h>

#define HISTORY_COLUMNS                                                                                      \
  "step,time,dt,cfl,pressure_iterations,velocity_iterations,step_seconds,energy,pressure_residual,velocity_residual"
#define XYZ(name) "," name "_x," name "_y," name "_z"
#define LOAD_COLUMNS(name) XYZ(name) XYZ("pressure_" name) XYZ("viscous_" name)

static whorl_status append_history(wh_outputs *outputs, const whorl_progress *now) {
  const wh_flow_state *state = wh_flow_now(outputs->flow);
  const double row[] = {(double)now->step,
                        now->time,
                        now->dt,
                        now->cfl,
                        now->pressure_iterations,
                        now->velocity_iterations,
                        now->step_seconds,
                        now->energy,
                        state->pressure.last_residual,
                        state->velocity.last_residual};
  return wh_agree(outputs->mesh->ctx, wh_csv_append(&outputs->history, row, sizeof row / sizeof *row));
}

/* Adds to nine columns: the total, the part of the pressure and that of viscosity. */
static void add_load(double scale, const double pressure[3], const double viscous[3], double columns[9]) {
  for (int i = 0; i < 3; i++) {
    columns[3 + i] += scale * pressure[i];
    columns[6 + i] += scale * viscous[i];
    columns[i] = columns[3 + i] + columns[6 + i];
  }
}

static whorl_status write_force(wh_outputs *outputs, wh_force_output *output, const whorl_progress *now) {
  const wh_force_settings *settings = output->settings;
  double row[2 + 2 * 9] = {(double)now->step, now->time}, *force = row + 2, *torque = force + 9;
  for (int32_t zone = 0; zone < outputs->mesh->zone_count; zone++) {
    if (!settings->zones[zone]) continue;
    wh_load load;
    WH_CHECK(wh_flow_load(outputs->flow, zone, settings->centre, &load));
    add_load(settings->scale, load.pressure_force, load.viscous_force, force);
    add_load(settings->scale, load.pressure_torque, load.viscous_torque, torque);
  }
  const int digits = settings->long_print ? 10 : 6;
  wh_info(outputs->mesh->ctx, "%s, step %lld: force %.*g %.*g %.*g, torque %.*g %.*g %.*g", settings->title,
          (long long)now->step, digits, force[0], digits, force[1], digits, force[2], digits, torque[0],
          digits, torque[1], digits, torque[2]);
  return wh_agree(outputs->mesh->ctx, wh_csv_append(&output->table, row, sizeof row / sizeof *row));
}

/* The table is named after the zone, and numbered from 2 on if an earlier one has that name. */
static whorl_status open_force(wh_outputs *outputs, const wh_force_settings *settings) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  wh_force_output *output = &outputs->force[outputs->force_count++];
  *output = (wh_force_output){.settings = settings, .schedule = settings->schedule};
  char *zone = output->zone, name[NAME_MAX];
  snprintf(zone, sizeof output->zone, "%s", settings->zone_id);
  for (char *odd = zone; *(odd += strspn(odd, plain));) *odd = '_';
  int number = 1;
  for (const wh_force_output *earlier = outputs->force; earlier < output; earlier++)
    number += strcmp(earlier->zone, zone) == 0;
  snprintf(name, sizeof name, number > 1 ? WH_FORCE_FILE_PREFIX "%s.%d.csv" : WH_FORCE_FILE_PREFIX "%s.csv",
           zone, number);
  return wh_csv_create(outputs->mesh->ctx, outputs->folder->path, name,
                       "step,time" LOAD_COLUMNS("force") LOAD_COLUMNS("torque"), &output->table);
}

whorl_status wh_outputs_open(const wh_folder *folder, const wh_mesh *mesh, wh_flow *flow,
                             wh_outputs *outputs) {
  const wh_case *c = folder->c;
  *outputs = (wh_outputs){folder,
                          mesh,
                          flow,
                          .pool = {.ctx = c->ctx},
                          .field_schedule = c->output.schedule,
                          .fields = {folder, mesh, flow, 0}};
  outputs->force = wh_pool_host(&outputs->pool, c->force_count, sizeof *outputs->force, "force tables");
  whorl_status st = outputs->pool.status;
  if (st == WHORL_OK)
    st = wh_csv_create(c->ctx, folder->path, WH_HISTORY_FILE, HISTORY_COLUMNS, &outputs->history);
  for (int32_t i = 0; i < c->force_count && st == WHORL_OK; i++) st = open_force(outputs, &c->force[i]);
  WH_CHECK(wh_agree(c->ctx, st));
  return c->output.boundary ? wh_write_boundary_file(folder, mesh) : WHORL_OK;
}

static bool fires(wh_schedule *schedule, const whorl_progress *now) {
  return wh_schedule_fires(schedule, now->step, now->time - now->start_time, now->dt);
}

whorl_status wh_outputs_write(wh_outputs *outputs, const whorl_progress *now) {
  const bool fields_due =
      fires(&outputs->field_schedule, now) || (now->finished && outputs->folder->c->output.at_end);
  if (now->step > 0) WH_CHECK(append_history(outputs, now));
  for (int32_t i = 0; i < outputs->force_count; i++) {
    wh_force_output *force = &outputs->force[i];
    const bool due = force->settings->with_fields ? fields_due : fires(&force->schedule, now);
    if (due && now->step > 0) WH_CHECK(write_force(outputs, force, now)); /* the start has no pressure yet */
  }
  return fields_due ? wh_field_output_write(&outputs->fields, now) : WHORL_OK;
}

void wh_outputs_close(wh_outputs *outputs) {
  wh_csv_close(&outputs->history);
  for (int32_t i = 0; i < outputs->force_count; i++) wh_csv_close(&outputs->force[i].table);
  wh_pool_free(&outputs->pool);
}
