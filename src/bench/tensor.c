/* Tensor products on random cubes. Each rank takes its share of the elements. */
#include "bench/bench.h"

#include "base/polynomial.h"
#include "base/random.h"
#include "base/typed.h"
#include <whorl/tensor.h>

#include <math.h>
#include <stdio.h>

enum { CHECKED_CUBES = 16, LARGEST_CUBE = WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ };

typedef struct {
  int from, to;
  whorl_type type;
  bool listed;
} variant;

static const variant with_target[] = {{.from = 8, .to = 12}, {.from = 12, .to = 8}, {.from = 8, .to = 4},
                                      {.from = 4, .to = 8},  {.from = 8, .to = 8},  {.from = 10, .to = 14}};
static const variant others[] = {{.from = 2, .to = 4},
                                 {.from = 5, .to = 7},
                                 {.from = 6, .to = 9},
                                 {.from = 8, .to = 11},
                                 {.from = 11, .to = 8},
                                 {.from = 13, .to = 13},
                                 {.from = 16, .to = 16},
                                 {.from = 8, .to = 11, .type = WHORL_FLOAT32},
                                 {.from = 16, .to = 16, .type = WHORL_FLOAT32},
                                 {.from = 8, .to = 8, .listed = true},
                                 {.from = 8, .to = 1, .listed = true},
                                 {.from = 8, .to = 12, .listed = true},
                                 {.from = 12, .to = 8, .listed = true},
                                 {.from = 8, .to = 8, .type = WHORL_FLOAT32, .listed = true}};

typedef struct {
  whorl_stream *stream;
  whorl_tensor_data data;
  const int32_t *list;   /* reverses the elements */
  size_t value, in, out; /* bytes of a value; values in a cube of u and of v */
} problem;

/* Exact in either precision. Matrices and u are runs of this one sequence. */
static double number(size_t index) { return (float)wh_random(index); }

static void *numbers(wh_pool *pool, const problem *p, size_t count, bool on_device) {
  void *host = wh_pool_host(pool, count, p->value, "random numbers");
  if (!host) return NULL;
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < count; i++) wh_set_value(p->data.type, host, i, number(i));
  if (!on_device) return host;
  void *device = wh_pool_upload(pool, host, count, p->value, "random numbers");
  wh_pool_drop(pool, host);
  return device;
}

static void set_up(wh_pool *pool, bool listed, problem *p) {
  whorl_tensor_data *data = &p->data;
  const size_t elements = (size_t)data->elements, matrix = (size_t)data->from * data->to;
  data->u = numbers(pool, p, elements * p->in, true);
  data->v = wh_pool_device(pool, elements * p->out, p->value, "v");
  data->a = numbers(pool, p, (listed ? elements : 1) * matrix, listed);
  data->b = numbers(pool, p, (listed ? elements : 1) * matrix, listed);
  data->c = numbers(pool, p, (listed ? elements : 1) * matrix, listed);
  int32_t *list = listed ? wh_pool_host(pool, elements, sizeof *list, "a list") : NULL;
  if (!list) return;
  for (int32_t n = 0; n < data->elements; n++) list[n] = data->elements - 1 - n;
  p->list = wh_pool_upload(pool, list, elements, sizeof *list, "a list");
}

static whorl_status run(void *data) {
  const problem *p = data;
  return p->list ? whorl_tensor_apply_list(p->stream, &p->data, p->data.elements, p->list)
                 : whorl_tensor_apply(p->stream, &p->data);
}

/* Adds the squared errors of one cube of v, and its squared values. */
static whorl_status compare_cube(const problem *p, size_t entry, double *error, double *norm) {
  const size_t element = p->list ? p->data.elements - 1 - entry : entry,
               size = (size_t)p->data.from * p->data.to;
  double matrix[WH_MAX_NQ * WH_MAX_NQ], u[LARGEST_CUBE], expected[LARGEST_CUBE];
  union {
    double f64[LARGEST_CUBE];
    float f32[LARGEST_CUBE];
  } v;
  WH_CHECK(whorl_copy(p->stream->ctx, &v, (char *)p->data.v + entry * p->out * p->value, p->out * p->value));
  for (size_t i = 0; i < size; i++) matrix[i] = number((p->list ? entry * size : 0) + i);
  for (size_t i = 0; i < p->in; i++) u[i] = number(element * p->in + i);
  wh_apply_cubed(p->data.to, p->data.from, matrix, u, expected);
  for (size_t i = 0; i < p->out; i++) {
    *error += pow(wh_get_value(p->data.type, &v, i) - expected[i], 2);
    *norm += pow(expected[i], 2);
  }
  return WHORL_OK;
}

static whorl_status check(wh_bench *bench, const char *name, const problem *p) {
  double error = 0, norm = 0;
  whorl_status status = WHORL_OK;
  for (size_t n = 0; n < CHECKED_CUBES && p->data.elements > 0 && status == WHORL_OK; n++)
    status = compare_cube(p, n * (p->data.elements - 1) / (CHECKED_CUBES - 1), &error, &norm);
  WH_CHECK(wh_agree(bench->ctx, status));
  return wh_bench_check(bench, name, sqrt(error),
                        sqrt(norm) * (p->data.type == WHORL_FLOAT64 ? 1e-13 : 1e-5));
}

static whorl_status measure(wh_bench *bench, variant v) {
  const int32_t elements = wh_bench_share(bench, bench->elements);
  problem p = {
      .stream = bench->stream,
      .data = {.size = sizeof p.data, .type = v.type, .elements = elements, .from = v.from, .to = v.to},
      .value = wh_type_size(v.type),
      .in = (size_t)v.from * v.from * v.from,
      .out = (size_t)v.to * v.to * v.to};
  char name[64];
  snprintf(name, sizeof name, "tensor%s %d to %d, fp%zu", v.listed ? " list" : "", v.from, v.to, 8 * p.value);
  whorl_bench_row row = {.name = name};
  row.bytes = (double)(p.in + p.out + (v.listed ? 3 * v.from * v.to : 0)) * p.value * elements;
  set_up(&bench->pool, v.listed, &p);
  WH_CHECK(wh_agree(bench->ctx, bench->pool.status));
  WH_CHECK(wh_bench_time(bench, run, &p, &row.seconds));
  WH_CHECK(check(bench, name, &p));
  wh_pool_free(&bench->pool);
  return wh_bench_report(bench, row);
}

whorl_status wh_bench_tensor(wh_bench *bench) {
  const size_t targets = sizeof with_target / sizeof with_target[0];
  for (size_t i = 0; i < targets; i++) WH_CHECK(measure(bench, with_target[i]));
  if (!bench->all) return WHORL_OK;
  for (size_t i = 0; i < targets; i++)
    WH_CHECK(measure(bench, (variant){with_target[i].from, with_target[i].to, WHORL_FLOAT32, false}));
  for (size_t i = 0; i < sizeof others / sizeof others[0]; i++) WH_CHECK(measure(bench, others[i]));
  return WHORL_OK;
}
