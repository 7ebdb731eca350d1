#include "sem/geometry.h"

#include "base/round_up.h"
#include "base/typed.h"
#include "mesh/parts.h"

typedef struct {
  wh_pool *pool;
  const wh_mesh *mesh;
  const wh_reference *reference;
  whorl_type type;
  int lanes;
  int32_t padded, curved; /* elements in all groups, and in the curved ones */
  int32_t *group;         /* as in wh_geometry */
  int32_t *model;         /* [section]: an element that has it */
} builder;

typedef struct {
  void *host;
  size_t length, values, points;
  size_t sections; /* where they begin */
} table;

/* The last group is filled up with copies of the last element. */
static int32_t element_at(const builder *b, int32_t place) {
  return place < b->mesh->count ? place : b->mesh->count - 1;
}

static builder start(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference, whorl_type type) {
  builder b = {.pool = pool,
               .mesh = mesh,
               .reference = reference,
               .type = type,
               .lanes = wh_teams_for(mesh->ctx, type, 2, 0).lanes,
               .padded = (int32_t)wh_round_up(mesh->count, WH_GROUP)};
  b.group = wh_pool_host(pool, b.padded + mesh->sections, sizeof *b.group, "element groups");
  if (!b.group) return b;
  b.model = b.group + b.padded;
  for (int32_t first = 0; first < b.padded; first += WH_GROUP) {
    wh_element_class shape = wh_is_axisymmetric(mesh) ? WH_CURVED : WH_AFFINE;
    for (int32_t e = first; e < first + WH_GROUP; e++)
      if (mesh->element[element_at(&b, e)].shape < shape) shape = mesh->element[element_at(&b, e)].shape;
    for (int32_t e = first; e < first + WH_GROUP; e++) {
      const int32_t section = mesh->element[element_at(&b, e)].section;
      if (section) b.model[section - 1] = element_at(&b, e);
      b.group[e] = section                 ? WH_GROUP_EXTRUDED - (section - 1)
                   : shape == WH_AFFINE    ? WH_GROUP_AFFINE
                   : shape == WH_TRILINEAR ? WH_GROUP_TRILINEAR
                                           : b.curved++;
    }
  }
  return b;
}

static table new_table(const builder *b, size_t length, size_t values, size_t points) {
  return (table){.host = wh_pool_host(b->pool, length, wh_type_size(b->type), "geometry"),
                 .length = length,
                 .values = values,
                 .points = points};
}

