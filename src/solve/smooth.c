#include "solve/smooth.h"

#include "sem/assemble.h"
#include "sem/vector.h"
#include "solve/method.h"

enum { MOST_ITERATIONS = 20000 };

/* Each round in FP32 gains five digits. */
static whorl_status iterate(wh_pool *pool, const wh_method *method, double radius, double *values) {
  const wh_operator *op = method->request.op;
  const wh_space *space = op->space;
  wh_real *rhs = wh_pool_upload_as(pool, space->type, values, space->count, "filter");
  wh_real *smooth = wh_new_vector(space, pool, space->type, 1, "filter");
  double *on_device = wh_pool_upload(pool, ((double[3]){radius * radius, 1}), 3, sizeof(double), "filter");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {rhs}, .weight = space->mass, .y = rhs});
  wh_cg_set_operator(method->cg, radius * radius, 1);
  const wh_cg_task task = {.residual = {.rhs = rhs, .split = space->split, .sign = -1},
                           .solution = smooth,
                           .magnitude = 1,
                           .reduction = 1e-5,
                           .max_iterations = MOST_ITERATIONS};
  for (int round = 0; round < (wh_is_single(space) ? 2 : 3); round++) {
    wh_cg_result result;
    wh_operator_apply(op, (wh_application){space->type, on_device, smooth, on_device + 2});
    WH_CHECK(wh_agree(pool->ctx, wh_cg_solve(method->cg, &task, &result)));
    if (result.outcome == WH_CG_FAILED)
      return wh_fail(pool->ctx, WHORL_ERR_INPUT, "the filter does not converge in %d iterations",
                     MOST_ITERATIONS);
  }
  return wh_agree(pool->ctx, wh_download(space, smooth, space->count, values));
}

whorl_status wh_smooth(const wh_space *space, double radius, double *values) {
  wh_pool pool = {.ctx = space->pool.ctx};
  wh_operator op = {.space = space, .fields = 1};
  wh_method *method = NULL;
  whorl_status st;
  WH_TRY(wh_operator_complete(&op, &pool));
  WH_TRY(wh_method_create(&(wh_method_request){.kind = WH_BY_JACOBI, .op = &op}, &method));
  st = iterate(&pool, method, radius, values);
done:
  wh_method_destroy(method);
  wh_pool_free(&pool);
  return st;
}
