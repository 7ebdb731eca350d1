/* Repeats the snapshot of a shorter periodic domain to fill a mesh. */
#include "io/snapshot.h"

#include "mesh/parts.h"

#define MOST_GAP 1e-2 /* between the values at the two ends, as a share of the field's size */

typedef struct {
  wh_snapshot *s;
  const wh_mesh *mesh;
  double reach;
  double low[3], high[3]; /* of the mesh */
  wh_pool pool;
} tiler;

static size_t node_count(const wh_snapshot *s) { return s->count * wh_snapshot_nodes(s); }

/* Collective. Returns the greatest value. */
static double find_bounds(const wh_snapshot *s, const double *values, double *least) {
  double bound[2] = {-INFINITY, -INFINITY};
  for (size_t n = 0; n < node_count(s); n++) {
    bound[0] = fmax(bound[0], -values[n]);
    bound[1] = fmax(bound[1], values[n]);
  }
  MPI_Allreduce(MPI_IN_PLACE, bound, 2, MPI_DOUBLE, MPI_MAX, s->pool.ctx->comm);
  *least = -bound[0];
  return bound[1];
}

/* Collective. A face at the mesh's end has an element behind it. */
static bool is_periodic(const tiler *t, int axis) {
  const double end = t->low[axis] + 1e-6 * (t->high[axis] - t->low[axis]);
  int found = false;
  for (const wh_element *e = t->mesh->element; e < t->mesh->element + t->mesh->count; e++)
    for (int face = 0; face < 6; face++) {
      bool lies_there = e->zone[face] == WH_NO_ZONE && !e->frame[wh_face_part(face)];
      for (int c = 0; c < 4; c++) lies_there &= e->corner[wh_face_corner(face, c)][axis] <= end;
      found |= lies_there;
    }
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_LOR, t->pool.ctx->comm);
  return found;
}

/* Points of a plane across an axis, and their images a period on. */
typedef struct {
  int32_t count; /* of pairs */
  whorl_points *points;
} seam;

/* The points are the nodes at the snapshot's low end, moved to `from`. */
static whorl_status find_seam(tiler *t, int axis, double from, double period, seam *ends) {
  const wh_snapshot *s = t->s;
  const double end = s->origin[axis] + 1e-6 * period;
  for (size_t n = 0; n < node_count(s); n++) ends->count += s->xyz[axis][n] <= end;
  double(*pair)[2][3] = wh_pool_host(&t->pool, ends->count, sizeof *pair, "nodes of a seam");
  WH_CHECK(wh_agree(t->pool.ctx, t->pool.status));
  for (size_t n = 0, next = 0; n < node_count(s); n++) {
    if (s->xyz[axis][n] > end) continue;
    for (int i = 0; i < 6; i++)
      pair[next][i / 3][i % 3] = i % 3 != axis ? s->xyz[i % 3][n] : i < 3 ? from : from + period;
    next++;
  }
  whorl_locator *locator;
  WH_CHECK(wh_snapshot_locator(s, &locator));
  const whorl_points_query query = {sizeof query, 2 * ends->count, (double *)pair, t->reach};
  const whorl_status st = whorl_points_find(locator, t->pool.ctx->stream, &query, &ends->points);
  whorl_locator_destroy(locator);
  return st;
}

/* Collective. The most by which a field differs between the ends. `in_shape` says if one lacks a point. */
static whorl_status measure_gap(tiler *t, const seam *ends, const double *values, double *gap,
                                bool *in_shape) {
  whorl_context *ctx = t->pool.ctx;
  wh_pool work = {.ctx = ctx};
  double(*pair)[2] = wh_pool_host(&work, ends->count, sizeof *pair, "values of a seam"), most[2] = {0};
  const whorl_points_data data = {
      .size = sizeof data,
      .u = wh_pool_upload(&work, values, node_count(t->s), sizeof *values, "field of a start"),
      .v = wh_pool_device(&work, ends->count, sizeof *pair, "values of a seam")};
  whorl_status st;
  WH_TRY(wh_agree(ctx, work.status));
  WH_TRY(wh_agree(ctx, whorl_points_evaluate(ends->points, ctx->stream, &data)));
  WH_TRY(wh_agree(ctx, whorl_copy(ctx, pair, data.v, ends->count * sizeof *pair)));
  for (int32_t n = 0; n < ends->count; n++) {
    most[0] = fmax(most[0], fabs(pair[n][1] - pair[n][0]));
    if (isnan(pair[n][1] - pair[n][0])) most[1] = 1;
  }
  MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_DOUBLE, MPI_MAX, ctx->comm);
  *gap = most[0];
  *in_shape = most[1] > 0;
