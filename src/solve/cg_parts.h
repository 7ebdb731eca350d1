/* The inside of conjugate gradients: cg.c does the work, and cg_judge.c says from its sums how far it has
 * come. */
#ifndef WH_SOLVE_CG_PARTS_H
#define WH_SOLVE_CG_PARTS_H

#include "solve/cg.h"
#include "solve/cg.sweeps.h"
#include "solve/ends.sweeps.h"

/* The scalars. The first are the sums of the residual, which start with r . z under Jacobi. */
enum {
  FLEXIBLE_RZ = WH_RELAX_SUMS,
  MINUS_QZ,
  EARLIER_RZ,
  PQ,
  READ_BY_HOST,
  NODES = READ_BY_HOST,
  ONE,
  UNREAD,
  FALLS,
  COEFFICIENTS = FALLS + WH_MOST_UNWATCHED - 1,
  SCALARS = COEFFICIENTS + 3 /* the last holds the two in FP32 */
};

/* The first iteration has no direction to build on, and the second no x to add to. */
enum { KINDS = 3 };
enum { USUAL, LIGHT, HEAVY, STRENGTHS };
enum { ONCE = STRENGTHS * KINDS, UNWATCHED, GRAPHS = UNWATCHED + WH_MOST_UNWATCHED };
enum { MOST_RESCALINGS = 18 }; /* enough for any speed whose square is not zero in FP64 */
enum { LIGHT_REDUCTION = 2 };  /* what the light form of a preconditioner can be expected to give */

struct wh_cg {
  wh_cg_problem problem;
  wh_workspace work;
  wh_cg_args args;
  double *scalars;
  /* Pinned. Unwatched iterations leave the sums before each behind the first. */
  double *first_sums, *last_sums, *coefficients, *falls;
  double stiffness, mass, size; /* the operator is divided by its size */

  double usual_factor; /* on the residual in an iteration, or 0 */
  bool applies_once;   /* in this solve */
  int kind, strength, unwatched;
  wh_graph graphs[GRAPHS];
};

static inline bool is_jacobi(const wh_cg *cg) { return !cg->problem.preconditioner.apply; }

/* Whether the last residual is within this factor of all that is asked. */
bool wh_cg_is_within(double factor, const wh_cg_task *task, const wh_cg_result *r);

/* Whether the first iterations have gained so little that those to come should be heavy, while much is left
 * to do. */
bool wh_cg_is_slow(const wh_cg *cg, const wh_cg_task *task, const wh_cg_result *r);

wh_norms wh_cg_norms(const wh_cg *cg, const double *sums, double scale);

void wh_cg_take_stock(const wh_cg *cg, const wh_cg_task *task, double scale, wh_cg_result *r);

/* Takes the task's gain for granted, if that ends the solve. */
bool wh_cg_is_trusted(const wh_cg *cg, const wh_cg_task *task, wh_cg_result *r);

/* Returns whether the solve is over. */
bool wh_cg_judge(const wh_cg *cg, const wh_cg_task *task, wh_cg_result *r);

/* Takes the result of one more step for granted, if that ends the solve. */
bool wh_cg_ends_by_relaxing(const wh_cg *cg, const wh_cg_task *task, const double *sums, wh_cg_result *r);

/* The result of a Jacobi step alone. The guess of the next solve extrapolates what that leaves, so it must be
 * a small share even of a small residual. */
wh_cg_result wh_cg_relaxed(const wh_cg *cg, const wh_cg_task *task, double scale, double margin);

wh_cg_result wh_cg_first_result(const wh_cg *cg, const wh_cg_task *task, double scale);

/* Given the sums after so many iterations, and r . z before the last. The first that do make the habit. A
 * longer solve makes none, since it needs its directions to be conjugate. */
void wh_cg_learn(const wh_cg *cg, const wh_cg_task *task, double scale, const double *sums, double earlier_rz,
                 wh_cg_result r);

#endif
