#include "io/snapshot.h"

#include "archive/file.h"
#include <math.h>
#include <string.h>

enum { FIRST_BYTES = 24 }; /* which tell the format, and are the header of Neko's checkpoints */

whorl_status wh_snapshot_size(wh_snapshot *s, int64_t elements, int64_t nq) {
  whorl_context *ctx = s->pool.ctx;
  if (elements < 1 || elements > INT32_MAX || nq < 2 || nq > WH_MAX_NQ)
    return wh_fail(ctx, WHORL_ERR_INPUT,
                   "the header gives %lld elements of order %lld; the order must be 1 to %d",
                   (long long)elements, (long long)nq - 1, WH_MAX_NQ - 1);
  s->elements = elements;
  s->nq = (int)nq;
  s->first = wh_slice_start(elements, ctx->ranks, ctx->rank);
  s->count = (int32_t)(wh_slice_start(elements, ctx->ranks, ctx->rank + 1) - s->first);
  return WHORL_OK;
}

double *wh_snapshot_array(wh_snapshot *s) {
  return wh_pool_host(&s->pool, s->count, wh_snapshot_nodes(s) * sizeof(double), "field of a start");
}

void wh_snapshot_name(wh_snapshot *s, int field, const char *name) {
  char *kept = name && *name ? wh_pool_host(&s->pool, strlen(name) + 1, 1, "name of a field") : NULL;
  s->name[field] = kept ? memcpy(kept, name, strlen(name) + 1) : NULL;
}

int wh_snapshot_find(const wh_snapshot *s, const char *name) {
  for (int field = 0; field < WH_SNAPSHOT_FIELDS; field++)
    if (s->values[0][field] && s->name[field] && strcmp(s->name[field], name) == 0) return field;
  return -1;
}

void wh_snapshot_raise(wh_snapshot *s) {
  const size_t nodes = wh_snapshot_nodes(s);
  double node[WH_MAX_NQ];
  wh_lobatto_rule(s->nq, node, NULL);
  for (size_t n = 0; n < s->count * nodes; n++) s->xyz[2][n] = (node[n % nodes * s->nq / nodes] + 1) / 2;
}

whorl_status wh_read_reals(wh_records *file, int64_t offset, int bytes, size_t count, double *values) {
  wh_records_seek(file, offset);
  for (size_t left = count; left > 0;) {
    const size_t most = WH_MAX_RECORD / bytes, now = left < most ? left : most;
    file->record_size = (int)now * bytes;
    if (!wh_records_next(file)) break;
    for (size_t i = 0; i < now; i++, left--) {
      *values = wh_records_real(file, bytes);
      if (!isfinite(*values++))
        return wh_fail(file->ctx, WHORL_ERR_INPUT, "the value at byte %lld is not finite",
                       (long long)offset + (long long)(count - left) * bytes);
    }
  }
  return file->status;
}

static size_t stored_nodes(const wh_snapshot *s) { return (size_t)s->nq * s->nq * (s->is_flat ? 1 : s->nq); }

/* Collective. Leaves *values NULL if there is no such item. */
static void read_item(wh_archive *archive, wh_snapshot *s, const char *name, int field, double **values) {
  *values = wh_snapshot_array(s);
  wh_archive_note(archive, wh_agree(s->pool.ctx, s->pool.status));
  const size_t nodes = wh_snapshot_nodes(s), stored = stored_nodes(s);
  if (wh_archive_rows(archive, name, field, s->first, s->count, stored, *values)) {
    for (size_t n = s->is_flat ? s->count * nodes : 0; n-- > 0;)
      (*values)[n] = (*values)[n / nodes * stored + n % stored];
    return;
  }
  wh_pool_drop(&s->pool, *values);
  *values = NULL;
}

/* The file has x, y and z element by element; that of a plane lacks z. */
static void read_nodes(wh_archive *archive, wh_snapshot *s) {
  const size_t nodes = wh_snapshot_nodes(s), stored = stored_nodes(s), axes = 3 - s->is_flat;
  double *all = wh_pool_host(&s->pool, s->count, axes * stored * sizeof *all, "coordinates of a start");
  for (int x = 0; x < 3; x++) s->xyz[x] = wh_snapshot_array(s);
  wh_archive_note(archive, wh_agree(s->pool.ctx, s->pool.status));
  if (wh_archive_rows(archive, "nodes", 0, s->first, s->count, axes * stored, all)) {
    for (size_t row = 0; row < axes * s->count; row++)
      for (size_t n = 0; n < nodes; n += stored)
        memcpy(s->xyz[row % axes] + row / axes * nodes + n, all + row * stored, stored * sizeof *all);
    if (s->is_flat) wh_snapshot_raise(s);
  }
  wh_pool_drop(&s->pool, all);
}

