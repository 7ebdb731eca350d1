#include "sim/component.h"

#include "mesh/shift.h"
#include "physics/lists.h"
#include "sim/sampling.h"
#include <string.h>

/* A message begins with a key of the entry. */
static whorl_status locate(const wh_component *self, whorl_status status) {
  if (status == WHORL_ERR_INPUT)
    wh_set_error(self->ctx, "case.simulation_components[%d].%s", self->index, whorl_last_error(self->ctx));
  return status;
}

static whorl_status read_trigger(wh_component *self, const char *control, const char *value,
                                 wh_trigger *trigger) {
  if (!wh_member(self->entry, control)) return WHORL_OK;
  *trigger = (wh_trigger){.with_fields = wh_text_is(self->entry, control, "fluid_output") ||
                                         wh_text_is(self->entry, control, "global")};
  const char *key = wh_case_text(self->c, "simulation_components[%d].%s", self->index, value);
  if (trigger->with_fields || !key) return self->c->pool.status;
  return wh_case_read_schedule(self->c, wh_text(self->entry, control), wh_member(self->entry, value), key,
                               &trigger->schedule);
}

static whorl_status note_field(wh_case *c, const char *name) {
  for (int32_t n = 0; name && n < c->flow.scalar_count; n++)
    if (strcmp(name, c->scalar_name[n]) == 0) return WHORL_OK;
  return name ? wh_reader_note(&c->reader, name) : WHORL_OK;
}

/* Under these keys, any component takes formulas for fields. */
static whorl_status note_fields(wh_component *self) {
  json_object *fields = wh_member(self->entry, "fields"), *formulas = wh_member(self->entry, "formulas");
  for (int n = 0; n < wh_length(fields); n++)
    WH_CHECK(note_field(self->c, wh_text_at(self->entry, "fields", n)));
  for (int n = 0; n < wh_length(formulas); n++)
    WH_CHECK(note_field(self->c, wh_text(wh_item(formulas, n), "value")));
  return note_field(self->c, wh_text(self->entry, "field"));
}

static whorl_status read_component(wh_component *self) {
  self->state = wh_pool_host(&self->c->pool, 1, self->type->size, "component");
  self->c->reader.key = wh_case_text(self->c, "case.simulation_components[%d]", self->index);
  WH_CHECK(self->c->pool.status);
  if (self->mesh->shift && !self->type->follows_mesh)
    return wh_fail(self->ctx, WHORL_ERR_UNSUPPORTED, "%s: %s does not go with a mesh that moves",
                   self->c->reader.key, self->type->key.name);
  WH_CHECK(note_fields(self));
  WH_CHECK(read_trigger(self, "compute_control", "compute_value", &self->compute));
  self->output = self->compute;
  if (wh_member(self->entry, "output_control"))
    WH_CHECK(read_trigger(self, "output_control", "output_value", &self->output));
  else if (wh_member(self->entry, "output_value")) /* it counts what compute_value does */
    WH_CHECK(read_trigger(self, "compute_control", "output_value", &self->output));
  return self->type->read ? locate(self, self->type->read(self)) : WHORL_OK;
}

/* A table that the physics brings, with a row for each step. It gives way to another of the same name. */
static whorl_status add_table(wh_case *c, const wh_mesh *mesh, const wh_component_type *type, const char *key,
                              const char *file) {
  if (wh_components_write(c, file)) return WHORL_OK;
  wh_component *self = &c->component[c->component_count++];
  *self = (wh_component){.type = type,
                         .ctx = c->ctx,
                         .c = c,
                         .mesh = mesh,
                         .compute.schedule = {.kind = WH_BY_STEPS, .interval = 1},
                         .pool = {.ctx = c->ctx}};
  self->state = wh_pool_host(&c->pool, 1, self->type->size, "component");
  return wh_component_claim(self, key, WH_TABLE_FILE, file);
}

