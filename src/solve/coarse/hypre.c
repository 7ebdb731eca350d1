/* hypre is never finalised, and its error flag is left as it was found, since the host program may use it. */
#include "solve/coarse/hypre.h"

#include "solve/coarse/schedule.h"
#include <HYPRE.h>
#include <_hypre_parcsr_ls.h>

/* Its vectors and matrices are read in place. */
#if defined(HYPRE_USING_GPU) || defined(HYPRE_SINGLE) || defined(HYPRE_LONG_DOUBLE) || defined(HYPRE_COMPLEX)
#error "Whorl needs a hypre that was built for the CPU, in double precision"
#endif

/* hypre's codes. */
enum {
  COARSEN_HMIS = 10,
  INTERPOLATE_EXTENDED = 6,
  RELAX_JACOBI = 0,
  RELAX_L1_SYMMETRIC = 8,
  ON_COARSEST = 3
};

/* In a flat trilinear element, the diagonals of a side couple a quarter as strongly as its short edges.
 * Taking them for strong would coarsen along the long axes. */
static const double strong_threshold = 0.45;

typedef struct {
  HYPRE_IJMatrix entries;
  HYPRE_ParCSRMatrix matrix;
  HYPRE_ParVector in, out;
  HYPRE_Solver amg;
} amg_system;

struct wh_boomer {
  wh_pool pool;
  amg_system system;
  wh_schedule schedule;
  int32_t count;
  bool *is_free;
  double *work; /* WH_SCHEDULE_VECTORS vectors */
};

static double *values_of(HYPRE_ParVector v) { return hypre_VectorData(hypre_ParVectorLocalVector(v)); }

static void free_system(amg_system *s) {
  if (s->amg) HYPRE_BoomerAMGDestroy(s->amg);
  if (s->in) HYPRE_ParVectorDestroy(s->in);
  if (s->out) HYPRE_ParVectorDestroy(s->out);
  if (s->entries) HYPRE_IJMatrixDestroy(s->entries);
}

/* hypre needs a diagonal, so an empty row gets a 1. `column` has room for a row. */
static void add_rows(HYPRE_IJMatrix entries, const wh_coarse_matrix *m, HYPRE_BigInt *column) {
  const wh_sparse *a = &m->share;
  for (int32_t i = 0; i < a->rows; i++) {
    const HYPRE_BigInt row = (HYPRE_BigInt)(m->row ? m->row[i] : i);
    const int32_t *local = a->column + a->start[i];
    const double one = 1;
    HYPRE_Int length = a->start[i + 1] - a->start[i];
    for (HYPRE_Int k = 0; k < length; k++) column[k] = (HYPRE_BigInt)(m->row ? m->row[local[k]] : local[k]);
    if (length)
      HYPRE_IJMatrixAddToValues(entries, 1, &length, &row, column, a->value + a->start[i]);
    else
      HYPRE_IJMatrixAddToValues(entries, 1, &(HYPRE_Int){1}, &row, &row, &one);
  }
}

