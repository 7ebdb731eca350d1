/* Compares each element with the prism that an extrusion would have put in its place. */
#include "mesh/geometry.h"
#include "mesh/product/attempt.h"

#include <float.h>
#include <string.h>

enum { MOST_NQ = 5, SAMPLES = MOST_NQ * MOST_NQ * MOST_NQ };

/* How far the nodes of an extruded mesh may stray, as a share of their element's width in that direction.
 * Gmsh places the nodes of an extruded spline anew in each layer, to some 1e-3, and the layers of Cubit's
 * sweeps differ by up to 3e-2. */
static const double tolerance = 4e-2;

typedef struct {
  double corner[4][3];
} quadrilateral;

typedef struct {
  double miss;
  double stray;    /* as that share */
  double distance; /* of the node that strays most */
  bool is_prism;
} verdict;

typedef struct {
  const double *normal;
  int nq, step[3]; /* between nodes: along the plane's two axes, and up */
  int lowest;      /* the node at the first corner of the lower face */
  const double *node, *derivative;
  double actual[SAMPLES][3], ideal[SAMPLES][3];
} comparison;

/* The ideal has the element's own lower face, moved so that its corners stand over the column's. It rises as
 * the element's first edge does, scaled to fill the layer. Both are measured from the column's first corner.
 */
static void build_ideal(comparison *c, const quadrilateral *plane, const double *height) {
  const int nq = c->nq, last = nq - 1;
  const double *n = c->normal, *foot = c->actual[c->lowest];
  const double base = wh_dot(foot, n), rise = wh_dot(c->actual[c->lowest + last * c->step[2]], n) - base;
  for (int p = 0; p < nq * nq; p++) {
    const int at = c->lowest + p % nq * c->step[0] + p / nq * c->step[1];
    double point[3] = {c->actual[at][0], c->actual[at][1], c->actual[at][2]};
    for (int k = 0; k < 4; k++) {
      const double a = c->node[p % nq], b = c->node[p / nq];
      const double weight = (k & 1 ? 1 + a : 1 - a) * (k & 2 ? 1 + b : 1 - b) / 4;
      const double *own = c->actual[c->lowest + last * ((k & 1) * c->step[0] + (k >> 1) * c->step[1])];
      for (int d = 0; d < 3; d++) point[d] += weight * (plane->corner[k][d] - own[d]);
    }
    for (int k = 0; k < nq; k++) {
      const double share = (wh_dot(c->actual[c->lowest + k * c->step[2]], n) - base) / rise;
      const double lift = height[0] + share * (height[1] - height[0]) - wh_dot(point, n);
      for (int d = 0; d < 3; d++) c->ideal[at + k * c->step[2]][d] = point[d] + lift * n[d];
    }
  }
}

/* The miss is the norm of (F - G) G^-1, where F and G are the Jacobians of the element and of the ideal. */
static void compare_node(const comparison *c, int p, verdict *v) {
  double ideal[3][3] = {{0}}, change[3][3] = {{0}}, cofactor[3][3], sum = 0;
  for (int a = 0, stride = 1; a < 3; a++, stride *= c->nq) {
    const int i = p / stride % c->nq;
    for (int m = 0; m < c->nq; m++)
      for (int d = 0; d < 3; d++) {
        const int q = p + (m - i) * stride;
        const double weight = c->derivative[i * c->nq + m], step = c->ideal[q][d] - c->ideal[p][d];
        ideal[a][d] += weight * step;
        change[a][d] += weight * (c->actual[q][d] - c->actual[p][d] - step);
      }
  }
  for (int a = 0; a < 3; a++) wh_cross(ideal[(a + 1) % 3], ideal[(a + 2) % 3], cofactor[a]);
  for (int i = 0; i < 9; i++) {
    double entry = 0;
    for (int a = 0; a < 3; a++) entry += change[a][i / 3] * cofactor[a][i % 3];
    sum += entry * entry;
  }
  const double volume = fabs(wh_dot(ideal[0], cofactor[0])), miss = sqrt(sum) / volume;
  v->miss = isnan(miss) ? INFINITY : fmax(v->miss, miss);
  for (int a = 0; a < 3; a++) {
    const double stray =
        fabs(wh_dot(c->actual[p], cofactor[a]) - wh_dot(c->ideal[p], cofactor[a])) / (2 * volume);
    if (stray > v->stray) v->stray = stray, v->distance = wh_distance(c->actual[p], c->ideal[p]);
  }
}

static verdict compare(const comparison *c, const double *height, double magnitude) {
  const int nq = c->nq, last = nq - 1;
  double shortest = height[1] - height[0];
  for (int k = 0; k < 4; k++) {
    const double *corner = c->ideal[c->lowest + last * (k / 2) * (c->step[0] + c->step[1])];
    const double length = wh_distance(corner, c->ideal[c->lowest + last * c->step[k % 2]]);
    shortest = fmin(shortest, length);
  }
  const double rounding = 32 * DBL_EPSILON * magnitude + 1e-10 * shortest;
  verdict v = {.is_prism = true};
  for (int p = 0; p < nq * nq * nq; p++) {
    v.is_prism &= wh_distance(c->actual[p], c->ideal[p]) <= rounding;
    compare_node(c, p, &v);
  }
  for (int k = 1; k < last; k++) {
    const double steady = height[0] + (1 + c->node[k]) / 2 * (height[1] - height[0]);
    v.is_prism &= fabs(wh_dot(c->ideal[c->lowest + k * c->step[2]], c->normal) - steady) <= rounding;
  }
  return v;
}

