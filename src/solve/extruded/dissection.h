/* Nested dissection of a rank's columns, as a formula in postfix order: a column's number stands for itself,
 * and WH_JOIN for the union of the two groups before it. */
#ifndef WH_SOLVE_EXTRUDED_DISSECTION_H
#define WH_SOLVE_EXTRUDED_DISSECTION_H

#include "mesh/mesh.h"

enum { WH_JOIN = -1 };

/* On this rank alone. Reorders the `count` columns as they appear in the formula, which has 2 count - 1
 * terms. */
whorl_status wh_dissect(const wh_mesh *mesh, int32_t count, int32_t *column, int32_t *formula);

#endif
