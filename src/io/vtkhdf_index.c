/* The index is a VTKHDF file with time steps. Its point data are virtual datasets, which string together
 * those of the files. It also holds the number of each step's file, in /Files. */
#include "io/vtkhdf_builder.h"

#include <math.h>
#include <string.h>

typedef struct {
  int32_t count;
  int32_t *counter;
  double *time;
  int64_t *offset; /* scratch */
} steps;

/* Reads up to `most` values, and returns how many there were. */
static hsize_t read_first(hid_t handle, const char *path, hid_t type, hsize_t most, void *values) {
  const hid_t dataset = H5Dopen2(handle, path, H5P_DEFAULT), space = H5Dget_space(dataset);
  const hsize_t count = (hsize_t)fmin(fmax((double)H5Sget_simple_extent_npoints(space), 0), (double)most);
  const bool read = H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[H5S_MAX_RANK]){0}, NULL,
                                        (hsize_t[H5S_MAX_RANK]){count}, NULL) >= 0 &&
                    H5Dread(dataset, type, H5S_ALL, space, H5P_DEFAULT, values) >= 0;
  H5Sclose(space);
  H5Dclose(dataset);
  return read ? count : 0;
}

/* The earlier steps come from the index as it was. A resumed run may have gone back in time. */
static void list_steps(const wh_field_file *file, const char *index, steps *s) {
  H5E_BEGIN_TRY {
    const hid_t handle = wh_vtk_open(index);
    const hsize_t files = read_first(handle, "/Files", H5T_NATIVE_INT32, file->which.counter, s->counter);
    s->count = (int32_t)read_first(handle, "/VTKHDF/Steps/Values", H5T_NATIVE_DOUBLE, files, s->time);
    H5Fclose(handle);
  }
  H5E_END_TRY;
  while (s->count > 0 && s->counter[s->count - 1] >= file->which.counter) s->count--;
  s->counter[s->count] = file->which.counter;
  s->time[s->count++] = file->time;
}

static void add_offsets(wh_vtk_builder *b, const steps *s, const char *path, int64_t first, int64_t stride) {
  for (int32_t i = 0; i < s->count; i++) s->offset[i] = first + i * stride;
  wh_vtk_dataset(b, path, H5T_NATIVE_INT64, s->count, 1, s->offset);
}

/* A field that an earlier file lacks reads as NaN there. */
static void add_block(wh_vtk_builder *b, const steps *s, const wh_block *block) {
  const hsize_t points = b->file->total * b->file->nodes, one[2] = {points, block->components};
  const int rank = block->components > 1 ? 2 : 1;
  const hid_t source = H5Screate_simple(rank, one, NULL), layout = H5Pcreate(H5P_DATASET_CREATE);
  const hid_t all = H5Screate_simple(rank, (hsize_t[]){s->count * points, one[1]}, NULL);
  char path[PATH_MAX], name[PATH_MAX + 32];
  wh_vtk_block_path(b, block, path);
  H5Pset_fill_value(layout, H5T_NATIVE_DOUBLE, &(double){NAN});
  for (int32_t i = 0; i < s->count; i++) {
    wh_vtk_file_name(b->file->which.name, s->counter[i], name);
    H5Sselect_hyperslab(all, H5S_SELECT_SET, (hsize_t[]){i * points, 0}, NULL, (hsize_t[]){1, 1}, one);
    wh_vtk_check(b, H5Pset_virtual(layout, all, name, path, source));
  }
  H5Dclose(wh_vtk_create(b, path, wh_vtk_real(b->file), s->count * points, block->components, layout));
  H5Sclose(all);
  H5Sclose(source);
  H5Pclose(layout);
  snprintf(name, sizeof name, "Steps/PointDataOffsets/%s", path + strlen(WH_VTK_POINT_DATA));
  add_offsets(b, s, name, 0, (int64_t)points);
}

static void fill_index(wh_vtk_builder *b, void *contents) {
  static const char *const zeros[] = {"Steps/PartOffsets", "Steps/PointOffsets", "Steps/CellOffsets",
                                      "Steps/ConnectivityIdOffsets"};
  const steps *s = contents;
  wh_vtk_link_grid(b, s->counter[0]);
  wh_vtk_dataset(b, "/Files", H5T_NATIVE_INT32, s->count, 1, s->counter);
  wh_vtk_dataset(b, "Steps/Values", H5T_NATIVE_DOUBLE, s->count, 1, s->time);
  wh_vtk_attribute(b, "Steps", "NSteps", H5T_NATIVE_INT32, 1, &s->count);
  add_offsets(b, s, "Steps/NumberOfParts", 1, 0);
  for (int i = 0; i < 4; i++) add_offsets(b, s, zeros[i], 0, 0);
  for (int i = 0; i < b->file->block_count; i++)
    if (b->file->block[i].name) add_block(b, s, &b->file->block[i]);
}

whorl_status wh_vtk_write_index(const wh_field_file *file) {
  wh_pool pool = {.ctx = file->pool.ctx};
  wh_whole_file index;
  wh_whole_file_name(pool.ctx, &index, "%s/%s" WH_VTKHDF_ENDING, file->which.folder, file->which.name);
  const size_t most = (size_t)file->which.counter + 1;
  steps s = {.counter = wh_pool_host(&pool, most, sizeof *s.counter, "numbers of files"),
             .time = wh_pool_host(&pool, most, sizeof *s.time, "times of files"),
             .offset = wh_pool_host(&pool, most, sizeof *s.offset, "offsets of files")};
  whorl_status st;
  WH_TRY(pool.status);
  list_steps(file, index.path, &s);
  st = wh_whole_file_end(&index, wh_vtk_build(file, &index, fill_index, &s));
done:
  wh_pool_free(&pool);
  return st;
}
