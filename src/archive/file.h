/* Opens and closes archives. */
#ifndef WH_ARCHIVE_FILE_H
#define WH_ARCHIVE_FILE_H

#include "archive/archive.h"
#include <json.h>

/* All are collective. Close an archive whether or not making it fails. The mesh gives the rows of
 * element-wise items; opening tests every checksum, and fails with WHORL_ERR_UNSUPPORTED for a later version
 * of the format. */
whorl_status wh_archive_create(const wh_mesh *mesh, const char *path, wh_archive **out);
whorl_status wh_archive_open(const wh_mesh *mesh, const char *path, wh_archive **out);

/* Whether the file is an archive with this group at its root. That costs little, since nothing is tested. */
bool wh_archive_holds(whorl_context *ctx, const char *path, const char *group);

whorl_status wh_archive_status(const wh_archive *archive); /* Local. The first failure so far. */

/* Returns the first failure. A new file is on the disk under its name if there was none, and else gone. */
whorl_status wh_archive_close(wh_archive *archive); /* Accepts NULL. */

/* Saves what rank 0 has. Loading replaces *value on every rank. */
bool wh_archive_json(wh_archive *archive, const char *name, json_object **value);

/* That of the rows of an item, or 0 if there is none. */
size_t wh_archive_width(wh_archive *archive, const char *name);

/* Reads rows of one field of an element-wise item, whatever mesh it was saved from. */
bool wh_archive_rows(wh_archive *archive, const char *name, int field, int64_t first, int32_t count,
                     size_t width, double *values);

/* Local. How many groups in the present one hold something of this name. */
int wh_archive_count_groups(const wh_archive *archive, const char *name);

#define WH_ARCHIVE_UNFINISHED ".part"

#endif
