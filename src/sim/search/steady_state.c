/* whorl steady: the search as a run, with its checkpoints and outputs. */
#include "search/steady.h"
#include "sim/first_step.h"
#include "sim/search/errand.h"
#include <math.h>

typedef struct {
  wh_errand *errand;
  wh_steady steady;
  wh_csv residuals;
  double elapsed; /* in the flow, over all iterations */
} seeker;

static void describe(void *data, wh_archive *archive) {
  seeker *s = data;
  wh_flow_archive(s->errand->sim.flow, archive);
  wh_steady_archive(&s->steady, archive);
  wh_archive_real(archive, "elapsed", &s->elapsed);
  wh_folder_archive(&s->errand->sim.folder, archive);
}

static whorl_status keep(void *data) {
  seeker *s = data;
  wh_checkpoints *checkpoints = &s->errand->sim.checkpoints;
  WH_CHECK(wh_checkpoints_write(checkpoints, s->steady.map.steps, describe, s));
  wh_checkpoints_prune(checkpoints, s->steady.map.steps);
  return WHORL_OK;
}

static whorl_status pulse(void *data) {
  seeker *s = data;
  whorl_simulation *sim = &s->errand->sim;
  const wh_search *search = &s->errand->search;
  s->elapsed += (double)(search->map->steps - sim->progress.step) * search->map->dt;
  const double row[] = {search->iterations, (double)search->map->steps, s->elapsed, search->map->dt,
                        search->residual};
  WH_CHECK(wh_agree(sim->ctx, wh_csv_append(&s->residuals, row, sizeof row / sizeof *row)));
  wh_report_note(&sim->report, WHORL_OK);
  return wh_errand_pulse(s->errand, keep, s);
}

static whorl_status make_state(seeker *s, wh_archive *archive) {
  wh_errand *e = s->errand;
  whorl_simulation *sim = &e->sim;
  WH_CHECK(archive ? wh_case_agree(sim->c, wh_flow_create(sim->mesh, &sim->c->flow, &sim->flow))
                   : wh_errand_start(e, &sim->folder));
  WH_CHECK(wh_case_agree(sim->c, wh_map_admit(sim->flow)));
  WH_CHECK(wh_outputs_create(sim->c, &sim->folder, sim->mesh, sim->flow, &sim->outputs));
  WH_CHECK(wh_steady_create(&e->search, sim->flow, e->time, &s->steady));
  if (archive) describe(s, archive);
  wh_case_take_references(sim->c, sim->flow);
  wh_errand_take_diffusivities(e);
  sim->progress = (whorl_progress){
      .step = s->steady.map.steps, .time = e->time, .start_time = e->time, .end_time = e->time};
  return WHORL_OK;
}

static whorl_status set_up(seeker *s) {
  whorl_simulation *sim = &s->errand->sim;
  wh_archive *archive = NULL;
  WH_CHECK(wh_folder_claim(sim->c, sim->mesh, sim->fresh, &sim->folder));
  wh_errand_begin(s->errand);
  whorl_status st = sim->fresh ? WHORL_OK : wh_checkpoints_open(&sim->checkpoints, &archive);
  if (st == WHORL_OK) st = make_state(s, archive);
  const bool resumes = archive;
  WH_CHECK(wh_archive_close(archive));
  WH_CHECK(st);
  WH_CHECK(wh_run_refuse_warnings(sim, sim->earlier_warnings));
  WH_CHECK(resumes ? wh_checkpoints_rewind(&sim->checkpoints) : wh_folder_start_over(&sim->folder));
  if (resumes) wh_info(sim->ctx, "resuming after iteration %d", s->errand->search.iterations);
  sim->report.outputs = &sim->outputs;
  wh_report_set_up(&sim->report, WHORL_OK);
  sim->last_step_end = MPI_Wtime();
  return wh_agree(sim->ctx, wh_folder_table(&sim->folder, WH_RESIDUAL_FILE, "iteration,step,time,dt,residual",
                                            "", &s->residuals));
}

/* As at the end of a run, at which every component is due. */
static whorl_status write_results(seeker *s) {
  whorl_simulation *sim = &s->errand->sim;
  wh_case *c = sim->c;
  const wh_flow_state *now = wh_flow_now(sim->flow);
  const double dt = s->steady.map.dt;
  if (c->checkpoints.wanted) WH_CHECK(keep(s));
  c->clock.fixed_step = dt;
  wh_mass_watch mass = {.of_inflow = sim->lets_in};
  WH_CHECK(wh_watch_mass(&mass, c, sim->flow,
                         &(wh_clock){.step = s->steady.map.steps, .time = c->clock.end, .dt = dt}, 0));
  WH_CHECK(wh_run_refuse_warnings(sim, sim->earlier_warnings));
  for (int32_t n = 0; n < c->component_count; n++)
    c->component[n].compute = c->component[n].output = (wh_trigger){.with_fields = true};
  sim->progress.step = s->steady.map.steps;
  sim->progress.dt = dt;
  sim->progress.cfl = dt * now->cfl_rate;
  sim->progress.energy = now->energy;
  sim->progress.finished = true;
  WH_CHECK(wh_outputs_open(&sim->outputs));
  return wh_outputs_write(&sim->outputs, &sim->progress, true, true);
}

static whorl_status search(seeker *s) {
  whorl_simulation *sim = &s->errand->sim;
  const double rate = wh_first_cfl_rate(sim->c, sim->mesh, fabs(wh_flow_now(sim->flow)->cfl_rate));
  const whorl_status st = wh_steady_find(&s->steady, sim->c->clock.target_cfl / rate);
  if (st != WHORL_ERR_DIVERGED) return st;
  if (!wh_search_is_spent(&s->errand->search))
    return wh_fail(sim->ctx, st, "%s. Try a higher order or a finer mesh, or a lower time.max_timestep",
                   whorl_last_error(sim->ctx));
  char cause[WH_MESSAGE_SIZE];
  snprintf(cause, sizeof cause, "%s", whorl_last_error(sim->ctx));
  WH_CHECK(keep(s));
  return wh_fail(
      sim->ctx, st,
      "%s. If the case has one, start from that of a nearby case, such as at a lower Re; or go on with a larger --max-iterations",
      cause);
}

whorl_status wh_find_steady_state(wh_errand *e) {
  seeker s = {.errand = e};
  e->search.pulse = pulse;
  e->search.data = &s;
  whorl_status st = set_up(&s);
  if (st == WHORL_OK) st = search(&s);
  if (st == WHORL_OK) st = write_results(&s);
  if (st == WHORL_OK) wh_errand_finish(e);
  if (e->sim.report.outputs && st != WH_INTERRUPTED) wh_report_note(&e->sim.report, st);
  wh_csv_close(&s.residuals);
  wh_steady_release(&s.steady);
  e->search.map = NULL;
  return st;
}
