#include "sem/geometry.h"

#include "base/typed.h"

typedef struct {
  wh_pool *pool;
  const wh_mesh *mesh;
  const wh_reference *reference;
  whorl_type type;
  int lanes;
  int32_t padded, curved; /* elements in all groups, and in the curved ones */
  int32_t *group;
} builder;

typedef struct {
  void *host;
  size_t length, values, points;
} table;

/* The last group is filled up with copies of the last element. */
static int32_t element_at(const builder *b, int32_t place) {
  return place < b->mesh->count ? place : b->mesh->count - 1;
}

static builder start(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference, whorl_type type) {
  const int32_t groups = (mesh->count + WH_GROUP - 1) / WH_GROUP;
  builder b = {pool, mesh, reference, type, wh_element_kernels_for(mesh->ctx, type)->lanes, groups * WH_GROUP,
               0,    NULL};
  b.group = wh_pool_host(pool, groups, sizeof *b.group, "element groups");
  for (int32_t g = 0; b.group && g < groups; g++) {
    wh_element_class shape = WH_AFFINE;
    for (int32_t e = g * WH_GROUP; e < (g + 1) * WH_GROUP; e++)
      if (mesh->element[element_at(&b, e)].shape < shape) shape = mesh->element[element_at(&b, e)].shape;
    b.group[g] = shape == WH_AFFINE ? WH_GROUP_AFFINE : shape == WH_TRILINEAR ? WH_GROUP_TRILINEAR : b.curved;
    if (shape == WH_CURVED) b.curved += WH_GROUP;
  }
  return b;
}

static table new_table(const builder *b, size_t elements, size_t values, size_t points) {
  const size_t length = elements * values * points;
  return (table){wh_pool_host(b->pool, length, wh_type_size(b->type), "geometry"), length, values, points};
}

static void set(const builder *b, table t, size_t place, int value, int point, double to) {
  const size_t lanes = b->lanes;
  wh_set_value(b->type, t.host,
               ((place / lanes * t.values + value) * t.points + point) * lanes + place % lanes, to);
}

static const void *upload(const builder *b, table t, const char *name) {
  const void *device = wh_pool_upload(b->pool, t.host, t.length, wh_type_size(b->type), name);
  wh_pool_drop(b->pool, t.host);
  return device;
}

static void set_metrics(const builder *b, table t, size_t place, int point, const wh_metrics *m) {
  for (int v = 0; v < WH_COFACTORS; v++) set(b, t, place, v, point, m->cofactor[v / 3][v % 3]);
  set(b, t, place, WH_COFACTORS, point, m->jacobian);
}

static void set_linear(const builder *b, table linear, int32_t e) {
  double terms[7][3], factors[WH_FACTORS];
  wh_linear_terms(&b->mesh->element[element_at(b, e)], terms);
  if (b->group[e / WH_GROUP] == WH_GROUP_TRILINEAR) {
    for (int v = 0; v < WH_LINEAR; v++) set(b, linear, e, v, 0, terms[v / 3][v % 3]);
    return;
  }
  const wh_metrics m = wh_linear_metrics(terms, 0, 0, 0);
  set_metrics(b, linear, e, 0, &m);
  wh_metric_factors(&m, 1, factors);
  for (int v = 0; v < WH_FACTORS; v++) set(b, linear, e, WH_METRICS + v, 0, factors[v]);
}

static void set_curved(const builder *b, table factors, table metrics, int32_t e) {
  const size_t place = (size_t)b->group[e / WH_GROUP] + e % WH_GROUP;
  wh_metrics m[WH_MAX_NODES];
  wh_element_metrics(b->mesh, element_at(b, e), b->reference, m);
  for (int node = 0; node < (int)factors.points; node++) {
    double f[WH_FACTORS];
    wh_metric_factors(m + node, wh_node_weight(b->reference, node), f);
    for (int v = 0; v < WH_FACTORS && factors.length; v++) set(b, factors, place, v, node, f[v]);
    if (metrics.length) set_metrics(b, metrics, place, node, m + node);
  }
}

wh_geometry wh_make_geometry(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference,
                             whorl_type type) {
  const builder b = start(pool, mesh, reference, type);
  const int nodes = reference->nq * reference->nq * reference->nq;
  const table linear = new_table(&b, b.padded, WH_LINEAR, 1),
              factors = new_table(&b, b.curved, WH_FACTORS, nodes);
  const table metrics = new_table(&b, type == WHORL_FLOAT64 ? b.curved : 0, WH_METRICS, nodes);
  if (pool->status != WHORL_OK) return (wh_geometry){0};
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < b.padded; e++) {
    if (b.group[e / WH_GROUP] < 0)
      set_linear(&b, linear, e);
    else
      set_curved(&b, factors, metrics, e);
  }
  wh_geometry geometry = {
      .group = wh_pool_upload(pool, b.group, b.padded / WH_GROUP, sizeof *b.group, "element groups")};
  geometry.curved = b.curved;
  geometry.linear = upload(&b, linear, "geometry of straight elements");
  geometry.factors = upload(&b, factors, "factors of curved elements");
  geometry.metrics = upload(&b, metrics, "metrics of curved elements");
  wh_pool_drop(pool, b.group);
  return geometry;
}

const void *wh_make_metrics(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference,
                            whorl_type type) {
  const builder b = start(pool, mesh, reference, type);
  const table metrics =
      new_table(&b, b.curved, WH_METRICS, (size_t)reference->nq * reference->nq * reference->nq);
  if (pool->status != WHORL_OK) return NULL;
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < b.padded; e++)
    if (b.group[e / WH_GROUP] >= 0) set_curved(&b, (table){.points = metrics.points}, metrics, e);
  wh_pool_drop(pool, b.group);
  return upload(&b, metrics, "metrics of curved elements");
}

static void set_cofactors(const builder *b, table cofactors, int m, const double *interpolation, int32_t e) {
  const int nq = b->reference->nq;
  wh_metrics metrics[WH_MAX_NODES];
  double at_nodes[WH_MAX_NODES], at_points[WH_MAX_FINE * WH_MAX_FINE * WH_MAX_FINE];
  wh_element_metrics(b->mesh, element_at(b, e), b->reference, metrics);
  for (int v = 0; v < WH_COFACTORS; v++) {
    for (int node = 0; node < nq * nq * nq; node++) at_nodes[node] = metrics[node].cofactor[v / 3][v % 3];
    wh_apply_cubed(m, nq, interpolation, at_nodes, at_points);
    for (int p = 0; p < m * m * m; p++)
      set(b, cofactors, (size_t)b->group[e / WH_GROUP] + e % WH_GROUP, v, p, at_points[p]);
  }
}

const void *wh_make_cofactors(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference,
                              whorl_type type, wh_second_grid grid) {
  const builder b = start(pool, mesh, reference, type);
  const table cofactors = new_table(&b, b.curved, WH_COFACTORS, (size_t)grid.m * grid.m * grid.m);
  if (pool->status != WHORL_OK) return NULL;
  double point[WH_MAX_FINE], interpolation[WH_MAX_FINE * WH_MAX_NQ];
  wh_second_rule(grid, point, NULL);
  wh_interpolation_matrix(grid.m, point, reference->nq, reference->node, interpolation);
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < b.padded; e++)
    if (b.group[e / WH_GROUP] >= 0) set_cofactors(&b, cofactors, grid.m, interpolation, e);
  wh_pool_drop(pool, b.group);
  return upload(&b, cofactors, "cofactors on the dealiasing grid");
}
