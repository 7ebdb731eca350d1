/* time_spectra and line_spectra: spectra and correlations in time at points, or along periodic lines through
 * them. Rank 0 asks for all values, and only its sums count. */
#include "results/sampler.h"
#include "results/spectrum.h"
#include "results/spread.h"
#include "sim/components/keys.h"
#include "sim/components/probe_points.h"
#include "sim/components/summary.h"
#include "sim/sampling.h"
#include <math.h>
#include <string.h>

enum { MAX_FIELDS = 32, MAX_VALUES = 1 << 25, LEAST_LENGTH = 4 };
#define SPARSE 1.5 /* intervals between two samples, beyond which the user is warned */

typedef struct {
  int count; /* of fields */
  wh_field *field[MAX_FIELDS];
  const char *names, *correlation_file;
  int axis; /* of the lines; -1 in time */
  wh_point_list list;
  int32_t points; /* on all ranks */
  uint64_t hash;  /* of all that gives the sums their meaning */
  wh_spread spread;
  wh_sampler sampler;
  double *values, *columns;     /* [field][point][copy], and [field][mode] */
  wh_spectrum spectrum;         /* with a group for each field and point */
  double start_time, last_time; /* the second is NaN if the time of the last sample is unknown */
  bool has_begun, has_warned;
} spectra;

static whorl_status read_spectra(wh_component *self) {
  spectra *s = self->state;
  const char *direction = wh_text(self->entry, "direction");
  s->axis = direction ? *direction - 'x' : -1;
  s->count = wh_length(wh_member(self->entry, "fields"));
  if (s->count < 1 || s->count > MAX_FIELDS)
    return WH_CASE_FAULT(self->c, "fields: there must be 1 to %d", MAX_FIELDS);
  if (direction && strchr(wh_text(self->entry, "avg_direction"), *direction))
    return WH_CASE_FAULT(self->c, "avg_direction: the lines already run along %s", direction);
  if (s->axis == 2 && self->c->dimension == 2)
    return WH_CASE_FAULT(self->c, "direction: a 2D mesh has no lines along z");
  if (self->c->is_axisymmetric && strchr(wh_text(self->entry, "avg_direction"), 'y'))
    return WH_CASE_FAULT(self->c, "avg_direction: spectra are not averaged along the radius");
  if (!direction && wh_integer(self->entry, "amount") % 2)
    return WH_CASE_FAULT(self->c, "amount: it must be even, since segments overlap by half");
  s->start_time = wh_member(self->entry, "start_time") ? wh_number(self->entry, "start_time") : -INFINITY;
  self->compute.delay = self->output.delay = fmax(0, s->start_time - self->c->clock.start);
  wh_component_follow_fields(self);
  WH_CHECK(wh_check_probe_points(self));
  WH_CHECK(wh_component_claim(self, "output_file", WH_TABLE_FILE, wh_text(self->entry, "output_file")));
  return wh_component_claim_beside(self, "output_file", WH_TABLE_FILE, "_correlation.csv",
                                   &s->correlation_file);
}

/* Collective. Chooses the copies of each point, and from them the signals. */
static whorl_status lay_out(wh_component *self) {
  spectra *s = self->state;
  const int order = self->c->flow.order;
  int32_t length = wh_integer(self->entry, "amount");
  s->spread = wh_spread_over(self->mesh, order, wh_text(self->entry, "avg_direction"),
                             wh_integer(self->entry, "avg_amount"));
  const double signals = (double)wh_spread_copies(&s->spread);
  if (s->axis >= 0) {
    const char *direction = wh_text(self->entry, "direction");
    if (!self->c->on_model && !wh_spread_is_periodic(&s->spread, self->mesh, s->axis))
      return WH_CASE_FAULT(self->c, "direction: the mesh is not periodic between two flat sides across %s",
                           direction);
    length = wh_spread_over(self->mesh, order, direction, length).count[s->axis];
    s->spread.count[s->axis] = length = length < LEAST_LENGTH ? LEAST_LENGTH : length;
  }
  s->points = s->list.count;
  MPI_Bcast(&s->points, 1, MPI_INT32_T, 0, self->ctx->comm);
  const double values = signals * length * s->count * s->points;
  if (values > MAX_VALUES)
    return WH_CASE_FAULT(
        self->c, "points: with their fields, amount and avg_amount they make %.0f values, and may make 2^25",
        values);
  s->spectrum = (wh_spectrum){.groups = s->count * s->points,
                              .signals = (int32_t)signals,
                              .length = length,
                              .interval = wh_number(self->entry, "segment_time") / length};
  return WHORL_OK;
}

static whorl_status refuse_outside(wh_component *self, int32_t copies, double (*place)[3]) {
  const spectra *s = self->state;
  for (int32_t n = 0; n < s->sampler.count && !self->c->on_model; n++)
    if (!wh_spread_holds(&s->spread, whorl_points_locations(s->sampler.points) + n))
      return WH_CASE_FAULT(self->c, "points: point %d needs values at (%g, %g, %g), outside the mesh",
                           n / copies + 1, place[n][0], place[n][1], place[n][2]);
  return WHORL_OK;
}

