#include "mesh/match.h"

uint64_t wh_hash_key(int width, const int64_t *key) {
  uint64_t hash = 0;
  for (int w = 0; w < width; w++)
    for (int round = 0; round < 2; round++) {
      hash = (hash + (uint64_t)key[w] + 1) * UINT64_C(0x9e3779b97f4a7c15);
      hash ^= hash >> 32;
    }
  return hash;
}

static int compare_rows(int width, const int64_t *a, const int64_t *b) {
  for (int w = 0; w < width; w++)
    if (a[w] != b[w]) return a[w] < b[w] ? -1 : 1;
  return 0;
}

static whorl_status find_groups(wh_pool *pool, size_t items, int width, const int64_t *keys, wh_groups *out) {
  if (items > INT32_MAX)
    return wh_fail(pool->ctx, WHORL_ERR_UNSUPPORTED, "the mesh is too large for %d ranks", pool->ctx->ranks);
  size_t slots = 1;
  while (slots <= items + items / 4) slots *= 2;
  *out = (wh_groups){.items = items, .group = wh_pool_host(pool, items, sizeof(int32_t), "mesh key groups")};
  uint32_t *table = wh_pool_host(pool, slots, sizeof *table, "mesh key table"); /* an item plus 1, or 0 */
  WH_CHECK(pool->status);
  for (size_t i = 0; i < items; i++) {
    const int64_t *key = &keys[i * width];
    size_t slot = wh_hash_key(width, key) & (slots - 1);
    while (table[slot] && compare_rows(width, key, &keys[(table[slot] - (size_t)1) * width]) != 0)
      slot = (slot + 1) & (slots - 1);
    out->group[i] = table[slot] ? out->group[table[slot] - 1] : out->count++;
    table[slot] = (uint32_t)i + 1;
  }
  wh_pool_drop(pool, table);
  return WHORL_OK;
}

/* Combines the rows of each group's items into one. */
static void gather(const wh_groups *groups, wh_match_operation operation, int width, const int64_t *values,
                   int64_t *combined) {
  int32_t seen = 0;
  for (size_t i = 0; i < groups->items; i++) {
    const int64_t *from = &values[i * width];
    int64_t *to = &combined[(size_t)groups->group[i] * width];
    const bool first = groups->group[i] == seen;
    seen += first;
    if (!first && operation == WH_MATCH_SUM)
      for (int w = 0; w < width; w++) to[w] += from[w];
    else if (first || compare_rows(width, from, to) < 0)
      for (int w = 0; w < width; w++) to[w] = from[w];
  }
}

static void scatter(const wh_groups *groups, int width, const int64_t *combined, int64_t *values) {
  for (size_t i = 0; i < groups->items; i++)
    for (int w = 0; w < width; w++) values[i * width + w] = combined[(size_t)groups->group[i] * width + w];
}

static int64_t *new_rows(wh_match *match, int32_t count, int width) {
  return wh_pool_host(&match->pool, count, width * sizeof(int64_t), "mesh keys and values");
}

whorl_status wh_match_create(whorl_context *ctx, size_t items, int width, const int64_t *keys,
                             wh_match *match) {
  *match = (wh_match){.pool = {.ctx = ctx}};
  wh_pool *pool = &match->pool;
  WH_CHECK(wh_agree(ctx, find_groups(pool, items, width, keys, &match->local)));
  const int32_t count = match->local.count;
  int64_t *distinct = new_rows(match, count, width);
  int *home = wh_pool_host(pool, count, sizeof *home, "mesh key homes");
  WH_CHECK(wh_agree(ctx, pool->status));
  gather(&match->local, WH_MATCH_LEAST, width, keys, distinct);
  for (int32_t g = 0; g < count; g++)
    home[g] = (int)((wh_hash_key(width, &distinct[(size_t)g * width]) >> 32) % (uint64_t)ctx->ranks);
  WH_CHECK(wh_route_plan(ctx, count, home, &match->route));
  wh_pool_drop(pool, home);
  int64_t *arrived = new_rows(match, match->route.received, width);
  WH_CHECK(wh_agree(ctx, pool->status));
  WH_CHECK(wh_route_send(&match->route, distinct, width * sizeof *distinct, arrived));
  wh_pool_drop(pool, distinct);
  WH_CHECK(wh_agree(ctx, find_groups(pool, match->route.received, width, arrived, &match->home)));
  wh_pool_drop(pool, arrived);
  return WHORL_OK;
}

/* `rows` has one row for each local group. */
static whorl_status reduce_groups(wh_match *match, wh_match_operation operation, int width, int64_t *rows) {
  int64_t *arrived = new_rows(match, match->route.received, width);
  int64_t *combined = new_rows(match, match->home.count, width);
  WH_CHECK(wh_agree(match->pool.ctx, match->pool.status));
  WH_CHECK(wh_route_send(&match->route, rows, width * sizeof *rows, arrived));
  gather(&match->home, operation, width, arrived, combined);
  scatter(&match->home, width, combined, arrived);
  wh_pool_drop(&match->pool, combined);
  WH_CHECK(wh_route_reply(&match->route, arrived, width * sizeof *rows, rows));
  wh_pool_drop(&match->pool, arrived);
  return WHORL_OK;
}

whorl_status wh_match_reduce(wh_match *match, wh_match_operation operation, int width, int64_t *values) {
  int64_t *rows = new_rows(match, match->local.count, width);
  WH_CHECK(wh_agree(match->pool.ctx, match->pool.status));
  gather(&match->local, operation, width, values, rows);
  WH_CHECK(reduce_groups(match, operation, width, rows));
  scatter(&match->local, width, rows, values);
  wh_pool_drop(&match->pool, rows);
  return WHORL_OK;
}

whorl_status wh_match_number(wh_match *match, int64_t *numbers, int64_t *total) {
  whorl_context *ctx = match->pool.ctx;
  const int32_t count = match->local.count;
  int64_t *rows = new_rows(match, count, 1), owned = 0, next = 0;
  WH_CHECK(wh_agree(ctx, match->pool.status));
  for (int32_t g = 0; g < count; g++) rows[g] = ctx->rank;
  WH_CHECK(reduce_groups(match, WH_MATCH_LEAST, 1, rows)); /* the lowest rank with a key numbers it */
  for (int32_t g = 0; g < count; g++) owned += rows[g] == ctx->rank;
  MPI_Scan(&owned, &next, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
  MPI_Allreduce(&owned, total, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
  next -= owned;
  for (int32_t g = 0; g < count; g++) rows[g] = rows[g] == ctx->rank ? next++ : INT64_MAX;
  WH_CHECK(reduce_groups(match, WH_MATCH_LEAST, 1, rows));
  scatter(&match->local, 1, rows, numbers);
  wh_pool_drop(&match->pool, rows);
  return WHORL_OK;
}

void wh_match_free(wh_match *match) {
  wh_route_free(&match->route);
  wh_pool_free(&match->pool);
}

whorl_status wh_match_once(whorl_context *ctx, size_t items, const int64_t *keys,
                           wh_match_operation operation, int width, int64_t *values) {
  wh_match match;
  whorl_status st = wh_match_create(ctx, items, 1, keys, &match);
  if (st == WHORL_OK) st = wh_match_reduce(&match, operation, width, values);
  wh_match_free(&match);
  return st;
}
