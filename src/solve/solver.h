/* Chooses a method for an operator. The choice rests on counts of iterations and never on time, so a run and
 * its resumption make the same one. All calls are collective. */
#ifndef WH_SOLVE_SOLVER_H
#define WH_SOLVE_SOLVER_H

#include "solve/method.h"

typedef struct {
  const char *name;   /* of the field, for the log */
  bool iterative;     /* forbids direct solvers */
  wh_box_mesh *box;   /* if the mesh is one */
  double least_bytes; /* of this rank's device, that the run will need beside what its solvers choose to take;
                         or 0 */
} wh_solver_options;

/* It must not move once it has a method. */
typedef struct {
  wh_operator op;
  wh_solver_options options;
  wh_method *method;
  int32_t rung; /* of a Helmholtz solver's ladder */
} wh_solver;

/* Collective. Refuses a mesh on which the Laplacian leaves more than one constant open. */
whorl_status wh_require_determined(const wh_mesh *mesh, const uint8_t *fixed_faces, const char *name);

/* Gives a solver whose first two members are set the best method for the Laplacian of one field, by solving a
 * trial problem with each that may be. `scratch` is two fields. What it makes belongs to the pool, but
 * release the solver whether or not this fails. */
whorl_status wh_choose_for_laplacian(wh_solver *solver, wh_pool *pool, wh_real *scratch);

/* The same anew, for the shape that a moving mesh has now on the host and on the device. */
whorl_status wh_choose_again(wh_solver *solver, wh_real *scratch);

/* The same without trials: the box solver if it may, or else this method. */
whorl_status wh_take_for_laplacian(wh_solver *solver, wh_pool *pool, wh_method_kind kind);

/* For stiffness A + mass B. That starts with the cheapest method, since the mass usually dominates.
 */
whorl_status wh_choose_for_helmholtz(wh_solver *solver, wh_pool *pool);

/* The iterations of a usual solve beyond which the next rung would pay. */
int32_t wh_solver_patience(const wh_solver *solver);

/* Those of Jacobi's that cost as much as the box solver, on a mesh that suits it. If this is 0, too few to
 * try. */
int32_t wh_patience_before_box(const wh_mesh *mesh, int nq);

/* Takes the method of a rung, or else of the next that suits, made for this ratio of mass to stiffness. */
whorl_status wh_solver_take_rung(wh_solver *solver, int32_t rung, double shift);

/* Likewise from the next rung up, for a solver whose method is too slow or too rough. */
bool wh_solver_can_climb(const wh_solver *solver);
whorl_status wh_solver_climb(wh_solver *solver, double shift);

void wh_solver_release(wh_solver *solver); /* Accepts a zeroed one. */

#endif
