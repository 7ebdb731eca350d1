#include "particles/store.h"

#include "particles/sort.sweeps.h"
#include <string.h>

enum { MOST_ROWS = INT32_MAX / 16 * 15 };

void wh_store_create(const wh_space *space, wh_pool *pool, int columns, int32_t ends,
                     wh_particle_store *store) {
  const int32_t elements = space->mesh->count;
  *store = (wh_particle_store){space, pool, {.count = columns}, .counters = WH_FIRST_ZONE + ends};
  store->counter = wh_pool_device(pool, store->counters, sizeof(int32_t), "counts of particles");
  store->host_counter = wh_pool_pinned(pool, store->counters, sizeof(int32_t), "counts of particles");
  store->bins =
      (wh_row_bins){elements, wh_pool_device(pool, elements + 1, sizeof(int32_t), "bins of particles"),
                    wh_pool_device(pool, elements + 1, sizeof(int32_t), "bins of particles"), NULL,
                    wh_pool_device(pool, 1, sizeof(int32_t), "counts of particles")};
}

/* Column by column, so that little is there twice. */
whorl_status wh_store_reserve(wh_particle_store *store, int64_t room) {
  wh_pool *pool = store->pool;
  if (room <= store->room) return pool->status;
  if (room > MOST_ROWS)
    return wh_fail(pool->ctx, WHORL_ERR_UNSUPPORTED, "a rank can hold %d particles at most: use more ranks",
                   MOST_ROWS);
  for (double **column = store->columns.of; column < store->columns.of + store->columns.count; column++) {
    double *longer = wh_pool_device(pool, room, sizeof *longer, "particles");
    WH_CHECK(pool->status);
    if (store->count > 0) WH_CHECK(whorl_copy(pool->ctx, longer, *column, store->count * sizeof *longer));
    wh_pool_drop(pool, *column);
    *column = longer;
  }
  wh_pool_drop(pool, store->bins.order);
  store->bins.order = wh_pool_device(pool, room, sizeof(int32_t), "order of particles");
  store->room = (int32_t)room;
  return pool->status;
}

static void clear(const wh_particle_store *store, void *memory, size_t bytes) {
  wh_stream_note(store->space->stream, whorl_memset_async(store->space->stream, memory, 0, bytes));
}

whorl_status wh_store_append(wh_particle_store *store, int32_t count, int width, const double *rows) {
  if (count == 0) return WHORL_OK;
  const int64_t need = (int64_t)store->count + count;
  if (need > store->room) WH_CHECK(wh_store_reserve(store, need + need / 16 + 64));
  wh_pool work = {.ctx = store->pool->ctx};
  double *column = wh_pool_host(&work, count, sizeof *column, "new particles");
  whorl_status st = work.status;
  for (int c = 0; c < width && st == WHORL_OK; c++) {
    for (size_t n = 0; n < (size_t)count; n++) memcpy(column + n, rows + n * width + c, sizeof *column);
    st = whorl_copy(work.ctx, store->columns.of[c] + store->count, column, count * sizeof *column);
  }
  for (int c = width; c < store->columns.count; c++)
    clear(store, store->columns.of[c] + store->count, count * sizeof *column);
  store->count += count;
  store->unsorted += count;
  wh_pool_free(&work);
  return st;
}

whorl_status wh_store_read_counters(wh_particle_store *store) {
  whorl_stream *stream = store->space->stream;
  const size_t bytes = store->counters * sizeof *store->counter;
  wh_stream_note(stream, whorl_copy_async(stream, store->host_counter, store->counter, bytes));
  clear(store, store->counter, bytes);
  return whorl_stream_synchronize(stream);
}

static void list_rows(const wh_particle_store *store, int variant, int32_t first, int states) {
  wh_row_bin_args args = {wh_sweep_over(store->space, store->count),
                          (const wh_berth *)store->columns.of[WH_BERTH], states, store->bins};
  args.on.first = first;
  args.on.variant = variant;
  WH_SWEEP(store->space, WHORL_FLOAT64, particle_bin, args);
}

void wh_store_bin(const wh_particle_store *store, int32_t first, int states) {
  const wh_row_bin_args allot = {wh_sweep_over(store->space, store->bins.elements + 1), .bins = store->bins};
  clear(store, store->bins.end, allot.on.nodes.count * sizeof(int32_t));
  clear(store, store->bins.total, sizeof(int32_t));
  list_rows(store, WH_COUNTS, first, states);
  WH_SWEEP(store->space, WHORL_FLOAT64, particle_allot, allot);
  list_rows(store, WH_DEALS, first, states);
}

static whorl_status read_total(const wh_particle_store *store, int32_t *total) {
  return whorl_copy(store->pool->ctx, total, store->bins.total, sizeof *total);
}

whorl_status wh_store_pick(const wh_particle_store *store, int32_t first, int states, int32_t *count) {
  clear(store, store->bins.total, sizeof(int32_t));
  list_rows(store, WH_PICKS, first, states);
  return read_total(store, count);
}

whorl_status wh_store_take(wh_particle_store *store, int32_t count, double *rows) {
  const size_t bytes = store->columns.count * sizeof *rows;
  if (count == 0) return WHORL_OK;
  if (count > store->outbox_room) {
    wh_pool_drop(store->pool, store->outbox);
    store->outbox_room = count + count / 16 + 64;
    store->outbox = wh_pool_device(store->pool, store->outbox_room, bytes, "particles for other ranks");
  }
  WH_CHECK(store->pool->status);
  const wh_gather_rows_args args = {wh_sweep_over(store->space, count), store->columns, store->bins.order,
                                    store->outbox, true};
  WH_SWEEP(store->space, WHORL_FLOAT64, particle_gather, args);
  return whorl_copy(store->pool->ctx, rows, store->outbox, count * bytes);
}

whorl_status wh_store_sort(wh_particle_store *store) {
  double **of = store->columns.of;
  int32_t count;
  wh_store_bin(store, 0, WH_FLYING | WH_STUCK);
  WH_CHECK(read_total(store, &count));
  for (int c = 0; c < store->columns.count; c++) {
    if (c >= WH_EARLIEST && c < WH_EARLIEST + 3) continue;
    const wh_gather_rows_args args = {
        wh_sweep_over(store->space, count), {1, {of[c]}}, store->bins.order, of[WH_EARLIEST], false};
    WH_SWEEP(store->space, WHORL_FLOAT64, particle_gather, args);
    of[WH_EARLIEST] = of[c];
    of[c] = args.to;
  }
  store->count = count;
  store->unsorted = 0;
  return WHORL_OK;
}
