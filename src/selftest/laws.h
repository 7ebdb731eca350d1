/* What each element kernel integrates. */
#ifndef WH_SELFTEST_LAWS_H
#define WH_SELFTEST_LAWS_H

#include "selftest/weak_form.h"

/* The coefficients that the laws use. */
#define WH_LAW_STIFFNESS 0.7
#define WH_LAW_MASS 13.0
#define WH_LAW_EDDY_SCALE 0.4

wh_law wh_laplacian_law, wh_helmholtz_law, wh_momentum_law, wh_massless_momentum_law, wh_divergence_law;
wh_law wh_diffusion_law, wh_stress_law, wh_stress_with_pressure_law;
wh_law wh_advection_law, wh_curl_law, wh_gradient_law, wh_smagorinsky_law, wh_strain_law;

#endif
