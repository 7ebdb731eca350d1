/* The implicit part of the momentum equation. */
#include "flow/state.h"

whorl_status wh_velocity_create(wh_flow *flow) {
  const wh_flow_settings *settings = &flow->settings;
  flow->velocity = (wh_implicit){.fields = 3,
                                 .settings = settings->velocity_solver,
                                 .inertia = settings->density,
                                 .diffusivity = settings->viscosity,
                                 .full_stress = settings->full_stress,
                                 .eddy = wh_flow_holder(flow, settings->eddy_field),
                                 .eddy_share = 1};
  return wh_implicit_create(flow, "velocity", flow->boundaries.args.velocity, &flow->velocity);
}

whorl_status wh_velocity_step(wh_flow *flow, double time) {
  wh_walls_add_traction(flow, time);
  return wh_implicit_step(flow, &flow->velocity, wh_flow_speed(flow), flow->u[0], &flow->now.velocity);
}
