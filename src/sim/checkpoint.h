/* The checkpoints in an output folder: when one is due, and which to resume from. All is collective. */
#ifndef WH_SIM_CHECKPOINT_H
#define WH_SIM_CHECKPOINT_H

#include "archive/file.h"
#include "sim/output/folder.h"
#include <whorl/simulation.h>

typedef struct {
  wh_folder *folder;
  const wh_mesh *mesh;
  wh_schedule schedule;
  int64_t step;      /* of the last one written or resumed from, or -1 */
  double wrote;      /* the last one of this job, by MPI_Wtime; or its start */
  double longest;    /* seconds that one has taken */
  bool had_substeps; /* the run that wrote the one resumed from; */
  int64_t drags;     /* and a hash of its implicit Brinkman terms, which is 0 for none, as in release 1.0 */
} wh_checkpoints;

/* Saves or loads a run. */
typedef void wh_describe_run(void *run, wh_archive *archive);

/* Goes to the newest one before checkpoints->step, whole or not. False if there is none. */
bool wh_checkpoints_step_back(wh_checkpoints *checkpoints, wh_path *path);

/* Opens the newest one that is whole, or gives NULL if the folder has none. Refuses one of another case. */
whorl_status wh_checkpoints_open(wh_checkpoints *checkpoints, wh_archive **archive);

/* Takes the folder back to where it was when that one was written. */
whorl_status wh_checkpoints_rewind(wh_checkpoints *checkpoints);

whorl_status wh_checkpoints_write(wh_checkpoints *checkpoints, int64_t step, wh_describe_run *describe,
                                  void *run);

/* Removes all but the last two, and the last two of those up to a step that showed no sign of divergence.
 * Those that are marked stay too. */
void wh_checkpoints_prune(const wh_checkpoints *checkpoints, int64_t calm_step);

/* Those that are marked are only renamed. */
void wh_checkpoints_remove_after(wh_checkpoints *checkpoints, int64_t last);

typedef enum { WH_NONE_DUE, WH_DUE, WH_DUE_FOR_GOOD } wh_checkpoint_need;

/* Whether the case wants one after a step. */
wh_checkpoint_need wh_checkpoints_due(wh_checkpoints *checkpoints, const whorl_progress *now,
                                      bool is_overdue);

/* Marks that of this step as one to keep for good. */
whorl_status wh_checkpoints_mark(const wh_checkpoints *checkpoints, int64_t step);

/* A run that ends without a checkpoint leaves just a note. Loading does nothing if there is none. */
whorl_status wh_checkpoints_note_end(const wh_checkpoints *checkpoints, bool loads, wh_describe_run *describe,
                                     void *run);

#endif
