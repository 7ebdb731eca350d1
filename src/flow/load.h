/* The force and the torque that a flow exerts on a zone. */
#ifndef WH_FLOW_LOAD_H
#define WH_FLOW_LOAD_H

#include "flow/pressure.h"

/* Made when they are first asked for. */
typedef struct {
  struct wh_surface *surface; /* for each zone */
  const double *derivative;
} wh_loads;

/* Collective. As wh_flow_load. */
whorl_status wh_find_load(wh_loads *loads, const wh_equation *velocity, const wh_pressure *pressure,
                          int32_t zone, const double centre[3], wh_load *load);

/* Collective. As wh_flow_wall_values. `scalar` may be NULL. */
whorl_status wh_find_wall_values(wh_loads *loads, const wh_equation *velocity, const wh_pressure *pressure,
                                 const wh_equation *scalar, int32_t zone, double share, double *means);

/* Round a whole ring only what lies along the axis is left. The torque has been taken about the origin. */
void wh_keep_axial(const double centre[3], double force[3], double torque[3]);

#endif
