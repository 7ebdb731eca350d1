/* The index is a VTKHDF file with time steps. Its point data, and points that move, are virtual datasets,
 * which string together those of the files. It also holds the number of each step's file, in /Files.
 *
 * Virtual datasets are slow to make and to open, so they also name files that are yet to come. While those
 * last, a file only adds its number and its time. Either way the new index replaces the old by a rename. */
#include "io/vtkhdf_builder.h"

#include <math.h>
#include <string.h>

#define FILES "/Files"
#define TIMES "/VTKHDF/Steps/Values"
#define SIGNATURE "/Signature"

enum { LEAST_ROOM = 16 };

typedef struct {
  int32_t count, room; /* steps that there are, and that the point data provide for */
  int32_t grid;        /* the file with the points and cells */
  int64_t parts;       /* of that grid */
  int32_t *counter;
  double *time;
  int64_t *offset; /* of each step in the point data */
} steps;

static uint64_t mix(uint64_t hash, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
  return hash;
}

/* Files with the same signature fit the same virtual datasets. */
static uint64_t signature(const wh_field_file *file) {
  const int64_t sizes[] = {file->total, file->nodes, (int64_t)file->real, file->block_count};
  uint64_t hash = mix(0xcbf29ce484222325, sizes, sizeof sizes);
  for (const wh_block *block = file->block; block < file->block + file->block_count; block++) {
    if (block->name) hash = mix(hash, block->name, strlen(block->name) + 1);
    hash = mix(hash, &block->components, sizeof block->components);
  }
  return hash;
}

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

static hid_t open_numbered(const wh_field_file *file, int32_t counter) {
  wh_whole_file name;
  wh_vtkhdf_format.name(file->pool.ctx, (wh_series_file){file->which.folder, file->which.name, counter},
                        &name);
  return wh_vtk_open(name.path);
}

/* The earlier steps come from the index as it was, and those that it has lost from their files. A resumed run
 * may have gone back in time. */
static void list_steps(const wh_field_file *file, const char *index, steps *s) {
  const hid_t handle = wh_vtk_open(index);
  const hsize_t files = read_first(handle, FILES, H5T_NATIVE_INT32, file->which.counter, s->counter);
  const int32_t listed = (int32_t)read_first(handle, TIMES, H5T_NATIVE_DOUBLE, files, s->time);
  H5Fclose(handle);
  int32_t next = 0;
  while (s->count < listed && s->counter[s->count] >= next && s->counter[s->count] < file->which.counter)
    next = s->counter[s->count++] + 1;
  for (; next < file->which.counter; next++) {
    const hid_t lost = open_numbered(file, next);
    if (read_first(lost, "/VTKHDF/FieldData/TimeValue", H5T_NATIVE_DOUBLE, 1, &s->time[s->count]))
      s->counter[s->count++] = next;
    H5Fclose(lost);
  }
  s->counter[s->count] = file->which.counter;
  s->time[s->count++] = file->time;
  for (int32_t i = s->count; i < s->room; i++) s->counter[i] = s->counter[i - 1] + 1;
}

/* The grid has the partitions that it was written with: release 1.0.0 made one. */
static bool find_grid(const wh_field_file *file, int32_t counter, steps *s) {
  const hid_t handle = open_numbered(file, counter);
  const hid_t dataset = H5Dopen2(handle, "/VTKHDF/NumberOfPoints", H5P_DEFAULT),
              space = H5Dget_space(dataset);
  const hssize_t parts = H5Sget_simple_extent_npoints(space);
  H5Sclose(space);
  H5Dclose(dataset);
  H5Fclose(handle);
  if (parts > 0) s->grid = counter, s->parts = parts;
  return parts > 0;
}

/* It takes no space in the file. */
static void add_constant(wh_vtk_builder *b, const steps *s, const char *path, int64_t value) {
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_fill_value(layout, H5T_NATIVE_INT64, &value);
  H5Dclose(wh_vtk_create(b, path, H5T_NATIVE_INT64, s->room, 1, layout));
  H5Pclose(layout);
}

