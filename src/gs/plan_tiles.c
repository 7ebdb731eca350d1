/* Makes the tiles of gs/kernels/kernels.h. */
#include "gs/builder.h"

#include <string.h>

enum { NONE = -1 };

typedef struct {
  int32_t count;
  wh_gs_widths *widths; /* [tile] */
  size_t *place;        /* [node]: WH_GS_TILE times its tile, plus the slot of its next member */
  int32_t *point;       /* [tile][WH_GS_TILE] */
  /* For a GPU: */
  int32_t page_count, patterns;
  int32_t *filled; /* [tile] */
  uint32_t *words; /* of each entry of `point`; later the distinct patterns */
  wh_gs_tile *tile;
} draft;

/* 0 for a node in no tile. */
static int slots_of(const wh_gs_builder *b, int32_t node) {
  const int32_t points = b->sharing.nodes.points[node];
  return !wh_gs_is_tiled(b, node) ? 0 : points <= 2 ? 2 : points <= 4 ? 4 : WH_GS_WIDEST;
}

/* Nodes are numbered by their first points, so a run of them lies close together. */
static void deal_slots(const wh_gs_builder *b, draft *d) {
  for (int32_t first = 0, end = 0; first < b->sharing.nodes.count; first = end) {
    int used = 0;
    int16_t groups[WH_GS_WIDEST + 1] = {0};
    for (; end < b->sharing.nodes.count && used + slots_of(b, end) <= WH_GS_TILE; end++) {
      used += slots_of(b, end);
      if (slots_of(b, end)) groups[slots_of(b, end)]++;
    }
    int next[WH_GS_WIDEST + 1] = {[4] = 8 * groups[8], [2] = 8 * groups[8] + 4 * groups[4]};
    for (int32_t node = first; node < end; node++) {
      const int slots = slots_of(b, node);
      d->place[node] = (size_t)d->count * WH_GS_TILE + next[slots];
      next[slots] += slots;
    }
    if (used > 0) d->widths[d->count++] = (wh_gs_widths){groups[8], groups[4], groups[2]};
  }
}

static void finish_for_cpu(const wh_gs_builder *b, draft *d) {
  memset(d->point, NONE, (size_t)d->count * WH_GS_TILE * sizeof *d->point);
  for (int32_t i = 0; i < b->sharing.points; i++) {
    const int32_t node = b->sharing.nodes.of_point[i];
    if (node != NONE && wh_gs_is_tiled(b, node)) d->point[d->place[node]++] = i;
  }
  wh_pool *kept = &b->gs->pool;
  wh_gs_tiles *tiles = &b->gs->tiles;
  tiles->widths = wh_pool_upload(kept, d->widths, d->count, sizeof *d->widths, "gather-scatter tiles");
  tiles->points =
      wh_pool_upload(kept, d->point, d->count, WH_GS_TILE * sizeof *d->point, "gather-scatter tiles");
}

/* Lists each tile's points in ascending order, and starts their words with what they say about slots. */
static void list_members(const wh_gs_builder *b, draft *d) {
  for (int32_t i = 0; i < b->sharing.points; i++) {
    const int32_t node = b->sharing.nodes.of_point[i];
    if (node == NONE || !wh_gs_is_tiled(b, node)) continue;
    const size_t place = d->place[node]++, tile = place / WH_GS_TILE,
                 at = tile * WH_GS_TILE + d->filled[tile]++;
    d->point[at] = i;
    d->words[at] =
        (uint32_t)(place % WH_GS_TILE << WH_GS_SLOT_SHIFT) | (uint32_t)(b->sharing.nodes.points[node] - 1);
  }
}

