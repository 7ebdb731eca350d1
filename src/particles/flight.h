/* The flight of a particle through a fluid whose velocity along the path is a parabola in time. Linear drag
 * is integrated exactly, so the response time does not limit the step. For C and CUDA. */
#ifndef WH_PARTICLES_FLIGHT_H
#define WH_PARTICLES_FLIGHT_H

#include "backend/point.h"
#include "particles/law.h"
#include "sem/points/box_walk.h"

/* u(s) = a[0] + a[1] s + a[2] s^2, where s counts from the start of the step. */
typedef struct {
  double a[3][3];
} wh_stream_ahead;

typedef struct {
  double way[3], v[3]; /* the displacement, and the velocity at its end */
} wh_leg;

/* Through u[0] at s = 0, and as far as there are levels, u[1] at s[0] and u[2] at s[1]. */
WH_BODY wh_stream_ahead wh_fit_stream(int levels, const double s[2], double u[3][3]) {
  const double first = levels > 1 ? 1 / s[0] : 0, second = levels > 2 ? 1 / s[1] : 0;
  const double between = levels > 2 ? 1 / (s[1] - s[0]) : 0;
  wh_stream_ahead fit;
  for (int d = 0; d < 3; d++) {
    const double slope = (u[1][d] - u[0][d]) * first;
    fit.a[0][d] = u[0][d];
    fit.a[2][d] = ((u[2][d] - u[0][d]) * second - slope) * between;
    fit.a[1][d] = slope - fit.a[2][d] * s[0];
  }
  return fit;
}

WH_BODY double wh_stream_at(const wh_stream_ahead *u, double s, int d) {
  return u->a[0][d] + s * (u->a[1][d] + s * u->a[2][d]);
}

/* Turns a vector about x. */
WH_BODY void wh_turn_about_x(double angle, double u[3]) {
  const double cosine = cos(angle), sine = sin(angle), y = u[1];
  u[1] = cosine * y - sine * u[2];
  u[2] = cosine * u[2] + sine * y;
}

/* As wh_fit_stream, but in a frame that turns about x at the rate `spin`. That is no parabola in the fixed
 * frame, so this gives the one that meets it at the Radau points of a step h, and has its integral to fifth
 * order. It spoils u. */
WH_BODY wh_stream_ahead wh_fit_swirl(int levels, const double s[2], double u[3][3], double spin, double h) {
  const double ahead[2] = {0.35505102572168219 * h, 0.84494897427831781 * h};
  for (int j = 0; j < 2; j++) wh_turn_about_x(-spin * s[j], u[j + 1]);
  const wh_stream_ahead turning = wh_fit_stream(levels, s, u);
  for (int j = 0; j < 2; j++) {
    for (int d = 0; d < 3; d++) u[j + 1][d] = wh_stream_at(&turning, ahead[j], d);
    wh_turn_about_x(spin * ahead[j], u[j + 1]);
  }
  return wh_fit_stream(3, ahead, u);
}

WH_BODY void wh_drift(const wh_stream_ahead *u, double s, double way[3]) {
  for (int d = 0; d < 3; d++) way[d] = s * (u->a[0][d] + s * (u->a[1][d] * 0.5 + s * u->a[2][d] * (1.0 / 3)));
}

/* phi[k] is the sum of (-z)^n / (n + k)!, and pull[k] is z phi[k], without cancellation for any z >= 0. */
WH_BODY void wh_decay_functions(double z, double phi[5], double pull[5]) {
  const double over_factorial[4] = {1, 1, 1.0 / 2, 1.0 / 6};
  if (z < 1) {
    double sum = 1;
    WH_UNROLL_FIXED
    for (int n = 20; n > 4; n--) sum = 1 - z * (1.0 / n) * sum;
    phi[4] = sum * (1.0 / 24);
    for (int k = 4; k > 0; k--) pull[k] = z * phi[k], phi[k - 1] = over_factorial[k - 1] - pull[k];
  } else {
    const double over_z = 1 / z;
    phi[0] = exp(-z);
    for (int k = 1; k < 5; k++) pull[k] = over_factorial[k - 1] - phi[k - 1], phi[k] = pull[k] * over_z;
  }
}

