#include "archive/dataset.h"

#include "base/write_at.h"
#include <errno.h>
#include <string.h>

bool wh_archive_check(wh_archive *archive, bool succeeded) {
  whorl_context *ctx = archive->pool.ctx;
  if (archive->status != WHORL_OK) return false;
  whorl_status st = WHORL_OK;
  if (!succeeded && archive->loads)
    st = wh_fail(ctx, WHORL_ERR_INPUT, "%s is damaged, or is no checkpoint of Whorl", archive->path);
  else if (!succeeded)
    st = wh_fail(ctx, WHORL_ERR_IO, "cannot write %s: %s", archive->path,
                 errno ? strerror(errno) : "HDF5 failed");
  archive->status = wh_agree(ctx, st);
  return archive->status == WHORL_OK;
}

bool wh_attribute_write(hid_t object, const char *name, uint64_t value) {
  const hid_t scalar = H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Acreate2(object, name, H5T_STD_U64LE, scalar, H5P_DEFAULT, H5P_DEFAULT);
  const bool written = H5Awrite(attribute, H5T_NATIVE_UINT64, &value) >= 0;
  H5Sclose(scalar);
  return H5Aclose(attribute) >= 0 && written;
}

bool wh_attribute_read(hid_t object, const char *name, uint64_t *value) {
  const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
  const bool read =
      H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, H5T_NATIVE_UINT64, value) >= 0;
  H5Sclose(space);
  H5Aclose(attribute);
  return read;
}

wh_dataset wh_dataset_open(hid_t file, const char *path) {
  const hid_t id = H5Dopen2(file, path, H5P_DEFAULT), space = H5Dget_space(id), type = H5Dget_type(id);
  hsize_t size[H5S_MAX_RANK] = {0};
  const int rank = H5Sget_simple_extent_dims(space, size, NULL);
  wh_dataset dataset = {id, rank == 1, H5Tget_class(type) == H5T_FLOAT, size[0], size[1], size[2], 0, 0};
  if (dataset.is_list) dataset.rows = size[0], dataset.fields = dataset.width = 1;
  H5Tclose(type);
  H5Sclose(space);
  if (rank == 1 || rank == 3) return dataset;
  H5Dclose(id);
  return (wh_dataset){.id = H5I_INVALID_HID};
}

bool wh_dataset_find(wh_archive *archive, const char *name, wh_dataset *dataset) {
  if (archive->status != WHORL_OK) return false;
  wh_archive_enter(archive, "%s", name);
  *dataset = wh_dataset_open(archive->file, archive->group);
  wh_archive_leave(archive);
  int anywhere = dataset->id >= 0;
  MPI_Allreduce(MPI_IN_PLACE, &anywhere, 1, MPI_INT, MPI_LOR, archive->pool.ctx->comm);
  if (anywhere && wh_archive_check(archive, dataset->id >= 0)) return true;
  H5Dclose(dataset->id);
  return false;
}

static bool lay_out(wh_archive *archive, const char *name, hid_t stored_type, wh_dataset *dataset) {
  const hsize_t size[] = {dataset->fields, dataset->rows, dataset->width};
  const hid_t space = H5Screate_simple(dataset->is_list ? 1 : 3, size + dataset->is_list, NULL);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE), storage = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_alloc_time(storage, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(storage, H5D_FILL_TIME_NEVER);
  wh_archive_enter(archive, "%s", name);
  dataset->id = H5Dcreate2(archive->file, archive->group, stored_type, space, links, storage, H5P_DEFAULT);
  wh_archive_leave(archive);
  H5Pclose(storage);
  H5Pclose(links);
  H5Sclose(space);
  dataset->offset = (int64_t)H5Dget_offset(dataset->id);
  return dataset->id >= 0;
}

static bool create(wh_archive *archive, const char *name, hid_t stored_type, wh_dataset *dataset) {
  errno = 0;
  if (!wh_archive_check(archive, !wh_lays_out(archive) || lay_out(archive, name, stored_type, dataset)))
    return false;
  if (dataset->is_list) return true;
  MPI_Bcast(&dataset->offset, 1, MPI_INT64_T, 0, archive->pool.ctx->comm);
  wh_writer_set_aside(archive, dataset->offset,
                      (int64_t)(dataset->fields * dataset->rows * dataset->width * sizeof(double)));
  return true;
}