whorl_status wh_components_read(wh_case *c, const wh_mesh *mesh) {
  json_object *list = wh_member(c->checked.root, "simulation_components");
  c->component = wh_pool_host(&c->pool, wh_length(list) + 2, sizeof *c->component, "components");
  c->component_count = 0;
  c->claims = NULL;
  WH_CHECK(c->pool.status);
  for (int i = 0; i < wh_length(list); i++) {
    const wh_entry entry = {
        .reader = &c->reader, .json = wh_item(list, i), .key = "case.simulation_components"};
    if (!entry.json || wh_find_kind(wh_models, wh_text(entry.json, "type")))
      continue; /* the check has left out what Whorl lacks */
    const wh_key *kind;
    WH_CHECK(wh_entry_kind(wh_component_kinds, &entry, &kind));
    wh_component *self = &c->component[c->component_count++];
    *self = (wh_component){.type = (const wh_component_type *)kind,
                           .ctx = c->ctx,
                           .c = c,
                           .mesh = mesh,
                           .entry = entry.json,
                           .index = i,
                           .pool = {.ctx = c->ctx}};
    WH_CHECK(read_component(self));
  }
  if (c->flow.flow_rate.direction && !c->flow.velocity.frozen)
    WH_CHECK(add_table(c, mesh, &wh_flow_rate_component, "flow_rate_force", "flow_rate.csv"));
  return wh_case_body(c, 0) ? add_table(c, mesh, &wh_bodies_component, "body", "motion.csv") : WHORL_OK;
}

#define EACH(self, c)                                                                                        \
  for (wh_component * (self) = (c)->component; (self) - (c)->component < (c)->component_count; (self)++)

whorl_status wh_components_create(wh_case *c, const wh_folder *folder, wh_flow *flow, wh_fields *fields) {
  EACH(self, c) {
    self->folder = folder;
    self->flow = flow;
    self->fields = fields;
    self->shaped.ctx = c->ctx;
    self->shape = wh_mesh_moves(self->mesh);
    if (self->type->create) WH_CHECK(wh_case_agree(c, locate(self, self->type->create(self))));
  }
  return WHORL_OK;
}

whorl_status wh_components_open(wh_case *c) {
  EACH(self, c) {
    if (self->type->open) WH_CHECK(wh_agree(c->ctx, self->type->open(self)));
  }
  return WHORL_OK;
}

static bool fires(wh_trigger *trigger, const whorl_progress *now, bool fields_due) {
  if (trigger->with_fields) return fields_due;
  const double elapsed = now->time - now->start_time - trigger->delay;
  const bool waits = trigger->delay > 0 && elapsed + 0.1 * now->dt < 0;
  return wh_schedule_fires(&trigger->schedule, now->step, waits ? 0 : elapsed, waits ? 0 : now->dt);
}

whorl_status wh_components_step(wh_case *c, const whorl_progress *now, bool fields_due) {
  EACH(self, c) {
    const wh_due due = {fires(&self->compute, now, fields_due) || wh_samples_closely(self, now),
                        fires(&self->output, now, fields_due)};
    if (!self->type->step || !(due.compute || due.output || now->finished)) continue;
    const double began = MPI_Wtime();
    const whorl_status st = self->type->step(self, now, due);
    if (!self->type->is_local || now->finished) WH_CHECK(wh_agree(c->ctx, st));
    self->seconds += MPI_Wtime() - began;
  }
  return WHORL_OK;
}

/* A component is known by its file, so that others may come and go around it. */
void wh_components_archive(wh_case *c, wh_archive *archive) {
  wh_archive_enter(archive, "components");
  EACH(self, c) {
    if (self->file)
      wh_archive_enter(archive, "%s %s", self->type->key.name, self->file);
    else
      wh_archive_enter(archive, "%s %d", self->type->key.name, self->index);
    wh_schedule_archive(&self->compute.schedule, archive, "compute");
    wh_schedule_archive(&self->output.schedule, archive, "output");
    if (self->type->archive) self->type->archive(self, archive);
    wh_archive_leave(archive);
  }
  wh_archive_leave(archive);
}

void wh_components_destroy(wh_case *c) {
  EACH(self, c) {
    if (self->state && self->type->destroy) self->type->destroy(self);
    wh_pool_free(&self->shaped);
    wh_pool_free(&self->pool);
  }
  c->component_count = 0;
}
