/* Averages in a checkpoint. */
#include "sim/components/averages.h"

#include "sem/vector.h"
#include <math.h>
#include <string.h>

/* Sums made with other settings must not be continued. The keys that release 1.0 lacked count only if set. */
static uint64_t hash_settings(const wh_component *self, const wh_averages *a) {
  static const char *const keys[] = {"avg_direction", "set_of_stats", "field",  "fields",
                                     "start_time",    "center",       "amount", NULL};
  uint64_t hash = wh_hash_keys(WH_FIRST_HASH, self->entry, keys);
  if (a->budget) hash = wh_hash_keys(hash, self->entry, (const char *[]){"budget", NULL});
  if (a->stations.count)
    hash = wh_hash_keys(hash, self->entry, (const char *[]){"lines", "avg_amount", NULL});
  return hash;
}

static bool archive_sums(const wh_space *space, wh_averages *a, wh_archive *archive, const char *name) {
  return a->kept == 1 ? wh_archive_reals(archive, name, a->sums, (size_t)a->bins.count * a->moments)
                      : wh_archive_vector(archive, name, space, a->moments, (wh_real *)a->sums);
}

/* Turns fields of raw sums into central ones. */
static void centre_fields(const wh_space *space, wh_averages *a) {
  for (int m = a->moments - 1; m >= 0; m--) { /* a product lies after its factors */
    const wh_central_moment *moment = wh_central_moments + m;
    wh_real *sums = (wh_real *)a->sums, *sum = wh_field_of(space, sums, m);
    if (moment->is_product)
      wh_affine_add(space, (wh_affine_args){.c = {-1 / a->weight},
                                            .x = {wh_field_of(space, sums, moment->of[0])},
                                            .weight = wh_field_of(space, sums, moment->of[1]),
                                            .y = sum});
    else
      wh_affine_set(space, (wh_affine_args){.c = {1 / a->weight}, .x = {sum}, .y = sum});
  }
}

static void archive_ends(const wh_space *space, wh_averages *a, wh_archive *archive) {
  wh_archive_real(archive, "first_time", &a->first_time);
  for (int end = 0; end < 2; end++) {
    const char *name = end ? "last" : "first";
    if (a->kept == 1)
      wh_archive_reals(archive, name, a->ends[end], (size_t)a->bins.count * wh_moment_count(WH_FLUID_BASIC));
    else
      wh_archive_vector(archive, name, space, 3, (wh_real *)a->ends[end]);
  }
}

/* The order of a 2D file's nodes may differ with the release or the ranks, and its first file has the
 * coordinates. */
static void archive_order(const wh_component *self, wh_averages *a, wh_archive *archive) {
  uint64_t hash = WH_FIRST_HASH;
  for (size_t n = 0; n < 2 * (size_t)a->bins.count; n++) {
    uint64_t bits;
    memcpy(&bits, a->position + n, sizeof bits);
    hash = wh_hash_item(hash, bits);
  }
  const int64_t own = (int64_t)(hash >> 1);
  int64_t noted = wh_archive_loads(archive) || a->series.has_changed ? -1 : own;
  wh_archive_int64(archive, "order_of_nodes", &noted);
  if (noted == own || !wh_archive_loads(archive) || a->series.files == 0) return;
  a->series.has_changed = true;
  wh_info(self->ctx, "%s: its nodes may be in another order now, so file %d has their coordinates again",
          self->file, a->series.files);
}

bool wh_averages_enter_archive(wh_component *self, wh_averages *a, wh_archive *archive) {
  wh_archive_int32(archive, "files", &a->series.files);
  if (a->kept == 2) archive_order(self, a, archive);
  wh_archive_enter(archive, "%016llx", (unsigned long long)hash_settings(self, a));
  const wh_space *space = wh_fields_space(self->fields);
  /* Release 1.0 kept raw sums for central averages too. */
  const bool is_raw = !a->central || !archive_sums(space, a, archive, "central_sums");
  const bool found = !is_raw || archive_sums(space, a, archive, "sums");
  if (!found && wh_archive_loads(archive)) {
    wh_info(self->ctx, "%s: the averages start anew, since the checkpoint has none with these settings",
            self->file);
    a->last_time = NAN;
    a->series.has_changed = true;
    return false;
  }
  wh_archive_real(archive, "weight", &a->weight);
  wh_archive_real(archive, "last_time", &a->last_time);
  if (!a->central) return true;
  if (a->budget) archive_ends(space, a, archive);
  if (a->kept == 1) { /* that of raw sums stays 0 */
    wh_archive_reals(archive, "origin", a->origin, wh_averages_origin_values(a));
    if (wh_archive_loads(archive)) wh_archive_note(archive, wh_averages_upload_origin(a));
  } else if (is_raw && a->weight > 0) {
    centre_fields(space, a);
  }
  return true;
}
