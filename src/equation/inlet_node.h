/* A node of an inlet, as kernels see it. */
#ifndef WH_EQUATION_INLET_NODE_H
#define WH_EQUATION_INLET_NODE_H

#include "backend/standard.h"

typedef struct {
  double area[3];  /* the integral of the inward normal times the node's basis function, over the zone */
  int32_t node;    /* in a vector */
  int32_t slot;    /* of its Dirichlet velocity, or -1 if that is zero */
  int32_t is_held; /* by the inlet. Another condition holds the rest, which are its rim. */
} wh_inlet_node;

#endif