/* For a time h from s on, at a fixed rate. */
WH_BODY wh_leg wh_glide(const wh_particle_law *law, double rate, const wh_stream_ahead *u, double s, double h,
                        const double v[3]) {
  double phi[5], pull[5];
  wh_decay_functions(rate * h, phi, pull);
  wh_leg leg;
  for (int d = 0; d < 3; d++) {
    const double level = wh_stream_at(u, s, d), fall = law->gravity[d] * h;
    const double slope = (u->a[1][d] + 2 * s * u->a[2][d]) * h, bend = 2 * u->a[2][d] * h * h;
    leg.v[d] = phi[0] * v[d] + phi[1] * fall + pull[1] * level + pull[2] * slope + pull[3] * bend;
    leg.way[d] = h * (phi[1] * v[d] + phi[2] * fall + pull[2] * level + pull[3] * slope + pull[4] * bend);
  }
  return leg;
}

WH_SEARCH_APART double wh_drag_rate(const wh_particle_law *law, const wh_stream_ahead *u, double s,
                                    const double v[3]) {
  double slip[3];
  for (int d = 0; d < 3; d++) slip[d] = wh_stream_at(u, s, d) - v[d];
  return law->rate * (1 + 0.15 * pow(law->reynolds * sqrt(wh_dot3(slip, slip)), 0.687));
}

/* At the rate of the middle, given that of the start. */
WH_SEARCH_APART wh_leg wh_glide_midway(const wh_particle_law *law, double rate, const wh_stream_ahead *u,
                                       double s, double h, const double v[3]) {
  const wh_leg half = wh_glide(law, rate, u, s, h / 2, v);
  return wh_glide(law, wh_drag_rate(law, u, s + h / 2, half.v), u, s, h, v);
}

/* Where the rate follows the slip, it may change by 2% in a substep. Each is extrapolated to third order from
 * a whole and two halves. */
WH_SEARCH_APART wh_leg wh_fly_in_substeps(const wh_particle_law *law, const wh_stream_ahead *u, double s,
                                          double h, const double v[3]) {
  enum { MOST_TRIES = 2000 };
  wh_leg leg = {{0, 0, 0}, {v[0], v[1], v[2]}};
  double done = 0, share = 1, rate = wh_drag_rate(law, u, s, v);
  WH_LOOP
  for (int tries = 0; done < 1; tries++) {
    if (share > 1 - done || tries >= MOST_TRIES) share = 1 - done;
    const double from = s + done * h, length = share * h;
    const wh_leg whole = wh_glide_midway(law, rate, u, from, length, leg.v);
    if (fabs(wh_drag_rate(law, u, from + length, whole.v) - rate) > 0.02 * rate && share > 1e-12 &&
        tries < MOST_TRIES) {
      share /= 2;
      continue;
    }
    const double middle = from + length / 2;
    const wh_leg first = wh_glide_midway(law, rate, u, from, length / 2, leg.v);
    const wh_leg second =
        wh_glide_midway(law, wh_drag_rate(law, u, middle, first.v), u, middle, length / 2, first.v);
    for (int d = 0; d < 3; d++) {
      leg.way[d] += (4 * (first.way[d] + second.way[d]) - whole.way[d]) / 3;
      leg.v[d] = (4 * second.v[d] - whole.v[d]) / 3;
    }
    done += share;
    share *= 2;
    if (done < 1) rate = wh_drag_rate(law, u, from + length, leg.v);
  }
  return leg;
}

/* Of a heavy particle, for a time h from s on. */
WH_SEARCH_APART wh_leg wh_fly(const wh_particle_law *law, const wh_stream_ahead *u, double s, double h,
                              const double v[3]) {
  return law->reynolds > 0 ? wh_fly_in_substeps(law, u, s, h, v) : wh_glide(law, law->rate, u, s, h, v);
}

#endif
