/* Each piece is first turned as most of its area faces. A *shell* is a piece that stands alone, closed or
 * with holes: it then faces out, unless it lies within another and faces against that, as a cavity does. Any
 * other piece meets its neighbours at seams, without sharing corners, and must face as they do. */
#include "sem/hull/hull.h"

#include "mesh/parts.h"
#include "sem/hull/pieces.h"
#include <string.h>

enum { PIECE_SAMPLES = 32, RIM_SAMPLES = 8, SAMPLES = 4096, LEAST_SHELL = 4 };

typedef struct {
  bool is_shell, is_mixed; /* the second, if its triangles faced either way */
  bool faced_in, is_cavity;
} piece;

typedef struct {
  wh_hull *hull;
  wh_hull_pieces pieces;
  piece *piece;
  bool *is_turned;
} mender;

static double (*corners_at(const mender *m, int32_t place))[3] {
  return m->hull->triangles.corner[m->pieces.triangle[place]];
}

static void turn(const mender *m, int32_t t) {
  double(*corner)[3] = m->hull->triangles.corner[t], kept[3];
  memcpy(kept, corner[1], sizeof kept);
  memcpy(corner[1], corner[2], sizeof kept);
  memcpy(corner[2], kept, sizeof kept);
  int32_t *beyond = m->pieces.beyond[t];
  const int32_t first = beyond[0];
  beyond[0] = beyond[2], beyond[2] = first;
  m->is_turned[t] ^= true;
}

static void turn_piece(const mender *m, int32_t p) {
  for (int32_t at = m->pieces.first[p]; at < m->pieces.first[p + 1]; at++) turn(m, m->pieces.triangle[at]);
}

static double size_of(double corner[3][3]) {
  double area[3];
  wh_triangle_area(corner, area);
  return sqrt(wh_dot(area, area));
}

/* Of the listed triangles, with holes closed towards their middle. */
static double volume_of(const mender *m, int32_t first, int32_t end) {
  double middle[3] = {0}, size = 0, volume = 0, centre[3], area[3];
  for (int32_t at = first; at < end; at++) {
    const double own = size_of(corners_at(m, at));
    wh_triangle_centre(corners_at(m, at), centre);
    for (int d = 0; d < 3; d++) middle[d] += own * centre[d];
    size += own;
  }
  for (int32_t at = first; at < end && size > 0; at++) {
    wh_triangle_area(corners_at(m, at), area);
    for (int d = 0; d < 3; d++) volume += area[d] * (corners_at(m, at)[0][d] - middle[d] / size) / 3;
  }
  return volume;
}

static void follow_majority(const mender *m, int32_t p) {
  const wh_hull_pieces *all = &m->pieces;
  double size[2] = {0};
  for (int32_t at = all->first[p]; at < all->first[p + 1]; at++)
    size[all->is_against[all->triangle[at]]] += size_of(corners_at(m, at));
  m->piece[p].is_mixed = 3 * fmin(size[0], size[1]) > fmax(size[0], size[1]);
  for (int32_t at = all->first[p]; at < all->first[p + 1]; at++)
    if (all->is_against[all->triangle[at]] != (size[1] > size[0])) turn(m, all->triangle[at]);
  if (m->piece[p].is_mixed && volume_of(m, all->first[p], all->first[p + 1]) < 0) turn_piece(m, p);
}

/* Leaves out the jumps by 1 at triangles, and so finds how many of them end at this side, less those that go
 * on from there: 0 at a seam, 1 at a hole, and 2 at a seam whose pieces face against each other. */
