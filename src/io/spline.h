/* Cubic splines through the rows of a table. */
#ifndef WH_IO_SPLINE_H
#define WH_IO_SPLINE_H

#include "device/pool.h"

/* Local. Sets the second derivatives of a table of base/formula.h. The ends are not-a-knot, so a cubic is
 * exact; three rows give a parabola. */
whorl_status wh_fit_spline(wh_pool *pool, double *table);

#endif
