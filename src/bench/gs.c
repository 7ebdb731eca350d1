/* Gather-scatter on the element-wise fields of a periodic cube of elements. Each rank takes a run of them. */
#include "bench/bench.h"

#include "base/random.h"
#include "base/route.h"
#include "base/typed.h"
#include <whorl/gs.h>

#include <math.h>
#include <stdio.h>

typedef enum { APPLY, GATHER, SCATTER } action;

typedef struct {
  int32_t fields, type;
  action action;
} variant;

static const variant variants[] = {{1, WHORL_FLOAT64, APPLY},  {3, WHORL_FLOAT64, APPLY},
                                   {1, WHORL_FLOAT32, APPLY},  {3, WHORL_FLOAT32, APPLY},
                                   {1, WHORL_FLOAT64, GATHER}, {1, WHORL_FLOAT64, SCATTER}};
enum { WITH_TARGET = 2, VARIANTS = sizeof variants / sizeof *variants };

typedef struct {
  whorl_stream *stream;
  int order, side; /* side: elements along each axis */
  int32_t n;
  int64_t *ids;
  uint8_t *copies; /* of each point */
  whorl_gs *gs;
  double set_up_seconds;
  /* Of the variant at hand: */
  action action;
  whorl_gs_data data;
  void *assembled;
} problem;

static whorl_status number_points(wh_bench *bench, wh_pool *pool, problem *p) {
  const int64_t elements = (int64_t)p->side * p->side * p->side, along = (int64_t)p->side * p->order;
  const int64_t first = wh_slice_start(elements, bench->ctx->ranks, bench->ctx->rank);
  const int64_t mine = wh_slice_length(elements, bench->ctx->ranks, bench->ctx->rank);
  const int nq = p->order + 1, size = nq * nq * nq;
  if (mine * size > INT32_MAX)
    return wh_fail(bench->ctx, WHORL_ERR_UNSUPPORTED,
                   "%lld elements of order %d are too many points for one rank", (long long)mine, p->order);
  p->n = (int32_t)(mine * size);
  p->ids = wh_pool_host(pool, p->n, sizeof *p->ids, "ids");
  p->copies = wh_pool_host(pool, p->n, sizeof *p->copies, "multiplicities");
  WH_CHECK(pool->status);
#pragma omp parallel for schedule(static)
  for (int32_t i = 0; i < p->n; i++) {
    int64_t id = 1, step = 1;
    int element = (int)(first + i / size), point = i % size, copies = 1;
    for (int axis = 0; axis < 3; axis++, element /= p->side, point /= nq, step *= along) {
      const int64_t place = element % p->side * p->order + point % nq;
      id += step * (place < along ? place : 0);
      if (point % nq == 0 || point % nq == p->order) copies *= 2;
    }
    p->ids[i] = id;
    p->copies[i] = (uint8_t)copies;
  }
  return WHORL_OK;
}

/* Small enough that a sum of 8 copies is exact in either precision,
 * and that sum after sum stays finite for long. */
static double start_value(const problem *p, int32_t i, int field) {
  return ldexp(floor(ldexp(wh_random(3 * (uint64_t)p->ids[i] + field), 20)), -120);
}

static whorl_status run(void *data) {
  const problem *p = data;
  if (p->action == GATHER) return whorl_gs_gather(p->gs, p->stream, &p->data, p->assembled, 0);
  if (p->action == SCATTER) return whorl_gs_scatter(p->gs, p->stream, &p->data, p->assembled, 0);
  return whorl_gs_apply(p->gs, p->stream, &p->data);
}

static void fill(const problem *p, void *host) {
  for (int field = 0; field < p->data.fields; field++)
#pragma omp parallel for schedule(static)
    for (int32_t i = 0; i < p->n; i++)
      wh_set_value(p->data.type, host, (size_t)field * p->n + i, start_value(p, i, field));
}

static double count_wrong(const problem *p, const void *host) {
  int64_t wrong = 0;
  for (int field = 0; field < p->data.fields; field++)
#pragma omp parallel for schedule(static) reduction(+ : wrong)
    for (int32_t i = 0; i < p->n; i++) {
      const double value = wh_get_value(p->data.type, host, (size_t)field * p->n + i);
      wrong += value != p->copies[i] * start_value(p, i, field);
    }
  return (double)wrong;
}

/* One sum of a continuous field must multiply each point by its number of copies. */
static whorl_status check(wh_bench *bench, const char *name, problem p, void *host, size_t bytes) {
  fill(&p, host);
  whorl_copy_async(p.stream, p.data.values, host, bytes);
  if (p.action != APPLY) p.action = GATHER;
  wh_stream_note(p.stream, run(&p));
  if (p.action == GATHER) wh_stream_note(p.stream, whorl_gs_scatter(p.gs, p.stream, &p.data, p.assembled, 0));
  WH_CHECK(wh_agree(bench->ctx, whorl_copy(bench->ctx, host, p.data.values, bytes)));
  return wh_bench_check(bench, name, count_wrong(&p, host), 0);
}

static whorl_status measure(wh_bench *bench, problem p, variant v) {
  const size_t item = v.fields * wh_type_size(v.type);
  char name[64], note[64];
  snprintf(name, sizeof name, "gs%s order %d, %d field%s, fp%d",
           (const char *[]){"", " gather", " scatter"}[v.action], p.order, v.fields, v.fields > 1 ? "s" : "",
           v.type == WHORL_FLOAT64 ? 64 : 32);
  snprintf(note, sizeof note, "%d^3 elements, set up in %.2f s", p.side, p.set_up_seconds);
  int32_t written = p.n;
  p.action = v.action;
  if (v.action != APPLY) {
    WH_CHECK(whorl_gs_assembled(p.gs, &written, NULL, NULL));
    p.assembled = wh_pool_device(&bench->pool, written, item, "an assembled vector");
  }
  p.data = (whorl_gs_data){sizeof p.data, wh_pool_device(&bench->pool, p.n, item, "fields"),
                           .fields = v.fields, .type = v.type};
  void *host = wh_pool_host(&bench->pool, p.n, item, "fields");
  whorl_bench_row row = {.name = name, .note = note, .bytes = ((double)p.n + written) * (double)item};
  WH_CHECK(wh_agree(bench->ctx, bench->pool.status));
  WH_CHECK(check(bench, name, p, host, p.n * item));
  WH_CHECK(wh_bench_time(bench, run, &p, &row.seconds));
  wh_pool_free(&bench->pool);
  return wh_bench_report(bench, row);
}

static whorl_status measure_order(wh_bench *bench, int order, int count) {
  wh_pool pool = {.ctx = bench->ctx};
  problem p = {.stream = bench->stream, .order = order, .side = (int)lround(cbrt(bench->elements))};
  const whorl_gs_options options = {.size = sizeof options, .assembled = count == VARIANTS};
  whorl_status st;
  WH_TRY(wh_agree(bench->ctx, number_points(bench, &pool, &p)));
  const double start = MPI_Wtime();
  WH_TRY(whorl_gs_create(bench->ctx, p.n, p.ids, &options, &p.gs));
  p.set_up_seconds = MPI_Wtime() - start;
  for (int v = 0; v < count; v++) WH_TRY(measure(bench, p, variants[v]));
done:
  whorl_gs_destroy(p.gs);
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_bench_gs(wh_bench *bench) {
  WH_CHECK(measure_order(bench, 7, bench->all ? VARIANTS : WITH_TARGET));
  for (int order = 3; bench->all && order <= 9; order += 6) WH_CHECK(measure_order(bench, order, 1));
  return WHORL_OK;
}
