#include "mesh/sharing.h"

whorl_status wh_combine_once(whorl_context *ctx, int32_t n, const int64_t *ids, int fields, whorl_op op,
                             double *values) {
  const size_t count = (size_t)fields * n;
  wh_pool pool = {.ctx = ctx};
  whorl_gs *gs = NULL;
  whorl_status st;
  const whorl_gs_data data = {.size = sizeof data,
                              .values = wh_pool_upload(&pool, values, count, sizeof *values, "shared values"),
                              .fields = fields,
                              .op = op};
  WH_TRY(wh_agree(ctx, pool.status));
  WH_TRY(whorl_gs_create(ctx, n, ids, NULL, &gs));
  WH_TRY(wh_agree(ctx, whorl_gs_apply(gs, ctx->stream, &data)));
  WH_TRY(wh_agree(ctx, whorl_copy(ctx, values, data.values, count * sizeof *values)));
done:
  whorl_gs_destroy(gs);
  wh_pool_free(&pool);
  return st;
}
