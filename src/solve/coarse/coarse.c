/* Every rank solves the whole problem on its device while it is small.
 * Beyond that the ranks share it, on the host. */
#include "solve/coarse/coarse.h"

#include "gs/collective.h"
#include "solve/coarse/cycle.h"
#include "solve/coarse/hypre.h"
#include "solve/coarse/upload.h"

/* In vertices. A GPU cycles a large matrix in the time that messages and copies to the host would take. */
enum { REPLICATED_ON_GPUS = 400000, REPLICATED_ON_CPUS = 20000 };

struct wh_coarse {
  wh_pool pool;
  wh_nodes nodes;

  wh_cycle *cycle;
  wh_allgather *gather; /* only with several ranks, as are the next three */
  float *whole_b, *whole_x;
  wh_sparse_product pick; /* this rank's nodes from whole_x */

  wh_boomer *boomer; /* in place of all those */
  float *host_b, *host_x;
  whorl_gs *halo;
};

static bool replicates(const wh_coarse_problem *problem) {
  const whorl_context *ctx = problem->mesh->ctx;
  const int64_t vertices = problem->numbering->global_count;
  if (problem->replicate_limit) return vertices <= problem->replicate_limit;
  return ctx->ranks == 1 ||
         vertices <= (ctx->backend == WHORL_BACKEND_CUDA ? REPLICATED_ON_GPUS : REPLICATED_ON_CPUS);
}

static whorl_status make_pick(wh_coarse *c, const wh_coarse_matrix *matrix, wh_pool *scratch) {
  wh_sparse pick = wh_sparse_allocate(scratch, c->nodes.count, (int32_t)matrix->rows.total, c->nodes.count);
  WH_CHECK(scratch->status);
  for (int32_t i = 0; i < pick.rows; i++) {
    pick.start[i + 1] = i + 1;
    pick.column[i] = (int32_t)matrix->rows.of_node[i];
    pick.value[i] = 1;
  }
  c->whole_b = wh_pool_device(&c->pool, pick.columns, sizeof *c->whole_b, "whole coarse right-hand side");
  c->whole_x = wh_pool_device(&c->pool, pick.columns, sizeof *c->whole_x, "whole coarse solution");
  c->pick = wh_upload_sparse(&c->pool, &pick);
  c->pick.u = c->whole_x;
  return c->pool.status;
}

static whorl_status set_up_replicated(wh_coarse *c, const wh_coarse_matrix *matrix, size_t dense_bytes,
                                      wh_pool *scratch) {
  whorl_context *ctx = c->pool.ctx;
  wh_sparse whole;
  WH_CHECK(wh_coarse_replicate(matrix, scratch, &whole));
  WH_CHECK(wh_agree(ctx, wh_cycle_create(&whole, dense_bytes, &c->pool, &c->cycle)));
  if (ctx->ranks == 1) return WHORL_OK;
  WH_CHECK(wh_agree(ctx, make_pick(c, matrix, scratch)));
  return wh_allgather_create(ctx, c->nodes.owned * sizeof(float), &c->gather);
}

static whorl_status set_up_distributed(wh_coarse *c, const wh_coarse_problem *problem,
                                       const wh_coarse_matrix *matrix) {
  whorl_context *ctx = c->pool.ctx;
  const wh_nodes *n = &c->nodes;
  c->host_b = wh_pool_pinned(&c->pool, n->owned, sizeof *c->host_b, "coarse right-hand side");
  c->host_x = wh_pool_pinned(&c->pool, n->count, sizeof *c->host_x, "coarse solution");
  WH_CHECK(wh_agree(ctx, c->pool.status));
  WH_CHECK(wh_boomer_create(ctx, matrix, problem->fixed, &c->boomer));
  const whorl_gs_options options = {.size = sizeof options, .max_fields = 1};
  return whorl_gs_create(ctx, n->count - n->halo_start,
                         problem->numbering->id + (n->halo_start - n->list_start), &options, &c->halo);
}

whorl_status wh_coarse_create(const wh_coarse_problem *problem, wh_coarse **out) {
  whorl_context *ctx = problem->mesh->ctx;
  wh_pool pool = {.ctx = ctx}, scratch = {.ctx = ctx};
  wh_coarse *coarse = wh_pool_host(&pool, 1, sizeof *coarse, "coarse solver");
  if (coarse) *coarse = (wh_coarse){.pool = pool, .nodes = problem->numbering->nodes};
  wh_coarse_matrix matrix;
  whorl_status st = wh_agree(ctx, pool.status);
  if (st == WHORL_OK) st = wh_coarse_assemble(problem, &scratch, &matrix);
  if (st == WHORL_OK && coarse)
    st = replicates(problem) ? set_up_replicated(coarse, &matrix, problem->dense_bytes, &scratch)
                             : set_up_distributed(coarse, problem, &matrix);
  wh_pool_free(&scratch);
  if (st != WHORL_OK) wh_coarse_destroy(coarse);
  *out = st == WHORL_OK ? coarse : NULL;
  return st;
}

void wh_coarse_destroy(wh_coarse *coarse) {
  if (!coarse) return;
  wh_allgather_destroy(coarse->gather);
  wh_boomer_destroy(coarse->boomer);
  whorl_gs_destroy(coarse->halo);
  wh_pool_free(&coarse->pool);
}

/* host_x stays zero at the nodes of other ranks, so a sum over the halo fills them. */
static void solve_distributed(wh_coarse *c, const float *b, float *x) {
  whorl_context *ctx = c->pool.ctx;
  wh_stream_note(ctx->stream, whorl_copy(ctx, c->host_b, b, c->nodes.owned * sizeof *b));
  wh_boomer_solve(c->boomer, c->host_b, c->host_x);
  wh_stream_note(ctx->stream, whorl_copy_async(ctx->stream, x, c->host_x, c->nodes.count * sizeof *x));
  const whorl_gs_data data = {.size = sizeof data, .values = x + c->nodes.halo_start, .type = WHORL_FLOAT32};
  wh_stream_note(ctx->stream, whorl_gs_apply(c->halo, ctx->stream, &data));
}

static void solve_gathered(wh_coarse *c, const float *b, float *x) {
  whorl_context *ctx = c->pool.ctx;
  wh_allgather_run(c->gather, ctx->stream, b, c->whole_b);
  wh_cycle_solve(c->cycle, c->whole_b, c->whole_x);
  c->pick.y = x;
  WH_BACKEND(ctx, wh_matvec)->sparse(ctx->stream, c->pick);
}

void wh_coarse_solve(wh_coarse *coarse, const float *b, float *x) {
  if (coarse->boomer)
    solve_distributed(coarse, b, x);
  else if (coarse->pool.ctx->ranks > 1)
    solve_gathered(coarse, b, x);
  else
    wh_cycle_solve(coarse->cycle, b, x);
}

bool wh_coarse_can_record(const wh_coarse *coarse) {
  const whorl_context *ctx = coarse->pool.ctx;
  return !coarse->boomer && (ctx->ranks == 1 || wh_network_can_record(ctx));
}
