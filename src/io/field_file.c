#include "io/field_file.h"

#include "base/write_at.h"
#include "mesh/slices.h"
#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 23 };

void wh_store_reals(const wh_field_file *file, const double *values, size_t first, size_t stride, void *to) {
  if (file->real == sizeof(double))
    for (int i = 0; i < file->nodes; i++) ((double *)to)[first + i * stride] = values[i];
  else
    for (int i = 0; i < file->nodes; i++) ((float *)to)[first + i * stride] = (float)values[i];
}

static bool write_section(const wh_field_file *file, const wh_section *section, int descriptor) {
  const int64_t at_once = (int64_t)(BUFFER_BYTES / section->entry);
  for (int64_t done = 0; done < file->count; done += at_once) {
    const int64_t count = file->count - done < at_once ? file->count - done : at_once;
    const int64_t first = file->first + done;
    for (int64_t i = 0; i < count; i++)
      section->make(file, section->block, first + i, (size_t)file->place[done + i] * file->nodes,
                    file->buffer + i * section->entry);
    if (!wh_write_at(descriptor, file->buffer, count * section->entry,
                     section->offset + first * (int64_t)section->entry))
      return false;
  }
  return true;
}

/* The thread. A checkpoint counts on the files before it, so they must survive a crash of the node. */
static void *write_sections(void *argument) {
  wh_field_file *file = argument;
  const int descriptor = wh_open_shared(file->name.unfinished);
  bool good = descriptor >= 0;
  for (int s = 0; good && s < file->section_count; s++)
    good = write_section(file, &file->section[s], descriptor);
  if (!good || fdatasync(descriptor) != 0) file->error = errno;
  if (descriptor >= 0 && close(descriptor) != 0 && !file->error) file->error = errno;
  file->written = true;
  return NULL;
}

/* The thread takes no signals: they are for the program's own threads. */
static whorl_status start_thread(wh_field_file *file) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(&file->thread, NULL, write_sections, file);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  file->running = error == 0;
  return file->running ? WHORL_OK : wh_whole_file_fault(&file->name, error);
}

static void add_coordinates(wh_field_file *file, const wh_mesh *mesh) {
  double *axis[3];
  for (int i = 0; i < 3; i++)
    axis[i] = wh_pool_host(&file->pool, mesh->count, file->nodes * sizeof(double), "coordinates to write");
  if (file->pool.status != WHORL_OK) return;
#pragma omp parallel for schedule(static)
  for (int32_t e = 0; e < mesh->count; e++) {
    double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ];
    wh_mesh_nodes(mesh, e, file->nq, xyz);
    for (int i = 0; i < 3; i++)
      for (int n = 0; n < file->nodes; n++)
        axis[i][(size_t)e * file->nodes + n] = xyz[i * file->nq * file->nq * file->nq + n];
  }
  file->block[file->block_count++] = (wh_block){NULL, 3, {axis[0], axis[1], axis[2]}};
}

/* Collective. Replaces the caller's values by their first layers. */
static whorl_status keep_first_layers(wh_field_file *file, const wh_mesh *mesh, const wh_fld *f) {
  const size_t nodes = file->nodes, count = mesh->count * nodes;
  int has_w = f->has_velocity && f->keeps_w;
  for (size_t n = 0; f->has_velocity && n < count * file->nq; n++) has_w |= f->velocity[2][n] != 0;
  MPI_Allreduce(MPI_IN_PLACE, &has_w, 1, MPI_INT, MPI_LOR, mesh->ctx->comm);
  file->has_w = has_w;
  for (wh_block *block = file->block; block < file->block + file->block_count; block++)
    for (int i = 0; i < block->components && block->name; i++) {
      double *layer = wh_pool_host(&file->pool, count, sizeof *layer, "field to write");
      for (size_t n = 0; layer && n < count; n++)
        layer[n] = block->values[i][n / nodes * nodes * file->nq + n % nodes];
      block->values[i] = layer;
    }
  return wh_agree(mesh->ctx, file->pool.status);
}

static void list_blocks(wh_field_file *file, const wh_mesh *mesh, const wh_fld *f) {
  if (f->has_coordinates) add_coordinates(file, mesh);
  if (f->has_velocity)
    file->block[file->block_count++] =
        (wh_block){"velocity", 3, {f->velocity[0], f->velocity[1], f->velocity[2]}};
  if (f->has_pressure) file->block[file->block_count++] = (wh_block){"pressure", 1, {f->pressure}};
  for (int i = 0; i < f->further_count; i++)
    file->block[file->block_count++] = (wh_block){f->further[i].name, 1, {f->further[i].values}};
}

/* Collective. Replaces this rank's values by those that it writes. */
static whorl_status send_blocks(wh_field_file *file, const wh_route *route) {
  const size_t bytes = file->nodes * sizeof(double);
  for (wh_block *block = file->block; block < file->block + file->block_count; block++)
    for (int i = 0; i < block->components; i++) {
      double *received = wh_pool_host(&file->pool, route->received, bytes, "field to write");
      WH_CHECK(wh_agree(route->ctx, file->pool.status));
      WH_CHECK(wh_route_send(route, block->values[i], bytes, received));
      if (!block->name) wh_pool_drop(&file->pool, (void *)block->values[i]);
      block->values[i] = received;
    }
  return WHORL_OK;
}

