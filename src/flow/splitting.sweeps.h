/* The vector work of the pressure equation. */
#ifndef WH_FLOW_SPLITTING_SWEEPS_H
#define WH_FLOW_SPLITTING_SWEEPS_H

#include "backend/sweep.h"
#include "flow/impose.h"

enum { WH_ADDS_STRAIN = 1 }; /* a variant of `eddy_source` */

/* For three fields: y = (source - (viscosity + eddy) split) / mass, or y += scale split / mass. */
typedef struct {
  wh_sweep on;
  const wh_real *split, *mass, *source, *eddy;
  double viscosity, scale;
  wh_real *y;
} wh_eddy_source_args;

#ifdef WH_BITS

/* Against backflow (Dong, Karniadakis and Chryssostomidis, J. Comput. Phys. 261, 2014):
 * p = -|u|^2 (1 - tanh(n . u / width)) / 4. */
WH_BODY double outflow_pressure(const wh_boundary_node *node, const double *u) {
  return wh_dot3(node->dong, node->dong) > 0 ? -wh_dot3(u, u) * (1 - tanh(wh_dot3(node->dong, u))) / 4 : 0;
}

WH_BODY void impose_point(wh_point p, const wh_impose_args *a) {
  if (p.region != WH_LISTED) return;
  const bool outflow = wh_rule(p, &a->on, a->pressure) != WH_FREE;
  if (!outflow && wh_rule(p, &a->on, a->velocity) == WH_FREE) return;
  const wh_boundary_node *node = a->nodes + (p.i - a->on.nodes.list_start);
  double given[3], g[3], earlier[3];
  wh_real free[3];
  for (int c = 0; c < 3; c++) {
    const size_t at = c * a->on.stride + p.i;
    given[c] = node->slot < 0 || !a->values ? 0 : a->values[c * a->slots + node->slot];
    free[c] = a->u[at] - (wh_real)given[c];
    g[c] = a->g[at];
    earlier[c] = a->earlier[at];
  }
  wh_constrain(p, &a->on, a->velocity, 3, free);
  for (int c = 0; c < 3; c++) a->u[c * a->on.stride + p.i] = (wh_real)given[c] + free[c];
  if (outflow) a->p[p.i] = (wh_real)(outflow_pressure(node, earlier) * (a->density ? a->density[p.i] : 1));
  const double outward = wh_dot3(node->dirichlet_area, given);
  const double flux = a->rate * outward + wh_dot3(node->symmetry_area, g);
  a->flux[p.i - a->on.nodes.list_start] = flux;
  wh_add(p, &a->on, WH_SUM_FLUX, flux);
  wh_add(p, &a->on, WH_SUM_AREA, sqrt(wh_dot3(node->dirichlet_area, node->dirichlet_area)));
  wh_add(p, &a->on, WH_SUM_NET, outward);
  wh_add(p, &a->on, WH_SUM_CROSSING, fabs(outward));
  wh_add(p, &a->on, WH_SUM_MOVING,
         sqrt(wh_dot3(node->dirichlet_area, node->dirichlet_area) * wh_dot3(given, given)));
}

WH_BODY void eddy_source_point(wh_point p, const wh_eddy_source_args *a) {
  const wh_real inverse = 1 / a->mass[p.i],
                by = p.variant & WH_ADDS_STRAIN ? (wh_real)a->scale : -((wh_real)a->viscosity + a->eddy[p.i]);
  wh_real sum[3];
  for (int c = 0; c < 3; c++) {
    const size_t at = c * a->on.stride + p.i;
    sum[c] = (p.variant & WH_ADDS_STRAIN ? a->y[at] : inverse * a->source[at]) +
             inverse * by * wh_sum(p, &a->on, a->split, c);
  }
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + p.i] = sum[c];
}

#endif

WH_SWEEP_KERNEL(impose, wh_impose_args, WH_BOTH, 1, WH_IMPOSE_SUMS, WH_SUM, .vectors = 1)
WH_SWEEP_KERNEL(eddy_source, wh_eddy_source_args, WH_BOTH, 2, 0, WH_SUM, .vectors = 8 - a->on.variant,
                .splits = 3)

#endif
