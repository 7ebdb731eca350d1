/* Builds the geometry tables of backend/elements.h.
 * They belong to the pool, whose status says whether that worked. */
#ifndef WH_SEM_GEOMETRY_H
#define WH_SEM_GEOMETRY_H

#include "sem/basis.h"
#include "sem/metrics.h"

/* The Helmholtz operator needs no metrics. */
wh_geometry wh_make_geometry(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference,
                             whorl_type type, bool has_metrics);

/* The cofactors of curved elements and of sections, interpolated to a second grid. */
const void *wh_make_cofactors(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference,
                              whorl_type type, wh_second_grid grid);

/* For a mesh that will move, and is at rest: the table in FP64 that sem/reshape.elements.h calls `first`. */
enum { WH_FIRST_VALUES = 4 };
const void *wh_make_first_shape(wh_pool *pool, const wh_mesh *mesh, const wh_reference *reference);

#endif