bool wh_dataset_begin(wh_archive *archive, const char *name, hid_t stored_type, wh_dataset *dataset) {
  if (!archive->loads) return archive->status == WHORL_OK && create(archive, name, stored_type, dataset);
  wh_dataset found;
  if (!wh_dataset_find(archive, name, &found)) return false;
  dataset->id = found.id;
  if (found.is_list == dataset->is_list && found.is_real == dataset->is_real &&
      found.fields == dataset->fields && found.rows == dataset->rows && found.width == dataset->width)
    return true;
  H5Dclose(found.id);
  return false;
}

bool wh_dataset_end(wh_archive *archive, wh_dataset *dataset) {
  bool good = true;
  if (!archive->loads) {
    MPI_Allreduce(MPI_IN_PLACE, &dataset->checksum, 1, MPI_UINT64_T, MPI_SUM, archive->pool.ctx->comm);
    if (!wh_lays_out(archive)) return wh_archive_check(archive, true);
    good = wh_attribute_write(dataset->id, WH_CHECKSUM_ATTRIBUTE, dataset->checksum);
  }
  return wh_archive_check(archive, H5Dclose(dataset->id) >= 0 && good);
}

/* A sum, so that ranks can share the work in any way. Its terms are those of the generator SplitMix64, seeded
 * with each value and taken at the value's place. */
static uint64_t checksum(const char *values, uint64_t place, size_t count) {
  uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > 1 << 16)
  for (size_t i = 0; i < count; i++) {
    uint64_t z;
    memcpy(&z, values + i * sizeof z, sizeof z);
    z += (place + i + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    sum += z ^ z >> 31;
  }
  return sum;
}

static bool move_in_hdf5(const wh_archive *archive, const wh_dataset *dataset, hsize_t field, hsize_t first,
                         hsize_t count, void *values) {
  const hsize_t start[] = {field, first, 0}, size[] = {1, count, dataset->width};
  const int skipped = dataset->is_list;
  const hid_t type = dataset->is_real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
  const hid_t memory = H5Screate_simple(skipped ? 1 : 3, size + skipped, NULL);
  const hid_t part = H5Dget_space(dataset->id);
  const bool moved =
      H5Sselect_hyperslab(part, H5S_SELECT_SET, start + skipped, NULL, size + skipped, NULL) >= 0 &&
      (archive->loads ? H5Dread(dataset->id, type, memory, part, H5P_DEFAULT, values)
                      : H5Dwrite(dataset->id, type, memory, part, H5P_DEFAULT, values)) >= 0;
  H5Sclose(part);
  H5Sclose(memory);
  return moved;
}

bool wh_dataset_move(const wh_archive *archive, wh_dataset *dataset, hsize_t field, hsize_t first,
                     hsize_t count, void *values) {
  const hsize_t place = (field * dataset->rows + first) * dataset->width, length = count * dataset->width;
  if (length == 0) return true;
  const bool moved = archive->loads || dataset->is_list
                         ? move_in_hdf5(archive, dataset, field, first, count, values)
                         : wh_write_at(archive->descriptor, values, length * sizeof(double),
                                       dataset->offset + (int64_t)(place * sizeof(double)));
  if (moved) dataset->checksum += checksum(values, place, length);
  return moved;
}

int wh_archive_count_groups(const wh_archive *archive, const char *name) {
  H5G_info_t group;
  if (H5Gget_info_by_name(archive->file, archive->group, &group, H5P_DEFAULT) < 0) return 0;
  int count = 0;
  for (hsize_t n = 0; n < group.nlinks; n++) {
    char member[3 * NAME_MAX + 1], path[2 * PATH_MAX];
    if (H5Lget_name_by_idx(archive->file, archive->group, H5_INDEX_NAME, H5_ITER_INC, n, member,
                           sizeof member, H5P_DEFAULT) < 0)
      continue;
    snprintf(path, sizeof path, "%s/%s/%s", archive->group, member, name);
    count += H5Lexists(archive->file, path, H5P_DEFAULT) > 0;
  }
  return count;
}
