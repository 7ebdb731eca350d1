/* The kinds of item, and their names. */
#include "archive/dataset.h"

#include "sem/assemble.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool wh_archive_loads(const wh_archive *archive) { return archive->loads; }

void wh_archive_note(wh_archive *archive, whorl_status status) {
  if (archive->status == WHORL_OK) archive->status = status;
}

/* Collective. Notes a status of this rank alone, and returns whether the archive is still good. */
static bool agree(wh_archive *archive, whorl_status status) {
  wh_archive_note(archive, wh_agree(archive->pool.ctx, status));
  return archive->status == WHORL_OK;
}

/* What HDF5 would take for part of a path is written as in a URL, and an empty name as a lone %. */
void wh_archive_enter(wh_archive *archive, const char *format, ...) {
  char name[NAME_MAX + 1];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(name, sizeof name, format, arguments);
  va_end(arguments);
  size_t end = strlen(archive->group);
  if (end + 3 * sizeof name >= sizeof archive->group) {
    wh_archive_note(archive, wh_fail(archive->pool.ctx, WHORL_ERR_UNSUPPORTED, "%s: groups nest too deeply",
                                     archive->path));
    return;
  }
  end += sprintf(archive->group + end, *name ? "/" : "/%%");
  for (const char *c = name; *c; c++)
    end += sprintf(archive->group + end, strchr("/%.", *c) ? "%%%02X" : "%c", *c);
}

void wh_archive_leave(wh_archive *archive) {
  char *slash = strrchr(archive->group, '/');
  if (slash) *slash = '\0';
}

static bool list(wh_archive *archive, const char *name, hid_t stored_type, void *values, size_t count) {
  wh_dataset dataset = {
      .is_list = true, .is_real = stored_type == H5T_IEEE_F64LE, .fields = 1, .rows = count, .width = 1};
  if (!wh_dataset_begin(archive, name, stored_type, &dataset)) return false;
  const bool moves = archive->loads || archive->pool.ctx->rank == 0;
  wh_archive_check(archive, wh_dataset_move(archive, &dataset, 0, 0, moves ? count : 0, values));
  return wh_dataset_end(archive, &dataset);
}

bool wh_archive_reals(wh_archive *archive, const char *name, double *values, size_t count) {
  return list(archive, name, H5T_IEEE_F64LE, values, count);
}

bool wh_archive_real(wh_archive *archive, const char *name, double *value) {
  return wh_archive_reals(archive, name, value, 1);
}

bool wh_archive_int64(wh_archive *archive, const char *name, int64_t *value) {
  return list(archive, name, H5T_STD_I64LE, value, 1);
}

bool wh_archive_int32(wh_archive *archive, const char *name, int32_t *value) {
  int64_t wide = *value;
  const bool found = wh_archive_int64(archive, name, &wide);
  *value = (int32_t)wide;
  return found;
}

bool wh_archive_flag(wh_archive *archive, const char *name, bool *value) {
  int64_t wide = *value;
  const bool found = wh_archive_int64(archive, name, &wide);
  *value = wide != 0;
  return found;
}

bool wh_archive_json(wh_archive *archive, const char *name, json_object **value) {
  wh_pool pool = {.ctx = archive->pool.ctx};
  const char *saved = json_object_to_json_string_ext(*value, JSON_C_TO_STRING_NOSLASHESCAPE);
  uint64_t length = strlen(saved);
  if (archive->loads) {
    wh_dataset dataset;
    if (!wh_dataset_find(archive, name, &dataset)) return false;
    length = dataset.rows;
    H5Dclose(dataset.id);
  }
  MPI_Bcast(&length, 1, MPI_UINT64_T, 0, pool.ctx->comm);
  int64_t *bytes = wh_pool_host(&pool, length, sizeof *bytes, "text of a checkpoint");
  char *text = wh_pool_host(&pool, length + 1, 1, "text of a checkpoint");
  for (size_t i = 0; text && i < length && saved[i]; i++) bytes[i] = (unsigned char)saved[i];
  const bool found = agree(archive, pool.status) && list(archive, name, H5T_STD_U8LE, bytes, length);
  if (found && archive->loads && text) {
    for (size_t i = 0; i < length; i++) text[i] = (char)bytes[i];
    json_object_put(*value);
    *value = json_tokener_parse(text);
  }
  wh_pool_free(&pool);
  return found;
}

