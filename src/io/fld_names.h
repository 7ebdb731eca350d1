/* The Nek format has no names, so a series keeps them beside its files, in name0.names. That is a JSON list,
 * with an entry for each run of files that hold the same; docs/post.md has the keys. */
#ifndef WH_IO_FLD_NAMES_H
#define WH_IO_FLD_NAMES_H

#include "io/field_file.h"
#include "io/snapshot.h"

#define WH_NAMES_ENDING ".names"

/* What the format cannot say of a file's mesh. */
typedef struct {
  bool is_axisymmetric;
  int64_t elements;
  const uint8_t *is_solid; /* [elements], or NULL */
} wh_mesh_note;

/* Local. Notes the names of this file and of those to come. A series of u, v, w and p alone needs none,
 * unless there is something to say of its mesh. */
whorl_status wh_fld_note_names(whorl_context *ctx, const wh_fld *fields, wh_mesh_note mesh,
                               wh_series_file which);

/* Local. Names the fields of a Nek file: as was noted, or as in Neko's statistics if the file's name and size
 * are those of one. Otherwise it leaves them with none. */
whorl_status wh_fld_find_names(wh_snapshot *snapshot);

/* The number in a name like field0.f00012, or -1. `stem` gets the length of what precedes ".f". */
int32_t wh_fld_counter(const char *path, int *stem);

#endif
