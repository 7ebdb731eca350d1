/* The file: a header of 132 characters, a float that shows the byte order, and then sections, each with an
 * entry for every element: ids, coordinates, velocity, pressure, and the least and greatest value of each
 * component as floats.
 *
 * Each rank writes one run of elements. They reach it in rounds of bounded size, each as a record that holds
 * the element's entries of all sections. */
#include "io/fld.h"

#include "base/c_locale.h"
#include "base/route.h"
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
  HEADER_TEXT = 132,
  HEADER_BYTES = HEADER_TEXT + sizeof(float),
  ROUND_BYTES = 1 << 25,
  MAX_SECTIONS = 7
};
#define UNFINISHED ".part"

typedef struct {
  const wh_mesh *mesh;
  const wh_fld *fields;
  const char *path;
  MPI_File file;
  wh_pool pool;
  int64_t total;  /* elements in the mesh */
  int64_t window; /* elements that a rank writes in a round */
  int sections;
  size_t start[MAX_SECTIONS + 1]; /* of each section's entry in a record; the last is the record's size */
  size_t first_range;             /* where the least and greatest values begin */
} writer;

static void lay_out(writer *w) {
  const wh_fld *f = w->fields;
  const size_t real_bytes = (size_t)f->nq * f->nq * f->nq * (f->is_double ? sizeof(double) : sizeof(float));
  const int components[] = {3 * f->has_coordinates, 3 * f->has_velocity, f->has_pressure};
  size_t size = w->start[++w->sections] = sizeof(int32_t);
  for (int ranges = 0; ranges < 2; ranges++) {
    w->first_range = size;
    for (int block = 0; block < 3; block++) {
      size += components[block] * (ranges ? 2 * sizeof(float) : real_bytes);
      if (components[block]) w->start[++w->sections] = size;
    }
  }
  w->window = (int64_t)(ROUND_BYTES / size);
}

/* Appends one component of an element at *values, and its range at *range. */
static void pack_component(const wh_fld *f, const double *source, char **values, char **range) {
  const int count = f->nq * f->nq * f->nq;
  float single[WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ], bounds[2] = {INFINITY, -INFINITY};
  for (int i = 0; i < count; i++) {
    single[i] = (float)source[i];
    if (single[i] < bounds[0]) bounds[0] = single[i];
    if (single[i] > bounds[1]) bounds[1] = single[i];
  }
  const size_t bytes = count * (f->is_double ? sizeof(double) : sizeof(float));
  memcpy(*values, f->is_double ? (const void *)source : single, bytes);
  memcpy(*range, bounds, sizeof bounds);
  *values += bytes;
  *range += sizeof bounds;
}

static void pack_element(const writer *w, int32_t element, char *record) {
  const wh_fld *f = w->fields;
  const size_t count = (size_t)f->nq * f->nq * f->nq;
  const int32_t id = (int32_t)w->mesh->element[element].id + 1;
  memcpy(record, &id, sizeof id);
  char *values = record + sizeof id, *range = record + w->first_range;
  if (f->has_coordinates) {
    double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ];
    wh_mesh_nodes(w->mesh, element, f->nq, xyz);
    for (int i = 0; i < 3; i++) pack_component(f, xyz + i * count, &values, &range);
  }
  for (int i = 0; i < 3 * f->has_velocity; i++)
    pack_component(f, f->velocity[i] + element * count, &values, &range);
  if (f->has_pressure) pack_component(f, f->pressure + element * count, &values, &range);
}

static whorl_status mpi_status(const writer *w, int error) {
  if (error == MPI_SUCCESS) return WHORL_OK;
  char text[MPI_MAX_ERROR_STRING];
  int length;
  MPI_Error_string(error, text, &length);
  return wh_fail(w->mesh->ctx, WHORL_ERR_IO, "cannot write %s: %s", w->path, text);
}

