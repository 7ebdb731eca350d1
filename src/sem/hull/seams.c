/* Joins pieces into sheets, and those into shells, by what lies near their open sides. */
#include "sem/hull/patches.h"

#include "mesh/parts.h"

enum { UNKNOWN = -1, NONE = -2, MOST_MET = 16 };

/* Patches that are being joined. Each leads to the root of its set, and may face against the next on the way.
 */
typedef struct {
  const wh_patches *parts;
  int32_t *part; /* [triangle] */
  int32_t *next;
  bool *is_against;
} forest;

static whorl_status plant(const wh_mender *m, const wh_patches *parts, forest *f) {
  *f = (forest){parts, wh_pool_host(m->pool, m->hull->triangles.count, sizeof *f->part, "seams"),
                wh_pool_host(m->pool, parts->count, sizeof *f->next, "seams"),
                wh_pool_host(m->pool, parts->count, sizeof *f->is_against, "seams")};
  WH_CHECK(m->pool->status);
  for (int32_t t = 0; t < m->hull->triangles.count; t++) f->part[t] = NONE;
  for (int32_t p = 0; p < parts->count; p++) {
    f->next[p] = p;
    for (int32_t at = parts->first[p]; at < parts->first[p + 1]; at++) f->part[parts->triangle[at]] = p;
  }
  return WHORL_OK;
}

/* Inverts the flag if the patch faces against its root. Halves the way. */
static int32_t root_of(const forest *f, int32_t p, bool *is_against) {
  for (; f->next[p] != p; p = f->next[p]) {
    f->is_against[p] ^= f->is_against[f->next[p]];
    f->next[p] = f->next[f->next[p]];
    *is_against ^= f->is_against[p];
  }
  return p;
}

static void join(const forest *f, int32_t a, int32_t b, bool is_against) {
  a = root_of(f, a, &is_against), b = root_of(f, b, &is_against);
  const int32_t later = a > b ? a : b;
  if (a != b) f->next[later] = a + b - later, f->is_against[later] = is_against;
}

/* A root is the first of its set. */
static whorl_status gather(wh_pool *pool, const forest *f, wh_patches *sets) {
  const wh_patches *parts = f->parts;
  int32_t *place = wh_pool_host(pool, parts->count, sizeof *place, "seams");
  *sets = (wh_patches){.first = wh_pool_host(pool, parts->count + 1, sizeof *sets->first, "seams"),
                       .triangle = wh_pool_host(pool, parts->first[parts->count], sizeof(int32_t), "seams")};
  WH_CHECK(pool->status);
  bool unused = false;
  for (int32_t p = 0; p < parts->count; p++)
    place[root_of(f, p, &unused)] += parts->first[p + 1] - parts->first[p];
  for (int32_t p = 0; p < parts->count; p++) {
    const int32_t root = root_of(f, p, &unused);
    if (root == p) {
      sets->first[sets->count + 1] = sets->first[sets->count] + place[p];
      place[p] = sets->first[sets->count++];
    }
    for (int32_t at = parts->first[p]; at < parts->first[p + 1]; at++)
      sets->triangle[place[root]++] = parts->triangle[at];
  }
  wh_pool_drop(pool, place);
  return WHORL_OK;
}

/* From the start of a side to its end, or to the third corner. */
static void span(const wh_hull *s, int32_t side, int corners, double to[3]) {
  double(*corner)[3] = s->triangles.corner[side / 3];
  for (int d = 0; d < 3; d++) to[d] = corner[(side + corners) % 3][d] - corner[side % 3][d];
}

typedef struct {
  double along[3], inward[3], point[3], length,
      height; /* the point is off its middle, where others may end */
} rim;

static rim rim_of(const wh_hull *s, int32_t side) {
  rim r;
  span(s, side, 1, r.along);
  span(s, side, 2, r.inward);
  const double square = wh_dot(r.along, r.along), share = wh_dot(r.inward, r.along) / square;
  for (int d = 0; d < 3; d++) {
    r.inward[d] -= share * r.along[d];
    r.point[d] = s->triangles.corner[side / 3][side % 3][d] + 0.437 * r.along[d];
  }
  r.length = sqrt(square), r.height = sqrt(wh_dot(r.inward, r.inward));
  return r;
}

