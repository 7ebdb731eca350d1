/* An inlet that takes its values from the planes of an earlier run. Each rank reads the faces that it needs.
 */
#include "archive/planes.h"
#include "base/route.h"
#include "config/tables.h"
#include "equation/inlet.h"
#include "mesh/parts.h"
#include "physics/conditions/planes.sweeps.h"
#include "sem/taps.h"

typedef struct {
  const char *field; /* that a scalar takes, if not its own */
  double offset[3];
  double start, shift; /* of the run; and from its time to the file's, or NaN until that is open */
  /* Once it is open. */
  wh_planes file;
  int32_t components, index[3];
  double *time;
  /* At work. */
  int32_t first_face, faces;
  int64_t kept[WH_KEPT_PLANES]; /* record n has the place n % WH_KEPT_PLANES */
  double *host, *planes;
  wh_planes_args args;
} replay;

static whorl_status read_replay(const wh_entry *entry, wh_condition *condition) {
  json_object *json = entry->json;
  replay *r = condition->own;
  condition->file = wh_reader_input_path(entry->reader, wh_text(json, "file_name"));
  r->field = wh_text(json, "field");
  wh_triple(json, "offset", r->offset);
  r->start = wh_number(wh_member(entry->reader->checked->root, "time"), "start_time");
  r->shift = wh_member(json, "time_shift") ? wh_number(json, "time_shift") : NAN;
  return wh_read_inlet(entry, condition);
}

/* Makes the ranks agree on a fault of the file, and names the key. */
static whorl_status blame_file(const wh_site *site, whorl_status status) {
  whorl_context *ctx = site->mesh->ctx;
  return wh_agree(
      ctx, status == WHORL_ERR_INPUT ? WH_SITE_FAULT(site, ".file_name: %s", whorl_last_error(ctx)) : status);
}

static whorl_status open_file(wh_pool *pool, const wh_site *site, replay *r) {
  static const char *const velocity[] = {"u", "v", "w"};
  whorl_context *ctx = pool->ctx;
  whorl_status st = wh_planes_open(ctx, site->condition->file, &r->file);
  r->components = site->field ? 1 : 3;
  for (int c = 0; c < r->components && st == WHORL_OK; c++)
    st = wh_planes_find_field(&r->file,
                              !site->field ? velocity[c]
                              : r->field   ? r->field
                                           : site->field,
                              r->index + c);
  WH_CHECK(blame_file(site, st));
  MPI_Allreduce(MPI_IN_PLACE, &r->file.records, 1, MPI_INT64_T, MPI_MIN, ctx->comm); /* it may be growing */
  r->file.records = r->file.records < INT32_MAX ? r->file.records : INT32_MAX;
  r->time = wh_pool_host(pool, r->file.records, sizeof *r->time, "times of planes");
  WH_CHECK(
      blame_file(site, r->time && ctx->rank == 0 ? wh_planes_read_times(&r->file, r->time) : pool->status));
  MPI_Bcast(r->time, (int)r->file.records, MPI_DOUBLE, 0, ctx->comm);
  if (isnan(r->shift)) r->shift = r->time[0] - r->start;
  return WHORL_OK;
}

static whorl_status require_time(const wh_site *site, const replay *r, double time) {
  const double first = r->time[0], last = r->time[r->file.records - 1];
  const double slack =
      1e-6 * (last - first) / (double)r->file.records + 4 * DBL_EPSILON * fmax(fabs(last), fabs(time));
  if (isnan(time) || (time + r->shift >= first - slack && time + r->shift <= last + slack)) return WHORL_OK;
  return WH_SITE_FAULT(
      site, ".file_name: %s has planes for the times %.10g to %.10g of this run, but not for %.10g; %s",
      r->file.path, first - r->shift, last - r->shift, time,
      time + r->shift < first ? "raise time_shift" : "end the run sooner, or extend the one that wrote them");
}

/* Moves a point along the normal, to the plane through the origin. A 2D file knows nothing of z. */
static void flatten(const wh_planes_head *head, double at[3]) {
  const double height = wh_dot(at, head->normal);
  for (int x = 0; x < 3; x++) at[x] = x < head->dimension ? at[x] - height * head->normal[x] : 0;
}

/* Makes an element of each face, which is then its middle layer. */
static void thicken(const wh_planes_head *head, double (*point)[3], double *const xyz[3], size_t first) {
  const int nq = head->nq, count = (int)wh_points_of_face(head);
  double node[WH_MAX_NQ];
  wh_lobatto_rule(nq, node, NULL);
  for (int p = 0; p < count; p++) flatten(head, point[p]);
  const double half = wh_distance(point[0], point[count - 1]) / 2;
  for (int n = 0; n < nq * nq * nq; n++)
    for (int x = 0; x < 3; x++)
      xyz[x][first + n] = point[n % count][x] + half * node[n / nq / nq] * head->normal[x] +
                          (x == head->dimension ? half * node[n / nq % nq] : 0);
}

