#include "sim/components/reference.h"

#include <math.h>

whorl_status wh_read_free_stream(const wh_component *self, wh_free_stream *stream) {
  *stream = (wh_free_stream){.entry = wh_member(self->entry, "reference")};
  stream->is_given = stream->entry != NULL;
  if (!stream->is_given) return WHORL_OK;
  double *velocity = stream->direction;
  wh_triple(stream->entry, "velocity", velocity);
  stream->speed = hypot(velocity[0], hypot(velocity[1], velocity[2]));
  const bool has_density = wh_member(stream->entry, "density");
  if (self->c->flow.density && !has_density)
    return WH_CASE_FAULT(self->c,
                         "reference.density: this key is required, since the fluid's density varies");
  stream->dynamic_pressure =
      (has_density ? wh_number(stream->entry, "density") : self->c->flow.velocity.inertia) * stream->speed *
      stream->speed / 2;
  if (!isnormal(stream->dynamic_pressure))
    return WH_CASE_FAULT(self->c, "reference.velocity: cannot have the speed %g", stream->speed);
  for (int x = 0; x < 3; x++) velocity[x] /= stream->speed;
  return WHORL_OK;
}
