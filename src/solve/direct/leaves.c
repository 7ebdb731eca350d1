#include "solve/direct/leaves.h"

#include "base/blas_threads.h"
#include "base/route.h"
#include "sem/metrics.h"
#include <cblas.h>
#include <lapacke.h>
#include <omp.h>
#include <string.h>

enum { MOST_POINTS = WH_MAX_NQ * WH_MAX_NQ, MOST_OUTER = 4 * (WH_MAX_NQ - 1) };

/* A record is a column's number, the coefficient of its A, a multiple of B to add to that, and then its
 * [point][3] coordinates. */
enum { COLUMN, COEFFICIENT, ADDED, COORDINATES };
static size_t record_length(int nq) { return COORDINATES + (size_t)3 * nq * nq; }

static void take_section(const wh_field_problem *problem, int32_t e, int nq, double *record) {
  const wh_mesh *mesh = problem->space->mesh;
  const wh_element *element = &mesh->element[e];
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(mesh, e, nq, xyz);
  record[COLUMN] = element->column;
  record[COEFFICIENT] = wh_medium_of(problem, e).stiffness;
  record[ADDED] = problem->medium ? problem->shift * problem->medium[e].mass : 0;
  for (int p = 0, index[3]; p < nq * nq; p++) {
    const int node = wh_face_node(nq, wh_lower_face(element->along[0]), p, index);
    for (int d = 0; d < 3; d++)
      record[COORDINATES + 3 * wh_column_point(element, nq, node) + d] = xyz[d * nq * nq * nq + node];
  }
}

/* The section half way up stands for a mesh that is not quite extruded. It goes to the ranks of the columns.
 */
static whorl_status fetch_sections(const wh_plane *plane, const wh_field_problem *problem, wh_pool *scratch,
                                   double **sections) {
  const wh_mesh *mesh = plane->mesh;
  const size_t length = record_length(plane->nq);
  int32_t count = 0, *middle = wh_pool_host(scratch, mesh->count, sizeof *middle, "middle layer");
  for (int32_t e = 0; middle && e < mesh->count; e++)
    if (mesh->element[e].along[0].layer == mesh->product.along[0].layers / 2) middle[count++] = e;
  int *to = wh_pool_host(scratch, count, sizeof *to, "ranks of columns");
  double *own = wh_pool_host(scratch, count, length * sizeof *own, "sections");
  *sections = wh_pool_host(scratch, plane->leaves, length * sizeof *own, "sections");
  WH_CHECK(wh_agree(mesh->ctx, scratch->status));
#pragma omp parallel for
  for (int32_t i = 0; i < count; i++) {
    to[i] = mesh->product.column[mesh->element[middle[i]].column].rank;
    take_section(problem, middle[i], plane->nq, own + i * length);
  }
  wh_route route;
  whorl_status st = wh_route_plan(mesh->ctx, count, to, &route);
  if (st == WHORL_OK) st = wh_route_send(&route, own, length * sizeof *own, *sections);
  wh_route_free(&route);
  return st;
}

/* One quadrilateral's matrices: the interior points first, then the leaf's outer nodes. */
typedef struct {
  int n, place[MOST_POINTS]; /* of each point, or -1 */
  double mass[MOST_POINTS], *stiffness;
} quadrilateral;

static void place_points(const wh_plane *plane, int32_t leaf, quadrilateral *q) {
  const wh_front *front = &plane->tree.front[plane->tree.front_of_leaf[leaf]];
  q->n = plane->interior + front->outer;
  for (int p = 0; p < plane->nq * plane->nq; p++) {
    q->place[p] = wh_interior_point(plane->nq, p);
    if (q->place[p] >= 0) continue;
    const int32_t node = wh_skeleton_node(plane, plane->column[leaf], p);
    for (int i = 0; i < front->outer; i++)
      if (plane->tree.node[front->first + i].node == node) q->place[p] = plane->interior + i;
  }
}

static void add_point(const wh_reference *reference, const double *normal, const double *xyz, int p,
                      quadrilateral *q) {
  const int nq = reference->nq, index[2] = {p % nq, p / nq}, step[2] = {1, nq};
  double tangent[2][3] = {{0}}, across[2][3], area[3];
  for (int a = 0; a < 2; a++)
    for (int m = 0; m < nq; m++)
      for (int d = 0; d < 3; d++)
        tangent[a][d] += reference->derivative[index[a] * nq + m] *
                         (xyz[3 * (p + (m - index[a]) * step[a]) + d] - xyz[3 * p + d]);
  wh_cross(tangent[1], normal, across[0]);
  wh_cross(normal, tangent[0], across[1]);
  wh_cross(tangent[0], tangent[1], area);
  const double jacobian = fabs(wh_dot(area, normal)),
               w = reference->weight[index[0]] * reference->weight[index[1]];
  if (q->place[p] >= 0) q->mass[q->place[p]] += w * jacobian;
  for (int i = 0; i < 2 * nq; i++)
    for (int j = 0; j < 2 * nq; j++) {
      const int a = i / nq, b = j / nq;
      const int row = q->place[p + (i % nq - index[a]) * step[a]],
                column = q->place[p + (j % nq - index[b]) * step[b]];
      if (row < 0 || column < 0) continue;
      q->stiffness[row * q->n + column] += w / jacobian * wh_dot(across[a], across[b]) *
                                           reference->derivative[index[a] * nq + i % nq] *
                                           reference->derivative[index[b] * nq + j % nq];
    }
}

