/* A growing list of points, and text files of them. docs/results.md says what such a file may look like. */
#ifndef WH_IO_POINT_LIST_H
#define WH_IO_POINT_LIST_H

#include "device/pool.h"

enum { WH_MAX_LISTED_POINTS = 1 << 24 };

/* Start from `wh_point_list list = {.pool = pool}`. */
typedef struct {
  wh_pool *pool;
  int32_t count, room;
  double (*position)[3];
} wh_point_list;

whorl_status wh_point_list_add(wh_point_list *list, const double position[3]);

/* Local. Adds the points of the file, which must have some. */
whorl_status wh_point_list_read(wh_point_list *list, const char *path);

#endif
