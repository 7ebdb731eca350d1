#include "sim/inflow.h"

#include "mesh/parts.h"
#include "sem/metrics.h"

enum { NET, CROSSING, MOVING, SUMS }; /* the integrals of -u.n, |u.n| and |u| */

static void add_face(const wh_case *c, const wh_mesh *mesh, const wh_reference *reference, int32_t e,
                     int face, double sum[SUMS]) {
  const wh_boundary *boundary = &c->flow.boundary[mesh->element[e].zone[face]];
  const int nq = reference->nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(mesh, e, reference, metrics);
  wh_mesh_nodes(mesh, e, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    int index[3];
    const int node = wh_face_node(nq, face, p, index);
    double area[3], u[3], position[3] = {xyz[node], xyz[nodes + node], xyz[2 * nodes + node]};
    wh_face_area(reference, metrics, face, p, area);
    for (int d = 0; d < 3; d++) u[d] = wh_formula_value(boundary->velocity[d], position, c->clock.start);
    sum[NET] -= wh_dot(u, area);
    sum[CROSSING] += fabs(wh_dot(u, area));
    sum[MOVING] += sqrt(wh_dot(u, u) * wh_dot(area, area));
  }
}

/* What a callback lets in is not known yet. */
static bool is_closed(const wh_case *c, const wh_mesh *mesh) {
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    const wh_boundary_kind kind = c->flow.boundary[z].kind;
    if (kind != WH_NO_SLIP && !c->flow.boundary[z].velocity[0] && !wh_slips(kind)) return false;
  }
  return true;
}

double wh_check_inflow(const wh_case *c, const wh_mesh *mesh) {
  wh_reference reference;
  wh_make_reference(c->flow.order + 1, &reference);
  double sum[SUMS] = {0};
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && c->flow.boundary[zone].velocity[0])
      add_face(c, mesh, &reference, f / 6, f % 6, sum);
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, SUMS, MPI_DOUBLE, MPI_SUM, c->ctx->comm);
  /* The margins cover the error of quadrature, and that of a curved wall which slides along itself. */
  if (is_closed(c, mesh) && fabs(sum[NET]) > 1e-3 * sum[CROSSING] + 1e-4 * sum[MOVING])
    wh_warn(
        c->ctx,
        "%s: case.fluid.boundary_conditions: the net inflow is %.6g, but the domain is closed, so the flow "
        "cannot be free of divergence; balance the given velocities, or make a zone an outflow",
        c->path, sum[NET]);
  return sum[NET];
}
