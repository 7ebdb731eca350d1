/* Each sheet is first turned as most of its area faces, and each shell then to face out. Cavities come last.
 */
#include "sem/hull/hull.h"

#include "mesh/parts.h"
#include "sem/hull/patches.h"
#include <string.h>

enum { SAMPLES = 4096 };

static double size_of(const wh_hull *s, int32_t t) {
  double area[3];
  wh_triangle_area(s->triangles.corner[t], area);
  return sqrt(wh_dot(area, area));
}

static void follow_majority(const wh_mender *m, int32_t p) {
  const wh_patch_shape shape = wh_measure_patch(m, &m->sheets, p);
  if ((shape.is_mixed && !shape.is_flat ? shape.volume : shape.lead) < 0) wh_turn_patch(m, &m->sheets, p, -1);
}

/* Tied sheets may bound solids of both signs, as a body and its mirror image do. Returns the factor for the
 * facing of one: -1 if it bounds a negative solid, and 0 if it parts that from a positive one. */
static int vote(const wh_mender *m, int32_t p, bool *is_enclosed) {
  const wh_patches *all = &m->sheets;
  int keep = 0, drop = 0, turn = 0, enclosed = 0;
  for (int32_t at = all->first[p]; at < all->first[p + 1]; at += wh_patch_stride(all, p)) {
    const double front = wh_winding_beside(m, all->triangle[at], true);
    if (isnan(front)) continue;
    const double back = front < -0.25 ? wh_winding_beside(m, all->triangle[at], false) : 1;
    enclosed += front > 0.75;
    *(front + back < -0.5 ? &turn : front < -0.75 && back > 0.75 ? &drop : &keep) += 1;
  }
  *is_enclosed = enclosed > 0 && enclosed == keep + drop + turn;
  return keep >= drop + turn ? 1 : turn > drop ? -1 : 0;
}

static whorl_status turn_tied_sheets(const wh_mender *m) {
  const wh_patches *all = &m->sheets;
  for (int32_t p = 0; p < all->count; p++) wh_weigh_patch(m, all, p, m->is_tied[p]);
  wh_find_dipoles(m->hull);
  int32_t doubtful = all->count;
#pragma omp parallel for schedule(dynamic, 16) reduction(min : doubtful)
  for (int32_t p = 0; p < all->count; p++) {
    if (!m->is_tied[p] || m->facing[all->triangle[all->first[p]]] == 0) continue;
    bool is_enclosed;
    wh_turn_patch(m, all, p, vote(m, p, &is_enclosed));
    const wh_patch_shape shape = wh_measure_patch(m, all, p);
    if (is_enclosed && shape.is_mixed && !shape.is_flat && p < doubtful) doubtful = p;
  }
  return doubtful == all->count ? WHORL_OK
                                : wh_doubt(m, all->triangle[all->first[doubtful]],
                                           "a part lies within others, and its triangles face either way");
}

static whorl_status face_out(const wh_mender *m) {
  for (int32_t p = 0; p < m->shells.count; p++) {
    const wh_patch_shape shape = wh_measure_patch(m, &m->shells, p);
    if (shape.volume < 0 && !shape.is_flat) wh_turn_patch(m, &m->shells, p, -1);
  }
  if (m->shells.count < m->sheets.count) WH_CHECK(turn_tied_sheets(m));
  for (int32_t p = 0; p < m->shells.count; p++) wh_weigh_patch(m, &m->shells, p, 1);
  wh_find_dipoles(m->hull);
  return WHORL_OK;
}

/* Leaves out the jumps by 1 at triangles, and so finds how many of them end at this side, less those that go
 * on from there: 0 at a seam, 1 at a hole, and 2 at a seam whose pieces face against each other. */
static int ends_at(const wh_hull *s, double corner[3][3], int side) {
  enum { POINTS = 12 };
  const double *from = corner[side], *to = corner[(side + 1) % 3];
  double normal[3], along[3], across[3], point[3], first = 0, last = 0, sum = 0;
  wh_triangle_area(corner, normal);
  const double size = sqrt(wh_dot(normal, normal)), length = wh_distance(from, to);
  const double radius = 0.05 * fmin(length, 2 * size / length);
  if (!(radius > s->margin)) return 0;
  for (int d = 0; d < 3; d++) normal[d] /= size, along[d] = (to[d] - from[d]) / length;
  wh_cross(normal, along, across);
  for (int n = 0; n <= POINTS; n++) {
    const double angle = 2 * M_PI * (n + 0.4) / POINTS;
    for (int d = 0; d < 3; d++)
      point[d] =
          from[d] + 0.437 * (to[d] - from[d]) + radius * (cos(angle) * across[d] + sin(angle) * normal[d]);
    const double winding = n < POINTS ? wh_winding_number(s, point) : first;
    if (n == 0) first = last = winding;
    sum += remainder(winding - last, 1);
    last = winding;
  }
  return (int)lround(fabs(sum));
}

