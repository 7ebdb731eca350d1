/* A space with its rotated seams cut open, so that each side has its own nodes, with its own components.
 * There every field is a scalar, whatever it is made of, and so results need not know of the seam. */
#ifndef WH_SEM_CUT_H
#define WH_SEM_CUT_H

#include "sem/rotate.h"

typedef struct {
  wh_pool pool;
  const wh_space *whole;
  wh_space *space;
  /* For each of its nodes: that of the whole, and the frame. */
  int32_t *host_node;
  uint8_t *host_frame;
  const int32_t *node;
  const uint8_t *frame;
  /* Its nodes on the seams, with their shares of the whole node's mass. */
  int32_t seam_count;
  const int32_t *seam_node;
  const uint8_t *seam_frame;
  const double *share;
  double *sums; /* nine fields */
  whorl_gs *sides;
} wh_cut;

/* Collective. Borrows the space, whose mesh has frames. */
whorl_status wh_cut_create(const wh_space *whole, wh_cut **out);
void wh_cut_destroy(wh_cut *cut); /* Collective. Accepts NULL. */

/* One component of a vector or a scalar of the whole space, in a borrowed vector. */
const wh_real *wh_cut_borrow(const wh_cut *cut, wh_operand x, int component);

/* Collective. The reverse, on the host: a node takes the value that its home's owner has. */
whorl_status wh_cut_take_homes(const wh_cut *cut, const double *values, double *whole);

/* Collective. Averages a vector or a tensor in FP64 over the sides of the seams, by mass. */
void wh_cut_average(const wh_cut *cut, int variant, double *values);

#endif
