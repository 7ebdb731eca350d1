/* Brings the values that have been supplied to an inlet to their bulk value, and imposes them. */
#ifndef WH_EQUATION_INLET_SWEEPS_H
#define WH_EQUATION_INLET_SWEEPS_H

#include "backend/sweep.h"
#include "equation/inlet_node.h"

/* What the supplied values carry through the inlet, and what its rim does; what a value of 1 at all the held
 * nodes would; and over the rim, the integrals of 1, the value and its square. A scalar counts from its bulk
 * value. */
enum { WH_SUPPLIED, WH_BY_RIM, WH_BY_ONE, WH_RIM_AREA, WH_RIM_VALUE, WH_RIM_SQUARE, WH_INLET_SUMS };

enum { WH_INLET_SCALAR = 1 }; /* a variant */

/* `inlet_sums` goes over the nodes that the rank owns, and `inlet_set` over all. */
typedef struct {
  wh_sweep on;
  const wh_inlet_node *nodes;
  const double *supplied; /* [component][node] */
  size_t count, slots;
  double *velocity; /* [component][slot]; or NULL if it is not given there, and `u` then serves */
  const wh_real *u;
  wh_real *scalar;
  double bulk;
  const double *flux;  /* if set, what the held nodes must let in, in place of a bulk velocity */
  const double *found; /* the sums, or NULL to impose the values as they are */
} wh_inlet_args;

#ifdef WH_BITS

WH_BODY double inlet_flux(const wh_inlet_args *a, const wh_inlet_node *at) {
  double u[3];
  for (int c = 0; c < 3; c++)
    u[c] = !a->velocity   ? a->u[c * a->on.stride + at->node]
           : at->slot < 0 ? 0
                          : a->velocity[c * a->slots + at->slot];
  return wh_dot3(u, at->area);
}

WH_BODY void inlet_sums_point(wh_point p, const wh_inlet_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_inlet_node *at = a->nodes + p.i;
  const double area = sqrt(wh_dot3(at->area, at->area));
  double carried = 0, value = 0, one = area;
  if (p.variant & WH_INLET_SCALAR) {
    value = (at->is_held ? a->supplied[p.i] : a->scalar[at->node]) - a->bulk;
    one = inlet_flux(a, at);
    carried = one * value;
  } else if (at->is_held) {
    for (int c = 0; c < 3; c++) carried += at->area[c] * a->supplied[c * a->count + p.i];
  } else {
    carried = inlet_flux(a, at);
  }
  const double rim = at->is_held ? 0 : area;
  wh_add(p, &a->on, WH_SUPPLIED, at->is_held ? carried : 0);
  wh_add(p, &a->on, WH_BY_RIM, at->is_held ? 0 : carried);
  wh_add(p, &a->on, WH_BY_ONE, at->is_held ? one : 0);
  wh_add(p, &a->on, WH_RIM_AREA, rim);
  wh_add(p, &a->on, WH_RIM_VALUE, rim * value);
  wh_add(p, &a->on, WH_RIM_SQUARE, rim * value * value);
}

/* A profile that would need a factor above `most`, as at a start from rest, tells little. It then fades, and
 * a uniform one makes up the rest. */
WH_BODY double inlet_factor(double wanted, double carried, double most) {
  if (!(wanted * carried > 0)) return 0;
  return most * fabs(carried) >= fabs(wanted) ? wanted / carried : most * most * carried / wanted;
}

WH_BODY void set_inlet_velocity(int32_t i, const wh_inlet_args *a) {
  const wh_inlet_node *at = a->nodes + i;
  const double *sum = a->found;
  double factor = 1, rest = 0;
  if (sum) {
    const double wanted = a->flux ? *a->flux : a->bulk * (sum[WH_BY_ONE] + sum[WH_RIM_AREA]) - sum[WH_BY_RIM];
    const double area = sqrt(wh_dot3(at->area, at->area));
    factor = inlet_factor(wanted, sum[WH_SUPPLIED], 2);
    if (area > 0) rest = (wanted - factor * sum[WH_SUPPLIED]) / sum[WH_BY_ONE] / area;
  }
  for (int c = 0; c < 3; c++)
    a->velocity[c * a->slots + at->slot] = factor * a->supplied[c * a->count + i] + rest * at->area[c];
}

/* If the rim has one value, differences from that are scaled. Otherwise all values are shifted. */
WH_BODY double inlet_scalar(int32_t i, const wh_inlet_args *a) {
  const double *sum = a->found;
  if (!sum || sum[WH_BY_ONE] == 0) return a->supplied[i];
  const double rim = sum[WH_RIM_AREA], mean = rim > 0 ? sum[WH_RIM_VALUE] / rim : 0;
  const bool scales = sum[WH_RIM_SQUARE] < (1 + 1e-6) * rim * mean * mean;
  const double origin = scales ? mean : 0;
  const double wanted = -sum[WH_BY_RIM] - origin * sum[WH_BY_ONE],
               carried = sum[WH_SUPPLIED] - origin * sum[WH_BY_ONE];
  const double factor = scales ? inlet_factor(wanted, carried, 50) : 1;
  return a->bulk + origin + factor * (a->supplied[i] - a->bulk - origin) +
         (wanted - factor * carried) / sum[WH_BY_ONE];
}

WH_BODY void inlet_set_point(wh_point p, const wh_inlet_args *a) {
  if (p.region != WH_SINGLE || !a->nodes[p.i].is_held) return;
  if (p.variant & WH_INLET_SCALAR)
    a->scalar[a->nodes[p.i].node] = (wh_real)inlet_scalar(p.i, a);
  else
    set_inlet_velocity(p.i, a);
}

#endif

WH_SWEEP_KERNEL(inlet_sums, wh_inlet_args, WH_BOTH, 2, WH_INLET_SUMS, WH_SUM, .vectors = 64 / size)
WH_SWEEP_KERNEL(inlet_set, wh_inlet_args, WH_BOTH, 2, 0, WH_SUM, .vectors = 88 / size)

#endif
