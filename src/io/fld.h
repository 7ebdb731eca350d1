/* Writes Nek field files, name0.f00000 and so on, with their index file. */
#ifndef WH_IO_FLD_H
#define WH_IO_FLD_H

#include "io/field_file.h"

/* The first further field is the format's temperature, and the rest are its scalars. */
extern const wh_field_format wh_fld_format;

/* Collective. Starts and finishes file number `counter` of the series `name` in `folder`. */
whorl_status wh_fld_write(const wh_mesh *mesh, const wh_fld *fields, const char *folder, const char *name,
                          int32_t counter);

/* Local: the parts that 2D files share. The first says whether it could write. */
bool wh_fld_put_header(FILE *stream, const wh_fld *fields, int dimension, int64_t elements);
whorl_status wh_fld_write_index(whorl_context *ctx, wh_series_file last);

/* Whether a file of this name is part of the series `name`, finished or not. */
bool wh_fld_is_of_series(const char *file, const char *name);

#endif
