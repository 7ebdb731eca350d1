/* The drag of bodies in the step, and the force on one: see flow/drag.h. */
#ifndef WH_FLOW_DRAG_SWEEPS_H
#define WH_FLOW_DRAG_SWEEPS_H

#include "backend/sweep.h"

/* The inertia and the delay are as in wh_weigh_args, and may be missing. A node's limits are 1 + delay times
 * those given.
 *
 * `brake` raises the drag that the lightness holds from at most `held` to at most `limit`. If the first is 0,
 * it also adds all of it to the extra mass.
 *
 * `seepage` sums the mass and its product with the square of (1 + lightness) (rhs / mass - slope), over the
 * nodes whose drag is beyond `limit`, and that product over all. Over the first it also sums the work of the
 * slope on that flow, and over all its work on u, both by their sizes. */
typedef struct {
  wh_sweep on;
  const wh_real *mass, *inertia, *delay, *drag, *rhs, *slope, *u;
  double rate, held, limit;
  wh_real *extra_mass, *lightness;
} wh_brake_args;

enum { WH_STIFF_MASS, WH_STIFF_FLOW, WH_ALL_FLOW, WH_STIFF_WORK, WH_ALL_WORK, WH_SEEPAGE_SUMS };

/* Sums mass inertia share u over the nodes of one body, and then its moment about the centre. */
typedef struct {
  wh_sweep on;
  const wh_real *mass, *inertia, *share, *u;
  const uint16_t *body;
  const double *position;
  size_t position_stride;
  int32_t chosen;
  bool is_plane; /* the nodes then count as level with the centre */
  double centre[3];
} wh_body_load_args;

#ifdef WH_BITS

WH_BODY void brake_point(wh_point p, const wh_brake_args *a) {
  const double drag = a->drag[p.i];
  if (drag == 0) return;
  const double inertia = a->inertia ? a->inertia[p.i] : 1, span = 1 + (a->delay ? a->delay[p.i] : 0);
  const double held = span * a->held, limit = span * a->limit;
  const double more = (drag < limit ? drag : limit) - (drag < held ? drag : held);
  const double weight = 1 / (1 + (double)a->lightness[p.i]) + inertia * more / a->rate;
  if (a->held == 0) a->extra_mass[p.i] += (wh_real)(a->mass[p.i] * inertia * drag / a->rate);
  a->lightness[p.i] = (wh_real)(1 / weight - 1);
}

WH_BODY void seepage_point(wh_point p, const wh_brake_args *a) {
  const double mass = a->mass[p.i], span = 1 + (a->delay ? a->delay[p.i] : 0);
  if (mass == 0) return;
  double flow[3], slope[3], u[3];
  for (int c = 0; c < 3; c++) {
    slope[c] = a->slope[c * a->on.stride + p.i];
    u[c] = a->u[c * a->on.stride + p.i];
    flow[c] = (1 + (double)a->lightness[p.i]) * (a->rhs[c * a->on.stride + p.i] / mass - slope[c]);
  }
  const double square = mass * wh_dot3(flow, flow);
  wh_add(p, &a->on, WH_ALL_FLOW, square);
  wh_add(p, &a->on, WH_ALL_WORK, mass * fabs(wh_dot3(u, slope)));
  if (a->drag[p.i] <= span * a->limit) return;
  wh_add(p, &a->on, WH_STIFF_MASS, mass);
  wh_add(p, &a->on, WH_STIFF_FLOW, square);
  wh_add(p, &a->on, WH_STIFF_WORK, mass * fabs(wh_dot3(flow, slope)));
}

WH_BODY void body_load_point(wh_point p, const wh_body_load_args *a) {
  if (a->share[p.i] == 0 || a->body[p.i] != a->chosen) return;
  const double weight = (double)a->mass[p.i] * a->share[p.i] * (a->inertia ? a->inertia[p.i] : 1);
  double force[3], arm[3];
  for (int c = 0; c < 3; c++) {
    force[c] = weight * a->u[c * a->on.stride + p.i];
    arm[c] = c == 2 && a->is_plane ? 0 : a->position[c * a->position_stride + p.i] - a->centre[c];
  }
  for (int c = 0; c < 3; c++) {
    wh_add(p, &a->on, c, force[c]);
    wh_add(p, &a->on, 3 + c, arm[(c + 1) % 3] * force[(c + 2) % 3] - arm[(c + 2) % 3] * force[(c + 1) % 3]);
  }
}

#endif

WH_SWEEP_KERNEL(brake, wh_brake_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 1)
WH_SWEEP_KERNEL(seepage, wh_brake_args, WH_BOTH, 1, WH_SEEPAGE_SUMS, WH_SUM, .vectors = 12 + !!a->delay)
WH_SWEEP_KERNEL(body_load, wh_body_load_args, WH_BOTH, 1, 6, WH_SUM, .vectors = 1)

#endif
