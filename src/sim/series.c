#include "sim/series.h"

#include "io/fld.h"
#include "io/fld_2d.h"
#include <string.h>

whorl_status wh_series_read(wh_component *self, const char *key, const char *name, wh_series *series) {
  series->is_double = wh_member(self->entry, "output_precision")
                          ? wh_text_is(self->entry, "output_precision", "double")
                          : self->c->output.is_double;
  return wh_component_claim_series(self, key, name);
}

/* `further` needs room for all. */
static wh_fld fill_slots(const wh_component *self, const wh_series *series, const whorl_progress *now,
                         int count, size_t length, const double *values, wh_further_field *further) {
  wh_fld fields = {.nq = self->c->flow.order + 1,
                   .is_double = series->is_double,
                   .time = now->time,
                   .step = now->step,
                   .has_coordinates = series->files == 0 || self->c->output.mesh_in_all_files,
                   .has_velocity = count >= 3,
                   .has_pressure = count != 3,
                   .pressure = values,
                   .further = further};
  int next = fields.has_pressure;
  for (int a = 0; a < 3 * fields.has_velocity; a++) fields.velocity[a] = values + length * next++;
  while (next < count) further[fields.further_count++] = (wh_further_field){"", values + length * next++};
  return fields;
}

whorl_status wh_series_write(wh_component *self, wh_series *series, const whorl_progress *now, int count,
                             const double *values) {
  const size_t nq = self->c->flow.order + 1;
  wh_further_field further[WH_MAX_SERIES_FIELDS];
  const wh_fld fields =
      fill_slots(self, series, now, count, nq * nq * nq * self->mesh->count, values, further);
  return wh_fld_write(self->mesh, &fields, self->folder->path, self->file, series->files++);
}

whorl_status wh_series_write_2d(wh_component *self, wh_series *series, const whorl_progress *now, int count,
                                size_t nodes, const double *position, const double *values) {
  wh_further_field further[WH_MAX_SERIES_FIELDS];
  const wh_fld fields = fill_slots(self, series, now, count, nodes, values, further);
  const wh_series_file which = {self->folder->path, self->file, series->files++};
  const wh_fld_2d flat = {&fields, (int32_t)(nodes / fields.nq / fields.nq), {position, position + nodes}};
  return wh_agree(self->ctx, self->ctx->rank == 0 ? wh_fld_2d_write(self->ctx, &flat, which) : WHORL_OK);
}
