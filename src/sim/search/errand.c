#include "sim/search/errand.h"

#include "sim/first_step.h"
#include "sim/start.h"
#include <math.h>

static void note_equation(const wh_equation_settings *eq, bool is_renewed, wh_search *search) {
  if (eq->frozen) return;
  search->diffusivity = fmax(search->diffusivity, eq->diffusivity);
  if (!is_renewed) search->least_diffusivity = fmin(search->least_diffusivity, eq->diffusivity);
  if (eq->filter.modes > 0) search->filter_rate = fmax(search->filter_rate, eq->filter.weight);
}

void wh_errand_take_diffusivities(wh_errand *e) {
  const wh_case *c = e->sim.c;
  e->search.diffusivity = 0;
  e->search.least_diffusivity = INFINITY;
  e->search.diffusion_rate = wh_diffusion_rate(c, e->sim.mesh);
  bool is_open = false;
  for (int32_t z = 0; z < e->sim.mesh->zone_count; z++)
    is_open |= c->flow.velocity.boundary[z].type->fixes_pressure;
  note_equation(&c->flow.velocity, is_open, &e->search);
  for (int32_t n = 0; n < c->flow.scalar_count; n++) /* k and tau have their own sinks */
    note_equation(&c->scalar[n], n >= wh_case_listed_scalars(c), &e->search);
}

/* A file to start from may be of any time. */
whorl_status wh_errand_start(wh_errand *e, const wh_folder *folder) {
  wh_case *c = e->sim.c;
  c->clock.end = INFINITY;
  const whorl_status st = wh_start_flow(c, e->sim.mesh, folder, &e->sim.flow);
  c->clock.end = e->time;
  WH_CHECK(st);
  wh_flow_set_time(e->sim.flow, e->time);
  if (isfinite(wh_flow_now(e->sim.flow)->energy)) return wh_flow_renew_rates(e->sim.flow);
  return WH_CASE_FAULT(c, "%s: case.fluid.initial_condition: the velocity is not finite everywhere", c->path);
}

void wh_errand_begin(wh_errand *e) {
  whorl_simulation *sim = &e->sim;
  wh_run_describe(sim);
  if (sim->signals.count > 0)
    wh_info(sim->ctx, "formulas that depend on t are taken at the end_time, %g", e->time);
  sim->checkpoints = (wh_checkpoints){&sim->folder, sim->mesh, .step = -1, .wrote = sim->report.began};
  sim->job = wh_job_begin(sim->report.began);
  sim->last_step_end = MPI_Wtime();
}

static int tell(wh_errand *e) {
  e->progress.method = e->search.method;
  e->progress.residual = e->search.residual;
  e->progress.iterations = e->search.iterations;
  int stops = e->options.callback && e->options.callback(e->options.callback_data, &e->progress) != 0;
  MPI_Allreduce(MPI_IN_PLACE, &stops, 1, MPI_INT, MPI_MAX, e->sim.ctx->comm);
  return stops;
}

whorl_status wh_errand_pulse(wh_errand *e, whorl_status (*keep)(void *data), void *data) {
  whorl_simulation *sim = &e->sim;
  const int64_t steps = e->search.map->steps;
  if (sim->profiles && sim->steps_taken == 0) WH_CHECK(wh_agree(sim->ctx, wh_profile_start(sim->ctx)));
  sim->progress.step_seconds = MPI_Wtime() - sim->last_step_end;
  sim->report.solver += sim->progress.step_seconds;
  sim->report.steps = sim->steps_taken = e->progress.steps += steps - sim->progress.step;
  sim->progress.step = steps;
  sim->job.next_meeting = 0;
  const wh_requests requests = wh_find_requests(&sim->job, &sim->checkpoints, &sim->progress);
  e->progress.out_of_time = requests.stop;
  const bool stops = tell(e) || requests.stop;
  if (stops || requests.file[WH_ASKS_FOR_CHECKPOINT] || (requests.is_overdue && sim->c->checkpoints.wanted)) {
    WH_CHECK(keep(data));
    sim->checkpoints.wrote = MPI_Wtime();
  }
  wh_end_requests(&sim->folder, &requests);
  sim->last_step_end = MPI_Wtime();
  return stops ? WH_INTERRUPTED : WHORL_OK;
}

void wh_errand_finish(wh_errand *e) {
  e->progress.finished = true;
  tell(e);
}
