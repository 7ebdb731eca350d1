/* Pressure, friction and heat flux on a wall: as they are, or as means. */
#include "sim/components/wall.h"

#include "io/vtp.h"
#include "sim/components/keys.h"
#include "sim/sampling.h"
#include <math.h>
#include <string.h>

/* A zone that the fluid lacks may be the scalar's. */
static whorl_status choose_mesh(wh_component *self) {
  const wh_wall *w = self->state;
  if (w->scalar < 0 || self->c->flow.scalar[w->scalar - WH_FIRST_SCALAR].solid_count == 0 ||
      wh_component_zones(self, &(bool *){NULL}) != WHORL_ERR_INPUT)
    return WHORL_OK;
  bool *zones;
  self->mesh = self->mesh->parted;
  WH_CHECK(wh_component_zones(self, &zones));
  for (int32_t z = 0; z < self->mesh->zone_count; z++)
    if (zones[z] && self->mesh->zone[z].is_wet)
      return WH_CASE_FAULT(self->c,
                           "zone_id: must be zones of the fluid's own, or else touch no fluid, unlike %s",
                           wh_describe_zones(&self->mesh->zone[z], 1).text);
  if (wh_member(self->entry, "profiles"))
    return WH_CASE_FAULT(self->c, "profiles: the zone touches no fluid");
  return WHORL_OK;
}

static whorl_status read_wall(wh_component *self) {
  wh_wall *w = self->state;
  w->scalar = -1;
  if (wh_member(self->entry, "field") || wh_case_listed_scalars(self->c) > 0) {
    WH_CHECK(wh_component_scalar(self, &w->scalar));
    w->scalar += WH_FIRST_SCALAR;
  }
  for (int x = 0; x < 3; x++) w->averaged[x] = strchr(wh_text(self->entry, "avg_direction"), 'x' + x);
  w->keeps_mean = wh_member(self->entry, "mean") ? wh_flag(self->entry, "mean")
                                                 : wh_member(self->entry, "start_time") != NULL;
  if (!w->keeps_mean && wh_member(self->entry, "start_time"))
    return WH_CASE_FAULT(self->c, "start_time: is that of a mean, but \"mean\" is false");
  if (self->mesh->shift && (w->keeps_mean || wh_member(self->entry, "profiles")))
    return WH_CASE_FAULT(self->c, "%s: does not go with a mesh that moves",
                         w->keeps_mean ? "mean" : "profiles");
  if (!w->keeps_mean) self->compute = (wh_trigger){0};
  self->compute.is_for_mean = w->keeps_mean;
  wh_component_follow_fields(self);
  WH_CHECK(wh_read_free_stream(self, &w->stream));
  WH_CHECK(choose_mesh(self));
  WH_CHECK(wh_component_claim_zone(self, "wall_", &w->zones));
  WH_CHECK(wh_component_claim_beside(self, "zone_id", WH_SURFACE_FILE, WH_VTP_ENDING, &w->surface_file));
  WH_CHECK(wh_component_claim_beside(self, "zone_id", WH_TABLE_FILE, "_separation.csv", &w->separation_file));
  return wh_profiles_read(self);
}

static whorl_status find_rows(wh_component *self) {
  wh_wall *w = self->state;
  if (self->c->on_model) memset(w->averaged, 0, sizeof w->averaged);
  w->averaged[2] |= self->mesh->is_plane;
  if (w->averaged[0] && w->averaged[1] && w->averaged[2])
    return WH_CASE_FAULT(self->c,
                         "avg_direction: a 2D flow is averaged along z already, so \"xy\" leaves nothing");
  const whorl_status st =
      self->ctx->rank == 0 ? wh_wall_rows_create(&w->faces, &self->shaped, w->averaged, &w->rows) : WHORL_OK;
  return st == WHORL_ERR_INPUT ? WH_CASE_FAULT(self->c, "avg_direction: %s", whorl_last_error(self->ctx))
                               : st;
}

