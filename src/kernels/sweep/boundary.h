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
  const double outward = dot3(node->given_area, given);
  const double flux = a->rate * outward + dot3(node->symmetry_area, g);
  a->flux[p.i - a->on.nodes.list_start] = flux;
  wh_add(p, &a->on, WH_SUM_FLUX, flux);
  wh_add(p, &a->on, WH_SUM_NET, outward);
  wh_add(p, &a->on, WH_SUM_CROSSING, fabs(outward));
  wh_add(p, &a->on, WH_SUM_MOVING, sqrt(dot3(node->given_area, node->given_area) * dot3(given, given)));
}

#endif
