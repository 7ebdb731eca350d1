#include "solve/multigrid/multigrid.h"

#include "mesh/parts.h"
#include "sem/assemble.h"
#include "sem/halo.h"
#include "solve/coarse/coarse.h"
#include "solve/multigrid/level.h"
#include "solve/multigrid/transfer.elements.h"

enum { MOST_LEVELS = 4 };

struct wh_multigrid {
  wh_pool pool;
  int count;
  wh_level level[MOST_LEVELS];
  wh_space *space[MOST_LEVELS];   /* below the first, which is borrowed */
  wh_space frozen;                /* that, with a geometry of its own, if the mesh moves */
  wh_basis transfer[MOST_LEVELS]; /* from the next level up to this one */
  wh_coarse *coarse;
};

/* The stiffness matrix of the trilinear functions on the element's corners, by two-point Gauss quadrature. */
static void corner_matrix(const wh_element *element, double matrix[8][8]) {
  double terms[7][3];
  wh_linear_terms(element, terms);
  for (int point = 0; point < 8; point++) {
    double r[3], gradient[8][3] = {{0}};
    for (int a = 0; a < 3; a++) r[a] = (point >> a & 1 ? 1 : -1) / sqrt(3);
    const wh_metrics m = wh_linear_metrics(terms, r[0], r[1], r[2]);
    for (int corner = 0; corner < 8; corner++)
      for (int a = 0; a < 3; a++) {
        double slope = 0.125;
        for (int b = 0; b < 3; b++) slope *= (corner >> b & 1 ? 1 : -1) * (b == a ? 1 : r[b]) + (b != a);
        for (int x = 0; x < 3; x++) gradient[corner][x] += slope * m.cofactor[a][x];
      }
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++) matrix[i][j] += wh_dot(gradient[i], gradient[j]) / fabs(m.jacobian);
  }
}

static whorl_status create_coarse(wh_multigrid *mg, const wh_space *space, const double *fixed) {
  const wh_mesh *mesh = space->mesh;
  wh_pool pool = {.ctx = mesh->ctx};
  double(*matrices)[8][8] = wh_pool_host(&pool, mesh->count, sizeof *matrices, "order-1 matrices");
  double *on_zone = wh_pool_host(&pool, space->count, sizeof *on_zone, "fixed vertices");
  uint8_t *is_fixed = wh_pool_host(&pool, space->count, sizeof *is_fixed, "fixed vertices");
  wh_coarse_problem problem = {.mesh = mesh, .numbering = &space->numbering, .matrices = (double *)matrices};
  /* No more than two vectors of the first level, so that it stays a small part of a rank's memory. */
  problem.dense_bytes = 2 * sizeof(double) * mg->level[0].space->numbering.global_count / pool.ctx->ranks;
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_largest_on_zones(space, fixed, on_zone));
  for (int32_t n = 0; n < space->count; n++) is_fixed[n] = on_zone[n] != 0;
  for (int32_t zone = 0; zone < mesh->zone_count; zone++)
    if (fixed[zone] != 0) problem.fixed = is_fixed;
#pragma omp parallel for
  for (int32_t e = 0; e < mesh->count; e++) corner_matrix(mesh->element + e, matrices[e]);
  st = wh_coarse_create(&problem, &mg->coarse);
done:
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_multigrid_create(const wh_space *space, const double *fixed, wh_multigrid **out) {
  wh_pool pool = {.ctx = space->pool.ctx};
  wh_multigrid *mg = wh_pool_host(&pool, 1, sizeof *mg, "multigrid");
  if (mg) mg->pool = pool;
  whorl_status st;
  *out = NULL;
  if (mg && space->mesh->shift) { /* the smoothers hold only for the shape that they were made for */
    mg->frozen = *space;
    mg->frozen.on_elements[WHORL_FLOAT32].geometry =
        wh_make_geometry(&mg->pool, space->mesh, &space->reference, WHORL_FLOAT32, false);
    space = &mg->frozen;
  }
  WH_TRY(wh_agree(pool.ctx, mg ? mg->pool.status : pool.status));
  for (int l = 0;; l++) {
    const int nq = space->reference.nq;
    WH_TRY(wh_level_create(&mg->pool, space, fixed, &mg->level[mg->count++]));
    if (nq == 2) break;
    mg->transfer[l] =
        wh_make_basis(&mg->pool, WHORL_FLOAT32, wh_next_level_size(nq), (wh_second_grid){.m = nq});
    WH_TRY(wh_space_create(space->mesh, wh_next_level_size(nq), WH_LEVEL_SPACE, &mg->space[l + 1]));
    space = mg->space[l + 1];
  }
  mg->level->is_top = true;
  WH_TRY(create_coarse(mg, space, fixed));
  *out = mg;
  mg = NULL;
done:
  wh_multigrid_destroy(mg);
  return st;
}

