/* Carries a row of values for each element between the rank that has the element and the rank that reads or
 * writes it. Those deal the elements in runs, in the order of the mesh file. */
#ifndef WH_MESH_SLICES_H
#define WH_MESH_SLICES_H

#include "base/route.h"
#include "mesh/mesh.h"

typedef struct {
  wh_pool pool;
  wh_route route;
  int64_t first; /* the id at which this rank's run begins, */
  int32_t count; /* and its length */
  int64_t *id;   /* [count]: in the order in which the route delivers them */
} wh_slices;

/* Collective. Free the slices whether or not this fails. */
whorl_status wh_slices_plan(const wh_mesh *mesh, wh_slices *slices);
/* The same for a file of `total` elements in the order of their file_id, which must lie below that. Such
 * slices only scatter, and `count` is how many of the run's elements the mesh has. */
whorl_status wh_slices_plan_by_file_id(const wh_mesh *mesh, int64_t total, wh_slices *slices);
void wh_slices_free(wh_slices *slices); /* Accepts zeroed ones. */

/* Collective. `mine` has a row of `width` for each of this rank's elements, `run` for each of its run. */
whorl_status wh_slices_gather(const wh_slices *slices, size_t width, const double *mine, double *run);
whorl_status wh_slices_scatter(const wh_slices *slices, size_t width, const double *run, double *mine);

#endif