/* Completes the words. The pages overwrite d->point, and never overtake the reading of it. */
static void cut_into_pages(draft *d) {
  for (size_t t = 0; t < (size_t)d->count; t++) {
    d->tile[t].first_page = d->page_count;
    for (int32_t n = 0, start = 0; n < d->filled[t]; n++) {
      const int32_t point = d->point[t * WH_GS_TILE + n];
      if (n == 0 || point - start >= WH_GS_PAGE) start = d->point[d->page_count++] = point;
      const uint32_t page = (uint32_t)(d->page_count - 1 - d->tile[t].first_page);
      d->words[t * WH_GS_TILE + n] |=
          (uint32_t)(point - start) << WH_GS_OFFSET_SHIFT | page << WH_GS_PAGE_SHIFT;
    }
  }
}

static uint64_t hash_of(const uint32_t *words) {
  uint64_t hash = 0;
  for (int n = 0; n < WH_GS_TILE; n++) hash = (hash ^ words[n]) * 0x9e3779b97f4a7c15 + (hash >> 32);
  return hash;
}

/* `table` is a hash table of patterns plus one, with more entries than there are tiles. */
static void share_patterns(draft *d, int32_t *table, size_t entries) {
  const size_t bytes = WH_GS_TILE * sizeof *d->words;
  for (size_t t = 0; t < (size_t)d->count; t++) {
    const uint32_t *words = d->words + t * WH_GS_TILE;
    size_t at = hash_of(words) % entries;
    while (table[at] && memcmp(words, d->words + (size_t)(table[at] - 1) * WH_GS_TILE, bytes) != 0)
      at = (at + 1) % entries;
    if (!table[at]) {
      memmove(d->words + (size_t)d->patterns * WH_GS_TILE, words, bytes);
      table[at] = ++d->patterns;
    }
    d->tile[t].pattern = table[at] - 1;
  }
}

static void finish_for_gpu(wh_pool *work, const wh_gs_builder *b, draft *d) {
  const size_t entries = 2 * (size_t)d->count + 1;
  d->filled = wh_pool_host(work, d->count, sizeof *d->filled, "tiles");
  d->tile = wh_pool_host(work, d->count, sizeof *d->tile, "tiles");
  d->words = wh_pool_host(work, d->count, WH_GS_TILE * sizeof *d->words, "words of tiles");
  int32_t *table = wh_pool_host(work, entries, sizeof *table, "patterns of tiles");
  if (!table) return;
  list_members(b, d);
  cut_into_pages(d);
  share_patterns(d, table, entries);
  wh_pool *kept = &b->gs->pool;
  wh_gs_tiles *tiles = &b->gs->tiles;
  tiles->tile = wh_pool_upload(kept, d->tile, d->count, sizeof *d->tile, "gather-scatter tiles");
  tiles->pages = wh_pool_upload(kept, d->point, d->page_count, sizeof *d->point, "gather-scatter tiles");
  tiles->words =
      wh_pool_upload(kept, d->words, d->patterns, WH_GS_TILE * sizeof *d->words, "gather-scatter tiles");
}

whorl_status wh_gs_plan_tiles(wh_gs_builder *b) {
  const int32_t nodes = b->sharing.nodes.count, most_tiles = nodes / (WH_GS_TILE / WH_GS_WIDEST) + 1;
  wh_pool work = {.ctx = b->scratch.ctx};
  draft d = {0};
  d.widths = wh_pool_host(&work, most_tiles, sizeof *d.widths, "tiles");
  d.place = wh_pool_host(&work, nodes, sizeof *d.place, "slots of nodes");
  whorl_status st;
  WH_TRY(work.status);
  deal_slots(b, &d);
  b->gs->tiles.count = d.count;
  d.point = wh_pool_host(&work, d.count, WH_GS_TILE * sizeof *d.point, "points of tiles");
  WH_TRY(work.status);
  if (work.ctx->backend == WHORL_BACKEND_CUDA)
    finish_for_gpu(&work, b, &d);
  else
    finish_for_cpu(b, &d);
  WH_TRY(work.status);
  st = b->gs->pool.status;
done:
  wh_pool_free(&work);
  return st;
}
