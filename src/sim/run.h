/* The inside of a simulation. */
#ifndef WH_SIM_RUN_H
#define WH_SIM_RUN_H

#include "sim/checkpoint.h"
#include "sim/report.h"

struct whorl_simulation {
  whorl_context *ctx;
  wh_case *c;
  wh_mesh *mesh;
  wh_flow *flow;
  wh_folder folder;
  wh_outputs outputs;
  wh_report report;
  wh_checkpoints checkpoints;
  wh_clock clock;
  whorl_progress progress;
  double last_step_end; /* by MPI_Wtime */
  int64_t steps_taken;  /* by this process */
  bool strict, failed, profiles;
  bool is_open;         /* to be written; a run that had finished before is left as it is */
  bool runs_away;       /* the last step looks like the onset of divergence */
  int earlier_warnings; /* on the context, before this simulation */
  bool has_converged;   /* all solves of some step have */
  int64_t unconverged;  /* solves so far */
};

/* All are collective. */

/* Loads the state from an open checkpoint, and touches no file. */
void wh_run_load(whorl_simulation *sim, wh_archive *archive);

/* Finds out whether an earlier run has reached the end time, and if so takes its progress. */
whorl_status wh_run_find_finished(whorl_simulation *sim, bool *finished);

/* After the outputs of the start or of a step: writes a checkpoint if one is due. */
whorl_status wh_run_keep(whorl_simulation *sim);

#endif
