/* Tensor products, and the products of algebraic multigrid. */
#include "selftest/trial.h"

#include "base/typed.h"
#include "sem/tensor/kernels.h"
#include "solve/matvec/kernels.h"
#include <math.h>
#include <stdio.h>
#include <whorl/tensor.h>

WH_COVERS(wh_tensor_kernels, 2);
WH_COVERS(wh_matvec_kernels, 4); /* with its limit */

enum { CUBES = 3 };

/* Cube n of u is a product of three lines, so its image is the product of their images. All values are
 * taken as positive, so that no sum cancels. */
typedef struct {
  int from, to;
  const double *lines; /* [cube][axis][from] */
  double *matrices;    /* [axis][cube][to][from] */
} tensor_case;

static void fill_cube(int size, double line[3][WH_MAX_NQ], double *cube) {
  for (int k = 0; k < size; k++)
    for (int j = 0; j < size; j++)
      for (int i = 0; i < size; i++) *cube++ = line[0][i] * line[1][j] * line[2][k];
}

/* Cube n of u, and as cube `entry` of v its image under the matrices of cube `owner`. */
static void fill_cubes(const tensor_case *c, int n, int entry, int owner, double *u, double *v) {
  double line[3][WH_MAX_NQ], image[3][WH_MAX_NQ] = {{0}};
  for (int axis = 0; axis < 3; axis++)
    for (int j = 0; j < c->from; j++) {
      line[axis][j] = fabs(c->lines[(3 * n + axis) * c->from + j]);
      for (int i = 0; i < c->to; i++)
        image[axis][i] += c->matrices[((CUBES * axis + owner) * c->to + i) * c->from + j] * line[axis][j];
    }
  fill_cube(c->from, line, u + n * c->from * c->from * c->from);
  fill_cube(c->to, image, v + entry * c->to * c->to * c->to);
}

static whorl_status check_tensor(wh_trial *t, int from, int to, whorl_type type, bool listed) {
  static const double list[CUBES] = {2, 0, 1};
  const size_t in = (size_t)CUBES * from * from * from, out = (size_t)CUBES * to * to * to,
               per_axis = (size_t)CUBES * to * from, bytes = per_axis * wh_type_size(type);
  const tensor_case c = {from, to, wh_trial_noise(t, (size_t)CUBES * 3 * from, 1),
                         wh_trial_noise(t, 3 * per_axis, 2)};
  double *u = wh_trial_zeros(t, in), *v = wh_trial_zeros(t, out);
  char *on_host = wh_pool_host(&t->pool, 3, bytes, "matrices"), name[64];
  WH_CHECK(t->pool.status);
  for (size_t i = 0; i < 3 * per_axis; i++) c.matrices[i] = fabs(c.matrices[i]);
  for (int n = 0; n < CUBES; n++) fill_cubes(&c, listed ? (int)list[n] : n, n, listed ? n : 0, u, v);
  const char *on_device = wh_trial_upload(t, type, c.matrices, 3 * per_axis),
             *m = listed ? on_device : on_host;
  const int32_t *entries = wh_trial_upload(t, WHORL_INT32, list, CUBES);
  whorl_tensor_data data = {sizeof data, type, CUBES, from, to, .u = wh_trial_upload(t, type, u, in)};
  data.v = wh_trial_upload(t, type, NULL, out);
  WH_CHECK(t->pool.status);
  WH_CHECK(whorl_copy(t->ctx, on_host, on_device, 3 * bytes));
  data.a = m, data.b = m + bytes, data.c = m + 2 * bytes;
  WH_CHECK(listed ? whorl_tensor_apply_list(t->ctx->stream, &data, CUBES, entries)
                  : whorl_tensor_apply(t->ctx->stream, &data));
  snprintf(name, sizeof name, "from %d to %d points%s", from, to, listed ? ", listed" : "");
  return wh_trial_expect(t, name, type, data.v, v, out, wh_rounding(type));
}

whorl_status wh_check_tensor(wh_trial *t) {
  for (int from = 1; from <= WH_MAX_NQ; from++)
    for (int to = 1; to <= WH_MAX_NQ; to++)
      for (int kind = 0; kind < 4; kind++) {
        WH_CHECK(check_tensor(t, from, to, kind % 2 ? WHORL_FLOAT32 : WHORL_FLOAT64, kind / 2));
        wh_pool_free(&t->pool);
      }
  return WHORL_OK;
}

enum { ROWS = 301, COLUMNS = 1500, SPLIT = 700 };

