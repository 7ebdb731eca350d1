/* The ways to solve for an operator. Each is conjugate gradients with a preconditioner, so that even a direct
 * solver works under the true residual. */
#ifndef WH_SOLVE_METHOD_H
#define WH_SOLVE_METHOD_H

#include "solve/cg.h"
#include "solve/inverse.h"
#include "solve/multigrid/multigrid.h"
#include "solve/separable/box.h"

typedef enum {
  WH_BY_JACOBI,
  WH_BY_BOX,
  WH_BY_EXTRUSION,
  WH_BY_MULTIGRID,
  WH_BY_LOW_ORDER,
  WH_BY_VOLUME
} wh_method_kind;

typedef struct {
  wh_method_kind kind;
  const wh_operator *op; /* borrowed, as is the box */
  wh_box_mesh *box;
  double shift; /* mass over stiffness, for which the preconditioner is made; zero for a Laplacian */
  bool is_laplacian;
  whorl_type factors;              /* the precision of those of WH_BY_VOLUME */
  double reserve, most_operations; /* as in wh_field_problem, */
  const wh_medium *medium;         /* and so is this, for an operator with no media */
} wh_method_request;

typedef struct {
  wh_pool pool;
  wh_method_request request;
  wh_workspace work;
  wh_cg *cg;
  wh_multigrid *multigrid;
  wh_inverse inverse[3]; /* [field]; that of the first serves those that have none */
  void *r, *z;           /* in the lower of its precision and the space's */
  double *wide;          /* r and z of one field, for an inverse in FP64 on a space in FP32 */
  void *polar;           /* for a vector on a rotated seam, r as in solve/polar.h */
  const float *angles;
} wh_method;

/* Collective. WHORL_ERR_UNSUPPORTED if the method does not suit the operator: the message then says why. */
whorl_status wh_method_create(const wh_method_request *request, wh_method **out);
void wh_method_destroy(wh_method *method); /* Collective. Accepts NULL. */

/* Whether one iteration nearly solves, so that a better first guess would not pay. */
bool wh_is_direct(wh_method_kind kind, const wh_mesh *mesh);

/* For the log. */
const char *wh_method_name(wh_method_kind kind, const wh_mesh *mesh);

#endif
