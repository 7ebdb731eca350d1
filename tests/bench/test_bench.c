/* Every benchmark runs, and so checks its own result, at a small size. No time is judged. */
#include "support/harness.h"

#include "bench/bench.h"

static void count_row(void *user, const whorl_bench_row *row) {
  REQUIRE(row->name[0] && row->note);
  REQUIRE(isfinite(row->seconds) && row->seconds >= 0);
  REQUIRE(row->bytes > 0 && row->copy_bytes_per_second > 0);
  ++*(int *)user;
}

static int rows_of(whorl_context *ctx, const char *name, int32_t all, int32_t elements) {
  const whorl_bench_options options = {.size = sizeof options, .all = all, .elements = elements};
  int rows = 0;
  REQUIRE_OK(ctx, whorl_bench_run(ctx, name, &options, count_row, &rows));
  return rows;
}

static void every_benchmark_gives_rows_and_frees_its_memory(void **state) {
  whorl_context *ctx = *state;
  REQUIRE(whorl_bench_name(0) && !whorl_bench_name(-1));
  for (int32_t i = 0; whorl_bench_name(i); i++) {
    size_t before, after;
    const int rows = rows_of(ctx, whorl_bench_name(i), 0, 8);
    REQUIRE_OK(ctx, whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, &before, NULL));
    REQUIRE(rows > 0 && rows_of(ctx, whorl_bench_name(i), 1, 8) >= rows);
    REQUIRE_OK(ctx, whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, &after, NULL));
    REQUIRE(after == before);
  }
}

static void ranks_may_outnumber_elements(void **state) { REQUIRE(rows_of(*state, "tensor", 0, 1) == 6); }

static void a_wrong_result_on_one_rank_fails_all(void **state) {
  whorl_context *ctx = *state;
  wh_bench bench = {.ctx = ctx};
  const bool last = ctx->rank == ctx->ranks - 1;
  REQUIRE_OK(ctx, wh_bench_check(&bench, "sum", 1, 1));
  REQUIRE_ERROR(ctx, wh_bench_check(&bench, "sum", last ? 2 : 0, 1), WHORL_ERR_DEVICE, "sum gave a wrong");
  REQUIRE_ERROR(ctx, wh_bench_check(&bench, "sum", last ? NAN : 0, 1), WHORL_ERR_DEVICE, "sum gave a wrong");
}

static void bad_requests_are_refused(void **state) {
  whorl_context *ctx = *state;
  const whorl_bench_options negative = {.size = sizeof negative, .elements = -2};
  REQUIRE_ERROR(ctx, whorl_bench_run(ctx, "tenser", NULL, count_row, NULL), WHORL_ERR_ARGUMENT, "tensor");
  REQUIRE_ERROR(ctx, whorl_bench_run(ctx, NULL, NULL, count_row, NULL), WHORL_ERR_ARGUMENT, "a name");
  REQUIRE_ERROR(ctx, whorl_bench_run(ctx, "tensor", NULL, NULL, NULL), WHORL_ERR_ARGUMENT, "report function");
  REQUIRE_ERROR(ctx, whorl_bench_run(ctx, "tensor", &negative, count_row, NULL), WHORL_ERR_ARGUMENT, "-2");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_benchmark_gives_rows_and_frees_its_memory),
                                     cmocka_unit_test(ranks_may_outnumber_elements),
                                     cmocka_unit_test(a_wrong_result_on_one_rank_fails_all),
                                     cmocka_unit_test(bad_requests_are_refused)};
  return TEST_RUN(argc, argv, tests);
}