/* Collective. */
static whorl_status write_bytes(const writer *w, MPI_Offset offset, const void *data, int bytes) {
  MPI_Status result;
  whorl_status st = mpi_status(w, MPI_File_write_at_all(w->file, offset, data, bytes, MPI_BYTE, &result));
  int written = bytes;
  if (st == WHORL_OK && bytes > 0) MPI_Get_count(&result, MPI_BYTE, &written);
  if (written != bytes)
    st = wh_fail(w->mesh->ctx, WHORL_ERR_IO, "cannot write all of %s: is the disk full?", w->path);
  return wh_agree(w->mesh->ctx, st);
}

static whorl_status write_header(const writer *w) {
  const wh_fld *f = w->fields;
  const float byte_order = 6.54321F;
  char header[2 * HEADER_BYTES];
  locale_t previous = wh_enter_c_locale();
  const int length =
      snprintf(header, sizeof header, "#std %d %2d %2d %2d %10lld %10lld %20.13E %9d %6d %6d %s%s%s",
               f->is_double ? 8 : 4, f->nq, f->nq, f->nq, (long long)w->total, (long long)w->total, f->time,
               (int)(f->step % 1000000000), 0, 1, f->has_coordinates ? "X" : "", f->has_velocity ? "U" : "",
               f->has_pressure ? "P" : "");
  wh_leave_c_locale(previous);
  memset(header + length, ' ', HEADER_TEXT - length);
  memcpy(header + HEADER_TEXT, &byte_order, sizeof byte_order);
  return write_bytes(w, 0, header, w->mesh->ctx->rank == 0 ? HEADER_BYTES : 0);
}

/* Collective. The records are those of the elements from `first` on, in any order. */
static whorl_status write_records(const writer *w, int64_t first, int32_t count, const char *records,
                                  char *buffer) {
  for (int s = 0; s < w->sections; s++) {
    const size_t entry = w->start[s + 1] - w->start[s];
    for (int32_t i = 0; i < count; i++) {
      const char *record = records + i * w->start[w->sections];
      int32_t id;
      memcpy(&id, record, sizeof id);
      memcpy(buffer + (id - 1 - first) * entry, record + w->start[s], entry);
    }
    const MPI_Offset offset = HEADER_BYTES + w->total * (MPI_Offset)w->start[s] + first * (MPI_Offset)entry;
    WH_CHECK(write_bytes(w, offset, buffer, (int)(count * entry)));
  }
  return WHORL_OK;
}

/* Lists this rank's elements that are written in a round, and the ranks that write them. */
static int32_t choose_elements(const writer *w, int64_t round, int32_t *element, int *to) {
  const int ranks = w->mesh->ctx->ranks;
  int32_t count = 0;
  for (int32_t e = 0; e < w->mesh->count; e++) {
    const int64_t id = w->mesh->element[e].id;
    const int owner = wh_slice_owner(w->total, ranks, id);
    if ((id - wh_slice_start(w->total, ranks, owner)) / w->window != round) continue;
    element[count] = e;
    to[count++] = owner;
  }
  return count;
}

static whorl_status write_round(writer *w, int64_t round, int32_t *element, int *to) {
  whorl_context *ctx = w->mesh->ctx;
  const size_t size = w->start[w->sections];
  wh_pool pool = {.ctx = ctx};
  wh_route route = {0};
  whorl_status st;
  WH_TRY(wh_route_plan(ctx, choose_elements(w, round, element, to), to, &route));
  char *sent = wh_pool_host(&pool, route.sent, size, "elements to send");
  char *received = wh_pool_host(&pool, route.received, size, "elements to write");
  char *buffer = wh_pool_host(&pool, route.received, size, "section to write");
  WH_TRY(wh_agree(ctx, pool.status));
#pragma omp parallel for schedule(static)
  for (int32_t i = 0; i < route.sent; i++) pack_element(w, element[i], sent + i * size);
  WH_TRY(wh_route_send(&route, sent, size, received));
  const int64_t first = wh_slice_start(w->total, ctx->ranks, ctx->rank) + round * w->window;
  st = write_records(w, first, route.received, received, buffer);
done:
  wh_route_free(&route);
  wh_pool_free(&pool);
  return st;
}