/* For the curved elements and the sections, on a grid of n points a side. */
static table new_grid_table(const builder *b, size_t values, size_t n) {
  const size_t layers = wh_layers(b->mesh, (int)n);
  table t = new_table(b, (b->curved * layers + b->mesh->sections) * values * n * n, values, n * n * layers);
  t.sections = b->curved * values * t.points;
  return t;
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

static double half_thickness(const wh_element *element) {
  return wh_distance(element->corner[0], element->corner[1 << element->along[0].axis]) / 2;
}

/* At the points of the plane as the kernels see it, for a dx/dt of length 1. */
static void section_metrics(const builder *b, int32_t section, wh_metrics *plane) {
  const wh_element *element = &b->mesh->element[b->model[section]];
  const int nq = b->reference->nq, step[3] = {1, nq, nq * nq};
  const double length = half_thickness(element);
  wh_metrics own[WH_MAX_NODES];
  wh_element_metrics(b->mesh, b->model[section], b->reference, own);
  for (int p = 0; p < nq * nq; p++) {
    const wh_metrics *m =
        &own[p % nq * step[wh_own_axis(element, 0)] + p / nq * step[wh_own_axis(element, 1)]];
    for (int v = 0; v < WH_COFACTORS; v++)
      plane[p].cofactor[v / 3][v % 3] =
          m->cofactor[wh_own_axis(element, v / 3)][v % 3] / (v / 3 == 2 ? 1 : length);
    plane[p].jacobian = m->jacobian / length;
  }
}

static void set_in_section(const builder *b, table t, size_t section, int value, int points, int point,
                           double to) {
  if (t.length) wh_set_value(b->type, t.host, t.sections + (section * t.values + value) * points + point, to);
}

static void set_sections(const builder *b, table factors, table metrics) {
  const int points = b->reference->nq * b->reference->nq;
#pragma omp parallel for
  for (int32_t section = 0; section < b->mesh->sections; section++) {
    wh_metrics m[WH_MAX_NQ * WH_MAX_NQ];
    section_metrics(b, section, m);
    for (int p = 0; p < points; p++) {
      double f[WH_FACTORS];
      wh_metric_factors(m + p, 1, f);
      for (int v = 0; v < WH_FACTORS; v++) set_in_section(b, factors, section, v, points, p, f[v]);
      for (int v = 0; v < WH_METRICS; v++)
        set_in_section(b, metrics, section, v, points, p,
                       v < WH_COFACTORS ? m[p].cofactor[v / 3][v % 3] : m[p].jacobian);
    }
  }
}

static void set_linear(const builder *b, table linear, int32_t e) {
  double terms[7][3], factors[WH_FACTORS];
  wh_linear_terms(&b->mesh->element[element_at(b, e)], terms);
  if (b->group[e] <= WH_GROUP_EXTRUDED) {
    const double length = half_thickness(&b->mesh->element[element_at(b, e)]);
    set(b, linear, e, 0, 0, length);
    set(b, linear, e, 1, 0, 1 / length);
    return;
  }
  if (b->group[e] == WH_GROUP_TRILINEAR) {
    for (int v = 0; v < WH_LINEAR; v++) set(b, linear, e, v, 0, terms[v / 3][v % 3]);
    return;
  }
  const wh_metrics m = wh_linear_metrics(terms, 0, 0, 0);
  set_metrics(b, linear, e, 0, &m);
  wh_metric_factors(&m, 1, factors);
  for (int v = 0; v < WH_FACTORS; v++) set(b, linear, e, WH_METRICS + v, 0, factors[v]);
}

/* J over the cofactor along t is pi r. */
static void set_ring(const builder *b, table metrics, size_t place, int node, const wh_metrics *m) {
  const bool on_axis = m->cofactor[2][2] == 0;
  set(b, metrics, place, WH_GIRTH, node,
      2 * (on_axis ? M_PI * b->mesh->least_radius : m->jacobian / m->cofactor[2][2]));
  set(b, metrics, place, WH_ON_AXIS, node, on_axis);
}

static void set_curved(const builder *b, table factors, table metrics, int32_t e) {
  const size_t place = b->group[e];
  wh_metrics m[WH_MAX_NODES];
  wh_element_metrics(b->mesh, element_at(b, e), b->reference, m);
  for (int node = 0; node < (int)factors.points; node++) {
    double f[WH_FACTORS];
    wh_metric_factors(
        m + node, wh_node_weight(b->reference, node) * (b->mesh->is_plane ? 2 / b->reference->weight[0] : 1),
        f);
    for (int v = 0; v < WH_FACTORS; v++) set(b, factors, place, v, node, f[v]);
    if (metrics.length) set_metrics(b, metrics, place, node, m + node);
    if (metrics.length && wh_is_axisymmetric(b->mesh)) set_ring(b, metrics, place, node, m + node);
  }
}

wh_geometry wh_make_geometry(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference,
                             whorl_type type, bool has_metrics) {
  const builder b = start(pool, mesh, reference, type);
  const table linear = new_table(&b, (size_t)b.padded * WH_LINEAR, WH_LINEAR, 1);
  const table factors = new_grid_table(&b, WH_FACTORS, reference->nq);
  const table metrics = new_grid_table(&b, has_metrics ? WH_METRICS : 0, reference->nq);
  if (pool->status != WHORL_OK) return (wh_geometry){0};
  set_sections(&b, factors, metrics);
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < b.padded; e++) {
    if (b.group[e] < 0)
      set_linear(&b, linear, e);
    else
      set_curved(&b, factors, metrics, e);
  }
  wh_geometry geometry = {.group =
                              wh_pool_upload(pool, b.group, b.padded, sizeof *b.group, "element groups")};
  geometry.curved = b.curved;
  geometry.linear = upload(&b, linear, "geometry of straight elements");
  geometry.factors = upload(&b, factors, "factors of curved elements");
  geometry.metrics = upload(&b, metrics, "metrics of curved elements");
  wh_pool_drop(pool, b.group);
  return geometry;
}

static void set_cofactors(const builder *b, table cofactors, int m, const double *interpolation, int32_t e) {
  const int nq = b->reference->nq;
  wh_metrics metrics[WH_MAX_NODES];
  double at_nodes[WH_MAX_NODES], at_points[WH_MAX_FINE * WH_MAX_FINE * WH_MAX_FINE];
  wh_element_metrics(b->mesh, element_at(b, e), b->reference, metrics);
  for (int v = 0; v < WH_COFACTORS; v++) {
    for (int node = 0; node < nq * nq * nq; node++) at_nodes[node] = metrics[node].cofactor[v / 3][v % 3];
    wh_apply_cubed(m, nq, interpolation, at_nodes, at_points);
    for (int p = 0; p < m * m * m; p++) set(b, cofactors, b->group[e], v, p, at_points[p]);
  }
}