/* The coefficient multiplies the mass too, which stands for the stiffness along the extrusion. */
static void weigh(const double *record, quadrilateral *q) {
  for (int n = 0; n < q->n * q->n; n++) q->stiffness[n] *= record[COEFFICIENT];
  for (int i = 0; i < q->n; i++) {
    q->stiffness[i * (q->n + 1)] += record[ADDED] * q->mass[i];
    q->mass[i] *= record[COEFFICIENT];
  }
}

static bool condense(const wh_leaf_set *set, int32_t leaf, quadrilateral *q) {
  const int n = q->n, interior = (int)set->interior, outer = n - interior;
  double *a = q->stiffness, *v = set->matrices + leaf * wh_leaf_values(set->plane);
  for (int i = 0; i < outer; i++) {
    set->mass[leaf * set->most_outer + i] = q->mass[interior + i];
    memcpy(set->stiffness + leaf * set->most_outer * set->most_outer + i * outer,
           a + (interior + i) * n + interior, outer * sizeof *a);
  }
  if (interior == 0) return true;
  for (int i = 0; i < interior; i++)
    for (int j = 0; j < interior; j++) a[i * n + j] /= sqrt(q->mass[i] * q->mass[j]);
  if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', interior, a, n, set->eigenvalue + leaf * set->interior))
    return false;
  for (int i = 0; i < interior; i++)
    for (int k = 0; k < interior; k++) v[i * interior + k] = a[k * n + i] / sqrt(q->mass[i]);
  if (outer > 0)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, outer, interior, interior, -1, a + interior * n, n,
                v, interior, 0, v + interior * interior, interior);
  return true;
}

static whorl_status condense_all(const wh_leaf_set *set, const double *sections, wh_pool *scratch) {
  const wh_plane *plane = set->plane;
  const int points = plane->nq * plane->nq, threads = omp_get_max_threads();
  const size_t size = wh_aligned_count((size_t)points * points);
  double *work = wh_pool_host(scratch, threads * size, sizeof *work, "matrices of quadrilaterals");
  WH_CHECK(scratch->status);
  wh_reference reference;
  wh_make_reference(plane->nq, &reference);
  bool found = true;
  const int blas_threads = wh_set_blas_threads(1);
#pragma omp parallel for schedule(dynamic, 8) num_threads(threads) reduction(&& : found)
  for (int32_t i = 0; i < plane->leaves; i++) {
    const double *record = sections + i * record_length(plane->nq);
    const int32_t leaf = plane->leaf[(int32_t)record[COLUMN]];
    quadrilateral q = {.stiffness = memset(work + omp_get_thread_num() * size, 0, size * sizeof *work)};
    place_points(plane, leaf, &q);
    for (int p = 0; p < points; p++)
      add_point(&reference, plane->mesh->product.along[0].normal, record + COORDINATES, p, &q);
    if (record[ADDED] > 0) weigh(record, &q);
    found = found && condense(set, leaf, &q);
  }
  wh_set_blas_threads(blas_threads);
  return found ? WHORL_OK
               : wh_fail(scratch->ctx, WHORL_ERR_UNSUPPORTED, "the modes of an element were not found");
}

whorl_status wh_condense_leaves(const wh_plane *plane, const wh_field_problem *problem, wh_pool *pool,
                                wh_leaf_set *out) {
  const size_t leaves = plane->leaves, outer = 4 * (size_t)(plane->nq - 1);
  *out = (wh_leaf_set){.plane = plane, .interior = plane->interior, .most_outer = outer, .tied_leaf = -1};
  out->matrices = wh_pool_host(pool, leaves * wh_leaf_values(plane) + 1, sizeof(double), "modes of elements");
  out->eigenvalue =
      wh_pool_host(pool, leaves * plane->interior + 1, sizeof(double), "eigenvalues of elements");
  out->stiffness = wh_pool_host(pool, leaves * outer * outer, sizeof(double), "stiffness of the skeleton");
  out->mass = wh_pool_host(pool, leaves * outer, sizeof(double), "mass of the skeleton");
  wh_pool scratch = {.ctx = pool->ctx};
  double *sections;
  whorl_status st;
  WH_TRY(wh_agree(pool->ctx, pool->status));
  WH_TRY(fetch_sections(plane, problem, &scratch, &sections));
  st = wh_agree(pool->ctx, condense_all(out, sections, &scratch));
done:
  wh_pool_free(&scratch);
  return st;
}

void wh_condensed_matrix(const void *data, int32_t leaf, int32_t factor, double *matrix) {
  const wh_leaf_set *set = data;
  const size_t interior = set->interior,
               outer = set->plane->tree.front[set->plane->tree.front_of_leaf[leaf]].outer;
  const double *w = set->matrices + leaf * wh_leaf_values(set->plane) + interior * interior;
  const double shift = set->shift[factor];
  double scaled[MOST_OUTER * MOST_POINTS], scale[MOST_POINTS];
  if (outer == 0) return;
  memcpy(matrix, set->stiffness + leaf * set->most_outer * set->most_outer, outer * outer * sizeof *matrix);
  if (shift == 0 && leaf == set->tied_leaf) matrix[0] *= 2;
  for (size_t k = 0; k < interior; k++) scale[k] = 1 / sqrt(set->eigenvalue[leaf * interior + k] + shift);
  for (size_t i = 0; i < outer; i++) {
    matrix[i * outer + i] += shift * set->mass[leaf * set->most_outer + i];
    for (size_t k = 0; k < interior; k++) scaled[i * interior + k] = w[i * interior + k] * scale[k];
  }
  if (interior > 0)
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, (int)outer, (int)interior, -1, scaled, (int)interior,
                1, matrix, (int)outer);
}
