#include "solve/multigrid/level.h"

#include "sem/assemble.h"
#include "sem/helmholtz.elements.h"
#include "sem/vector.h"
#include "solve/multigrid/level.sweeps.h"
#include <lapacke.h>
#include <math.h>

static wh_level_args arguments(const wh_level *level, int variant) {
  wh_level_args args = {.on = level->space->on_nodes, .share = level->share, .split = level->space->split};
  args.on.variant = variant;
  return args;
}

/* r = source - A x, or A x if there is no source. */
static void apply_operator(const wh_level *level, const float *x, const float *source, int weighted) {
  const wh_space *space = level->space;
  wh_helmholtz_args product = {.on = space->on_elements[WHORL_FLOAT32], .x = x, .y = space->split};
  WH_ASSEMBLE(space, WHORL_FLOAT32, 1, laplacian, product);
  wh_level_args args = arguments(level, (source ? WH_RESIDUAL_HAS_SOURCE : 0) | weighted);
  args.source = source;
  args.r = level->r;
  WH_SWEEP(space, WHORL_FLOAT32, residual, args);
}

void wh_level_shared_residual(const wh_level *level) {
  apply_operator(level, level->x, level->b, WH_RESIDUAL_WEIGHTED);
}

void wh_level_take_source(const wh_level *level) {
  wh_level_args args = arguments(level, 0);
  args.r = level->b;
  WH_SWEEP(level->space, WHORL_FLOAT32, residual, args);
}

static void take_mean(const wh_level *level, int variant, float *x) {
  wh_level_args args = arguments(level, variant);
  args.x = x;
  args.take = args.step = 1;
  WH_SWEEP(level->space, WHORL_FLOAT32, smooth, args);
}

void wh_level_add_correction(const wh_level *level) { take_mean(level, WH_SMOOTH_HAS_X, level->x); }

/* Chebyshev polynomials of the fourth kind, with the optimal steps of Lottes
 * (Numer. Linear Algebra Appl. 30, 2023). */
void wh_level_smooth(const wh_level *level, int degree, bool from_zero) {
  static const double steps[WH_MAX_DEGREE][WH_MAX_DEGREE] = {
      {1.125}, {1.0238728757, 1.2640890537}, {1.0084254478, 1.0886783921, 1.3375312591}};
  float *r = level->b;
  for (int i = 0; i < degree; i++) {
    const bool has_x = i > 0 || !from_zero;
    if (has_x) {
      apply_operator(level, i == 0 ? level->x : level->d, r, 0);
      r = level->r;
    }
    wh_schwarz_apply(&level->schwarz, r);
    wh_level_args args = arguments(level, (has_x ? WH_SMOOTH_HAS_X : 0) | (i > 0 ? WH_SMOOTH_HAS_D : 0));
    args.source = level->d;
    args.d = i + 1 < degree ? level->d : NULL;
    args.x = level->x;
    args.keep = (float)(2 * i - 1) / (float)(2 * i + 3);
    args.take = (float)((8 * i + 4) / ((2 * i + 3) * level->bound));
    args.step = (float)steps[degree - 1][i];
    WH_SWEEP(level->space, WHORL_FLOAT32, smooth, args);
  }
}

enum { ARNOLDI_STEPS = 10 };

/* v[step] = S r, made orthonormal to those before it. Gives its parts along them, and then its length. */
static whorl_status extend_basis(const wh_level *level, float *const *v, int step, double *parts) {
  const wh_space *space = level->space;
  const void *x[ARNOLDI_STEPS + 1] = {v[step]};
  double c[ARNOLDI_STEPS + 1] = {1}, square;
  wh_schwarz_apply(&level->schwarz, level->r);
  take_mean(level, 0, v[step]);
  for (int j = 0; j < step; j++) x[j + 1] = v[j];
  WH_CHECK(wh_dots(space, WHORL_FLOAT32, v[step], v[step], step, x + 1, parts, NULL));
  for (int j = 0; j < step; j++) c[j + 1] = -parts[j];
  wh_combine(space, WHORL_FLOAT32, 1, step + 1, c, x, v[step]);
  WH_CHECK(wh_dots(space, WHORL_FLOAT32, v[step], v[step], 1, x, &square, NULL));
  parts[step] = sqrt(square);
  c[0] = square > 0 ? 1 / parts[step] : 0;
  wh_combine(space, WHORL_FLOAT32, 1, 1, c, x, v[step]);
  return WHORL_OK;
}

