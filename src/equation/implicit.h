/* The implicit part of a step: (diffusivity A + rate B) u = rhs - B grad p. The residual is formed in the
 * precision of u, and the correction is usually found in FP32; where that is not enough, both are repeated. A
 * method that proves too slow or too rough is replaced by a stronger one. All calls are collective. */
#ifndef WH_EQUATION_IMPLICIT_H
#define WH_EQUATION_IMPLICIT_H

#include "equation/system.h"
#include "solve/solver.h"

typedef struct {
  /* A solve ends when it meets each tolerance that is not zero. If both are, the solver chooses. */
  double absolute_tolerance, weighted_tolerance;
  int32_t max_iterations;
  int32_t projection_size; /* earlier solutions kept for the first guess; negative: the solver chooses */
  int32_t projection_hold; /* steps before it starts to keep them */
  bool iterative;          /* forbids the direct solver */
} wh_solver_settings;

static inline bool wh_has_tolerance(const wh_solver_settings *settings) {
  return settings->absolute_tolerance > 0 || settings->weighted_tolerance > 0;
}

typedef struct {
  int32_t iterations;
  bool converged;
  double first_residual, last_residual; /* in the norm of the tolerance */
  bool has_ridden;                      /* as in wh_cg_result */
} wh_solve_report;

wh_solve_report wh_report_solve(const wh_cg_result *result, const wh_solver_settings *settings);

/* The weighted norm that the tolerances ask for, roughly; 0 if there are none. */
double wh_weighted_goal(const wh_space *space, const wh_solver_settings *settings);

/* Warns, unless it has, if that is less than rounding to FP32 leaves. */
void wh_warn_of_tolerance(const wh_space *space, const char *name, const wh_solver_settings *settings,
                          double least, bool *has_warned);

typedef struct {
  wh_system *system;
  wh_solver_settings settings;
  bool is_patient; /* its mass varies so widely that an inverse seldom pays */
  double inertia;  /* the user's equation is this multiple of ours, and so are its residuals */
  double diffusivity;
  wh_solver solver;
  double change; /* the root mean square of what the last step added to its extrapolation; 0 if not known */
  double frequency; /* of that change, as last measured */
  bool is_doubted;  /* a solve has left more than it said, so each is checked */
  bool relaxes;     /* a Jacobi step was enough for the last solve */
  wh_cg_habit habit;
  bool has_warned;
  double *on_device; /* the diffusivity, and a place for the change */
} wh_implicit;

/* Completes one whose members up to `diffusivity` are set, and registers its state. */
whorl_status wh_implicit_create(wh_implicit *implicit, const char *name, wh_operator op);

/* Local. Takes new reference values, once the operator's eddy_scale has. It need have no solver. */
whorl_status wh_implicit_refer(wh_implicit *implicit, double inertia, double diffusivity);

typedef struct {
  const wh_real *rhs, *p; /* a scalar has no p */
  wh_real *u;             /* holds a guess */
} wh_implicit_problem;

/* Unless it `is_usual`, many iterations are no sign of a poor method. */
whorl_status wh_implicit_solve(wh_implicit *implicit, wh_implicit_problem problem, const wh_cg_task *accuracy,
                               bool is_usual, wh_cg_result *result);

typedef struct {
  double magnitude; /* of the solution, roughly; 0 at rest */
  double noise;     /* a change that the rounding of the other terms may cause */
  /* If set, on the device: gets this rank's share of the change's square, which the caller then sums and
   * sets. That saves a sum over the ranks. */
  double *change;
  wh_cg_rider rider; /* is left out where it would not pay */
} wh_implicit_scales;

/* Solves to the accuracy of the settings. */
whorl_status wh_implicit_step(wh_implicit *implicit, wh_implicit_problem problem, wh_implicit_scales scales,
                              wh_solve_report *report);

#endif
