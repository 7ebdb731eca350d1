/* Writes the fields on the faces of elements that lie in a plane, for the inlet of a later run. */
#include "archive/planes.h"
#include "base/write_at.h"
#include "gs/pick.sweeps.h"
#include "mesh/parts.h"
#include "results/faces.h"
#include "sim/components/keys.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  wh_planes_head head;
  double point[3], side; /* the second is 1 for the elements beyond the plane, or -1 */
  char (*name)[WH_PLANES_NAME];
  wh_field *field[WH_MOST_PLANE_FIELDS];
  wh_faces faces;
  wh_pick_args pick;
  double *own, *whole; /* a field on this rank's faces, and on all */
  int64_t records;     /* -1 until the file is open, unless a checkpoint knows them */
  double last_time;
  bool is_open; /* on rank 0 */
  int descriptor;
} writer;

static whorl_status read_names(wh_component *self) {
  static const char *const velocity[] = {"u", "v", "w"};
  writer *w = self->state;
  json_object *list = wh_member(self->entry, "fields");
  w->head.fields = list ? wh_length(list) : 3 + self->c->flow.scalar_count;
  if (w->head.fields < 1 || w->head.fields > WH_MOST_PLANE_FIELDS)
    return WH_CASE_FAULT(self->c, "fields: there must be 1 to %d", WH_MOST_PLANE_FIELDS);
  w->name = wh_pool_host(&self->c->pool, w->head.fields, sizeof *w->name, "names of fields");
  WH_CHECK(self->c->pool.status);
  for (int f = 0; f < w->head.fields; f++) {
    const char *name = list    ? wh_text_at(self->entry, "fields", f)
                       : f < 3 ? velocity[f]
                               : self->c->scalar_name[f - 3];
    if (snprintf(w->name[f], sizeof *w->name, "%s", name) >= WH_PLANES_NAME)
      return WH_CASE_FAULT(self->c, "fields[%d]: may have %d bytes at most", f, WH_PLANES_NAME - 1);
  }
  return WHORL_OK;
}

static whorl_status read_planes(wh_component *self) {
  writer *w = self->state;
  const char *name = wh_text(self->entry, "output_file"), *ending = strrchr(name, '.');
  const bool is_double = wh_member(self->entry, "output_precision")
                             ? wh_text_is(self->entry, "output_precision", "double")
                             : self->c->output.is_double;
  memcpy(w->head.mark, WH_PLANES_MARK, sizeof w->head.mark);
  w->head.value_bytes = is_double ? sizeof(double) : sizeof(float);
  double *normal = w->head.normal;
  wh_triple(self->entry, "point", w->point);
  wh_triple(self->entry, "normal", normal);
  const double length = hypot(hypot(normal[0], normal[1]), normal[2]);
  if (length == 0) return WH_CASE_FAULT(self->c, "normal: must not be zero");
  for (int x = 0; x < 3; x++) normal[x] /= length;
  if (!ending || strcmp(ending, WH_PLANES_ENDING) != 0)
    return WH_CASE_FAULT(self->c, "output_file: must end in " WH_PLANES_ENDING ", unlike \"%.200s\"", name);
  WH_CHECK(read_names(self));
  return wh_component_claim(self, "output_file", WH_SURFACE_FILE, name);
}

/* The height of a face's corners over the plane, or NaN if they differ. `depth` is from there to the middle
 * of the element. */
static double height_of(const wh_component *self, int32_t f, double *depth) {
  const writer *w = self->state;
  const wh_element *element = &self->mesh->element[f / 6];
  double low = INFINITY, high = -INFINITY, middle = 0;
  for (int c = 0; c < 8; c++) {
    const double height = wh_dot(element->corner[c], w->head.normal) - wh_dot(w->point, w->head.normal);
    middle += height / 8;
    if ((c >> f % 6 / 2 & 1) == f % 2) low = fmin(low, height), high = fmax(high, height);
  }
  *depth = middle - low;
  return high - low < 1e-3 * fabs(*depth) && f % 6 < 6 - 2 * self->mesh->is_plane ? low : NAN;
}

/* Of the two elements at a face, the one on the chosen side stands for it. */
static bool is_chosen(const wh_component *self, int32_t f) {
  double depth;
  const double height = height_of(self, f, &depth);
  return fabs(height) < 1e-2 * fabs(depth) && (depth * ((const writer *)self->state)->side > 0 ||
                                               self->mesh->element[f / 6].zone[f % 6] != WH_NO_ZONE);
}

/* At the far end of a periodic mesh, nothing lies beyond. */
static void choose_side(wh_component *self) {
  writer *w = self->state;
  int found = false;
  w->side = 1;
  for (int32_t f = 0; f < 6 * self->mesh->count; f++) found |= is_chosen(self, f);
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_LOR, self->ctx->comm);
  if (!found) w->side = -1;
}

