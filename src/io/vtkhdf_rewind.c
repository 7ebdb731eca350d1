/* Cuts the index of a series back, by writing it anew from what the last file that is left holds. */
#include "io/vtkhdf_builder.h"

#include <string.h>

typedef struct {
  wh_field_file file;
  char name[WH_MAX_BLOCKS][1024];
} description;

hid_t wh_vtk_open(const char *path) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  const hid_t handle = H5Fopen(path, H5F_ACC_RDONLY, access);
  H5Pclose(access);
  return handle;
}

static herr_t describe_block(hid_t group, const char *name, const H5L_info_t *link, void *data) {
  (void)link;
  description *d = data;
  if (d->file.block_count == WH_MAX_BLOCKS) return -1;
  const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), space = H5Dget_space(dataset),
              type = H5Dget_type(dataset);
  char *kept = d->name[d->file.block_count];
  snprintf(kept, sizeof *d->name, "%s", name);
  d->file.block[d->file.block_count++] =
      (wh_block){.name = kept, .components = H5Sget_simple_extent_ndims(space) == 2 ? 3 : 1};
  d->file.real = H5Tget_size(type);
  H5Tclose(type);
  H5Sclose(space);
  return H5Dclose(dataset);
}

static bool describe(const char *path, description *d) {
  const hid_t handle = wh_vtk_open(path);
  const hid_t time = H5Dopen2(handle, "/VTKHDF/FieldData/TimeValue", H5P_DEFAULT),
              one = H5Screate(H5S_SCALAR);
  const bool read = H5Dread(time, H5T_NATIVE_DOUBLE, one, H5S_ALL, H5P_DEFAULT, &d->file.time) >= 0 &&
                    H5Literate_by_name(handle, WH_VTK_POINT_DATA, H5_INDEX_NAME, H5_ITER_INC, NULL,
                                       describe_block, d, H5P_DEFAULT) >= 0;
  H5Sclose(one);
  H5Dclose(time);
  H5Fclose(handle);
  return read;
}

whorl_status wh_vtkhdf_rewind(const wh_mesh *mesh, int nq, wh_series_file last) {
  wh_pool pool = {.ctx = mesh->ctx};
  description *d = wh_pool_host(&pool, 1, sizeof *d, "description of a field file");
  whorl_status st = pool.status;
  bool is_readable = false;
  if (d) {
    d->file = (wh_field_file){.pool.ctx = mesh->ctx,
                              .which = last,
                              .nq = nq,
                              .nodes = nq * nq * nq,
                              .total = mesh->entities[3],
                              .moves = mesh->shift};
    wh_vtkhdf_format.name(mesh->ctx, last, &d->file.name);
    H5E_BEGIN_TRY { is_readable = describe(d->file.name.path, d); }
    H5E_END_TRY;
  }
  if (is_readable)
    st = wh_vtk_write_index(&d->file); /* else the user has moved it; the next file mends that */
  wh_pool_free(&pool);
  return st;
}
