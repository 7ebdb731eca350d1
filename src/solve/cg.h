/* Conjugate gradients for (stiffness A + mass B) x = r, with its scalars on the device. */
#ifndef WH_SOLVE_CG_H
#define WH_SOLVE_CG_H

#include "sem/scratch.h"
#include "solve/operator.h"
#include "solve/residual.h"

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

  bool is_steady; /* it gains as much in one solve as in another */
  bool is_exact;  /* to the rounding of FP32: an FP32 solver then applies it once and does not iterate */
} wh_preconditioner;

typedef struct {
  const wh_operator *op; /* borrowed */
  whorl_type type;       /* of the iteration; the first residual and the solution have the space's */
  bool is_laplacian;     /* it is A alone, whose coefficient may vary */
  bool singular;         /* the constants are a null space */
  wh_preconditioner preconditioner;
} wh_cg_problem;

/* Of a residual r, summed over nodes and fields: sqrt(sum r^2 / V), and sqrt(sum r^2 / B / V). */
typedef struct {
  double plain, weighted;
} wh_norms;

/* What one iteration leaves, over the first weighted residual: of that, and of the error. Zero if unknown. */
typedef struct {
  double residual, error;
} wh_gain;

enum { WH_MOST_UNWATCHED = 4 };

/* How the last solve of a series went, under Jacobi. Between ranks the next one takes as many iterations
 * unwatched, with one sum each. */
typedef struct {
  int32_t iterations; /* 0 if that is not known, or too many */
  bool relaxes;       /* a Jacobi step ended it */
  double fall[WH_MOST_UNWATCHED -
              1]; /* of r . z in each iteration, which stands in for the one that is not yet summed */
} wh_cg_habit;

/* Work on the solution, whose sums can go with the solve's last one. */
typedef struct {
  void (*enqueue)(void *data); /* or NULL */
  void *data;
  wh_reduced run[WH_MOST_RUNS - 1];
  int count;    /* of the values, from the first run on, */
  double *host; /* that are then copied to this pinned memory */
} wh_cg_rider;

typedef struct {
  wh_residual residual; /* with a rate only in a space in FP32 */
  wh_real *solution;    /* gets the correction added */
  /* If set, for one field: the first gets the solution added, and the second becomes that right-hand side
   * less the last residual. */
  wh_real *total, *image;
  double magnitude; /* roughly that of the solution, which keeps FP32 in its range */
  wh_norms goal;    /* each that is not zero must be met, */
  double reduction; /* and the weighted norm must fall by this factor, if it is not zero */
  /* For the operator A, if it is not zero: the root mean square of the gradient of the error, as estimated,
   * must not exceed this. Until an iteration tells more, that is taken to be the residual times `length`. */
  double error, length;
  double least_factor; /* by which an iteration is taken to lower that error */
  /* If not zero: a weighted norm, and such an error, that end the solve whatever else is asked. */
  double least_residual, least_error;
  /* Expected of a preconditioner that is steady. If that is enough, it is applied once and no
   * residual is formed. */
  wh_gain gain;
  int32_t max_iterations;
  bool may_relax; /* under Jacobi: ends with a plain Jacobi step, once that is likely to meet the goal */
  bool relaxes;   /* takes one Jacobi step, in the sweep that forms the residual, and no other */
  double
      skips_within; /* if not zero: does not iterate if the first residual meets this multiple of the goal */
  double *change;   /* on the device, if set: gets this rank's share of the correction's mean square */
  wh_cg_habit *habit; /* if set, it is followed and renewed; the solve cannot skip */
  wh_cg_rider rider;
} wh_cg_task;

typedef enum {
  WH_CG_CONVERGED,
  WH_CG_AT_ROUNDING,  /* the residual has fallen as far as this precision, or a Jacobi step, can be trusted */
  WH_CG_OUT_OF_RANGE, /* of FP32, under a habit, which is then forgotten; the solution is as it was */
  WH_CG_FAILED
} wh_cg_outcome;

typedef struct {
  wh_cg_outcome outcome;
  int32_t iterations; /* at least one, unless it may skip */
  int32_t heavy;      /* those with the stronger form of the preconditioner */
  wh_norms first, last;
  double error;
  bool could_relax; /* a Jacobi step does, or would have done */
  bool has_ridden;  /* the rider's values are those of the solution */
  wh_gain gain;     /* of the first iteration, if that was measured */
} wh_cg_result;

/* The solver belongs to the work space's pool, whose status says whether that worked. It starts with the
 * operator A. */
wh_cg *wh_cg_create(wh_workspace *work, const wh_cg_problem *problem);
void wh_cg_release(wh_cg *cg); /* Before the pool is freed. Accepts NULL. */

void wh_cg_set_operator(wh_cg *cg, double stiffness, double mass);

/* Says by what factor an iteration usually lowers the residual, for the estimate of the error. */
void wh_cg_expect(wh_cg *cg, double factor);

/* Collective. */
whorl_status wh_cg_solve(wh_cg *cg, const wh_cg_task *task, wh_cg_result *result);

/* Adds up the parts of a residual of one field. */
void wh_cg_form_residual(const wh_cg *cg, wh_residual residual, wh_real *r);

/* A multiple of the last residual of a solver for the Laplacian, unless the task's gain stood in for it. */
const wh_real *wh_cg_residual(const wh_cg *cg);

#endif
