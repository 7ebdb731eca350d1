/* Writes Nek field files, name0.f00000 and so on, with their index file. */
#ifndef WH_IO_FLD_H
#define WH_IO_FLD_H

#include "mesh/mesh.h"

/* Of a folder and a series' name together. Open MPI 4 overruns a buffer of 256 bytes on longer paths. */
enum { WH_FLD_MAX_PATH = 220 };

/* Each field is on the host, as [element][k][j][i] over this rank's elements. */
typedef struct {
  int nq;
  bool is_double;
  double time;
  int64_t step;
  bool has_coordinates, has_velocity, has_pressure; /* the same on all ranks */
  const double *velocity[3], *pressure;
} wh_fld;

/* Collective. Writes file number `counter` of the series `name` in `folder`, in the mesh file's element
 * order, and then the index of files 0 to `counter`. A file has its name only once it is complete. */
whorl_status wh_fld_write(const wh_mesh *mesh, const wh_fld *fields, const char *folder, const char *name,
                          int32_t counter);

/* Whether a file of this name is part of the series `name`, finished or not. */
bool wh_fld_is_of_series(const char *file, const char *name);

#endif
