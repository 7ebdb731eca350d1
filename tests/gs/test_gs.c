#include "trial.h"

#include "gs/kernels/kernels.h"

#include <stdlib.h>

static uint64_t pick(uint64_t key, uint64_t choices) {
  return (uint64_t)((test_random(key) + 1) / 2 * (double)choices);
}

static double ones(uint64_t point, int field) { return (void)point, (void)field, 1; }
static double mixed(uint64_t point, int field) { return 2 * test_random(point * 8 + field); }
static double positive(uint64_t point, int field) { return 3 + mixed(point, field); }
static double negative(uint64_t point, int field) { return -positive(point, field); }
static double factors(uint64_t point, int field) {
  return (const double[]){-1, 0.5, 2}[pick(point + field, 3)];
}
static double zeros(uint64_t point, int field) { return copysign(0, mixed(point, field)); }

static double special(uint64_t point, int field) {
  const double values[] = {-0.0, 0.0, INFINITY, -INFINITY, NAN, -1.5, 2.5, -3, 4, -0.25, 7, 1e-30};
  return values[pick(point * 8 + field, sizeof values / sizeof *values)];
}

static void create_box(whorl_context *ctx, int nx, int ny, int nz, int order, trial *t) {
  wh_pool pool = {.ctx = ctx};
  int32_t n;
  const int64_t *ids = trial_box(&pool, (const int[]){nx, ny, nz}, order, &n);
  trial_create(ctx, n, ids, t);
  wh_pool_free(&pool);
}

/* Seeds differ in the number of points, of distinct ids, in their signs, and in which rank is empty. */
static void create_random(whorl_context *ctx, uint64_t seed, trial *t) {
  enum { MOST = 1500 };
  const uint64_t key = (seed * 64 + ctx->rank) << 20,
                 distinct = (const uint64_t[]){3, 150, 700, 4000}[seed % 4];
  const int32_t n = seed % 5 == 4 && ctx->rank == (int)(seed % ctx->ranks) ? 0 : (int32_t)pick(key, MOST);
  int64_t ids[MOST];
  for (int32_t i = 0; i < n; i++) {
    ids[i] = (int64_t)pick(key + 2 * i + 1, distinct) * (seed % 2 ? 1 : 1000003);
    if (seed % 3 == 2 && pick(key + 2 * i + 2, 3) == 0) ids[i] = -ids[i];
  }
  trial_create(ctx, n, n ? ids : NULL, t);
}

static void random_plans_match_a_serial_loop(void **state) {
  for (uint64_t seed = 0; seed < 12; seed++) {
    trial t;
    create_random(*state, seed, &t);
    for (int k = 0; k < 16; k++) {
      const uint64_t key = seed * 100 + k * 4;
      const whorl_gs_data data = {.type = k % 4,
                                  .op = k / 4,
                                  .fields = 1 + (int32_t)pick(key, 3),
                                  .transpose = (int32_t)pick(key + 1, 2),
                                  .stride = t.n + pick(key + 2, 3)};
      trial_run(&t, data, mixed, (trial_route)pick(key + 3, 3));
    }
    trial_destroy(&t);
  }
}

static void ranks_that_share_no_face_are_joined(void **state) {
  whorl_context *ctx = *state;
  trial t;
  for (int order = 1; order <= 7; order += 6) {
    create_box(ctx, 2, 2, 2, order, &t);
    trial_run(&t, (whorl_gs_data){0}, ones, WHOLE);
    trial_destroy(&t);
  }
  for (int shared = 0; shared <= 2; shared++) { /* nothing, a vertex, an edge */
    int64_t ids[8];
    for (int i = 0; i < 8; i++) ids[i] = 1 + i + (i < shared ? 0 : 8 * ctx->rank);
    trial_create(ctx, ctx->rank < 2 ? 8 : 0, ids, &t);
    trial_run(&t, (whorl_gs_data){0}, ones, WHOLE);
    trial_destroy(&t);
  }
}

static void ranks_may_have_no_points(void **state) {
  whorl_context *ctx = *state;
  const int64_t ids[] = {1, 2, 1};
  for (int all_empty = 0; all_empty < 2; all_empty++) {
    trial t;
    trial_create(ctx, all_empty || ctx->rank == 1 ? 0 : 3, ids, &t);
    for (trial_route route = WHOLE; route <= THROUGH_ASSEMBLED; route++)
      trial_run(&t, (whorl_gs_data){0}, mixed, route);
    trial_destroy(&t);
  }
}

static void no_operation_sees_the_one_before(void **state) {
  trial t;
  create_box(*state, 2, 2, 2, 3, &t);
  trial_values *const values[] = {
      [WHORL_OP_MUL] = factors, [WHORL_OP_MIN] = positive, [WHORL_OP_MAX] = negative};
  for (int op = WHORL_OP_MUL; op <= WHORL_OP_MAX; op++) {
    trial_run(&t, (whorl_gs_data){.op = op}, values[op], WHOLE);
    trial_run(&t, (whorl_gs_data){0}, mixed, WHOLE);
    trial_run(&t, (whorl_gs_data){.op = op}, values[op], WHOLE);
  }
  trial_destroy(&t);
}

