/* Tensor products against a serial loop, on seeded random values. */
#include "support/harness.h"

#include "guarded.h"

enum { MOST = 16, CUBE = MOST * MOST * MOST };

typedef struct {
  whorl_type type;
  int from, to;
  int32_t elements, entries;
  const int32_t *list; /* host; NULL for shared matrices */
} trial;

/* Values that are exact in either precision. */
static double *random_values(wh_pool *pool, size_t count, uint64_t seed) {
  double *values = wh_pool_host(pool, count, sizeof *values, "random values");
  for (size_t i = 0; i < count; i++) values[i] = (float)test_random((seed << 32) + i);
  return values;
}

/* Contracts the fastest index and makes it the slowest, so three calls restore the order. */
static void turn(int from, int to, int lines, const double *matrix, const double *in, double *out) {
  for (int line = 0; line < lines; line++)
    for (int n = 0; n < to; n++) {
      double sum = 0;
      for (int m = 0; m < from; m++) sum += matrix[n * from + m] * in[line * from + m];
      out[n * lines + line] = sum;
    }
}

static void compare(trial t, double *const matrix[3], const double *u, const double *v) {
  const int in = t.from * t.from * t.from, out = t.to * t.to * t.to;
  const double tolerance = (t.type == WHORL_FLOAT64 ? 2e-15 : 1e-6) * sqrt(in);
  static double first[CUBE], second[CUBE], expected[CUBE];
  for (int32_t n = 0; n < t.entries; n++, v += out) {
    const int32_t element = t.list ? t.list[n] : n, start = t.list ? n * t.from * t.to : 0;
    if (element < 0 || element >= t.elements) {
      for (int i = 0; i < out; i++) REQUIRE(isnan(v[i]));
      continue;
    }
    turn(t.from, t.to, t.from * t.from, matrix[0] + start, u + element * in, first);
    turn(t.from, t.to, t.from * t.to, matrix[1] + start, first, second);
    turn(t.from, t.to, t.to * t.to, matrix[2] + start, second, expected);
    for (int i = 0; i < out; i++)
      if (!(fabs(v[i] - expected[i]) <= tolerance))
        test_fail(__FILE__, __LINE__, "type %d, %d to %d: value %d of cube %d of %d is %g, not %g", t.type,
                  t.from, t.to, i, n, t.entries, v[i], expected[i]);
  }
}

static void check(whorl_stream *stream, trial t) {
  whorl_context *ctx = stream->ctx;
  wh_pool pool = {.ctx = ctx};
  const uint64_t seed = 4 * (uint64_t)((t.entries * MOST + t.from) * MOST + t.to);
  const size_t in = (size_t)t.elements * t.from * t.from * t.from,
               out = (size_t)t.entries * t.to * t.to * t.to;
  const size_t weights = (size_t)(t.list ? t.entries : 1) * t.from * t.to;
  double *u = random_values(&pool, in, seed + 3), *matrix[3];
  const void *given[3];
  for (int d = 0; d < 3; d++) {
    matrix[d] = random_values(&pool, weights, seed + d);
    given[d] = (t.list ? guarded_upload : typed_copy)(&pool, t.type, matrix[d], weights);
  }
  whorl_tensor_data data = {.size = sizeof data,
                            .type = t.type,
                            .elements = t.elements,
                            .from = t.from,
                            .to = t.to,
                            .a = given[0],
                            .b = given[1],
                            .c = given[2]};
  data.u = guarded_upload(&pool, t.type, u, in);
  data.v = guarded_upload(&pool, t.type, NULL, out);
  const int32_t *list = t.list ? wh_pool_upload(&pool, t.list, t.entries, sizeof *list, "a list") : NULL;
  REQUIRE_OK(ctx, t.list ? whorl_tensor_apply_list(stream, &data, t.entries, list)
                         : whorl_tensor_apply(stream, &data));
  REQUIRE_OK(ctx, whorl_stream_synchronize(stream));
  compare(t, matrix, u, guarded_download(&pool, t.type, data.v, out));
  wh_pool_free(&pool);
}

static void every_pair_of_sizes(void **state) {
  static const int32_t list[] = {2, 0, 2, 1};
  whorl_stream *stream = whorl_context_stream(*state);
  for (whorl_type type = WHORL_FLOAT64; type <= WHORL_FLOAT32; type++)
    for (int from = 1; from <= MOST; from++)
      for (int to = 1; to <= MOST; to++) {
        check(stream, (trial){type, from, to, 5, 5, NULL});
        check(stream, (trial){type, from, to, 3, 4, list});
      }
}

