/* The inside of an archive, and its HDF5 datasets. */
#ifndef WH_ARCHIVE_DATASET_H
#define WH_ARCHIVE_DATASET_H

#include "archive/file.h"
#include "mesh/slices.h"
#include <hdf5.h>
#include <limits.h>

struct wh_archive {
  wh_pool pool;
  const wh_mesh *mesh;
  wh_slices slices;
  const wh_mesh *other; /* the last that an item was of, if not that one */
  wh_slices of_other;
  bool loads;
  whorl_status status;    /* the same on all ranks */
  hid_t file;             /* of a new one, only on rank 0 */
  int descriptor;         /* of a new one, on every rank */
  int layout;             /* the file in memory that HDF5 writes in its place */
  struct wh_extent *room; /* that the large items take in it */
  H5E_auto2_t printer;    /* of HDF5's errors, which is off while the archive is open */
  void *printer_data;
  char path[PATH_MAX], group[PATH_MAX];
};

/* An array of `fields` by `rows` by `width`. A plain list has rows alone. */
typedef struct {
  hid_t id;
  bool is_list, is_real; /* in memory, it holds doubles or else int64_t */
  hsize_t fields, rows, width;
  uint64_t checksum; /* of what this rank has moved */
  int64_t offset;    /* of its values in a new file */
} wh_dataset;

static inline bool wh_lays_out(const wh_archive *archive) { return archive->pool.ctx->rank == 0; }

/* Collective. They leave their outcome in the archive's status. */
void wh_writer_open(wh_archive *archive);
void wh_writer_set_aside(wh_archive *archive, int64_t start, int64_t bytes); /* for a large item */
void wh_writer_close(wh_archive *archive);

/* Collective. Fails the archive unless all ranks have succeeded, and returns whether it is still good. For a
 * new file, errno gives the cause. */
bool wh_archive_check(wh_archive *archive, bool succeeded);

/* Local. Opens a dataset by its full name and describes it. Its id is negative if that fails. */
wh_dataset wh_dataset_open(hid_t file, const char *path);

/* Collective. Opens an item of the current group. Returns false if there is none. */
bool wh_dataset_find(wh_archive *archive, const char *name, wh_dataset *dataset);

/* Collective. Makes the item that `dataset` describes, or finds one like it. Only then must it be ended. */
bool wh_dataset_begin(wh_archive *archive, const char *name, hid_t stored_type, wh_dataset *dataset);
bool wh_dataset_end(wh_archive *archive, wh_dataset *dataset);

/* Local. Reads or writes some rows of a field, and adds them to the checksum. */
bool wh_dataset_move(const wh_archive *archive, wh_dataset *dataset, hsize_t field, hsize_t first,
                     hsize_t count, void *values);

/* Local. Attributes are single unsigned integers. */
bool wh_attribute_write(hid_t object, const char *name, uint64_t value);
bool wh_attribute_read(hid_t object, const char *name, uint64_t *value);

#define WH_CHECKSUM_ATTRIBUTE "checksum"
#define WH_VERSION_ATTRIBUTE "whorl_checkpoint"
enum { WH_ARCHIVE_VERSION = 2 }; /* only a plane needs more than 1 */

#endif
