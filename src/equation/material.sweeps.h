/* The coefficients of an equation whose properties vary. */
#ifndef WH_EQUATION_MATERIAL_SWEEPS_H
#define WH_EQUATION_MATERIAL_SWEEPS_H

#include "backend/sweep.h"
#include <math.h>

/* `bounds` gives the largest value and the largest inverse, which is infinite if a value is not positive and
 * finite. `restrain` takes the guess for the values, but lets none change by more than a factor of 2. */
typedef struct {
  wh_sweep on;
  const wh_real *guess;
  wh_real *values;
} wh_property_args;

/* inertia = scale density capacity, and excess = per_inertia conductivity - diffusivity + eddy_share inertia
 * eddy. Any vector may be missing: a factor then counts as 1, and a term as 0. */
typedef struct {
  wh_sweep on;
  const wh_real *density, *capacity, *conductivity, *eddy;
  double scale, per_inertia, diffusivity, eddy_share;
  wh_real *inertia, *excess;
} wh_material_args;

enum { WH_WEIGHS_THREE = 1 }; /* a variant, for a velocity: its sink is for a unit mass */

/* rhs = inertia rhs + later + B (uniform + the supply, or else sink u). With weight = inertia + sink / rate,
 * it also sets extra_mass = B (weight - 1) and lightness = 1 / weight - 1. `history` gets the old rhs. A
 * delay adds so many more time derivatives, from the two levels before. All but the mass, u and rhs may be
 * missing. */
typedef struct {
  wh_sweep on;
  const wh_real *mass, *inertia, *sink, *supply, *later, *u, *delay, *before[2];
  double rate, uniform[3], bdf[2];
  wh_real *rhs, *history, *extra_mass, *lightness;
} wh_weigh_args;

#ifdef WH_BITS

WH_BODY void bounds_point(wh_point p, const wh_property_args *a) {
  const double value = a->values[p.i];
  p.sums[0] = wh_reduce(WH_LARGEST, p.sums[0], value > 0 ? value : 0);
  p.sums[WH_SUM_STRIDE] =
      wh_reduce(WH_LARGEST, p.sums[WH_SUM_STRIDE], value > 0 && value < INFINITY ? 1 / value : INFINITY);
}

/* A guess that is no number, or not positive, has come from beyond the property's range. */
WH_BODY void restrain_point(wh_point p, const wh_property_args *a) {
  const wh_real guess = a->guess[p.i], old = a->values[p.i];
  a->values[p.i] = guess > 2 * old ? 2 * old : guess > old / 2 ? guess : guess > 0 ? old / 2 : old;
}

WH_BODY void material_point(wh_point p, const wh_material_args *a) {
  const wh_real inertia =
      (wh_real)a->scale * (a->density ? a->density[p.i] : 1) * (a->capacity ? a->capacity[p.i] : 1);
  const wh_real own =
      a->conductivity ? (wh_real)a->per_inertia * a->conductivity[p.i] - (wh_real)a->diffusivity : 0;
  const wh_real eddy = a->eddy ? (wh_real)a->eddy_share * inertia * a->eddy[p.i] : 0;
  if (a->inertia) a->inertia[p.i] = inertia;
  if (a->excess) a->excess[p.i] = own + eddy;
}

WH_BODY void weigh_point(wh_point p, const wh_weigh_args *a) {
  const int fields = p.variant & WH_WEIGHS_THREE ? 3 : 1;
  const wh_real mass = a->mass[p.i], inertia = a->inertia ? a->inertia[p.i] : 1;
  const wh_real sink = !a->sink ? 0 : a->sink[p.i] * (fields == 3 ? inertia : 1);
  const wh_real rest = (a->later ? a->later[p.i] : 0) + (a->supply ? mass * a->supply[p.i] : 0);
  const wh_real delay = a->delay ? inertia * a->delay[p.i] : 0;
  wh_real rhs[3], u[3], past[3];
  for (int c = 0; c < fields; c++) {
    rhs[c] = a->rhs[c * a->on.stride + p.i];
    u[c] = a->sink && !a->supply ? a->u[c * a->on.stride + p.i] : 0;
    past[c] = !a->delay ? 0
                        : (wh_real)a->bdf[0] * a->before[0][c * a->on.stride + p.i] +
                              (wh_real)a->bdf[1] * a->before[1][c * a->on.stride + p.i];
  }
  for (int c = 0; c < fields; c++)
    a->rhs[c * a->on.stride + p.i] =
        inertia * rhs[c] + (rest + mass * ((wh_real)a->uniform[c] + sink * u[c]));
  for (int c = 0; c < fields && a->delay; c++) a->rhs[c * a->on.stride + p.i] += mass * delay * past[c];
  const wh_real excess = (inertia - 1) + sink * (wh_real)(1 / a->rate) + delay;
  if (a->history) a->history[p.i] = rhs[0];
  if (a->extra_mass) a->extra_mass[p.i] = mass * excess;
  if (a->lightness) a->lightness[p.i] = -excess / (1 + excess);
}

#endif

WH_SWEEP_KERNEL(bounds, wh_property_args, WH_BOTH, 1, 2, WH_LARGEST, .vectors = 1)
WH_SWEEP_KERNEL(restrain, wh_property_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 3)
WH_SWEEP_KERNEL(material, wh_material_args, WH_BOTH, 1, 0, WH_SUM,
                .vectors = !!a->density + !!a->capacity + !!a->conductivity + !!a->eddy + !!a->inertia +
                           !!a->excess)
WH_SWEEP_KERNEL(weigh, wh_weigh_args, WH_BOTH, 2, 0, WH_SUM,
                .vectors = 1 + (a->on.variant ? 3 : 1) * (2 + !!a->sink + 2 * !!a->delay) + !!a->delay +
                           !!a->inertia + !!a->sink + !!a->supply + !!a->later + !!a->history +
                           !!a->extra_mass + !!a->lightness)

#endif