static int ends_at(const wh_hull *s, double corner[3][3], int side) {
  enum { POINTS = 12 };
  const double *from = corner[side], *to = corner[(side + 1) % 3];
  double normal[3], along[3], across[3], point[3], first = 0, last = 0, sum = 0;
  wh_triangle_area(corner, normal);
  const double size = sqrt(wh_dot(normal, normal)), length = wh_distance(from, to);
  if (!(size > length * s->margin)) return 0;
  for (int d = 0; d < 3; d++) normal[d] /= size, along[d] = (to[d] - from[d]) / length;
  wh_cross(normal, along, across);
  const double radius = 0.05 * fmin(length, 2 * size / length);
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

static bool is_open(const mender *m, int32_t side) {
  return m->pieces.beyond[m->pieces.triangle[side / 3]][side % 3] < 0;
}

static int32_t count_open(const mender *m, int32_t first, int32_t end) {
  int32_t count = 0;
  for (int32_t side = 3 * first; side < 3 * end; side++) count += is_open(m, side);
  return count;
}

static bool stands_alone(const mender *m, int32_t p) {
  const int32_t first = m->pieces.first[p], end = m->pieces.first[p + 1];
  if (end - first < LEAST_SHELL && m->pieces.count > 1) return false;
  const int32_t stride = count_open(m, first, end) / RIM_SAMPLES + 1;
  for (int32_t side = 3 * first, seen = 0; side < 3 * end && m->pieces.count > 1; side++)
    if (is_open(m, side) && seen++ % stride == 0 && ends_at(m->hull, corners_at(m, side / 3), side % 3) != 1)
      return false;
  return true;
}

/* The winding number just in front of a triangle, or behind it. NaN if it is too thin to have a front. */
static double winding_beside(const wh_hull *s, double corner[3][3], bool in_front) {
  double point[3], area[3];
  wh_triangle_centre(corner, point);
  wh_triangle_area(corner, area);
  const double size = sqrt(wh_dot(area, area)),
               width = size / (wh_distance(corner[0], corner[1]) + wh_distance(corner[0], corner[2]));
  if (!(width > s->margin)) return NAN;
  for (int d = 0; d < 3; d++) point[d] += (in_front ? 1e-3 : -1e-3) * width * area[d] / size;
  return wh_winding_number(s, point);
}

/* The least size, with its sign, of the winding number just outside a shell: 0 unless others enclose it. */
static double winding_round(const mender *m, int32_t p, bool faces_out) {
  const int32_t first = m->pieces.first[p], count = m->pieces.first[p + 1] - first;
  double least = INFINITY;
  for (int32_t at = 0; at < count && least != 0; at += count / PIECE_SAMPLES + 1) {
    const double winding = round(winding_beside(m->hull, corners_at(m, first + at), faces_out));
    if (fabs(winding) < fabs(least)) least = winding;
  }
  return isfinite(least) ? least : 0;
}

/* A shell whose triangles face either way takes no side, and is a cavity if an odd number enclose it. */
static void classify(const mender *m) {
  const wh_hull_pieces *all = &m->pieces;
#pragma omp parallel for schedule(dynamic, 16)
  for (int32_t p = 0; p < all->count; p++) {
    piece *own = &m->piece[p];
    own->is_shell = stands_alone(m, p);
    own->faced_in = own->is_shell && volume_of(m, all->first[p], all->first[p + 1]) < 0;
    const double others = own->is_shell && all->count > 1 ? winding_round(m, p, !own->faced_in) : 0;
    own->is_cavity = own->is_mixed ? fmod(others, 2) != 0 : others != 0 && own->faced_in == (others > 0);
  }
}

/* The pieces that are no shells turn together. */
static void face_out(const mender *m) {
  const wh_hull_pieces *all = &m->pieces;
  const double *middle = m->hull->dipole->centre;
  double volume = 0, area[3];
  for (int32_t p = 0; p < all->count; p++)
    for (int32_t at = all->first[p]; at < all->first[p + 1] && !m->piece[p].is_shell; at++) {
      wh_triangle_area(corners_at(m, at), area);
      for (int d = 0; d < 3; d++) volume += area[d] * (corners_at(m, at)[0][d] - middle[d]);
    }
  for (int32_t p = 0; p < all->count; p++) {
    const piece *own = &m->piece[p];
    if (own->is_shell ? own->faced_in != own->is_cavity : volume < 0) turn_piece(m, p);
  }
}

/* Tries open sides evenly, and takes the hole where the surface is most in doubt for the opening. */
static whorl_status check_rims(whorl_context *ctx, const mender *m) {
  wh_hull *s = m->hull;
  const int32_t stride = s->open_edges / SAMPLES + 1, sides = 3 * m->pieces.first[m->pieces.count];
  double worst = -1;
  for (int32_t side = 0, seen = 0; side < sides; side++) {
    if (!is_open(m, side) || seen++ % stride != 0) continue;
    double(*corner)[3] = corners_at(m, side / 3), at[3];
    for (int d = 0; d < 3; d++) at[d] = (corner[side % 3][d] + corner[(side + 1) % 3][d]) / 2;
    const int ends = ends_at(s, corner, side % 3);
    if (ends > 1)
      return wh_fail(
          ctx, WHORL_ERR_INPUT,
          "the surface is open at (%g, %g, %g), where triangles meet without sharing their corners, and face opposite ways",
          at[0], at[1], at[2]);
    const double doubt = ends * fmax(0.01, fabs(remainder(winding_beside(s, corner, true), 1)));
    if (doubt > worst) worst = doubt, memcpy(s->opening, at, sizeof at);
  }
  return WHORL_OK;
}

/* A hole is small if most of the surface still has whole winding numbers beside it. */
static whorl_status check_holes(whorl_context *ctx, const mender *m) {
  const wh_hull *s = m->hull;
  const int32_t count = m->pieces.first[m->pieces.count];
  double all = 0, passed = 0;
  for (int32_t at = 0; at < count; at++) all += size_of(corners_at(m, at));
  int32_t taken = 0, doubtful = 0;
  for (int32_t at = 0; at < count; at++) {
    passed += size_of(corners_at(m, at));
    const int32_t due = (int32_t)(SAMPLES * passed / all) - taken;
    if (due > 0 && fabs(remainder(winding_beside(s, corners_at(m, at), true), 1)) > 0.3) doubtful += due;
    taken += due;
  }
  if (doubtful <= SAMPLES / 20) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_INPUT,
                 "the surface is open at (%g, %g, %g), too widely to have an inside; %d edges are open",
                 s->opening[0], s->opening[1], s->opening[2], s->open_edges);
}

