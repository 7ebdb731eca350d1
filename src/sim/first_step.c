#include "sim/first_step.h"

#include "mesh/parts.h"
#include <math.h>

static double determinant(const double a[3], const double b[3], const double c[3]) {
  double normal[3];
  wh_cross(b, c, normal);
  return wh_dot(a, normal);
}

/* How many node spacings the velocity crosses in unit time, summed over r, s and t. In a plane w crosses
 * none. It is the initial one, or else that which the boundary gives on a face across this axis. */
static double node_rate(const wh_case *c, const wh_mesh *mesh, const wh_condition *boundary, int across,
                        const double *xyz, int node) {
  const wh_formula *const *initial = c->flow.velocity.initial;
  const double time = c->clock.start;
  const int nq = c->flow.order + 1;
  const int nodes = nq * nq * nq;
  const double position[3] = {xyz[node], xyz[nodes + node], xyz[2 * nodes + node]};
  double u[3], d[3][3];
  for (int axis = 0, stride = 1; axis < 3; axis++, stride *= nq) {
    const int index = node / stride % nq, back = index > 0, ahead = index < nq - 1;
    for (int i = 0; i < 3; i++)
      d[axis][i] =
          (xyz[i * nodes + node + ahead * stride] - xyz[i * nodes + node - back * stride]) / (ahead + back);
    u[axis] = !boundary && initial[axis] ? wh_formula_value(initial[axis], position, time) : 0;
  }
  if (boundary) {
    double normal[3]; /* either way */
    wh_cross(d[(across + 1) % 3], d[(across + 2) % 3], normal);
    wh_told_velocity(boundary, position, normal, time, u);
  }
  if (mesh->is_plane && isfinite(u[2])) u[2] = 0;
  return (fabs(determinant(u, d[1], d[2])) + fabs(determinant(d[0], u, d[2])) +
          fabs(determinant(d[0], d[1], u))) /
         fabs(determinant(d[0], d[1], d[2]));
}

static double face_rate(const wh_case *c, const wh_mesh *mesh, int32_t element, int face) {
  const int32_t zone = mesh->element[element].zone[face];
  if (zone == WH_NO_ZONE || !wh_tells_velocity(&c->flow.velocity.boundary[zone])) return 0;
  const int nq = c->flow.order + 1, stride[3] = {1, nq, nq * nq};
  double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ], rate = 0;
  wh_mesh_nodes(mesh, element, nq, xyz);
  for (int node = 0; node < nq * nq * wh_layers(mesh, nq); node++)
    if (node / stride[face / 2] % nq == face % 2 * (nq - 1))
      rate = fmax(rate, node_rate(c, mesh, &c->flow.velocity.boundary[zone], face / 2, xyz, node));
  return rate;
}

static double element_rate(const wh_case *c, const wh_mesh *mesh, int32_t element, bool all_nodes) {
  const int nq = c->flow.order + 1, n = all_nodes ? nq : 3;
  double xyz[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ], rate = 0;
  wh_mesh_nodes(mesh, element, nq, xyz);
  for (int p = 0; p < n * n * wh_layers(mesh, n); p++) {
    int node = 0;
    for (int stride = n * n; stride > 0; stride /= n) node = nq * node + p / stride % n * (nq - 1) / (n - 1);
    const double here = node_rate(c, mesh, NULL, 0, xyz, node);
    rate = isnan(here) ? INFINITY : fmax(rate, here);
  }
  return rate;
}

double wh_initial_cfl_rate(const wh_case *c, const wh_mesh *mesh) {
  const bool all_nodes = (double)mesh->entities[3] * pow(c->flow.order + 1, 3 - mesh->is_plane) < 1e6;
  double rate = 0;
  if (!c->flow.velocity.initial[0] && !c->flow.velocity.initial[1] && !c->flow.velocity.initial[2]) return 0;
#pragma omp parallel for schedule(static, 64) reduction(max : rate)
  for (int32_t e = 0; e < mesh->count; e++) rate = fmax(rate, element_rate(c, mesh, e, all_nodes));
  MPI_Allreduce(MPI_IN_PLACE, &rate, 1, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  return rate;
}

/* Whether something drives the flow whose effect cannot be told before the first step. */
static bool is_driven(const wh_case *c, const wh_mesh *mesh) {
  for (int32_t zone = 0; zone < mesh->zone_count; zone++) {
    const wh_condition *b = &c->flow.velocity.boundary[zone];
    if (b->type->has_pressure || b->type->has_flux || (b->type->has_values && !wh_tells_velocity(b)))
      return true;
  }
  return c->flow.flow_rate.direction || c->flow.velocity.source_count > 0;
}

double wh_first_cfl_rate(const wh_case *c, const wh_mesh *mesh, double initial_rate) {
  if (is_driven(c, mesh) && isinf(c->clock.max_step)) return 0;
  double rate = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) rate = fmax(rate, face_rate(c, mesh, e, face));
  MPI_Allreduce(MPI_IN_PLACE, &rate, 1, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  /* Up to a factor of 2, the controller catches up in one step. */
  return rate > 2 * initial_rate ? rate : initial_rate;
}

/* Along an edge h at order N, the diagonal of the stiffness matrix over the mass has a mean near 0.35 (N +
 * 1)^3 / h^2. */
double wh_diffusion_rate(const wh_case *c, const wh_mesh *mesh) {
  double diffusivity = c->flow.velocity.frozen ? 0 : c->flow.velocity.diffusivity, sum[2] = {0};
  for (const wh_equation_settings *s = c->flow.scalar; s < c->flow.scalar + c->flow.scalar_count; s++)
    if (!s->frozen) diffusivity = fmax(diffusivity, s->diffusivity);
  for (const wh_element *e = mesh->element; e < mesh->element + mesh->count; e++) {
    double edge[3][3] = {{0}}, area[3];
    for (int n = 0; n < 72; n++)
      edge[n / 24][n % 3] += (n / 3 % 8 >> n / 24 & 1 ? 0.25 : -0.25) * e->corner[n / 3 % 8][n % 3];
    const double volume = fabs(determinant(edge[0], edge[1], edge[2]));
    for (int axis = 0; axis < mesh->dimension && volume > 0; axis++) {
      wh_cross(edge[(axis + 1) % 3], edge[(axis + 2) % 3], area);
      sum[0] += wh_dot(area, area) / volume;
    }
    sum[1] += volume;
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, 2, MPI_DOUBLE, MPI_SUM, mesh->ctx->comm);
  return sum[1] > 0 ? 0.35 * pow(c->flow.order + 1, 3) * diffusivity * sum[0] / sum[1] : 0;
}
