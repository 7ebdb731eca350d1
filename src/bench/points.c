/* Search and evaluation at random points, 32 an element, in a cube whose order-7 elements are all curved. The
 * fields are the coordinates, so the right values are the positions asked for. */
#include "bench/bench.h"

#include "base/polynomial.h"
#include "base/random.h"
#include "base/route.h"
#include "base/typed.h"
#include <whorl/points.h>

#include <math.h>
#include <stdio.h>

enum { ORDER = 7, NQ = ORDER + 1, CUBE = NQ * NQ * NQ, POINTS_PER_ELEMENT = 32 };

typedef struct {
  wh_bench *bench;
  whorl_locator_mesh mesh;
  whorl_points_query query;
  whorl_points_data data;
  size_t nodes;
  double *coordinates, *position; /* host */
  whorl_locator *locator;
  whorl_points *points;
} problem;

/* Bends the inside of the unit cube, and leaves its surface in place. */
static void place_element(int side, int64_t element, const double node[NQ], size_t stride, double *x) {
  const int64_t cell[3] = {element % side, element / side % side, element / side / side};
  double straight[3][NQ], wave[3][NQ];
  for (int d = 0; d < 3; d++)
    for (int i = 0; i < NQ; i++) {
      straight[d][i] = ((double)cell[d] + (node[i] + 1) / 2) / side;
      wave[d][i] = sin(M_PI * straight[d][i]);
    }
  for (int n = 0; n < CUBE; n++) {
    const int index[3] = {n % NQ, n / NQ % NQ, n / NQ / NQ};
    const double shift = 0.1 * wave[0][index[0]] * wave[1][index[1]] * wave[2][index[2]];
    for (int d = 0; d < 3; d++) x[d * stride + n] = straight[d][index[d]] + shift;
  }
}

static whorl_status set_up(problem *p) {
  wh_pool *pool = &p->bench->pool;
  const whorl_context *ctx = pool->ctx;
  const int side = (int)lround(cbrt(p->bench->elements));
  const int64_t total = (int64_t)side * side * side, first = wh_slice_start(total, ctx->ranks, ctx->rank);
  if (total > INT32_MAX / POINTS_PER_ELEMENT)
    return wh_fail(pool->ctx, WHORL_ERR_ARGUMENT, "%d elements are too many for this benchmark",
                   p->bench->elements);
  const int32_t elements = wh_bench_share(p->bench, (int32_t)total), count = POINTS_PER_ELEMENT * elements;
  p->nodes = (size_t)elements * CUBE;
  p->coordinates = wh_pool_host(pool, 3 * p->nodes, sizeof(double), "coordinates");
  p->position = wh_pool_host(pool, count, sizeof(double[3]), "positions");
  WH_CHECK(pool->status);
  double node[NQ];
  wh_lobatto_rule(NQ, node, NULL);
#pragma omp parallel for schedule(static)
  for (int32_t e = 0; e < elements; e++)
    place_element(side, first + e, node, p->nodes, p->coordinates + (size_t)e * CUBE);
  for (size_t i = 0; i < 3 * (size_t)count; i++)
    p->position[i] = (wh_random(3 * POINTS_PER_ELEMENT * first + i) + 1) / 2;
  const double *x = wh_pool_upload(pool, p->coordinates, 3 * p->nodes, sizeof *x, "coordinates");
  WH_CHECK(pool->status);
  p->mesh = (whorl_locator_mesh){sizeof p->mesh, elements, ORDER, x, x + p->nodes, x + 2 * p->nodes, 0};
  p->query = (whorl_points_query){.size = sizeof p->query, .count = count, .position = p->position};
  p->data = (whorl_points_data){.size = sizeof p->data, .u = x};
  p->data.v = wh_pool_device(pool, count, sizeof(double[3]), "values");
  return pool->status;
}

static whorl_status prepare(void *data) {
  problem *p = data;
  whorl_locator_destroy(p->locator);
  return whorl_locator_create(p->bench->ctx, &p->mesh, &p->locator);
}

static whorl_status search(void *data) {
  problem *p = data;
  whorl_points_destroy(p->points);
  return whorl_points_find(p->locator, p->bench->stream, &p->query, &p->points);
}

