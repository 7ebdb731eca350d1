#include "selftest/trial.h"

#include "base/random.h"
#include "base/typed.h"
#include "flow/flow.h"
#include "io/mesh_file.h"
#include <math.h>

double *wh_trial_zeros(wh_trial *t, size_t count) {
  return wh_pool_host(&t->pool, count, sizeof(double), "values of a check");
}

double *wh_trial_noise(wh_trial *t, size_t count, uint64_t seed) {
  double *values = wh_trial_zeros(t, count);
  for (size_t i = 0; values && i < count; i++) values[i] = wh_random((seed << 32) + i);
  return values;
}

void *wh_trial_upload(wh_trial *t, whorl_type type, const double *values, size_t count) {
  return wh_pool_upload_as(&t->pool, type, values, count, "values of a check");
}

static whorl_status compare(wh_trial *t, const char *name, whorl_type type, const void *values,
                            const double *expected, size_t count, double tolerance) {
  static const char *const type_name[] = {"FP64", "FP32", "int32", "int64"};
  double largest = 0;
  for (size_t i = 0; i < count; i++)
    if (fabs(expected[i]) > largest) largest = fabs(expected[i]);
  for (size_t i = 0; i < count; i++) {
    const double value = wh_get_value(type, values, i);
    if (fabs(value - expected[i]) <= tolerance * largest || (isnan(value) && isnan(expected[i]))) continue;
    return wh_fail(t->ctx, WHORL_ERR_DEVICE, "%s, in %s: value %zu of %zu is %.12g, not %.12g", name,
                   type_name[type], i, count, value, expected[i]);
  }
  return WHORL_OK;
}

whorl_status wh_trial_compare(wh_trial *t, const char *name, const double *values, const double *expected,
                              size_t count, double tolerance) {
  return compare(t, name, WHORL_FLOAT64, values, expected, count, tolerance);
}

whorl_status wh_trial_expect(wh_trial *t, const char *name, whorl_type type, const void *values,
                             const double *expected, size_t count, double tolerance) {
  WH_CHECK(whorl_stream_synchronize(t->ctx->stream));
  void *host = wh_pool_host(&t->pool, count, wh_type_size(type), "results of a check");
  WH_CHECK(t->pool.status);
  whorl_status status = whorl_copy(t->ctx, host, values, count * wh_type_size(type));
  if (status == WHORL_OK) status = compare(t, name, type, host, expected, count, tolerance);
  wh_pool_drop(&t->pool, host);
  return status;
}

const wh_formula *wh_trial_formula(wh_trial *t, const char *text, const wh_constant *constants, int count) {
  wh_formula *compiled = NULL;
  if (t->pool.status == WHORL_OK)
    t->pool.status = wh_formula_compile_named(t->ctx, text, constants, count, wh_any_field(), "", &compiled);
  if (t->pool.status != WHORL_OK) return NULL;
  const wh_formula *copy = wh_pool_allocate(&t->pool, WH_POOL_HOST, 1, wh_formula_bytes(compiled), compiled,
                                            "a formula", __FILE__, __LINE__);
  wh_formula_destroy(compiled);
  return copy;
}

/* A general linear map of (bent x, y, z). */
#define SKEWED(bent)                                                                                         \
  { "(" bent ") + y/4 + z/8", "(" bent ")/5 + y - z/7", "(" bent ")/6 + y/9 + z" }

whorl_status wh_trial_mesh(wh_trial *t, int shape, wh_mesh **out) {
  static const char *const map[][3] = {
      [WH_AFFINE] = SKEWED("x"),
      [WH_TRILINEAR] = SKEWED("x + x*y*z/4"),
      [WH_CURVED] = SKEWED("x + x*(x + y + z)/12 - y*y/5 + z*z/6"),
      [WH_EXTRUDED] = {"0.8*x + 0.6*z", "y + y*(y + z)/12 - z*z/5", "-0.6*x + 0.8*z"}};
  wh_mesh_source source = {.box = {.to = {1, 0.9, 0.8}, .elements = {2, 2, 2}},
                           .map_nodes = shape == WH_CURVED || shape == WH_EXTRUDED};
  *out = NULL;
  for (int x = 0; x < 3; x++) source.map[x] = wh_trial_formula(t, map[shape][x], NULL, 0);
  WH_CHECK(t->pool.status);
  return wh_mesh_load(t->ctx, &source, out);
}

whorl_status wh_trial_expect_field(wh_trial *t, wh_flow *flow, const char *name, const char *text,
                                   double tolerance) {
  const wh_mesh *mesh = wh_flow_space(flow)->mesh;
  const size_t nq = (size_t)t->order + 1, nodes = nq * nq * nq;
  double *values = wh_trial_zeros(t, mesh->count * nodes), *xyz = wh_trial_zeros(t, 3 * nodes);
  const wh_formula *exact = wh_trial_formula(t, text, NULL, 0);
  WH_CHECK(t->pool.status);
  WH_CHECK(wh_flow_read(flow, wh_flow_find_field(flow, name), values));
  wh_mesh_nodes(mesh, 0, (int)nq, xyz);
  for (size_t n = 0; n < nodes; n++)
    xyz[n] = wh_formula_value(exact, (double[]){xyz[n], xyz[nodes + n], xyz[2 * nodes + n]},
                              wh_flow_now(flow)->time);
  return wh_trial_compare(t, name, values, xyz, nodes, tolerance);
}

whorl_status wh_trial_both_precisions(wh_trial *t, const wh_mesh_source *source, wh_flow_check *check) {
  wh_mesh *mesh;
  whorl_status st = wh_mesh_load(t->ctx, source, &mesh);
  for (int is_single = 0; is_single < 2 && st == WHORL_OK; is_single++) {
    wh_flow *flow = NULL;
    st = check(t, mesh, is_single, &flow);
    wh_flow_destroy(flow);
  }
  wh_mesh_destroy(mesh);
  return st;
}
