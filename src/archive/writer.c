/* Rank 0 alone has a new file open in HDF5, which lays it out and writes the lists. Every rank writes its
 * rows of the large items straight into the room that HDF5 has set aside. So no rank can be left waiting
 * inside HDF5 by another's failure. */
#define _GNU_SOURCE /* NOLINT: for memfd_create */
#include "archive/dataset.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  char text[PATH_MAX + sizeof WH_ARCHIVE_UNFINISHED];
} file_name;

static file_name unfinished(const wh_archive *archive) {
  file_name name;
  snprintf(name.text, sizeof name.text, "%s" WH_ARCHIVE_UNFINISHED, archive->path);
  return name;
}

static bool start_file(wh_archive *archive, const char *name) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_sec2(access);
  H5Pset_file_locking(access, false, true);
  H5Pset_sieve_buf_size(access, 0); /* so that closing a dataset writes nothing, and cannot fail */
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18); /* the first with checksums of its own */
  archive->file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  H5Pclose(access);
  return archive->file >= 0 && wh_attribute_write(archive->file, WH_VERSION_ATTRIBUTE, WH_ARCHIVE_VERSION);
}

void wh_writer_open(wh_archive *archive) {
  const file_name name = unfinished(archive);
  errno = 0;
  if (!wh_archive_check(archive, !wh_lays_out(archive) || start_file(archive, name.text))) return;
  archive->descriptor = open(name.text, O_WRONLY | O_CLOEXEC);
  wh_archive_check(archive, archive->descriptor >= 0);
}

/* HDF5 crashes later on if it cannot close a file, and closing writes. So it is handed a file in memory for
 * that: the real one is either complete already or given up. One that is given up is emptied first, since a
 * limit on the size of files holds in memory too. */
static void close_in_hdf5(const wh_archive *archive) {
  int *descriptor;
  const int sink = memfd_create("sink", 0);
  if (H5Fget_vfd_handle(archive->file, H5P_DEFAULT, (void **)&descriptor) >= 0) dup2(sink, *descriptor);
  close(sink);
  while (archive->status != WHORL_OK &&
         H5Ldelete_by_idx(archive->file, "/", H5_INDEX_NAME, H5_ITER_INC, 0, H5P_DEFAULT) >= 0) {
  }
  H5Fclose(archive->file);
}

/* The new name must be on the disk before an older checkpoint is removed. */
static bool give_name(const wh_archive *archive) {
  file_name name = unfinished(archive);
  if (rename(name.text, archive->path) != 0) return false;
  const int folder = open(dirname(name.text), O_RDONLY);
  if (folder < 0) return true;
  fsync(folder);
  close(folder);
  return true;
}

void wh_writer_close(wh_archive *archive) {
  const bool leads = wh_lays_out(archive);
  errno = 0;
  if (archive->status == WHORL_OK)
    wh_archive_check(archive, (!leads || H5Fflush(archive->file, H5F_SCOPE_LOCAL) >= 0) &&
                                  fsync(archive->descriptor) == 0);
  if (archive->file >= 0) close_in_hdf5(archive);
  const bool closed = archive->descriptor < 0 || close(archive->descriptor) == 0;
  if (wh_archive_check(archive, closed)) wh_archive_check(archive, !leads || give_name(archive));
  if (archive->status != WHORL_OK && leads) remove(unfinished(archive).text);
}
