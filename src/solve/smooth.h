/* The filter of Lazarov and Sigmund (Int. J. Numer. Meth. Eng. 86, 2011). */
#ifndef WH_SOLVE_SMOOTH_H
#define WH_SOLVE_SMOOTH_H

#include "sem/space.h"

/* Collective. Replaces nodal values on the host, of a size near 1, by the s of s - radius^2 div grad s =
 * values, with no flux through the boundary. The space must have its scratch. */
whorl_status wh_smooth(const wh_space *space, double radius, double *values);

#endif
