/* A V-cycle with one diagonal smoothing step S before and after the correction from below is
 *
 *   M = (2 S - S A S) + Q M_below Q^T,   Q = (I - S A) P.
 *
 * With those matrices multiplied out, a level takes one product on the way down and one on the way up. */
#include "solve/coarse/cycle.h"

#include "solve/coarse/hypre.h"
#include "solve/coarse/schedule.h"
#include "solve/coarse/upload.h"
#include <math.h>

struct wh_cycle {
  whorl_stream *stream;
  const wh_matvec_kernels *kernels;
  int levels; /* above the dense one */
  wh_sparse_product down[WH_MOST_LEVELS], up[WH_MOST_LEVELS];
  wh_dense_product bottom;
  wh_schedule schedule;
  wh_sparse_product residual; /* only for several cycles */
};

/* Damped Jacobi, with the weight that measured best,
 * and held below 2 / sum |a_ij| so that it always converges. */
static double smoother_of(const wh_sparse *a, int32_t row) {
  double sum = 0;
  for (int32_t k = a->start[row]; k < a->start[row + 1]; k++) sum += fabs(a->value[k]);
  return sum > 0 ? fmin(0.77 / wh_sparse_diagonal(a, row), 1.9 / sum) : 0;
}

/* I - S A, or 2 S - S A S if `twice`, on the pattern of A. */
static wh_sparse smoothing_matrix(wh_pool *pool, const wh_sparse *a, const double *s, bool twice) {
  wh_sparse m = *a;
  m.value = wh_pool_host(pool, wh_sparse_entries(a), sizeof *m.value, "smoothing matrix");
  if (pool->status != WHORL_OK) return (wh_sparse){0};
  for (int32_t i = 0; i < a->rows; i++)
    for (int32_t k = a->start[i]; k < a->start[i + 1]; k++) {
      const double identity = a->column[k] == i, error = identity - s[i] * a->value[k];
      m.value[k] = twice ? (identity + error) * s[a->column[k]] : error;
    }
  return m;
}

static whorl_status add_level(wh_cycle *c, const wh_sparse *a, const wh_sparse *prolong, wh_pool *pool) {
  wh_pool scratch = {.ctx = pool->ctx};
  double *s = wh_pool_host(&scratch, a->rows, sizeof *s, "coarse smoother");
  for (int32_t i = 0; s && i < a->rows; i++) s[i] = smoother_of(a, i);
  const wh_sparse error = smoothing_matrix(&scratch, a, s, false),
                  twice = smoothing_matrix(&scratch, a, s, true);
  const wh_sparse q = wh_sparse_multiply(&scratch, &error, prolong);
  const wh_sparse down = wh_sparse_transpose(&scratch, &q), up = wh_sparse_beside(&scratch, &twice, &q);
  const int l = c->levels++;
  c->down[l] = wh_upload_sparse(pool, &down);
  c->up[l] = wh_upload_sparse(pool, &up);
  c->up[l].split = a->rows;
  const whorl_status st = scratch.status;
  wh_pool_free(&scratch);
  return st != WHORL_OK ? st : pool->status;
}

/* Gives each level below the first its right-hand side and its solution. */
static void connect_levels(wh_cycle *c, wh_pool *pool) {
  for (int l = 0; l < c->levels; l++) {
    float *b = wh_pool_device(pool, c->down[l].rows, sizeof *b, "coarse right-hand side");
    float *x = wh_pool_device(pool, c->down[l].rows, sizeof *x, "coarse solution");
    c->down[l].y = b;
    c->up[l].v = x;
    if (l + 1 < c->levels) {
      c->down[l + 1].u = c->up[l + 1].u = b;
      c->up[l + 1].y = x;
    } else {
      c->bottom.u = b;
      c->bottom.y = x;
    }
  }
}

static void run_cycle(const wh_cycle *c, const float *b, double weight, const float *add, float *x) {
  wh_sparse_product down = c->down[0], up = c->up[0];
  down.u = up.u = b;
  up.scale = (float)weight;
  up.add = add;
  up.y = x;
  c->kernels->sparse(c->stream, down);
  for (int l = 1; l < c->levels; l++) c->kernels->sparse(c->stream, c->down[l]);
  c->kernels->dense(c->stream, c->bottom);
  for (int l = c->levels - 1; l > 0; l--) c->kernels->sparse(c->stream, c->up[l]);
  c->kernels->sparse(c->stream, up);
}

void wh_cycle_solve(const wh_cycle *cycle, const float *b, float *x) {
  if (cycle->levels == 0) {
    wh_dense_product whole = cycle->bottom;
    whole.u = b;
    whole.y = x;
    cycle->kernels->dense(cycle->stream, whole);
    return;
  }
  wh_sparse_product residual = cycle->residual;
  residual.u = x;
  residual.add = b;
  run_cycle(cycle, b, cycle->schedule.weight[0], NULL, x);
  for (int k = 1; k < cycle->schedule.cycles; k++) {
    cycle->kernels->sparse(cycle->stream, residual);
    run_cycle(cycle, residual.y, cycle->schedule.weight[k], x, x);
  }
}

