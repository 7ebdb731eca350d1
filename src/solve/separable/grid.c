/* Guesses each element's cell from its corners,
 * then checks the guess against all coordinates and all nodes. */
#include "solve/separable/grid.h"

#include "base/polynomial.h"
#include <math.h>
#include <stdlib.h>

/* Beyond this many nodes along an axis, its dense matrices cost more than iterating does. */
enum { MOST_AXIS_NODES = 4096 };

/* Of a cell's width. The solver is used under an exact residual,
 * so this only bounds its rate of convergence. */
static const double tolerance = 1e-5;

/* How an element lies along one axis of the grid. */
typedef struct {
  int32_t cell;
  int own_axis; /* r, s or t */
  bool reversed;
} placement;

typedef struct {
  double low, width;
  int32_t element;
} interval;

typedef struct {
  const wh_mesh *mesh;
  const wh_numbering *numbering;
  wh_box_grid *grid;
  placement (*placed)[3]; /* [element][axis] */
  interval *interval;     /* [element] */
  double *coordinate[3];  /* [cell][nq] */
  double *xyz;            /* of one element */
} survey;

static bool orient(const wh_element *element, placement placed[3]) {
  int found = 0;
  for (int own = 0; own < 3; own++) {
    const double *from = element->corner[0], *to = element->corner[1 << own];
    int axis = 0;
    for (int d = 1; d < 3; d++)
      if (fabs(to[d] - from[d]) > fabs(to[axis] - from[axis])) axis = d;
    placed[axis] = (placement){.own_axis = own, .reversed = to[axis] < from[axis]};
    found |= 1 << axis;
  }
  return found == 7;
}

static int compare_intervals(const void *left, const void *right) {
  const interval *a = left, *b = right;
  return a->low != b->low ? (a->low > b->low) - (a->low < b->low) : a->element - b->element;
}

/* Where the element's node number `index`, of n^3, lies along the axis within its cell. */
static int step_along(placement p, int n, int index) {
  const int step = index / (p.own_axis == 0 ? 1 : p.own_axis == 1 ? n : n * n) % n;
  return p.reversed ? n - 1 - step : step;
}

/* The first element of a cell gives its coordinates. */
static void add_cell(survey *s, int d, int32_t element) {
  const int nq = s->numbering->nq, points = nq * nq * nq;
  double *coordinate = s->coordinate[d] + (size_t)s->grid->axis[d].cells++ * nq;
  wh_mesh_nodes(s->mesh, element, nq, s->xyz);
  for (int p = 0; p < points; p++)
    coordinate[step_along(s->placed[element][d], nq, p)] = s->xyz[d * points + p];
}

static bool find_cells(survey *s, int d) {
  wh_grid_axis *axis = &s->grid->axis[d];
  for (int32_t e = 0; e < s->mesh->count; e++) {
    const double a = s->mesh->element[e].corner[0][d], b = s->mesh->element[e].corner[7][d];
    s->interval[e] = (interval){fmin(a, b), fabs(b - a), e};
  }
  qsort(s->interval, s->mesh->count, sizeof *s->interval, compare_intervals);
  double middle = -INFINITY; /* of the latest cell */
  for (const interval *i = s->interval; i < s->interval + s->mesh->count; i++) {
    if (i->low > middle) {
      if ((axis->cells + 1) * (axis->nq - 1) > MOST_AXIS_NODES) return false;
      add_cell(s, d, i->element);
      middle = i->low + i->width / 2;
    }
    s->placed[i->element][d].cell = axis->cells - 1;
  }
  const placement first = s->placed[s->interval->element][d];
  axis->periodic =
      s->mesh->element[s->interval->element].zone[2 * first.own_axis + first.reversed] == WH_NO_ZONE;
  axis->nodes = axis->cells * (axis->nq - 1) + !axis->periodic;
  return true;
}

/* Compares n^3 nodes: the corners, or all. */
static bool fills_cell(const survey *s, int32_t element, int n) {
  const int nq = s->numbering->nq, points = n * n * n;
  wh_mesh_nodes(s->mesh, element, n, s->xyz);
  for (int d = 0; d < 3; d++) {
    const placement placed = s->placed[element][d];
    const double *x = s->coordinate[d] + (size_t)placed.cell * nq, limit = tolerance * (x[nq - 1] - x[0]);
    for (int p = 0; p < points; p++)
      if (!(fabs(s->xyz[d * points + p] - x[step_along(placed, n, p) * (nq - 1) / (n - 1)]) <= limit))
        return false;
  }
  return true;
}

/* The boundary must be exactly the sides that are not periodic. */
static bool note_zones(const survey *s, int32_t element) {
  for (int side = 0; side < 6; side++) {
    const wh_grid_axis *axis = &s->grid->axis[side / 2];
    const placement placed = s->placed[element][side / 2];
    const int32_t zone = s->mesh->element[element].zone[2 * placed.own_axis + (side % 2 != placed.reversed)];
    const bool outside = !axis->periodic && placed.cell == (side % 2 ? axis->cells - 1 : 0);
    if (outside != (zone != WH_NO_ZONE)) return false;
    if (outside) s->grid->has_zone[6 * zone + side] = true;
  }
  return true;
}

