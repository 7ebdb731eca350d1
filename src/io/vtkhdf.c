/* Rank 0 makes the file, and reserves contiguous space for each large dataset, which is then a section like
 * any other. */
#include "io/vtkhdf_builder.h"

#include "base/write_at.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { FEWEST_PARTS = 16, MOST_PARTS = 1024, CELLS_IN_PART = 1 << 19 };

/* The points of a cell. */
static int corners_of(const wh_field_file *file) { return file->is_2d ? file->nodes : 8; }

int wh_vtk_parts(const wh_field_file *file) {
  int parts = FEWEST_PARTS;
  while (parts < MOST_PARTS && file->total * wh_vtk_cells(file) / parts > CELLS_IN_PART) parts *= 2;
  return file->total < parts ? (int)file->total : parts;
}

static int64_t first_element(const wh_field_file *file, int parts, int part) {
  return file->total * part / parts;
}

static int part_of(const wh_field_file *file, int parts, int64_t id) {
  return (int)(((id + 1) * parts - 1) / file->total);
}

/* Each partition counts its points and corners from zero. A cell has more corners than points. */
static size_t index_bytes(const wh_field_file *file) {
  return (file->total / wh_vtk_parts(file) + 1) * wh_vtk_cells(file) > INT32_MAX / corners_of(file) ? 8 : 4;
}

static void store_index(size_t bytes, void *entry, int at, int64_t value) {
  if (bytes == sizeof value)
    ((int64_t *)entry)[at] = value;
  else
    ((int32_t *)entry)[at] = (int32_t)value;
}

static void make_tuples(const wh_field_file *file, const wh_block *block, int64_t id, size_t at,
                        void *entry) {
  (void)id;
  for (int i = 0; i < block->components; i++)
    wh_store_reals(file, block->values[i] + at, i, block->components, entry);
}

/* The corners go round; then come the sides, each ascending, and the interior. */
static void store_quadrilateral(int n, size_t bytes, int64_t first, void *entry) {
  const int corner[4] = {0, n - 1, n * n - 1, n * n - n}, start[4] = {0, n - 1, n * n - n, 0};
  int next = 0;
  for (int c = 0; c < 4; c++) store_index(bytes, entry, next++, first + corner[c]);
  for (int side = 0; side < 4; side++)
    for (int i = 1; i < n - 1; i++)
      store_index(bytes, entry, next++, first + start[side] + i * (side % 2 ? n : 1));
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) store_index(bytes, entry, next++, first + j * n + i);
}

static void make_corners(const wh_field_file *file, const wh_block *block, int64_t id, size_t at,
                         void *entry) {
  (void)block, (void)at;
  const int n = file->nq, round_a_face[4] = {0, 1, n + 1, n}, parts = wh_vtk_parts(file);
  const int64_t first = (id - first_element(file, parts, part_of(file, parts, id))) * file->nodes;
  const size_t bytes = index_bytes(file);
  if (file->is_2d) store_quadrilateral(n, bytes, first, entry);
  for (int k = 0, next = 0; k < n - 1 && !file->is_2d; k++)
    for (int j = 0; j < n - 1; j++)
      for (int i = 0; i < n - 1; i++)
        for (int corner = 0; corner < 8; corner++)
          store_index(bytes, entry, next++,
                      first + ((k + corner / 4) * n + j) * n + i + round_a_face[corner % 4]);
}

/* Makes `count` rows of Offsets, where a partition has one more than it has cells. `part` is that of the
 * first row, or a later one. */
static void store_offsets(const wh_field_file *file, int part, int64_t row, int count, void *to) {
  const int parts = wh_vtk_parts(file), cells = wh_vtk_cells(file);
  const size_t bytes = index_bytes(file);
  while (first_element(file, parts, part) * cells + part > row) part--;
  for (int i = 0; i < count; part++) {
    const int64_t begin = first_element(file, parts, part) * cells + part;
    const int64_t end = first_element(file, parts, part + 1) * cells + part + 1;
    for (; i < count && row + i < end; i++) store_index(bytes, to, i, corners_of(file) * (row + i - begin));
  }
}

/* Entries have one size, so the section begins after as many rows as there are partitions. */
static void make_offsets(const wh_field_file *file, const wh_block *block, int64_t id, size_t at,
                         void *entry) {
  (void)block, (void)at;
  const int parts = wh_vtk_parts(file), cells = wh_vtk_cells(file);
  const int64_t row = parts + id * cells, near = row / cells;
  store_offsets(file, near < file->total ? part_of(file, parts, near) : parts - 1, row, cells, entry);
}

static whorl_status write_first_offsets(const wh_field_file *file, const wh_section *rest) {
  int64_t rows[MOST_PARTS];
  const int parts = wh_vtk_parts(file);
  const size_t bytes = parts * index_bytes(file);
  store_offsets(file, 0, 0, parts, rows);
  const int descriptor = wh_open_shared(file->name.unfinished);
  const bool written = descriptor >= 0 && wh_write_at(descriptor, rows, bytes, rest->offset - (int64_t)bytes);
  return descriptor >= 0 && close(descriptor) == 0 && written ? WHORL_OK
                                                              : wh_whole_file_fault(&file->name, errno);
}

static void make_types(const wh_field_file *file, const wh_block *block, int64_t id, size_t at, void *entry) {
  (void)block, (void)id, (void)at;
  memset(entry, file->is_2d ? WH_VTK_LAGRANGE_QUADRILATERAL : WH_VTK_HEXAHEDRON, wh_vtk_cells(file));
}