static whorl_status evaluate(void *data) {
  problem *p = data;
  return whorl_points_evaluate(p->points, p->bench->stream, &p->data);
}

static whorl_status check(problem *p, const char *name, size_t value) {
  wh_pool *pool = &p->bench->pool;
  const size_t count = (size_t)p->query.count, total = count * p->data.fields;
  void *v = wh_pool_host(pool, total, value, "values");
  WH_CHECK(wh_agree(pool->ctx, v ? whorl_copy(pool->ctx, v, p->data.v, total * value) : pool->status));
  double error = 0;
  for (size_t i = 0; i < total && !isnan(error); i++) {
    const double got = wh_get_value(p->data.type, v, i);
    const double difference = fabs(got - p->position[3 * (i % count) + i / count]);
    if (!(difference <= error)) error = difference;
  }
  return wh_bench_check(p->bench, name, error, value == sizeof(double) ? 1e-13 : 1e-5);
}

static whorl_status measure_values(problem *p, const char *name, int32_t fields, const char *note) {
  const size_t value = wh_type_size(p->data.type);
  whorl_bench_row row = {
      .name = name, .note = note, .bytes = (double)(p->nodes + p->query.count) * value * fields};
  p->data.fields = fields;
  whorl_memset_async(p->bench->stream, p->data.v, 0xff, sizeof(double[3]) * p->query.count);
  WH_CHECK(wh_bench_time(p->bench, evaluate, p, &row.seconds));
  WH_CHECK(check(p, name, value));
  return wh_bench_report(p->bench, row);
}

/* Leaves the points that it found last, for the values to be checked at. */
static whorl_status measure_from_device(problem *p, whorl_bench_row row) {
  wh_bench *bench = p->bench;
  row.name = "points, search from the device";
  p->query.position =
      wh_pool_upload(&bench->pool, p->position, p->query.count, sizeof(double[3]), "positions");
  WH_CHECK(wh_agree(bench->ctx, bench->pool.status));
  WH_CHECK(wh_bench_time(bench, search, p, &row.seconds));
  return wh_bench_report(bench, row);
}

static whorl_status round_field(problem *p) {
  wh_pool *pool = &p->bench->pool;
  float *x = wh_pool_host(pool, p->nodes, sizeof *x, "a field");
  for (size_t i = 0; x && i < p->nodes; i++) x[i] = (float)p->coordinates[i];
  p->data.type = WHORL_FLOAT32;
  p->data.u = wh_pool_upload(pool, x, p->nodes, sizeof *x, "a field");
  return pool->status;
}

static whorl_status measure(problem *p) {
  wh_bench *bench = p->bench;
  WH_CHECK(wh_agree(bench->ctx, set_up(p)));
  whorl_bench_row preparing = {.name = "points, locator set-up",
                               .bytes = (double)p->nodes * sizeof(double[3])};
  whorl_bench_row searching = {.name = "points, search"};
  searching.bytes = preparing.bytes + (double)p->query.count * (sizeof(double[3]) + sizeof(whorl_location));
  WH_CHECK(bench->all ? wh_bench_time(bench, prepare, p, &preparing.seconds) : prepare(p));
  WH_CHECK(wh_bench_time(bench, search, p, &searching.seconds));
  char note[64];
  snprintf(note, sizeof note, "the search took %.1f ms", 1e3 * searching.seconds);
  WH_CHECK(measure_values(p, "points, values, fp64", 1, note));
  if (!bench->all) return WHORL_OK;
  WH_CHECK(measure_from_device(p, searching));
  WH_CHECK(measure_values(p, "points, values of 3 fields, fp64", 3, NULL));
  WH_CHECK(wh_agree(bench->ctx, round_field(p)));
  WH_CHECK(measure_values(p, "points, values, fp32", 1, NULL));
  WH_CHECK(wh_bench_report(bench, searching));
  return wh_bench_report(bench, preparing);
}

whorl_status wh_bench_points(wh_bench *bench) {
  problem p = {.bench = bench};
  const whorl_status status = measure(&p);
  whorl_points_destroy(p.points);
  whorl_locator_destroy(p.locator);
  return status;
}
