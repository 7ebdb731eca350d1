/* The distance from each node to the nearest wall. */
#ifndef WH_SEM_DISTANCE_H
#define WH_SEM_DISTANCE_H

#include "sem/space.h"

/* Collective. distance[node] on the host, space->count values; is_wall has one flag for each zone. It is the
 * length of a straight line to the curved walls of all ranks, or to their images beyond periodic sides: 0 on
 * a wall, and INFINITY if there is none. */
whorl_status wh_wall_distance(const wh_space *space, const bool *is_wall, double *distance);

/* The same, where no rank holds more than `batch` faces at a time. */
whorl_status wh_wall_distance_in_batches(const wh_space *space, const bool *is_wall, int32_t batch,
                                         double *distance);

#endif
