/* whorl stability: takes the base flow, and has its modes found and written. */
#include "physics/lists.h"
#include "search/steady.h"
#include "sim/case/physics.h"
#include "sim/search/findings.h"
#include <math.h>
#include <string.h>

/* A base flow that drifts by more than this while it crosses the domain is not steady. */
static const double most_drift = 1e-3;

typedef struct {
  wh_errand *errand;
  wh_linear linear;
  wh_journal journal;
  wh_findings findings;
  wh_modes_search modes;
} analysis;

static whorl_status refuse_moving_viscosity(wh_case *c, const wh_equation_settings *eq) {
  for (int32_t n = 0; eq->eddy && !eq->frozen && n < c->flow.scalar_count; n++)
    if (!c->scalar[n].frozen && strcmp(c->scalar[n].name, eq->eddy) == 0)
      return wh_fail(
          c->ctx, WHORL_ERR_UNSUPPORTED,
          "%s: Whorl cannot linearise a diffusivity that moves with the flow; set \"freeze\" for the scalar %s",
          wh_case_scalar_key(c, n), eq->eddy);
  return WHORL_OK;
}

static whorl_status refuse_unfit(const wh_errand *e) {
  wh_case *c = e->sim.c;
  const wh_mesh *mesh = e->sim.mesh;
  const double wavenumber = e->options.wavenumber;
  if (wavenumber > 0 && !mesh->is_plane)
    return WH_CASE_FAULT(c, "a wavenumber needs a 2D or axisymmetric base flow, but this one is 3D");
  if (wh_is_axisymmetric(mesh) && wavenumber != round(wavenumber))
    return WH_CASE_FAULT(c, "the wavenumber round an axis must be a whole number, not %g", wavenumber);
  if (wh_case_coupling(c))
    return wh_fail(
        c->ctx, WHORL_ERR_UNSUPPORTED,
        "%s: Whorl cannot linearise properties that vary, or formulas and models that see the flow",
        wh_case_coupling(c));
  for (const wh_model *m = c->flow.model; m < c->flow.model + c->flow.model_count; m++)
    if (!m->type->is_fixed)
      return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED, "case.simulation_components: Whorl cannot linearise %s",
                     m->type->key.name);
  for (int32_t zone = 0; zone < mesh->zone_count; zone++)
    if (c->flow.velocity.boundary[zone].type->apply)
      return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED,
                     "case.fluid.boundary_conditions: Whorl cannot linearise %s",
                     c->flow.velocity.boundary[zone].type->key.name);
  for (int32_t n = 0; n < c->flow.scalar_count; n++) WH_CHECK(refuse_moving_viscosity(c, &c->scalar[n]));
  return refuse_moving_viscosity(c, &c->flow.velocity);
}

/* A disturbance starts from nothing, and gets nothing through the boundary. A wave of a scalar vanishes on
 * the axis. */
static void take_nothing(const wh_errand *e, wh_equation_settings *eq) {
  wh_case *c = e->sim.c;
  const wh_formula *zero = wh_case_formula(c, "0");
  wh_condition *of_zone = wh_pool_host(&c->pool, e->sim.mesh->zone_count, sizeof *of_zone, "boundaries");
  for (int32_t zone = 0; of_zone && zone < e->sim.mesh->zone_count; zone++) {
    wh_condition *b = &of_zone[zone];
    *b = eq->boundary[zone];
    if (!b->type->is_axis && c->flow.velocity.boundary[zone].type->is_axis && e->options.wavenumber > 0)
      *b = (wh_condition){.type = &wh_dirichlet_condition};
    for (int x = 0; x < 3; x++) b->value[x] = b->flux[x] = zero;
    b->pressure = zero;
    b->backflow_width = 0;
  }
  eq->boundary = of_zone;
  eq->user_start = false;
  for (int x = 0; x < 3; x++) eq->initial[x] = NULL;
}

/* Also finds a number that tells this base flow from others. */
static whorl_status judge_base(analysis *a) {
  wh_errand *e = a->errand;
  wh_steady steady;
  double drift = 0;
  whorl_status st;
  WH_TRY(wh_steady_create(&e->search, e->sim.flow, e->time, &steady));
  WH_TRY(wh_map_get(&steady.map, steady.x));
  WH_TRY(wh_map_noise(&steady.map, steady.other));
  a->journal.base = a->findings.base = wh_state_norm(&steady.map, steady.x) +
                                       wh_state_dot(&steady.map, steady.map.length, steady.x, steady.other);
  if (wh_flow_moves(e->sim.flow, WH_FIELD_U)) WH_TRY(wh_steady_drift(&steady, &a->linear.map, &drift));
  if (drift > most_drift)
    wh_warn(
        e->sim.ctx,
        "%s: the base flow is not steady: at its present rate it would change by %.2g%% while it crosses the domain. `whorl steady` finds one that is",
        e->sim.c->path, 100 * fmin(drift, 1e3));
done:
  wh_steady_release(&steady);
  return st;
}