static size_t values_in(const wh_faces *faces, int32_t count) {
  return (size_t)count * faces->per_face * WH_WALL_VALUES;
}

static whorl_status find_faces(wh_component *self) {
  wh_wall *w = self->state;
  wh_faces_release(&w->faces);
  WH_CHECK(wh_faces_create(wh_fields_space(self->fields), &self->shaped, w->zones, &w->faces));
  WH_CHECK(wh_faces_join(&self->shaped, &w->faces));
  return wh_agree(self->ctx, find_rows(self));
}

static whorl_status create(wh_component *self) {
  wh_wall *w = self->state;
  if (self->mesh->has_solids) WH_CHECK(wh_component_take_solids(self));
  WH_CHECK(find_faces(self));
  w->means =
      wh_pool_device(&self->pool, values_in(&w->faces, w->faces.count), sizeof *w->means, "means on a wall");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  w->start_time = wh_member(self->entry, "start_time") ? wh_number(self->entry, "start_time") : -INFINITY;
  w->last_time = w->resumed_at = NAN;
  return self->mesh->has_solids ? wh_dry_wall_create(self) : wh_profiles_create(self);
}

static whorl_status sample(wh_component *self, double share) {
  const wh_wall *w = self->state;
  if (w->dry) return wh_dry_wall_sample(self, share);
  const wh_zone_face *face = w->faces.face, *end = face + w->faces.count;
  for (int32_t zone = 0; zone < self->mesh->zone_count; zone++) {
    if (!w->zones[zone]) continue;
    WH_CHECK(wh_flow_wall_values(self->flow, zone, w->scalar, share,
                                 w->means + values_in(&w->faces, (int32_t)(face - w->faces.face))));
    while (face < end && self->mesh->element[face->element].zone[face->face] == zone) face++;
  }
  return wh_profiles_sample(self, share);
}

static whorl_status add_to_mean(wh_component *self, const whorl_progress *now) {
  wh_wall *w = self->state;
  const double weight = wh_sample_weight(self, now, w->start_time, &w->last_time);
  if (!(weight > 1e-6 * now->dt)) return WHORL_OK;
  w->weight += weight;
  w->last_time = now->time;
  return sample(self, weight / w->weight);
}

/* Collective. Gives rank 0 the means of the whole wall. Other ranks get room for them if `all` is set. */
static whorl_status collect(const wh_component *self, wh_pool *work, bool all, double **whole) {
  const wh_wall *w = self->state;
  const size_t count = values_in(&w->faces, w->faces.count);
  double *own = wh_pool_host(work, count, sizeof *own, "values on a wall");
  *whole = wh_pool_host(work, values_in(&w->faces, all ? w->faces.total : w->faces.route.received),
                        sizeof **whole, "values on a wall");
  WH_CHECK(wh_agree(self->ctx, work->status == WHORL_OK
                                   ? whorl_copy(self->ctx, own, w->means, count * sizeof *own)
                                   : work->status));
  return wh_faces_collect(&w->faces, own, WH_WALL_VALUES * sizeof *own, *whole);
}

static whorl_status write_files(wh_component *self, bool is_last) {
  const wh_wall *w = self->state;
  if (w->keeps_mean && w->weight == 0) return WHORL_OK;
  WH_CHECK(wh_component_follow_mesh(self, find_faces));
  if (!w->keeps_mean) WH_CHECK(sample(self, 1));
  wh_pool work = {.ctx = self->ctx};
  double *whole;
  whorl_status st = collect(self, &work, false, &whole);
  if (st == WHORL_OK && self->ctx->rank == 0) st = wh_wall_write(self, whole, is_last);
  wh_pool_free(&work);
  return wh_agree(self->ctx, st);
}

static whorl_status step(wh_component *self, const whorl_progress *now, wh_due due) {
  const wh_wall *w = self->state;
  if (w->keeps_mean && (due.compute || now->finished)) WH_CHECK(add_to_mean(self, now));
  if (now->finished && w->keeps_mean && w->weight == 0)
    wh_info(self->ctx, "%s is not written: its mean has not begun", self->file);
  return (due.output && now->step > 0) || now->finished ? write_files(self, now->finished) : WHORL_OK;
}