static verdict judge(const wh_attempt *attempt, int32_t e, const quadrilateral *column,
                     double derivative[][MOST_NQ * MOST_NQ]) {
  const wh_mesh *mesh = attempt->draft->mesh;
  const wh_placing placing = attempt->placing[e];
  const int nq = mesh->element[e].shape == WH_CURVED ? MOST_NQ : 2, points = nq * nq * nq;
  const int step[3] = {1, nq, nq * nq};
  const double *origin = column->corner[0];
  comparison c;
  c.normal = attempt->layering.normal;
  c.nq = nq;
  c.node = mesh->lobatto[nq];
  c.derivative = derivative[nq];
  for (int a = 0; a < 2; a++) c.step[a] = step[wh_other_axis(placing.axis, a)];
  c.step[2] = placing.reversed ? -step[placing.axis] : step[placing.axis];
  c.lowest = placing.reversed * (nq - 1) * step[placing.axis];
  double xyz[3 * SAMPLES], height[2];
  quadrilateral plane;
  wh_mesh_nodes(mesh, e, nq, xyz);
  for (int i = 0; i < 3 * points; i++) c.actual[i % points][i / points] = xyz[i] - origin[i / points];
  for (int i = 0; i < 12; i++)
    plane.corner[i / 3][i % 3] = column->corner[attempt->foot[e].corner[i / 3]][i % 3] - origin[i % 3];
  for (int end = 0; end < 2; end++)
    height[end] = attempt->layering.height[placing.layer + end] - wh_dot(origin, c.normal);
  build_ideal(&c, &plane, height);
  return compare(&c, height, fmax(wh_magnitude(8, &mesh->element[e].corner[0][0]), wh_magnitude(1, origin)));
}

/* Names the element that strays furthest on any rank, if that is too far. */
static whorl_status blame(const wh_attempt *attempt, const verdict *verdicts) {
  const wh_mesh *mesh = attempt->draft->mesh;
  const double *n = attempt->layering.normal;
  double worst = 0;
  for (int32_t e = 0; e < mesh->count; e++) worst = fmax(worst, verdicts[e].stray);
  MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  whorl_status st = WHORL_OK;
  for (int32_t e = 0; e < mesh->count && worst > tolerance && st == WHORL_OK; e++)
    if (verdicts[e].stray > worst * (1 - 1e-6))
      st = wh_bad_element(
          mesh->ctx, &mesh->element[e], WH_INTERIOR,
          "misses an extrusion along (%.3g, %.3g, %.3g) by %.2g, which is %.3g%% of its width; %g%% would pass",
          n[0], n[1], n[2], verdicts[e].distance, 100 * worst, 100 * tolerance);
  return wh_agree(mesh->ctx, st);
}

whorl_status wh_measure_prisms(wh_attempt *attempt) {
  wh_draft *draft = attempt->draft;
  const wh_mesh *mesh = draft->mesh;
  const int32_t count = mesh->count;
  wh_pool pool = {.ctx = draft->ctx};
  whorl_status st;
  attempt->is_prism = wh_pool_host(&attempt->pool, count, sizeof *attempt->is_prism, "prisms");
  quadrilateral *own = wh_pool_host(&pool, count, 2 * sizeof *own, "lower faces");
  int64_t *feet = wh_pool_host(&pool, count, sizeof *feet, "feet of columns");
  verdict *verdicts = wh_pool_host(&pool, count, sizeof *verdicts, "misses of prisms");
  WH_TRY(wh_agree(draft->ctx, attempt->pool.status ? attempt->pool.status : pool.status));
  for (int32_t e = 0; e < count; e++) {
    feet[e] = attempt->foot[e].id;
    for (int c = 0; c < 4; c++)
      memcpy(own[e].corner[c], mesh->element[e].corner[wh_face_corner(wh_lower_face(attempt->placing[e]), c)],
             sizeof own[e].corner[c]);
  }
  WH_TRY(wh_draft_fetch(draft, count, feet, own, sizeof *own, own + count));
  double derivative[MOST_NQ + 1][MOST_NQ * MOST_NQ], worst[2] = {0, 0};
  for (int nq = 2; nq <= MOST_NQ; nq++) wh_derivative_matrix(nq, mesh->lobatto[nq], derivative[nq]);
#pragma omp parallel for schedule(static, 64)
  for (int32_t e = 0; e < count; e++) verdicts[e] = judge(attempt, e, &own[count + e], derivative);
  for (int32_t e = 0; e < count; e++) {
    attempt->is_prism[e] = verdicts[e].is_prism;
    worst[0] = fmax(worst[0], verdicts[e].miss);
    worst[1] = fmax(worst[1], !verdicts[e].is_prism);
  }
  MPI_Allreduce(MPI_IN_PLACE, worst, 2, MPI_DOUBLE, MPI_MAX, draft->ctx->comm);
  attempt->miss = worst[0];
  attempt->all_prisms = worst[1] == 0;
  st = blame(attempt, verdicts);
done:
  wh_pool_free(&pool);
  return st;
}
