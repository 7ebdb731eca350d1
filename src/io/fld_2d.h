/* Two-dimensional Nek field files, which are small enough for one rank to write. */
#ifndef WH_IO_FLD_2D_H
#define WH_IO_FLD_2D_H

#include "io/field_file.h"

/* Here each field is [element][j][i]. The third component of the velocity becomes the last scalar. */
typedef struct {
  const wh_fld *fields;
  int32_t elements;
  const double *position[2];
  bool is_axisymmetric;
} wh_fld_2d;

/* Local. Writes the file, and then the index of the series. */
whorl_status wh_fld_2d_write(whorl_context *ctx, const wh_fld_2d *flat, wh_series_file which);

#endif
