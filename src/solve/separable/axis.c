/* The eigenvectors of one axis of a box, for sums and for differences of partner nodes. */
#include "solve/separable/grid.h"

#include "base/blas_threads.h"
#include "base/polynomial.h"
#include "base/round_up.h"
#include <lapacke.h>
#include <math.h>

enum { LEAST_FOLDED_NODES = 16 };

static bool same_widths(int32_t count, const double *a, const double *b, int step) {
  for (int32_t i = 0; i < count; i++)
    if (fabs(a[i] - b[i * step]) > 5e-7 * a[i]) return false;
  return true;
}

bool wh_same_axis(const wh_line *a, const wh_line *b) {
  return a->periodic == b->periodic && a->cells == b->cells &&
         same_widths(a->cells * a->nq, a->jacobian, b->jacobian, 1);
}

/* A periodic axis may repeat after half its length, and any other may be its own mirror image. */
static wh_fold_axis choose_fold(const wh_line *a, const bool fixed[2]) {
  const int32_t n = a->nodes, points = a->cells * a->nq;
  const double *width = a->jacobian;
  const bool symmetric = a->periodic
                             ? a->cells % 2 == 0 && same_widths(points / 2, width, width + points / 2, 1)
                             : fixed[0] == fixed[1] && same_widths(points, width, width + points - 1, -1);
  wh_fold_axis f = {.nodes = n,
                    .first_free = fixed[0],
                    .end_free = n - fixed[1],
                    .blocks = 1,
                    .folded = n,
                    .partner_step = 1};
  if (symmetric && n >= LEAST_FOLDED_NODES) {
    f.blocks = 2;
    f.folded = (n + 1) / 2;
    f.partner_origin = a->periodic ? n / 2 : n - 1;
    f.partner_step = a->periodic ? 1 : -1;
  }
  f.size = (int32_t)wh_round_up(f.folded, WH_BLOCK_UNIT);
  return f;
}

/* One block's eigenproblem, on the n places from first_free on. */
typedef struct {
  const wh_fold_axis *fold;
  int block;
  int32_t n;
  double *stiffness, *mass, *eigenvalue;
} eigenproblem;

/* The row of the problem that a node adds to, or -1, and with which sign. */
static int32_t row_of(const eigenproblem *p, int32_t node, double *sign) {
  const wh_fold_axis *f = p->fold;
  node %= f->nodes;
  const bool partner = node >= f->folded;
  const int32_t row = (partner ? (node - f->partner_origin) * f->partner_step : node) - f->first_free;
  *sign = partner && p->block == 1 ? -1 : 1;
  return row < p->n ? row : -1;
}

static void assemble(const wh_line *a, eigenproblem *p) {
  const int nq = a->nq;
  double point[WH_MAX_NQ], weight[WH_MAX_NQ], d[WH_MAX_NQ * WH_MAX_NQ];
  wh_lobatto_rule(nq, point, weight);
  wh_derivative_matrix(nq, point, d);
  for (int32_t cell = 0; cell < a->cells; cell++) {
    const double *jacobian = a->jacobian + (size_t)cell * nq;
    int32_t row[WH_MAX_NQ];
    double sign[WH_MAX_NQ];
    for (int i = 0; i < nq; i++) row[i] = row_of(p, cell * (nq - 1) + i, &sign[i]);
    for (int i = 0; i < nq; i++) {
      if (row[i] < 0) continue;
      p->mass[row[i]] += weight[i] * jacobian[i];
      for (int j = 0; j < nq; j++)
        for (int q = 0; q < nq && row[j] >= 0; q++)
          p->stiffness[(size_t)row[i] * p->n + row[j]] +=
              sign[i] * sign[j] * d[q * nq + i] * d[q * nq + j] * weight[q] / jacobian[q];
    }
  }
}

/* Leaves the eigenvectors of B^-1/2 A B^-1/2 in place of A. */
static whorl_status decompose(wh_pool *scratch, eigenproblem *p) {
  const int32_t n = p->n, reals = 1 + 6 * n + 2 * n * n, integers = 3 + 5 * n;
  double *work = wh_pool_host(scratch, reals, sizeof *work, "eigenvalue work");
  lapack_int *integer_work = wh_pool_host(scratch, integers, sizeof *integer_work, "eigenvalue work");
  WH_CHECK(scratch->status);
  for (int32_t i = 0; i < n; i++)
    for (int32_t j = 0; j < n; j++) p->stiffness[(size_t)i * n + j] /= sqrt(p->mass[i] * p->mass[j]);
  const int threads = wh_set_blas_threads(1);
  const lapack_int fault = LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'L', n, p->stiffness, n, p->eigenvalue,
                                               work, reals, integer_work, integers);
  wh_set_blas_threads(threads);
  return fault ? wh_fail(scratch->ctx, WHORL_ERR_DIVERGED, "the eigenvectors of the box were not found")
               : WHORL_OK;
}

static whorl_status solve_block(const wh_line *a, const wh_fold_axis *f, int block, wh_pool *scratch,
                                float *basis, float *eigenvalue) {
  /* A node that is its own partner has no difference. */
  const int32_t end = f->blocks == 1 ? f->end_free
                      : block == 0   ? f->folded
                                     : f->nodes / 2,
                n = end - f->first_free;
  if (n <= 0) return WHORL_OK;
  eigenproblem p = {f,
                    block,
                    n,
                    wh_pool_host(scratch, (size_t)n * n, sizeof(double), "stiffness of an axis"),
                    wh_pool_host(scratch, n, sizeof(double), "mass of an axis"),
                    wh_pool_host(scratch, n, sizeof(double), "eigenvalues of an axis")};
  WH_CHECK(scratch->status);
  assemble(a, &p);
  WH_CHECK(decompose(scratch, &p));
  if (block == 0 && f->end_free - f->first_free == f->nodes) p.eigenvalue[0] = 0;
  for (int32_t mode = 0; mode < n; mode++) {
    eigenvalue[mode] = (float)p.eigenvalue[mode];
    for (int32_t i = 0; i < n; i++) {
      /* Modes of a stretched axis die out, and their tails would be slow subnormal numbers. */
      const double value = p.stiffness[(size_t)mode * n + i];
      basis[(size_t)mode * f->size + f->first_free + i] =
          fabs(value) < 1e-12 ? 0 : (float)(value / sqrt(p.mass[i]));
    }
  }
  return WHORL_OK;
}

whorl_status wh_diagonalise_axis(const wh_line *axis, const bool fixed[2], wh_pool *pool, wh_fold_axis *out) {
  *out = choose_fold(axis, fixed);
  const size_t size = out->size, modes = out->blocks * size;
  wh_pool scratch = {.ctx = pool->ctx};
  float *basis = wh_pool_host(&scratch, modes * size, sizeof *basis, "basis of an axis");
  float *eigenvalue = wh_pool_host(&scratch, modes, sizeof *eigenvalue, "eigenvalues of an axis");
  whorl_status st;
  WH_TRY(scratch.status);
  for (int b = 0; b < out->blocks; b++)
    WH_TRY(solve_block(axis, out, b, &scratch, basis + b * size * size, eigenvalue + b * size));
  out->basis = wh_pool_upload(pool, basis, modes * size, sizeof *basis, "basis of an axis");
  out->eigenvalue = wh_pool_upload(pool, eigenvalue, modes, sizeof *eigenvalue, "eigenvalues of an axis");
  st = pool->status;
done:
  wh_pool_free(&scratch);
  return st;
}
