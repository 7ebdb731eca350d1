#include "trial.h"

#include "base/route.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = 64, MARK = 0x5a };

typedef struct {
  int64_t id;
  int32_t point;
} keyed;

static int compare_keyed(const void *left, const void *right) {
  const keyed *a = left, *b = right;
  return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : a->point - b->point;
}

void trial_create(whorl_context *ctx, int32_t n, const int64_t *ids, trial *t) {
  *t = (trial){.pool = {.ctx = ctx}, .n = n};
  const whorl_gs_options options = {.size = sizeof options, .max_fields = TRIAL_FIELDS, .assembled = 1};
  REQUIRE_OK(ctx, whorl_gs_create(ctx, n, ids, &options, &t->gs));

  int counts[ctx->ranks], starts[ctx->ranks];
  MPI_Allgather(&n, 1, MPI_INT, counts, 1, MPI_INT, ctx->comm);
  for (int rank = 0; rank < ctx->ranks; t->total += counts[rank++]) starts[rank] = t->total;
  t->first = starts[ctx->rank];
  t->all_ids = wh_pool_host(&t->pool, t->total, sizeof *t->all_ids, "ids");
  t->rank_of = wh_pool_host(&t->pool, t->total, sizeof *t->rank_of, "ranks");
  t->by_id = wh_pool_host(&t->pool, t->total, sizeof *t->by_id, "order");
  keyed *keys = wh_pool_host(&t->pool, t->total, sizeof *keys, "keys");
  MPI_Allgatherv(ids, n, MPI_INT64_T, t->all_ids, counts, starts, MPI_INT64_T, ctx->comm);
  for (int rank = 0; rank < ctx->ranks; rank++)
    for (int i = 0; i < counts[rank]; i++) t->rank_of[starts[rank] + i] = rank;
  for (int32_t p = 0; p < t->total; p++) keys[p] = (keyed){llabs(t->all_ids[p]), p};
  qsort(keys, t->total, sizeof *keys, compare_keyed);
  for (int32_t p = 0; p < t->total; p++) t->by_id[p] = keys[p].point;
}

void trial_destroy(trial *t) {
  whorl_gs_destroy(t->gs);
  wh_pool_free(&t->pool);
}

/* A value of any of the four types. */
typedef struct {
  double real;
  int64_t whole;
} number;

static size_t size_of(int type) { return type == WHORL_FLOAT32 || type == WHORL_INT32 ? 4 : 8; }

static number rounded(int type, double real, uint64_t whole) {
  return (number){type == WHORL_FLOAT32 ? (float)real : real,
                  type == WHORL_INT32 ? (int32_t)whole : (int64_t)whole};
}

static number number_of(int type, double value) {
  return rounded(type, value,
                 isfinite(value) ? (uint64_t)(int64_t)ldexp(value, type == WHORL_INT64 ? 40 : 10) : 0);
}

static void store(int type, number value, char *array, size_t i) {
  if (type == WHORL_FLOAT64) ((double *)array)[i] = value.real;
  if (type == WHORL_FLOAT32) ((float *)array)[i] = (float)value.real;
  if (type == WHORL_INT32) ((int32_t *)array)[i] = (int32_t)value.whole;
  if (type == WHORL_INT64) ((int64_t *)array)[i] = value.whole;
}

static double least(double a, double b) {
  if (isnan(a) || isnan(b)) return NAN;
  return a == b && signbit(b) ? b : b < a ? b : a;
}

static number combined(whorl_gs_data data, number a, number b) {
  switch (data.op) {
  case WHORL_OP_ADD: return rounded(data.type, a.real + b.real, (uint64_t)a.whole + (uint64_t)b.whole);
  case WHORL_OP_MUL: return rounded(data.type, a.real * b.real, (uint64_t)a.whole * (uint64_t)b.whole);
  case WHORL_OP_MIN: return (number){least(a.real, b.real), a.whole < b.whole ? a.whole : b.whole};
  default: return (number){-least(-a.real, -b.real), a.whole > b.whole ? a.whole : b.whole};
  }
}

static number identity(whorl_gs_data data) {
  const int64_t most = data.type == WHORL_INT32 ? INT32_MAX : INT64_MAX;
  const number identities[] = {{0, 0}, {1, 1}, {INFINITY, most}, {-INFINITY, -most - 1}};
  return identities[data.op];
}

/* The result of the points from `point` up to `end`, which have one id. */
static number result_of(const trial *t, whorl_gs_data data, trial_values *values, int field,
                        const int32_t *point, const int32_t *end) {
  number result = identity(data), partial = result;
  for (int ranks = 0; point < end;) {
    int members = 0;
    for (const int rank = t->rank_of[*point]; point < end && t->rank_of[*point] == rank; point++) {
      if (t->all_ids[*point] < 0 && !data.transpose) continue;
      const number value = number_of(data.type, values(*point, field));
      partial = members++ ? combined(data, partial, value) : value;
    }
    if (members) result = ranks++ ? combined(data, result, partial) : partial;
  }
  return result;
}

