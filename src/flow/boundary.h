/* The boundary conditions of a flow, node by node.
 *
 * Where conditions meet, no-slip holds over all others and a Dirichlet velocity over the rest. Symmetry and
 * normal outflow each take away directions, on planes of any slope,
 * and where they meet a node loses all of those. */
#ifndef WH_FLOW_BOUNDARY_H
#define WH_FLOW_BOUNDARY_H

#include "equation/equation.h"
#include "flow/impose.h"

/* The slots of the nodes where one zone's formulas hold. */
typedef struct {
  int32_t first, count;
  bool is_inlet; /* of equation/inlet.h, which then sets them; or the mesh does */
  wh_given given[3];
  wh_points points;
} wh_dirichlet_zone;

typedef struct {
  const wh_space *space;
  bool exists, has_outflow, slips_on_curve;
  bool is_steady;     /* the pressure's surface terms are a fixed multiple of the rate */
  bool is_sealed;     /* and have been found to be zero, so that they need no sum */
  double spacing;     /* the least distance between the nodes of an element at a boundary, roughly */
  double *is_outflow; /* host, 1 or 0 for each zone */
  wh_impose_args args;
  double *values, *positions; /* [component][slot] */
  int32_t dirichlet_count;
  wh_dirichlet_zone *dirichlet;
} wh_boundaries;

/* Collective, once the velocity has begun. Normal outflows keep its tangential part. `pushed_axis` is that of
 * a flow rate, or -1. */
whorl_status wh_boundaries_create(const wh_equation *velocity, int pushed_axis, wh_boundaries *boundaries);

/* Evaluates the Dirichlet velocities; after the first call, only those that change. */
void wh_boundaries_evaluate(const wh_boundaries *boundaries, double time, bool first);

/* Collective. Copies args.nodes and `values` to host arrays that belong to the pool. */
whorl_status wh_boundaries_download(const wh_boundaries *boundaries, wh_pool *pool, wh_boundary_node **nodes,
                                    double **values);

/* Collective. The largest of the speeds that they give. */
whorl_status wh_boundaries_speed(const wh_boundaries *boundaries, double *speed);

/* Collective. Saves or loads what normal outflows keep, since the file that a run started from may be gone.
 */
void wh_boundaries_describe(void *boundaries, wh_archive *archive);

#endif