static void read_flow(wh_archive *archive, wh_snapshot *s) {
  int32_t steps = 0;
  double dt[3] = {0};
  wh_archive_real(archive, "time", &s->time);
  wh_archive_real(archive, "inertia", &s->density);
  wh_archive_int32(archive, "levels", &steps);
  wh_archive_reals(archive, "dt", dt, 3);
  s->levels = steps >= 2 ? 3 : 1;
  memcpy(s->dt, dt, sizeof s->dt);
  memcpy((void *)s->name, (const char *[]){"u", "v", "w", "p"}, WH_SNAPSHOT_SCALARS * sizeof *s->name);
  s->is_named = true;
  if (s->has_solids) return;
  read_item(archive, s, "pressure", 0, &s->values[0][WH_SNAPSHOT_PRESSURE]);
  for (int level = 0; level < s->levels; level++) {
    wh_archive_enter(archive, "level%d", level);
    for (int c = 0; c < 3; c++) read_item(archive, s, "velocity", c, &s->values[level][c]);
    wh_archive_leave(archive);
  }
}

/* The field of a model has no levels. */
static void read_scalar(wh_archive *archive, wh_snapshot *s, const char *name, int field) {
  wh_archive_enter(archive, "%s", name);
  if (s->has_solids) wh_archive_enter(archive, "whole");
  for (int level = 0; level < s->levels; level++) {
    wh_archive_enter(archive, "level%d", level);
    read_item(archive, s, "values", 0, &s->values[level][field]);
    wh_archive_leave(archive);
  }
  if (!s->values[0][field]) read_item(archive, s, "values", 0, &s->values[0][field]);
  s->name[field] = name;
  if (s->has_solids) wh_archive_leave(archive);
  wh_archive_leave(archive);
}

static whorl_status read_whorl_checkpoint(const wh_mesh *mesh, const char *const *scalars, wh_snapshot *s) {
  wh_archive *archive;
  const whorl_status st = wh_archive_open(mesh, s->path, &archive);
  if (st == WHORL_OK) {
    int64_t elements = 0;
    int32_t order = 0;
    wh_archive_enter(archive, "whole_mesh");
    s->has_solids = mesh->has_solids && wh_archive_width(archive, "nodes") > 0;
    wh_archive_leave(archive);
    wh_archive_enter(archive, s->has_solids ? "whole_mesh" : "mesh");
    wh_archive_int64(archive, "elements", &elements);
    wh_archive_int32(archive, "order", &order);
    wh_archive_note(archive, wh_snapshot_size(s, elements, order + 1LL));
    s->is_flat = wh_archive_width(archive, "z") > 0;
    wh_archive_flag(archive, "is_slab", &s->is_slab);
    wh_archive_flag(archive, "is_axisymmetric", &s->is_axisymmetric);
    read_nodes(archive, s);
    wh_archive_leave(archive);
    wh_archive_enter(archive, "flow");
    read_flow(archive, s);
    wh_archive_enter(archive, "fields");
    s->scalars = wh_archive_count_groups(archive, "level0");
    for (int n = 0; scalars[n]; n++) read_scalar(archive, s, scalars[n], WH_SNAPSHOT_SCALARS + n);
  }
  WH_CHECK(wh_archive_close(archive));
  return st;
}

/* VTKHDF begins as a checkpoint does. */
static wh_snapshot_format format_of(const wh_records *file) {
  return memcmp(file->record, "\x89HDF", 4) == 0 ? WH_WHORL_CHECKPOINT
         : memcmp(file->record, "#std", 4) == 0  ? WH_NEK_FIELDS
                                                 : WH_NEKO_CHECKPOINT;
}

static whorl_status glance_at(wh_records *file, const char *path, wh_glance *glance) {
  if (file->size < FIRST_BYTES)
    return wh_fail(file->ctx, WHORL_ERR_INPUT, "the file is cut off in its header");
  file->what = "header";
  file->record_size = FIRST_BYTES;
  if (!wh_records_next(file)) return file->status;
  switch (format_of(file)) {
  case WH_NEK_FIELDS: return wh_glance_at_nek_fields(file->ctx, path, glance);
  case WH_NEKO_CHECKPOINT: return wh_glance_at_neko_checkpoint(file, glance);
  default: return wh_glance_at_hdf5(file->ctx, path, glance);
  }
}

whorl_status wh_snapshot_glance(whorl_context *ctx, const char *path, wh_glance *glance) {
  wh_records file;
  whorl_status st = wh_records_open_alone(ctx, path, &file);
  if (st == WHORL_OK) st = glance_at(&file, path, glance);
  wh_records_close(&file);
  return st == WHORL_OK ? st : wh_fail(ctx, st, "%s: %s", path, whorl_last_error(ctx));
}

/* Collective. The archive tells better what is wrong with a file that is neither. */
static bool is_vtkhdf(whorl_context *ctx, const char *path) {
  wh_glance glance = {0};
  if (ctx->rank == 0) wh_glance_at_hdf5(ctx, path, &glance);
  int found = glance.format == WH_VTKHDF_FIELDS;
  MPI_Bcast(&found, 1, MPI_INT, 0, ctx->comm);
  return found;
}

