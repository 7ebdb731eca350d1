/* Fields at points, in Neko's CSV layout. Rank 0 asks for all points. Those that the fluid lacks are looked
 * for in the solids that conduct. */
#include "base/c_locale.h"
#include "io/printer.h"
#include "mesh/shift.h"
#include "results/faces.h"
#include "results/sampler.h"
#include "sem/wrap.h"
#include "sim/components/keys.h"
#include "sim/components/metronome.h"
#include "sim/components/probe_points.h"
#include "sim/solid_fields.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELDS = 256, NAMED_OUTSIDE = 5 };
#define REACH 1e-6 /* as a share of the mesh's diagonal */

typedef struct {
  wh_point_list list;
  int count; /* of fields */
  wh_field *field[MAX_FIELDS];
  const char *names;
  bool *wall; /* the zones onto which the points move, or NULL */
  wh_metronome metronome;
  whorl_points_query query;
  bool rides;         /* on walls that move */
  wh_wrapper wrapper; /* if they do not, and the mesh moves and is periodic */
  double *wrapped;
  wh_sampler sampler;
  wh_printer printer;
  /* For the points outside the fluid, if there are solids. */
  int32_t *dry; /* their numbers */
  wh_field *lifted[MAX_FIELDS];
  wh_sampler in_solids;
  double *dry_values;
} probes;

static whorl_status read_probes(wh_component *self) {
  probes *p = self->state;
  p->count = wh_length(wh_member(self->entry, "fields"));
  if (p->count < 1 || p->count > MAX_FIELDS)
    return WH_CASE_FAULT(self->c, "fields: there must be 1 to %d", MAX_FIELDS);
  WH_CHECK(wh_check_probe_points(self));
  if (wh_member(self->entry, "zone_id") || wh_member(self->entry, "zone_indices"))
    WH_CHECK(wh_component_zones(self, &p->wall));
  if (wh_member(self->entry, "interval"))
    self->compute = (wh_trigger){.schedule = {.kind = WH_BY_STEPS, .interval = 1}};
  return wh_component_claim(self, "output_file", WH_TABLE_FILE, wh_text(self->entry, "output_file"));
}

static bool is_outside(const whorl_location *found, double reach) {
  return found->status == WHORL_POINT_OUTSIDE && found->distance > reach;
}

static whorl_status search_solids(wh_component *self, whorl_points_query query, double reach) {
  probes *p = self->state;
  const whorl_location *found = whorl_points_locations(p->sampler.points);
  double *place = wh_pool_host(&self->pool, query.count, 3 * sizeof *place, "places of probes");
  p->dry = wh_pool_host(&self->pool, query.count, sizeof *p->dry, "places of probes");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  int32_t count = 0, most;
  for (int32_t n = 0; query.position && n < query.count; n++) {
    if (!is_outside(found + n, reach)) continue;
    memcpy(place + 3 * (size_t)count, query.position + 3 * (size_t)n, 3 * sizeof *place);
    p->dry[count++] = n;
  }
  MPI_Allreduce(&count, &most, 1, MPI_INT32_T, MPI_MAX, self->ctx->comm);
  if (most == 0) return WHORL_OK;
  memcpy((void *)p->lifted, (const void *)p->field, sizeof p->lifted);
  for (int f = 0; f < p->count; f++) WH_CHECK(wh_field_lift(p->lifted + f));
  p->dry_values = wh_pool_host(&self->pool, count, p->count * sizeof(double), "values of probes");
  query.count = count;
  query.position = place;
  return wh_sampler_create(wh_fields_space(p->lifted[0]->all), &self->pool, &query, p->count, &p->in_solids);
}