static whorl_status find_points(wh_component *self) {
  spectra *s = self->state;
  const int32_t copies = (int32_t)wh_spread_copies(&s->spread), count = copies * s->list.count;
  double(*place)[3] = wh_pool_host(&self->pool, count, sizeof *place, "points of spectra");
  s->values = wh_pool_pinned(&self->pool, count, s->count * sizeof(double), "values of spectra");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  for (int32_t n = 0; n < count; n++)
    wh_spread_place(&s->spread, s->list.position[n / copies], s->axis < 0 ? 0 : s->axis, n % copies,
                    place[n]);
  const whorl_points_query query = {sizeof query, count, (double *)place, s->spread.reach};
  WH_CHECK(wh_sampler_create(wh_flow_space(self->flow), &self->pool, &query, s->count, &s->sampler));
  const whorl_status st = refuse_outside(self, copies, place);
  wh_pool_drop(&self->pool, place);
  return wh_agree(self->ctx, st);
}

/* Collective. The points may come from a file or from nodes, so their places count, but for rounding. */
static uint64_t hash_settings(const wh_component *self) {
  static const char *const keys[] = {"fields",        "direction",  "segment_time",
                                     "avg_direction", "start_time", NULL};
  const spectra *s = self->state;
  uint64_t hash = wh_hash_keys(WH_FIRST_HASH, self->entry, keys);
  for (int a = 0; a < 3; a++) hash = wh_hash_item(hash, s->spread.count[a]);
  for (int32_t n = 0; n < 3 * s->list.count; n++)
    hash = wh_hash_item(hash,
                        llround((s->list.position[n / 3][n % 3] - s->spread.low[n % 3]) / s->spread.reach));
  MPI_Bcast(&hash, 1, MPI_UINT64_T, 0, self->ctx->comm);
  return wh_hash_item(hash, s->spectrum.length);
}

static whorl_status create(wh_component *self) {
  spectra *s = self->state;
  for (int f = 0; f < s->count; f++) {
    const char *name = wh_text_at(self->entry, "fields", f);
    WH_CHECK(wh_fields_find(self->fields, "fields", name, s->field + f));
    s->names = wh_component_add_column(self, s->names, name);
  }
  WH_CHECK(wh_read_probe_points(self, &s->list));
  WH_CHECK(lay_out(self));
  WH_CHECK(find_points(self));
  s->hash = hash_settings(self);
  s->last_time = fmax(s->start_time, wh_flow_now(self->flow)->time);
  s->columns =
      wh_pool_host(&self->pool, wh_spectrum_modes(&s->spectrum), s->count * sizeof(double), "spectra");
  WH_CHECK(wh_spectrum_create(&self->pool, &s->spectrum));
  return self->c->pool.status;
}

/* A row for each point and mode, at `step` times its number. */
static void print_table(FILE *file, const spectra *s, const char *abscissa, double step, double scale,
                        void (*find)(const wh_spectrum *, int32_t group, double *)) {
  const size_t modes = wh_spectrum_modes(&s->spectrum);
  fprintf(file, "station,%s,x,y,z,%s\n", abscissa, s->names);
  for (int32_t p = 0; p < s->points; p++) {
    for (int f = 0; f < s->count; f++) find(&s->spectrum, f * s->points + p, s->columns + f * modes);
    for (size_t k = 0; k < modes; k++) {
      fprintf(file, "%d,%.17g", p + 1, step * (double)k);
      wh_print_cells(file, 17, 3, s->list.position[p]);
      for (int f = 0; f < s->count; f++)
        wh_print_cells(file, 17, 1, &(double){scale * s->columns[f * modes + k]});
      fputc('\n', file);
    }
  }
}

/* Of a segment, or of a line. */
static double period_of(const wh_component *self) {
  const spectra *s = self->state;
  return s->axis < 0 ? wh_number(self->entry, "segment_time") : s->spread.length[s->axis];
}

static void print_spectra(FILE *file, const void *self) {
  const spectra *s = ((const wh_component *)self)->state;
  const double step = (s->axis < 0 ? 1 : 2 * M_PI) / period_of(self);
  print_table(file, s, s->axis < 0 ? "frequency" : "wavenumber", step, 1 / step, wh_spectrum_variances);
}

static void print_correlations(FILE *file, const void *self) {
  const spectra *s = ((const wh_component *)self)->state;
  print_table(file, s, s->axis < 0 ? "lag" : "separation", period_of(self) / s->spectrum.length, 1,
              wh_spectrum_correlation);
}

