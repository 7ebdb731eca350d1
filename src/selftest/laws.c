#include "selftest/laws.h"

#include "mesh/parts.h"
#include <math.h>

static double twice_strain(const wh_sample *at, int c, int x) {
  return at->gradient[c][x] + at->gradient[x][c];
}

static double varying_stiffness(const wh_sample *at) {
  return WH_LAW_STIFFNESS * (1 + WH_LAW_EDDY_SCALE * at->value[WH_AT_EDDY]);
}

static void helmholtz(const wh_sample *at, double stiffness, double mass, wh_integrand *out) {
  for (int c = 0; c < 3; c++) {
    out->source[c] = mass * at->value[c];
    for (int x = 0; x < 3; x++) out->flux[c][x] = stiffness * at->gradient[c][x];
  }
}

void wh_laplacian_law(const wh_sample *at, wh_integrand *out) { helmholtz(at, 1, 0, out); }

void wh_helmholtz_law(const wh_sample *at, wh_integrand *out) {
  helmholtz(at, WH_LAW_STIFFNESS, WH_LAW_MASS, out);
}

void wh_diffusion_law(const wh_sample *at, wh_integrand *out) {
  helmholtz(at, varying_stiffness(at), WH_LAW_MASS, out);
}

void wh_momentum_law(const wh_sample *at, wh_integrand *out) {
  helmholtz(at, -WH_LAW_STIFFNESS, -WH_LAW_MASS, out);
  for (int c = 0; c < 3; c++) out->source[c] -= at->gradient[WH_AT_P][c];
}

void wh_massless_momentum_law(const wh_sample *at, wh_integrand *out) {
  helmholtz(at, -WH_LAW_STIFFNESS, 0, out);
  for (int c = 0; c < 3; c++) out->source[c] = -at->gradient[WH_AT_P][c];
}

void wh_stress_law(const wh_sample *at, wh_integrand *out) {
  for (int c = 0; c < 3; c++) {
    out->source[c] = WH_LAW_MASS * at->value[c];
    for (int x = 0; x < 3; x++) out->flux[c][x] = varying_stiffness(at) * twice_strain(at, c, x);
  }
}

void wh_stress_with_pressure_law(const wh_sample *at, wh_integrand *out) {
  wh_stress_law(at, out);
  for (int c = 0; c < 3; c++) out->source[c] += at->gradient[WH_AT_P][c];
}

void wh_divergence_law(const wh_sample *at, wh_integrand *out) {
  for (int x = 0; x < 3; x++) out->flux[0][x] = at->value[x] - at->gradient[WH_AT_P][x];
}

void wh_advection_law(const wh_sample *at, wh_integrand *out) {
  for (int c = 0; c < 3; c++) out->source[c] = -wh_dot(at->value + WH_AT_ADVECTING, at->gradient[c]);
}

void wh_curl_law(const wh_sample *at, wh_integrand *out) {
  for (int c = 0; c < 3; c++) {
    const int next = (c + 1) % 3, last = (c + 2) % 3;
    out->source[c] = at->gradient[last][next] - at->gradient[next][last];
  }
}

void wh_gradient_law(const wh_sample *at, wh_integrand *out) {
  for (int x = 0; x < 3; x++) out->source[x] = at->gradient[WH_AT_P][x];
}

void wh_smagorinsky_law(const wh_sample *at, wh_integrand *out) {
  double square = 0;
  for (int n = 0; n < 9; n++) square += twice_strain(at, n / 3, n % 3) * twice_strain(at, n / 3, n % 3);
  out->source[0] = sqrt(square / 2);
}

void wh_strain_law(const wh_sample *at, wh_integrand *out) {
  for (int c = 0; c < 3; c++)
    for (int x = 0; x < 3; x++) out->source[c] += twice_strain(at, c, x) * at->gradient[WH_AT_EDDY][x];
}