static bool looks_like_grid(survey *s) {
  const wh_grid_axis *axis = s->grid->axis;
  bool curved = false;
  for (int32_t e = 0; e < s->mesh->count; e++) {
    if (!orient(&s->mesh->element[e], s->placed[e])) return false;
    curved |= s->mesh->element[e].shape == WH_CURVED;
  }
  if (!find_cells(s, 0) || !find_cells(s, 1) || !find_cells(s, 2)) return false;
  if ((int64_t)axis[0].nodes * axis[1].nodes * axis[2].nodes != s->numbering->nodes.count) return false;
  for (int32_t e = 0; e < s->mesh->count; e++)
    if (!fills_cell(s, e, curved ? s->numbering->nq : 2) || !note_zones(s, e)) return false;
  return true;
}

/* Fails if a point of the grid gets two nodes. There are as many points as nodes, so otherwise they match. */
static bool place_nodes(const survey *s, int32_t element, int32_t *node) {
  const int nq = s->numbering->nq;
  int32_t offset[3][WH_MAX_NQ], stride = 1;
  for (int d = 0; d < 3; d++) {
    const placement p = s->placed[element][d];
    for (int i = 0; i < nq; i++)
      offset[p.own_axis][p.reversed ? nq - 1 - i : i] =
          (p.cell * (nq - 1) + i) % s->grid->axis[d].nodes * stride;
    stride *= s->grid->axis[d].nodes;
  }
  for (int k = 0; k < nq; k++)
    for (int j = 0; j < nq; j++)
      for (int i = 0; i < nq; i++) {
        const int32_t place = wh_node_at(s->numbering->read + 27 * (size_t)element, nq, i, j, k);
        int32_t *at = node + offset[0][i] + offset[1][j] + offset[2][k];
        if (*at >= 0 && *at != place) return false;
        *at = place;
      }
  return true;
}

static void differentiate(const double *coordinate, wh_grid_axis *axis) {
  const int nq = axis->nq;
  double point[WH_MAX_NQ], derivative[WH_MAX_NQ * WH_MAX_NQ];
  wh_lobatto_rule(nq, point, NULL);
  wh_derivative_matrix(nq, point, derivative);
  for (int32_t first = 0; first < axis->cells * nq; first += nq)
    for (int i = 0; i < nq; i++)
      for (int j = 0; j < nq; j++)
        axis->jacobian[first + i] += derivative[i * nq + j] * (coordinate[first + j] - coordinate[first]);
}

static whorl_status fill_grid(const survey *s, wh_pool *pool) {
  const int32_t count = s->numbering->nodes.count;
  int32_t *node = wh_pool_host(pool, count, sizeof *node, "nodes of the box");
  for (wh_grid_axis *a = s->grid->axis; a < s->grid->axis + 3; a++)
    a->jacobian = wh_pool_host(pool, (size_t)a->cells * a->nq, sizeof *a->jacobian, "widths of the box");
  WH_CHECK(pool->status);
  for (int32_t i = 0; i < count; i++) node[i] = -1;
  for (int32_t e = 0; e < s->mesh->count; e++)
    if (!place_nodes(s, e, node)) return WHORL_OK;
  for (int d = 0; d < 3; d++) differentiate(s->coordinate[d], &s->grid->axis[d]);
  s->grid->node = node;
  return WHORL_OK;
}

whorl_status wh_find_grid(const wh_mesh *mesh, const wh_numbering *numbering, wh_pool *pool,
                          wh_box_grid *out) {
  const int nq = numbering->nq;
  wh_pool scratch = {.ctx = mesh->ctx};
  survey s = {.mesh = mesh, .numbering = numbering, .grid = out};
  *out = (wh_box_grid){.axis = {{.nq = nq}, {.nq = nq}, {.nq = nq}}};
  out->has_zone = wh_pool_host(pool, 6 * (size_t)mesh->zone_count, sizeof *out->has_zone, "zones of the box");
  s.placed = wh_pool_host(&scratch, mesh->count, sizeof *s.placed, "cells of elements");
  s.interval = wh_pool_host(&scratch, mesh->count, sizeof *s.interval, "extents of elements");
  s.xyz = wh_pool_host(&scratch, (size_t)3 * nq * nq * nq, sizeof *s.xyz, "nodes of an element");
  for (int d = 0; d < 3; d++)
    s.coordinate[d] =
        wh_pool_host(&scratch, (size_t)2 * MOST_AXIS_NODES, sizeof(double), "planes of the box");
  whorl_status st = pool->status != WHORL_OK ? pool->status : scratch.status;
  if (st == WHORL_OK && mesh->count > 0 && looks_like_grid(&s)) st = fill_grid(&s, pool);
  wh_pool_free(&scratch);
  return st;
}
