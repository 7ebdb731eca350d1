/* Means and covariances over the whole run, and for a profile their standard errors, by batch means. */
#include "io/whole_file.h"
#include "sim/components/averages.h"
#include "sim/components/keys.h"
#include <math.h>
#include <string.h>

enum { BATCHES = 16 };
static const wh_central_moment *const moment = wh_central_moments;

/* A batch is a run of samples. When all are in use, neighbours merge, and later ones are as long. */
typedef struct {
  wh_averages averages;
  size_t length;  /* of a profile */
  double *marks;  /* [batch][length + 1]: the sums and their weight as they were at the end of each batch */
  int32_t closed; /* batches */
  int64_t samples, batch_samples;
} statistics;

static whorl_status read_statistics(wh_component *self) {
  self->output.with_fields |=
      !wh_member(self->entry, "output_control") && !wh_member(self->entry, "output_value");
  return wh_averages_read(self, "output_filename", &((statistics *)self->state)->averages);
}

static whorl_status create(wh_component *self) {
  statistics *s = self->state;
  wh_averages *a = &s->averages;
  const char *scalar = wh_text(self->entry, "field");
  WH_CHECK(wh_averages_add_set(self, a, WH_FLUID_BASIC, NULL));
  if (scalar) WH_CHECK(wh_averages_add_set(self, a, WH_SCALAR_BASIC, scalar));
  a->central = true;
  WH_CHECK(wh_averages_create(self, a));
  for (int m = 0; m < a->moments; m++) a->series.name[m] = moment[m].name;
  s->batch_samples = 1;
  s->length = a->kept == 1 ? (size_t)a->bins.count * a->moments : 0;
  s->marks = wh_pool_host(&self->pool, s->length + 1, BATCHES * sizeof *s->marks, "batches");
  return self->pool.status;
}

static double *mark_of(const statistics *s, int batch) { return s->marks + batch * (s->length + 1); }

static void count_sample(statistics *s) {
  if (++s->samples % s->batch_samples != 0) return;
  double *mark = mark_of(s, s->closed++);
  memcpy(mark, s->averages.sums, s->length * sizeof *mark);
  mark[s->length] = s->averages.weight;
  if (s->closed < BATCHES) return;
  s->closed /= 2;
  s->batch_samples *= 2;
  for (int b = 0; b < s->closed; b++)
    memcpy(mark_of(s, b), mark_of(s, 2 * b + 1), (s->length + 1) * sizeof *mark);
}

static void subtract_products(int moments, double *means) {
  for (int m = 0; m < moments; m++)
    if (moment[m].is_product) means[m] -= means[moment[m].of[0]] * means[moment[m].of[1]];
}

/* By how much the sum of a moment up to the end of a batch exceeds its share of the whole. */
static double excess(const statistics *s, int batch, size_t at) {
  if (batch < 0 || batch == s->closed - 1) return 0; /* the last one takes in the open batch */
  return mark_of(s, batch)[at] - mark_of(s, batch)[s->length] * s->averages.sums[at] / s->averages.weight;
}

/* A covariance is linearised about the means. */
static double standard_error(const statistics *s, size_t row, int m, const double *means) {
  if (s->closed < 2) return NAN;
  double squares = 0;
  for (int b = 0; b < s->closed; b++) {
    double deviation = excess(s, b, row + m) - excess(s, b - 1, row + m);
    for (int n = 0; n < 2 && moment[m].is_product; n++) {
      const size_t factor = row + moment[m].of[n];
      deviation -= means[moment[m].of[1 - n]] * (excess(s, b, factor) - excess(s, b - 1, factor));
    }
    squares += deviation * deviation;
  }
  return sqrt(squares * s->closed / (s->closed - 1)) / s->averages.weight;
}

static void print_profile(FILE *file, const void *contents) {
  const statistics *s = contents;
  const wh_averages *a = &s->averages;
  fputs(a->coordinate, file);
  for (int n = 0; n < 2 * a->moments; n++)
    fprintf(file, ",%s%s", moment[n % a->moments].name, n < a->moments ? "" : "_error");
  fputs(",averaging_time\n", file);
  for (size_t bin = 0; bin < (size_t)a->bins.count; bin++) {
    double means[WH_CENTRAL_MOMENTS] = {0};
    for (int m = 0; m < a->moments; m++) means[m] = a->sums[bin * a->moments + m] / a->weight;
    subtract_products(a->moments, means);
    fprintf(file, "%.17g", a->position[bin]);
    for (int m = 0; m < a->moments; m++) fprintf(file, ",%.17g", means[m] + wh_averages_origin(a, bin, m));
    for (int m = 0; m < a->moments; m++)
      fprintf(file, ",%.6g", standard_error(s, bin * a->moments, m, means));
    fprintf(file, ",%.17g\n", a->weight);
  }
}

static whorl_status write_profile(wh_component *self) {
  const statistics *s = self->state;
  if (self->ctx->rank != 0 || s->averages.weight == 0) return WHORL_OK;
  wh_whole_file file;
  wh_whole_file_name(self->ctx, &file, "%s/%s", self->folder->path, self->file);
  return wh_whole_file_write(&file, print_profile, s);
}

static whorl_status gather(wh_component *self, const whorl_progress *now, wh_due due) {
  statistics *s = self->state;
  wh_averages *a = &s->averages;
  const double earlier = a->weight;
  if (due.compute || now->finished) WH_CHECK(wh_averages_sample(self, a, now));
  if (a->weight > earlier) count_sample(s);
  if (a->weight == 0 || !(due.output || now->finished)) return WHORL_OK;
  return a->kept == 1 ? write_profile(self) : wh_averages_write_fields(self, a, now);
}

static void describe(wh_component *self, wh_archive *archive) {
  statistics *s = self->state;
  if (wh_averages_enter_archive(self, &s->averages, archive) && s->length > 0) {
    wh_archive_reals(archive, "marks", s->marks, BATCHES * (s->length + 1));
    wh_archive_int32(archive, "batches", &s->closed);
    wh_archive_int64(archive, "samples", &s->samples);
    wh_archive_int64(archive, "batch_samples", &s->batch_samples);
    if (!wh_archive_loads(archive)) wh_archive_note(archive, wh_agree(self->ctx, write_profile(self)));
  }
  wh_archive_leave(archive);
}

static void release(wh_component *self) { wh_averages_release(&((statistics *)self->state)->averages); }

static const wh_key keys[] = {AVERAGE_KEYS(10, ", around_x, around_y, around_z"),
                              {"field", WH_TEXT},
                              {"output_filename", WH_TEXT, .preset = "\"statistics\""},
                              {"center", WH_NUMBER, 3, .preset = "[0, 0, 0]"},
                              {"amount", WH_INTEGER, 3, .preset = "[65, 64, 64]", FROM(1)},
                              {0}};

const wh_component_type wh_statistics_component = {.key = {"statistics", .keys = keys},
                                                   .size = sizeof(statistics),
                                                   .read = read_statistics,
                                                   .create = create,
                                                   .step = gather,
                                                   .archive = describe,
                                                   .destroy = release};
