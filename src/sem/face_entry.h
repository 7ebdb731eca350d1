/* Where the table of metrics has a node of a curved element's face, for sweeps. */
#ifndef WH_SEM_FACE_ENTRY_H
#define WH_SEM_FACE_ENTRY_H

#include "backend/standard.h"

typedef struct {
  int64_t at;    /* of its first value */
  double weight; /* times the cofactors of the face's axis, it gives the outward normal times the area */
  int32_t axis;
} wh_face_entry;

typedef struct {
  const void *values;
  int64_t pitch; /* from one value of a node to the next */
  bool is_narrow, is_plane;
} wh_metrics_table;

#ifdef WH_BITS
#include "backend/either.h"

/* A cofactor, or the Jacobian for a = 3 and x = 0. */
WH_BODY double wh_entry_metric(wh_metrics_table table, const wh_face_entry *entry, int a, int x) {
  if (table.is_plane && a < 3 && (a == 2) != (x == 2)) return 0;
  return wh_read_either(table.values, table.is_narrow, entry->at + (3 * a + x) * table.pitch);
}

WH_BODY void wh_entry_area(wh_metrics_table table, const wh_face_entry *entry, double area[3]) {
  for (int x = 0; x < 3; x++) area[x] = entry->weight * wh_entry_metric(table, entry, entry->axis, x);
}
#endif

#endif
