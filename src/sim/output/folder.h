/* The output folder. A hidden file there says whose results it holds, and is locked while a run lasts. */
#ifndef WH_SIM_OUTPUT_FOLDER_H
#define WH_SIM_OUTPUT_FOLDER_H

#include "io/csv.h"
#include "sim/case.h"
#include <stdio.h>

#define WH_HISTORY_FILE "history.csv"
#define WH_RESIDUAL_FILE "residuals.csv"
#define WH_OWNER_FILE ".whorl-case"
#define WH_REPORT_FILE "report.html"
#define WH_BOUNDARY_SERIES "bdry"
#define WH_CHECKPOINT_PREFIX "checkpoint"
#define WH_DAMAGED_SUFFIX ".damaged"
#define WH_DIVERGED_SUFFIX ".diverged"
#define WH_KEEP_SUFFIX ".keep" /* of an empty file that says to keep the checkpoint */
#define WH_END_NOTE ".whorl-finished"

enum { WH_LONGEST_PATH = 1500 }; /* bytes, which leaves a message room for the cause */

typedef struct {
  const wh_case *c;
  const wh_mesh *mesh;
  const char *path;
  FILE *owner; /* the hidden file, on rank 0 */
  /* As of the last checkpoint: the length of each table by its name, and the names of all files. */
  json_object *tables, *files;
  json_object *meanings;  /* of each table: the settings behind its numbers, as a text */
  json_object *old_names; /* of the tables and pictures of the case that this one replaces */
} wh_folder;

/* Collective. Creates and locks the case's folder. Unless `fresh`, refuses one with other results in it. */
whorl_status wh_folder_claim(wh_case *c, const wh_mesh *mesh, bool fresh, wh_folder *folder);

/* The first half of that, with a lock of this name. The caller looks after the results. */
whorl_status wh_folder_lock(wh_case *c, const wh_mesh *mesh, const char *lock, wh_folder *folder);

/* Collective. Removes the results that this case would mix with its own, and marks the folder. */
whorl_status wh_folder_start_over(wh_folder *folder);

/* Opens a table that grows with the run. A resumed run finds it as it was at the checkpoint, and any other
 * starts it with `columns`, which may be several lines. `meaning` holds what else must stay the same for its
 * rows to compare. Can fail on rank 0 alone. */
whorl_status wh_folder_table(const wh_folder *folder, const char *name, const char *columns,
                             const char *meaning, wh_csv *csv);

/* Before that, for a table whose numbers release 1.0 defined otherwise. That noted no meanings. */
void wh_folder_outdate(const wh_folder *folder, const char *name);

/* Collective. Saves or loads the list of its files, and then takes it back to that. */
struct wh_archive;
void wh_folder_archive(wh_folder *folder, struct wh_archive *archive);
whorl_status wh_folder_rewind(const wh_folder *folder);
/* Collective. The number at which a series begins: 0, or past the files that an earlier job of the run has
 * left under this name. The checkpoint has no count for an output that the jobs since have gone without. */
int32_t wh_folder_first_field_file(const wh_folder *folder, const char *series);
int32_t wh_folder_first_picture(const wh_folder *folder, const char *series);

/* The rest is local. */

typedef struct {
  char text[PATH_MAX];
} wh_path;

WH_PRINTF(2) wh_path wh_folder_path(const wh_folder *folder, const char *format, ...);

/* Whether the case would write a file of this name. */
bool wh_folder_is_result(const wh_folder *folder, const char *name);

/* Whether the file at `path`, links followed, is one of those. */
bool wh_folder_would_replace(const wh_folder *folder, const char *path);

/* Removes the files that are `chosen`, on the rank that calls. */
whorl_status wh_folder_remove(const wh_folder *folder, bool (*chosen)(const void *data, const char *name),
                              const void *data);

/* The step of a checkpoint of this name, or -1. The suffix is empty for one to resume from. */
int64_t wh_checkpoint_step(const char *name, const char **suffix);

/* Refuses a result whose identity is not that of the folder's case. */
whorl_status wh_folder_match(const wh_folder *folder, json_object *identity, const char *result);

/* These are for rank 0. The first marks the folder as the case's. The second removes the note that the run
 * has finished, which must go before any result does. */
whorl_status wh_folder_mark(const wh_folder *folder, bool starts_over);
whorl_status wh_folder_unfinish(const wh_folder *folder);

/* The names of the tables and pictures that the folder has had, as keys. The caller puts the object. */
json_object *wh_folder_read_names(const wh_folder *folder);
whorl_status wh_folder_note_names(const wh_folder *folder, bool starts_over); /* adds the case's */

whorl_status wh_folder_fault(const wh_folder *folder, const char *action); /* from errno */

void wh_folder_release(wh_folder *folder); /* Accepts a zeroed one. */

#endif