static whorl_status archive_means(wh_component *self, wh_pool *work, wh_archive *archive, bool *found) {
  const wh_wall *w = self->state;
  const size_t record = values_in(&w->faces, 1);
  double *whole, *own = wh_pool_host(work, w->faces.count, record * sizeof *own, "values on a wall");
  WH_CHECK(collect(self, work, wh_archive_loads(archive), &whole));
  *found = wh_archive_reals(archive, "means", whole, w->faces.total * record);
  if (!*found || !wh_archive_loads(archive)) return WHORL_OK;
  for (int32_t f = 0; f < w->faces.count; f++)
    memcpy(own + f * record, whole + w->faces.place[f] * record, record * sizeof *own);
  return wh_agree(self->ctx, whorl_copy(self->ctx, w->means, own, w->faces.count * record * sizeof *own));
}

static void archive_mean(wh_component *self, wh_archive *archive) {
  static const char *const settings[] = {"start_time", "field", "profiles", NULL};
  wh_wall *w = self->state;
  const wh_profiles *p = &w->profiles;
  wh_pool work = {.ctx = self->ctx};
  bool found = false;
  wh_component_enter_settings(self, archive, settings);
  wh_archive_enter(archive, "%s", p->file ? wh_text(self->entry, "avg_direction") : "wall");
  wh_archive_note(archive, archive_means(self, &work, archive, &found));
  wh_pool_free(&work);
  if (found) {
    wh_archive_real(archive, "weight", &w->weight);
    wh_archive_real(archive, "last_time", &w->last_time);
    if (p->file) wh_archive_reals(archive, "profiles", p->means, (size_t)p->stations * p->amount * p->fields);
  } else if (wh_archive_loads(archive)) {
    wh_info(self->ctx, "%s: the mean starts anew, since the checkpoint has none with these settings",
            self->file);
  }
  wh_archive_leave(archive);
  wh_archive_leave(archive);
}

/* A run that stops leaves its files too. */
static void describe(wh_component *self, wh_archive *archive) {
  wh_wall *w = self->state;
  const double time = wh_flow_now(self->flow)->time;
  if (w->keeps_mean) archive_mean(self, archive);
  if (wh_archive_loads(archive)) w->resumed_at = time;
  if (time != w->resumed_at) wh_archive_note(archive, write_files(self, false));
}

static void release(wh_component *self) {
  wh_wall *w = self->state;
  wh_sampler_release(&w->profiles.sampler);
  wh_faces_release(&w->faces);
}

static const wh_key keys[] = {
    ZONE_KEYS,
    {"mean", WH_FLAG},
    {"start_time", WH_NUMBER},
    {"avg_direction", WH_TEXT, .preset = "\"none\"", .choices = "none, x, y, z, xy, xz, yz, yx, zx, zy"},
    {"field", WH_TEXT},
    {"reference", WH_OBJECT,
     .keys = KEYS({"velocity", WH_NUMBER, 3, .required = true}, {"pressure", WH_NUMBER, .preset = "0"},
                  {"density", WH_POSITIVE})},
    {"profiles", WH_OBJECT,
     .keys = KEYS({"x", WH_NUMBER, WH_LIST}, {"points", WH_NUMBER, WH_LIST},
                  {"length", WH_POSITIVE, .required = true},
                  {"amount", WH_INTEGER, .preset = "129", RANGE(8, 10000)})},
    COMPUTED_EVERY(10),
    OUTPUT_SCHEDULE,
    {0}};

const wh_component_type wh_wall_component = {.key = {"wall", .keys = keys},
                                             .size = sizeof(wh_wall),
                                             .follows_mesh = true,
                                             .read = read_wall,
                                             .create = create,
                                             .step = step,
                                             .archive = describe,
                                             .destroy = release};
