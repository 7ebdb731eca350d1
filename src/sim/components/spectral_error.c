/* The spectral error indicator as field files. It has one value an element, and so a series of its own. */
#include "results/spectral_error.h"

#include "sem/assemble.h"
#include "sim/components/keys.h"
#include "sim/components/series.h"
#include <math.h>

typedef struct {
  int count;
  wh_field *field[WH_MAX_SERIES_FIELDS];
  wh_series series;
} indicator;

static whorl_status read_indicator(wh_component *self) {
  indicator *s = self->state;
  s->count = wh_length(wh_member(self->entry, "fields"));
  if (s->count < 1 || s->count > WH_MAX_SERIES_FIELDS)
    return WH_CASE_FAULT(self->c, "fields: there must be 1 to %d", WH_MAX_SERIES_FIELDS);
  wh_component_follow_fields(self);
  for (int n = 0; n < s->count; n++)
    s->series.name[n] = wh_case_text(self->c, "speri_%s", wh_text_at(self->entry, "fields", n));
  return wh_series_read(self, "output_filename", wh_text(self->entry, "output_filename"), &s->series);
}

static whorl_status find_fields(wh_component *self) {
  indicator *s = self->state;
  for (int n = 0; n < s->count; n++)
    WH_CHECK(wh_fields_find(self->fields, "fields", wh_text_at(self->entry, "fields", n), s->field + n));
  return WHORL_OK;
}

/* Replaces each element's values by their error. */
static void indicate(const wh_space *space, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  wh_legendre_modes modes;
  wh_make_legendre_modes(space, &modes);
#pragma omp parallel for
  for (int32_t e = 0; e < space->mesh->count; e++) {
    double *own = values + (size_t)e * nodes;
    const double error = sqrt(wh_square_error(&modes, 1, own));
    for (int n = 0; n < nodes; n++) own[n] = error;
  }
}

static whorl_status write_file(wh_component *self, const whorl_progress *now, wh_due due) {
  indicator *s = self->state;
  if (!due.output && !now->finished) return WHORL_OK;
  const wh_space *space = wh_flow_space(self->flow);
  const size_t nq = space->reference.nq, length = nq * nq * nq * self->mesh->count;
  wh_pool work = {.ctx = self->ctx};
  double *values = wh_pool_host(&work, length, s->count * sizeof *values, "spectral errors");
  whorl_status st;
  WH_TRY(wh_agree(self->ctx, work.status));
  for (int n = 0; n < s->count; n++) {
    WH_TRY(wh_field_read(s->field[n], values + n * length));
    indicate(space, values + n * length);
  }
  st = wh_series_write(self, &s->series, now, s->count, values);
done:
  wh_pool_free(&work);
  return st;
}

static void describe(wh_component *self, wh_archive *archive) {
  wh_archive_int32(archive, "files", &((indicator *)self->state)->series.files);
}

static const wh_key keys[] = {{"fields", WH_TEXT, WH_LIST, .preset = "[\"u\", \"v\", \"w\"]"},
                              {"output_filename", WH_TEXT, .preset = "\"spectral_error\""},
                              COMPUTED_EVERY(1),
                              OUTPUT_SCHEDULE,
                              PRECISION,
                              {0}};

const wh_component_type wh_spectral_error_component = {.key = {"spectral_error", .keys = keys},
                                                       .size = sizeof(indicator),
                                                       .follows_mesh = true,
                                                       .read = read_indicator,
                                                       .create = find_fields,
                                                       .step = write_file,
                                                       .archive = describe};
