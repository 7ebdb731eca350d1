/* The life of a run: set-up and steps. */
#include <whorl/simulation.h>

#include "base/sized.h"
#include "device/profile.h"
#include "sim/components/particles.h"
#include "sim/dimension.h"
#include "sim/first_step.h"
#include "sim/inlets.h"
#include "sim/room.h"
#include "sim/run.h"
#include "sim/start.h"
#include <math.h>
#include <stdlib.h>

enum { UNTYPICAL_STEPS = 50 }; /* at the start; the profile of a longer run leaves them out */

whorl_status wh_run_refuse_warnings(const whorl_simulation *sim, int earlier) {
  const int count = sim->strict ? sim->ctx->warnings - earlier : 0;
  return wh_case_agree(sim->c, count == 0 ? WHORL_OK
                                          : wh_fail(sim->ctx, WHORL_ERR_INPUT,
                                                    "stopped by %d warning%s, as --strict asks", count,
                                                    count > 1 ? "s" : ""));
}

static whorl_status read_case(whorl_simulation *sim, const char *path,
                              const whorl_simulation_options *options, bool searches) {
  WH_CHECK((searches ? wh_case_read_for_search : wh_case_read)(sim->ctx, path, options->settings,
                                                               options->setting_count, &sim->c));
  wh_case *c = sim->c;
  c->flow.callbacks = (wh_callbacks){options->start, options->boundary, options->source,
                                     options->callback_data, options->callbacks_on_device};
  if (options->output_directory) c->output.folder = wh_case_text(c, "%s", options->output_directory);
  return wh_agree(sim->ctx, c->pool.status);
}

whorl_status wh_run_read_mesh(whorl_simulation *sim, bool resumes, wh_survey *survey) {
  wh_case *c = sim->c;
  WH_CHECK(wh_case_load_mesh(c, &sim->mesh));
  wh_log_regions(sim->mesh);
  if (sim->mesh->whole)
    WH_CHECK(wh_survey_mesh(sim->mesh->whole, wh_case_mesh_name(c), c->flow.order + 1, survey));
  WH_CHECK(wh_survey_mesh(sim->mesh, wh_case_mesh_name(c), c->flow.order + 1, survey));
  WH_CHECK(wh_case_bind_zones(c, sim->mesh));
  return wh_settle_dimension(c, sim->mesh, resumes);
}

static whorl_status check_run(whorl_simulation *sim, const whorl_simulation_options *options,
                              const wh_survey *survey) {
  wh_case *c = sim->c;
  WH_CHECK(wh_check_inlets(c, sim->mesh));
  wh_check_inflow(c, sim->mesh, &sim->lets_in);
  WH_CHECK(wh_signals_create(c, sim->mesh, &sim->signals));
  WH_CHECK(wh_run_refuse_warnings(sim, sim->earlier_warnings));
  const whorl_check_options as_read = {.settings = options->settings,
                                       .setting_count = options->setting_count};
  return wh_check_room(c, &as_read, sim->mesh, survey);
}

void wh_run_describe(const whorl_simulation *sim) {
  whorl_device_info device = {.size = sizeof device};
  whorl_device_describe(whorl_context_device(sim->ctx), &device);
  wh_info(sim->ctx, "%s: %s%s%lld elements of order %d, on %d rank%s (%s). Results go to %s", sim->c->path,
          sim->mesh->is_plane ? wh_flow_kind(sim->mesh) : "", sim->mesh->is_plane ? " flow in " : "",
          (long long)sim->mesh->entities[3], sim->c->flow.order, sim->ctx->ranks,
          sim->ctx->ranks > 1 ? "s" : "", device.name, sim->folder.path);
  if (sim->c->why_slab)
    wh_info(sim->ctx, "The 2D mesh is solved as a periodic 3D slab, since %s", sim->c->why_slab);
}

