/* Where the nodes of a space are. */
#ifndef WH_SEM_POSITIONS_H
#define WH_SEM_POSITIONS_H

#include "sem/space.h"

/* Collective. The positions of the nodes from `first` on, which is 0 or list_start, as [axis][node - first]
 * on the host. A node on a periodic seam has the same one of its positions on every rank, which is its home.
 */
whorl_status wh_node_positions(const wh_space *space, wh_pool *pool, int32_t first, double **positions);

#endif
