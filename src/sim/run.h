/* The inside of a simulation. */
#ifndef WH_SIM_RUN_H
#define WH_SIM_RUN_H

#include "sem/survey.h"
#include "sim/output/report.h"
#include "sim/pace.h"
#include "sim/requests.h"
#include "sim/watch.h"

struct whorl_simulation {
  whorl_context *ctx;
  wh_case *c;
  wh_mesh *mesh;
  wh_flow *flow;
  wh_folder folder;
  wh_outputs outputs;
  wh_report report;
  wh_checkpoints checkpoints;
  wh_job job;
  wh_clock clock;
  wh_signals signals;
  wh_pace pace;
  wh_watch watch;
  bool lets_in; /* a closed domain does, as the set-up has said */
  whorl_progress progress;
  double last_step_end; /* by MPI_Wtime */
  int64_t steps_taken;  /* by this process */
  bool strict, failed, profiles, fresh;
  bool is_open;         /* to be written; a run that had finished before is left as it is */
  bool is_rewritten;    /* the program has replaced a field since the last checkpoint */
  int earlier_warnings; /* on the context, before this simulation */
};

/* All are collective. */

/* Gives a zeroed simulation its context, its case and its mesh. For a search the case needs no end_time, and
 * takes the numerics that flow/map.h asks for. Release it whether or not this fails. */
whorl_status wh_run_read(whorl_simulation *sim, whorl_context *ctx, const char *path,
                         const whorl_simulation_options *options, bool searches);
void wh_run_release(whorl_simulation *sim);

/* Its first two parts, between which the case may be changed. They do not check that a run could be made. */
whorl_status wh_run_read_case(whorl_simulation *sim, whorl_context *ctx, const char *path,
                              const whorl_simulation_options *options, bool searches,
                              whorl_simulation_options *chosen);
whorl_status wh_run_read_mesh(whorl_simulation *sim, bool resumes, wh_survey *survey);

void wh_run_describe(const whorl_simulation *sim); /* in the log, once it has its folder */

/* Under --strict, fails if the context has more warnings than these. */
whorl_status wh_run_refuse_warnings(const whorl_simulation *sim, int earlier);

/* Loads the state from an open checkpoint, and touches no file. */
void wh_run_load(whorl_simulation *sim, wh_archive *archive);

/* Finds out whether an earlier run has reached the end time, and if so takes its progress. */
whorl_status wh_run_find_finished(whorl_simulation *sim, bool *finished);

/* After the outputs of the start or of a step: writes a checkpoint if one is due or asked for. */
whorl_status wh_run_keep(whorl_simulation *sim, const wh_requests *requests);

/* After a step that the flow has taken back, since its mesh would tangle: sets the clock back, writes a
 * checkpoint, and fails. */
whorl_status wh_run_stop_short(whorl_simulation *sim, const wh_clock *before);

/* After divergence: removes this job's checkpoints of the steps that led up to it, and adds to the last error
 * where the run would resume. */
void wh_run_retreat(whorl_simulation *sim);

#endif
