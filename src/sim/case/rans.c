/* Reads case.fluid.rans, which adds two scalars and an eddy viscosity, and finds what needs the wall
 * distance. */
#include "sim/case/physics.h"

#include "mesh/parts.h"
#include "physics/lists.h"
#include "physics/models/rans.h"
#include <string.h>

static const char key[] = "case.fluid.rans";

static whorl_status add_scalar(wh_case *c, const char *name) {
  const int i = c->flow.scalar_count;
  const wh_equation_settings *fluid = &c->flow.velocity;
  if (wh_case_find_field(c, name) >= 0 || i == WH_MAX_SCALARS)
    return WH_CASE_FAULT(c, "%s: adds the scalar \"%s\", %s", key, name,
                         i == WH_MAX_SCALARS
                             ? "and the case has too many"
                             : "so the case may not list one of that name; give its conditions here");
  const wh_entry owner = wh_case_entry(c, wh_case_scalar_key(c, i), wh_case_scalar(c, i), 1);
  c->reader.key = key;
  c->scalar[i] = (wh_equation_settings){
      .name = c->scalar_name[i] = name,
      .inertia = fluid->inertia,
      .diffusivity = fluid->diffusivity,
      .conductivity = fluid->inertia * fluid->diffusivity,
      .varying_conductivity = fluid->varying_conductivity ? wh_reader_own_formula(&c->reader, "mu") : NULL,
      .eddy = "nut",
      .eddy_share = 1,
      .solver = wh_case_read_solver(wh_member(owner.json, "solver"), 1000)};
  c->flow.scalar_count++;
  return wh_case_read_start(&owner, &c->scalar[i]);
}

/* Any formula of the case may name it, also those of components, which are read later. */
static whorl_status add_distance(wh_case *c) {
  static const char name[] = "wall_distance";
  const bool is_named =
      strstr(json_object_to_json_string(c->checked.root), name) && wh_case_find_field(c, name) < 0;
  if (!is_named && !wh_case_rans(c)) return WHORL_OK;
  return wh_case_imply_model(c, key, (wh_model){.type = &wh_distance_model, .field = name});
}

whorl_status wh_case_read_rans(wh_case *c) {
  WH_CHECK(add_distance(c));
  if (!wh_case_rans(c)) return WHORL_OK;
  const char *other = wh_text(wh_member(c->checked.root, "fluid"), "nut_field");
  if (other && *other && strcmp(other, "nut") != 0)
    return WH_CASE_FAULT(c, "case.fluid.nut_field: rans gives the eddy viscosity; leave this out");
  c->flow.velocity.lags_stress = true;
  WH_CHECK(add_scalar(c, "k"));
  WH_CHECK(add_scalar(c, "tau"));
  wh_model model = {.type = &wh_rans_model, .own = wh_pool_host(&c->pool, 1, wh_rans_model.size, "model")};
  const wh_entry entry = wh_case_entry(c, key, wh_case_rans(c), 1);
  WH_CHECK(c->pool.status);
  WH_CHECK(wh_rans_model.read(&entry, &model));
  return wh_case_imply_model(c, key, model);
}

static const char *viscosity_text(wh_case *c) {
  const wh_equation_settings *fluid = &c->flow.velocity;
  const char *mu =
      fluid->varying_conductivity ? "mu" : wh_case_text(c, "%.17g", fluid->inertia * fluid->diffusivity);
  const char *rho = c->flow.density ? "rho" : wh_case_text(c, "%.17g", fluid->inertia);
  return mu && rho ? wh_case_text(c, "(%s/%s)", mu, rho) : NULL;
}

/* What enters has the given intensity and viscosity ratio. Tau takes its limit towards a wall, and stays
 * finite where next to nothing enters. */
static const char *inflow_text(wh_case *c, bool is_tau) {
  static const char square[] = "(u^2 + v^2 + w^2)";
  const double intensity = wh_number(wh_case_rans(c), "intensity"), share = 1.5 * intensity * intensity;
  const char *nu = viscosity_text(c);
  if (!is_tau || !nu) return wh_case_text(c, "%.17g*%s", share, square);
  return wh_case_text(c, "(%s > 0)/(%.17g*max(%s, 0.1*mean%s)/%s + %d*%s/wall_distance^2 + (%s == 0))",
                      square, share / wh_number(wh_case_rans(c), "viscosity_ratio"), square, square, nu,
                      WH_WALL_TAU, nu, square);
}

