/* The boundary conditions of the splitting, as its kernels see them. */
#ifndef WH_FLOW_IMPOSE_H
#define WH_FLOW_IMPOSE_H

#include "backend/sweep.h"

/* What the boundary conditions say at a listed node. */
typedef enum { WH_NOT_CARRIED, WH_CARRIED, WH_CARRIED_ACROSS } wh_carrying;

typedef struct {
  double dirichlet_area[3], symmetry_area[3]; /* integrals of the normal times the node's basis function */
  double dong[3];                             /* the unit normal divided by the width, or zero */
  int32_t slot;                               /* of its Dirichlet values, or -1 if they are zero */
  /* On a mesh that moves: those are its velocity, or the part of that along `dirichlet_area`. The second is
   * for the rim of a wall at rest, which must let no less through than the zone beside it does. */
  wh_carrying carried;
} wh_boundary_node;

/* The sums of `impose`: the surface terms, and the integrals of u . n, |u . n|, |u| and 1 over Dirichlet
 * velocities.
 */
enum { WH_SUM_FLUX, WH_SUM_NET, WH_SUM_CROSSING, WH_SUM_MOVING, WH_SUM_AREA, WH_IMPOSE_SUMS };

/* Over the listed nodes: puts the boundary values into u and p, and sets flux[i - list_start] to the surface
 * terms of the pressure equation. */
typedef struct {
  wh_sweep on;
  wh_constraint velocity, pressure;
  const wh_boundary_node *nodes;
  const double *values; /* [component][slot], or NULL for zeros */
  size_t slots;
  double rate;                /* the leading BDF coefficient over dt */
  const wh_real *g, *earlier; /* the pressure equation's source, and the velocity of the last step */
  const wh_real *density;     /* over the reference, if it varies */
  wh_real *u, *p;
  double *flux;
} wh_impose_args;

#endif