/* The base flow gives way to the linear one. */
static whorl_status linearise(analysis *a) {
  wh_errand *e = a->errand;
  whorl_simulation *sim = &e->sim;
  wh_case *c = sim->c;
  WH_CHECK(wh_errand_start(e, NULL));
  if (wh_flow_moves(sim->flow, WH_FIELD_U)) WH_CHECK(wh_warn_of_backflow(e));
  WH_CHECK(wh_linearise(sim->flow, e->options.wavenumber, &a->linear));
  const double outflow = e->options.kind == WHORL_DIRECT_MODES ? 0 : a->linear.outflow_rate;
  a->modes.accurate_step = fmin(wh_accurate_step(&e->search, sim->flow), 0.2 / a->linear.drift_rate);
  a->linear.map.dt = fmin(wh_stable_step(&e->search, sim->flow), fmin(a->modes.accurate_step, 1.2 / outflow));
  a->modes.crossing_time = a->findings.crossing_time = wh_crossing_time(&e->search, sim->flow);
  WH_CHECK(judge_base(a));
  WH_CHECK(wh_run_refuse_warnings(sim, sim->earlier_warnings));
  wh_flow_destroy(sim->flow);
  sim->flow = NULL;
  for (int32_t n = 0; n < c->flow.scalar_count; n++) take_nothing(e, &c->scalar[n]);
  take_nothing(e, &c->flow.velocity);
  WH_CHECK(wh_agree(sim->ctx, c->pool.status));
  c->flow.callbacks = (wh_callbacks){0};
  e->search.map = &a->linear.map;
  WH_CHECK(wh_case_agree(
      c, wh_linear_start(&a->linear, &c->flow,
                         e->options.kind == WHORL_OPTIMAL_GROWTH ? WH_NO_HISTORY : WH_WITH_HISTORY)));
  wh_linear_choose(&a->linear, e->options.kind == WHORL_ADJOINT_MODES);
  return WHORL_OK;
}

static whorl_status keep(void *data) { return wh_journal_flush(&((analysis *)data)->journal); }

static whorl_status pulse(void *data) { return wh_errand_pulse(((analysis *)data)->errand, keep, data); }

static whorl_status set_up(analysis *a) {
  wh_errand *e = a->errand;
  whorl_simulation *sim = &e->sim;
  WH_CHECK(wh_case_agree(sim->c, refuse_unfit(e)));
  json_object_object_add(sim->c->checked.identity, "wavenumber",
                         json_object_new_double(e->options.wavenumber));
  WH_CHECK(wh_folder_lock(sim->c, sim->mesh, ".whorl-stability", &sim->folder));
  wh_errand_begin(e);
  WH_CHECK(linearise(a));
  a->journal.map = a->findings.map = &a->linear.map;
  a->journal.stem =
      wh_case_text(sim->c, "%s/%s-iteration", sim->folder.path, wh_name_of_kind(e->options.kind));
  WH_CHECK(wh_agree(sim->ctx, sim->c->pool.status));
  WH_CHECK(wh_journal_create(&a->journal));
  return wh_findings_open(&a->findings);
}

static whorl_status search(analysis *a) {
  wh_errand *e = a->errand;
  const whorl_status st =
      (a->modes.growth_time > 0 ? wh_find_optimal_growth : wh_find_leading_modes)(&a->modes);
  if (st == WHORL_OK) return wh_findings_add(&a->findings, &a->modes);
  char cause[WH_MESSAGE_SIZE];
  snprintf(cause, sizeof cause, "%s", whorl_last_error(e->sim.ctx));
  wh_findings_withdraw(&a->findings);
  if (st != WHORL_ERR_DIVERGED) return st;
  if (!wh_search_is_spent(&e->search))
    return wh_fail(e->sim.ctx, st, "%s. Try a higher order or a finer mesh, or a lower time.max_timestep",
                   cause);
  WH_CHECK(keep(a));
  return wh_fail(e->sim.ctx, st,
                 "%s. Go on with a larger --max-iterations, or try fewer --modes or a larger --tolerance",
                 cause);
}

whorl_status wh_find_stability(wh_errand *e) {
  analysis a = {.errand = e, .findings.errand = e};
  a.modes = (wh_modes_search){&e->search,
                              &a.linear,
                              &a.journal,
                              e->options.modes,
                              e->options.kind == WHORL_OPTIMAL_GROWTH ? e->options.growth_time : 0,
                              .show = wh_findings_show,
                              .data = &a.findings};
  e->search.pulse = pulse;
  e->search.data = &a;
  whorl_status st;
  WH_TRY(set_up(&a));
  st = search(&a);
  const bool has_failed = st != WHORL_OK && st != WH_INTERRUPTED;
  wh_report_findings(&a.findings,
                     has_failed       ? "Failed"
                     : st == WHORL_OK ? "Finished"
                                      : "Stopped",
                     has_failed ? whorl_last_error(e->sim.ctx) : NULL);
  if (st != WHORL_OK) goto done;
  const wh_finding *own = &a.findings.of_kind[e->options.kind];
  e->progress.mode_count = own->count;
  e->progress.growth_rate = own->column[WH_GROWTH_RATE];
  e->progress.frequency = own->column[WH_FREQUENCY];
  e->progress.mode_residual = own->column[WH_RESIDUAL];
  wh_errand_finish(e);
done:
  wh_modes_release(&a.modes);
  wh_findings_release(&a.findings);
  wh_pool_free(&a.journal.pool);
  wh_linear_release(&a.linear);
  e->search.map = NULL;
  return st;
}
