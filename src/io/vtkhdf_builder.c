#include "io/vtkhdf_builder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, FIRST_ROOM = 1 << 20 };

hid_t wh_vtk_create(wh_vtk_builder *b, const char *path, hid_t type, hsize_t rows, int columns,
                    hid_t layout) {
  const hid_t space = H5Screate_simple(columns > 1 ? 2 : 1, (hsize_t[]){rows, columns}, NULL);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(links, true);
  H5Pset_obj_track_times(layout, false);
  const hid_t dataset = H5Dcreate2(b->root, path, type, space, links, layout, H5P_DEFAULT);
  H5Pclose(links);
  H5Sclose(space);
  return wh_vtk_check(b, dataset);
}

int64_t wh_vtk_dataset(wh_vtk_builder *b, const char *path, hid_t type, hsize_t rows, int columns,
                       const void *values) {
  if (b->root < 0) return 0;
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  const hid_t dataset = wh_vtk_create(b, path, type, rows, columns, layout);
  if (values) wh_vtk_check(b, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  const int64_t offset = wh_vtk_check(b, (hid_t)H5Dget_offset(dataset));
  wh_vtk_check(b, H5Dclose(dataset));
  H5Pclose(layout);
  return offset;
}

void wh_vtk_attribute(wh_vtk_builder *b, const char *group, const char *name, hid_t type, hsize_t count,
                      const void *values) {
  const hid_t space = count > 1 ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
  const hid_t attribute =
      H5Acreate_by_name(b->root, group, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  wh_vtk_check(b, H5Awrite(attribute, type, values));
  H5Aclose(attribute);
  H5Sclose(space);
}

void wh_vtk_file_name(const char *series, int32_t counter, char name[PATH_MAX]) {
  snprintf(name, PATH_MAX, "%s_%05d" WH_VTKHDF_ENDING, series, counter);
}

void wh_vtk_link_grid(wh_vtk_builder *b, int32_t counter, bool with_points) {
  static const char *const path[] = {"/VTKHDF/Points",
                                     "/VTKHDF/Connectivity",
                                     "/VTKHDF/Offsets",
                                     "/VTKHDF/Types",
                                     "/VTKHDF/NumberOfPoints",
                                     "/VTKHDF/NumberOfCells",
                                     "/VTKHDF/NumberOfConnectivityIds"};
  char source[PATH_MAX];
  wh_vtk_file_name(b->file->which.name, counter, source);
  for (size_t i = !with_points; i < sizeof path / sizeof *path; i++)
    wh_vtk_check(b, H5Lcreate_external(source, path[i], b->root, path[i], H5P_DEFAULT, H5P_DEFAULT));
}

/* HDF5 gives / and % meanings of their own. A name that is taken gets an underscore at its end. */
void wh_vtk_block_path(const wh_vtk_builder *b, const wh_block *block, char path[PATH_MAX]) {
  size_t length = snprintf(path, PATH_MAX, WH_VTK_POINT_DATA "%.1000s", block->name);
  for (char *odd = path + strlen(WH_VTK_POINT_DATA); (odd = strpbrk(odd, "/%"));) *odd = '_';
  while (b->root >= 0 && H5Lexists(b->root, path, H5P_DEFAULT) > 0)
    length += snprintf(path + length, PATH_MAX - length, "_");
}

static void describe_grid(wh_vtk_builder *b) {
  static const char kind[] = "UnstructuredGrid";
  const hid_t text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, strlen(kind));
  H5Tset_strpad(text, H5T_STR_NULLPAD);
  wh_vtk_attribute(b, ".", "Type", text, 1, kind);
  H5Tclose(text);
  wh_vtk_attribute(b, ".", "Version", H5T_NATIVE_INT64, 2, (int64_t[]){2, 0});
}

/* HDF5 cannot recover from a file that it fails to close, so it works in memory. There the image reaches only
 * as far as HDF5 has written: not into the large datasets, which come last. It has room to
 * spare, so that closing needs no more. */
typedef struct {
  void *bytes;
  size_t length, room;
  hsize_t file_size;
} image;

static void *resize_image(void *bytes, size_t length, H5FD_file_image_op_t operation, void *user) {
  (void)bytes, (void)operation;
  image *made = user;
  void *larger = 2 * length > made->room ? realloc(made->bytes, 4 * length) : NULL;
  if (larger) made->bytes = larger, made->room = 4 * length;
  if (length > made->room) return NULL;
  made->length = length;
  return made->bytes;
}

/* HDF5 works on an image that was read where it lies, and not on copies. */
static void *lend_image(size_t length, H5FD_file_image_op_t operation, void *user) {
  (void)length, (void)operation;
  return ((image *)user)->bytes;
}

static void *skip_copy(void *to, const void *from, size_t length, H5FD_file_image_op_t operation,
                       void *user) {
  (void)from, (void)length, (void)operation, (void)user;
  return to;
}

static herr_t keep_image(void *bytes, H5FD_file_image_op_t operation, void *user) {
  (void)bytes, (void)operation, (void)user;
  return 0;
}

static void *share_user(void *user) { return user; }

static herr_t keep_user(void *user) {
  (void)user;
  return 0;
}

#define NO_FILE "/dev/null/no such file"

static hid_t access_in_memory(const wh_field_file *file, image *made) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, PAGE, false);
  H5Pset_meta_block_size(access, (hsize_t)PAGE * (4 + file->block_count / 4));
  H5Pset_file_image_callbacks(access, &(H5FD_file_image_callbacks_t){.image_malloc = lend_image,
                                                                     .image_memcpy = skip_copy,
                                                                     .image_realloc = resize_image,
                                                                     .image_free = keep_image,
                                                                     .udata_copy = share_user,
                                                                     .udata_free = keep_user,
                                                                     .udata = made});
  return access;
}