static void warn_of_outside(wh_component *self, double reach) {
  const probes *p = self->state;
  const wh_sampler *last = p->in_solids.points ? &p->in_solids : &p->sampler;
  const whorl_location *found = whorl_points_locations(last->points);
  int32_t outside = 0;
  for (int32_t i = 0; i < last->count; i++) {
    const int32_t n = p->in_solids.points ? p->dry[i] : i;
    const double *at = p->list.position[n];
    if (is_outside(found + i, reach) && outside++ < NAMED_OUTSIDE)
      wh_warn(self->ctx, "%s: point %d, (%g, %g, %g), lies %.3g outside the mesh; its values are nan",
              self->file, n + 1, at[0], at[1], at[2], found[i].distance);
  }
  if (outside > NAMED_OUTSIDE)
    wh_warn(self->ctx, "%s: %d of %d points lie outside the mesh", self->file, outside, p->list.count);
}

static whorl_status snap_to_wall(wh_component *self) {
  const probes *p = self->state;
  wh_pool work = {.ctx = self->ctx};
  wh_faces faces;
  whorl_status st;
  WH_TRY(wh_faces_create(wh_flow_space(self->flow), &work, p->wall, &faces));
  WH_TRY(wh_faces_join(&work, &faces));
  for (int32_t n = 0; n < p->list.count && faces.total > 0; n++) {
    double foot[3], normal[3];
    wh_face_locate(&faces, wh_faces_nearest(&faces, p->list.position[n]), foot, normal);
    memcpy(p->list.position[n], foot, (self->mesh->is_plane ? 2 : 3) * sizeof *foot);
  }
done:
  wh_faces_release(&faces);
  wh_pool_free(&work);
  return st;
}

/* In a plane, z does not matter. */
static double *places_of(wh_component *self, double middle) {
  const wh_point_list *list = &((const probes *)self->state)->list;
  if (!self->mesh->is_plane) return (double *)list->position;
  double *place = wh_pool_host(&self->pool, list->count, sizeof *list->position, "places of probes");
  for (int32_t n = 0; place && n < 3 * list->count; n++)
    place[n] = n % 3 < 2 ? list->position[n / 3][n % 3] : middle;
  return place;
}

/* After a search for the points themselves. */
static whorl_status wrap(probes *p, whorl_points_query *query, bool *moved) {
  *moved = false;
  *query = p->query;
  query->position = p->wrapped;
  if (p->wrapper.count == 0) return WHORL_OK;
  return wh_wrap_points(&p->wrapper, &p->query, whorl_points_locations(p->sampler.points), p->wrapped, moved);
}

static whorl_status find_first(wh_component *self) {
  probes *p = self->state;
  const wh_space *space = wh_flow_space(self->flow);
  if (self->mesh->shift && self->mesh->periodic_pairs > 0 && !p->rides) {
    p->wrapped = wh_pool_host(&self->pool, p->list.count, sizeof *p->list.position, "places of probes");
    WH_CHECK(wh_wrapper_create(self->mesh, space->reference.nq, &p->wrapper));
  }
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  WH_CHECK(wh_sampler_create(space, &self->shaped, &p->query, p->count, &p->sampler));
  whorl_points_query query;
  bool moved;
  WH_CHECK(wrap(p, &query, &moved));
  if (!moved) return WHORL_OK;
  wh_sampler_release(&p->sampler);
  return wh_sampler_create(space, &self->shaped, &query, p->count, &p->sampler);
}

