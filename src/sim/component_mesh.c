#include "sim/component.h"

#include "mesh/shift.h"

whorl_status wh_component_follow_mesh(wh_component *self, whorl_status (*renew)(wh_component *self)) {
  if (self->shape == wh_mesh_moves(self->mesh)) return WHORL_OK;
  self->shape = wh_mesh_moves(self->mesh);
  WH_CHECK(wh_flow_show_mesh(self->flow));
  wh_pool_free(&self->shaped);
  return renew(self);
}
