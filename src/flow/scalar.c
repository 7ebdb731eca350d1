/* Scalars, which the flow carries. Their explicit terms are those of the start of a step, so they take the
 * step before the velocity does. */
#include "flow/state.h"

#include "sem/assemble.h"
#include <math.h>

static whorl_status make_constraint(wh_flow *flow, const wh_scalar_boundary *of_zone, wh_constraint *out) {
  const wh_space *space = flow->space;
  wh_pool pool = {.ctx = flow->pool.ctx};
  double *fixed_zone = wh_pool_host(&pool, space->mesh->zone_count, sizeof *fixed_zone, "fixed zones");
  double *fixed = wh_pool_host(&pool, space->listed, sizeof *fixed, "fixed nodes");
  int32_t *rule = wh_pool_host(&pool, space->listed, sizeof *rule, "scalar constraint");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    fixed_zone[zone] = of_zone[zone].kind == WH_GIVEN_VALUE;
  WH_TRY(wh_largest_on_zones(space, fixed_zone, fixed));
  for (int32_t n = 0; n < space->listed; n++) rule[n] = fixed[n] != 0 ? WH_FIXED : WH_FREE;
  out->rule = wh_pool_upload(&flow->pool, rule, space->listed, sizeof *rule, "scalar constraint");
  st = wh_agree(pool.ctx, flow->pool.status);
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status make_patches(wh_flow *flow, wh_scalar *s, const wh_scalar_boundary *of_zone) {
  for (int32_t zone = 0; zone < flow->space->mesh->zone_count; zone++) {
    const wh_scalar_boundary *b = &of_zone[zone];
    if (b->kind == WH_INSULATED) continue;
    WH_CHECK(wh_patches_join(flow, b->kind == WH_GIVEN_VALUE ? &s->fixed : &s->fluxes, zone, b->priority,
                             b->value, s->settings.name));
  }
  return WHORL_OK;
}

static whorl_status prepare_steps(wh_flow *flow, wh_scalar *s, wh_flow_field field) {
  const wh_scalar_settings *settings = &s->settings;
  const wh_space *space = flow->space;
  for (int j = 0; j < 2; j++) {
    s->u[j + 1] = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 1, "scalar");
    s->term[j] = wh_new_vector(space, &flow->pool, WHORL_FLOAT64, 1, "explicit terms of a scalar");
  }
  s->basis = wh_advection_basis(flow, &settings->filter);
  WH_CHECK(wh_sources_create(flow, &settings->terms, field, 1 / settings->capacity, &s->sources));
  WH_CHECK(make_patches(flow, s, settings->boundary));
  wh_constraint constraint = {0};
  if (s->fixed.count > 0) WH_CHECK(make_constraint(flow, settings->boundary, &constraint));
  s->solver = (wh_implicit){.fields = 1,
                            .settings = settings->solver,
                            .inertia = settings->capacity,
                            .diffusivity = settings->conductivity / settings->capacity,
                            .eddy = wh_flow_holder(flow, settings->eddy_field),
                            .eddy_share = settings->eddy_share};
  return wh_implicit_create(flow, settings->name, constraint, &s->solver);
}

whorl_status wh_scalar_create(wh_flow *flow, int32_t index) {
  wh_scalar *s = &flow->scalar[index];
  const wh_flow_field field = WH_FIRST_SCALAR + index;
  s->u[0] = wh_new_vector(flow->space, &flow->pool, WHORL_FLOAT64, 1, "scalar");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  WH_CHECK(wh_evaluate_start(flow, field, &s->settings.initial, s->settings.user_start, flow->force));
  wh_copy_vector(flow->space, flow->force, s->u[0]);
  WH_CHECK(wh_agree(flow->pool.ctx, wh_means_of(flow->space, s->u[0], &s->means)));
  if (!isfinite(s->means.nodal_square))
    return wh_fail(flow->pool.ctx, WHORL_ERR_INPUT,
                   "the initial_condition of the scalar \"%s\" is not finite everywhere", s->settings.name);
  return s->settings.terms.frozen ? WHORL_OK : prepare_steps(flow, s, field);
}

static wh_flow_field field_of(const wh_flow *flow, const wh_scalar *s) {
  return WH_FIRST_SCALAR + (wh_flow_field)(s - flow->scalar);
}

double wh_flow_scalar_size(const wh_flow *flow, wh_flow_field field) {
  return sqrt(flow->scalar[field - WH_FIRST_SCALAR].means.nodal_square);
}

static whorl_status advance(wh_flow *flow, wh_scalar *s, double time, wh_solve_report *report) {
  const wh_scalar_settings *settings = &s->settings;
  WH_CHECK(wh_means_of(flow->space, s->u[0], &s->means));
  const wh_equation equation = {
      1, s->u, s->term, !settings->terms.no_advection, &settings->filter, s->basis, &s->sources};
  wh_advance_explicit_terms(flow, &equation, time);
  wh_patches_add(&s->fluxes, time, 1 / settings->capacity, flow->force);
  wh_patches_set(&s->fixed, time, 1, s->u[0]);
  const double size = sqrt(s->means.nodal_square);
  WH_CHECK(wh_implicit_step(flow, &s->solver, size > 0 ? size : 1, s->u[0], report));
  if (isfinite(report->first_residual + report->last_residual)) return WHORL_OK;
  flow->now.scalar_field = field_of(flow, s);
  return wh_fail(flow->pool.ctx, WHORL_ERR_DIVERGED, "the scalar \"%s\" is no longer finite", settings->name);
}

whorl_status wh_scalars_step(wh_flow *flow, double time) {
  wh_flow_state *now = &flow->now;
  now->scalar = (wh_solve_report){.converged = true};
  for (wh_scalar *s = flow->scalar; s < flow->scalar + flow->settings.scalar_count; s++) {
    if (s->settings.terms.frozen) continue;
    wh_solve_report report;
    wh_profile_phase(flow->pool.ctx->profile, "scalars");
    WH_CHECK(advance(flow, s, time, &report));
    if (now->scalar.converged && (!report.converged || report.iterations > now->scalar.iterations)) {
      now->scalar = report;
      now->scalar_field = field_of(flow, s);
    }
  }
  return WHORL_OK;
}
