/* Reads case.time into the settings of the clock. */
#include "sim/case.h"

#include <math.h>

whorl_status wh_case_read_time(wh_case *c) {
  json_object *time = wh_member(c->checked.root, "time");
  const bool has_step = wh_member(time, "timestep");
  const bool variable = wh_member(time, "variable_timestep") ? wh_flag(time, "variable_timestep") : !has_step;
  c->driven_until = -INFINITY;
  c->clock = (wh_clock_settings){.start = wh_number(time, "start_time"),
                                 .end = wh_number(time, "end_time"),
                                 .fixed_step = variable ? 0 : wh_number(time, "timestep"),
                                 .first_step = variable && has_step ? wh_number(time, "timestep") : 0,
                                 .target_cfl = wh_number(time, "target_cfl"),
                                 .min_step = wh_number(time, "min_timestep"),
                                 .max_step = wh_member(time, "max_timestep") ? wh_number(time, "max_timestep")
                                                                             : INFINITY,
                                 .averaging = wh_number(time, "cfl_running_avg_coeff"),
                                 .tolerance = wh_number(time, "cfl_deviation_tolerance"),
                                 .max_increase = wh_number(time, "max_dt_increase_factor"),
                                 .min_decrease = wh_number(time, "min_dt_decrease_factor"),
                                 .hold_steps = wh_integer(time, "max_update_frequency"),
                                 .force_steps = wh_integer(time, "min_update_frequency")};
  if (!variable && !has_step) return WH_CASE_FAULT(c, "case.time.timestep: a fixed step requires this key");
  if (c->clock.end < c->clock.start)
    return WH_CASE_FAULT(c, "case.time.end_time: %g lies before the start, %g", c->clock.end, c->clock.start);
  if (!isfinite(c->clock.end - c->clock.start))
    return WH_CASE_FAULT(c, "case.time.end_time: %g lies too far from the start", c->clock.end);
  if (c->clock.min_step > c->clock.max_step)
    return WH_CASE_FAULT(c, "case.time.min_timestep: exceeds max_timestep");
  return WHORL_OK;
}
