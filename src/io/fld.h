/* Writes Nek field files, name0.f00000 and so on, with their index file. */
#ifndef WH_IO_FLD_H
#define WH_IO_FLD_H

#include "io/field_file.h"

/* Of a folder and a series' name together. Open MPI 4 overruns a buffer of 256 bytes on longer paths. */
enum { WH_FLD_MAX_PATH = 220 };

/* The first further field is the format's temperature, and the rest are its scalars. */
extern const wh_field_format wh_fld_format;

/* Collective. Starts and finishes file number `counter` of the series `name` in `folder`. */
whorl_status wh_fld_write(const wh_mesh *mesh, const wh_fld *fields, const char *folder, const char *name,
                          int32_t counter);

/* Whether a file of this name is part of the series `name`, finished or not. */
bool wh_fld_is_of_series(const char *file, const char *name);

#endif