/* An item with a row for each element. It is a vector of the space, or without one a plain field. */
typedef struct {
  const wh_mesh *mesh;
  const wh_slices *slices;
  const wh_space *space;
  void *values;
  bool is_weak;
  wh_dataset dataset;
  double *mine, *run; /* one field, on the host */
} table;

static size_t bytes_of_field(const table *t) { return t->mesh->count * t->dataset.width * sizeof(double); }

static size_t nodes_of(const wh_space *space) {
  const size_t nq = space->reference.nq;
  return nq * nq * nq;
}

/* From nq^3 values an element to the file's rows, in place. */
static void pack_rows(const table *t) {
  const size_t nodes = nodes_of(t->space), width = t->dataset.width;
  for (size_t e = 1; e < (size_t)t->space->mesh->count && width < nodes; e++)
    memmove(t->mine + e * width, t->mine + e * nodes, width * sizeof *t->mine);
}

/* Of a slab's depth, for the nodes of layer k. The first and the last layer are one. */
static double share_of_layer(const wh_reference *reference, int k) {
  return reference->weight[k] / (k % (reference->nq - 1) == 0 ? 1 : 2);
}

/* Gives each layer of a slab's elements their mean, or their sum. */
static void merge_layers(const table *t) {
  const int nq = t->space->reference.nq, layer = nq * nq;
  for (size_t n = 0; n < (size_t)t->space->mesh->count * layer; n++) {
    double *column = t->mine + n / layer * layer * nq + n % layer, sum = 0;
    for (int k = 0; k < nq - 1; k++)
      sum += (t->is_weak ? 1 : share_of_layer(&t->space->reference, k)) * column[k * layer];
    for (int k = 0; k < nq; k++) column[k * layer] = sum;
  }
}

/* The reverse of pack_rows. */
static void unpack_rows(const table *t) {
  const wh_space *space = t->space;
  const size_t nodes = nodes_of(space), width = t->dataset.width;
  const bool splits = t->is_weak && !space->mesh->is_plane;
  if (width == nodes && space->mesh->is_plane) merge_layers(t);
  for (size_t n = width < nodes ? space->mesh->count * nodes : 0; n-- > 0;) {
    t->mine[n] = t->mine[n / nodes * width + n % width];
    if (splits) t->mine[n] *= share_of_layer(&space->reference, (int)(n % nodes / width));
  }
}

static void save_field(wh_archive *archive, table *t, int field) {
  const wh_slices *slices = t->slices;
  /* Adding a negative zero changes no value, nor the sign of a zero. */
  const whorl_status st =
      t->space && t->dataset.fields == 3 ? wh_read_component(t->space, t->values, field, t->mine)
      : t->space ? wh_read_elementwise(t->space, wh_field_of(t->space, t->values, field), -0.0, t->mine)
                 : whorl_copy(archive->pool.ctx, t->mine, t->values, bytes_of_field(t));
  if (t->space) pack_rows(t);
  if (agree(archive, st) && agree(archive, wh_slices_gather(slices, t->dataset.width, t->mine, t->run)))
    wh_archive_check(archive,
                     wh_dataset_move(archive, &t->dataset, field, slices->first, slices->count, t->run));
}

static void load_field(wh_archive *archive, table *t, int field) {
  const wh_slices *slices = t->slices;
  if (!wh_archive_check(archive,
                        wh_dataset_move(archive, &t->dataset, field, slices->first, slices->count, t->run)) ||
      !agree(archive, wh_slices_scatter(slices, t->dataset.width, t->run, t->mine)))
    return;
  if (t->space) unpack_rows(t);
  agree(archive, t->space ? wh_write_elementwise(t->space, t->mine, wh_field_of(t->space, t->values, field))
                          : whorl_copy(archive->pool.ctx, t->values, t->mine, bytes_of_field(t)));
}