/* A dataset with a row for each step, which can grow within the room. */
static void add_list(wh_vtk_builder *b, const steps *s, const char *path, hid_t type, const void *values) {
  const hsize_t count = s->count, room = s->room;
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE), space = H5Screate_simple(1, &count, &room);
  H5Pset_chunk(layout, 1, &room);
  H5Pset_obj_track_times(layout, false);
  const hid_t dataset = H5Dcreate2(b->root, path, type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
  wh_vtk_check(b, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  wh_vtk_check(b, H5Dclose(dataset));
  H5Sclose(space);
  H5Pclose(layout);
}

/* A field that an earlier file lacks reads as NaN there. */
static void add_block(wh_vtk_builder *b, const steps *s, const wh_block *block) {
  const hsize_t points = b->file->total * b->file->nodes, one[2] = {points, block->components};
  const int rank = block->components > 1 ? 2 : 1;
  const hid_t source = H5Screate_simple(rank, one, NULL), layout = H5Pcreate(H5P_DATASET_CREATE);
  const hid_t all = H5Screate_simple(rank, (hsize_t[]){s->room * points, one[1]}, NULL);
  char path[PATH_MAX] = "/VTKHDF/Points", name[PATH_MAX + 32];
  if (block->name) wh_vtk_block_path(b, block, path);
  H5Pset_fill_value(layout, H5T_NATIVE_DOUBLE, &(double){NAN});
  for (int32_t i = 0; i < s->room; i++) {
    wh_vtk_file_name(b->file->which.name, s->counter[i], name);
    H5Sselect_hyperslab(all, H5S_SELECT_SET, (hsize_t[]){i * points, 0}, NULL, (hsize_t[]){1, 1}, one);
    wh_vtk_check(b, H5Pset_virtual(layout, all, name, path, source));
  }
  H5Dclose(wh_vtk_create(b, path, wh_vtk_real(b->file), s->room * points, block->components, layout));
  H5Sclose(all);
  H5Sclose(source);
  H5Pclose(layout);
  if (block->name) snprintf(name, sizeof name, "Steps/PointDataOffsets/%s", path + strlen(WH_VTK_POINT_DATA));
  wh_vtk_dataset(b, block->name ? name : "Steps/PointOffsets", H5T_NATIVE_INT64, s->room, 1, s->offset);
}

static void fill_index(wh_vtk_builder *b, void *contents) {
  static const char *const zeros[] = {"Steps/PartOffsets", "Steps/CellOffsets", "Steps/ConnectivityIdOffsets",
                                      "Steps/PointOffsets"};
  const steps *s = contents;
  wh_vtk_link_grid(b, s->grid, !b->file->moves);
  wh_vtk_dataset(b, SIGNATURE, H5T_NATIVE_UINT64, 1, 1, &(uint64_t){signature(b->file)});
  add_constant(b, s, "Steps/NumberOfParts", s->parts);
  for (int i = 0; i < 4 - b->file->moves; i++) add_constant(b, s, zeros[i], 0);
  if (b->file->moves) add_block(b, s, &(wh_block){.components = 3});
  add_list(b, s, FILES, H5T_NATIVE_INT32, s->counter);
  add_list(b, s, TIMES, H5T_NATIVE_DOUBLE, s->time);
  wh_vtk_attribute(b, "Steps", "NSteps", H5T_NATIVE_INT32, 1, &s->count);
  for (int i = 0; i < b->file->block_count; i++)
    if (b->file->block[i].name) add_block(b, s, &b->file->block[i]);
}

static whorl_status build_index(const wh_field_file *file, const wh_whole_file *index) {
  wh_pool pool = {.ctx = file->pool.ctx};
  steps s = {.room = LEAST_ROOM, .parts = wh_vtk_parts(file)};
  while (s.room <= file->which.counter) s.room *= 2;
  s.counter = wh_pool_host(&pool, s.room, sizeof *s.counter, "numbers of files");
  s.time = wh_pool_host(&pool, s.room, sizeof *s.time, "times of files");
  s.offset = wh_pool_host(&pool, s.room, sizeof *s.offset, "offsets of files");
  whorl_status st;
  WH_TRY(pool.status);
  for (int32_t i = 0; i < s.room; i++) s.offset[i] = i * file->total * file->nodes;
  H5E_BEGIN_TRY {
    list_steps(file, index->path, &s);
    s.grid = s.counter[0];
    if (!find_grid(file, s.grid, &s)) find_grid(file, file->which.counter, &s);
  }
  H5E_END_TRY;
  st = wh_vtk_build(file, index, fill_index, &s);
done:
  wh_pool_free(&pool);
  return st;
}

/* Returns the new number of rows, or 0 if there is no room. `last` gets the row that was the last. */
static int32_t append(wh_vtk_builder *b, const char *path, hid_t type, const void *value, void *last) {
  const hid_t dataset = H5Dopen2(b->root, path, H5P_DEFAULT), before = H5Dget_space(dataset);
  const hsize_t rows = H5Sget_simple_extent_npoints(before);
  const hid_t one = H5Screate(H5S_SCALAR), after = H5Screate_simple(1, &(hsize_t){rows + 1}, NULL);
  const bool added = H5Sget_simple_extent_ndims(before) == 1 && rows > 0 &&
                     H5Sselect_elements(before, H5S_SELECT_SET, 1, &(hsize_t){rows - 1}) >= 0 &&
                     H5Dread(dataset, type, one, before, H5P_DEFAULT, last) >= 0 &&
                     H5Dset_extent(dataset, &(hsize_t){rows + 1}) >= 0 &&
                     H5Sselect_elements(after, H5S_SELECT_SET, 1, &rows) >= 0 &&
                     H5Dwrite(dataset, type, one, after, H5P_DEFAULT, value) >= 0;
  H5Sclose(after);
  H5Sclose(one);
  H5Sclose(before);
  wh_vtk_check(b, H5Dclose(dataset));
  return added ? (int32_t)rows + 1 : 0;
}

/* Declines unless the index provides for this file as its next. */
static bool add_step(wh_vtk_builder *b) {
  const wh_field_file *file = b->file;
  uint64_t found = 0;
  if (!read_first(b->root, SIGNATURE, H5T_NATIVE_UINT64, 1, &found) || found != signature(file)) return false;
  int32_t last = 0;
  const int32_t count = append(b, FILES, H5T_NATIVE_INT32, &file->which.counter, &last);
  if (count == 0 || last != file->which.counter - 1) return false;
  if (append(b, TIMES, H5T_NATIVE_DOUBLE, &file->time, &(double){0}) != count) return false;
  const hid_t group = H5Gopen2(b->root, "Steps", H5P_DEFAULT),
              attribute = H5Aopen(group, "NSteps", H5P_DEFAULT);
  wh_vtk_check(b, H5Awrite(attribute, H5T_NATIVE_INT32, &count));
  H5Aclose(attribute);
  H5Gclose(group);
  return true;
}

whorl_status wh_vtk_write_index(const wh_field_file *file) {
  wh_whole_file index;
  wh_whole_file_name(file->pool.ctx, &index, "%s/%s" WH_VTKHDF_ENDING, file->which.folder, file->which.name);
  bool is_added;
  whorl_status st = wh_vtk_amend(file, &index, add_step, &is_added);
  if (st == WHORL_OK && !is_added) st = build_index(file, &index);
  return wh_whole_file_end(&index, st);
}
