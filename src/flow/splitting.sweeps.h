/* The vector work of the pressure equation. */
#ifndef WH_FLOW_SPLITTING_SWEEPS_H
#define WH_FLOW_SPLITTING_SWEEPS_H

#include "backend/sweep.h"
#include "flow/impose.h"

enum { WH_HAS_MASS_TERM = 1 }; /* a variant of `pressure_residual` */
enum { WH_ADDS_STRAIN = 1 };   /* and one of `eddy_source` */

/* r = split - flux + ratio[0] mass, and zero where the pressure is fixed. */
typedef struct {
  wh_sweep on;
  wh_constraint constraint;
  const double *split, *flux, *mass;
  double *r;
} wh_pressure_residual_args;

/* p += change, and image = first_residual - last_residual, which is A change. */
typedef struct {
  wh_sweep on;
  const double *change, *first_residual, *last_residual;
  double *p, *image;
} wh_pressure_update_args;

/* For three fields: y = (source - (viscosity + eddy) split) / mass, or y += scale split / mass. */
typedef struct {
  wh_sweep on;
  const double *split, *mass, *source, *eddy;
  double viscosity, scale;
  double *y;
} wh_eddy_source_args;

#if WH_BITS == 64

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

WH_BODY void pressure_residual_point(wh_point p, const wh_pressure_residual_args *a) {
  double r = wh_sum(p, &a->on, a->split, 0);
  if (p.variant & WH_HAS_MASS_TERM) r += p.ratio[0] * a->mass[p.i];
  if (p.region == WH_LISTED && a->flux) r -= a->flux[p.i - a->on.nodes.list_start];
  wh_constrain(p, &a->on, a->constraint, 1, &r);
  a->r[p.i] = r;
}

WH_BODY void pressure_update_point(wh_point p, const wh_pressure_update_args *a) {
  const double pressure = a->p[p.i] + a->change[p.i], image = a->first_residual[p.i] - a->last_residual[p.i];
  a->p[p.i] = pressure;
  a->image[p.i] = image;
}

WH_BODY void eddy_source_point(wh_point p, const wh_eddy_source_args *a) {
  const double inverse = 1 / a->mass[p.i],
               by = p.variant & WH_ADDS_STRAIN ? a->scale : -(a->viscosity + a->eddy[p.i]);
  double sum[3];
  for (int c = 0; c < 3; c++) {
    const size_t at = c * a->on.stride + p.i;
    sum[c] = (p.variant & WH_ADDS_STRAIN ? a->y[at] : inverse * a->source[at]) +
             inverse * by * wh_sum(p, &a->on, a->split, c);
  }
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + p.i] = sum[c];
}

#endif

WH_SWEEP_KERNEL(impose, wh_impose_args, WH_FP64, 1, WH_IMPOSE_SUMS, WH_SUM, .vectors = 1)
WH_SWEEP_KERNEL(pressure_residual, wh_pressure_residual_args, WH_FP64, 2, 0, WH_SUM,
                .vectors = 1 + a->on.variant, .splits = 1)
WH_SWEEP_KERNEL(pressure_update, wh_pressure_update_args, WH_FP64, 1, 0, WH_SUM, .vectors = 6)
WH_SWEEP_KERNEL(eddy_source, wh_eddy_source_args, WH_FP64, 2, 0, WH_SUM, .vectors = 8 - a->on.variant,
                .splits = 3)

#endif
