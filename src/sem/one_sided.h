/* Values at the nodes of a formula that may jump on the faces of elements. */
#ifndef WH_SEM_ONE_SIDED_H
#define WH_SEM_ONE_SIDED_H

#include "base/formula.h"
#include "sem/space.h"

/* Collective, for a formula of position alone. Each element takes the limit from within itself, and a node
 * gets the mean of those by mass. So integrals are those of the pieces, whichever side a comparison favours.
 */
whorl_status wh_mean_of_sides(const wh_space *space, const wh_formula *formula, wh_real *values);

#endif
