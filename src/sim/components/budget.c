#include "sim/components/budget.h"

#include <string.h>

enum { PRODUCTION, DISSIPATION, TURBULENT, PRESSURE, VISCOUS, STRAIN, CONVECTION, UNSTEADY, RESIDUAL };
static const char *const term_name[WH_BUDGET_TERMS] = {
    "production",         "dissipation",       "turbulent_transport",
    "pressure_transport", "viscous_transport", "pressure_strain",
    "convection",         "unsteady",          "residual"};

/* Its groups, in their order. The last three have the vectors u . grad u, grad p and the Laplacian of u. */
enum { GRADIENT, SLOPES, ADVECTION, PUSH, LAPLACIAN, GROUPS };

/* The places of the means and of the stresses in WH_FLUID_BASIC, and the stress of each pair of axes. */
enum { MEAN = 1, STRESS = 5 };
static const int stress_of[3][3] = {{0, 3, 4}, {3, 1, 5}, {4, 5, 2}};

const char *wh_budget_name(int value, char name[WH_BUDGET_NAME]) {
  const int of = value / WH_BUDGET_TERMS;
  snprintf(name, WH_BUDGET_NAME, "%s_%s", of ? wh_central_moments[STRESS + of - 1].name : "k",
           term_name[value % WH_BUDGET_TERMS]);
  return name;
}

/* The Laplacian is grad div - curl curl, which takes four gradients in place of nine, and holds round an
 * axis. */
static void make_vectors(wh_field *const in[WH_MOMENT_INPUTS], wh_field *vector[GROUPS][3]) {
  wh_field *divergence = wh_field_divergence(in), *vorticity[3];
  for (int i = 0; i < 3; i++) vorticity[i] = wh_field_curl(in, i);
  for (int i = 0; i < 3; i++) {
    wh_field *const *slope = in + WH_IN_GRAD_U + 3 * i;
    vector[ADVECTION][i] = wh_field_derive(WH_INNER_PRODUCT, 1, 6,
                                           (wh_field *[]){in[0], in[1], in[2], slope[0], slope[1], slope[2]});
    vector[PUSH][i] = wh_field_slope(in[WH_IN_P], i);
    vector[LAPLACIAN][i] = wh_field_derive(
        WH_DIFFERENCE, 1, 2, (wh_field *[]){wh_field_slope(divergence, i), wh_field_curl(vorticity, i)});
  }
}

whorl_status wh_budget_add(wh_component *self, wh_averages *a) {
  wh_field *in[WH_MOMENT_INPUTS] = {0}, *vector[GROUPS][3];
  if (self->c->flow.density || self->c->flow.velocity.varying_conductivity)
    return WH_CASE_FAULT(self->c,
                         "budget: its terms are those of a fluid whose density and viscosity are constant");
  for (int n = 0; n < WH_IN_S; n++)
    WH_CHECK(wh_fields_find(self->fields, "budget", wh_flow_field_name(self->flow, n), in + n));
  for (int n = 0; n < 9; n++) in[WH_IN_GRAD_U + n] = wh_field_slope(in[n / 3], n % 3);
  make_vectors(in, vector);
  WH_CHECK(wh_agree(self->ctx, self->fields->pool.status));
  a->budget = a->group_count;
  wh_averages_add_inputs(a, WH_WITH_GRADIENT, in);
  in[WH_IN_P] = NULL;
  wh_averages_add_inputs(a, WH_PRODUCT_SLOPES, in);
  for (int n = 0; n < 9; n++) in[WH_IN_GRAD_U + n] = NULL;
  for (int g = ADVECTION; g < GROUPS; g++) {
    memcpy(in + WH_IN_F, vector[g], sizeof vector[g]);
    wh_averages_add_inputs(a, WH_WITH_VECTOR, in);
  }
  return WHORL_OK;
}

/* With {f} = <u'_i f'_j + u'_j f'_i>, the momentum equation gives
 *   -{u . grad u}      = production + convection + turbulent transport
 *   -{grad p} / rho    = pressure strain + pressure transport
 *   nu {Laplacian u}   = dissipation + viscous transport */
static void find_terms(const wh_component *self, const wh_averages *a, const double *row, int i, int j,
                       double *term) {
  const double viscosity = self->c->flow.velocity.diffusivity, density = self->c->flow.velocity.inertia;
  const int ij = stress_of[i][j];
  const double *of[GROUPS], *stress = row + STRESS;
  for (int g = 0; g < GROUPS; g++)
    of[g] = row + a->group[a->budget + g].first + a->group[a->budget + g].means;
  const double *gradient = row + a->group[a->budget + GRADIENT].first;
  term[PRODUCTION] = term[CONVECTION] = term[RESIDUAL] = 0;
  for (int k = 0; k < 3; k++) {
    term[PRODUCTION] -=
        stress[stress_of[i][k]] * gradient[3 * j + k] + stress[stress_of[j][k]] * gradient[3 * i + k];
    term[CONVECTION] -= row[MEAN + k] * of[SLOPES][WH_STRESSES * k + ij];
  }
  term[TURBULENT] = -of[ADVECTION][ij] - term[CONVECTION] - term[PRODUCTION];
  term[STRAIN] = of[GRADIENT][WH_STRESSES + ij] / density;
  term[PRESSURE] = -of[PUSH][ij] / density - term[STRAIN];
  term[DISSIPATION] = -2 * viscosity * of[GRADIENT][ij];
  term[VISCOUS] = viscosity * of[LAPLACIAN][ij] - term[DISSIPATION];
  term[UNSTEADY] = -row[a->moments + ij];
  for (int n = 0; n < RESIDUAL; n++) term[RESIDUAL] += term[n];
}

void wh_budget_of(const wh_component *self, const wh_averages *a, const double *row,
                  double values[WH_BUDGET_VALUES]) {
  double(*term)[WH_BUDGET_TERMS] = (double(*)[WH_BUDGET_TERMS])values;
  for (int i = 0; i < 3; i++)
    for (int j = i; j < 3; j++) find_terms(self, a, row, i, j, term[1 + stress_of[i][j]]);
  for (int n = 0; n < WH_BUDGET_TERMS; n++) term[0][n] = (term[1][n] + term[2][n] + term[3][n]) / 2;
}
