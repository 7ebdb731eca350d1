/* The closures k-tau, SST and DDES. docs/rans.md gives the equations and their sources. */
#ifndef WH_PHYSICS_MODELS_RANS_SWEEPS_H
#define WH_PHYSICS_MODELS_RANS_SWEEPS_H

#include "backend/sweep.h"
#include <math.h>

enum { WH_K_TAU, WH_SST, WH_DDES }; /* the variants */

/* An equation gains inertia (supply - sink s), and diffuses with this eddy diffusivity. */
typedef struct {
  wh_real *s, *supply, *sink, *eddy;
} wh_closed_equation;

/* From the split vector that `fronts` has left. A negative k or tau becomes a thousandth of its size. */
typedef struct {
  wh_sweep on;
  const wh_real *split, *mass, *distance;
  const wh_real *shear;   /* the sums of that kernel's two fields */
  const wh_real *width;   /* for DDES: the largest spacing */
  double viscosity;       /* kinematic, of the reference density, */
  const wh_real *dynamic; /* or else this over `density` */
  double density;
  double pace;            /* one over the step, or less */
  const wh_real *inertia; /* over the reference, or NULL */
  wh_closed_equation k, tau;
  wh_real *eddy;
} wh_closure_args;

#ifdef WH_BITS

#define WH_BETA_STAR 0.09

typedef struct {
  double k, tau, viscosity, distance;
  double shear, slope, cross; /* 2 S : S, |grad sqrt(tau)|^2, and grad k . grad tau */
} turbulence;

typedef struct {
  double sigma_k, sigma_tau, beta, gamma, sigma_d;
  double blend; /* Menter's F1 */
  double limit; /* the eddy viscosity over k tau */
} closure;

/* tanh of what is not negative. */
WH_BODY double saturate(double x) { return x > 20 ? 1 : 1 - 2 / (exp(2 * x) + 1); }

WH_BODY closure sst_closure(const turbulence *t) {
  const double over_d = t->distance > 0 ? 1 / t->distance : 0;
  const double outer = sqrt(t->k) * t->tau * over_d * (1 / WH_BETA_STAR),
               viscous = 500 * t->viscosity * t->tau * over_d * over_d;
  const double first =
      fmin(fmax(outer, viscous), t->cross < 0 ? -2 * t->k * t->tau * over_d * over_d / t->cross : INFINITY);
  const double second = fmax(2 * outer, viscous);
  const double f1 = t->distance > 0 ? saturate(first * first * first * first) : 1, rest = 1 - f1;
  const double f2 = t->distance > 0 ? saturate(second * second) : 1;
  const closure c = {0.85 * f1 + rest,
                     0.5 * f1 + 0.856 * rest,
                     0.075 * f1 + 0.0828 * rest,
                     5.0 / 9 * f1 + 0.44 * rest,
                     1.712 * rest,
                     f1,
                     0.31 / fmax(0.31, f2 * sqrt(t->shear) * t->tau)};
  return c;
}

/* The length of RANS over that of DDES. */
WH_BODY double detachment(const turbulence *t, const closure *c, double gradient, double width) {
  const double own = sqrt(t->k) * t->tau * (1 / WH_BETA_STAR), resolved = (0.61 + 0.17 * c->blend) * width;
  const double mixing = 0.41 * 0.41 * t->distance * t->distance * sqrt(gradient);
  if (own <= resolved || !(mixing > 0)) return 1;
  const double shield = 20 * (c->limit * t->k * t->tau + t->viscosity) / mixing;
  return own / (own - (1 - saturate(shield * shield * shield)) * (own - resolved));
}

/* One over tau. In a hole that the mesh does not resolve, that would let the sinks deepen it without end. */
WH_BODY double frequency(const turbulence *t, double front) {
  const double least = 1e-3 * front;
  return t->k * t->tau < least ? t->k / least : t->tau > 0 ? 1 / t->tau : 0;
}

WH_BODY double kept_positive(wh_real *value) {
  if (*value < 0) *value *= (wh_real)-1e-3;
  return *value;
}

/* A sink of the second degree takes its tangent, since it would swing about its balance otherwise. Tau's
 * gradient term is an explicit advection, and is stable only for steps below 1 / (4 spread). Where they are
 * longer, a drag towards the old value makes up for that, and leaves steady states as they are. */
WH_BODY void closure_point(wh_point p, const wh_closure_args *a) {
  const double inverse = 1 / (double)a->mass[p.i], inertia = a->inertia ? a->inertia[p.i] : 1;
  turbulence t;
  const double front = wh_sum(p, &a->on, a->split, 2) * inverse;
  t.shear = a->shear[p.i] * inverse;
  t.slope = wh_sum(p, &a->on, a->split, 0) * inverse;
  t.cross = wh_sum(p, &a->on, a->split, 1) * inverse;
  t.viscosity = a->dynamic   ? a->dynamic[p.i] / (a->density * inertia)
                : a->inertia ? a->viscosity / inertia
                             : a->viscosity;
  t.distance = p.variant == WH_K_TAU ? 0 : a->distance[p.i];
  t.k = kept_positive(a->k.s + p.i);
  t.tau = kept_positive(a->tau.s + p.i);
  t.cross *= 2 * sqrt(t.tau);
  const closure plain = {0.6, 0.5, 0.0708, 0.52, t.cross < 0 ? 0.125 : 0, 1, 1},
                c = p.variant == WH_K_TAU ? plain : sst_closure(&t);
  const double eddy = c.limit * t.k * t.tau, omega = frequency(&t, front);
  const double shortening =
      p.variant == WH_DDES ? detachment(&t, &c, a->shear[a->on.stride + p.i] * inverse, a->width[p.i]) : 1;
  const double decay = WH_BETA_STAR * omega, strain = c.gamma * t.tau * t.shear, cross = c.sigma_d * t.cross;
  const double spread = 8 * (fmin(t.viscosity * t.slope, c.beta / 3) * omega + c.sigma_tau * t.k * t.slope);
  const double drag = fmax(4 * spread - a->pace, 0.0);
  a->eddy[p.i] = (wh_real)eddy;
  a->k.eddy[p.i] = (wh_real)(c.sigma_k * eddy + front);
  a->tau.eddy[p.i] = (wh_real)(c.sigma_tau * eddy + front);
  a->k.supply[p.i] = (wh_real)(inertia * fmin(eddy * t.shear, 10 * decay * t.k));
  a->k.sink[p.i] = (wh_real)(inertia * decay * shortening);
  a->tau.supply[p.i] = (wh_real)(inertia * (c.beta + (strain + fmax(cross, 0.0) + drag) * t.tau));
  a->tau.sink[p.i] = (wh_real)(inertia * (2 * strain + spread + fmax(-cross, 0.0) + drag));
}

#endif

WH_SWEEP_KERNEL(closure, wh_closure_args, WH_BOTH, 3, 0, WH_SUM,
                .vectors = 10 + (a->on.variant > 0) + 2 * (a->on.variant > 1), .splits = 3)

#endif
