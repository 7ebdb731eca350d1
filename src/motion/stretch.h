/* The even stretch in a wall's displacement. A turn through a finite angle has one, cos - 1, which a stiff
 * solid round the wall would resist, and so pinch a trailing edge. It is therefore taken out before the
 * extension, and put back as far as the mesh follows a shift of that wall.
 *
 * It is linear in the displacement, as the whole extension must be. It leaves out directions in which the
 * wall is thin, periodic, or held by a neighbour. Displacements are three fields of a vector on the host. */
#ifndef WH_MOTION_STRETCH_H
#define WH_MOTION_STRETCH_H

#include "sem/space.h"

/* Of the zones with one driver. */
typedef struct {
  const wh_space *space;
  const double *of_zone, *of_node; /* the numbers of the drivers; the second for the listed nodes */
  const double *first;             /* as wh_node_positions gives them */
  int32_t number;
  /* The rest is set by wh_stretcher_prepare. */
  double centre[3], reach, free[9], weight[9], gain[9];
} wh_stretcher;

/* Collective. `held` is [9][listed node]: outer products of the directions that this rank's other zones fix.
 */
void wh_stretcher_prepare(wh_stretcher *wall, const double *held);

/* Collective. Finds the strain, and takes it from the wall's nodes. */
void wh_remove_stretch(const wh_stretcher *wall, double *displacement, double strain[9]);

/* Sets the wall's nodes to a shift along the free part of this axis. */
void wh_shift_wall(const wh_stretcher *wall, int axis, double *displacement);

/* Adds a row of the strain, with the extension of that shift. */
void wh_restore_stretch(const wh_stretcher *wall, const double row[3], const double *shift,
                        double *displacement);

#endif
