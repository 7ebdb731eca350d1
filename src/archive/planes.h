/* The file in which one run leaves the values on a plane, for the inlet of another. docs/inflow.md has the
 * layout. All is local. */
#ifndef WH_ARCHIVE_PLANES_H
#define WH_ARCHIVE_PLANES_H

#include "device/pool.h"

#define WH_PLANES_ENDING ".planes"
#define WH_PLANES_MARK "whorlpl1"

enum { WH_PLANES_NAME = 256, WH_MOST_PLANE_FIELDS = 256 };

/* The names of the fields follow, then the positions as [face][point][axis], and then the records. Each has
 * its time, and values as [field][face][point]. */
typedef struct {
  char mark[8];
  int32_t dimension, nq, faces, fields, value_bytes, spare;
  double normal[3];
} wh_planes_head;

static inline int64_t wh_points_of_face(const wh_planes_head *head) {
  return head->dimension == 3 ? head->nq * head->nq : head->nq;
}

/* Where these parts begin, in bytes. */
int64_t wh_planes_positions_at(const wh_planes_head *head);
int64_t wh_planes_record_at(const wh_planes_head *head, int64_t record);

typedef struct {
  whorl_context *ctx;
  const char *path;
  bool is_open;
  int descriptor;
  wh_planes_head head;
  int64_t records; /* that are whole */
} wh_planes;

/* Borrows the path, with which messages begin. Close the file whether or not this fails. */
whorl_status wh_planes_open(whorl_context *ctx, const char *path, wh_planes *file);
void wh_planes_close(wh_planes *file); /* Accepts a zeroed one. */

whorl_status wh_planes_find_field(const wh_planes *file, const char *name, int32_t *field);

/* These fail for a number that is not finite. The times, of all records, must also rise. */
whorl_status wh_planes_read_times(const wh_planes *file, double *time);
whorl_status wh_planes_read_positions(const wh_planes *file, int32_t first_face, int32_t faces,
                                      double *position);
whorl_status wh_planes_read_values(const wh_planes *file, int64_t record, int32_t field, int32_t first_face,
                                   int32_t faces, double *values);

#endif