static whorl_status write_contents(writer *w) {
  whorl_context *ctx = w->mesh->ctx;
  int32_t *element = wh_pool_host(&w->pool, w->mesh->count, sizeof *element, "elements of a round");
  int *to = wh_pool_host(&w->pool, w->mesh->count, sizeof *to, "their writers");
  WH_CHECK(wh_agree(ctx, w->pool.status));
  WH_CHECK(write_header(w));
  const int64_t longest_run = wh_slice_start(w->total, ctx->ranks, 1);
  for (int64_t round = 0; round * w->window < longest_run; round++)
    WH_CHECK(write_round(w, round, element, to));
  return WHORL_OK;
}

static whorl_status system_status(whorl_context *ctx, bool succeeded, const char *path) {
  return succeeded ? WHORL_OK : wh_fail(ctx, WHORL_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

/* Makes a file that holds just this text. */
static whorl_status write_text(whorl_context *ctx, const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  const bool written = file && fputs(text, file) != EOF;
  return system_status(ctx, file && fclose(file) == 0 && written, path);
}

static whorl_status write_unfinished(writer *w, const char *path) {
  whorl_context *ctx = w->mesh->ctx;
  WH_CHECK(wh_agree(ctx, ctx->rank == 0 ? write_text(ctx, path, "") : WHORL_OK));
  WH_CHECK(
      wh_agree(ctx, mpi_status(w, MPI_File_open(ctx->comm, path, MPI_MODE_WRONLY, MPI_INFO_NULL, &w->file))));
  const whorl_status st = write_contents(w);
  const int closed = MPI_File_close(&w->file);
  wh_pool_free(&w->pool);
  return st != WHORL_OK ? st : wh_agree(ctx, mpi_status(w, closed));
}

/* Gives the file its name if all went well, and removes it otherwise. */
static whorl_status finish(whorl_context *ctx, whorl_status st, const char *unfinished, const char *path) {
  if (st == WHORL_OK) st = system_status(ctx, rename(unfinished, path) == 0, path);
  if (st != WHORL_OK) remove(unfinished);
  return st;
}

static whorl_status write_index(whorl_context *ctx, const char *folder, const char *name, int32_t files) {
  char path[PATH_MAX], unfinished[PATH_MAX + sizeof UNFINISHED], text[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s0.nek5000", folder, name);
  snprintf(unfinished, sizeof unfinished, "%s" UNFINISHED, path);
  snprintf(text, sizeof text, "filetemplate: %s%%01d.f%%05d\nfirsttimestep: 0\nnumtimesteps: %d\n", name,
           files);
  return finish(ctx, write_text(ctx, unfinished, text), unfinished, path);
}

whorl_status wh_fld_write(const wh_mesh *mesh, const wh_fld *fields, const char *folder, const char *name,
                          int32_t counter) {
  whorl_context *ctx = mesh->ctx;
  char path[PATH_MAX], unfinished[PATH_MAX + sizeof UNFINISHED];
  snprintf(path, sizeof path, "%s/%s0.f%05d", folder, name, counter);
  snprintf(unfinished, sizeof unfinished, "%s" UNFINISHED, path);
  writer w = {.mesh = mesh, .fields = fields, .path = path, .pool = {.ctx = ctx}, .total = mesh->entities[3]};
  if (w.total > INT32_MAX)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "cannot write %s: the format numbers elements below 2^31",
                   path);
  lay_out(&w);
  whorl_status st = write_unfinished(&w, unfinished);
  if (ctx->rank == 0) st = finish(ctx, st, unfinished, path);
  if (ctx->rank == 0 && st == WHORL_OK) st = write_index(ctx, folder, name, counter + 1);
  return wh_agree(ctx, st);
}

bool wh_fld_is_of_series(const char *file, const char *name) {
  if (strncmp(file, name, strlen(name)) != 0) return false;
  const char *rest = file + strlen(name);
  const size_t digits = strncmp(rest, "0.f", 3) == 0 ? strspn(rest + 3, "0123456789") : 0;
  if (digits < 5 && strncmp(rest, "0.nek5000", 9) != 0) return false;
  rest += digits ? 3 + digits : 9;
  return !*rest || strcmp(rest, UNFINISHED) == 0;
}