/* Of the sides in the order of the pieces. */
static bool is_open(const wh_mender *m, int32_t side) {
  return m->pieces.beyond[m->pieces.all.triangle[side / 3]][side % 3] < 0;
}

/* Tries open sides evenly, and takes the hole where the surface is most in doubt for the opening. */
static whorl_status check_rims(const wh_mender *m) {
  wh_hull *s = m->hull;
  const wh_patches *all = &m->pieces.all;
  const int32_t sides = 3 * all->first[all->count];
  for (int32_t side = 0; side < sides; side++) s->open_edges += is_open(m, side);
  const int32_t stride = s->open_edges / SAMPLES + 1;
  double worst = -1;
  for (int32_t side = 0, seen = 0; side < sides; side++) {
    if (!is_open(m, side) || seen++ % stride != 0) continue;
    const int32_t t = all->triangle[side / 3];
    double(*corner)[3] = s->triangles.corner[t], at[3];
    for (int d = 0; d < 3; d++) at[d] = (corner[side % 3][d] + corner[(side + 1) % 3][d]) / 2;
    const int ends = ends_at(s, corner, side % 3);
    if (ends > 1)
      return wh_fail(m->pool->ctx, WHORL_ERR_INPUT,
                     "the surface is open at (%g, %g, %g), where triangles meet that face opposite ways",
                     at[0], at[1], at[2]);
    const double doubt = ends * fmax(0.01, fabs(remainder(wh_winding_beside(m, t, true), 1)));
    if (doubt > worst) worst = doubt, memcpy(s->opening, at, sizeof at);
  }
  return WHORL_OK;
}

/* Samples the area evenly. A hole is small if most of the surface still has whole winding numbers beside it.
 */
static whorl_status check_sides(const wh_mender *m) {
  const wh_hull *s = m->hull;
  const wh_patches *all = &m->sheets;
  double size = 0, passed = 0;
  for (int32_t at = 0; at < all->first[all->count]; at++) size += size_of(s, all->triangle[at]);
  int32_t taken = 0, blurred = 0, inverted = 0, empty = 0, last_inverted = 0, last_empty = 0;
  for (int32_t p = 0; p < all->count; p++)
    for (int32_t at = all->first[p]; at < all->first[p + 1]; at++) {
      const int32_t t = all->triangle[at];
      passed += size_of(s, t);
      const int32_t due = (int32_t)(SAMPLES * passed / size) - taken;
      if (due == 0) continue;
      const double front = wh_winding_beside(m, t, true);
      taken += due;
      if (fabs(remainder(front, 1)) > 0.3)
        blurred += due;
      else if (front < -0.5)
        inverted += due, last_inverted = t;
      else if (front < 0.5 && m->is_tied[p] && wh_winding_beside(m, t, false) < 0.5)
        empty += due, last_empty = t;
    }
  if (s->open_edges > 0 && blurred > SAMPLES / 20)
    return wh_fail(m->pool->ctx, WHORL_ERR_INPUT,
                   "the surface is open at (%g, %g, %g), too widely to have an inside; %d edges are open",
                   s->opening[0], s->opening[1], s->opening[2], s->open_edges);
  if (inverted > SAMPLES / 200)
    return wh_doubt(m, last_inverted, "the surface is inside out, and the rest of it is not");
  return empty > SAMPLES / 20 ? wh_doubt(m, last_empty, "triangles lie back to back, and enclose nothing")
                              : WHORL_OK;
}

static whorl_status mend(wh_pool *work, wh_hull *s) {
  wh_mender m = {.pool = work, .hull = s};
  WH_CHECK(wh_find_hull_pieces(work, s->triangles, &m.pieces));
  const wh_patches *all = &m.pieces.all;
  bool has_area = false;
  for (int32_t at = 0; at < all->first[all->count] && !has_area; at++)
    has_area = size_of(s, all->triangle[at]) > 0;
  if (!has_area) return wh_fail(work->ctx, WHORL_ERR_INPUT, "no triangle has an area");
  WH_CHECK(wh_find_sheets(&m));
  for (int32_t p = 0; p < m.sheets.count; p++) follow_majority(&m, p);
  WH_CHECK(wh_find_shells(&m));
  WH_CHECK(face_out(&m));
  WH_CHECK(check_rims(&m));
  WH_CHECK(check_sides(&m));
  WH_CHECK(wh_find_cavities(&m));
  for (int32_t t = 0; t < s->triangles.count; t++) s->turned += s->weight[t] < 0;
  return WHORL_OK;
}

whorl_status wh_hull_create(wh_pool *pool, wh_triangles triangles, double margin, wh_hull *hull) {
  *hull = (wh_hull){.triangles = triangles, .margin = margin};
  WH_CHECK(wh_plant_hull(pool, hull));
  wh_pool work = {.ctx = pool->ctx};
  const whorl_status st = mend(&work, hull);
  wh_pool_free(&work);
  return st;
}