/* The largest eigenvalue of S A, by Arnoldi's method from the residual in level->r. */
static whorl_status largest_eigenvalue(const wh_level *level, float *const *v, double *largest) {
  double hessenberg[ARNOLDI_STEPS][ARNOLDI_STEPS + 1] = {{0}}, real[ARNOLDI_STEPS], imaginary[ARNOLDI_STEPS];
  int size = 0;
  WH_CHECK(extend_basis(level, v, 0, real));
  do { /* on a tiny mesh the basis can be complete early */
    apply_operator(level, v[size], NULL, 0);
    WH_CHECK(extend_basis(level, v, size + 1, hessenberg[size]));
    size++;
  } while (size < ARNOLDI_STEPS && hessenberg[size - 1][size] > 1e-3);
  double work[ARNOLDI_STEPS];
  if (!isfinite(hessenberg[size - 1][size]) ||
      LAPACKE_dhseqr_work(LAPACK_COL_MAJOR, 'E', 'N', size, 1, size, hessenberg[0], ARNOLDI_STEPS + 1, real,
                          imaginary, NULL, 1, work, ARNOLDI_STEPS) != 0)
    return wh_fail(level->space->pool.ctx, WHORL_ERR_DIVERGED,
                   "the pressure smoother of order %d breaks down on this mesh",
                   level->space->reference.nq - 1);
  *largest = 1; /* it is at least that, since the local solves are nearly exact */
  for (int j = 0; j < size; j++) *largest = fmax(*largest, hypot(real[j], imaginary[j]));
  return WHORL_OK;
}

static whorl_status estimate_bound(wh_level *level) {
  const wh_space *space = level->space;
  wh_pool pool = {.ctx = space->pool.ctx};
  float *v[ARNOLDI_STEPS + 1], *noise = wh_pool_host(&pool, space->count, sizeof *noise, "noise");
  for (int j = 0; j <= ARNOLDI_STEPS; j++)
    v[j] = wh_new_vector(space, &pool, WHORL_FLOAT32, 1, "Arnoldi basis");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  uint64_t state = 1 + (uint64_t)pool.ctx->rank; /* equal noise on equal parts of a mesh would hide modes */
  for (int32_t i = 0; i < space->count; i++) {
    state = state * UINT64_C(6364136223846793005) + 1;
    noise[i] = (float)(state >> 40) / (1 << 23) - 1;
  }
  WH_TRY(wh_agree(pool.ctx, whorl_copy(pool.ctx, v[0], noise, space->count * sizeof *noise)));
  apply_operator(level, v[0], NULL, 0);
  WH_TRY(wh_agree(pool.ctx, largest_eigenvalue(level, v, &level->bound)));
  level->bound *= 1.1;
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status find_shares(wh_pool *pool, const double *fixed, wh_level *level) {
  const wh_space *space = level->space;
  wh_pool temporary = {.ctx = pool->ctx};
  double *copies = wh_pool_host(&temporary, space->listed, sizeof *copies, "copies of nodes");
  double *is_fixed = wh_pool_host(&temporary, space->listed, sizeof *is_fixed, "fixed nodes");
  float *share = wh_pool_host(&temporary, space->listed, sizeof *share, "shares of nodes");
  whorl_status st;
  WH_TRY(wh_agree(pool->ctx, temporary.status));
  for (int32_t n = 0; n < space->listed; n++) copies[n] = 1 + space->numbering.nodes.copies[n].count;
  WH_TRY(wh_combine_listed(space, WHORL_OP_ADD, copies));
  WH_TRY(wh_largest_on_zones(space, fixed, is_fixed));
  for (int32_t n = 0; n < space->listed; n++) share[n] = is_fixed[n] != 0 ? 0 : (float)(1 / copies[n]);
  level->share = wh_pool_upload(pool, share, space->listed, sizeof *share, "shares of nodes");
done:
  wh_pool_free(&temporary);
  return st;
}

whorl_status wh_level_create(wh_pool *pool, const wh_space *space, const double *fixed, wh_level *level) {
  const bool smooths = space->reference.nq > 2;
  *level = (wh_level){.space = space, .schwarz.space = space};
  WH_CHECK(find_shares(pool, fixed, level));
  if (smooths) WH_CHECK(wh_schwarz_create(pool, space, fixed, &level->schwarz));
  level->b = wh_schwarz_vector(&level->schwarz, pool, "multigrid source");
  level->x = wh_new_vector(space, pool, WHORL_FLOAT32, 1, "multigrid solution");
  if (smooths) {
    level->r = wh_schwarz_vector(&level->schwarz, pool, "multigrid residual");
    level->d = wh_new_vector(space, pool, WHORL_FLOAT32, 1, "multigrid step");
  }
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  return smooths ? estimate_bound(level) : WHORL_OK;
}

void wh_level_release(wh_level *level) { wh_schwarz_release(&level->schwarz); }