/* Finds the points of the site on the file's faces, which take the place of elements. */
static whorl_status find_on_faces(wh_pool *pool, const wh_site *site, const replay *r,
                                  whorl_location **found) {
  const wh_planes_head *head = &r->file.head;
  whorl_context *ctx = pool->ctx;
  const int32_t faces = (int32_t)wh_slice_length(head->faces, ctx->ranks, ctx->rank);
  const size_t each = wh_points_of_face(head), nodes = (size_t)head->nq * head->nq * head->nq;
  double(*point)[3] = wh_pool_host(pool, faces * each, sizeof *point, "points of planes");
  double(*wanted)[3] = wh_pool_host(pool, site->count, sizeof *wanted, "points of an inlet"), *xyz[3];
  for (int x = 0; x < 3; x++) xyz[x] = wh_pool_host(pool, faces * nodes, sizeof(double), "coordinates");
  *found = wh_pool_host(pool, site->count, sizeof **found, "locations");
  WH_CHECK(wh_agree(ctx, pool->status));
  WH_CHECK(blame_file(
      site, wh_planes_read_positions(&r->file, (int32_t)wh_slice_start(head->faces, ctx->ranks, ctx->rank),
                                     faces, (double *)point)));
  for (int32_t f = 0; f < faces; f++) thicken(head, point + f * each, xyz, f * nodes);
  for (int32_t n = 0; n < site->count; n++) {
    for (int x = 0; x < 3; x++) wanted[n][x] = site->position[n][x] + r->offset[x];
    flatten(head, wanted[n]);
  }
  const whorl_locator_mesh elements = {sizeof elements, faces, head->nq - 1, xyz[0], xyz[1], xyz[2], 0};
  WH_CHECK(wh_find_in_elements(ctx, &elements, site->count, (const double *)wanted, *found));
  for (whorl_location *at = *found; at - *found < site->count; at++)
    at->element = at->rank < 0 ? 0 : at->element + (int32_t)wh_slice_start(head->faces, ctx->ranks, at->rank);
  return WHORL_OK;
}

static whorl_status check_file(wh_pool *pool, const wh_site *site, replay *r, double start, double end) {
  const wh_zone_text zone = wh_describe_zones(&site->mesh->zone[site->zone], 1);
  WH_CHECK(open_file(pool, site, r));
  const double *normal = r->file.head.normal;
  if (r->file.head.dimension == 3 && site->mesh->is_plane)
    return WH_SITE_FAULT(
        site,
        ".file_name: %s is of a 3D flow, but this one is 2D; set case.mesh.dimension to 3, or extrude the mesh",
        r->file.path);
  if (fabs(wh_dot(normal, site->normal)) < 0.5)
    return WH_SITE_FAULT(
        site, ".file_name: the planes of %s have the normal (%g, %g, %g), but zone %s faces another way",
        r->file.path, normal[0], normal[1], normal[2], zone.text);
  WH_CHECK(require_time(site, r, start));
  WH_CHECK(require_time(site, r, end));
  uint8_t *is_outside = wh_pool_host(pool, site->count, 1, "locations");
  whorl_location *found;
  double at[3];
  WH_CHECK(find_on_faces(pool, site, r, &found));
  for (int32_t n = 0; n < site->count; n++)
    is_outside[n] = !wh_is_within(found + n, WH_INLET_REACH * site->width);
  if (!wh_site_first_fault(site, is_outside, at)) return WHORL_OK;
  return WH_SITE_FAULT(
      site,
      ".file_name: the planes of %s do not cover the point (%g, %g, %g) of zone %s; offset may shift them",
      r->file.path, at[0], at[1], at[2], zone.text);
}

static whorl_status check(const wh_site *site, double start, double end) {
  replay r = *(const replay *)site->condition->own;
  wh_pool pool = {.ctx = site->mesh->ctx};
  const whorl_status st = check_file(&pool, site, &r, start, end);
  wh_planes_close(&r.file);
  wh_pool_free(&pool);
  return st;
}

