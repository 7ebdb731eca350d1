/* Work on the boundary of the domain. */
#ifndef WH_KERNELS_SWEEP_BOUNDARY_H
#define WH_KERNELS_SWEEP_BOUNDARY_H

#include "kernels/sweep/point.h"

WH_BODY double dot3(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/* Against backflow (Dong, Karniadakis and Chryssostomidis, J. Comput. Phys. 261, 2014):
 * p = -|u|^2 (1 - tanh(n . u / width)) / 4. */
WH_BODY double outflow_pressure(const wh_boundary_node *node, const double *u) {
  return dot3(node->dong, node->dong) > 0 ? -dot3(u, u) * (1 - tanh(dot3(node->dong, u))) / 4 : 0;
}

WH_BODY void impose_point(wh_point p, const wh_impose_args *a) {
  if (p.region != WH_LISTED) return;
  const bool outflow = wh_rule(p, &a->on, a->pressure) != WH_FREE;
  if (!outflow && wh_rule(p, &a->on, a->velocity) == WH_FREE) return;
  const wh_boundary_node *node = a->nodes + (p.i - a->on.nodes.list_start);
  double given[3], free[3], g[3], earlier[3];
  for (int c = 0; c < 3; c++) {
    const size_t at = c * a->on.stride + p.i;
    given[c] = node->slot < 0 ? 0 : a->values[c * a->slots + node->slot];
    free[c] = a->u[at] - given[c];
    g[c] = a->g[at];
    earlier[c] = a->earlier[at];
  }
  wh_constrain(p, &a->on, a->velocity, 3, free);
  for (int c = 0; c < 3; c++) a->u[c * a->on.stride + p.i] = given[c] + free[c];
  if (outflow) a->p[p.i] = outflow_pressure(node, earlier);
  const double flux = a->rate * dot3(node->given_area, given) + dot3(node->symmetry_area, g);
  a->flux[p.i - a->on.nodes.list_start] = flux;
  wh_add(p, &a->on, 0, flux);
}

WH_BODY void velocity_gradient(const wh_load_args *a, const wh_surface_point *point, double gradient[3][3]) {
  const wh_part *parts = a->read + 27 * (size_t)point->element;
  for (int axis = 0; axis < 3; axis++)
    for (int m = 0; m < a->nq; m++) {
      const int32_t node = wh_node_at(parts, a->nq, axis == 0 ? m : point->index[0],
                                      axis == 1 ? m : point->index[1], axis == 2 ? m : point->index[2]);
      const double d = a->derivative[point->index[axis] * a->nq + m];
      for (int c = 0; c < 3; c++)
        for (int x = 0; x < 3; x++)
          gradient[c][x] += d * a->u[c * a->on.stride + node] * point->inverse[axis][x];
    }
}

WH_BODY void load_point(wh_point p, const wh_load_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_surface_point *point = a->points + p.i;
  const uint8_t *at = point->index;
  const int32_t node = wh_node_at(a->read + 27 * (size_t)point->element, a->nq, at[0], at[1], at[2]);
  const double pressure = a->p[node], viscosity = a->viscosity + (a->eddy ? a->eddy[node] : 0);
  double gradient[3][3] = {{0}}, force[2][3];
  velocity_gradient(a, point, gradient);
  for (int c = 0; c < 3; c++) {
    force[0][c] = (pressure + a->pressure_offset) * point->area[c];
    force[1][c] = 0;
    for (int x = 0; x < 3; x++) force[1][c] -= viscosity * (gradient[c][x] + gradient[x][c]) * point->area[x];
  }
  for (int kind = 0; kind < 2; kind++)
    for (int c = 0; c < 3; c++) {
      const int next = (c + 1) % 3, last = (c + 2) % 3;
      wh_add(p, &a->on, 3 * kind + c, force[kind][c]);
      wh_add(p, &a->on, 6 + 3 * kind + c,
             (point->position[next] - a->centre[next]) * force[kind][last] -
                 (point->position[last] - a->centre[last]) * force[kind][next]);
    }
}

#endif
