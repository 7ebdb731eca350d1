#include "sem/hull/pieces.h"

#include "base/random.h"
#include <string.h>

enum { NONE = -1, CROWDED = -2 };

/* A side is 3 times its triangle, plus the corner that it starts at. */
static int32_t next_side(int32_t side) { return side % 3 == 2 ? side - 2 : side + 1; }

static bool is_same(const double *a, const double *b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; }

static const double *start_of(wh_triangles triangles, int32_t side) {
  return triangles.corner[side / 3][side % 3];
}

static bool is_collapsed(wh_triangles triangles, int32_t t) {
  double(*corner)[3] = triangles.corner[t];
  return is_same(corner[0], corner[1]) || is_same(corner[1], corner[2]) || is_same(corner[2], corner[0]);
}

static uint64_t hash_of(const double *point) {
  uint64_t hash = 0;
  for (int d = 0; d < 3; d++) {
    const double unsigned_zero = point[d] + 0.0;
    uint64_t bits;
    memcpy(&bits, &unsigned_zero, sizeof bits);
    hash = (uint64_t)((1 + wh_random(hash ^ bits ^ bits >> 32)) * 0x1p52);
  }
  return hash;
}

static bool share_edge(wh_triangles triangles, int32_t a, int32_t b) {
  const double *from = start_of(triangles, a), *to = start_of(triangles, next_side(a));
  const double *other_from = start_of(triangles, b), *other_to = start_of(triangles, next_side(b));
  return (is_same(from, other_to) && is_same(to, other_from)) ||
         (is_same(from, other_from) && is_same(to, other_to));
}

/* Gives each side the only other one on its edge, or a negative number. The table has the first side of each
 * edge, plus 1. */
static whorl_status pair_sides(wh_pool *pool, wh_triangles triangles, int32_t *mate) {
  const size_t slots = 4 * (size_t)triangles.count;
  int32_t *table = wh_pool_host(pool, slots, sizeof *table, "edges of triangles");
  WH_CHECK(pool->status);
  for (int32_t t = 0; t < triangles.count; t++) {
    uint64_t hash[3];
    for (int c = 0; c < 3; c++) mate[3 * t + c] = NONE, hash[c] = hash_of(triangles.corner[t][c]);
    if (is_collapsed(triangles, t)) continue;
    for (int32_t side = 3 * t; side < 3 * t + 3; side++) {
      size_t slot = (hash[side % 3] + hash[next_side(side) % 3]) % slots;
      while (table[slot] && !share_edge(triangles, table[slot] - 1, side)) slot = (slot + 1) % slots;
      const int32_t first = table[slot] - 1;
      if (first < 0) {
        table[slot] = side + 1;
      } else if (mate[first] == NONE) {
        mate[first] = side, mate[side] = first;
      } else {
        if (mate[first] >= 0) mate[mate[first]] = NONE;
        mate[first] = CROWDED;
      }
    }
  }
  wh_pool_drop(pool, table);
  return WHORL_OK;
}

/* Adds all that can be reached from the last triangle in the list. Sides that face alike run against each
 * other. */
static whorl_status spread(whorl_context *ctx, wh_triangles triangles, wh_hull_pieces *p, bool *is_listed,
                           int32_t *listed) {
  for (int32_t at = *listed - 1; at < *listed; at++)
    for (int32_t t = p->all.triangle[at], c = 0; c < 3; c++) {
      const int32_t mate = p->beyond[t][c], other = mate / 3;
      const double *here = triangles.corner[t][c];
      p->beyond[t][c] = mate < 0 ? NONE : other;
      if (mate < 0) continue;
      const bool is_against = p->is_against[t] != is_same(here, start_of(triangles, mate));
      if (is_listed[other] && p->is_against[other] != is_against)
        return wh_fail(ctx, WHORL_ERR_INPUT,
                       "the surface has no inside, since its two sides meet at (%g, %g, %g)", here[0],
                       here[1], here[2]);
      if (is_listed[other]) continue;
      is_listed[other] = true;
      p->is_against[other] = is_against;
      p->all.triangle[(*listed)++] = other;
    }
  return WHORL_OK;
}

whorl_status wh_find_hull_pieces(wh_pool *pool, wh_triangles triangles, wh_hull_pieces *p) {
  const int32_t count = triangles.count;
  *p = (wh_hull_pieces){
      .all.first = wh_pool_host(pool, count + 1, sizeof *p->all.first, "pieces of a surface"),
      .all.triangle = wh_pool_host(pool, count, sizeof *p->all.triangle, "pieces of a surface"),
      .beyond = wh_pool_host(pool, count, sizeof *p->beyond, "edges of triangles"),
      .is_against = wh_pool_host(pool, count, sizeof(bool), "pieces of a surface")};
  bool *is_listed = wh_pool_host(pool, count, sizeof *is_listed, "pieces of a surface");
  WH_CHECK(pool->status);
  WH_CHECK(pair_sides(pool, triangles, (int32_t *)p->beyond));
  for (int32_t t = 0, listed = 0; t < count; t++) {
    if (is_listed[t] || is_collapsed(triangles, t)) continue;
    is_listed[t] = true;
    p->all.triangle[listed++] = t;
    WH_CHECK(spread(pool->ctx, triangles, p, is_listed, &listed));
    p->all.first[++p->all.count] = listed;
  }
  return WHORL_OK;
}
