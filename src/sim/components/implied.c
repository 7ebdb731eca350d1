/* Tables that no case lists, since its physics brings them: the force that holds a flow rate, and the motion
 * of rigid bodies. */
#include "sim/component.h"

static whorl_status open_table(wh_component *self) {
  return wh_component_table(self, "step,time,force", self->state);
}

/* A failure stays in the table until the ranks meet. */
static whorl_status write_row(wh_component *self, const whorl_progress *now, wh_due due) {
  if (due.compute && now->step > 0)
    wh_csv_append(self->state, (double[]){(double)now->step, now->time, wh_flow_holding_force(self->flow)},
                  3);
  return now->finished ? wh_csv_status(self->state) : WHORL_OK;
}

static whorl_status open_motion(wh_component *self) {
  return wh_component_table(self, "step,time,body,x,y,z,angle,u,v,w,rotation_rate", self->state);
}

static whorl_status write_motion(wh_component *self, const whorl_progress *now, wh_due due) {
  for (int n = 0; due.compute && wh_case_body(self->c, n); n++) {
    double row[3 + 2 * WH_BODY_FREEDOMS] = {(double)now->step, now->time, n + 1};
    wh_flow_body(self->flow, wh_case_body(self->c, n), row + 3, row + 3 + WH_BODY_FREEDOMS);
    wh_csv_append(self->state, row, sizeof row / sizeof *row);
  }
  return now->finished ? wh_csv_status(self->state) : WHORL_OK;
}

static void describe(wh_component *self, wh_archive *archive) {
  wh_archive_note(archive, wh_agree(self->ctx, wh_csv_status(self->state)));
}

static void close_table(wh_component *self) { wh_csv_close(self->state); }

const wh_component_type wh_flow_rate_component = {.key.name = "flow_rate",
                                                  .size = sizeof(wh_csv),
                                                  .is_local = true,
                                                  .open = open_table,
                                                  .step = write_row,
                                                  .archive = describe,
                                                  .destroy = close_table};

const wh_component_type wh_bodies_component = {.key.name = "motion",
                                               .size = sizeof(wh_csv),
                                               .is_local = true,
                                               .open = open_motion,
                                               .step = write_motion,
                                               .archive = describe,
                                               .destroy = close_table};