/* Collective. A lone rank writes from the caller's values. */
static whorl_status deal_elements(wh_field_file *file, const wh_mesh *mesh) {
  wh_slices slices = {0};
  whorl_status st;
  WH_TRY(wh_slices_plan(mesh, &slices));
  file->first = slices.first;
  file->count = slices.count;
  file->place = wh_pool_host(&file->pool, file->count, sizeof *file->place, "places of elements");
  WH_TRY(wh_agree(mesh->ctx, file->pool.status));
  for (int32_t i = 0; i < file->count; i++) file->place[slices.id[i] - file->first] = i;
  if (mesh->ctx->ranks > 1) st = send_blocks(file, &slices.route);
done:
  wh_slices_free(&slices);
  return st;
}

/* Collective. */
static whorl_status list_solids(wh_field_file *file, const wh_mesh *mesh) {
  wh_pool pool = {.ctx = mesh->ctx};
  wh_route route = {0};
  int64_t *mine = wh_pool_host(&pool, mesh->count, sizeof *mine, "solid elements");
  const int *to_first = wh_pool_host(&pool, mesh->count, sizeof *to_first, "solid elements");
  int32_t count = 0;
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  for (int32_t e = 0; e < mesh->count; e++)
    if (wh_is_solid(mesh, e)) mine[count++] = mesh->element[e].id;
  WH_TRY(wh_route_plan(pool.ctx, count, to_first, &route));
  int64_t *all = wh_pool_host(&pool, route.received, sizeof *all, "solid elements");
  if (pool.ctx->rank == 0) file->is_solid = wh_pool_host(&file->pool, file->total, 1, "solid elements");
  WH_TRY(wh_agree(pool.ctx, pool.status != WHORL_OK ? pool.status : file->pool.status));
  WH_TRY(wh_route_send(&route, mine, sizeof *mine, all));
  for (int32_t n = 0; n < route.received; n++) file->is_solid[all[n]] = true;
done:
  wh_route_free(&route);
  wh_pool_free(&pool);
  return st;
}

/* Collective. `st` is the same on all ranks. */
static whorl_status end(wh_field_file *file, whorl_status st) {
  whorl_context *ctx = file->pool.ctx;
  if (file->running) pthread_join(file->thread, NULL);
  if (st == WHORL_OK && file->error) st = wh_whole_file_fault(&file->name, file->error);
  st = wh_agree(ctx, st);
  if (ctx->rank == 0) st = wh_whole_file_end(&file->name, st);
  if (ctx->rank == 0 && st == WHORL_OK) st = file->format->write_index(file);
  wh_pool_free(&file->pool);
  return wh_agree(ctx, st);
}

whorl_status wh_field_file_start(const wh_mesh *mesh, const wh_fld *fields, const wh_field_format *format,
                                 wh_series_file which, wh_field_file **out) {
  whorl_context *ctx = mesh->ctx;
  *out = NULL;
  wh_pool pool = {.ctx = ctx};
  wh_field_file *file = wh_pool_host(&pool, 1, sizeof *file, "field file");
  char *buffer = wh_pool_host(&pool, BUFFER_BYTES, 1, "bytes to write");
  whorl_status st = wh_agree(ctx, pool.status);
  if (st != WHORL_OK) {
    wh_pool_free(&pool);
    return st;
  }
  *file = (wh_field_file){.pool = pool,
                          .format = format,
                          .which = which,
                          .time = fields->time,
                          .moves = mesh->shift,
                          .nq = fields->nq,
                          .nodes = fields->nq * fields->nq * (mesh->has_2d_files ? 1 : fields->nq),
                          .is_2d = mesh->has_2d_files,
                          .is_axisymmetric = wh_is_axisymmetric(mesh),
                          .real = fields->is_double ? sizeof(double) : sizeof(float),
                          .total = mesh->entities[3],
                          .buffer = buffer};
  format->name(ctx, which, &file->name);
  list_blocks(file, mesh, fields);
  if (file->is_2d) st = keep_first_layers(file, mesh, fields);
  if (st == WHORL_OK) st = deal_elements(file, mesh);
  if (st == WHORL_OK && mesh->has_solids) st = list_solids(file, mesh);
  if (st == WHORL_OK) st = wh_agree(ctx, format->lay_out(file, fields));
  if (st == WHORL_OK) st = wh_agree(ctx, start_thread(file));
  if (st != WHORL_OK) return end(file, st);
  *out = file;
  return WHORL_OK;
}

bool wh_field_file_is_written(const wh_field_file *file) {
  int written = file->written;
  MPI_Allreduce(MPI_IN_PLACE, &written, 1, MPI_INT, MPI_LAND, file->pool.ctx->comm);
  return written;
}

whorl_status wh_field_file_finish(wh_field_file *file) { return file ? end(file, WHORL_OK) : WHORL_OK; }
