/* The ranks form a ring, in which each shares SIDE points with either neighbour. */
#include "device/pool.h"
#include "gs/collective.h"
#include "gs/network.h"

enum { SIDE = 4096, POINTS = 2 * SIDE, CHECKED_ROUNDS = 3, TIMED_ROUNDS = 20 };

typedef struct {
  whorl_context *ctx;
  whorl_gs *gs;
  double *host, *device; /* the points, and then a value to reduce */
} ring;

static double known_value(int rank, int point, int round) { return (rank + 1.0) * (round + 1) + point; }

static void exchange_and_reduce(const ring *r) {
  const whorl_gs_data data = {.size = sizeof data, .values = r->device};
  wh_stream_note(r->ctx->stream, whorl_gs_apply(r->gs, r->ctx->stream, &data));
  wh_allreduce(r->ctx->stream, r->device + POINTS, 1, WHORL_OP_ADD);
}

static double known_answer(const whorl_context *ctx, int point, int round) {
  double sum = 0;
  if (point == POINTS) {
    for (int rank = 0; rank < ctx->ranks; rank++) sum += known_value(rank, point, round);
    return sum;
  }
  const int neighbour = (ctx->rank + (point < SIDE ? ctx->ranks - 1 : 1)) % ctx->ranks;
  return known_value(ctx->rank, point, round) + known_value(neighbour, (point + SIDE) % POINTS, round);
}

static whorl_status check_round(const ring *r, int round) {
  whorl_context *ctx = r->ctx;
  for (int i = 0; i <= POINTS; i++) r->host[i] = known_value(ctx->rank, i, round);
  whorl_copy_async(ctx->stream, r->device, r->host, (POINTS + 1) * sizeof *r->host);
  exchange_and_reduce(r);
  WH_CHECK(whorl_copy(ctx, r->host, r->device, (POINTS + 1) * sizeof *r->host));
  for (int i = 0; i <= POINTS; i++)
    if (r->host[i] != known_answer(ctx, i, round))
      return wh_fail(ctx, WHORL_ERR_COMMUNICATION,
                     "the transport %s fails its check: %s gave rank %d the value %g, not %g",
                     whorl_transport_name(whorl_context_transport(ctx)), i < POINTS ? "an exchange" : "a sum",
                     ctx->rank, r->host[i], known_answer(ctx, i, round));
  return WHORL_OK;
}

static whorl_status time_rounds(const ring *r, double *seconds) {
  const double start = MPI_Wtime();
  for (int round = 0; round < TIMED_ROUNDS; round++) exchange_and_reduce(r);
  const whorl_status status = whorl_stream_synchronize(r->ctx->stream);
  *seconds = (MPI_Wtime() - start) / TIMED_ROUNDS;
  MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, r->ctx->comm);
  return status;
}

whorl_status wh_network_check(whorl_context *ctx, double *seconds) {
  wh_pool pool = {.ctx = ctx};
  int64_t *ids = wh_pool_host(&pool, POINTS, sizeof *ids, "ids of a check");
  ring r = {.ctx = ctx,
            .host = wh_pool_pinned(&pool, POINTS + 1, sizeof(double), "values of a check"),
            .device = wh_pool_device(&pool, POINTS + 1, sizeof(double), "values of a check")};
  whorl_status st;
  WH_TRY(wh_agree(ctx, pool.status));
  for (int i = 0; i < POINTS; i++)
    ids[i] = 1 + ((int64_t)ctx->rank * SIDE + i) % ((int64_t)ctx->ranks * SIDE);
  WH_TRY(whorl_gs_create(ctx, POINTS, ids, NULL, &r.gs));
  for (int round = 0; round < CHECKED_ROUNDS; round++) WH_TRY(wh_agree(ctx, check_round(&r, round)));
  if (seconds) st = wh_agree(ctx, time_rounds(&r, seconds));
done:
  whorl_gs_destroy(r.gs);
  wh_pool_free(&pool);
  return st;
}