whorl_status wh_case_default_condition(wh_case *c, int i, const wh_condition *of_velocity,
                                       wh_condition *condition) {
  const int beyond = i - wh_case_listed_scalars(c);
  if (beyond < 0 || of_velocity->type->fixes != WH_FIXES_ALL) return WHORL_OK;
  const bool is_wall = wh_is_wall(of_velocity);
  c->reader.key = key;
  *condition =
      (wh_condition){.type = &wh_expression_dirichlet_condition,
                     .priority = is_wall ? INT32_MAX : -1,
                     .value = {wh_reader_own_formula(&c->reader, is_wall ? "0" : inflow_text(c, beyond))}};
  return c->pool.status;
}

/* The speed across the middle of a face, and the whole speed there. */
static void add_speeds(const wh_case *c, const wh_mesh *mesh, int32_t f, double sum[2]) {
  const wh_condition *b = &c->flow.velocity.boundary[mesh->element[f / 6].zone[f % 6]];
  wh_reference reference;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3][125], area[3], u[3];
  wh_make_reference(5, &reference);
  wh_element_metrics(mesh, f / 6, &reference, metrics);
  wh_mesh_nodes(mesh, f / 6, 5, (double *)xyz);
  const int node = wh_face_node(5, f % 6, 12, (int[3]){0});
  wh_face_area(&reference, metrics, f % 6, 12, area);
  for (int n = 0; n < 2; n++) {
    for (int x = 0; x < 3; x++)
      u[x] = wh_formula_guess(b->value[x], (double[]){xyz[0][node], xyz[1][node], xyz[2][node]},
                              n ? c->clock.end : c->clock.start, 0.37);
    sum[0] += fabs(wh_dot(u, area));
    sum[1] += sqrt(wh_dot(u, u) * wh_dot(area, area));
  }
}

/* A velocity along a zone may be that of a wall, or of a free stream. */
static void warn_if_unclear(const wh_case *c, const wh_mesh *mesh, int32_t zone) {
  const wh_condition *b = &c->flow.velocity.boundary[zone];
  double sum[2] = {0};
  if (!b->value[0] || b->wall != WH_BY_TYPE || wh_is_wall(b)) return;
  for (int32_t f = 0; f < 6 * mesh->count; f++)
    if (mesh->element[f / 6].zone[f % 6] == zone) add_speeds(c, mesh, f, sum);
  MPI_Allreduce(MPI_IN_PLACE, sum, 2, MPI_DOUBLE, MPI_SUM, c->ctx->comm);
  if (sum[0] <= 1e-3 * sum[1])
    wh_warn(
        c->ctx,
        "%s: case.fluid.boundary_conditions[%d].wall: nothing crosses zone %s, which is taken for a free stream. Set this key to true if it is a sliding wall, or else to false",
        c->path, b->priority, wh_describe_zones(&mesh->zone[zone], 1).text);
}

whorl_status wh_case_check_walls(wh_case *c, const wh_mesh *mesh) {
  const wh_flow_field field = wh_case_find_field(c, "wall_distance");
  if (field < WH_FIRST_SCALAR + c->flow.scalar_count) return WHORL_OK;
  bool has_wall = false;
  for (int32_t zone = 0; zone < mesh->zone_count; zone++) {
    const wh_condition *b = &c->flow.velocity.boundary[zone];
    has_wall |= wh_is_wall(b);
    if (wh_case_rans(c) && wh_is_wall(b) && b->type->fixes != WH_FIXES_ALL)
      return WH_CASE_FAULT(c,
                           "%s: resolves the flow down to the wall, so zone %s cannot have the condition %s",
                           key, wh_describe_zones(&mesh->zone[zone], 1).text, b->type->key.name);
    warn_if_unclear(c, mesh, zone);
  }
  if (has_wall || wh_case_rans(c)) return WHORL_OK;
  return WH_CASE_FAULT(c,
                       "case.fluid.boundary_conditions: the case uses wall_distance, but no zone is a wall");
}