/* One cycle on host vectors, to measure its spectrum. */
typedef struct {
  const wh_cycle *cycle;
  const wh_sparse *matrix;
  float *host, *b, *x;
} trial;

static void try_matrix(void *data, const double *x, double *y) {
  const wh_sparse *a = ((const trial *)data)->matrix;
  for (int32_t i = 0; i < a->rows; i++) {
    y[i] = 0;
    for (int32_t k = a->start[i]; k < a->start[i + 1]; k++) y[i] += a->value[k] * x[a->column[k]];
  }
}

static void try_cycle(void *data, const double *b, double *x) {
  const trial *t = data;
  whorl_stream *stream = t->cycle->stream;
  const size_t n = (size_t)t->matrix->rows;
  for (size_t i = 0; i < n; i++) t->host[i] = (float)b[i];
  wh_stream_note(stream, whorl_copy(stream->ctx, t->b, t->host, n * sizeof *t->host));
  run_cycle(t->cycle, t->b, 1, NULL, t->x);
  wh_stream_note(stream, whorl_copy(stream->ctx, t->host, t->x, n * sizeof *t->host));
  for (size_t i = 0; i < n; i++) x[i] = t->host[i];
}

static whorl_status schedule_cycles(wh_cycle *c, const wh_sparse *a, wh_pool *scratch, wh_pool *pool) {
  trial t = {c, a, wh_pool_host(scratch, a->rows, sizeof *t.host, "trial vector"),
             wh_pool_device(scratch, a->rows, sizeof *t.b, "trial right-hand side"),
             wh_pool_device(scratch, a->rows, sizeof *t.x, "trial solution")};
  double *work = wh_pool_host(scratch, (size_t)WH_SCHEDULE_VECTORS * a->rows, sizeof *work, "trial vectors");
  WH_CHECK(scratch->status);
  c->schedule =
      wh_choose_schedule(&(wh_cycled_system){MPI_COMM_SELF, a->rows, 0, try_matrix, try_cycle, &t}, work);
  WH_CHECK(whorl_stream_synchronize(c->stream));
  if (c->schedule.cycles == 1) return WHORL_OK;
  c->residual = wh_upload_sparse(pool, a);
  c->residual.scale = -1;
  c->residual.y = wh_pool_device(pool, a->rows, sizeof *c->residual.y, "coarse residual");
  return pool->status;
}

static int32_t dense_rows(const wh_cycle *c, size_t bytes) {
  enum { ALWAYS_SMALL = 256 };
  const double affordable = bytes ? fmax(sqrt((double)bytes / sizeof(float)), ALWAYS_SMALL) : INFINITY;
  return (int32_t)fmin(c->kernels->dense_limit, affordable);
}

static whorl_status build(wh_cycle *c, const wh_sparse *matrix, int32_t limit, wh_pool *scratch,
                          wh_pool *pool) {
  wh_hierarchy h = {.levels = 1, .matrix = {*matrix}};
  if (wh_sparse_filled_rows(matrix) > limit) WH_CHECK(wh_coarsen(matrix, limit, scratch, &h));
  const wh_sparse *last = &h.matrix[h.levels - 1];
  if (wh_sparse_filled_rows(last) >
      limit) /* its rows are too weakly coupled to coarsen, so smoothing serves */
    h.prolong[h.levels++ - 1] = wh_sparse_allocate(scratch, last->rows, 0, 0);
  WH_CHECK(scratch->status);
  for (int l = 0; l + 1 < h.levels; l++) WH_CHECK(add_level(c, &h.matrix[l], &h.prolong[l], pool));
  WH_CHECK(wh_upload_inverse(pool, &h.matrix[h.levels - 1], &c->bottom));
  connect_levels(c, pool);
  WH_CHECK(pool->status);
  return c->levels ? schedule_cycles(c, matrix, scratch, pool) : WHORL_OK;
}

whorl_status wh_cycle_create(const wh_sparse *matrix, size_t dense_bytes, wh_pool *pool, wh_cycle **out) {
  wh_cycle *cycle = *out = wh_pool_host(pool, 1, sizeof *cycle, "coarse cycle");
  WH_CHECK(pool->status);
  cycle->stream = pool->ctx->stream;
  cycle->kernels = WH_BACKEND(pool->ctx, wh_matvec);
  wh_pool scratch = {.ctx = pool->ctx};
  const whorl_status st = build(cycle, matrix, dense_rows(cycle, dense_bytes), &scratch, pool);
  wh_pool_free(&scratch);
  return st;
}
