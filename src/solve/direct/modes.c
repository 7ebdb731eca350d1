/* With G the weighted derivative at the quadrature points, A = G^T G. */
#include "solve/direct/modes.h"

#include "base/blas_threads.h"
#include "base/round_up.h"
#include <cblas.h>
#include <lapacke.h>

/* A symmetric eigensolver errs by the rounding of the largest eigenvalue. Beyond this ratio to the smallest,
 * the singular values of G serve, whose ratio is its square root. */
static const double most_spread = 1e9;

typedef struct {
  int32_t n, points;
  double *mass;       /* [n] */
  double *gradient;   /* [n][points]: G B^-1/2 */
  double *vector;     /* [mode][n], of B^-1/2 A B^-1/2 */
  double *eigenvalue; /* [mode], ascending */
} eigenproblem;

/* Returns roughly the ratio of the largest eigenvalue to the smallest. */
static double assemble(const wh_line *line, int32_t first_free, eigenproblem *p) {
  const int nq = line->nq;
  double point[WH_MAX_NQ], weight[WH_MAX_NQ], d[WH_MAX_NQ * WH_MAX_NQ], length = 0, largest = 0;
  wh_lobatto_rule(nq, point, weight);
  wh_derivative_matrix(nq, point, d);
  for (int32_t cell = 0; cell < line->cells; cell++)
    for (int i = 0; i < nq; i++) {
      const double *jacobian = line->jacobian + (size_t)cell * nq;
      const int32_t row = (cell * (nq - 1) + i) % line->nodes - first_free;
      length += weight[i] * jacobian[i];
      if (row < 0 || row >= p->n) continue;
      p->mass[row] += weight[i] * jacobian[i];
      for (int q = 0; q < nq; q++)
        p->gradient[(size_t)row * p->points + (size_t)cell * nq + q] +=
            d[q * nq + i] * sqrt(weight[q] / jacobian[q]);
    }
  for (int32_t row = 0; row < p->n; row++) {
    double *column = p->gradient + (size_t)row * p->points;
    cblas_dscal(p->points, 1 / sqrt(p->mass[row]), column, 1);
    largest = fmax(largest, cblas_dnrm2(p->points, column, 1));
  }
  return pow(largest * length / M_PI, 2);
}

static lapack_int by_eigenvalues(eigenproblem *p) {
  cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, p->n, p->points, 1, p->gradient, p->points, 0, p->vector,
              p->n);
  return LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', p->n, p->vector, p->n, p->eigenvalue);
}

static lapack_int by_singular_values(eigenproblem *p) {
  const int32_t n = p->n;
  const lapack_int fault = LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'O', p->points, n, p->gradient, p->points,
                                          p->eigenvalue, NULL, 1, p->vector, n);
  for (int32_t mode = 0; mode < n; mode++)
    cblas_dcopy(n, p->vector + n - 1 - mode, n, p->gradient + (size_t)mode * n, 1);
  p->vector = p->gradient;
  for (int32_t mode = 0; mode < n; mode++) p->eigenvalue[mode] *= p->eigenvalue[mode];
  cblas_dswap(n / 2, p->eigenvalue, 1, p->eigenvalue + n - n / 2, -1);
  return fault;
}

static void place_mode(const eigenproblem *p, int32_t from, int32_t to, wh_modes *out) {
  for (int32_t i = 0; i < p->n; i++) {
    /* Modes of a stretched line die out, and their tails would be slow subnormal numbers. */
    const double value = p->vector[(size_t)from * p->n + i];
    out->basis[(size_t)i * out->width + to] = fabs(value) < 1e-30 ? 0 : value / sqrt(p->mass[i]);
  }
}

static bool has_twin(const eigenproblem *p, int32_t mode, double tolerance) {
  return mode + 1 < p->n && p->eigenvalue[mode + 1] - p->eigenvalue[mode] <= tolerance * p->eigenvalue[mode];
}

static void arrange(const eigenproblem *p, double tolerance, wh_modes *out) {
  for (int32_t mode = 0; mode < p->n; mode += 1 + has_twin(p, mode, tolerance)) out->factors++;
  int32_t next[2] = {p->n - out->factors, 0}; /* factor without a twin, and with one */
  for (int32_t mode = 0; mode < p->n;) {
    const bool twin = has_twin(p, mode, tolerance);
    const int32_t factor = next[twin]++;
    out->eigenvalue[factor] = (p->eigenvalue[mode] + p->eigenvalue[mode + twin]) / 2;
    place_mode(p, mode++, factor, out);
    if (twin) place_mode(p, mode++, out->factors + factor, out);
  }
}

static whorl_status solve(const wh_line *line, double tolerance, wh_pool *scratch, wh_modes *out) {
  const int32_t n = out->modes;
  eigenproblem p = {.n = n, .points = line->cells * line->nq};
  p.mass = wh_pool_host(scratch, n, sizeof(double), "mass of a line");
  p.gradient = wh_pool_host(scratch, (size_t)n * p.points, sizeof(double), "gradient of a line");
  p.vector = wh_pool_host(scratch, (size_t)n * n, sizeof(double), "modes of a line");
  p.eigenvalue = wh_pool_host(scratch, n, sizeof(double), "eigenvalues of a line");
  WH_CHECK(scratch->status);
  const int threads = wh_set_blas_threads(1);
  const lapack_int fault =
      assemble(line, out->first_free, &p) > most_spread ? by_singular_values(&p) : by_eigenvalues(&p);
  wh_set_blas_threads(threads);
  if (fault) return wh_fail(scratch->ctx, WHORL_ERR_DIVERGED, "the modes along the extrusion were not found");
  if (n == line->nodes) {
    const double length = cblas_dasum(n, p.mass, 1);
    p.eigenvalue[0] = 0;
    for (int32_t i = 0; i < n; i++) p.vector[i] = sqrt(p.mass[i] / length);
  }
  arrange(&p, tolerance, out);
  return WHORL_OK;
}

/* One rank solves, since others might choose another basis where eigenvalues are equal. */
whorl_status wh_find_modes(const wh_line *line, const bool fixed[2], double tolerance, wh_pool *pool,
                           wh_modes *out) {
  whorl_context *ctx = pool->ctx;
  const int32_t n = line->nodes - fixed[0] - fixed[1];
  *out = (wh_modes){.first_free = fixed[0], .modes = n, .width = (int32_t)wh_round_up(n, 2)};
  out->basis = wh_pool_host(pool, (size_t)n * out->width, sizeof(double), "modes of a line");
  out->eigenvalue = wh_pool_host(pool, n, sizeof(double), "eigenvalues of a line");
  wh_pool scratch = {.ctx = ctx};
  whorl_status st = pool->status;
  if (st == WHORL_OK && ctx->rank == 0 && n > 0) st = solve(line, tolerance, &scratch, out);
  wh_pool_free(&scratch);
  WH_CHECK(wh_agree(ctx, st));
  MPI_Bcast(&out->factors, 1, MPI_INT32_T, 0, ctx->comm);
  MPI_Bcast(out->basis, n * out->width, MPI_DOUBLE, 0, ctx->comm);
  MPI_Bcast(out->eigenvalue, n, MPI_DOUBLE, 0, ctx->comm);
  return WHORL_OK;
}
