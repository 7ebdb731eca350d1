#include "sim/component.h"

#include "sim/solid_fields.h"

whorl_status wh_component_take_solids(wh_component *self) {
  WH_CHECK(wh_fields_with_solids(self->fields, &self->fields));
  self->mesh = wh_fields_space(self->fields)->mesh;
  return WHORL_OK;
}

whorl_status wh_component_follow_solids(wh_component *self, int count, wh_field **field) {
  bool any = self->mesh->has_solids;
  for (int n = 0; n < count; n++) any |= wh_field_has_solids(field[n]);
  if (!any) return WHORL_OK;
  for (int n = 0; n < count; n++) WH_CHECK(wh_field_lift(field + n));
  return wh_component_take_solids(self);
}
