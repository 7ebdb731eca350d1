#include "particles/roll.h"

#include <stdlib.h>

typedef struct wh_roll_entry {
  int64_t id;
  int32_t place; /* among those that arrive */
} entry;

static int by_id(const void *a, const void *b) {
  return (((const entry *)a)->id > ((const entry *)b)->id) -
         (((const entry *)a)->id < ((const entry *)b)->id);
}

/* Leaves those of the rows that are not gone at the start of `own`. */
static whorl_status fetch(wh_roll *roll, const double *values, int32_t *kept) {
  const int32_t rows = roll->store->count;
  *kept = 0;
  if (rows > 0) WH_CHECK(whorl_copy(roll->pool.ctx, roll->own, values, rows * sizeof *values));
  for (int32_t n = 0; n < rows; n++)
    if (roll->berth[n].state != WH_GONE) roll->own[(*kept)++] = roll->own[n];
  return WHORL_OK;
}

whorl_status wh_roll_create(const wh_particle_store *store, bool on_first_rank, wh_roll *roll) {
  whorl_context *ctx = store->pool->ctx;
  *roll = (wh_roll){.pool = {.ctx = ctx}, .store = store};
  roll->berth = wh_pool_host(&roll->pool, store->count, sizeof *roll->berth, "particles to write");
  roll->own = wh_pool_host(&roll->pool, store->count, sizeof *roll->own, "particles to write");
  int *to = wh_pool_host(&roll->pool, store->count, sizeof *to, "ranks of particles");
  int32_t kept = 0;
  whorl_status st = roll->pool.status;
  if (st == WHORL_OK && store->count > 0)
    st = whorl_copy(ctx, roll->berth, store->columns.of[WH_BERTH], store->count * sizeof *roll->berth);
  WH_CHECK(wh_agree(ctx, st == WHORL_OK ? fetch(roll, store->columns.of[WH_ID], &kept) : st));
  double bound[2] = {-INFINITY, -INFINITY};
  for (int32_t n = 0; n < kept; n++)
    bound[0] = fmax(bound[0], -roll->own[n]), bound[1] = fmax(bound[1], roll->own[n]);
  MPI_Allreduce(MPI_IN_PLACE, bound, 2, MPI_DOUBLE, MPI_MAX, ctx->comm);
  for (int32_t n = 0; n < kept && !on_first_rank; n++)
    to[n] =
        wh_slice_owner((int64_t)(bound[0] + bound[1]) + 1, ctx->ranks, (int64_t)(bound[0] + roll->own[n]));
  WH_CHECK(wh_route_plan(ctx, kept, to, &roll->route));
  const int64_t count = roll->count = roll->route.received;
  MPI_Allreduce(&count, &roll->total, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
  MPI_Scan(&count, &roll->first, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
  roll->first -= count;
  roll->arrived = wh_pool_host(&roll->pool, count, sizeof *roll->arrived, "particles to write");
  roll->entry = wh_pool_host(&roll->pool, count, sizeof *roll->entry, "particles to write");
  WH_CHECK(wh_agree(ctx, roll->pool.status));
  WH_CHECK(wh_route_send(&roll->route, roll->own, sizeof *roll->own, roll->arrived));
  for (int32_t n = 0; n < count; n++) roll->entry[n] = (entry){(int64_t)roll->arrived[n], n};
  if (count > 0) qsort(roll->entry, count, sizeof *roll->entry, by_id);
  return WHORL_OK;
}

void wh_roll_free(wh_roll *roll) {
  wh_route_free(&roll->route);
  wh_pool_free(&roll->pool);
}

whorl_status wh_roll_column(wh_roll *roll, const double *values, size_t stride, double *run) {
  WH_CHECK(wh_agree(roll->pool.ctx, fetch(roll, values, &(int32_t){0})));
  WH_CHECK(wh_route_send(&roll->route, roll->own, sizeof *roll->own, roll->arrived));
  for (int32_t n = 0; n < roll->count; n++) run[n * stride] = roll->arrived[roll->entry[n].place];
  return WHORL_OK;
}