/* A resumed run does not need the files that it started from. */
static whorl_status start_flow(whorl_simulation *sim, bool resumes) {
  wh_case *c = sim->c;
  WH_CHECK(resumes ? wh_case_agree(c, wh_flow_create(sim->mesh, &c->flow, &sim->flow))
                   : wh_start_flow(c, sim->mesh, &sim->folder, &sim->flow));
  sim->clock = (wh_clock){.time = wh_flow_now(sim->flow)->time};
  sim->progress = (whorl_progress){.time = sim->clock.time,
                                   .start_time = c->clock.start,
                                   .end_time = c->clock.end,
                                   .energy = wh_flow_now(sim->flow)->energy,
                                   .finished = sim->clock.time == c->clock.end};
  if (!isfinite(sim->progress.energy))
    return WH_CASE_FAULT(c, "%s: case.fluid.initial_condition: the velocity is not finite everywhere",
                         c->path);
  return WHORL_OK;
}

/* Makes the state, from the newest checkpoint if there is one. Touches no file. */
static whorl_status make_state(whorl_simulation *sim, bool fresh) {
  wh_archive *archive = NULL;
  whorl_status st = WHORL_OK;
  if (!fresh) WH_TRY(wh_checkpoints_open(&sim->checkpoints, &archive));
  WH_TRY(start_flow(sim, archive));
  WH_TRY(wh_watch_create(sim->c, sim->flow, &sim->clock, sim->strict, &sim->watch));
  WH_TRY(wh_pace_create(sim->c, sim->mesh, sim->flow, &sim->clock, &sim->signals, &sim->pace));
  sim->pace.mass.of_inflow = sim->lets_in;
  WH_TRY(wh_outputs_create(sim->c, &sim->folder, sim->mesh, sim->flow, &sim->outputs));
  if (archive) wh_run_load(sim, archive);
  if (!archive) WH_TRY(wh_particles_restart(sim->c, sim->mesh));
  wh_case_take_references(sim->c, sim->flow);
done:
  WH_CHECK(wh_archive_close(archive));
  return st;
}

static whorl_status open_outputs(whorl_simulation *sim) {
  const bool resumes = sim->checkpoints.step >= 0;
  sim->is_open = true;
  WH_CHECK(resumes ? wh_checkpoints_rewind(&sim->checkpoints) : wh_folder_start_over(&sim->folder));
  sim->report.outputs = &sim->outputs;
  WH_CHECK(wh_outputs_open(&sim->outputs));
  if (resumes) {
    wh_info(sim->ctx, "resuming from the checkpoint of step %lld, at time %.15g", (long long)sim->clock.step,
            sim->clock.time);
    return WHORL_OK;
  }
  WH_CHECK(wh_outputs_write(&sim->outputs, &sim->progress, false, true));
  return wh_run_keep(sim, &(wh_requests){0});
}

static whorl_status set_up(whorl_simulation *sim) {
  const double began = sim->report.began;
  WH_CHECK(wh_folder_claim(sim->c, sim->mesh, sim->fresh, &sim->folder));
  wh_run_describe(sim);
  sim->checkpoints =
      (wh_checkpoints){&sim->folder, sim->mesh, sim->c->checkpoints.schedule, -1, .wrote = began};
  sim->job = wh_job_begin(began);
  const whorl_status st = make_state(sim, sim->fresh);
  if (st == WHORL_ERR_MEMORY) wh_advise_on_memory(sim->ctx);
  WH_CHECK(st);
  wh_pace_check(&sim->pace);
  WH_CHECK(wh_run_refuse_warnings(sim, sim->earlier_warnings));
  bool finished = false;
  if (!sim->fresh) WH_CHECK(wh_run_find_finished(sim, &finished));
  if (!finished) WH_CHECK(open_outputs(sim));
  sim->last_step_end = MPI_Wtime();
  return WHORL_OK;
}

static whorl_status read_options(whorl_context *ctx, const char *case_file,
                                 const whorl_simulation_options *given, whorl_simulation_options *options) {
  WH_CHECK(wh_read_sized(ctx, "whorl_simulation_options", given, options, sizeof *options));
  return wh_check_case_arguments(ctx, case_file, options->settings, options->setting_count);
}

