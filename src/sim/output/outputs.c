#include "sim/output/outputs.h"

#include "sim/components/particles.h"
#include "sim/output/boundary_file.h"

#define HISTORY_COLUMNS                                                                                      \
  "step,time,dt,cfl,pressure_iterations,velocity_iterations,step_seconds,energy,pressure_residual,velocity_residual"

static void append_history(wh_outputs *outputs, const whorl_progress *now) {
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
  wh_csv_append(&outputs->history, row, sizeof row / sizeof *row);
}

whorl_status wh_outputs_begin(wh_case *c, const wh_folder *folder, const wh_mesh *mesh, wh_flow *flow,
                              wh_outputs *outputs) {
  *outputs = (wh_outputs){folder, mesh, flow, c, .field_schedule = c->output.schedule};
  WH_CHECK(wh_fields_create(c, flow, &outputs->named));
  outputs->fields = (wh_field_output){.folder = folder, .mesh = mesh, .flow = flow, .named = outputs->named};
  return WHORL_OK;
}

whorl_status wh_outputs_create(wh_case *c, const wh_folder *folder, const wh_mesh *mesh, wh_flow *flow,
                               wh_outputs *outputs) {
  WH_CHECK(wh_outputs_begin(c, folder, mesh, flow, outputs));
  for (const wh_model *m = c->flow.model; m < c->flow.model + c->flow.model_count; m++) {
    wh_field *field;
    if (!m->type->is_written) continue;
    WH_CHECK(wh_fields_find_own(outputs->named, m->field, &field));
    WH_CHECK(wh_agree(c->ctx, wh_fields_add(outputs->named, "case.fluid", field)));
  }
  return wh_components_create(c, folder, flow, outputs->named);
}

whorl_status wh_outputs_open(wh_outputs *outputs) {
  wh_case *c = outputs->c;
  WH_CHECK(wh_agree(
      c->ctx, wh_folder_table(outputs->folder, WH_HISTORY_FILE, HISTORY_COLUMNS, "", &outputs->history)));
  WH_CHECK(wh_components_open(c));
  return c->output.boundary ? wh_write_boundary_file(outputs->folder, outputs->mesh) : WHORL_OK;
}

static bool fires(wh_schedule *schedule, const whorl_progress *now) {
  return wh_schedule_fires(schedule, now->step, now->time - now->start_time, now->dt);
}

whorl_status wh_outputs_write(wh_outputs *outputs, const whorl_progress *now, bool asks_for_fields,
                              bool meets) {
  const bool fields_due = fires(&outputs->field_schedule, now) || asks_for_fields ||
                          (now->finished && outputs->folder->c->output.at_end);
  if (now->step > 0) append_history(outputs, now);
  if (meets) WH_CHECK(wh_agree(outputs->c->ctx, wh_csv_status(&outputs->history)));
  wh_fields_expire(outputs->named);
  WH_CHECK(wh_components_step(outputs->c, now, fields_due));
  if (fields_due) WH_CHECK(wh_field_output_write(&outputs->fields, now));
  if (!fields_due && meets) WH_CHECK(wh_field_output_poll(&outputs->fields));
  return now->finished || asks_for_fields ? wh_field_output_wait(&outputs->fields) : WHORL_OK;
}

whorl_status wh_outputs_wait(wh_outputs *outputs) {
  WH_CHECK(wh_agree(outputs->c->ctx, wh_csv_status(&outputs->history)));
  return wh_field_output_wait(&outputs->fields);
}

void wh_outputs_archive(wh_outputs *outputs, wh_archive *archive) {
  wh_archive_enter(archive, "output");
  wh_schedule_archive(&outputs->field_schedule, archive, "schedule");
  wh_archive_enter(archive, "series"); /* one with a new name starts from 0 */
  wh_archive_int32(archive, outputs->c->output.name, &outputs->fields.files);
  wh_archive_leave(archive);
  wh_archive_leave(archive);
  wh_components_archive(outputs->c, archive);
  wh_particles_archive(outputs->c, archive);
}

void wh_outputs_close(wh_outputs *outputs) {
  wh_field_output_close(&outputs->fields);
  wh_csv_close(&outputs->history);
  if (outputs->c) wh_components_destroy(outputs->c);
  wh_fields_destroy(outputs->named);
}