static whorl_status describe_nodes(wh_pool *work, wh_inlet *self, const whorl_location *found) {
  replay *r = self->own;
  wh_pool *pool = self->system->pool;
  const int nq = r->file.head.nq, rows = (int)wh_points_of_face(&r->file.head) / nq;
  const size_t count = self->site.count;
  int32_t *face = wh_pool_host(work, count, sizeof *face, "faces of nodes"), last = -1;
  double *weight = wh_pool_host(work, count, 2 * sizeof *weight * nq, "weights of nodes"), node[WH_MAX_NQ];
  WH_CHECK(work->status);
  wh_lobatto_rule(nq, node, NULL);
  for (size_t n = 0; n < count; n++) {
    if (n == 0 || found[n].element < r->first_face) r->first_face = found[n].element;
    if (found[n].element > last) last = found[n].element;
  }
  r->faces = last + 1 - r->first_face;
  for (size_t n = 0; n < count; n++) {
    double line[2 * WH_MAX_NQ];
    wh_interpolation_matrix(2, found[n].r, nq, node, line);
    if (rows == 1) line[nq] = 1;
    for (int m = 0; m < 2 * nq; m++) weight[m * count + n] = line[m];
    face[n] = found[n].element - r->first_face;
  }
  const size_t each = (size_t)r->faces * rows * nq, all = each * r->components;
  r->host = wh_pool_pinned(pool, all, sizeof(double), "a stored plane");
  r->planes = wh_pool_device(pool, all, WH_KEPT_PLANES * sizeof(double), "stored planes");
  r->args = (wh_planes_args){
      .on = wh_sweep_over(self->system->space, r->components * self->site.count),
      .count = self->site.count,
      .nq = nq,
      .rows = rows,
      .face = wh_pool_upload(pool, face, count, sizeof *face, "faces of nodes"),
      .weight = wh_pool_upload(pool, weight, count, 2 * sizeof *weight * nq, "weights of nodes"),
      .planes = r->planes,
      .per_component = each,
      .per_plane = all,
      .values = self->supplied};
  return pool->status;
}

static whorl_status create(wh_inlet *self) {
  replay *r = self->own;
  wh_pool work = {.ctx = self->system->pool->ctx};
  whorl_location *found;
  whorl_status st;
  for (int n = 0; n < WH_KEPT_PLANES; n++) r->kept[n] = -1;
  WH_TRY(open_file(self->system->pool, &self->site, r));
  WH_TRY(find_on_faces(&work, &self->site, r, &found));
  st = wh_agree(work.ctx, describe_nodes(&work, self, found));
done:
  wh_pool_free(&work);
  return st;
}

static whorl_status load(replay *r, int64_t record) {
  const wh_planes_args *a = &r->args;
  if (r->faces == 0) return WHORL_OK;
  for (int c = 0; c < r->components; c++)
    WH_CHECK(wh_planes_read_values(&r->file, record, r->index[c], r->first_face, r->faces,
                                   r->host + c * a->per_component));
  return whorl_copy(r->file.ctx, r->planes + record % WH_KEPT_PLANES * a->per_plane, r->host,
                    a->per_plane * sizeof *r->host);
}

/* Of the `count` records round a time. */
static int64_t first_record(const replay *r, int count, double time) {
  int64_t low = 0, high = r->file.records - 1;
  while (high - low > 1) *(r->time[(low + high) / 2] <= time ? &low : &high) = (low + high) / 2;
  return low < 1 ? 0 : low - 1 + count > r->file.records ? r->file.records - count : low - 1;
}

static whorl_status supply(wh_inlet *self, const wh_real *earlier, double time) {
  replay *r = self->own;
  (void)earlier;
  WH_CHECK(require_time(&self->site, r, time));
  time += r->shift;
  const int count = r->file.records < WH_KEPT_PLANES ? (int)r->file.records : WH_KEPT_PLANES;
  const int64_t first = first_record(r, count, time);
  double weight[WH_KEPT_PLANES];
  wh_interpolation_matrix(1, &time, count, r->time + first, weight);
  wh_planes_args args = r->args;
  for (int64_t record = first; record < first + count; record++) {
    const int64_t place = record % WH_KEPT_PLANES;
    if (r->kept[place] != record) WH_CHECK(blame_file(&self->site, load(r, record)));
    r->kept[place] = record;
    args.in_time[place] = weight[record - first];
  }
  WH_SWEEP(self->system->space, WHORL_FLOAT64, stored_planes, args);
  return WHORL_OK;
}

static void release(wh_inlet *self) { wh_planes_close(&((replay *)self->own)->file); }

static const wh_supplier supplier = {check, create, supply, release};

/* clang-format off */
#define FILE_KEYS \
    {"file_name", WH_TEXT, .required = true}, {"time_shift", WH_NUMBER}, \
    {"offset", WH_NUMBER, 3, .preset = "[0, 0, 0]", RANGE(-SQUARABLE, SQUARABLE)}
/* clang-format on */

const wh_condition_type wh_inflow_planes_condition = {
    .key = {"inflow_planes", .keys = KEYS(FILE_KEYS, {"bulk_velocity", WH_FORMULA})},
    WH_INLET_TYPE(replay, read_replay, supplier)};

const wh_condition_type wh_scalar_planes_condition = {
    .key = {"inflow_planes", .keys = KEYS(FILE_KEYS, {"field", WH_TEXT}, {"bulk_value", WH_FORMULA})},
    WH_INLET_TYPE(replay, read_replay, supplier)};
