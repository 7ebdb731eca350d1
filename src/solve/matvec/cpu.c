#include "solve/matvec/kernels.h"

enum { THREADED_ENTRIES = 20000 };

static inline float term(const wh_sparse_product *p, int32_t k) {
  const wh_entry e = p->entry[k];
  const bool in_u = e.column < p->split;
  return e.value * (in_u ? p->u : p->v)[in_u ? e.column : e.column - p->split];
}

static void sparse(whorl_stream *stream, wh_sparse_product p) {
  (void)stream;
#pragma omp parallel for schedule(static, 64) firstprivate(p) if (p.entries > THREADED_ENTRIES)
  for (int32_t i = 0; i < p.rows; i++) {
    float even = 0, odd = 0;
    int32_t k = p.start[i];
    for (; k + 1 < p.start[i + 1]; k += 2) {
      even += term(&p, k);
      odd += term(&p, k + 1);
    }
    if (k < p.start[i + 1]) even += term(&p, k);
    p.y[i] = p.scale * (even + odd) + (p.add ? p.add[i] : 0);
  }
}

static void dense(whorl_stream *stream, wh_dense_product p) {
  (void)stream;
#pragma omp parallel for if ((size_t)p.rows * p.columns > THREADED_ENTRIES)
  for (int32_t i = 0; i < p.rows; i++) {
    const float *row = p.value + (size_t)i * p.columns;
    float sum[WH_DENSE_COLUMNS] = {0};
    for (int32_t j = 0; j < p.columns; j += WH_DENSE_COLUMNS)
      for (int lane = 0; lane < WH_DENSE_COLUMNS; lane++)
        sum[lane] += row[j + lane] * p.u[p.column[j + lane]];
    p.y[i] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
  }
}

static void relax(whorl_stream *stream, wh_relaxation p) {
  (void)stream;
#pragma omp parallel for schedule(static, 256) firstprivate(p) if (p.entries > THREADED_ENTRIES)
  for (int32_t i = 0; i < p.rows; i++) {
    const double own = p.x && p.row_sum ? p.x[i] : 0;
    double sum = p.row_sum ? p.row_sum[i] * own : 0;
    for (int32_t k = p.start[i]; p.x && k < p.start[i + 1]; k++)
      sum += p.entry[k].value * (p.x[p.entry[k].column] - own);
    p.y[i] = (p.add ? p.add[i] : 0) + p.weight * (p.scale ? p.scale[i] : 1) * ((p.b ? p.b[i] : 0) - sum);
  }
}

const wh_matvec_kernels wh_matvec_cpu = {
    .sparse = sparse, .dense = dense, .relax = relax, .dense_limit = 256};
