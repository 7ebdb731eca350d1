/* Points with an id and a velocity, as a VTKHDF file with a vertex for each. */
#ifndef WH_IO_VTKHDF_POINTS_H
#define WH_IO_VTKHDF_POINTS_H

#include "io/field_file.h"

/* Each rank has a run of the points. */
typedef struct {
  double time;
  int64_t total, first;
  int32_t count;
  const double *id, *position, *velocity; /* the last two are [point][3] */
} wh_point_cloud;

/* Collective. */
whorl_status wh_vtkhdf_write_points(whorl_context *ctx, wh_series_file which, const wh_point_cloud *cloud);

#endif