static whorl_status refuse_plane(const wh_component *self) {
  const writer *w = self->state;
  double side[2] = {INFINITY, INFINITY}, depth; /* the least height, and the least depth below */
  for (int32_t f = 0; f < 6 * self->mesh->count; f++) {
    const double height = height_of(self, f, &depth);
    side[height < 0] = fmin(side[height < 0], fabs(height));
  }
  MPI_Allreduce(MPI_IN_PLACE, side, 2, MPI_DOUBLE, MPI_MIN, self->ctx->comm);
  const double height = side[0] <= side[1] ? side[0] : -side[1], *n = w->head.normal, *p = w->point;
  if (isinf(height))
    return WH_CASE_FAULT(self->c,
                         "normal: the plane must run along faces of elements, but none has this normal");
  return WH_CASE_FAULT(
      self->c,
      "point: the plane must run along faces of elements, but none lies at (%g, %g, %g); the nearest plane that does goes through (%.9g, %.9g, %.9g)",
      p[0], p[1], p[2], p[0] + height * n[0], p[1] + height * n[1], p[2] + height * n[2]);
}

static whorl_status list_faces(wh_component *self) {
  writer *w = self->state;
  wh_faces *faces = &w->faces;
  const wh_space *space = wh_flow_space(self->flow);
  const int nq = w->head.nq, nodes = nq * nq * nq;
  *faces = (wh_faces){.space = space, .per_face = (int)wh_points_of_face(&w->head)};
  for (int32_t f = 0; f < 6 * self->mesh->count; f++) faces->count += is_chosen(self, f);
  const size_t points = (size_t)faces->count * faces->per_face;
  faces->face = wh_pool_host(&self->pool, faces->count, sizeof *faces->face, "faces of a plane");
  faces->point = wh_pool_host(&self->pool, points, sizeof *faces->point, "points of a plane");
  int32_t *index = wh_pool_host(&self->pool, points, sizeof *index, "nodes of a plane");
  WH_CHECK(self->pool.status);
  for (int32_t f = 0, n = 0; f < 6 * self->mesh->count; f++) {
    if (!is_chosen(self, f)) continue;
    double xyz[3 * WH_MAX_NODES];
    wh_mesh_nodes(self->mesh, f / 6, nq, xyz);
    faces->face[n / faces->per_face] = (wh_zone_face){f / 6, f % 6};
    for (int p = 0; p < faces->per_face; p++, n++) {
      const int node = wh_face_node(nq, f % 6, p, (int[3]){0});
      index[n] = wh_node_of(&space->numbering, f / 6, node);
      for (int x = 0; x < 3; x++) faces->point[n].position[x] = xyz[x * nodes + node];
    }
  }
  w->pick =
      (wh_pick_args){.on = wh_sweep_over(space, (int32_t)points),
                     .index = wh_pool_upload(&self->pool, index, points, sizeof *index, "nodes of a plane"),
                     .y = wh_pool_device(&self->pool, points, sizeof(double), "values on a plane")};
  w->own = wh_pool_pinned(&self->pool, points, sizeof(double), "values on a plane");
  return self->pool.status;
}

static whorl_status create(wh_component *self) {
  writer *w = self->state;
  w->records = -1;
  w->head.dimension = 3 - self->mesh->is_plane;
  w->head.nq = self->c->flow.order + 1;
  for (int f = 0; f < w->head.fields; f++)
    WH_CHECK(wh_fields_find(self->fields, "fields", w->name[f], w->field + f));
  choose_side(self);
  WH_CHECK(wh_agree(self->ctx, list_faces(self)));
  WH_CHECK(wh_faces_join(&self->pool, &w->faces));
  w->head.faces = w->faces.total;
  if (w->head.faces == 0 && !self->c->on_model) return refuse_plane(self);
  if (self->mesh->is_plane) w->head.normal[2] = 0;
  w->whole = wh_pool_host(&self->pool, (size_t)w->faces.route.received * w->faces.per_face,
                          3 * sizeof(double), "values on a plane");
  return self->pool.status;
}

static whorl_status check_io(const wh_component *self, bool succeeded) {
  if (succeeded) return WHORL_OK;
  return wh_fail(self->ctx, WHORL_ERR_IO, "cannot write %s: %s",
                 wh_folder_path(self->folder, "%s", self->file).text, strerror(errno));
}

static bool write_head(const writer *w) {
  const size_t points = (size_t)w->head.faces * w->faces.per_face;
  for (size_t n = 0; n < 3 * points; n++) w->whole[n] = w->faces.whole[n / 3].position[n % 3];
  return wh_write_at(w->descriptor, &w->head, sizeof w->head, 0) &&
         wh_write_at(w->descriptor, w->name, w->head.fields * sizeof *w->name, sizeof w->head) &&
         wh_write_at(w->descriptor, w->whole, 3 * points * sizeof(double), wh_planes_positions_at(&w->head));
}

/* A resumed run drops the planes that came after its checkpoint. A file that does not fit that is set aside.
 */
