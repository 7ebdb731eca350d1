/* What the equations of one run share: the space, the time scheme, the variables, and the state that
 * checkpoints keep. */
#ifndef WH_EQUATION_SYSTEM_H
#define WH_EQUATION_SYSTEM_H

#include "archive/state.h"
#include "equation/given.h"
#include "equation/scheme.h"
#include "solve/separable/box.h"

/* A field with a name, which may have a history. */
typedef struct {
  const char *name;
  int components;
  wh_real *level[3]; /* newest first; only the first unless an equation advances it */
  bool
      is_advanced; /* in the step under way, or else in the last: level[0] is then for the end of that step */
  bool moves;      /* an equation advances it */
  bool is_guessed; /* it has one level, which stands for the end of the step but is not final yet */
} wh_variable;

static inline wh_real *wh_newest(const wh_variable *v) { return v->level[0]; }

/* At the start of the step under way, or else of the last. */
static inline const wh_real *wh_at_start(const wh_variable *v) { return v->level[v->is_advanced]; }

typedef struct wh_system {
  wh_pool *pool; /* holds all that its parts allocate */
  const wh_space *space;
  wh_space narrow; /* that in FP32 */
  bool bears_fp32; /* advection does, since its rounding is far below the errors of this step */
  wh_state state;
  wh_user user;
  int32_t variable_count;
  wh_variable *variable; /* the velocity first */
  wh_scheme scheme;
  int time_order;
  int64_t steps;         /* that are complete, */
  double time, cfl_rate; /* and where they have led */
  int starting_steps;    /* in which extrapolation tells nothing of the error */
  /* For a search, which needs a step to be a smooth function of the state; else 0. The first replaces all
   * tolerances: it is the error that a step may leave, as a share of the field. Solvers are made for the
   * second. */
  double allowed_error, usual_step;
  double viscosity;   /* of the fluid: kinematic */
  double stiffness;   /* the volume mean of diag A / B, about 6 over the square of the node spacing */
  wh_box_mesh *box;   /* if the box solver may serve */
  double least_bytes; /* as in wh_solver_options */
  wh_points points;   /* of all nodes, once they are needed */
  bool is_stepping, sees_viscosity; /* the second, if a formula does */
  const wh_variable *density;       /* if it varies */
  wh_real *pressure;                /* if a formula sees it: as the user does, before the step */
  struct wh_embedding *embedding;   /* once a scalar lives in solids; the flow destroys it */
  struct wh_follower *followers;    /* of a mesh that moves, and */
  struct wh_skin **skin;            /* [zone], once they are needed: see equation/follow.h */
} wh_system;

/* With their positions only after wh_need_points. */
static inline wh_points wh_all_points(const wh_system *system) {
  const size_t count = system->space->count;
  return (wh_points){.position = system->points.position, .count = count, .stride = count, .system = system};
}

/* Gives the next of the system's variables its first level. The pool's status says whether that worked. */
wh_variable *wh_add_variable(wh_system *system, const char *name, int components);

wh_variable *wh_find_variable(const wh_system *system, const char *name); /* of one component; or NULL */

/* That of advection. */
static inline const wh_space *wh_term_space(const wh_system *system) {
  return system->bears_fp32 ? &system->narrow : system->space;
}

static inline bool wh_is_starting(const wh_system *system) { return system->steps < system->starting_steps; }

/* In those steps and in every 32nd, solves measure their errors. */
static inline bool wh_is_checked(const wh_system *system) {
  return wh_is_starting(system) || system->steps % 32 == 0;
}

/* These are collective. */
whorl_status wh_find_stiffness(wh_system *system);
whorl_status wh_need_points(wh_system *system);

/* Waits. The root mean square by which the last step missed an extrapolation from one level, or from two. */
whorl_status wh_find_miss(const wh_system *system, const wh_variable *variable, int levels, double *miss);

/* Sets a variable's newest level from formulas. Where one is NULL, it is zero, or the callback's if
 * `by_user`. */
whorl_status wh_evaluate_start(wh_system *system, wh_variable *variable, const wh_formula *const *formula,
                               bool by_user);

/* If the mesh moves: keeps a frozen variable where those formulas have put it. */
whorl_status wh_stay_in_place(wh_system *system, const wh_variable *variable,
                              const wh_formula *const *formula);

/* "u", "v" or "w", or a scalar's own. */
const char *wh_component_name(const wh_variable *variable, int component);

#endif