static whorl_status read_foreign(wh_records *file, const char *const *scalars, wh_snapshot *s) {
  WH_CHECK(wh_records_header(file, FIRST_BYTES, "header"));
  s->format = format_of(file);
  if (s->format == WH_WHORL_CHECKPOINT) {
    if (!is_vtkhdf(file->ctx, s->path)) return WHORL_OK;
    s->format = WH_VTKHDF_FIELDS;
    return wh_agree(file->ctx, wh_read_vtkhdf(s, scalars));
  }
  return wh_agree(file->ctx,
                  s->format == WH_NEK_FIELDS ? wh_read_nek_fields(s) : wh_read_neko_checkpoint(file, s));
}

whorl_status wh_snapshot_read(const wh_mesh *mesh, const char *path, const char *const *scalars,
                              wh_snapshot *snapshot) {
  *snapshot = (wh_snapshot){.pool = {.ctx = mesh->ctx}, .path = path, .lacked_axis = 2, .levels = 1};
  for (int32_t e = 0; e < mesh->count; e++)
    if (mesh->element[e].file_id >= snapshot->last_id) snapshot->last_id = mesh->element[e].file_id + 1;
  MPI_Allreduce(MPI_IN_PLACE, &snapshot->last_id, 1, MPI_INT64_T, MPI_MAX, mesh->ctx->comm);
  wh_records file;
  whorl_status st = wh_records_open(mesh->ctx, path, &file);
  if (st == WHORL_OK) st = read_foreign(&file, scalars, snapshot);
  wh_records_close(&file);
  if (st != WHORL_OK) return wh_fail(mesh->ctx, st, "%s: %s", path, whorl_last_error(mesh->ctx));
  return snapshot->format == WH_WHORL_CHECKPOINT ? read_whorl_checkpoint(mesh, scalars, snapshot) : WHORL_OK;
}

static whorl_status copy_nodes(wh_snapshot *s, const wh_snapshot *other) {
  whorl_context *ctx = s->pool.ctx;
  if (other->elements != s->elements)
    return wh_fail(ctx, WHORL_ERR_INPUT, "%s has %lld elements, but %s has %lld", s->path,
                   (long long)s->elements, other->path, (long long)other->elements);
  if (other->nq != s->nq || !other->xyz[0])
    return wh_fail(ctx, WHORL_ERR_INPUT, "%s holds no coordinates of order %d", other->path, s->nq - 1);
  s->is_single = other->is_single;
  const size_t bytes = other->count * wh_snapshot_nodes(other) * sizeof(double);
  for (int x = 0; x < 3 && (s->xyz[x] = wh_snapshot_array(s)); x++) memcpy(s->xyz[x], other->xyz[x], bytes);
  return wh_agree(ctx, s->pool.status);
}

whorl_status wh_snapshot_borrow_nodes(wh_snapshot *s, const wh_mesh *mesh, const char *path) {
  wh_snapshot other;
  whorl_status st = wh_snapshot_read(mesh, path, (const char *[]){NULL}, &other);
  if (st == WHORL_OK) st = copy_nodes(s, &other);
  wh_pool_free(&other.pool);
  return st;
}

/* Collective. Brings values from this rank's elements of the mesh to its run. */
static whorl_status return_to_run(wh_snapshot *s, const wh_slices *slices, double **values) {
  double *mine = *values;
  *values = wh_snapshot_array(s);
  WH_CHECK(wh_agree(s->pool.ctx, s->pool.status));
  WH_CHECK(wh_slices_gather(slices, wh_snapshot_nodes(s), mine, *values));
  wh_pool_drop(&s->pool, mine);
  return WHORL_OK;
}

whorl_status wh_snapshot_take_nodes(wh_snapshot *s, const wh_mesh *mesh) {
  const size_t nodes = wh_snapshot_nodes(s);
  const bool moves = s->by_file_id;
  if (moves) WH_CHECK(wh_snapshot_by_element(s, mesh, s->nq));
  WH_CHECK(wh_snapshot_size(s, mesh->entities[3], s->nq));
  s->by_file_id = s->is_shuffled = s->is_single = false;
  wh_slices slices;
  whorl_status st;
  WH_TRY(wh_slices_plan(mesh, &slices));
  for (int level = 0; moves && level < s->levels; level++)
    for (int field = 0; field < WH_SNAPSHOT_FIELDS; field++)
      if (s->values[level][field]) WH_TRY(return_to_run(s, &slices, &s->values[level][field]));
  double *mine = wh_pool_host(&slices.pool, mesh->count, nodes * sizeof *mine, "coordinates of a start");
  for (int x = 0; x < 3; x++) {
    s->xyz[x] = wh_snapshot_array(s);
    WH_TRY(wh_agree(mesh->ctx, mine ? s->pool.status : slices.pool.status));
#pragma omp parallel for
    for (int32_t e = 0; e < mesh->count; e++) {
      double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ];
      wh_mesh_nodes(mesh, e, s->nq, xyz);
      memcpy(mine + e * nodes, xyz + x * nodes, nodes * sizeof *mine);
    }
    WH_TRY(wh_slices_gather(&slices, nodes, mine, s->xyz[x]));
  }
done:
  wh_slices_free(&slices);
  return st;
}
