/* What .re2 and .rea files share: elements of which the fluid's come first, and records of curves and of
 * boundary faces. Faults are left in the file's status. */
#ifndef WH_IO_NEK_RECORDS_H
#define WH_IO_NEK_RECORDS_H

#include "io/records.h"
#include "mesh/draft.h"

typedef struct {
  wh_records *file;
  wh_draft *draft;
  int64_t total, dimension, fluid;
  bool is_thermal; /* the records of faces that are being read are the temperature's */
} wh_nek_mesh;

/* The elements whose curves count. */
static inline int64_t wh_nek_shaped(const wh_nek_mesh *in) {
  return in->draft->fluid ? in->total : in->fluid;
}

typedef struct {
  int64_t element; /* from 0 */
  double side, value[5];
  char code[4]; /* without trailing blanks */
} wh_nek_record;

/* Collective. Starts the draft, with the regions of its elements. */
whorl_status wh_nek_start(const wh_nek_mesh *in);

void wh_nek_take_code(const wh_nek_mesh *in, wh_nek_record *it, const unsigned char *code, int letters);

wh_curve wh_nek_make_curve(const wh_nek_mesh *in, const wh_nek_record *it);

bool wh_nek_is_side(const wh_nek_mesh *in, const wh_nek_record *it);

/* Its zone is a code of io/re2_zones.h. */
wh_side wh_nek_make_side(const wh_nek_mesh *in, const wh_nek_record *it);

#endif