/* Cofactor v of one layer of nodes, at m^2 points. */
static void interpolate_layer(int nq, int m, const double *interpolation, const wh_metrics *metrics, int v,
                              double *at_points) {
  for (int j = 0; j < m; j++) {
    double line[WH_MAX_NQ] = {0};
    for (int p = 0; p < nq * nq; p++)
      line[p % nq] += interpolation[j * nq + p / nq] * metrics[p].cofactor[v / 3][v % 3];
    for (int i = 0; i < m; i++) {
      double value = 0;
      for (int n = 0; n < nq; n++) value += interpolation[i * nq + n] * line[n];
      at_points[j * m + i] = value;
    }
  }
}

/* Round an axis they are for a depth of 1. */
static void set_plane_cofactors(const builder *b, table cofactors, int m, const double *interpolation,
                                int32_t e) {
  const double depth =
      wh_is_axisymmetric(b->mesh) ? b->mesh->element->corner[4][2] - b->mesh->element->corner[0][2] : 1;
  wh_metrics metrics[WH_MAX_NODES];
  double at_points[WH_MAX_FINE * WH_MAX_FINE];
  wh_slab_metrics(b->mesh, element_at(b, e), b->reference, metrics);
  for (int v = 0; v < WH_COFACTORS; v++) {
    interpolate_layer(b->reference->nq, m, interpolation, metrics, v, at_points);
    for (int p = 0; p < m * m; p++) set(b, cofactors, b->group[e], v, p, at_points[p] / depth);
  }
}

static void set_section_cofactors(const builder *b, table cofactors, int m, const double *interpolation,
                                  int32_t section) {
  wh_metrics metrics[WH_MAX_NQ * WH_MAX_NQ];
  double at_points[WH_MAX_FINE * WH_MAX_FINE];
  section_metrics(b, section, metrics);
  for (int v = 0; v < WH_COFACTORS; v++) {
    interpolate_layer(b->reference->nq, m, interpolation, metrics, v, at_points);
    for (int p = 0; p < m * m; p++) set_in_section(b, cofactors, section, v, m * m, p, at_points[p]);
  }
}

const void *wh_make_cofactors(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference,
                              whorl_type type, wh_second_grid grid) {
  const builder b = start(pool, mesh, reference, type);
  const table cofactors = new_grid_table(&b, WH_COFACTORS, grid.m);
  if (pool->status != WHORL_OK) return NULL;
  double point[WH_MAX_FINE], interpolation[WH_MAX_FINE * WH_MAX_NQ];
  wh_second_rule(grid, point, NULL);
  wh_interpolation_matrix(grid.m, point, reference->nq, reference->node, interpolation);
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < b.padded; e++)
    if (b.group[e] >= 0)
      (mesh->is_plane ? set_plane_cofactors : set_cofactors)(&b, cofactors, grid.m, interpolation, e);
#pragma omp parallel for
  for (int32_t section = 0; section < mesh->sections; section++)
    set_section_cofactors(&b, cofactors, grid.m, interpolation, section);
  wh_pool_drop(pool, b.group);
  return upload(&b, cofactors, "cofactors on the dealiasing grid");
}

static void set_first_shape(const builder *b, table first, int32_t e) {
  const int nq = b->reference->nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(b->mesh, element_at(b, e), b->reference, metrics);
  wh_mesh_nodes(b->mesh, element_at(b, e), nq, xyz);
  for (int n = 0; n < (int)first.points; n++) {
    for (int x = 0; x < 3; x++)
      set(b, first, e, x, n,
          xyz[x * nodes + n] - (x == 1 && wh_is_axisymmetric(b->mesh) ? 0 : xyz[x * nodes]));
    set(b, first, e, 3, n, 1 / metrics[n].jacobian);
  }
}

const void *wh_make_first_shape(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference) {
  const builder b = start(pool, mesh, reference, WHORL_FLOAT64);
  const table first = new_grid_table(&b, WH_FIRST_VALUES, reference->nq);
  if (pool->status != WHORL_OK) return NULL;
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < b.padded; e++) set_first_shape(&b, first, e);
  wh_pool_drop(pool, b.group);
  return upload(&b, first, "elements at rest");
}
