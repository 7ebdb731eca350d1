/* Left alone, the weak form of the full stress allows an outflow no shear, and no weak form allows a gas to
 * expand there. An explicit traction gives it du/dn = n div u instead. */
#ifndef WH_FLOW_OUTFLOW_H
#define WH_FLOW_OUTFLOW_H

#include "equation/equation.h"
#include "flow/surface.h"

typedef struct {
  const wh_equation *velocity;
  const wh_surfaces *surfaces;
  const wh_real *expansion;
  int32_t count; /* 0 if there is nothing to add */
  struct wh_open_zone *zone;
} wh_outflows;

/* Collective. `expansion` is that of a gas, or NULL. */
whorl_status wh_outflows_create(const wh_equation *velocity, const wh_real *expansion, wh_surfaces *surfaces,
                                wh_outflows *outflows);

/* Collective. Before the velocity's solve. `stiffness` is the viscosity times the step, over the square of
 * the least spacing at a boundary. */
void wh_outflows_add_traction(const wh_outflows *outflows, double stiffness, wh_real *rhs);

#endif
