/* Axes at right angles. */
#ifndef WH_SEM_WALLS_FRAME_H
#define WH_SEM_WALLS_FRAME_H

#include "mesh/parts.h"

/* The first lies along u, and the last is normal to u and v. One that they leave open is zero. */
static inline void wh_frame(const double u[3], const double v[3], double axis[3][3]) {
  double normal[3];
  wh_cross(u, v, normal);
  for (int d = 0; d < 3; d++) axis[0][d] = u[d];
  wh_cross(normal, u, axis[1]);
  wh_cross(u, axis[1], axis[2]);
  for (int k = 0; k < 3; k++) {
    const double length = sqrt(wh_dot(axis[k], axis[k]));
    for (int d = 0; d < 3 && length > 0; d++) axis[k][d] /= length;
  }
}

#endif