/* The rows have from 0 to `longest` entries. */
static whorl_status check_sparse(wh_trial *t, int longest) {
  const double *x = wh_trial_noise(t, COLUMNS, 1), *value = wh_trial_noise(t, (size_t)ROWS * longest, 2);
  double *y = wh_trial_noise(t, ROWS, 3), start[ROWS + 1] = {0};
  wh_entry *entry = wh_pool_host(&t->pool, (size_t)ROWS * longest, sizeof *entry, "entries");
  wh_sparse_product p = {ROWS, .split = SPLIT, .add = wh_trial_upload(t, WHORL_FLOAT32, y, ROWS),
                         .scale = -0.5F};
  WH_CHECK(t->pool.status);
  for (int i = 0; i < ROWS; i++) {
    for (int k = 0; k < i % (longest + 1); k++, p.entries++) {
      entry[p.entries] = (wh_entry){37 * p.entries % COLUMNS, (float)value[p.entries]};
      y[i] += p.scale * value[p.entries] * x[entry[p.entries].column];
    }
    start[i + 1] = p.entries;
  }
  p.start = wh_trial_upload(t, WHORL_INT32, start, ROWS + 1);
  p.entry = wh_pool_upload(&t->pool, entry, p.entries, sizeof *entry, "entries");
  p.u = wh_trial_upload(t, WHORL_FLOAT32, x, SPLIT);
  p.v = wh_trial_upload(t, WHORL_FLOAT32, x + SPLIT, COLUMNS - SPLIT);
  p.y = wh_trial_upload(t, WHORL_FLOAT32, NULL, ROWS);
  WH_CHECK(t->pool.status);
  WH_BACKEND(t->ctx, wh_matvec)->sparse(t->ctx->stream, p);
  return wh_trial_expect(t, "the sparse product", WHORL_FLOAT32, p.y, y, ROWS, wh_rounding(WHORL_FLOAT32));
}

static whorl_status check_relaxation(wh_trial *t, int longest) {
  const double *x = wh_trial_noise(t, COLUMNS, 1), *value = wh_trial_noise(t, (size_t)ROWS * longest, 2);
  const double *b = wh_trial_noise(t, ROWS, 3), *row_sum = wh_trial_noise(t, ROWS, 4),
               *scale = wh_trial_noise(t, ROWS, 5);
  double y[ROWS], start[ROWS + 1] = {0};
  wh_entry *entry = wh_pool_host(&t->pool, (size_t)ROWS * longest, sizeof *entry, "entries");
  wh_relaxation p = {.rows = ROWS, .weight = 0.75};
  WH_CHECK(t->pool.status);
  for (int i = 0; i < ROWS; i++) {
    double sum = (float)row_sum[i] * x[i];
    for (int k = 0; k < i % (longest + 1); k++, p.entries++) {
      entry[p.entries] = (wh_entry){37 * p.entries % COLUMNS, (float)value[p.entries]};
      sum += entry[p.entries].value * (x[entry[p.entries].column] - x[i]);
    }
    y[i] = x[i] + p.weight * (float)scale[i] * (b[i] - sum);
    start[i + 1] = p.entries;
  }
  p.start = wh_trial_upload(t, WHORL_INT32, start, ROWS + 1);
  p.entry = wh_pool_upload(&t->pool, entry, p.entries, sizeof *entry, "entries");
  p.row_sum = wh_trial_upload(t, WHORL_FLOAT32, row_sum, ROWS);
  p.scale = wh_trial_upload(t, WHORL_FLOAT32, scale, ROWS);
  p.add = p.x = wh_trial_upload(t, WHORL_FLOAT64, x, COLUMNS);
  p.b = wh_trial_upload(t, WHORL_FLOAT64, b, ROWS);
  p.y = wh_trial_upload(t, WHORL_FLOAT64, NULL, ROWS);
  WH_CHECK(t->pool.status);
  WH_BACKEND(t->ctx, wh_matvec)->relax(t->ctx->stream, p);
  return wh_trial_expect(t, "the relaxation", WHORL_FLOAT64, p.y, y, ROWS, wh_rounding(WHORL_FLOAT64));
}

static whorl_status check_dense(wh_trial *t) {
  const size_t values = (size_t)(ROWS + WH_DENSE_ROWS) * COLUMNS;
  const double *x = wh_trial_noise(t, COLUMNS, 1), *value = wh_trial_noise(t, values, 2);
  double column[COLUMNS], y[ROWS] = {0};
  WH_CHECK(t->pool.status);
  for (int j = 0; j < COLUMNS; j++) column[j] = 37 * j % COLUMNS;
  for (int n = 0; n < ROWS * COLUMNS; n++) y[n / COLUMNS] += value[n] * x[(int)column[n % COLUMNS]];
  const wh_dense_product p = {ROWS,
                              COLUMNS,
                              wh_trial_upload(t, WHORL_INT32, column, COLUMNS),
                              wh_trial_upload(t, WHORL_FLOAT32, value, values),
                              wh_trial_upload(t, WHORL_FLOAT32, x, COLUMNS),
                              wh_trial_upload(t, WHORL_FLOAT32, NULL, ROWS)};
  WH_CHECK(t->pool.status);
  WH_BACKEND(t->ctx, wh_matvec)->dense(t->ctx->stream, p);
  return wh_trial_expect(t, "the dense product", WHORL_FLOAT32, p.y, y, ROWS, wh_rounding(WHORL_FLOAT32));
}

/* A GPU gives a row from 1 to 32 threads, by the mean length. */
whorl_status wh_check_matvec(wh_trial *t) {
  for (int longest = 7; longest < ROWS; longest = 2 * longest + 1) {
    WH_CHECK(check_sparse(t, longest));
    WH_CHECK(check_relaxation(t, longest));
  }
  return check_dense(t);
}
