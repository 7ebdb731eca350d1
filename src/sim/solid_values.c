/* Fills the fields of the parted mesh from the flow. */
#include "sim/solid_fields.h"

#include "equation/conjugate.h"
#include "gs/pick.sweeps.h"

static whorl_status take_conductivity(wh_field *field) {
  const wh_parts *parts = field->all->parts;
  const wh_space *space = parts->space;
  const wh_equation *eq = wh_flow_conjugate(field->all->flow, field->index);
  const whorl_type type = eq->system->space->type;
  const wh_real *split;
  WH_CHECK(wh_conjugate_conductivity(eq, &split));
  const wh_pick_args pick = {
      .on = wh_sweep_over(space, space->count), .index = parts->of_copies, .x = split, .y = space->split};
  WH_SWEEP(space, type, pick, pick);
  wh_convert(space, 1, type, space->split, WHORL_FLOAT64, field->derive.out);
  return WHORL_OK;
}

whorl_status wh_extend_field(wh_field *field) {
  if (field->kind == WH_CONDUCTIVITY_FIELD) return take_conductivity(field);
  const wh_parts *parts = field->all->parts;
  const wh_space *space = parts->space;
  const bool is_own = field->kind == WH_OWN_FIELD;
  const wh_equation *eq = is_own ? wh_flow_conjugate(field->all->flow, field->index) : NULL;
  const double *fluid = field->derive.in[0];
  if (is_own) WH_CHECK(wh_flow_values(field->all->flow, field->index, &fluid));
  wh_pick_args pick = {.on = wh_sweep_over(space, space->count),
                       .index = eq ? parts->of_either : parts->of_fluid,
                       .x = fluid,
                       .other = eq ? wh_newest(wh_whole_of(eq)) : NULL,
                       .y = field->derive.out};
  if (eq && wh_is_single(eq->system->space)) { /* a split vector has room for three fields */
    wh_convert(wh_system_of(eq)->space, 1, WHORL_FLOAT32, pick.other, WHORL_FLOAT64, space->split);
    pick.other = space->split;
  }
  WH_SWEEP(space, WHORL_FLOAT64, pick, pick);
  return WHORL_OK;
}
