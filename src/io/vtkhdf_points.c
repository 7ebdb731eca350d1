#include "io/vtkhdf_points.h"

#include "base/write_at.h"
#include "io/vtkhdf_builder.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { POINTS, VELOCITY, ID, CONNECTIVITY, OFFSETS, TYPES, ARRAYS };
enum { VTK_VERTEX = 1 };

typedef struct {
  const wh_point_cloud *cloud;
  int64_t offset[ARRAYS];
} layout;

static int64_t add_array(wh_vtk_builder *b, const char *path, hid_t type, int64_t rows, int columns) {
  if (rows > 0) return wh_vtk_dataset(b, path, type, rows, columns, NULL);
  const hid_t plain = H5Pcreate(H5P_DATASET_CREATE); /* an empty one has no offset */
  wh_vtk_check(b, H5Dclose(wh_vtk_create(b, path, type, 0, columns, plain)));
  H5Pclose(plain);
  return 0;
}

static void lay_out(wh_vtk_builder *b, void *contents) {
  layout *l = contents;
  const int64_t total = l->cloud->total;
  wh_vtk_dataset(b, "FieldData/TimeValue", H5T_NATIVE_DOUBLE, 1, 1, &l->cloud->time);
  wh_vtk_dataset(b, "NumberOfPoints", H5T_NATIVE_INT64, 1, 1, &total);
  wh_vtk_dataset(b, "NumberOfCells", H5T_NATIVE_INT64, 1, 1, &total);
  wh_vtk_dataset(b, "NumberOfConnectivityIds", H5T_NATIVE_INT64, 1, 1, &total);
  l->offset[POINTS] = add_array(b, "Points", H5T_NATIVE_DOUBLE, total, 3);
  l->offset[VELOCITY] = add_array(b, WH_VTK_POINT_DATA "velocity", H5T_NATIVE_DOUBLE, total, 3);
  l->offset[ID] = add_array(b, WH_VTK_POINT_DATA "id", H5T_NATIVE_INT64, total, 1);
  l->offset[CONNECTIVITY] = add_array(b, "Connectivity", H5T_NATIVE_INT64, total, 1);
  l->offset[OFFSETS] = add_array(b, "Offsets", H5T_NATIVE_INT64, total + 1, 1);
  l->offset[TYPES] = add_array(b, "Types", H5T_NATIVE_UINT8, total, 1);
}

static bool write_array(int file, const layout *l, int array, size_t bytes, const void *values) {
  return wh_write_at(file, values, l->cloud->count * bytes,
                     l->offset[array] + (l->cloud->first + (array == OFFSETS)) * (int64_t)bytes);
}

/* The first of the offsets is 0, as the new file has it. */
static bool write_run(int file, const layout *l, int64_t *words) {
  const wh_point_cloud *cloud = l->cloud;
  for (int32_t n = 0; n < cloud->count; n++) words[n] = (int64_t)cloud->id[n];
  if (!write_array(file, l, ID, sizeof *words, words)) return false;
  for (int32_t n = 0; n <= cloud->count; n++) words[n] = cloud->first + n;
  if (!write_array(file, l, CONNECTIVITY, sizeof *words, words) ||
      !write_array(file, l, OFFSETS, sizeof *words, words + 1))
    return false;
  memset(words, VTK_VERTEX, cloud->count);
  return write_array(file, l, TYPES, 1, words) &&
         write_array(file, l, POINTS, sizeof(double[3]), cloud->position) &&
         write_array(file, l, VELOCITY, sizeof(double[3]), cloud->velocity);
}

static whorl_status fill(const wh_whole_file *name, const layout *l) {
  wh_pool pool = {.ctx = name->ctx};
  int64_t *words = wh_pool_host(&pool, (size_t)l->cloud->count + 1, sizeof *words, "cells of points");
  WH_CHECK(pool.status);
  const int file = wh_open_shared(name->unfinished);
  const bool written = file >= 0 && write_run(file, l, words);
  const whorl_status st =
      file >= 0 && close(file) == 0 && written ? WHORL_OK : wh_whole_file_fault(name, errno);
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_vtkhdf_write_points(whorl_context *ctx, wh_series_file which, const wh_point_cloud *cloud) {
  wh_whole_file name;
  wh_vtkhdf_format.name(ctx, which, &name);
  layout l = {.cloud = cloud};
  const wh_field_file no_fields = {.block_count = 0};
  whorl_status st = wh_agree(ctx, ctx->rank == 0 ? wh_vtk_build(&no_fields, &name, lay_out, &l) : WHORL_OK);
  MPI_Bcast(l.offset, ARRAYS, MPI_INT64_T, 0, ctx->comm);
  if (st == WHORL_OK) st = wh_agree(ctx, cloud->count > 0 ? fill(&name, &l) : WHORL_OK);
  return wh_agree(ctx, ctx->rank == 0 ? wh_whole_file_end(&name, st) : st);
}
