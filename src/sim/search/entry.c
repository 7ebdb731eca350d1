/* whorl_search: its options, and the choice of the search. */
#include "sim/search/errand.h"

#include "base/blas_threads.h"
#include "base/sized.h"
#include "sim/first_step.h"
#include "sim/room.h"
#include <math.h>
#include <omp.h>

enum { MOST_MODES = 500, STEADY_ITERATIONS = 3000, MODE_ITERATIONS = 1000, ITERATIONS_A_MODE = 30 };

static whorl_status check_options(whorl_context *ctx, const whorl_search_options *o) {
  const char *fault = o->kind < WHORL_STEADY_STATE || o->kind > WHORL_OPTIMAL_GROWTH
                          ? "there is no such kind of search"
                      : o->modes < 0 || o->modes > MOST_MODES ? "the number of modes must be 1 to 500"
                      : o->kind == WHORL_OPTIMAL_GROWTH && !(o->growth_time > 0 && isfinite(o->growth_time))
                          ? "the time of growth must be positive"
                      : !(o->wavenumber >= 0 && o->wavenumber < 1e150)
                          ? "the wavenumber must not be negative; its sign only mirrors a mode"
                      : o->tolerance != 0 && !(o->tolerance >= 1e-13 && o->tolerance <= 1e-2)
                          ? "the tolerance must be 1e-13 to 1e-2"
                      : o->max_iterations < 0 ? "the number of iterations must not be negative"
                                              : NULL;
  return fault ? wh_fail(ctx, WHORL_ERR_ARGUMENT, "%s", fault) : WHORL_OK;
}

static void prepare(wh_errand *e) {
  const wh_case *c = e->sim.c;
  const bool is_steady = e->options.kind == WHORL_STEADY_STATE;
  if (e->options.modes == 0) e->options.modes = 1;
  const int64_t most = e->options.max_iterations ? e->options.max_iterations
                       : is_steady               ? STEADY_ITERATIONS
                                                 : MODE_ITERATIONS + ITERATIONS_A_MODE * e->options.modes;
  e->time = c->clock.end;
  e->search = (wh_search){.tolerance = e->options.tolerance > 0 ? e->options.tolerance
                                       : wh_case_rans(c)        ? 1e-4
                                       : is_steady              ? 1e-7
                                                                : 1e-6,
                          .longest_step = c->clock.max_step,
                          .wave_change = is_steady ? 0.3 : 0.025,
                          .most_iterations = (int32_t)(most < INT32_MAX / 2 ? most : INT32_MAX / 2),
                          .cfl = WH_SAFE_CFL,
                          .method = "",
                          .residual = NAN};
  wh_errand_take_diffusivities(e);
  json_object_object_add(c->checked.identity, "command",
                         json_object_new_string(is_steady ? "steady" : "stability"));
}

/* A search needs a step that is a function of the state, and whose fixed points do not depend on its length.
 */
static whorl_status refuse_stabilisers(const wh_errand *e) {
  const wh_flow_settings *flow = &e->sim.c->flow;
  const char *name = NULL;
  for (int32_t n = 0; n < flow->model_count; n++)
    if (flow->model[n].has_history) name = "the les_model dynamic_smagorinsky";
  for (int32_t n = -1; n < flow->scalar_count; n++) {
    const wh_equation_settings *eq = n < 0 ? &flow->velocity : &flow->scalar[n];
    if (eq->frozen) continue;
    if (eq->filter.is_explicit) name = "the source term explicit_filter";
    for (int32_t s = 0; s < eq->source_count && e->options.kind != WHORL_STEADY_STATE; s++)
      if (eq->source[s].type->add_to_advection) name = "the source term gradient_jump_penalty";
  }
  if (!name) return WHORL_OK;
  return wh_fail(e->sim.ctx, WHORL_ERR_UNSUPPORTED, "%s: this search cannot take %s; hpfrt can stabilise it",
                 e->sim.c->path, name);
}

static whorl_status run(wh_errand *e) {
  WH_CHECK(refuse_stabilisers(e));
  prepare(e);
  if (e->search.diffusivity == 0)
    return WH_CASE_FAULT(e->sim.c, "%s: all fields are frozen, so there is nothing to search for",
                         e->sim.c->path);
  if (e->sim.mesh->frames > 0 && e->options.kind != WHORL_STEADY_STATE)
    return WH_CASE_FAULT(
        e->sim.c,
        "%s: whorl stability does not work with periodic sides that differ by a rotation; take the whole ring",
        e->sim.c->path);
  const int own_threads = omp_get_max_threads(), threads = wh_set_blas_threads(1);
  omp_set_num_threads(own_threads); /* which a BLAS that uses OpenMP has set too */
  const whorl_status st =
      (e->options.kind == WHORL_STEADY_STATE ? wh_find_steady_state : wh_find_stability)(e);
  wh_set_blas_threads(threads);
  if (st == WHORL_ERR_MEMORY) wh_advise_on_memory(e->sim.ctx);
  return st == WH_INTERRUPTED ? WHORL_OK : st;
}

whorl_status whorl_search(whorl_context *ctx, const char *case_file,
                          const whorl_simulation_options *simulation, const whorl_search_options *options) {
  wh_errand e = {0};
  whorl_context_bind(ctx);
  whorl_status st = wh_read_sized(ctx, "whorl_search_options", options, &e.options, sizeof e.options);
  WH_CHECK(wh_agree(ctx, st == WHORL_OK ? check_options(ctx, &e.options) : st));
  st = wh_run_read(&e.sim, ctx, case_file, simulation, true);
  if (st == WHORL_OK) st = run(&e);
  wh_run_release(&e.sim);
  return st;
}