static whorl_status start_file(wh_component *self) {
  writer *w = self->state;
  const wh_path path = wh_folder_path(self->folder, "%s", self->file);
  struct stat facts;
  const int64_t length = stat(path.text, &facts) == 0 ? facts.st_size : 0;
  if (w->records < 0 ? length > 0 : length < wh_planes_record_at(&w->head, w->records)) {
    const wh_path aside = wh_folder_path(self->folder, "%s.old", self->file);
    WH_CHECK(check_io(self, length == 0 || rename(path.text, aside.text) == 0));
    wh_warn(self->ctx, "%s %s, so it begins anew; what it held is in %s", path.text,
            w->records < 0 ? "has other settings now" : "is shorter than at the checkpoint", aside.text);
    w->records = 0;
  }
  if (w->records < 0) w->records = 0;
  w->descriptor = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  w->is_open = w->descriptor >= 0;
  return check_io(self, w->is_open &&
                            ftruncate(w->descriptor, wh_planes_record_at(&w->head, w->records)) == 0 &&
                            write_head(w));
}

static whorl_status open_file(wh_component *self) {
  const whorl_status st = self->ctx->rank == 0 ? start_file(self) : WHORL_OK;
  MPI_Bcast(&((writer *)self->state)->records, 1, MPI_INT64_T, 0, self->ctx->comm);
  return st;
}

static bool write_field(const writer *w, int field) {
  const size_t points = (size_t)w->head.faces * w->faces.per_face, bytes = points * w->head.value_bytes;
  for (size_t n = 0; w->head.value_bytes == sizeof(float) && n < points; n++)
    memcpy((char *)w->whole + n * sizeof(float), &(float){(float)w->whole[n]}, sizeof(float));
  return wh_write_at(w->descriptor, w->whole, bytes,
                     wh_planes_record_at(&w->head, w->records) + (int64_t)(sizeof(double) + field * bytes));
}

static whorl_status step(wh_component *self, const whorl_progress *now, wh_due due) {
  writer *w = self->state;
  const bool begun = !wh_member(self->entry, "start_time") ||
                     now->time >= wh_number(self->entry, "start_time") - 1e-6 * now->dt;
  const bool writes = self->ctx->rank == 0;
  if (!(w->records > 0 ? now->time > w->last_time : begun && due.compute)) return WHORL_OK;
  whorl_status st = check_io(self, !writes || wh_write_at(w->descriptor, &now->time, sizeof now->time,
                                                          wh_planes_record_at(&w->head, w->records)));
  for (int f = 0; f < w->head.fields; f++) {
    const double *values;
    WH_CHECK(wh_field_values(w->field[f], &values));
    w->pick.x = values;
    WH_SWEEP(w->faces.space, WHORL_FLOAT64, pick, w->pick);
    if (st == WHORL_OK)
      st = whorl_copy(self->ctx, w->own, w->pick.y, w->pick.on.nodes.count * sizeof *w->own);
    WH_CHECK(wh_faces_collect(&w->faces, w->own, sizeof *w->own, w->whole));
    if (st == WHORL_OK) st = check_io(self, !writes || write_field(w, f));
  }
  w->records++;
  w->last_time = now->time;
  return st;
}

/* A checkpoint must not reach the disk before the planes that it counts. */
static void describe(wh_component *self, wh_archive *archive) {
  writer *w = self->state;
  if (w->is_open) fsync(w->descriptor);
  uint64_t hash =
      wh_hash_keys(WH_FIRST_HASH, self->entry, (const char *[]){"point", "normal", "fields", NULL});
  hash = wh_hash_item(wh_hash_item(hash, w->head.value_bytes), wh_planes_record_at(&w->head, 1));
  wh_archive_enter(archive, "%016llx", (unsigned long long)hash);
  wh_archive_int64(archive, "records", &w->records);
  wh_archive_real(archive, "last_time", &w->last_time);
  wh_archive_leave(archive);
}

static void release(wh_component *self) {
  writer *w = self->state;
  if (w->is_open) close(w->descriptor);
  wh_faces_release(&w->faces);
}

static const wh_key keys[] = {{"point", WH_NUMBER, 3, .required = true, RANGE(-SQUARABLE, SQUARABLE)},
                              {"normal", WH_NUMBER, 3, .preset = "[1, 0, 0]", RANGE(-SQUARABLE, SQUARABLE)},
                              {"fields", WH_TEXT, WH_LIST},
                              {"output_file", WH_TEXT, .preset = "\"inflow" WH_PLANES_ENDING "\""},
                              {"start_time", WH_NUMBER},
                              PRECISION,
                              TABLE_KEYS,
                              {0}};

const wh_component_type wh_inflow_planes_component = {.key = {"inflow_planes", .keys = keys},
                                                      .size = sizeof(writer),
                                                      .read = read_planes,
                                                      .create = create,
                                                      .open = open_file,
                                                      .step = step,
                                                      .archive = describe,
                                                      .destroy = release};
