#include "sim/resolution/resolution.h"

#include "flow/energy.h"
#include "sem/basis.h"
#include "sim/resolution/element.h"
#include <math.h>

typedef struct {
  const wh_case *c;
  wh_flow *flow;
  const wh_mesh *mesh;
  wh_pool work;
  double *values;              /* [u, v, w, p and any two viscosities][node] */
  wh_element_figures *figures; /* [element] */
  double (*zone)[WH_WALL_FIGURES];
  double mean[WH_ELEMENT_INTEGRALS]; /* over the volume */
  wh_energy_rates rates;
  wh_resolution *r;
} gauge;

static whorl_status download(gauge *g, wh_flow_field field, int slot) {
  double *values = g->values + (size_t)slot * wh_flow_space(g->flow)->count;
  return wh_agree(g->work.ctx, wh_flow_download(g->flow, field, values));
}

/* Whether something takes energy that the elements' integrals do not count. */
static bool has_other_losses(const gauge *g) {
  const wh_equation_settings *velocity = &g->c->flow.velocity;
  bool any = velocity->filter.is_explicit && wh_filter_acts(&velocity->filter, g->r->time);
  for (const wh_source *s = velocity->source; s - velocity->source < velocity->source_count; s++)
    any |= s->decay_per_cfl > 0 && g->r->time >= s->start_time && g->r->time <= s->end_time;
  return any;
}

static whorl_status measure_elements(gauge *g) {
  const wh_space *space = wh_flow_space(g->flow);
  const wh_filter *filter = &g->c->flow.velocity.filter;
  const size_t count = space->count;
  wh_flow_copy copy = {space, &g->c->flow.velocity, g->values, .p = g->values + 3 * count};
  if (wh_flow_has_viscosities(g->flow)) {
    copy.viscosity = g->values + 4 * count;
    copy.eddy = g->values + 5 * count;
    WH_CHECK(wh_agree(g->work.ctx,
                      wh_flow_download_viscosities(g->flow, g->values + 4 * count, g->values + 5 * count)));
  }
  copy.filters = wh_filter_acts(filter, g->r->time);
  const wh_damping damping = wh_damping_of(filter, space->reference.nq);
  wh_filter_matrix(space->reference.nq, &damping, copy.filter);
  g->r->has_other_losses = has_other_losses(g);
  g->r->is_modelled = copy.filters || g->r->has_other_losses || wh_flow_has_model(g->flow);
  g->r->is_averaged = wh_case_rans(g->c) && !wh_text_is(wh_case_rans(g->c), "model", "ddes");
#pragma omp parallel for schedule(dynamic, 16)
  for (int32_t e = 0; e < g->mesh->count; e++) wh_measure_element(&copy, e, &g->figures[e]);
  for (int32_t e = 0; e < g->mesh->count; e++)
    for (int n = 0; n < WH_ELEMENT_INTEGRALS; n++) g->mean[n] += g->figures[e].integral[n] / space->volume;
  MPI_Allreduce(MPI_IN_PLACE, g->mean, WH_ELEMENT_INTEGRALS, MPI_DOUBLE, MPI_SUM, g->work.ctx->comm);
  return WHORL_OK;
}

static void find_wall_units(gauge *g) {
  const wh_mesh *mesh = g->mesh;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t z = mesh->element[f / 6].zone[f % 6];
    const double *face = g->figures[f / 6].wall[f % 6];
    for (int n = 0; n < WH_WALL_FIGURES && z != WH_NO_ZONE; n++)
      g->zone[z][n] = n == WH_LARGEST_Y_PLUS ? fmax(g->zone[z][n], face[n]) : g->zone[z][n] + face[n];
  }
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    double *sum = g->zone[z];
    if (!wh_is_no_slip(&g->c->flow.velocity.boundary[z])) continue;
    MPI_Allreduce(MPI_IN_PLACE, sum, WH_LARGEST_Y_PLUS, MPI_DOUBLE, MPI_SUM, mesh->ctx->comm);
    MPI_Allreduce(MPI_IN_PLACE, sum + WH_LARGEST_Y_PLUS, 1, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
    const double area = sum[WH_WALL_AREA];
    if (area > 0)
      g->r->wall[g->r->wall_count++] =
          (wh_wall_units){mesh->zone[z].name,    mesh->zone[z].label,   sum[WH_FRICTION_VELOCITY] / area,
                          sum[WH_Y_PLUS] / area, sum[WH_X_PLUS] / area, sum[WH_Z_PLUS] / area,
                          sum[WH_LARGEST_Y_PLUS]};
  }
}

