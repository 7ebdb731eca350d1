/* Renews the geometry of a space in place, on the device, when its mesh has moved. All calls are collective.
 */
#ifndef WH_SEM_RESHAPE_H
#define WH_SEM_RESHAPE_H

#include "sem/reshape.elements.h"
#include "sem/space.h"

/* The volume; the most by which a Jacobian has fallen, as a share; and the caller's values, of which the
 * largest over the ranks count. */
enum { WH_SHAPE_VOLUME, WH_SHAPE_FALL, WH_SHAPE_EXTRA, WH_SHAPE_SUMS = WH_SHAPE_EXTRA + 4 };

typedef struct {
  wh_space *space, wide;
  wh_reshape_args args;
  double *displacement; /* these two are the space's, for the caller to set */
  wh_real *velocity;
  double first_volume, first_area;
  double *sums, *host_sums; /* WH_SHAPE_SUMS each */
} wh_reshaper;

/* While the mesh is at rest. `first` gets the positions of wh_node_positions. All belongs to the pool. */
whorl_status wh_reshaper_create(wh_space *space, wh_pool *pool, double **first, wh_reshaper *reshaper);

/* From the displacement. It waits, and sets the host's sums and the space's volume. */
whorl_status wh_reshape(const wh_reshaper *reshaper);

#endif
