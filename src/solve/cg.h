/* Conjugate gradients for (stiffness A + mass B) x = r, with its scalars on the device. */
#ifndef WH_SOLVE_CG_H
#define WH_SOLVE_CG_H

#include "solve/operator.h"

typedef struct wh_cg wh_cg;

/* z = M r, for vectors of its own. M need not be symmetric, and its scale does not matter. The
 * operator's two coefficients are on the device. */
typedef struct {
  void (*apply)(void *data, const double *coefficients); /* NULL for Jacobi */
  /* If set: a cheaper form for when little is left to do, and a stronger one for when iterations gain little.
   */
  void (*apply_lightly)(void *data), (*apply_heavily)(void *data);
  void *data;
  float *r, *z;
  double *r64, *z64; /* in place of those, for a solver in FP64 */
  bool can_record;
  bool is_exact; /* to the rounding of FP32: an FP32 solver then applies it once and does not iterate */
} wh_preconditioner;

typedef struct {
  const wh_operator *op; /* borrowed */
  whorl_type type;       /* of the iteration; the first residual and the solution are FP64 */
  bool singular;         /* the constants are a null space */
  wh_preconditioner preconditioner;
} wh_cg_problem;

/* Of a residual r, summed over nodes and fields: sqrt(sum r^2 / V), and sqrt(sum r^2 / B / V). */
typedef struct {
  double plain, weighted;
} wh_norms;

typedef struct {
  /* The first residual is rhs + sign split, or rhs if `split` is NULL;
   * the correction is added to `solution`. */
  const double *rhs, *split;
  double sign;
  double *solution;
  double magnitude; /* roughly that of the solution, which keeps FP32 in its range */
  wh_norms goal;    /* each that is not zero must be met, */
  double reduction; /* and the weighted norm must fall by this factor, if it is not zero */
  int32_t max_iterations;
} wh_cg_task;

typedef enum {
  WH_CG_CONVERGED,
  WH_CG_AT_ROUNDING, /* the residual has fallen as far as this precision can be trusted */
  WH_CG_FAILED
} wh_cg_outcome;

typedef struct {
  wh_cg_outcome outcome;
  int32_t iterations; /* at least one */
  int32_t heavy;      /* those with the stronger form of the preconditioner */
  wh_norms first, last;
} wh_cg_result;

/* The solver belongs to the pool, whose status says whether that worked. It starts with the operator A. */
wh_cg *wh_cg_create(wh_pool *pool, const wh_cg_problem *problem);
void wh_cg_release(wh_cg *cg); /* Before the pool is freed. Accepts NULL. */

void wh_cg_set_operator(wh_cg *cg, double stiffness, double mass);

/* Says that an FP64 preconditioner leaves no more than this share of any residual. A solve that asks for less
 * then applies it once and forms no residual: it reports that share of the first. */
void wh_cg_trust(wh_cg *cg, double share);

/* Collective. */
whorl_status wh_cg_solve(wh_cg *cg, const wh_cg_task *task, wh_cg_result *result);

/* The last residual of an FP64 solver with the operator A, unless it trusted its preconditioner. */
const double *wh_cg_residual(const wh_cg *cg);

#endif
