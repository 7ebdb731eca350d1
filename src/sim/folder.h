/* The output folder. A hidden file there says whose results it holds, and is locked while a run lasts. */
#ifndef WH_SIM_FOLDER_H
#define WH_SIM_FOLDER_H

#include "io/csv.h"
#include "sim/case.h"
#include <stdio.h>

#define WH_HISTORY_FILE "history.csv"
#define WH_FORCE_FILE_PREFIX "force_torque_"
#define WH_BOUNDARY_SERIES "bdry"

typedef struct {
  const wh_case *c;
  const char *path;
  FILE *owner; /* the hidden file, on rank 0 */
  json_object
      *tables; /* the name of each table that the run has begun, with its length at the last checkpoint */
} wh_folder;

/* Collective. Creates and locks the case's folder. Unless `fresh`, refuses one with other results in it. */
whorl_status wh_folder_claim(wh_case *c, const wh_mesh *mesh, bool fresh, wh_folder *folder);

/* Collective. Removes the results that this case would mix with its own, and marks the folder as the case's.
 */
whorl_status wh_folder_start_over(wh_folder *folder);

/* Opens a table that grows with the run. A resumed run finds it as it was at the checkpoint, and any other
 * starts it with `columns`, which may be several lines. Can fail on rank 0 alone. */
whorl_status wh_folder_table(const wh_folder *folder, const char *name, const char *columns, wh_csv *csv);

void wh_folder_release(wh_folder *folder); /* Accepts a zeroed one. */

#endif
