#include "mesh/slices.h"

#include <string.h>

static whorl_status plan(const wh_mesh *mesh, int64_t total, bool by_file_id, wh_slices *slices) {
  whorl_context *ctx = mesh->ctx;
  *slices = (wh_slices){.pool = {.ctx = ctx}, .first = wh_slice_start(total, ctx->ranks, ctx->rank)};
  slices->id = wh_pool_host(&slices->pool, wh_slice_length(total, ctx->ranks, ctx->rank), sizeof *slices->id,
                            "ids of a run of elements");
  int64_t *id = wh_pool_host(&slices->pool, mesh->count, sizeof *id, "ids of elements");
  int *to = wh_pool_host(&slices->pool, mesh->count, sizeof *to, "readers of elements");
  WH_CHECK(wh_agree(ctx, slices->pool.status));
  for (int32_t e = 0; e < mesh->count; e++) {
    id[e] = by_file_id ? mesh->element[e].file_id : mesh->element[e].id;
    to[e] = wh_slice_owner(total, ctx->ranks, id[e]);
  }
  WH_CHECK(wh_route_plan(ctx, mesh->count, to, &slices->route));
  slices->count = slices->route.received;
  return wh_route_send(&slices->route, id, sizeof *id, slices->id);
}

whorl_status wh_slices_plan(const wh_mesh *mesh, wh_slices *slices) {
  return plan(mesh, mesh->entities[3], false, slices);
}

whorl_status wh_slices_plan_by_file_id(const wh_mesh *mesh, int64_t total, wh_slices *slices) {
  return plan(mesh, total, true, slices);
}

void wh_slices_free(wh_slices *slices) {
  wh_route_free(&slices->route);
  wh_pool_free(&slices->pool);
}

whorl_status wh_slices_gather(const wh_slices *slices, size_t width, const double *mine, double *run) {
  wh_pool pool = {.ctx = slices->pool.ctx};
  double *rows = wh_pool_host(&pool, slices->count, width * sizeof *rows, "elements to write");
  whorl_status st = wh_agree(pool.ctx, pool.status);
  if (st == WHORL_OK) st = wh_route_send(&slices->route, mine, width * sizeof *rows, rows);
  for (int32_t i = 0; st == WHORL_OK && i < slices->count; i++)
    memcpy(run + (slices->id[i] - slices->first) * width, rows + i * width, width * sizeof *rows);
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_slices_scatter(const wh_slices *slices, size_t width, const double *run, double *mine) {
  wh_pool pool = {.ctx = slices->pool.ctx};
  double *rows = wh_pool_host(&pool, slices->count, width * sizeof *rows, "elements read");
  whorl_status st = wh_agree(pool.ctx, pool.status);
  for (int32_t i = 0; st == WHORL_OK && i < slices->count; i++)
    memcpy(rows + i * width, run + (slices->id[i] - slices->first) * width, width * sizeof *rows);
  if (st == WHORL_OK) st = wh_route_reply(&slices->route, rows, width * sizeof *rows, mine);
  wh_pool_free(&pool);
  return st;
}
