/* The velocity that advects during substeps: the polynomial in time through the levels of the history.
 *
 * A step needs it at least four times for each level. Its fluxes are linear in it, so curved elements keep
 * those of each level, and then neither interpolate it nor read their nine cofactors. */
#ifndef WH_EQUATION_ADVECTING_H
#define WH_EQUATION_ADVECTING_H

#include "equation/system.h"

typedef struct {
  const wh_system *system;
  bool is_frozen;
  wh_elements on;        /* with the basis of advection, */
  const void *cofactors; /* and its table */
  double *between;       /* the velocity at a time that is no level's */
  double *fluxes[3];     /* of curved elements, for each level, newest first */
  int current;           /* how many of those were made from what their levels hold */
} wh_advecting;

/* Completes one whose members up to `cofactors` are set. The pool's status says whether that worked. */
void wh_advecting_create(wh_advecting *a);

void wh_advecting_update(wh_advecting *a); /* at the start of a step */

/* Sets the arguments for advection by the levels with these weights, which hold until the next call. */
struct wh_advect_args;
void wh_advecting_at(const wh_advecting *a, const double weight[3], struct wh_advect_args *args);

#endif
