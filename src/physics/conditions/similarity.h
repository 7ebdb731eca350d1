/* The similarity law of Monin and Obukhov, for the bodies of kernels. docs/physics.md gives the formulas.
 * zeta is the height over the Obukhov length. */
#ifndef WH_PHYSICS_CONDITIONS_SIMILARITY_H
#define WH_PHYSICS_CONDITIONS_SIMILARITY_H

#include "backend/real.h"

/* Beyond this a stable layer has next to no flux, and a calm unstable one would have a flux without bound. */
#define WH_LARGEST_ZETA 100.0

/* A function of zeta, and its slope in ln |zeta|. */
typedef struct {
  double value, slope;
} wh_profile_shape;

/* -psi. That of Paulson for Dyer's gradients if the layer is unstable, and else of Beljaars and Holtslag. */
WH_BODY wh_profile_shape stability_correction(double zeta, bool of_heat) {
  wh_profile_shape f;
  if (zeta < 0) {
    const double square = sqrt(1 - 16 * zeta), x = sqrt(square), mean = (1 + square) / 2;
    f.value =
        -log(mean * (of_heat ? mean : (1 + x) * (1 + x) / 4)) + (of_heat ? 0 : 2 * atan((x - 1) / (x + 1)));
    f.slope = 1 / (of_heat ? square : x) - 1;
    return f;
  }
  const double b = 2.0 / 3, c = 5, d = 0.35, decay = exp(-d * zeta), root = sqrt(1 + b * zeta);
  f.value = (of_heat ? root * root * root - 1 : zeta) + b * (zeta * decay + c / d * (1 - decay));
  f.slope = zeta * ((of_heat ? root : 1) + b * (1 + c - d * zeta) * decay);
  return f;
}

/* What the logarithm of the height over a roughness length becomes. */
WH_BODY wh_profile_shape corrected_logarithm(double logarithm, double zeta, bool of_heat) {
  const wh_profile_shape top = stability_correction(zeta, of_heat),
                         foot = stability_correction(zeta * exp(-logarithm), of_heat);
  const wh_profile_shape f = {logarithm + top.value - foot.value, top.slope - foot.slope};
  return f;
}

/* Turns the logarithms into the corrected ones, F_m and F_h, for which `number` is zeta F_h / F_m^2, or
 * zeta / F_m^3 if the flux is given. That has a greatest value in a stable layer: zeta is the root below it,
 * or else its place. Newton's method goes in ln |zeta|, and bisects where it would leave its bracket. */
WH_BODY void correct_for_stability(double number, bool has_flux, double *momentum, double *heat) {
  if (!(fabs(number) > 1e-20)) return;
  const double sign = number < 0 ? -1 : 1, goal = log(fabs(number)), power = has_flux ? 3 : 2;
  const double largest = log(WH_LARGEST_ZETA);
  double low = -1e3, high = largest + 1;
  double s = fmin(goal + power * log(*momentum) - (has_flux ? 0 : log(*heat)), largest);
  wh_profile_shape m = {*momentum, 0}, h = {1, 0};
  WH_LOOP
  for (int iteration = 0; iteration < 100; iteration++) {
    m = corrected_logarithm(*momentum, sign * exp(s), false);
    if (!has_flux) h = corrected_logarithm(*heat, sign * exp(s), true);
    const double excess = s + log(h.value) - power * log(m.value) - goal;
    const double slope = 1 + h.slope / h.value - power * m.slope / m.value;
    if (excess > 0 || slope <= 0)
      high = s;
    else
      low = s;
    double next = slope > 0 ? s - excess / slope : low;
    if (slope <= 0 || next < low || next > high) next = fmax((low + high) / 2, s - 2);
    next = fmin(fmin(next, s + 1), largest);
    if (fabs(next - s) < 1e-11) break;
    s = next;
  }
  *momentum = m.value;
  *heat = h.value;
}

#endif
