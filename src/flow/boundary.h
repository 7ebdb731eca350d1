/* The boundary conditions of a flow, node by node.
 *
 * Where conditions meet, no-slip holds over all others and a given velocity over the rest. Symmetry and
 * normal outflow each take away directions, on planes of any slope,
 * and where they meet a node loses all of those. */
#ifndef WH_FLOW_BOUNDARY_H
#define WH_FLOW_BOUNDARY_H

#include "flow/flow.h"
#include "flow/given.h"

/* The slots of the nodes where one zone's formulas hold. */
typedef struct {
  int32_t first, count;
  wh_given given[3];
} wh_given_zone;

typedef struct {
  const wh_space *space;
  bool exists, has_outflow, slips_on_curve;
  double spacing;     /* the least distance between the nodes of an element at a boundary, roughly */
  double *is_outflow; /* host, 1 or 0 for each zone */
  wh_impose_args args;
  double *values, *positions; /* [component][slot] */
  int32_t given_count;
  wh_given_zone *given;
} wh_boundaries;

/* Collective. Normal outflows keep the tangential part of `u`. The arrays belong to the pool. */
whorl_status wh_boundaries_create(wh_pool *pool, const wh_space *space, const wh_flow_settings *settings,
                                  wh_user *user, const double *u, wh_boundaries *boundaries);

/* Evaluates the given velocities; after the first call, only those that change. */
void wh_boundaries_evaluate(const wh_boundaries *boundaries, double time, bool first);

/* Collective. Copies args.nodes and `values` to host arrays that belong to the pool. */
whorl_status wh_boundaries_download(const wh_boundaries *boundaries, wh_pool *pool, wh_boundary_node **nodes,
                                    double **values);

#endif
