/* The coefficients of a scalar that lives in solids too. */
#ifndef WH_EQUATION_SOLID_SWEEPS_H
#define WH_EQUATION_SOLID_SWEEPS_H

#include "backend/sweep.h"

/* Over the points of a solid: y[copy] = scale times the factors, of which the last two may be NULL. Sum n is
 * one more than the last point at which factor n is not finite, or not above `least`; or else 0. */
typedef struct {
  wh_sweep on;
  const int32_t *copy;
  const double *factor[2], *mass;
  double scale, least;
  wh_real *y;
} wh_solid_values_args;

/* Over the copies of a split vector: sets the conductivity of those that have a node of the fluid to
 * 1 + eddy_scale eddy, copies all to FP32, and sets y to them times the stiffness. */
typedef struct {
  wh_sweep on;
  const int32_t *of_fluid;
  const wh_real *eddy; /* may be NULL */
  double eddy_scale;
  const float *stiffness;
  wh_real *conductivity, *y;
  float *narrow;
} wh_conductivity_args;

/* Adds the solids' mass and sink_scale times their sink to `weighted`, and sets what follows in wh_media. */
typedef struct {
  wh_sweep on;
  const wh_real *solid, *sink, *mass; /* the sink may be NULL */
  double sink_scale;
  const float *plain_norm_mass;
  wh_real *weighted, *ratio;
  float *weighted32, *ratio32, *norm_mass;
} wh_capacity_args;

#ifdef WH_BITS

WH_BODY void solid_values_point(wh_point p, const wh_solid_values_args *a) {
  if (p.region != WH_SINGLE) return;
  const double factor[2] = {a->factor[0][p.i], a->factor[1] ? a->factor[1][p.i] : 1};
  const double value = a->scale * factor[0] * factor[1] * (a->mass ? a->mass[p.i] : 1);
  for (int n = 0; n < 2; n++) {
    const bool is_good = factor[n] > a->least && factor[n] < 1e300;
    p.sums[n * WH_SUM_STRIDE] = wh_reduce(WH_LARGEST, p.sums[n * WH_SUM_STRIDE], is_good ? 0 : p.i + 1);
  }
  a->y[a->copy[p.i]] = (wh_real)value;
}

WH_BODY void conductivity_point(wh_point p, const wh_conductivity_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t node = a->of_fluid[p.i];
  const wh_real value = node < 0 ? a->conductivity[p.i]
                                 : 1 + (a->eddy ? (wh_real)a->eddy_scale * a->eddy[node] : 0),
                term = value * a->stiffness[p.i];
  if (node >= 0) a->conductivity[p.i] = value;
  if (WH_BITS == 64) a->narrow[p.i] = (float)value;
  a->y[p.i] = term;
}

WH_BODY void capacity_point(wh_point p, const wh_capacity_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_real weighted =
                    a->weighted[p.i] + a->solid[p.i] + (a->sink ? (wh_real)a->sink_scale * a->sink[p.i] : 0),
                ratio = weighted / a->mass[p.i], norm_mass = a->plain_norm_mass[p.i] * ratio * ratio;
  a->weighted[p.i] = weighted;
  a->ratio[p.i] = ratio;
  a->norm_mass[p.i] = (float)norm_mass;
  if (WH_BITS == 32) return;
  a->weighted32[p.i] = (float)weighted;
  a->ratio32[p.i] = (float)ratio;
}

#endif

WH_SWEEP_KERNEL(solid_values, wh_solid_values_args, WH_BOTH, 1, 2, WH_LARGEST,
                .vectors = 1 + (12 + 8 * (!!a->factor[1] + !!a->mass)) / size)
WH_SWEEP_KERNEL(conductivity, wh_conductivity_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 2.5 + 12 / size)
WH_SWEEP_KERNEL(capacity, wh_capacity_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 5 + !!a->sink + 16 / size)

#endif
