#include "solve/coarse/hypre.h"

#include "solve/amg.h"
#include "solve/coarse/schedule.h"

/* In a flat trilinear element, the diagonals of a side couple a quarter as strongly as its short edges.
 * Taking them for strong would coarsen along the long axes. */
static const double strong_threshold = 0.45;

struct wh_boomer {
  wh_pool pool;
  wh_amg system;
  wh_schedule schedule;
  int32_t count;
  bool *is_free;
  double *work; /* WH_SCHEDULE_VECTORS vectors */
};

static double *values_of(HYPRE_ParVector v) { return hypre_VectorData(hypre_ParVectorLocalVector(v)); }

/* hypre needs a diagonal, so an empty row gets a 1. `column` has room for a row. */
static void add_rows(HYPRE_IJMatrix entries, const wh_coarse_matrix *m, HYPRE_BigInt *column) {
  const wh_sparse *a = &m->share;
  const int64_t *row_of = m->rows.of_node;
  for (int32_t i = 0; i < a->rows; i++) {
    const HYPRE_BigInt row = (HYPRE_BigInt)(row_of ? row_of[i] : i);
    const int32_t *local = a->column + a->start[i];
    const double one = 1;
    HYPRE_Int length = a->start[i + 1] - a->start[i];
    for (HYPRE_Int k = 0; k < length; k++) column[k] = (HYPRE_BigInt)(row_of ? row_of[local[k]] : local[k]);
    if (length)
      HYPRE_IJMatrixAddToValues(entries, 1, &length, &row, column, a->value + a->start[i]);
    else
      HYPRE_IJMatrixAddToValues(entries, 1, &(HYPRE_Int){1}, &row, &row, &one);
  }
}

static wh_amg make_system(MPI_Comm comm, const wh_coarse_matrix *m, HYPRE_BigInt *column) {
  const wh_amg s = wh_amg_open(comm, &m->rows, NULL);
  add_rows(s.entries, m, column);
  HYPRE_BoomerAMGSetStrongThreshold(s.amg, strong_threshold);
  HYPRE_BoomerAMGSetMaxLevels(s.amg, WH_MOST_LEVELS - 1);
  return s;
}

static wh_sparse copy_matrix(wh_pool *pool, hypre_ParCSRMatrix *matrix) {
  const hypre_CSRMatrix *from = hypre_ParCSRMatrixDiag(matrix);
  const int32_t rows = (int32_t)hypre_CSRMatrixNumRows(from);
  wh_sparse a =
      wh_sparse_allocate(pool, rows, (int32_t)hypre_CSRMatrixNumCols(from), hypre_CSRMatrixI(from)[rows]);
  for (int32_t i = 0; i < a.rows; i++) a.start[i + 1] = (int32_t)hypre_CSRMatrixI(from)[i + 1];
  for (int32_t k = 0; k < wh_sparse_entries(&a); k++) {
    a.column[k] = (int32_t)hypre_CSRMatrixJ(from)[k];
    a.value[k] = hypre_CSRMatrixData(from)[k];
  }
  return a;
}

whorl_status wh_coarsen(const wh_sparse *matrix, int32_t bottom, wh_pool *pool, wh_hierarchy *out) {
  HYPRE_BigInt *column = wh_pool_host(pool, matrix->columns, sizeof *column, "columns for hypre");
  WH_CHECK(pool->status);
  const wh_coarse_matrix whole = {.share = *matrix, .rows = {.owned = matrix->rows, .total = matrix->rows}};
  wh_amg s = make_system(MPI_COMM_SELF, &whole, column);
  HYPRE_BoomerAMGSetMaxCoarseSize(s.amg, bottom);
  const whorl_status st = wh_amg_coarsen(pool->ctx, &s, false);
  const hypre_ParAMGData *amg = (const hypre_ParAMGData *)s.amg;
  *out = (wh_hierarchy){.levels = (int)hypre_ParAMGDataNumLevels(amg), .matrix = {*matrix}};
  for (int l = 1; st == WHORL_OK && l < out->levels; l++) {
    out->matrix[l] = copy_matrix(pool, hypre_ParAMGDataAArray(amg)[l]);
    out->prolong[l - 1] = copy_matrix(pool, hypre_ParAMGDataPArray(amg)[l - 1]);
  }
  wh_amg_free(&s);
  return st != WHORL_OK ? st : pool->status;
}

