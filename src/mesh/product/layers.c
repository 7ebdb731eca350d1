/* Sorts the elements into layers by their heights along a normal. */
#include "mesh/geometry.h"
#include "mesh/product/attempt.h"

#include <float.h>
#include <stdlib.h>

typedef struct {
  double low, high;
} interval;

/* The area vector of the section through an element's centre, across one of its axes. */
static void section(const wh_element *element, int axis, double area[3]) {
  double tangent[2][3] = {{0}};
  for (int which = 0; which < 2; which++) {
    const int bit = 1 << wh_other_axis(axis, which);
    for (int c = 0; c < 8; c++)
      for (int d = 0; d < 3 && c & bit; d++)
        tangent[which][d] += element->corner[c][d] - element->corner[c ^ bit][d];
  }
  wh_cross(tangent[0], tangent[1], area);
}

static int crossing_axis(const wh_element *element, const double *normal) {
  int best = 0;
  double best_cosine = -1;
  for (int axis = 0; axis < 3; axis++) {
    double area[3];
    section(element, axis, area);
    const double cosine = fabs(wh_dot(area, normal)) / sqrt(wh_dot(area, area));
    if (cosine > best_cosine) best = axis, best_cosine = cosine;
  }
  return best;
}

/* To length 1, with the largest component positive. */
static void normalise(double normal[3]) {
  int largest = 0;
  for (int d = 1; d < 3; d++)
    if (fabs(normal[d]) > fabs(normal[largest])) largest = d;
  const double length = copysign(sqrt(wh_dot(normal, normal)), normal[largest]);
  for (int d = 0; d < 3; d++) normal[d] = fabs(normal[d] / length) < DBL_EPSILON ? 0 : normal[d] / length;
}

/* One element may be tiny, and its corners rounded, so all elements have a say. */
static void find_normal(const wh_draft *draft, int axis, double normal[3]) {
  const wh_mesh *mesh = draft->mesh;
  double seed[3];
  if (draft->ctx->rank == 0) section(&mesh->element[0], axis, seed);
  MPI_Bcast(seed, 3, MPI_DOUBLE, 0, draft->ctx->comm);
  normalise(seed);
  normal[0] = normal[1] = normal[2] = 0;
  for (int32_t e = 0; e < mesh->count; e++) {
    double area[3];
    section(&mesh->element[e], crossing_axis(&mesh->element[e], seed), area);
    const double sign = copysign(1, wh_dot(area, seed));
    for (int d = 0; d < 3; d++) normal[d] += sign * area[d];
  }
  MPI_Allreduce(MPI_IN_PLACE, normal, 3, MPI_DOUBLE, MPI_SUM, draft->ctx->comm);
  normalise(normal);
}

static interval place(const wh_element *element, const double *normal, wh_placing *placing) {
  const int axis = crossing_axis(element, normal);
  double height[2];
  for (int end = 0; end < 2; end++) {
    double centre[3];
    wh_part_centre(element, wh_face_part(2 * axis + end), centre);
    height[end] = wh_dot(centre, normal);
  }
  *placing = (wh_placing){.axis = (uint8_t)axis, .reversed = height[1] < height[0]};
  return (interval){height[placing->reversed], height[!placing->reversed]};
}

static double middle(interval i) { return (i.low + i.high) / 2; }

static int by_middle(const void *left, const void *right) {
  const double a = middle(*(const interval *)left), b = middle(*(const interval *)right);
  return (a > b) - (a < b);
}

/* Keeps one interval of each layer, in ascending order, and at most one more than a mesh may have. */
static int keep_distinct(interval *intervals, int count) {
  int kept = 0;
  if (count > 0) qsort(intervals, count, sizeof *intervals, by_middle);
  for (int i = 0; i < count && kept <= WH_MOST_LAYERS; i++)
    if (kept == 0 || middle(intervals[i]) > intervals[kept - 1].high) intervals[kept++] = intervals[i];
  return kept;
}

static whorl_status gather_layers(wh_attempt *attempt, interval *own) {
  whorl_context *ctx = attempt->draft->ctx;
  wh_pool *pool = &attempt->pool;
  const int mine = 2 * keep_distinct(own, attempt->draft->mesh->count);
  int *length = wh_pool_host(pool, 2 * ctx->ranks + 1, sizeof *length, "layers of each rank");
  WH_CHECK(wh_agree(ctx, pool->status));
  int *start = length + ctx->ranks;
  MPI_Allgather(&mine, 1, MPI_INT, length, 1, MPI_INT, ctx->comm);
  for (int r = 0; r < ctx->ranks; r++) start[r + 1] = start[r] + length[r];
  interval *all = wh_pool_host(pool, start[ctx->ranks], sizeof(double), "layers");
  double *height = wh_pool_host(pool, WH_MOST_LAYERS + 2, sizeof *height, "heights of layers");
  WH_CHECK(wh_agree(ctx, pool->status));
  MPI_Allgatherv(own, mine, MPI_DOUBLE, all, length, start, MPI_DOUBLE, ctx->comm);
  const int layers = keep_distinct(all, start[ctx->ranks] / 2);
  for (int l = 0; l < layers; l++) height[l] = all[l].low;
  height[layers] = all[layers - 1].high;
  attempt->layering.layers = layers;
  attempt->layering.height = height;
  wh_pool_drop(pool, all);
  return WHORL_OK;
}

static int layer_at(const wh_layering *layering, double height) {
  int low = 0;
  for (int high = layering->layers - 1; low < high;) {
    const int half = (low + high + 1) / 2;
    if (layering->height[half] <= height)
      low = half;
    else
      high = half - 1;
  }
  return low;
}

static whorl_status assign_layers(wh_attempt *attempt) {
  const wh_mesh *mesh = attempt->draft->mesh;
  const wh_layering *layering = &attempt->layering;
  const double *n = layering->normal;
  for (int32_t e = 0; e < mesh->count; e++) {
    const interval own = place(&mesh->element[e], n, &attempt->placing[e]);
    const int layer = layer_at(layering, middle(own));
    const double *height = &layering->height[layer], slack = (height[1] - height[0]) / 2;
    if (layer == WH_MOST_LAYERS)
      return wh_bad_element(mesh->ctx, &mesh->element[e], WH_INTERIOR,
                            "lies above %d layers along (%.3g, %.3g, %.3g)", WH_MOST_LAYERS, n[0], n[1],
                            n[2]);
    if (!(fabs(own.low - height[0]) < slack && fabs(own.high - height[1]) < slack))
      return wh_bad_element(mesh->ctx, &mesh->element[e], WH_INTERIOR,
                            "fills no flat layer along (%.3g, %.3g, %.3g)", n[0], n[1], n[2]);
    attempt->placing[e].layer = (int16_t)layer;
  }
  return WHORL_OK;
}

whorl_status wh_find_layers(wh_attempt *attempt, int axis) {
  const wh_mesh *mesh = attempt->draft->mesh;
  find_normal(attempt->draft, axis, attempt->layering.normal);
  attempt->placing =
      wh_pool_host(&attempt->pool, mesh->count, sizeof *attempt->placing, "layers of elements");
  interval *own = wh_pool_host(&attempt->pool, mesh->count, sizeof *own, "heights of elements");
  WH_CHECK(wh_agree(mesh->ctx, attempt->pool.status));
  for (int32_t e = 0; e < mesh->count; e++)
    own[e] = place(&mesh->element[e], attempt->layering.normal, &attempt->placing[e]);
  WH_CHECK(gather_layers(attempt, own));
  wh_pool_drop(&attempt->pool, own);
  return wh_agree(mesh->ctx, assign_layers(attempt));
}
