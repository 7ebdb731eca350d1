/* Writes VTKHDF files, name_00000.vtkhdf and so on: unstructured grids of linear hexahedra between the nodes,
 * and name.vtkhdf, which shows them as one time series. */
#ifndef WH_IO_VTKHDF_H
#define WH_IO_VTKHDF_H

#include "io/field_file.h"

#define WH_VTKHDF_ENDING ".vtkhdf"

/* A file without coordinates links to the grid in file 0. */
extern const wh_field_format wh_vtkhdf_format;

/* Local. Has the index end with this file, which has nq^3 nodes an element. */
whorl_status wh_vtkhdf_rewind(const wh_mesh *mesh, int nq, wh_series_file last);

/* Whether a file of this name is part of the series `name`, finished or not. */
bool wh_vtkhdf_is_of_series(const char *file, const char *name);

#endif