static void serial_loop(const trial *t, whorl_gs_data data, trial_values *values, int field, char *out) {
  const int32_t *all_end = t->by_id + t->total;
  for (const int32_t *point = t->by_id, *end = point; point < all_end; point = end) {
    while (end < all_end && llabs(t->all_ids[*end]) == llabs(t->all_ids[*point])) end++;
    if (t->all_ids[*point] == 0) continue;
    const number result = result_of(t, data, values, field, point, end);
    for (; point < end; point++)
      if (t->rank_of[*point] == t->pool.ctx->rank && (t->all_ids[*point] > 0 || !data.transpose))
        store(data.type, result, out, field * data.stride + (*point - t->first));
  }
}

static void run_through_assembled(trial *t, wh_pool *pool, const whorl_gs_data *data) {
  whorl_context *ctx = pool->ctx;
  int32_t count;
  REQUIRE_OK(ctx, whorl_gs_assembled(t->gs, &count, NULL, NULL));
  const size_t stride = count + 5, bytes = data->fields * stride * size_of(data->type);
  char *vector = wh_pool_device(pool, bytes, 1, "assembled"),
       *host = wh_pool_host(pool, bytes, 1, "assembled");
  REQUIRE_OK(ctx, whorl_memset_async(ctx->stream, vector, MARK, bytes));
  REQUIRE_OK(ctx, whorl_gs_gather(t->gs, ctx->stream, data, vector, stride));
  REQUIRE_OK(ctx, whorl_gs_scatter(t->gs, ctx->stream, data, vector, stride));
  REQUIRE_OK(ctx, whorl_copy(ctx, host, vector, bytes));
  for (size_t at = 0; at < bytes; at++)
    REQUIRE(at / size_of(data->type) % stride < (size_t)count || host[at] == MARK);
}

static bool is_nan(int type, const char *at) {
  return type == WHORL_FLOAT64 ? isnan(*(const double *)at)
                               : type == WHORL_FLOAT32 && isnan(*(const float *)at);
}

void trial_run(trial *t, whorl_gs_data data, trial_values *values, trial_route route) {
  whorl_context *ctx = t->pool.ctx;
  wh_pool pool = {.ctx = ctx};
  data.size = sizeof data;
  if (!data.fields) data.fields = 1;
  if (!data.stride) data.stride = t->n;
  const size_t size = size_of(data.type), bytes = data.fields * data.stride * size + MARGIN + MARGIN;
  char *expected = wh_pool_host(&pool, bytes, 1, "expected"), *got = wh_pool_host(&pool, bytes, 1, "got");
  memset(expected, MARK, bytes);
  for (int field = 0; field < data.fields; field++)
    for (int32_t i = 0; i < t->n; i++)
      store(data.type, number_of(data.type, values(t->first + i, field)), expected + MARGIN,
            field * data.stride + i);
  char *device = wh_pool_upload(&pool, expected, bytes, 1, "values");
  data.values = device + MARGIN;

  if (route == WHOLE) REQUIRE_OK(ctx, whorl_gs_apply(t->gs, ctx->stream, &data));
  if (route == IN_HALVES) REQUIRE_OK(ctx, whorl_gs_begin(t->gs, ctx->stream, &data));
  if (route == IN_HALVES) REQUIRE_OK(ctx, whorl_gs_end(t->gs, ctx->stream, &data));
  if (route == THROUGH_ASSEMBLED) run_through_assembled(t, &pool, &data);
  REQUIRE_OK(ctx, whorl_copy(ctx, got, device, bytes));

  for (int field = 0; field < data.fields; field++) serial_loop(t, data, values, field, expected + MARGIN);
  for (size_t at = 0; at < bytes; at += size)
    if (memcmp(got + at, expected + at, size) != 0 &&
        !(is_nan(data.type, got + at) && is_nan(data.type, expected + at)))
      test_fail(__FILE__, __LINE__,
                "value %td of %d points differs (type %d, op %d, transpose %d, %d fields, route %d)",
                ((ptrdiff_t)at - MARGIN) / (ptrdiff_t)size, t->n, data.type, data.op, data.transpose,
                data.fields, route);
  wh_pool_free(&pool);
}

int64_t *trial_box(wh_pool *pool, const int elements[3], int order, int32_t *n) {
  const whorl_context *ctx = pool->ctx;
  const int total = elements[0] * elements[1] * elements[2], nq = order + 1, size = nq * nq * nq;
  const int first = (int)wh_slice_start(total, ctx->ranks, ctx->rank);
  *n = size * ((int)wh_slice_start(total, ctx->ranks, ctx->rank + 1) - first);
  int64_t *ids = wh_pool_host(pool, *n, sizeof *ids, "ids");
  for (int32_t i = 0; i < *n; i++) {
    int element = first + i / size, point = i % size;
    for (int axis = 0; axis < 3; element /= elements[axis++], point /= nq)
      ids[i] = ids[i] * (elements[axis] * order + 1) + element % elements[axis] * order + point % nq;
    ids[i]++;
  }
  return ids;
}