whorl_status wh_run_read_case(whorl_simulation *sim, whorl_context *ctx, const char *path,
                              const whorl_simulation_options *options, bool searches,
                              whorl_simulation_options *chosen) {
  *chosen = (whorl_simulation_options){0};
  sim->ctx = ctx;
  WH_CHECK(wh_agree(ctx, read_options(ctx, path, options, chosen)));
  *sim = (whorl_simulation){.ctx = ctx,
                            .strict = chosen->strict,
                            .profiles = chosen->profile,
                            .fresh = chosen->fresh,
                            .earlier_warnings = ctx->warnings};
  sim->report = (wh_report){.now = &sim->progress, .began = MPI_Wtime()};
  return read_case(sim, path, chosen, searches);
}

whorl_status wh_run_read(whorl_simulation *sim, whorl_context *ctx, const char *path,
                         const whorl_simulation_options *options, bool searches) {
  whorl_simulation_options chosen;
  wh_survey survey;
  WH_CHECK(wh_run_read_case(sim, ctx, path, options, searches, &chosen));
  if (searches && wh_case_mover(sim->c))
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "%s: %s: a mesh that moves has no steady state and no modes",
                   sim->c->path, wh_case_mover(sim->c));
  WH_CHECK(wh_run_read_mesh(sim, !chosen.fresh && !searches, &survey));
  return check_run(sim, &chosen, &survey);
}

whorl_status whorl_simulation_create(whorl_context *ctx, const char *case_file,
                                     const whorl_simulation_options *options, whorl_simulation **out) {
  *out = NULL;
  whorl_simulation *sim = calloc(1, sizeof *sim);
  if (!sim) return wh_agree(ctx, wh_fail(ctx, WHORL_ERR_MEMORY, "out of memory for a simulation"));
  whorl_status st = wh_run_read(sim, ctx, case_file, options, false);
  if (st == WHORL_OK) st = set_up(sim);
  wh_report_set_up(&sim->report, st);
  if (st == WHORL_OK)
    *out = sim;
  else
    whorl_simulation_destroy(sim);
  return st;
}

void wh_run_release(whorl_simulation *simulation) {
  whorl_context_bind(simulation->ctx);
  const int64_t steps = simulation->steps_taken;
  if (simulation->profiles && steps > 0 && simulation->flow && simulation->ctx->ranks > 1) {
    const wh_nodes *nodes = &wh_flow_space(simulation->flow)->numbering.nodes;
    wh_info(simulation->ctx, "Rank 0 shares %d of its %d nodes.", nodes->count - nodes->halo_start,
            nodes->count);
  }
  if (simulation->profiles)
    wh_profile_end(simulation->ctx->profile, steps > UNTYPICAL_STEPS ? steps - UNTYPICAL_STEPS : steps);
  wh_report_end(&simulation->report);
  wh_outputs_close(&simulation->outputs);
  wh_folder_release(&simulation->folder);
  wh_flow_destroy(simulation->flow);
  wh_mesh_destroy(simulation->mesh);
  wh_case_destroy(simulation->c);
}

void whorl_simulation_destroy(whorl_simulation *simulation) {
  if (simulation) wh_run_release(simulation);
  free(simulation);
}

/* The first step is of first order. Through a mesh that moves even a steady flow changes, so there it is
 * taken in parts that grow, slowly enough for the scheme to be stable. Bodies feel no fluid in the first
 * five, which must then be very short. */
static whorl_status step_flow(whorl_simulation *sim) {
  const double dt = sim->clock.dt, end = sim->clock.time;
  const bool is_given = sim->c->clock.fixed_step + sim->c->clock.first_step > 0;
  if (!sim->mesh->shift || sim->clock.step > 1 || !(is_given || wh_case_body(sim->c, 0)))
    return wh_flow_step(sim->flow, dt, end);
  double done = 0;
  const int parts = wh_case_body(sim->c, 0) ? 26 : 11;
  for (int left = parts - 1; left >= 0; left--) {
    const double next = dt * exp2(-left / 2.0);
    WH_CHECK(wh_flow_step(sim->flow, next - done, end - (dt - next)));
    done = next;
  }
  return WHORL_OK;
}

