#include "solve/low_order/stencil.h"

#include "mesh/parts.h"
#include "sem/metrics.h"
#include <string.h>

/* Two edges count as square if the cosine between their gradients is below this, times the determinant of all
 * those cosines. That changes no energy by much, and leaves most meshes with 7 entries a row in place of 19.
 */
static const double least_cosine = 0.1;

/* In a plane the third edge is the whole depth, or the girth at the middle of the other two. */
static void add_corner(const wh_field_problem *problem, double shift, const double *xyz, int node,
                       const int sign[3], double (*stencil)[WH_STENCIL]) {
  const wh_mesh *mesh = problem->space->mesh;
  const int nq = problem->space->reference.nq, axes = 3 - mesh->is_plane;
  const int points = nq * nq * nq, step[3] = {sign[0], sign[1] * nq, sign[2] * nq * nq};
  const int entry[3] = {sign[0], 3 * sign[1], 9 * sign[2]};
  double edge[3][3], gradient[3][3], square[3];
  for (int a = 0; a < 3; a++)
    for (int d = 0; d < 3; d++) edge[a][d] = xyz[d * points + node + step[a]] - xyz[d * points + node];
  if (mesh->is_plane) {
    const double radius = wh_is_axisymmetric(mesh) ? xyz[points + node] + (edge[0][1] + edge[1][1]) / 3 : 1;
    edge[2][2] = 2 * (wh_is_axisymmetric(mesh) ? 2 * M_PI * radius : xyz[3 * points - 1] - xyz[2 * points]);
    shift += (mesh->wavenumber * mesh->wavenumber + problem->has_hoop) / (radius * radius);
  }
  for (int a = 0; a < 3; a++) {
    wh_cross(edge[(a + 1) % 3], edge[(a + 2) % 3], gradient[a]);
    square[a] = wh_dot(gradient[a], gradient[a]);
  }
  const double volume = fabs(wh_dot(edge[0], gradient[0]));
  const double least =
      least_cosine * (volume / square[0]) * (volume / square[1]) * (volume * volume / square[2]);
  double *own = stencil[node] + WH_STENCIL_CENTRE;
  *own += shift * volume / 8;
  for (int a = 0; a < axes; a++)
    for (int b = 0; b < axes; b++) {
      const double product = wh_dot(gradient[a], gradient[b]), factor = product / (8 * volume);
      if (product * product < least * least * square[a] * square[b]) continue;
      double *beside = stencil[node + step[a]] + WH_STENCIL_CENTRE;
      beside[entry[b] - entry[a]] += factor;
      beside[-entry[a]] -= factor;
      own[entry[b]] -= factor;
      *own += factor;
    }
}

void wh_low_order_stencils(const wh_field_problem *problem, int32_t element, double (*stencil)[WH_STENCIL]) {
  const wh_mesh *mesh = problem->space->mesh;
  const int nq = problem->space->reference.nq, nodes = nq * nq * wh_layers(mesh, nq);
  const wh_medium medium = wh_medium_of(problem, element);
  const double shift = problem->shift * medium.mass / medium.stiffness;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(mesh, element, nq, xyz);
  memset(stencil, 0, nodes * sizeof *stencil);
  for (int node = 0; node < nodes; node++)
    for (int corner = 0; corner < 8; corner++) {
      const int index[3] = {node % nq, node / nq % nq, node / nq / nq};
      int sign[3];
      bool inside = true;
      for (int a = 0; a < 3; a++) {
        sign[a] = corner >> a & 1 ? -1 : 1;
        inside &= index[a] + sign[a] >= 0 && index[a] + sign[a] < nq;
      }
      if (inside) add_corner(problem, shift, xyz, node, sign, stencil);
    }
  for (int n = 0; problem->medium && n < nodes * WH_STENCIL; n++)
    stencil[n / WH_STENCIL][n % WH_STENCIL] *= medium.stiffness;
}