/* A GPU block takes about 256 / size^2 cubes, rounded down for a list, and the CPU starts threads beyond 2^15
 * values. */
static void counts_around_a_block(void **state) {
  static const int pairs[][2] = {{1, 1}, {2, 1}, {2, 3},  {5, 3},   {4, 8},
                                 {8, 8}, {6, 9}, {12, 8}, {10, 14}, {13, 13}};
  int32_t list[(1 << 15) + 2];
  for (size_t n = 0; n < sizeof list / sizeof list[0]; n++) list[n] = (int32_t)(3.5 * (test_random(n) + 1));
  whorl_stream *stream;
  REQUIRE_OK(*state, whorl_stream_create(*state, WHORL_PRIORITY_NORMAL, &stream));
  for (size_t p = 0; p < sizeof pairs / sizeof pairs[0]; p++) {
    const int from = pairs[p][0], to = pairs[p][1], size = from > to ? from : to;
    const int32_t block = (int32_t)lround(256.0 / (size * size)), threaded = (1 << 15) / (size * size * size);
    const int32_t counts[] = {0, 1, block - 1, block, block + 1, 2 * block + 1, threaded, threaded + 1};
    for (size_t c = 0; c < sizeof counts / sizeof counts[0]; c++)
      for (whorl_type type = WHORL_FLOAT64; type <= WHORL_FLOAT32; type++) {
        check(stream, (trial){type, from, to, counts[c], counts[c], NULL});
        check(stream, (trial){type, from, to, 7, counts[c], list});
      }
  }
  whorl_stream_destroy(stream);
}

static void an_entry_that_names_no_cube_gives_nan(void **state) {
  static const int32_t list[] = {-1, 1, 2, 0, INT32_MAX, INT32_MIN, 1};
  for (whorl_type type = WHORL_FLOAT64; type <= WHORL_FLOAT32; type++)
    for (int32_t elements = 0; elements <= 2; elements++)
      check(whorl_context_stream(*state), (trial){type, 4, 3, elements, 7, list});
}

static void bad_arguments_are_refused(void **state) {
  whorl_context *ctx = *state;
  whorl_stream *stream = whorl_context_stream(ctx);
  double m[4] = {0}, cubes[16] = {0};
  const whorl_tensor_data good = {sizeof good, WHORL_FLOAT64, 1, 2, 2, m, m, m, cubes, cubes + 8};
  whorl_tensor_data bad;
#define REFUSED(change, status, text)                                                                        \
  (bad = good, bad.change, REQUIRE_ERROR(ctx, whorl_tensor_apply(stream, &bad), status, text))
  REFUSED(size = 0, WHORL_ERR_ARGUMENT, "size");
  REFUSED(type = WHORL_INT32, WHORL_ERR_ARGUMENT, "not type 2");
  REFUSED(elements = -1, WHORL_ERR_ARGUMENT, "-1 elements");
  REFUSED(from = 0, WHORL_ERR_ARGUMENT, "from 0 to 2");
  REFUSED(from = 17, WHORL_ERR_UNSUPPORTED, "between 1 and 16");
  REFUSED(to = 17, WHORL_ERR_UNSUPPORTED, "from 2 to 17");
  REFUSED(b = NULL, WHORL_ERR_ARGUMENT, "matrix");
  REFUSED(u = NULL, WHORL_ERR_ARGUMENT, "u of");
  REFUSED(v = NULL, WHORL_ERR_ARGUMENT, "v of");
  REFUSED(v = cubes + 7, WHORL_ERR_ARGUMENT, "overlap");
  REQUIRE_ERROR(ctx, whorl_tensor_apply(stream, NULL), WHORL_ERR_ARGUMENT, "from 0 to 0");
  REQUIRE_ERROR(ctx, whorl_tensor_apply_list(stream, &good, 1, NULL), WHORL_ERR_ARGUMENT, "list");
  REQUIRE_ERROR(ctx, whorl_tensor_apply_list(stream, &good, -3, NULL), WHORL_ERR_ARGUMENT, "-3 entries");
  REQUIRE(whorl_tensor_apply(NULL, &good) == WHORL_ERR_ARGUMENT);
  REQUIRE_OK(ctx, whorl_tensor_apply(stream, &(whorl_tensor_data){.size = sizeof good, .from = 2, .to = 2}));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_pair_of_sizes), cmocka_unit_test(counts_around_a_block),
      cmocka_unit_test(an_entry_that_names_no_cube_gives_nan), cmocka_unit_test(bad_arguments_are_refused)};
  return TEST_RUN(argc, argv, tests);
}