static void apply_matrix(void *data, const double *x, double *y) {
  const wh_boomer *b = data;
  for (int32_t i = 0; i < b->count; i++) values_of(b->system.in)[i] = x[i];
  HYPRE_ParCSRMatrixMatvec(1, b->system.matrix, b->system.in, 0, b->system.out);
  for (int32_t i = 0; i < b->count; i++) y[i] = values_of(b->system.out)[i];
}

static void apply_cycle(void *data, const double *rhs, double *x) {
  const wh_boomer *b = data;
  for (int32_t i = 0; i < b->count; i++) values_of(b->system.in)[i] = b->is_free[i] ? rhs[i] : 0;
  HYPRE_ParVectorSetConstantValues(b->system.out, 0);
  HYPRE_BoomerAMGSolve(b->system.amg, b->system.matrix, b->system.in, b->system.out);
  for (int32_t i = 0; i < b->count; i++) x[i] = values_of(b->system.out)[i];
}

static whorl_status set_up_boomer(wh_boomer *b, const wh_coarse_matrix *matrix, const uint8_t *fixed) {
  whorl_context *ctx = b->pool.ctx;
  WH_CHECK(wh_amg_check_size(ctx, matrix->rows.total));
  b->count = matrix->rows.owned;
  b->is_free = wh_pool_host(&b->pool, b->count, sizeof *b->is_free, "free coarse rows");
  b->work = wh_pool_host(&b->pool, (size_t)WH_SCHEDULE_VECTORS * b->count, sizeof *b->work, "coarse work");
  HYPRE_BigInt *column = wh_pool_host(&b->pool, matrix->share.columns, sizeof *column, "columns for hypre");
  WH_CHECK(wh_agree(ctx, b->pool.status));
  for (int32_t i = 0; i < b->count; i++) b->is_free[i] = !fixed || !fixed[i];
  b->system = make_system(ctx->comm, matrix, column);
  WH_CHECK(wh_agree(ctx, wh_amg_coarsen(ctx, &b->system, true)));
  const wh_cycled_system system = {ctx->comm, b->count, matrix->rows.first, apply_matrix, apply_cycle, b};
  b->schedule = wh_choose_schedule(&system, b->work);
  return WHORL_OK;
}

whorl_status wh_boomer_create(whorl_context *ctx, const wh_coarse_matrix *matrix, const uint8_t *fixed,
                              wh_boomer **out) {
  wh_pool pool = {.ctx = ctx};
  wh_boomer *boomer = wh_pool_host(&pool, 1, sizeof *boomer, "BoomerAMG");
  if (boomer) boomer->pool = pool;
  whorl_status st = wh_agree(ctx, pool.status);
  if (st == WHORL_OK && boomer) st = set_up_boomer(boomer, matrix, fixed);
  if (st != WHORL_OK) wh_boomer_destroy(boomer);
  *out = st == WHORL_OK ? boomer : NULL;
  return st;
}

void wh_boomer_destroy(wh_boomer *boomer) {
  if (!boomer) return;
  wh_amg_free(&boomer->system);
  wh_pool_free(&boomer->pool);
}

void wh_boomer_solve(wh_boomer *boomer, const float *b, float *x) {
  const int32_t n = boomer->count;
  double *sum = boomer->work, *r = sum + n;
  for (int32_t i = 0; i < n; i++) sum[i] = r[i] = 0;
  for (int k = 0; k < boomer->schedule.cycles; k++) {
    if (k) apply_matrix(boomer, sum, r);
    for (int32_t i = 0; i < n; i++) r[i] = b[i] - r[i];
    apply_cycle(boomer, r, r);
    for (int32_t i = 0; i < n; i++) sum[i] += boomer->schedule.weight[k] * r[i];
  }
  for (int32_t i = 0; i < n; i++) x[i] = (float)sum[i];
}