/* At the end there are tables even if nothing is known, so that none stays from other settings. */
static whorl_status write_tables(wh_component *self, bool ends) {
  const spectra *s = self->state;
  const bool is_empty = s->spectrum.counts->weight == 0;
  if (self->ctx->rank != 0 || (is_empty && !ends)) return WHORL_OK;
  if (is_empty)
    wh_warn(self->ctx, "%s: the spectra are nan, since the samples cover %s", self->file,
            s->axis < 0 ? "no whole segment_time" : "no time");
  WH_CHECK(wh_write_summary(self, self->file, print_spectra));
  return wh_write_summary(self, s->correlation_file, print_correlations);
}

static void warn_if_sparse(wh_component *self, double gap) {
  spectra *s = self->state;
  if (s->has_warned || s->spectrum.counts->samples == 0 || gap <= SPARSE * s->spectrum.interval) return;
  s->has_warned = true;
  wh_warn(
      self->ctx,
      "%s: samples lie %.3g apart, so frequencies near and above %.3g are not resolved; segment_time / amount is %.3g",
      self->file, gap, 0.5 / gap, s->spectrum.interval);
}

/* A line weighs as the time since the last sample. A record in time may begin at start_time itself, but not
 * at step 0, which has no pressure. */
static whorl_status take_sample(wh_component *self, const whorl_progress *now) {
  spectra *s = self->state;
  const double gap = wh_sample_span(self, now, s->start_time, &s->last_time), rounding = 1e-6 * now->dt;
  const bool begins = s->axis < 0 && !s->has_begun && now->step > 0 && gap >= -rounding;
  if (!begins && !(gap > rounding)) return WHORL_OK;
  s->has_begun = true;
  s->last_time = now->time;
  const double *vectors[MAX_FIELDS];
  for (int f = 0; f < s->count; f++) WH_CHECK(wh_field_values(s->field[f], vectors + f));
  WH_CHECK(wh_sampler_run(&s->sampler, vectors));
  if (self->ctx->rank != 0) return WHORL_OK;
  WH_CHECK(whorl_copy(self->ctx, s->values, s->sampler.values, sizeof(double) * s->count * s->sampler.count));
  if (s->axis >= 0) {
    wh_spectrum_add_lines(&s->spectrum, gap, s->values);
  } else {
    warn_if_sparse(self, gap);
    wh_spectrum_add_instant(&s->spectrum, now->time, s->values);
  }
  return WHORL_OK;
}

static whorl_status step(wh_component *self, const whorl_progress *now, wh_due due) {
  if (due.compute || now->finished) WH_CHECK(take_sample(self, now));
  return due.output || now->finished ? write_tables(self, now->finished) : WHORL_OK;
}

static void describe(wh_component *self, wh_archive *archive) {
  spectra *s = self->state;
  wh_archive_enter(archive, "%016llx", (unsigned long long)s->hash);
  const bool found = wh_archive_reals(archive, "sums", s->spectrum.state, s->spectrum.state_length);
  wh_archive_real(archive, "last_time", &s->last_time);
  wh_archive_flag(archive, "has_begun", &s->has_begun);
  wh_archive_leave(archive);
  if (!wh_archive_loads(archive)) {
    wh_archive_note(archive, wh_agree(self->ctx, write_tables(self, false)));
  } else if (!found) {
    wh_info(self->ctx, "%s: the spectra start anew, since the checkpoint has none with these settings",
            self->file);
    s->last_time = NAN;
  }
}

static void release(wh_component *self) { wh_sampler_release(&((spectra *)self->state)->sampler); }

/* clang-format off */
#define SHARED_KEYS(steps, file) \
    WH_SPREAD_KEYS(steps), {"fields", WH_TEXT, WH_LIST, .required = true}, \
    {"points", WH_OBJECT, WH_LIST, .kinds = wh_probe_point_sets}, {"points_file", WH_TEXT}, \
    {"output_file", WH_TEXT, .preset = "\"" file "\""}
/* clang-format on */

static const wh_key time_keys[] = {SHARED_KEYS(1, "time_spectra.csv"),
                                   {"segment_time", WH_POSITIVE, .required = true},
                                   {"amount", WH_INTEGER, .preset = "256", RANGE(LEAST_LENGTH, 1 << 16)},
                                   {0}};
static const wh_key line_keys[] = {SHARED_KEYS(10, "line_spectra.csv"),
                                   {"direction", WH_TEXT, .required = true, .choices = "x, y, z"},
                                   {"amount", WH_INTEGER, RANGE(LEAST_LENGTH, 1 << 16)},
                                   {0}};

#define TYPE(kind)                                                                                           \
  const wh_component_type wh_##kind##_spectra_component = {.key = {#kind "_spectra", .keys = kind##_keys},   \
                                                           .size = sizeof(spectra),                          \
                                                           .read = read_spectra,                             \
                                                           .create = create,                                 \
                                                           .step = step,                                     \
                                                           .archive = describe,                              \
                                                           .destroy = release}
TYPE(time);
TYPE(line);
