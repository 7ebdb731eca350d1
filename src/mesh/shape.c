/* Applies the map, gives each element its class, and refuses those that are not valid. */
#include "mesh/draft.h"
#include "mesh/geometry.h"

#include <float.h>
#include <string.h>

enum { CURVED_NQ = 5, SAMPLES = CURVED_NQ * CURVED_NQ * CURVED_NQ };

static double rounding(const wh_element *element) {
  const double *corners = (const double *)element->corner;
  return 32 * DBL_EPSILON * wh_magnitude(8, corners) + 1e-12 * wh_shortest_edge(corners, 0);
}

/* Gmsh places the nodes of a transfinite curve to some 1e-11 of their spacing. */
static bool is_affine(const wh_element *element) {
  const double(*corner)[3] = element->corner;
  const double tolerance = rounding(element) + 1e-10 * wh_shortest_edge((const double *)corner, 0);
  for (int c = 3; c < 8; c++)
    for (int d = 0; d < 3; d++) {
      double offset = corner[c][d] - corner[0][d];
      for (int bit = 1; bit < 8; bit *= 2) offset -= corner[c & bit][d] - corner[0][d];
      if (!(fabs(offset) <= tolerance)) return false;
    }
  return true;
}

static bool is_trilinear(const wh_mesh *mesh, const wh_element *element, const double *xyz) {
  double straight[3 * SAMPLES];
  const double tolerance = rounding(element);
  wh_trilinear_nodes((const double *)element->corner, CURVED_NQ, mesh->lobatto[CURVED_NQ], straight);
  for (int i = 0; i < 3 * SAMPLES; i++)
    if (!(fabs(xyz[i] - straight[i]) <= tolerance)) return false;
  return true;
}

/* Nodes along an element of each class, enough to show where its Jacobian changes sign. */
static const int sample_nq[3] = {[WH_CURVED] = CURVED_NQ, [WH_TRILINEAR] = 3, [WH_AFFINE] = 2};

/* Classes the element, and leaves its sample nodes in `xyz`. */
static void classify(wh_mesh *mesh, int32_t e, double *xyz) {
  wh_element *element = &mesh->element[e];
  int32_t first;
  if (mesh->map_nodes || wh_element_curves(mesh, element->id, &first) > 0) {
    element->shape = WH_CURVED;
    wh_mesh_nodes(mesh, e, CURVED_NQ, xyz);
    if (!is_trilinear(mesh, element, xyz)) return;
  }
  element->shape = is_affine(element) ? WH_AFFINE : WH_TRILINEAR;
  wh_mesh_nodes(mesh, e, sample_nq[element->shape], xyz);
}

/* The Jacobian at node p over the lengths of its three columns: 1 where they are at right angles. */
static double scaled_jacobian(int nq, const double *derivative, const double *xyz, int p) {
  double column[3][3] = {{0}}, normal[3], lengths = 1;
  for (int axis = 0, stride = 1; axis < 3; axis++, stride *= nq) {
    const int i = p / stride % nq;
    for (int d = 0; d < 3; d++) {
      const double *at = &xyz[d * nq * nq * nq + p];
      for (int m = 0; m < nq; m++) column[axis][d] += derivative[i * nq + m] * (at[(m - i) * stride] - *at);
    }
    lengths *= wh_dot(column[axis], column[axis]);
  }
  wh_cross(column[0], column[1], normal);
  return lengths == 0 ? 0 : wh_dot(normal, column[2]) / sqrt(lengths);
}

typedef struct {
  double derivative[3][CURVED_NQ * CURVED_NQ]; /* [class] */
} sampler;

typedef struct {
  double least, most; /* scaled Jacobians; `least` is NaN if any is */
  int worst;          /* node */
} quality;

static quality measure(const sampler *rules, wh_element_class shape, const double *xyz) {
  const int nq = sample_nq[shape];
  quality q = {.least = INFINITY, .most = -INFINITY};
  for (int p = 0; p < nq * nq * nq && !isnan(q.least); p++) {
    const double jacobian = scaled_jacobian(nq, rules->derivative[shape], xyz, p);
    if (jacobian > q.most) q.most = jacobian;
    if (!(jacobian >= q.least)) q.least = jacobian, q.worst = p;
  }
  return q;
}

static whorl_status refuse(const wh_mesh *mesh, const sampler *rules, int32_t e) {
  const wh_element *element = &mesh->element[e];
  const int nq = sample_nq[element->shape], points = nq * nq * nq;
  const char *when = wh_mesh_has_map(mesh) ? " after mesh.map" : "";
  double xyz[3 * SAMPLES];
  wh_mesh_nodes(mesh, e, nq, xyz);
  const quality q = measure(rules, element->shape, xyz);
  if (isnan(q.least)) {
    wh_element before = *element;
    if (wh_mesh_has_map(mesh)) memcpy(before.corner, mesh->unmapped[e], sizeof before.corner);
    return wh_bad_element(mesh->ctx, &before, WH_INTERIOR, "has a size or a point that is not finite%s",
                          when);
  }
  if (q.most < 0)
    return wh_bad_element(mesh->ctx, element, WH_INTERIOR,
                          "is inverted%s: its corners are in left-handed order", when);
  return wh_bad_element(mesh->ctx, element, WH_INTERIOR,
                        "is tangled or collapsed%s: its scaled Jacobian is %.3g at (%g, %g, %g)", when,
                        q.least, xyz[q.worst], xyz[points + q.worst], xyz[2 * points + q.worst]);
}

whorl_status wh_shape_elements(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  if (wh_mesh_has_map(mesh))
    mesh->unmapped = wh_pool_host(&mesh->pool, mesh->count, sizeof *mesh->unmapped, "unmapped corners");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status));
  const int32_t mapped = wh_mesh_has_map(mesh) ? mesh->count : 0;
#pragma omp parallel for schedule(static, 64)
  for (int32_t e = 0; e < mapped; e++) {
    memcpy(mesh->unmapped[e], mesh->element[e].corner, sizeof *mesh->unmapped);
    for (int c = 0; c < 8; c++) wh_map_point(mesh, mesh->element[e].corner[c]);
  }
  return wh_reshape_elements(draft);
}

whorl_status wh_reshape_elements(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  sampler rules;
  for (int shape = 0; shape < 3; shape++)
    wh_derivative_matrix(sample_nq[shape], mesh->lobatto[sample_nq[shape]], rules.derivative[shape]);
  int32_t first_bad = INT32_MAX;
#pragma omp parallel for schedule(static, 64) reduction(min : first_bad)
  for (int32_t e = 0; e < mesh->count; e++) {
    double xyz[3 * SAMPLES];
    classify(mesh, e, xyz);
    if (!(measure(&rules, mesh->element[e].shape, xyz).least > 1e-10) && e < first_bad) first_bad = e;
  }
  return wh_agree(draft->ctx, first_bad < mesh->count ? refuse(mesh, &rules, first_bad) : WHORL_OK);
}
