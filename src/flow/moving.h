/* A flow on a mesh that moves. docs/numerics.md has the method. All calls are collective. */
#ifndef WH_FLOW_MOVING_H
#define WH_FLOW_MOVING_H

#include "flow/parts.h"
#include "motion/movement.h"

typedef struct wh_moving {
  wh_movement movement;
  wh_real *relative;     /* room for the velocity through the mesh */
  const double *resting; /* the skin of walls along which nodes may only slide, or NULL */
  double depth;          /* by which loads on bodies are divided */
  /* Of the pressure's solves since its solver was made: their number, the iterations of a usual one, and the
   * sum of those beyond that. */
  double solves, usual, waste;
} wh_moving;

/* The first comes as soon as the flow has its system, and the second when all else is there. */
whorl_status wh_moving_create(wh_flow *flow, const wh_flow_settings *settings);
whorl_status wh_moving_complete(wh_flow *flow);
void wh_moving_release(wh_flow *flow); /* Local. Accepts any flow. */

whorl_status wh_moving_resume(wh_flow *flow); /* once the state is loaded */

whorl_status wh_moving_before_step(wh_flow *flow);
whorl_status wh_moving_step(wh_flow *flow, double time); /* to the shape at its end */
whorl_status wh_moving_after_step(wh_flow *flow);

/* After a step that would have tangled the mesh, with the scheme as it was. It keeps the message. */
whorl_status wh_moving_take_back(wh_flow *flow, const wh_scheme *scheme);

/* Local. Gives the velocity through the mesh, and leaves this rank's kinetic energy on the device. */
const wh_real *wh_moving_relative(const wh_flow *flow, double *energy);

#endif