static const wh_slices *slices_of(wh_archive *archive, const wh_mesh *mesh) {
  if (mesh == archive->mesh) return &archive->slices;
  if (mesh != archive->other && archive->status == WHORL_OK) {
    wh_slices_free(&archive->of_other);
    wh_archive_note(archive, wh_slices_plan(mesh, &archive->of_other));
    archive->other = mesh;
  }
  return &archive->of_other;
}

static bool move_table(wh_archive *archive, const char *name, table t, int fields, size_t width) {
  const wh_mesh *mesh = t.mesh;
  t.slices = slices_of(archive, mesh);
  t.dataset = (wh_dataset){.is_real = true, .fields = fields, .rows = mesh->entities[3], .width = width};
  if (!wh_dataset_begin(archive, name, H5T_NATIVE_DOUBLE, &t.dataset)) return false;
  wh_pool pool = {.ctx = mesh->ctx};
  t.mine = wh_pool_host(&pool, mesh->count, (t.space ? nodes_of(t.space) : width) * sizeof(double),
                        "field of a checkpoint");
  t.run = wh_pool_host(&pool, t.slices->count, width * sizeof(double), "run of a checkpoint");
  agree(archive, pool.status);
  for (int field = 0; field < fields && archive->status == WHORL_OK; field++)
    (archive->loads ? load_field : save_field)(archive, &t, field);
  wh_pool_free(&pool);
  return wh_dataset_end(archive, &t.dataset);
}

size_t wh_archive_width(wh_archive *archive, const char *name) {
  wh_dataset dataset;
  if (!wh_dataset_find(archive, name, &dataset)) return 0;
  H5Dclose(dataset.id);
  return dataset.width;
}

static bool move_vector(wh_archive *archive, const char *name, table t, int fields) {
  const size_t nq = t.space->reference.nq;
  t.mesh = t.space->mesh;
  const bool is_plane = archive->loads && archive->mesh->dimension == 2
                            ? wh_archive_width(archive, name) == nq * nq
                            : archive->mesh->is_plane;
  return move_table(archive, name, t, fields, nq * nq * (is_plane ? 1 : nq));
}

bool wh_archive_vector(wh_archive *archive, const char *name, const wh_space *space, int fields,
                       wh_real *vector) {
  return move_vector(archive, name, (table){.space = space, .values = vector}, fields);
}

bool wh_archive_weak_vector(wh_archive *archive, const char *name, const wh_space *space, int fields,
                            wh_real *vector) {
  return move_vector(archive, name, (table){.space = space, .values = vector, .is_weak = true}, fields);
}

bool wh_archive_elementwise(wh_archive *archive, const char *name, size_t per_element, double *values) {
  return wh_archive_elementwise_on(archive, archive->mesh, name, per_element, values);
}

bool wh_archive_elementwise_on(wh_archive *archive, const wh_mesh *mesh, const char *name, size_t per_element,
                               double *values) {
  return move_table(archive, name, (table){.mesh = mesh, .values = values}, 1, per_element);
}

bool wh_archive_column(wh_archive *archive, const char *name, int64_t total, int64_t first, int32_t count,
                       double *values) {
  wh_dataset dataset = {.is_real = true, .fields = 1, .rows = total, .width = 1};
  if (!wh_dataset_begin(archive, name, H5T_NATIVE_DOUBLE, &dataset)) return false;
  wh_archive_check(archive, wh_dataset_move(archive, &dataset, 0, first, count, values));
  return wh_dataset_end(archive, &dataset);
}

bool wh_archive_rows(wh_archive *archive, const char *name, int field, int64_t first, int32_t count,
                     size_t width, double *values) {
  wh_dataset dataset;
  if (!wh_dataset_find(archive, name, &dataset)) return false;
  wh_archive_check(archive, dataset.is_real && dataset.width == width &&
                                wh_dataset_move(archive, &dataset, field, first, count, values));
  return wh_dataset_end(archive, &dataset);
}
