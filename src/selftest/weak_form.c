#include "selftest/weak_form.h"

#include "base/random.h"
#include "mesh/parts.h"
#include <string.h>

static void evaluate(int field, int power, const double position[3], wh_sample *at) {
  double slope[3], base = 0.5 + 0.05 * field, lower = 1;
  for (int x = 0; x < 3; x++) {
    slope[x] = 0.3 * wh_random(3 * field + x);
    base += slope[x] * (position[x] - 0.5);
  }
  for (int n = 1; n < power; n++) lower *= base;
  at->value[field] = power ? lower * base : 1 + slope[0];
  for (int x = 0; x < 3; x++) at->gradient[field][x] = power * lower * slope[x];
}

whorl_status wh_sample_fields(wh_trial *t, const wh_space *space, int power, int advecting_power,
                              wh_samples *samples) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  *samples = (wh_samples){.space = space, .count = (size_t)space->mesh->count * nodes};
  wh_sample *at = samples->sample = wh_pool_host(&t->pool, samples->count, sizeof *at, "samples");
  wh_metrics *metrics = wh_pool_host(&t->pool, nodes, sizeof *metrics, "metrics");
  double *xyz = wh_trial_zeros(t, 3 * (size_t)nodes);
  samples->vectors = wh_trial_zeros(t, WH_SAMPLED_FIELDS * space->stride);
  WH_CHECK(t->pool.status);
  for (int32_t e = 0; e < space->mesh->count; e++) {
    wh_element_metrics(space->mesh, e, &space->reference, metrics);
    wh_mesh_nodes(space->mesh, e, nq, xyz);
    for (int n = 0; n < nodes; n++, at++) {
      const double position[3] = {xyz[n], xyz[nodes + n], xyz[2 * nodes + n]};
      at->node = wh_node_of(&space->numbering, e, n);
      at->weight = wh_node_weight(&space->reference, n);
      at->metrics = metrics[n];
      for (int f = 0; f < WH_SAMPLED_FIELDS; f++) {
        evaluate(f, f >= WH_AT_ADVECTING && f < WH_AT_P ? advecting_power : power, position, at);
        samples->vectors[f * space->stride + at->node] = at->value[f];
      }
    }
  }
  return WHORL_OK;
}

/* Only the basis functions of the three lines through a node have a gradient there. */
static void spread_flux(const wh_reference *reference, const wh_sample *element, int n, const double flux[3],
                        double *result) {
  const int nq = reference->nq;
  for (int axis = 0, step = 1; axis < 3; axis++, step *= nq) {
    const double through = element[n].weight * wh_dot(element[n].metrics.cofactor[axis], flux);
    const int i = n / step % nq;
    for (int j = 0; j < nq; j++)
      result[element[n + (j - i) * step].node] += reference->derivative[i * nq + j] * through;
  }
}

void wh_integrate(const wh_samples *samples, wh_law *law, int components, double *result) {
  const wh_space *space = samples->space;
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  memset(result, 0, components * space->stride * sizeof *result);
  for (const wh_sample *element = samples->sample; element < samples->sample + samples->count;
       element += nodes)
    for (int n = 0; n < nodes; n++) {
      const wh_sample *at = element + n;
      wh_integrand f = {0};
      law(at, &f);
      for (int c = 0; c < components; c++) {
        double *component = result + c * space->stride;
        component[at->node] += at->weight * at->metrics.jacobian * f.source[c];
        if (wh_dot(f.flux[c], f.flux[c]) != 0)
          spread_flux(&space->reference, element, n, f.flux[c], component);
      }
    }
}