static whorl_status advance(whorl_simulation *sim) {
  const wh_case *c = sim->c;
  whorl_progress *now = &sim->progress;
  const double rate = fabs(wh_flow_now(sim->flow)->cfl_rate); /* the clock divides by it: never -0 */
  if (sim->profiles && (sim->steps_taken == 0 || sim->steps_taken == UNTYPICAL_STEPS)) {
    wh_profile_end(sim->ctx->profile, 0);
    WH_CHECK(wh_agree(sim->ctx, wh_profile_start(sim->ctx)));
  }
  const bool first_variable = now->step == 0 && c->clock.fixed_step == 0;
  const double expected = first_variable ? wh_first_cfl_rate(c, sim->mesh, rate) : rate;
  const int warnings = sim->ctx->warnings;
  const wh_clock before = sim->clock;
  wh_clock_tick(&sim->clock, &c->clock, expected, wh_pace_limit(&sim->pace, expected));
  const double cfl = rate * sim->clock.dt;
  WH_CHECK(wh_watch_before_step(&sim->watch, now->time, cfl));
  const double step_start = MPI_Wtime();
  if (wh_pace_crosses_jump(&sim->pace)) wh_flow_expect_jump(sim->flow);
  const whorl_status stepped = step_flow(sim);
  if (stepped == WHORL_ERR_DIVERGED && wh_flow_now(sim->flow)->would_tangle)
    return wh_run_stop_short(sim, &before);
  WH_CHECK(wh_watch_after_step(&sim->watch, stepped));
  WH_CHECK(wh_pace_after_step(&sim->pace));
  if (sim->strict) WH_CHECK(wh_run_refuse_warnings(sim, warnings));
  const double step_end = MPI_Wtime();
  sim->report.solver += step_end - step_start;
  const wh_flow_state *state = wh_flow_now(sim->flow);
  sim->report.steps = ++sim->steps_taken;
  *now = (whorl_progress){.step = sim->clock.step,
                          .time = sim->clock.time,
                          .start_time = c->clock.start,
                          .end_time = c->clock.end,
                          .dt = sim->clock.dt,
                          .cfl = cfl,
                          .energy = state->energy,
                          .step_seconds = step_end - sim->last_step_end,
                          .pressure_iterations = state->pressure.iterations,
                          .velocity_iterations = state->velocity.iterations,
                          .finished = sim->clock.time == c->clock.end,
                          .out_of_time = now->out_of_time};
  sim->last_step_end = step_end;
  const wh_requests requests = wh_find_requests(&sim->job, &sim->checkpoints, now);
  WH_CHECK(wh_outputs_write(&sim->outputs, now, requests.file[WH_ASKS_TO_WRITE], requests.next_meeting > 0));
  WH_CHECK(wh_run_keep(sim, &requests));
  wh_end_requests(&sim->folder, &requests);
  return WHORL_OK;
}

whorl_status whorl_simulation_step(whorl_simulation *simulation) {
  whorl_context_bind(simulation->ctx); /* if that fails, so does the first kernel */
  if (simulation->failed || simulation->progress.finished)
    return wh_fail(simulation->ctx, WHORL_ERR_ARGUMENT, "the run has %s",
                   simulation->failed ? "failed" : "finished");
  whorl_status st = advance(simulation);
  /* This rank may have dropped out alone. If all have, they meet here. */
  if (st == WHORL_ERR_DEVICE || st == WHORL_ERR_COMMUNICATION) st = wh_agree(simulation->ctx, st);
  simulation->failed = st != WHORL_OK;
  if (st == WHORL_ERR_DIVERGED && !wh_flow_now(simulation->flow)->would_tangle) wh_run_retreat(simulation);
  wh_report_note(&simulation->report, st);
  return st;
}

const whorl_progress *whorl_simulation_progress(const whorl_simulation *simulation) {
  return &simulation->progress;
}
