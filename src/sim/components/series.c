#include "sim/components/series.h"

#include "io/fld.h"
#include "io/fld_2d.h"
#include "io/vtkhdf.h"
#include <string.h>

whorl_status wh_series_read(wh_component *self, const char *key, const char *name, wh_series *series) {
  series->is_double = wh_member(self->entry, "output_precision")
                          ? wh_text_is(self->entry, "output_precision", "double")
                          : self->c->output.is_double;
  return wh_component_claim(self, key, WH_FIELD_FILES, name);
}

/* Collective. */
static wh_fld describe_next_file(const wh_component *self, wh_series *series, const whorl_progress *now) {
  const bool begins = series->files == 0 || series->has_changed;
  if (series->files == 0) series->files = wh_folder_first_field_file(self->folder, self->file);
  series->has_changed = false;
  const bool is_mean = wh_member(self->entry, "avg_direction");
  return (wh_fld){.nq = self->c->flow.order + 1,
                  .is_double = series->is_double,
                  .time = now->time,
                  .step = now->step,
                  .has_coordinates = begins || self->c->output.mesh_in_all_files,
                  .is_mean = is_mean,
                  .is_cumulative = strcmp(self->type->key.name, "statistics") == 0,
                  .scalar = is_mean ? wh_text(self->entry, "field") : NULL};
}

/* `further` needs room for all. Without slots, every field is a further one. */
static void place_fields(const wh_series *series, bool slots, int count, size_t length, const double *values,
                         wh_further_field *further, wh_fld *fields) {
  fields->has_pressure = slots && count != 3;
  fields->has_velocity = slots && count >= 3;
  fields->keeps_w = true;
  fields->pressure = values;
  fields->further = further;
  int next = fields->has_pressure;
  if (fields->has_pressure) fields->slot_name[WH_FIELD_P] = series->name[0];
  for (int a = 0; a < 3 * fields->has_velocity; a++, next++) {
    fields->velocity[a] = values + length * next;
    fields->slot_name[a] = series->name[next];
  }
  for (; next < count; next++)
    further[fields->further_count++] =
        (wh_further_field){series->name[next] ? series->name[next] : "", values + length * next};
  fields->derived = fields->is_mean ? 0 : fields->further_count;
}

/* The statistics that Neko has too keep its format, for the scripts that read them. */
static bool takes_vtkhdf(const wh_component *self, const wh_series *series) {
  return self->c->output.is_vtkhdf && series->name[0] && !strstr(self->type->key.name, "_stats");
}

whorl_status wh_series_write(wh_component *self, wh_series *series, const whorl_progress *now, int count,
                             const double *values) {
  const size_t nq = self->c->flow.order + 1;
  const bool named = takes_vtkhdf(self, series);
  wh_further_field further[WH_MAX_SERIES_FIELDS];
  wh_fld fields = describe_next_file(self, series, now);
  fields.has_coordinates |= named; /* file 0 may be of the other format */
  place_fields(series, !named, count, nq * nq * nq * self->mesh->count, values, further, &fields);
  const wh_series_file which = {self->folder->path, self->file, series->files++};
  wh_field_file *file;
  WH_CHECK(wh_flow_show_mesh(self->flow));
  WH_CHECK(
      wh_field_file_start(self->mesh, &fields, named ? &wh_vtkhdf_format : &wh_fld_format, which, &file));
  return wh_field_file_finish(file);
}

whorl_status wh_series_write_2d(wh_component *self, wh_series *series, const whorl_progress *now, int count,
                                size_t nodes, const double *position, const double *values) {
  wh_further_field further[WH_MAX_SERIES_FIELDS];
  wh_fld fields = describe_next_file(self, series, now);
  fields.axes = wh_text_is(self->entry, "avg_direction", "x")   ? "yz"
                : wh_text_is(self->entry, "avg_direction", "y") ? "xz"
                                                                : NULL;
  place_fields(series, true, count, nodes, values, further, &fields);
  const wh_series_file which = {self->folder->path, self->file, series->files++};
  const wh_fld_2d flat = {&fields,
                          (int32_t)(nodes / fields.nq / fields.nq),
                          {position, position + nodes},
                          self->c->is_axisymmetric};
  return wh_agree(self->ctx, self->ctx->rank == 0 ? wh_fld_2d_write(self->ctx, &flat, which) : WHORL_OK);
}