static amg_system make_system(MPI_Comm comm, const wh_coarse_matrix *m, HYPRE_BigInt *column) {
  amg_system s = {0};
  HYPRE_BigInt range[2] = {(HYPRE_BigInt)m->first, (HYPRE_BigInt)(m->first + m->owned)};
  HYPRE_Init();
  HYPRE_IJMatrixCreate(comm, range[0], range[1] - 1, range[0], range[1] - 1, &s.entries);
  HYPRE_IJMatrixSetObjectType(s.entries, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(s.entries);
  add_rows(s.entries, m, column);
  HYPRE_IJMatrixAssemble(s.entries);
  HYPRE_IJMatrixGetObject(s.entries, (void **)&s.matrix);
  HYPRE_ParVectorCreate(comm, (HYPRE_BigInt)m->rows, range, &s.in);
  HYPRE_ParVectorCreate(comm, (HYPRE_BigInt)m->rows, range, &s.out);
  HYPRE_ParVectorInitialize(s.in);
  HYPRE_ParVectorInitialize(s.out);
  HYPRE_BoomerAMGCreate(&s.amg);
  HYPRE_BoomerAMGSetCoarsenType(s.amg, COARSEN_HMIS);
  HYPRE_BoomerAMGSetStrongThreshold(s.amg, strong_threshold);
  HYPRE_BoomerAMGSetInterpType(s.amg, INTERPOLATE_EXTENDED);
  HYPRE_BoomerAMGSetPMaxElmts(s.amg, 4);
  HYPRE_BoomerAMGSetMaxLevels(s.amg, WH_MOST_LEVELS - 1);
  HYPRE_BoomerAMGSetMaxIter(s.amg, 1);
  HYPRE_BoomerAMGSetTol(s.amg, 0);
  return s;
}

/* Ends a set-up that began with `host_flag = take_flag()`. */
static whorl_status restore_flag(whorl_context *ctx, HYPRE_Int host_flag) {
  const int flag = (int)HYPRE_GetError();
  hypre_error_flag = host_flag;
  return flag
             ? wh_fail(ctx, WHORL_ERR_DIVERGED, "BoomerAMG could not coarsen the mesh (hypre error %d)", flag)
             : WHORL_OK;
}

static HYPRE_Int take_flag(void) {
  const HYPRE_Int flag = HYPRE_GetError();
  HYPRE_ClearAllErrors();
  return flag;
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
  const HYPRE_Int host_flag = take_flag();
  const wh_coarse_matrix whole = {.share = *matrix, .owned = matrix->rows, .rows = matrix->rows};
  amg_system s = make_system(MPI_COMM_SELF, &whole, column);
  HYPRE_BoomerAMGSetMaxCoarseSize(s.amg, bottom);
  HYPRE_BoomerAMGSetRelaxType(s.amg, RELAX_JACOBI); /* which needs no set-up */
  HYPRE_BoomerAMGSetCycleRelaxType(s.amg, RELAX_JACOBI, ON_COARSEST);
  HYPRE_BoomerAMGSetup(s.amg, s.matrix, s.in, s.out);
  const whorl_status st = restore_flag(pool->ctx, host_flag);
  const hypre_ParAMGData *amg = (const hypre_ParAMGData *)s.amg;
  *out = (wh_hierarchy){.levels = (int)hypre_ParAMGDataNumLevels(amg), .matrix = {*matrix}};
  for (int l = 1; st == WHORL_OK && l < out->levels; l++) {
    out->matrix[l] = copy_matrix(pool, hypre_ParAMGDataAArray(amg)[l]);
    out->prolong[l - 1] = copy_matrix(pool, hypre_ParAMGDataPArray(amg)[l - 1]);
  }
  free_system(&s);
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
  if ((HYPRE_BigInt)matrix->rows != matrix->rows)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "%lld vertices need a hypre with 64-bit indices",
                   (long long)matrix->rows);
  b->count = matrix->owned;
  b->is_free = wh_pool_host(&b->pool, b->count, sizeof *b->is_free, "free coarse rows");
  b->work = wh_pool_host(&b->pool, (size_t)WH_SCHEDULE_VECTORS * b->count, sizeof *b->work, "coarse work");
  HYPRE_BigInt *column = wh_pool_host(&b->pool, matrix->share.columns, sizeof *column, "columns for hypre");
  WH_CHECK(wh_agree(ctx, b->pool.status));
  for (int32_t i = 0; i < b->count; i++) b->is_free[i] = !fixed || !fixed[i];
  const HYPRE_Int host_flag = take_flag();
  b->system = make_system(ctx->comm, matrix, column);
  HYPRE_BoomerAMGSetRelaxType(b->system.amg, RELAX_L1_SYMMETRIC);
  HYPRE_BoomerAMGSetup(b->system.amg, b->system.matrix, b->system.in, b->system.out);
  WH_CHECK(wh_agree(ctx, restore_flag(ctx, host_flag)));
  const wh_cycled_system system = {ctx->comm, b->count, matrix->first, apply_matrix, apply_cycle, b};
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
  free_system(&boomer->system);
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