done:
  wh_pool_free(&work);
  return st;
}

/* Says in what the ends differ, or NULL. The velocity's components share one size. The pressure is only a
 * first guess. */
static whorl_status compare_ends(tiler *t, const seam *ends, bool minds_shape, const char **fault) {
  const wh_snapshot *s = t->s;
  double speed = 0, least, gap = 0;
  for (int c = 0; c < 3 && s->values[0][c]; c++) {
    const double most = find_bounds(s, s->values[0][c], &least);
    speed = fmax(speed, fmax(most, -least));
  }
  for (int field = 0; field < WH_SNAPSHOT_FIELDS && !*fault; field++) {
    if (!s->values[0][field] || field == WH_SNAPSHOT_PRESSURE) continue;
    const double most = find_bounds(s, s->values[0][field], &least);
    const double size = field < 3 ? speed : fmax(most - least, 1e-3 * fabs(most));
    bool in_shape = false;
    WH_CHECK(measure_gap(t, ends, s->values[0][field], &gap, &in_shape));
    if (gap > MOST_GAP * size) *fault = field < 3 ? "velocity" : "a scalar";
    if (in_shape && minds_shape) *fault = "shape";
  }
  return WHORL_OK;
}

static whorl_status find_mismatch(tiler *t, int axis, double from, double period, const char **fault) {
  seam ends = {0};
  *fault = NULL;
  whorl_status st = find_seam(t, axis, from, period, &ends);
  if (st == WHORL_OK) st = compare_ends(t, &ends, t->s->period[axis] > 0, fault);
  whorl_points_destroy(ends.points);
  return st;
}

static whorl_status warn_of_cut(tiler *t, int axis) {
  const double length = t->high[axis] - t->low[axis];
  const char *fault;
  WH_CHECK(find_mismatch(t, axis, t->low[axis], length, &fault));
  if (fault)
    wh_warn(
        t->pool.ctx,
        "%s does not have the mesh's period along %c, %.8g: the two ends differ in %s, so the start jumps there",
        t->s->path, 'x' + axis, length, fault);
  return WHORL_OK;
}

static whorl_status tile_along(tiler *t, int axis) {
  wh_snapshot *s = t->s;
  const double end = find_bounds(s, s->xyz[axis], &s->origin[axis]), period = end - s->origin[axis];
  const double length = t->high[axis] - t->low[axis], copies = length / period;
  const bool is_covered = t->low[axis] >= s->origin[axis] - t->reach && t->high[axis] <= end + t->reach;
  if (!(period > 0) || !is_periodic(t, axis)) return WHORL_OK;
  if (is_covered) return copies < 1 - 1e-3 ? warn_of_cut(t, axis) : WHORL_OK;
  s->period[axis] = period;
  if (axis == 2 && wh_snapshot_stands_upright(s, t->mesh) &&
      wh_snapshot_variation(s, s->count, s->nq) <= WH_USUAL_SLAB_NOISE)
    return WHORL_OK; /* any length will do */
  if (!(fabs(copies - round(copies)) <= 1e-3) || copies < 0.5)
    return wh_fail(
        t->pool.ctx, WHORL_ERR_INPUT,
        "%s: the mesh reaches outside this file's along %c, but it cannot be repeated: the mesh's period, %.8g, is no multiple of its own, %.8g",
        s->path, 'x' + axis, length, period);
  const char *fault;
  WH_CHECK(find_mismatch(t, axis, s->origin[axis], period, &fault));
  if (fault)
    return wh_fail(
        t->pool.ctx, WHORL_ERR_INPUT,
        "%s: the mesh reaches outside this file's along %c, but it cannot be repeated: its two ends differ in %s",
        s->path, 'x' + axis, fault);
  if (copies > 1.5) wh_info(t->pool.ctx, "%s is repeated %.0f times along %c", s->path, copies, 'x' + axis);
  return WHORL_OK;
}

whorl_status wh_snapshot_tile(wh_snapshot *snapshot, const wh_mesh *mesh, double reach) {
  tiler t = {snapshot, mesh, fmax(reach, wh_least_reach(mesh)), .pool = {.ctx = mesh->ctx}};
  wh_mesh_extent(mesh, t.low, t.high);
  whorl_status st = WHORL_OK;
  const int axes = wh_snapshot_turns(snapshot, mesh) ? 1 : 3 - snapshot->is_flat;
  for (int axis = 0; axis < axes && st == WHORL_OK; axis++) st = tile_along(&t, axis);
  wh_pool_free(&t.pool);
  return st;
}
