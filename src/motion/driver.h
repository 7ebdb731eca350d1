/* What moves a mesh, as the case gives it. */
#ifndef WH_MOTION_DRIVER_H
#define WH_MOTION_DRIVER_H

#include "base/formula.h"

enum { WH_ANGLE = 3, WH_BODY_FREEDOMS }; /* after x, y and z */

/* One way in which a rigid body may move: inertia q'' + damping q' + stiffness q = force + the fluid's. */
typedef struct {
  bool is_free;
  double inertia, damping, stiffness;
  double position, velocity; /* at the start */
  const wh_formula *force;   /* of time */
} wh_freedom;

/* Of all nodes, or of those of some walls: formulas of the position at rest and of time, or else a rigid
 * body. */
typedef struct {
  const char *key;
  const wh_formula *displacement[3];
  bool is_body;
  int number; /* of a body, from 1 */
  wh_freedom freedom[WH_BODY_FREEDOMS];
  double centre[3], axis[3]; /* of its rotation, at rest; the second has length 1 */
} wh_driver;

#endif