static bool is_open(const wh_mender *m, const forest *f, int32_t side) {
  return f->part[side / 3] >= 0 && m->pieces.beyond[side / 3][side % 3] < 0;
}

static void offset(const wh_hull *s, int32_t side, const double point[3], double to[3]) {
  for (int d = 0; d < 3; d++) to[d] = point[d] - s->triangles.corner[side / 3][side % 3][d];
}

/* Lists up to `most` open sides of other triangles that lie along this one. */
static int find_met(const wh_mender *m, const forest *f, int32_t side, int most, int32_t *met) {
  const wh_hull *s = m->hull;
  const rim r = rim_of(s, side);
  const double reach = 0.02 * wh_smaller(r.length, r.height) + s->margin;
  int count = 0;
  wh_walk walk = {.depth = 1};
  for (const wh_box *leaf; count < most && (leaf = wh_next_leaf(s->tree, &walk, r.point, reach));)
    for (int32_t other = 3 * leaf->item; other < 3 * leaf->item + 3 && count < most; other++) {
      if (leaf->item == side / 3 || !is_open(m, f, other)) continue;
      double along[3], to[3];
      span(s, other, 1, along);
      offset(s, other, r.point, to);
      const double square = wh_dot(along, along), shared = wh_dot(along, r.along), passed = wh_dot(along, to);
      if (shared * shared > 0.8 * square * r.length * r.length && passed >= 0 && passed < square &&
          wh_square_to_edge(along, to) <= reach * reach)
        met[count++] = other;
    }
  return count;
}

/* Triangles that lie on each other form no seam. */
static void find_partner(const wh_mender *m, const forest *f, int32_t side) {
  int32_t met[2];
  m->partner[side] = NONE;
  if (find_met(m, f, side, 2, met) != 1) return;
  const rim a = rim_of(m->hull, side), b = rim_of(m->hull, met[0]);
  if (wh_dot(a.inward, b.inward) > 0.99 * a.height * b.height) return;
  m->partner[side] = met[0];
  if (m->partner[met[0]] == UNKNOWN) m->partner[met[0]] = side;
}

/* Seams whose triangles face alike in the file come first, so that a false one turns nothing that they hold.
 */
static void sew(const wh_mender *m, const forest *f) {
  const int32_t sides = 3 * m->hull->triangles.count;
  const bool *is_against = m->pieces.is_against;
  for (int32_t side = 0; side < sides; side++)
    if (m->partner[side] == UNKNOWN && is_open(m, f, side)) find_partner(m, f, side);
  for (int clashing = 0; clashing < 2; clashing++)
    for (int32_t side = 0; side < sides; side++) {
      const int32_t other = m->partner[side];
      if (other < 0) continue;
      double a[3], b[3];
      span(m->hull, side, 1, a);
      span(m->hull, other, 1, b);
      if ((wh_dot(a, b) > 0) == clashing)
        join(f, f->part[side / 3], f->part[other / 3],
             clashing ^ is_against[side / 3] ^ is_against[other / 3]);
    }
}

whorl_status wh_find_sheets(wh_mender *m) {
  const int32_t count = m->hull->triangles.count;
  forest f;
  m->partner = wh_pool_host(m->pool, 3 * (size_t)count, sizeof *m->partner, "seams");
  m->facing = wh_pool_host(m->pool, count, sizeof *m->facing, "seams");
  WH_CHECK(plant(m, &m->pieces.all, &f));
  for (int32_t side = 0; side < 3 * count; side++) m->partner[side] = UNKNOWN;
  if (m->pieces.all.count > 1) sew(m, &f);
  for (int32_t t = 0; t < count; t++) {
    if (f.part[t] < 0) continue;
    bool is_against = m->pieces.is_against[t];
    root_of(&f, f.part[t], &is_against);
    m->facing[t] = is_against ? -1 : 1;
  }
  return gather(m->pool, &f, &m->sheets);
}

static void tie(const wh_mender *m, const forest *f, int32_t a, int32_t b) {
  join(f, a, b, false);
  m->is_tied[a] = m->is_tied[b] = true;
}

