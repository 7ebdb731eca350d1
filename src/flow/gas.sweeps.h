/* The expansion of an ideal gas. */
#ifndef WH_FLOW_GAS_SWEEPS_H
#define WH_FLOW_GAS_SWEEPS_H

#include "flow/impose.h"

/* The integrals of the expansion, of 1 / (inertia T) and of 1 / T; and over Dirichlet velocities those of u .
 * n and (u - frame) . n / T. */
enum { WH_GAS_EXPANSION, WH_GAS_YIELD, WH_GAS_COLDNESS, WH_GAS_OUTFLOW, WH_GAS_COLD_OUTFLOW, WH_GAS_SUMS };

/* `heating`: expansion = (rate T - history / B - rise / inertia) / T, which is what heat alone would give.
 * `compression`: expansion += rise / (inertia T) - squeeze, and history = rate B expansion. */
typedef struct {
  wh_sweep on;
  const wh_real *temperature, *inertia, *mass;
  double rate, rise, squeeze;
  const wh_boundary_node *nodes; /* these three as in wh_impose_args; NULL with no boundary */
  const double *values;
  size_t slots;
  const wh_real *frame; /* the velocity of a mesh that moves, or NULL */
  wh_real *history, *expansion;
} wh_gas_args;

#ifdef WH_BITS

WH_BODY void heating_point(wh_point p, const wh_gas_args *a) {
  const double t = a->temperature[p.i], mass = a->mass[p.i], inverse = 1 / t,
               yield = inverse / a->inertia[p.i];
  const double expansion = (a->rate * t - a->history[p.i] / mass) * inverse - a->rise * yield;
  a->expansion[p.i] = expansion;
  wh_add(p, &a->on, WH_GAS_EXPANSION, mass * expansion);
  wh_add(p, &a->on, WH_GAS_YIELD, mass * yield);
  wh_add(p, &a->on, WH_GAS_COLDNESS, mass * inverse);
  if (p.region != WH_LISTED || !a->nodes) return;
  const wh_boundary_node *node = a->nodes + (p.i - a->on.nodes.list_start);
  for (int c = 0; c < 3 && node->slot >= 0; c++) {
    const double outflow = node->dirichlet_area[c] * a->values[c * a->slots + node->slot];
    wh_add(p, &a->on, WH_GAS_OUTFLOW, outflow);
    const double swept = a->frame ? node->dirichlet_area[c] * a->frame[c * a->on.stride + p.i] : 0;
    wh_add(p, &a->on, WH_GAS_COLD_OUTFLOW, (outflow - swept) * inverse);
  }
}

WH_BODY void compression_point(wh_point p, const wh_gas_args *a) {
  const wh_real expansion =
      a->expansion[p.i] + (a->rise / (a->inertia[p.i] * a->temperature[p.i]) - a->squeeze);
  const wh_real mass = a->mass[p.i];
  a->expansion[p.i] = expansion;
  a->history[p.i] = a->rate * mass * expansion;
}

#endif

WH_SWEEP_KERNEL(heating, wh_gas_args, WH_FP64, 1, WH_GAS_SUMS, WH_SUM, .vectors = 5)
WH_SWEEP_KERNEL(compression, wh_gas_args, WH_FP64, 1, 0, WH_SUM, .vectors = 6)

#endif
