/* What a checkpoint holds of a run, and at which steps the run keeps or drops one. */
#include "sim/run.h"

#include "flow/renew.h"
#include <stdio.h>

static void describe_progress(void *run, wh_archive *archive) {
  whorl_progress *now = run;
  wh_archive_enter(archive, "progress");
  wh_archive_int64(archive, "step", &now->step);
  wh_archive_real(archive, "time", &now->time);
  wh_archive_real(archive, "dt", &now->dt);
  wh_archive_real(archive, "cfl", &now->cfl);
  wh_archive_real(archive, "energy", &now->energy);
  wh_archive_int32(archive, "pressure_iterations", &now->pressure_iterations);
  wh_archive_int32(archive, "velocity_iterations", &now->velocity_iterations);
  wh_archive_leave(archive);
}

static int64_t hash_drags(const wh_case *c) {
  uint64_t hash = 0;
  for (int32_t n = 0; n < c->flow.velocity.source_count; n++)
    if (c->flow.velocity.source[n].type->has_bodies)
      hash = 3 * hash + c->flow.velocity.source[n].type->is_drag;
  return (int64_t)(hash % INT64_MAX);
}

/* The folder comes last, since an output may write a file as it is saved. */
static void describe_run(void *run, wh_archive *archive) {
  whorl_simulation *sim = run;
  describe_progress(&sim->progress, archive);
  wh_clock_archive(&sim->clock, archive);
  wh_archive_enter(archive, "run");
  wh_watch_archive(&sim->watch, archive);
  wh_pace_archive(&sim->pace, archive);
  wh_schedule_archive(&sim->checkpoints.schedule, archive, "checkpoints");
  sim->checkpoints.drags = wh_archive_loads(archive) ? 0 : hash_drags(sim->c);
  wh_archive_int64(archive, "implicit_drags", &sim->checkpoints.drags);
  wh_archive_leave(archive);
  wh_flow_archive(sim->flow, archive);
  wh_outputs_archive(&sim->outputs, archive);
  wh_folder_archive(&sim->folder, archive);
}

void wh_run_load(whorl_simulation *sim, wh_archive *archive) {
  describe_run(sim, archive);
  sim->progress.finished = false;
  const bool has_other_terms = sim->checkpoints.had_substeps != (sim->c->flow.substep_cfl > 0) ||
                               sim->checkpoints.drags != hash_drags(sim->c);
  if (has_other_terms && wh_archive_status(archive) == WHORL_OK) wh_flow_renew_terms(sim->flow);
}

whorl_status wh_run_find_finished(whorl_simulation *sim, bool *finished) {
  whorl_progress noted = sim->progress;
  noted.step = -1;
  WH_CHECK(wh_checkpoints_note_end(&sim->checkpoints, true, describe_progress, &noted));
  if (noted.step < 0) noted = sim->progress, noted.step = sim->checkpoints.step;
  *finished =
      noted.step >= 0 && wh_clock_has_ended(&(wh_clock){.time = noted.time, .dt = noted.dt}, &sim->c->clock);
  if (!*finished) return WHORL_OK;
  sim->progress = noted;
  sim->progress.finished = true;
  wh_info(sim->ctx,
          "this run has reached time %.15g already. A later end_time extends it, and --fresh repeats it",
          noted.time);
  return WHORL_OK;
}

static whorl_status write_checkpoint(whorl_simulation *sim) {
  const int64_t step = sim->progress.step;
  if (sim->checkpoints.step == step && !sim->is_rewritten) return WHORL_OK;
  if (sim->watch.leap > 0) {
    wh_warn(sim->ctx, "step %lld: the flow seems to diverge, so it gets no checkpoint", (long long)step);
    return wh_outputs_wait(&sim->outputs);
  }
  WH_CHECK(wh_outputs_wait(&sim->outputs));
  const double began = MPI_Wtime();
  WH_CHECK(wh_flow_show_mesh(sim->flow));
  const whorl_status st = wh_checkpoints_write(&sim->checkpoints, step, describe_run, sim);
  if (st == WHORL_OK) {
    sim->is_rewritten = false;
    wh_checkpoints_prune(&sim->checkpoints, sim->watch.calm_step);
  }
  const double seconds = MPI_Wtime() - began;
  sim->report.checkpoints += seconds;
  if (seconds > sim->checkpoints.longest) sim->checkpoints.longest = seconds;
  return st;
}

whorl_status wh_run_keep(whorl_simulation *sim, const wh_requests *requests) {
  whorl_progress *now = &sim->progress;
  const bool stops =
      requests->stop && !now->finished && (!now->out_of_time || requests->file[WH_ASKS_TO_STOP]);
  if (stops) now->out_of_time = requests->stop;
  const wh_checkpoint_need need = wh_checkpoints_due(&sim->checkpoints, now, requests->is_overdue);
  if (need == WH_DUE_FOR_GOOD) WH_CHECK(wh_checkpoints_mark(&sim->checkpoints, now->step));
  if (need != WH_NONE_DUE || stops || requests->file[WH_ASKS_FOR_CHECKPOINT]) WH_CHECK(write_checkpoint(sim));
  if (!now->finished || sim->checkpoints.step == now->step) return WHORL_OK;
  WH_CHECK(wh_outputs_wait(&sim->outputs));
  return wh_checkpoints_note_end(&sim->checkpoints, false, describe_progress, now);
}

whorl_status wh_run_stop_short(whorl_simulation *sim, const wh_clock *before) {
  char cause[512];
  snprintf(cause, sizeof cause, "%s", whorl_last_error(sim->ctx));
  if (before->step == 0)
    return wh_fail(sim->ctx, WHORL_ERR_DIVERGED, "%s: in the first step, %s", wh_case_mover(sim->c), cause);
  sim->clock = *before;
  sim->watch.leap = 0;
  WH_CHECK(write_checkpoint(sim));
  return wh_fail(
      sim->ctx, WHORL_ERR_DIVERGED,
      "%s: %s. The run has stopped with a checkpoint of step %lld, at time %g. Move the mesh less there, or give that "
      "checkpoint as the restart_file of another mesh",
      wh_case_mover(sim->c), cause, (long long)before->step, before->time);
}

void wh_run_retreat(whorl_simulation *sim) {
  const long long calm = sim->watch.calm_step, first = sim->clock.step - 1 - sim->steps_taken;
  if (sim->watch.has_built_up) wh_checkpoints_remove_after(&sim->checkpoints, calm > first ? calm : first);
  const long long newest = sim->checkpoints.step;
  if (newest < 0) return;
  wh_set_error(sim->ctx, "%s. The run would resume from step %lld", whorl_last_error(sim->ctx), newest);
  if (sim->watch.has_built_up && newest > calm)
    wh_set_error(sim->ctx,
                 "%s; the trouble may have begun after step %lld, so consider removing later checkpoints",
                 whorl_last_error(sim->ctx), calm);
}

whorl_status whorl_simulation_checkpoint(whorl_simulation *simulation, int32_t force) {
  whorl_context_bind(simulation->ctx);
  if (simulation->failed) return wh_fail(simulation->ctx, WHORL_ERR_ARGUMENT, "the run has failed");
  if (!simulation->is_open) return WHORL_OK; /* it had finished before */
  const whorl_status st = force || simulation->c->checkpoints.wanted ? write_checkpoint(simulation)
                                                                     : wh_outputs_wait(&simulation->outputs);
  wh_report_note(&simulation->report, st);
  return st;
}
