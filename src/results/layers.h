/* Bins for averages along one or two coordinate directions. The mesh must look like a mesh of lines or of
 * quadrilaterals from there, whatever the order and the orientation of its elements. */
#ifndef WH_RESULTS_LAYERS_H
#define WH_RESULTS_LAYERS_H

#include "results/bins.h"
#include "sem/space.h"

/* Collective. `kept` axes are left, 1 or 2. With one, the bins are the planes of nodes, ascending; with two,
 * the [quadrilateral][j][i] nodes. *position gets the kept coordinates, as [axis][bin]. All belongs to the
 * pool. A mesh of another kind gives WHORL_ERR_INPUT. */
whorl_status wh_layers_create(const wh_space *space, wh_pool *pool, int kept, const int *axis, int moments,
                              wh_bins *bins, double **position);

/* Local, and needs no space. Refuses the same elements, but not layers that overlap. */
whorl_status wh_layers_check(const wh_mesh *mesh, int nq, int kept, const int *axis);

#endif
