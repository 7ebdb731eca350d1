/* Ranks read a file each on its own, so that a damaged one cannot leave some of them waiting inside HDF5. */
#include "archive/dataset.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TESTED_AT_ONCE = 1 << 20 }; /* values */

static whorl_status begin(const wh_mesh *mesh, const char *path, bool loads, wh_archive **out) {
  wh_pool pool = {.ctx = mesh->ctx};
  wh_archive *archive = wh_pool_host(&pool, 1, sizeof *archive, "archive");
  const whorl_status st = wh_agree(pool.ctx, pool.status);
  *out = NULL;
  if (st != WHORL_OK) {
    wh_pool_free(&pool);
    return st;
  }
  *out = archive;
  *archive = (wh_archive){
      .pool = pool, .mesh = mesh, .loads = loads, .file = H5I_INVALID_HID, .descriptor = -1, .layout = -1};
  snprintf(archive->path, sizeof archive->path, "%s", path);
  H5Eget_auto2(H5E_DEFAULT, &archive->printer, &archive->printer_data);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return archive->status = wh_slices_plan(mesh, &archive->slices);
}

/* HDF5 does not say why a file cannot be opened, so the system is asked first. */
static whorl_status try_file(wh_archive *archive, const char *path) {
  whorl_context *ctx = archive->pool.ctx;
  const bool readable = ctx->rank != 0 || access(path, R_OK) == 0;
  return archive->status = wh_agree(
             ctx, readable ? WHORL_OK
                           : wh_fail(ctx, WHORL_ERR_INPUT, "cannot open %s: %s", path, strerror(errno)));
}

whorl_status wh_archive_create(const wh_mesh *mesh, const char *path, wh_archive **out) {
  WH_CHECK(begin(mesh, path, false, out));
  wh_writer_open(*out);
  return (*out)->status;
}

typedef struct {
  const wh_archive *archive;
  double *buffer;
  uint64_t excess; /* of the checksums of what has been read over those stored; zero once ranks add theirs */
} tester;

/* Reads this rank's share of the rows of a dataset. Groups pass. */
static herr_t test_item(hid_t root, const char *path, const H5L_info_t *link, void *data) {
  tester *t = data;
  const whorl_context *ctx = t->archive->pool.ctx;
  if (link->type != H5L_TYPE_HARD) return -1;
  wh_dataset d = wh_dataset_open(root, path);
  if (d.id < 0) return H5Gclose(H5Gopen2(root, path, H5P_DEFAULT));
  uint64_t stored = 0;
  bool good = wh_attribute_read(d.id, WH_CHECKSUM_ATTRIBUTE, &stored) && d.width <= TESTED_AT_ONCE;
  const hsize_t first = wh_slice_start((int64_t)d.rows, ctx->ranks, ctx->rank),
                end = wh_slice_start((int64_t)d.rows, ctx->ranks, ctx->rank + 1),
                most = TESTED_AT_ONCE / (d.width ? d.width : 1);
  for (hsize_t field = 0; good && field < d.fields; field++)
    for (hsize_t row = first; good && row < end; row += most)
      good = wh_dataset_move(t->archive, &d, field, row, end - row < most ? end - row : most, t->buffer);
  t->excess += d.checksum - (ctx->rank == 0 ? stored : 0);
  H5Dclose(d.id);
  return good ? 0 : -1;
}

static void test_checksums(wh_archive *archive) {
  whorl_context *ctx = archive->pool.ctx;
  tester t = {archive, wh_pool_host(&archive->pool, TESTED_AT_ONCE, sizeof(double), "values to test"), 0};
  archive->status = wh_agree(ctx, archive->pool.status);
  if (archive->status != WHORL_OK) return;
  const bool read = H5Lvisit(archive->file, H5_INDEX_NAME, H5_ITER_NATIVE, test_item, &t) >= 0;
  MPI_Allreduce(MPI_IN_PLACE, &t.excess, 1, MPI_UINT64_T, MPI_SUM, ctx->comm);
  wh_pool_drop(&archive->pool, t.buffer);
  wh_archive_check(archive, read && t.excess == 0);
}

static hid_t open_to_read(const char *path) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true); /* many file systems of clusters have no locks */
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
  H5Pclose(access);
  return file;
}

bool wh_archive_holds(whorl_context *ctx, const char *path, const char *group) {
  int holds = false;
  if (ctx->rank == 0) {
    H5E_BEGIN_TRY {
      const hid_t file = open_to_read(path);
      holds = H5Aexists(file, WH_VERSION_ATTRIBUTE) > 0 && H5Lexists(file, group, H5P_DEFAULT) > 0;
      H5Fclose(file);
    }
    H5E_END_TRY
  }
  MPI_Bcast(&holds, 1, MPI_INT, 0, ctx->comm);
  return holds;
}

whorl_status wh_archive_open(const wh_mesh *mesh, const char *path, wh_archive **out) {
  WH_CHECK(begin(mesh, path, true, out));
  wh_archive *archive = *out;
  WH_CHECK(try_file(archive, path));
  archive->file = open_to_read(path);
  uint64_t version = 0;
  if (!wh_archive_check(archive, wh_attribute_read(archive->file, WH_VERSION_ATTRIBUTE, &version)))
    return archive->status;
  if (version > WH_ARCHIVE_VERSION)
    return archive->status = wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED,
                                     "%s has format version %llu, which needs a later Whorl than " WH_VERSION,
                                     path, (unsigned long long)version);
  test_checksums(archive);
  return archive->status;
}

whorl_status wh_archive_status(const wh_archive *archive) { return archive->status; }

whorl_status wh_archive_close(wh_archive *archive) {
  if (!archive) return WHORL_OK;
  if (archive->loads)
    H5Fclose(archive->file);
  else
    wh_writer_close(archive);
  const whorl_status st = archive->status;
  /* HDF5 leaks when it meets damage, and would say so at the end of the program. */
  if (st == WHORL_OK) H5Eset_auto2(H5E_DEFAULT, archive->printer, archive->printer_data);
  wh_slices_free(&archive->slices);
  wh_slices_free(&archive->of_other);
  wh_pool_free(&archive->pool);
  return st;
}
