/* Polynomial fields on a space, and the integrals of a weak form of them, computed plainly on the host. */
#ifndef WH_SELFTEST_WEAK_FORM_H
#define WH_SELFTEST_WEAK_FORM_H

#include "selftest/trial.h"
#include "sem/space.h"

/* The places of the fields: a velocity, a second one that carries it, and two scalars. */
enum { WH_AT_U = 0, WH_AT_ADVECTING = 3, WH_AT_P = 6, WH_AT_EDDY, WH_SAMPLED_FIELDS };

/* The fields and their exact gradients at one node of one element. */
typedef struct {
  int32_t node;
  double weight;
  wh_metrics metrics;
  double value[WH_SAMPLED_FIELDS], gradient[WH_SAMPLED_FIELDS][3];
} wh_sample;

typedef struct {
  const wh_space *space;
  size_t count;
  wh_sample *sample; /* [element][k][j][i] */
  double *vectors;   /* on the host: [field][space->stride] */
} wh_samples;

/* Each field is a linear function of its own, raised to `power`, or for the advecting to `advecting_power`.
 */
whorl_status wh_sample_fields(wh_trial *t, const wh_space *space, int power, int advecting_power,
                              wh_samples *samples);

/* Component c of a weak form is the integral of q source[c] + grad q . flux[c], for each basis function q. */
typedef struct {
  double source[3], flux[3][3];
} wh_integrand;

/* Sets what is not zero. */
typedef void wh_law(const wh_sample *at, wh_integrand *out);

/* result[component][space->stride], by the quadrature of the nodes. */
void wh_integrate(const wh_samples *samples, wh_law *law, int components, double *result);

#endif