static whorl_status place(wh_component *self) {
  probes *p = self->state;
  for (int f = 0; f < p->count; f++) {
    const char *name = json_object_get_string(wh_item(wh_member(self->entry, "fields"), f));
    WH_CHECK(wh_fields_find(self->fields, "fields", name, p->field + f));
    p->names = wh_component_add_column(self, p->names, name);
  }
  WH_CHECK(wh_read_probe_points(self, &p->list));
  if (p->wall) WH_CHECK(snap_to_wall(self));
  WH_CHECK(wh_metronome_create(self, (size_t)p->list.count * p->count, &p->metronome));
  double low[3], high[3];
  wh_mesh_extent(self->mesh, low, high);
  const double depth = self->mesh->is_plane ? 0 : high[2] - low[2];
  const double reach = REACH * hypot(high[0] - low[0], hypot(high[1] - low[1], depth));
  const whorl_points_query query = p->query =
      (whorl_points_query){sizeof query, p->list.count, places_of(self, (low[2] + high[2]) / 2), reach};
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  p->printer = (wh_printer){.rows = p->list.count, .columns = p->count};
  p->printer.values =
      wh_pool_pinned(&self->pool, p->list.count, p->count * sizeof(double), "values of probes");
  WH_CHECK(find_first(self));
  if (self->mesh->parted) WH_CHECK(search_solids(self, query, reach));
  warn_of_outside(self, reach);
  return self->c->pool.status;
}

/* Points that ride are placed on the mesh at rest, so that they do not depend on when the run starts. */
static whorl_status create(wh_component *self) {
  probes *p = self->state;
  for (int32_t z = 0; p->wall && z < self->mesh->zone_count; z++)
    p->rides |= p->wall[z] && self->c->flow.velocity.boundary[z].type->follows_mesh;
  if (!p->rides) return place(self);
  const double *shown = self->mesh->shift->values;
  wh_shift_mesh(self->mesh, NULL);
  const whorl_status st = place(self);
  wh_shift_mesh(self->mesh, shown);
  return st;
}

static whorl_status open_table(wh_component *self) {
  probes *p = self->state;
  char *head = NULL;
  size_t length;
  FILE *text = open_memstream(&head, &length);
  locale_t previous = wh_enter_c_locale();
  if (text) fprintf(text, "%d,%d,%s", p->list.count, p->count, p->names);
  for (int32_t n = 0; text && n < p->list.count; n++)
    fprintf(text, "\n%.17g,%.17g,%.17g", p->list.position[n][0], p->list.position[n][1],
            p->list.position[n][2]);
  wh_leave_c_locale(previous);
  const whorl_status st = text && fclose(text) == 0 ? wh_component_table(self, head, &p->printer.table)
                                                    : wh_fail(self->ctx, WHORL_ERR_MEMORY,
                                                              "out of memory for the head of %s", self->file);
  free(head);
  return st;
}

static whorl_status find_again(wh_component *self) {
  probes *p = self->state;
  WH_CHECK(wh_sampler_find_again(&p->sampler, &self->shaped, &p->query));
  whorl_points_query query;
  bool moved;
  WH_CHECK(wrap(p, &query, &moved));
  return moved ? wh_sampler_find_again(&p->sampler, &self->shaped, &query) : WHORL_OK;
}

static whorl_status take_sample(wh_component *self) {
  probes *p = self->state;
  if (!p->rides) WH_CHECK(wh_component_follow_mesh(self, find_again));
  const double *vectors[MAX_FIELDS];
  for (int f = 0; f < p->count; f++) WH_CHECK(wh_field_values(p->field[f], vectors + f));
  WH_CHECK(wh_sampler_run(&p->sampler, vectors));
  if (!p->in_solids.points) return WHORL_OK;
  for (int f = 0; f < p->count; f++) WH_CHECK(wh_field_values(p->lifted[f], vectors + f));
  return wh_sampler_run(&p->in_solids, vectors);
}

static whorl_status fetch_sample(wh_component *self, double *to) {
  const probes *p = self->state;
  const size_t dry = p->in_solids.count;
  WH_CHECK(whorl_copy(self->ctx, to, p->sampler.values, sizeof(double) * p->count * p->list.count));
  if (dry == 0) return WHORL_OK;
  WH_CHECK(whorl_copy(self->ctx, p->dry_values, p->in_solids.values, sizeof(double) * p->count * dry));
  for (size_t n = 0; n < p->count * dry; n++)
    to[n / dry * p->list.count + p->dry[n % dry]] = p->dry_values[n];
  return WHORL_OK;
}

