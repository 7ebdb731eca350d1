/* The drag of Brinkman terms, implicit in both solves of a step. All calls are collective.
 *
 * The velocity's solve takes all of it. Were the pressure's to take none, fluid would seep through a body at
 * dt grad p. Were it to take all of a drag that stops the fluid, it would ask for no divergence at nodes that
 * cannot move, and the elements that a surface cuts would lock. So it takes a drag up to a limit, which is
 * raised within the step if the fluid that it sends through such nodes is a notable part of the flow. */
#ifndef WH_FLOW_DRAG_H
#define WH_FLOW_DRAG_H

#include "equation/equation.h"

typedef struct {
  wh_equation *velocity;
  wh_real *drag;  /* the rate of the terms that act; NULL if the case has none */
  double fastest; /* no rate is higher */
  double limit;   /* of the rate that the pressure sees; it does not follow a shorter step */
  bool is_linear; /* the flow is, and needs the same step each time, so the limit never falls */
  bool has_warned;
} wh_drag;

/* After the velocity is complete. Registers the state. */
whorl_status wh_drag_create(wh_equation *velocity, bool is_linear, wh_drag *drag);

/* After wh_material_weigh, for the step that ends at `time`. */
void wh_drag_apply(wh_drag *drag, double time);

/* After the pressure's solve, which must be done again if this says so. `speed` is 0 at rest. Uses the split
 * vector. */
whorl_status wh_drag_judge(wh_drag *drag, const wh_real *rhs, const wh_real *p, double speed, bool *again);

/* What the fluid loses to a body in unit time. The bodies of all terms are
 * counted from 0. */
whorl_status wh_find_body_load(const wh_equation *velocity, int32_t body, const double centre[3],
                               double force[3], double torque[3]);

#endif