static whorl_status write_image(const image *made, const wh_whole_file *name) {
  FILE *stream = fopen(name->unfinished, "w");
  const bool written = stream && fwrite(made->bytes, made->length, 1, stream) == 1 && fflush(stream) == 0 &&
                       ftruncate(fileno(stream), (off_t)made->file_size) == 0;
  return stream && fclose(stream) == 0 && written ? WHORL_OK : wh_whole_file_fault(name, errno);
}

static whorl_status lack_memory(const wh_whole_file *name) {
  return wh_fail(name->ctx, WHORL_ERR_MEMORY, "out of memory for the layout of %s", name->path);
}

static bool read_image(const char *path, image *made) {
  FILE *stream = fopen(path, "r");
  if (!stream) return false;
  struct stat facts;
  made->length = fstat(fileno(stream), &facts) == 0 ? facts.st_size : 0;
  made->room = 2 * made->length + FIRST_ROOM;
  made->bytes = malloc(made->room);
  const bool read = made->bytes && fread(made->bytes, made->length, 1, stream) == 1;
  fclose(stream);
  return read;
}

whorl_status wh_vtk_amend(const wh_field_file *file, const wh_whole_file *name,
                          bool (*change)(wh_vtk_builder *b), bool *changed) {
  wh_vtk_builder b = {.file = file};
  image made = {0};
  *changed = false;
  const bool read = read_image(name->path, &made);
  if (made.room > 0 && !made.bytes) return lack_memory(name);
  if (read) {
    H5E_BEGIN_TRY {
      const hid_t access = access_in_memory(file, &made);
      H5Pset_file_image(access, made.bytes, made.length);
      const hid_t handle = H5Fopen(NO_FILE, H5F_ACC_RDWR, access);
      H5Pclose(access);
      b.root = H5Gopen2(handle, "VTKHDF", H5P_DEFAULT);
      *changed = b.root >= 0 && change(&b);
      wh_vtk_check(&b, H5Gclose(b.root));
      wh_vtk_check(&b, H5Fget_filesize(handle, &made.file_size));
      wh_vtk_check(&b, H5Fclose(handle));
    }
    H5E_END_TRY;
  }
  if (b.failed) *changed = false;
  const whorl_status st = *changed ? write_image(&made, name) : WHORL_OK;
  free(made.bytes);
  return st;
}

whorl_status wh_vtk_build(const wh_field_file *file, const wh_whole_file *name,
                          void (*fill)(wh_vtk_builder *b, void *contents), void *contents) {
  wh_vtk_builder b = {.file = file};
  image made = {.bytes = malloc(FIRST_ROOM), .room = FIRST_ROOM};
  if (!made.bytes) return lack_memory(name);
  H5E_BEGIN_TRY {
    const hid_t access = access_in_memory(file, &made);
    const hid_t handle = H5Fcreate(NO_FILE, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Pclose(access);
    b.root = wh_vtk_check(&b, H5Gcreate2(handle, "VTKHDF", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    describe_grid(&b);
    fill(&b, contents);
    wh_vtk_check(&b, H5Gclose(b.root));
    wh_vtk_check(&b, H5Fget_filesize(handle, &made.file_size));
    wh_vtk_check(&b, H5Fclose(handle));
  }
  H5E_END_TRY;
  const whorl_status st =
      b.failed ? wh_fail(name->ctx, WHORL_ERR_IO, "cannot write %s: HDF5 failed to lay it out", name->path)
               : write_image(&made, name);
  free(made.bytes);
  return st;
}