static void signed_zeros_infinities_and_nan_follow_the_rules(void **state) {
  trial t;
  create_box(*state, 2, 2, 1, 3, &t);
  for (int type = WHORL_FLOAT64; type <= WHORL_FLOAT32; type++)
    for (int op = WHORL_OP_ADD; op <= WHORL_OP_MAX; op++) {
      trial_run(&t, (whorl_gs_data){.type = type, .op = op, .fields = TRIAL_FIELDS}, special, WHOLE);
      trial_run(&t, (whorl_gs_data){.type = type, .op = op}, zeros, WHOLE);
    }
  trial_destroy(&t);
}

/* Around the groups that fill a warp, a block and a tile, for tiles, lists and the halo. */
static void every_size_near_a_block_is_covered(void **state) {
  whorl_context *ctx = *state;
  const int cases[][2] = {{2, 1},   {2, 32}, {2, 128}, {2, 512}, {3, 64},
                          {4, 256}, {7, 32}, {8, 128}, {9, 128}, {1, 128}};
  static int64_t ids[9 * 129];
  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++)
    for (int width = cases[c][0], groups = cases[c][1] - 1; groups <= cases[c][1] + 1; groups++) {
      for (int i = 0; i < width * groups; i++) ids[i] = 1 + i % groups + (width == 1 ? 0 : 1000 * ctx->rank);
      trial t;
      trial_create(ctx, width * groups, ids, &t);
      trial_run(&t, (whorl_gs_data){0}, mixed, WHOLE);
      trial_run(&t, (whorl_gs_data){0}, mixed, THROUGH_ASSEMBLED);
      trial_destroy(&t);
    }
}

/* Around the gap at which each point of a tile needs a page of its own. The two tiles share a pattern. */
static void points_may_lie_far_apart(void **state) {
  enum { JOINED = 2 * WH_GS_TILE };
  whorl_context *ctx = *state;
  for (int gap = WH_GS_PAGE - 1; gap <= WH_GS_PAGE; gap++) {
    wh_pool pool = {.ctx = ctx};
    const int32_t n = ctx->rank == 0 ? JOINED * gap : 0;
    int64_t *ids = wh_pool_host(&pool, n, sizeof *ids, "ids");
    for (int32_t i = 0; i < n; i += gap) ids[i] = 1 + i / gap % (JOINED / 2);
    trial t;
    trial_create(ctx, n, ids, &t);
    trial_run(&t, (whorl_gs_data){0}, mixed, WHOLE);
    trial_destroy(&t);
    wh_pool_free(&pool);
  }
}

static void padding_between_fields_is_left_alone(void **state) {
  trial t;
  create_box(*state, 7, 4, 4, 7, &t); /* large enough for threads, and for messages in several parts */
  for (int fields = 3; fields <= 7; fields += 4)
    trial_run(&t, (whorl_gs_data){.fields = fields, .stride = t.n + 13}, mixed,
              fields == 3 ? THROUGH_ASSEMBLED : WHOLE);
  trial_destroy(&t);
}

static void ids_keep_all_their_bits(void **state) {
  const int64_t far = INT64_C(1) << 62, wrap = INT64_C(1) << 32;
  const int64_t ids[] = {5,         5 + wrap,   far,      far + 1, far + wrap,
                         INT64_MAX, -INT64_MAX, 5 + wrap, far - 1, wrap};
  trial t;
  trial_create(*state, sizeof ids / sizeof *ids, ids, &t);
  trial_run(&t, (whorl_gs_data){.type = WHORL_INT64}, mixed, WHOLE);
  trial_destroy(&t);
}

/* The sum of 1 / multiplicity counts the distinct points, and so do the owned entries. */
static void every_id_is_counted_once(void **state) {
  whorl_context *ctx = *state;
  trial t;
  create_box(ctx, 4, 4, 4, 5, &t);
  int32_t count, owned;
  const int64_t *ids;
  REQUIRE_OK(ctx, whorl_gs_assembled(t.gs, &count, &owned, &ids));
  double *host = wh_pool_host(&t.pool, 2 * (size_t)t.n, sizeof *host, "values"), sums[3] = {0, owned, 0};
  for (int32_t i = 0; i < t.n; i++) host[i] = 1, host[t.n + i] = (double)t.all_ids[t.first + i];
  double *device = wh_pool_upload(&t.pool, host, 2 * (size_t)t.n, sizeof *host, "values");
  REQUIRE_OK(ctx,
             whorl_gs_apply(t.gs, ctx->stream, &(whorl_gs_data){sizeof(whorl_gs_data), .values = device}));
  REQUIRE_OK(ctx, whorl_copy(ctx, host, device, t.n * sizeof *host));
  for (int32_t i = 0; i < t.n; i++) sums[0] += 1 / host[i];
  for (int32_t i = 0; i < owned; i++) sums[2] += (double)ids[i];
  MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, ctx->comm);
  REQUIRE(sums[0] == 9261 && sums[1] == 9261 && sums[2] == 9261.0 * 9262 / 2);

  const whorl_gs_data own_ids = {sizeof own_ids, .values = device + t.n, .op = WHORL_OP_MAX};
  REQUIRE_OK(ctx, whorl_gs_gather(t.gs, ctx->stream, &own_ids, device, 0));
  REQUIRE_OK(ctx, whorl_copy(ctx, host, device, count * sizeof *host));
  for (int32_t i = 0; i < count; i++) REQUIRE(host[i] == (double)ids[i]);
  trial_destroy(&t);
}