static whorl_status mend(wh_pool *work, wh_hull *s) {
  mender m = {.hull = s};
  WH_CHECK(wh_find_hull_pieces(work, s->triangles, &m.pieces));
  m.piece = wh_pool_host(work, m.pieces.count, sizeof *m.piece, "pieces of a surface");
  m.is_turned = wh_pool_host(work, s->triangles.count, sizeof *m.is_turned, "pieces of a surface");
  WH_CHECK(work->status);
  const int32_t count = m.pieces.first[m.pieces.count];
  bool has_area = false;
  for (int32_t at = 0; at < count && !has_area; at++) has_area = size_of(corners_at(&m, at)) > 0;
  if (!has_area) return wh_fail(work->ctx, WHORL_ERR_INPUT, "no triangle has an area");
  s->open_edges = count_open(&m, 0, count);
  for (int32_t p = 0; p < m.pieces.count; p++) follow_majority(&m, p);
  wh_find_dipoles(s);
  classify(&m);
  face_out(&m);
  wh_find_dipoles(s);
  for (int32_t t = 0; t < s->triangles.count; t++) s->turned += m.is_turned[t];
  if (s->open_edges == 0) return WHORL_OK;
  WH_CHECK(check_rims(work->ctx, &m));
  return check_holes(work->ctx, &m);
}

whorl_status wh_hull_create(wh_pool *pool, wh_triangles triangles, double margin, wh_hull *hull) {
  *hull = (wh_hull){.triangles = triangles, .margin = margin};
  WH_CHECK(wh_plant_hull(pool, hull));
  wh_pool work = {.ctx = pool->ctx};
  const whorl_status st = mend(&work, hull);
  wh_pool_free(&work);
  return st;
}