/* To the nearest open side of another sheet, if that is about a triangle away at most. */
static void tie_across_gap(const wh_mender *m, const forest *f, int32_t side) {
  const wh_hull *s = m->hull;
  const rim r = rim_of(s, side);
  const int32_t own = f->part[side / 3];
  double reach = wh_smaller(r.length / 2, 4 * r.height), along[3], to[3];
  int32_t nearest = NONE;
  wh_walk walk = {.depth = 1};
  for (const wh_box *leaf; (leaf = wh_next_leaf(s->tree, &walk, r.point, reach));)
    for (int32_t other = 3 * leaf->item; other < 3 * leaf->item + 3; other++) {
      if (f->part[leaf->item] == own || !is_open(m, f, other) || m->partner[other] >= 0) continue;
      span(s, other, 1, along);
      offset(s, other, r.point, to);
      const double square = wh_square_to_edge(along, to);
      if (square < reach * reach) reach = sqrt(square), nearest = f->part[leaf->item];
    }
  if (nearest >= 0) tie(m, f, own, nearest);
}

/* Keeps for each sheet the one other that has lain back to back with it at every edge so far. */
static void note_twins(const wh_mender *m, const forest *f, int count, const int32_t *met, int32_t *twin) {
  rim r[MOST_MET];
  for (int a = 0; a < count; a++) r[a] = rim_of(m->hull, met[a]);
  for (int a = 0; a < count; a++) {
    int32_t found = NONE, *own = &twin[f->part[met[a] / 3]];
    for (int b = 0; b < count; b++)
      if (wh_dot(r[a].inward, r[b].inward) > 0.9999 * r[a].height * r[b].height &&
          (m->facing[met[a] / 3] == m->facing[met[b] / 3]) == (wh_dot(r[a].along, r[b].along) < 0) &&
          fabs(r[a].length - r[b].length) < 1e-3 * r[a].length)
        found = f->part[met[b] / 3];
    *own = *own == UNKNOWN || *own == found ? found : NONE;
  }
}

/* Flat twins, as between bricks, cancel. Without them the winding number costs far less. */
static void drop_twins(const wh_mender *m, const int32_t *twin) {
  const wh_patches *all = &m->sheets;
  for (int32_t p = 0; p < all->count; p++)
    if (twin[p] > p && twin[twin[p]] == p && wh_measure_patch(m, all, p).is_flat &&
        wh_measure_patch(m, all, twin[p]).is_flat)
      wh_turn_patch(m, all, p, 0), wh_turn_patch(m, all, twin[p], 0);
}

/* A sheet that has two sides on an edge is closed there, and needs no other. Sides that get tied are done. */
static void tie_at_edge(const wh_mender *m, const forest *f, int32_t side, int32_t *twin) {
  int32_t met[MOST_MET] = {side};
  const int count = 1 + find_met(m, f, side, MOST_MET - 1, met + 1);
  note_twins(m, f, count, met, twin);
  if (count == 1) tie_across_gap(m, f, side);
  for (int a = 0; a < count; a++) {
    int alike = 0;
    for (int b = 0; b < count; b++) alike += f->part[met[a] / 3] == f->part[met[b] / 3];
    if (a == 0 && alike > 1) return;
    if (a == 0 || alike > 1) continue;
    tie(m, f, f->part[side / 3], f->part[met[a] / 3]);
    if (m->partner[met[a]] == NONE) m->partner[met[a]] = UNKNOWN;
  }
}

/* Flat shells enclose nothing by themselves, so they are taken for the walls of one. */
whorl_status wh_find_shells(wh_mender *m) {
  forest f;
  m->is_tied = wh_pool_host(m->pool, m->sheets.count, sizeof *m->is_tied, "seams");
  int32_t *twin = wh_pool_host(m->pool, m->sheets.count, sizeof *twin, "seams");
  WH_CHECK(plant(m, &m->sheets, &f));
  for (int32_t p = 0; p < m->sheets.count; p++) twin[p] = UNKNOWN;
  for (int32_t side = 0; side < 3 * m->hull->triangles.count && m->sheets.count > 1; side++)
    if (m->partner[side] == NONE) tie_at_edge(m, &f, side, twin);
  drop_twins(m, twin);
  WH_CHECK(gather(m->pool, &f, &m->shells));
  for (int32_t p = 0, last = NONE; p < m->shells.count; p++) {
    if (!wh_measure_patch(m, &m->shells, p).is_flat) continue;
    const int32_t sheet = f.part[m->shells.triangle[m->shells.first[p]]];
    if (last >= 0) tie(m, &f, last, sheet);
    last = sheet;
  }
  return gather(m->pool, &f, &m->shells);
}