static void one_bad_rank_fails_them_all(void **state) {
  whorl_context *ctx = *state;
  const bool bad = ctx->rank == ctx->ranks - 1;
  const int64_t ids[] = {1, bad ? INT64_MIN : 2};
  whorl_gs *gs;
  REQUIRE_ERROR(ctx, whorl_gs_create(ctx, bad ? -1 : 1, ids, NULL, &gs), WHORL_ERR_ARGUMENT, "-1 points");
  REQUIRE_ERROR(ctx, whorl_gs_create(ctx, 1, bad ? NULL : ids, NULL, &gs), WHORL_ERR_ARGUMENT, "no ids");
  REQUIRE_ERROR(ctx, whorl_gs_create(ctx, 2, ids, NULL, &gs), WHORL_ERR_ARGUMENT, "-2^63");
  whorl_gs_options options = {.size = bad ? 0 : sizeof options};
  REQUIRE_ERROR(ctx, whorl_gs_create(ctx, 1, ids, &options, &gs), WHORL_ERR_ARGUMENT,
                "sizeof(whorl_gs_options)");
  if (ctx->ranks > 1) {
    options = (whorl_gs_options){.size = sizeof options, .max_fields = 1 + bad};
    REQUIRE_ERROR(ctx, whorl_gs_create(ctx, 1, ids, &options, &gs), WHORL_ERR_ARGUMENT, "same on all ranks");
    options.max_fields = INT32_MAX;
    REQUIRE_ERROR(ctx, whorl_gs_create(ctx, 1, ids, &options, &gs), WHORL_ERR_UNSUPPORTED, "8 GiB");
  }
  REQUIRE(!gs);
}

static void bad_calls_are_refused(void **state) {
  whorl_context *ctx = *state;
  wh_pool pool = {.ctx = ctx};
  whorl_gs *gs;
  REQUIRE_OK(ctx, whorl_gs_create(ctx, 2, (const int64_t[]){1, 1}, NULL, &gs));
  double *values = wh_pool_device(&pool, 8, sizeof *values, "values");
  const size_t size = sizeof(whorl_gs_data);
  const whorl_gs_data good = {size, .values = values}, bad[] = {{size, values, .fields = 4},
                                                                {size, values, .stride = 1, .fields = 2},
                                                                {size, values, .type = 4},
                                                                {size, values, .op = -1},
                                                                {size, .values = NULL}};
  const char *const texts[] = {"max_fields is 3", "overlap", "no whorl_type", "no whorl_op", "NULL"};
  for (int i = 0; i < 5; i++)
    REQUIRE_ERROR(ctx, whorl_gs_apply(gs, ctx->stream, &bad[i]), WHORL_ERR_ARGUMENT, texts[i]);
  REQUIRE_ERROR(ctx, whorl_gs_apply(gs, NULL, &good), WHORL_ERR_ARGUMENT, "stream");
  REQUIRE_ERROR(ctx, whorl_gs_gather(gs, ctx->stream, &good, values, 0), WHORL_ERR_ARGUMENT, "`assembled`");
  REQUIRE_ERROR(ctx, whorl_gs_end(gs, ctx->stream, &good), WHORL_ERR_ARGUMENT, "needs a whorl_gs_begin");
  REQUIRE_OK(ctx, whorl_gs_begin(gs, ctx->stream, &good));
  REQUIRE_ERROR(ctx, whorl_gs_apply(gs, ctx->stream, &good), WHORL_ERR_ARGUMENT, "no whorl_gs_end");
  whorl_gs_destroy(gs); /* ends the exchange */
  REQUIRE_OK(ctx, whorl_stream_synchronize(ctx->stream));
  wh_pool_free(&pool);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_plans_match_a_serial_loop),
                                     cmocka_unit_test(ranks_that_share_no_face_are_joined),
                                     cmocka_unit_test(ranks_may_have_no_points),
                                     cmocka_unit_test(no_operation_sees_the_one_before),
                                     cmocka_unit_test(signed_zeros_infinities_and_nan_follow_the_rules),
                                     cmocka_unit_test(every_size_near_a_block_is_covered),
                                     cmocka_unit_test(points_may_lie_far_apart),
                                     cmocka_unit_test(padding_between_fields_is_left_alone),
                                     cmocka_unit_test(ids_keep_all_their_bits),
                                     cmocka_unit_test(every_id_is_counted_once),
                                     cmocka_unit_test(one_bad_rank_fails_them_all),
                                     cmocka_unit_test(bad_calls_are_refused)};
  return TEST_RUN(argc, argv, tests);
}
