/* A problem with a known solution, for any method. All calls are collective. */
#ifndef TEST_SOLVE_POISSON_H
#define TEST_SOLVE_POISSON_H

#include "reference.h"

#include "solve/solver.h"

typedef struct {
  whorl_context *ctx;
  wh_mesh *mesh;
  wh_pool pool;
  wh_space *space;
  wh_solver solver;
  uint8_t *fixed;   /* [node] */
  wh_real *scratch; /* two vectors on the device */
  double shift;     /* of the operator A + shift B */
} poisson;

/* Takes the mesh. The solution is zero on the zones whose bit, by label less one, is set. */
void poisson_open(poisson *p, wh_mesh *mesh, int nq, unsigned labels);
void poisson_close(poisson *p);

/* Gives the solver this method, for A + shift B. */
whorl_status poisson_use(poisson *p, wh_method_kind kind, double shift);

/* Host vectors that belong to the problem. Noise is zero where the solution is. */
double *poisson_noise(poisson *p, uint64_t seed);
double *poisson_multiply(poisson *p, double stiffness, double mass, const double *u);
double poisson_dot(const poisson *p, const double *a, const double *b);

/* Solves from zero until the residual has fallen by 1e-8, with noise times the mass as the source. Requires
 * that the residual by the reference operator is within `floor` of that. Returns the iterations. */
int poisson_solve(poisson *p, double floor);

#endif