static whorl_status print_sample(wh_component *self, double time) {
  probes *p = self->state;
  WH_CHECK(take_sample(self));
  if (self->ctx->rank != 0) return WHORL_OK;
  WH_CHECK(wh_printer_wait(&p->printer));
  WH_CHECK(fetch_sample(self, p->printer.values));
  return wh_printer_start(&p->printer, time);
}

static whorl_status print_beats(wh_component *self, const whorl_progress *now) {
  probes *p = self->state;
  WH_CHECK(take_sample(self));
  WH_CHECK(fetch_sample(self, wh_metronome_add(&p->metronome, now)));
  for (double time; wh_metronome_beats(&p->metronome, now->finished, &time);) {
    WH_CHECK(wh_printer_wait(&p->printer));
    wh_metronome_interpolate(&p->metronome, time, p->printer.values);
    WH_CHECK(wh_printer_start(&p->printer, time));
  }
  return WHORL_OK;
}

static whorl_status step(wh_component *self, const whorl_progress *now, wh_due due) {
  probes *p = self->state;
  const bool begun = self->c->is_for_search || !wh_member(self->entry, "start_time") ||
                     now->time >= wh_number(self->entry, "start_time") - 1e-6 * now->dt;
  if (due.compute && now->step > 0) {
    if (p->metronome.interval > 0)
      WH_CHECK(print_beats(self, now));
    else if (begun)
      WH_CHECK(print_sample(self, now->time));
  }
  return now->finished ? wh_printer_wait(&p->printer) : WHORL_OK;
}

/* A checkpoint notes how long the table is. */
static void describe(wh_component *self, wh_archive *archive) {
  probes *p = self->state;
  wh_archive_note(archive, wh_agree(self->ctx, wh_printer_wait(&p->printer)));
  if (p->metronome.interval > 0) wh_metronome_archive(self, &p->metronome, archive);
}

static void release(wh_component *self) {
  probes *p = self->state;
  wh_printer_close(&p->printer);
  wh_sampler_release(&p->sampler);
  wh_sampler_release(&p->in_solids);
}

const wh_key *const wh_probe_point_sets[] = {
    KIND("points",
         .keys = KEYS({"coordinates", WH_NUMBER, WH_LIST, .required = true, .longest = WH_MAX_CASE_VALUES})),
    KIND("line",
         .keys = KEYS({"start", WH_NUMBER, 3, .required = true}, {"end", WH_NUMBER, 3, .required = true},
                      {"amount", WH_INTEGER, .required = true, RANGE(1, 1 << 24)})),
    KIND("circle",
         .keys = KEYS({"center", WH_NUMBER, 3, .required = true}, {"normal", WH_NUMBER, 3, .required = true},
                      {"radius", WH_POSITIVE, .required = true},
                      {"axis", WH_TEXT, .required = true, .choices = "x, y, z"},
                      {"amount", WH_INTEGER, .required = true, RANGE(1, 1 << 24)})),
    KIND("file", .keys = KEYS({"file_name", WH_TEXT, .required = true})),
    KIND("point_zone", .keys = KEYS({"name", WH_TEXT, .required = true})),
    NULL};

static const wh_key keys[] = {{"fields", WH_TEXT, WH_LIST, .required = true},
                              {"points", WH_OBJECT, WH_LIST, .kinds = wh_probe_point_sets},
                              {"points_file", WH_TEXT},
                              {"output_file", WH_TEXT, .preset = "\"probes.csv\""},
                              {"start_time", WH_NUMBER},
                              {"interval", WH_POSITIVE},
                              ZONE_KEYS,
                              TABLE_KEYS,
                              {0}};

const wh_component_type wh_probes_component = {.key = {"probes", .keys = keys},
                                               .size = sizeof(probes),
                                               .follows_mesh = true,
                                               .read = read_probes,
                                               .create = create,
                                               .open = open_table,
                                               .step = step,
                                               .archive = describe,
                                               .destroy = release};