/* In each element, the spacing is volume^(1/3) / N, and the length (viscosity^3 / dissipation)^(1/4). */
static void find_kolmogorov(gauge *g) {
  wh_resolution *r = g->r;
  double sum[2] = {0};
  for (const wh_element_figures *f = g->figures; f < g->figures + g->mesh->count; f++) {
    const double loss =
        fmax(f->integral[WH_VISCOUS_LOSS] + f->integral[WH_EDDY_LOSS] + f->integral[WH_FILTER_LOSS], 0);
    const double volume = f->integral[WH_VOLUME];
    const double ratio =
        cbrt(volume) / r->order * pow(loss / volume, 0.25) / pow(f->integral[WH_VISCOSITY] / volume, 0.75);
    sum[0] += loss * ratio, sum[1] += loss;
    r->largest_kolmogorov = fmax(r->largest_kolmogorov, ratio);
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, 2, MPI_DOUBLE, MPI_SUM, g->work.ctx->comm);
  MPI_Allreduce(MPI_IN_PLACE, &r->largest_kolmogorov, 1, MPI_DOUBLE, MPI_MAX, g->work.ctx->comm);
  r->kolmogorov = sum[1] > 0 ? sum[0] / sum[1] : 0;
}

/* What passes through the boundaries is known to a small share of itself.
 */
static void close_balance(gauge *g) {
  wh_energy_balance *e = &g->r->energy;
  *e = (wh_energy_balance){NULL,
                           g->rates.change,
                           g->rates.work,
                           g->mean[WH_BOUNDARY_GAIN],
                           g->mean[WH_VISCOUS_LOSS],
                           g->mean[WH_EDDY_LOSS],
                           .filter = g->mean[WH_FILTER_LOSS]};
  const double loss = e->viscous + e->eddy + e->filter,
               excess = e->change - (e->sources + e->boundaries - loss);
  const double largest = fmax(fmax(loss, fabs(e->change)), fmax(fabs(e->sources), fabs(e->boundaries)));
  const double doubt = g->rates.doubt + 1e-6 * g->mean[WH_BOUNDARY_TRAFFIC];
  e->imbalance = excess / largest;
  if (!g->rates.is_known)
    e->obstacle = "it needs a steady state, or some steps after the start";
  else if (g->c->flow.density)
    e->obstacle = "the density varies";
  else if (wh_case_has_wall_model(g->c, g->mesh))
    e->obstacle = "the stress of a wall model does not follow from the resolved flow";
  else if (g->r->has_other_losses)
    e->obstacle = "what an explicit filter or a jump penalty takes is not counted";
  else if (largest == 0 || (doubt > 0.01 * largest && fabs(excess) < 3 * doubt))
    e->obstacle = "its terms are too small beside the errors of rounding and of a difference in time";
}

/* Turbulence is 3D, has scales near those of the mesh, stretches vortices and is unsteady. The last two are
 * measured against the rate of strain; turbulence at walls has several times the limits. */
static bool seems_turbulent(const gauge *g) {
  const wh_field_errors *velocity = g->r->field;
  const bool is_rough = velocity->rms > 1e-3 || velocity->worst->error > 5e-3;
  const double strain = sqrt(g->mean[WH_VISCOUS_LOSS] / g->mean[WH_VISCOSITY]);
  return g->r->dimension == 3 && !g->r->is_averaged && is_rough &&
         g->mean[WH_STRAIN_CUBED] > 0.005 * g->mean[WH_STRAIN_SIZE] &&
         (!g->rates.is_known || g->rates.acceleration > 0.01 * velocity->range * strain);
}