static void add_section(wh_field_file *file, wh_section section) {
  file->section[file->section_count++] = section;
}

static void add_block(wh_vtk_builder *b, wh_field_file *file, const wh_block *block) {
  char path[PATH_MAX] = "Points";
  if (block->name) wh_vtk_block_path(b, block, path);
  const int64_t offset =
      wh_vtk_dataset(b, path, wh_vtk_real(file), file->total * file->nodes, block->components, NULL);
  add_section(file, (wh_section){offset, file->real * block->components * file->nodes, make_tuples, block});
}

static void add_counts(wh_vtk_builder *b, const char *path, int64_t in_element) {
  int64_t count[MOST_PARTS];
  const int parts = wh_vtk_parts(b->file);
  for (int p = 0; p < parts; p++)
    count[p] = in_element * (first_element(b->file, parts, p + 1) - first_element(b->file, parts, p));
  wh_vtk_dataset(b, path, H5T_NATIVE_INT64, parts, 1, count);
}

static void add_cells(wh_vtk_builder *b, wh_field_file *file) {
  const size_t cells = wh_vtk_cells(file), all = file->total * cells, bytes = index_bytes(file);
  const size_t parts = wh_vtk_parts(file);
  const hid_t type = bytes == sizeof(int64_t) ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
  const int64_t corners = wh_vtk_dataset(b, "Connectivity", type, corners_of(file) * all, 1, NULL);
  const int64_t offsets = wh_vtk_dataset(b, "Offsets", type, all + parts, 1, NULL);
  const int64_t types = wh_vtk_dataset(b, "Types", H5T_NATIVE_UINT8, all, 1, NULL);
  add_section(file, (wh_section){corners, corners_of(file) * cells * bytes, make_corners, NULL});
  add_section(file, (wh_section){offsets + (int64_t)(parts * bytes), cells * bytes, make_offsets, NULL});
  add_section(file, (wh_section){types, cells, make_types, NULL});
}

static void fill_file(wh_vtk_builder *b, wh_field_file *file) {
  const bool has_coordinates = !file->block->name;
  wh_vtk_dataset(b, "FieldData/TimeValue", H5T_NATIVE_DOUBLE, 1, 1, &file->time);
  if (has_coordinates) {
    add_counts(b, "NumberOfPoints", file->nodes);
    add_counts(b, "NumberOfCells", wh_vtk_cells(file));
    add_counts(b, "NumberOfConnectivityIds", corners_of(file) * (int64_t)wh_vtk_cells(file));
  }
  for (int i = 0; i < file->block_count; i++) add_block(b, file, &file->block[i]);
  if (has_coordinates) add_cells(b, file);
  if (!has_coordinates && b->root >= 0) wh_vtk_link_grid(b, 0, true);
}

typedef struct {
  wh_field_file *file;
  const wh_fld *fields;
} contents;

static void fill_whole(wh_vtk_builder *b, void *data) {
  const contents *all = data;
  const char *scalar = all->fields->scalar;
  fill_file(b, all->file);
  wh_vtk_dataset(b, WH_VTK_STEP, H5T_NATIVE_INT64, 1, 1, &all->fields->step);
  if (all->file->is_axisymmetric)
    wh_vtk_dataset(b, WH_VTK_AXISYMMETRIC, H5T_NATIVE_UINT8, 1, 1, &(uint8_t){1});
  if (all->file->is_solid)
    wh_vtk_dataset(b, WH_VTK_SOLID, H5T_NATIVE_UINT8, all->file->total, 1, all->file->is_solid);
  if (scalar) wh_vtk_dataset(b, WH_VTK_SCALAR, H5T_NATIVE_UINT8, strlen(scalar), 1, scalar);
}

static whorl_status create_file(wh_field_file *file, const wh_fld *fields) {
  WH_CHECK(wh_vtk_build(file, &file->name, fill_whole, &(contents){file, fields}));
  for (int s = 0; s < file->section_count; s++)
    if (file->section[s].make == make_offsets) return write_first_offsets(file, &file->section[s]);
  return WHORL_OK;
}

/* The other ranks list the same sections, and learn where they lie. */
static whorl_status lay_out(wh_field_file *file, const wh_fld *fields) {
  whorl_status st = WHORL_OK;
  if (file->pool.ctx->rank == 0)
    st = create_file(file, fields);
  else
    fill_file(&(wh_vtk_builder){.file = file, .root = H5I_INVALID_HID}, file);
  WH_CHECK(wh_agree(file->pool.ctx, st));
  for (int s = 0; s < file->section_count; s++)
    MPI_Bcast(&file->section[s].offset, 1, MPI_INT64_T, 0, file->pool.ctx->comm);
  return WHORL_OK;
}

static void name_file(whorl_context *ctx, wh_series_file which, wh_whole_file *file) {
  char name[PATH_MAX];
  wh_vtk_file_name(which.name, which.counter, name);
  wh_whole_file_name(ctx, file, "%s/%s", which.folder, name);
}

const wh_field_format wh_vtkhdf_format = {name_file, lay_out, wh_vtk_write_index};

bool wh_vtkhdf_is_of_series(const char *file, const char *name) {
  if (strncmp(file, name, strlen(name)) != 0) return false;
  const char *rest = file + strlen(name);
  const size_t digits = *rest == '_' ? strspn(rest + 1, "0123456789") : 0;
  return wh_is_file_ending(digits >= 5 ? rest + 1 + digits : rest, WH_VTKHDF_ENDING);
}
