#include "flow/load.h"

#include "flow/load.sweeps.h"
#include "sem/rotate.h"
#include <string.h>

void wh_keep_axial(const double centre[3], double force[3], double torque[3]) {
  force[1] = force[2] = 0;
  torque[1] = -centre[2] * force[0];
  torque[2] = centre[1] * force[0];
}

static whorl_status describe_zone(wh_surfaces *surfaces, const wh_equation *velocity,
                                  const wh_pressure *pressure, int32_t zone, wh_load_args *args) {
  const wh_space *space = velocity->system->space;
  WH_CHECK(wh_need_surface(surfaces, velocity->system, zone));
  const wh_surface surface = wh_surface_now(surfaces, space, zone);
  wh_stress applied = {0};
  if (velocity->u->is_advanced) wh_conditions_stress(&velocity->conditions, zone, &applied);
  *args = (wh_load_args){.on = wh_sweep_over(space, surface.count),
                         .surface = surface,
                         .u = wh_newest(velocity->u),
                         .p = pressure->p,
                         .eddy = velocity->eddy ? wh_newest(velocity->eddy) : NULL,
                         .viscosity = velocity->settings.diffusivity,
                         .expands = pressure->expansion,
                         .list = applied.node,
                         .listed = applied.count,
                         .traction = {applied.values[0], applied.values[1], applied.values[2]},
                         .traction_scale = applied.scale};
  wh_fill_ghosts(space, args->u);
  return wh_pressure_offset(pressure, &args->pressure_offset);
}

whorl_status wh_find_load(wh_surfaces *surfaces, const wh_equation *velocity, const wh_pressure *pressure,
                          int32_t zone, const double centre[3], wh_load *load) {
  const wh_space *space = velocity->system->space;
  whorl_context *ctx = space->pool.ctx;
  wh_load_args args;
  WH_CHECK(describe_zone(surfaces, velocity, pressure, zone, &args));
  for (int x = 0; x < 3 && !wh_is_axisymmetric(space->mesh); x++) args.centre[x] = centre[x];
  WH_SWEEP(space, space->type, load, args);
  const int sums = sizeof *load / sizeof(double);
  wh_allreduce(space->stream, space->sums, sums, WHORL_OP_ADD);
  WH_CHECK(wh_agree(ctx, wh_read_sums(space, sums)));
  for (int n = 0; n < sums; n++) space->host_sums[n] *= pressure->density;
  memcpy(load, space->host_sums, sizeof *load);
  if (!wh_is_axisymmetric(space->mesh)) return WHORL_OK;
  wh_keep_axial(centre, load->pressure_force, load->pressure_torque);
  wh_keep_axial(centre, load->viscous_force, load->viscous_torque);
  return WHORL_OK;
}

static void describe_scalar(const wh_equation *scalar, int32_t zone, wh_wall_values_args *args) {
  const wh_equation_settings *settings = &scalar->settings;
  args->scalar = wh_newest(scalar->u);
  args->scalar_eddy = scalar->eddy ? wh_newest(scalar->eddy) : NULL;
  args->conductivity = settings->conductivity;
  args->eddy_conductivity = settings->inertia * settings->eddy_share;
  args->rounding = 45 * wh_epsilon(scalar->system->space);
  wh_applied applied = {0};
  args->is_given = scalar->u->is_advanced && !scalar->conjugate &&
                   !wh_patches_applied(&scalar->conditions.dirichlet, zone, &applied);
  if (wh_patches_applied(&scalar->conditions.flux[0], zone, &applied)) args->flux = applied.values;
  if (wh_patches_applied(&scalar->conditions.transfer, zone, &applied)) args->transfer = applied.values;
  args->list = applied.node;
  args->listed = applied.count;
  const wh_active_condition *active = wh_conditions_active(&scalar->conditions, zone);
  args->flux_scale = active ? settings->inertia : 1;
  if (active) args->flux = active->type->apply(active, NULL).values[0];
}

whorl_status wh_find_wall_values(wh_surfaces *surfaces, const wh_equation *velocity,
                                 const wh_pressure *pressure, const wh_equation *scalar, int32_t zone,
                                 double share, double *means) {
  const wh_space *space = velocity->system->space;
  wh_wall_values_args args = {.density = pressure->density,
                              .share = share,
                              .means = means,
                              .inertia = velocity->material.inertia,
                              .viscosity = wh_property_values(&velocity->material.conductivity)};
  WH_CHECK(describe_zone(surfaces, velocity, pressure, zone, &args.load));
  args.on = args.load.on;
  if (scalar) describe_scalar(scalar, zone, &args);
  WH_SWEEP(space, space->type, wall_values, args);
  return WHORL_OK;
}