/* Forces that the pressure all but balances leave currents that are errors alone. They are far slower than
 * what that pressure would drive, against inertia or viscosity. */
static bool is_at_rest(const gauge *g) {
  const wh_space *space = wh_flow_space(g->flow);
  const double pressure = wh_measure_range(space, 1, g->values + 3 * (size_t)space->count, NULL);
  const double spacing = wh_cell_size(space, (double)space->numbering.global_count);
  const double creeping =
      pressure * spacing * spacing / (g->c->flow.velocity.diffusivity * wh_cell_size(space, 1));
  double speed;
  wh_measure_range(space, 3, g->values, &speed);
  return speed <= fmax(1e-5 * fmin(sqrt(pressure), creeping), wh_flow_motion(g->flow, WH_FIELD_U).noise);
}

static whorl_status measure_velocity(gauge *g, bool is_steady) {
  for (wh_flow_field field = 0; field <= WH_FIELD_P; field++) WH_CHECK(download(g, field, field));
  if (is_at_rest(g)) {
    g->r->why_no_velocity = "the fluid is at rest, or all but so";
    return WHORL_OK;
  }
  wh_field_errors *errors = &g->r->field[g->r->field_count++];
  errors->name = "velocity";
  WH_CHECK(wh_flow_energy_rates(g->flow, is_steady, &g->rates));
  WH_CHECK(measure_elements(g));
  WH_CHECK(wh_measure_errors(g->flow, 3, g->values, errors));
  find_wall_units(g);
  if (g->r->dimension == 3) find_kolmogorov(g);
  close_balance(g);
  g->r->seems_turbulent = seems_turbulent(g);
  return WHORL_OK;
}

static whorl_status measure_scalars(gauge *g) {
  for (wh_flow_field field = WH_FIRST_SCALAR; field < WH_FIRST_SCALAR + wh_flow_scalar_count(g->flow);
       field++) {
    if (!wh_flow_moves(g->flow, field)) continue;
    wh_field_errors *errors = &g->r->field[g->r->field_count++];
    errors->name = wh_flow_field_name(g->flow, field);
    WH_CHECK(download(g, field, 0));
    WH_CHECK(wh_measure_errors(g->flow, 1, g->values, errors));
  }
  return WHORL_OK;
}

whorl_status wh_measure_resolution(const wh_case *c, wh_flow *flow, bool is_steady, wh_pool *pool,
                                   wh_resolution *r) {
  const wh_space *space = wh_flow_space(flow);
  const wh_mesh *mesh = space->mesh;
  gauge g = {c, flow, mesh, {.ctx = c->ctx}, .r = r};
  *r = (wh_resolution){wh_flow_now(flow)->time, c->flow.order, mesh->is_plane ? 2 : 3, mesh->entities[3],
                       .why_no_velocity = wh_flow_moves(flow, WH_FIELD_U) ? NULL : "it is frozen"};
  r->field = wh_pool_host(pool, 1 + wh_flow_scalar_count(flow), sizeof *r->field, "errors of fields");
  r->wall = wh_pool_host(pool, mesh->zone_count, sizeof *r->wall, "wall units");
  g.values = wh_pool_host(&g.work, space->count, (wh_flow_has_viscosities(flow) ? 6 : 4) * sizeof(double),
                          "copy of the flow");
  g.figures = wh_pool_host(&g.work, mesh->count, sizeof *g.figures, "figures of elements");
  g.zone = wh_pool_host(&g.work, mesh->zone_count, sizeof *g.zone, "figures of walls");
  whorl_status st;
  WH_TRY(wh_agree(c->ctx, pool->status ? pool->status : g.work.status));
  WH_TRY(wh_flow_show_mesh(flow));
  if (!r->why_no_velocity) WH_TRY(measure_velocity(&g, is_steady));
  st = measure_scalars(&g);
done:
  wh_pool_free(&g.work);
  return st;
}