void wh_multigrid_destroy(wh_multigrid *multigrid) {
  if (!multigrid) return;
  wh_coarse_destroy(multigrid->coarse);
  for (int l = 0; l < MOST_LEVELS; l++) {
    wh_level_release(&multigrid->level[l]);
    wh_space_destroy(multigrid->space[l]);
  }
  wh_pool_free(&multigrid->pool);
}

/* The arguments that take x from one level to the split vector of another, of which `upper` is the finer. */
static wh_transfer_args transfer(const wh_multigrid *mg, int upper, const wh_level *from, const wh_level *to,
                                 const float *x) {
  wh_transfer_args args = {
      .on = mg->level[upper].space->on_elements[WHORL_FLOAT32], .x = x, .y = to->space->split};
  args.on.nq = mg->level[upper + 1].space->reference.nq;
  args.on.basis = mg->transfer[upper];
  args.on.read = from->space->on_elements[WHORL_FLOAT32].read;
  args.on.write = to->space->on_elements[WHORL_FLOAT32].write;
  return args;
}

/* The smoothing of the top level, and of the others. */
typedef struct {
  wh_smoothing down[2], up[2];
} cycle_plan;

/* Roots that differ between the two ways serve better than the same ones twice. With two levels above the
 * coarse one, this takes 11 exchanges. */
static const cycle_plan usual = {
    .down = {{2, {{0.7, 0}, {0.3, 0.9}}, false}, {3, {{0.8, 0}, {0.3, 0.9}, {0.17, 0.5}}, true}},
    .up = {{2, {{0.85, 0}, {0.2, 0.6}}, false}}};

/* The optimal polynomials of Lottes (Numer. Linear Algebra Appl. 30, 2023). */
#define DEGREE_1                                                                                             \
  { 1, {{2.0 / 3, 0}}, false }
#define DEGREE_2                                                                                             \
  { 2, {{0.8944, 0}, {0.2764, 0}}, false }
#define DEGREE_3                                                                                             \
  { 3, {{0.9479, 0}, {0.5910, 0}, {0.1460, 0}}, false }

static const cycle_plan light = {{DEGREE_1, DEGREE_1}, {DEGREE_1, DEGREE_1}};

/* What is slow on skewed elements has a high order, so the top level does the extra work. Guesses are poor
 * there. */
static const cycle_plan heavy = {{DEGREE_3, DEGREE_2}, {DEGREE_3, DEGREE_2}};

static void cycle(const wh_multigrid *mg, const cycle_plan *plan) {

  const int last = mg->count - 1;
  for (int l = 0; l < last; l++) {
    const wh_level *upper = &mg->level[l], *lower = upper + 1;
    wh_level_smooth(upper, &plan->down[l > 0], true);
    wh_level_shared_residual(upper);
    wh_transfer_args down = transfer(mg, l, upper, lower, upper->r);
    WH_ASSEMBLE_BY(lower->schwarz.assemble, lower->space, WHORL_FLOAT32, 1, restriction, down);
    wh_level_take_source(lower);
  }
  wh_coarse_solve(mg->coarse, plan == &heavy, mg->level[last].b, mg->level[last].x);
  wh_mark(mg->level[last].space, WHORL_FLOAT32, "coarse solve");
  for (int l = last - 1; l >= 0; l--) {
    const wh_level *upper = &mg->level[l], *lower = upper + 1;
    const wh_transfer_args up = transfer(mg, l, lower, upper, lower->x);
    WH_RUN(upper->space, WHORL_FLOAT32, prolongation, up);
    wh_level_add_correction(upper);
    wh_level_smooth(upper, &plan->up[l > 0], false);
  }
}

static void full_cycle(void *data, const double *coefficients) {
  (void)coefficients;
  cycle(data, &usual);
}

static void light_cycle(void *data) { cycle(data, &light); }

static void heavy_cycle(void *data) { cycle(data, &heavy); }

wh_preconditioner wh_multigrid_preconditioner(wh_multigrid *multigrid) {
  const wh_level *top = &multigrid->level[0];
  return (wh_preconditioner){.apply = full_cycle,
                             .apply_lightly = light_cycle,
                             .apply_heavily = heavy_cycle,
                             .data = multigrid,
                             .r = top->b,
                             .z = top->x};
}
