/* -2 W x (u - wind) */
#include "config/tables.h"
#include "equation/source.h"
#include "mesh/parts.h"
#include "sem/vector.h"
#include <math.h>

static const wh_key keys[] = {{"rotation_vector", WH_NUMBER, 3},
                              {"omega", WH_NUMBER},
                              {"phi", WH_NUMBER, RANGE(-90, 90)},
                              {"f", WH_NUMBER},
                              {"geostrophic_wind", WH_NUMBER, 3, .preset = "[0, 0, 0]"},
                              {0}};

typedef struct {
  double vector[3], wind[3]; /* the first is -2 W */
} coriolis;

static whorl_status read_force(const wh_entry *entry, wh_source *source) {
  json_object *json = entry->json;
  coriolis *own = source->own;
  const int ways = !!wh_member(json, "rotation_vector") + !!wh_member(json, "omega") + !!wh_member(json, "f");
  if (ways != 1 || !wh_member(json, "omega") != !wh_member(json, "phi"))
    return WH_ENTRY_FAULT(entry, ": %s", "give one of rotation_vector, omega with phi, and f");
  const double omega = wh_number(json, "omega"), latitude = wh_number(json, "phi") * M_PI / 180;
  for (int x = 0; x < 3; x++) own->vector[x] = -2 * wh_number_at(json, "rotation_vector", x);
  own->vector[1] -= 2 * omega * cos(latitude);
  own->vector[2] -= 2 * omega * sin(latitude) + wh_number(json, "f");
  wh_triple(json, "geostrophic_wind", own->wind);
  if (own->vector[1] != 0 || own->vector[2] != 0) source->off_axis_key = entry->key;
  return WHORL_OK;
}

static bool suits_axis(const wh_source *source, const double axis[3]) {
  const coriolis *own = source->own;
  return wh_lies_along(own->vector, axis) && wh_lies_along(own->wind, axis);
}

static void add_force(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  const coriolis *own = self->own;
  const double *v = own->vector;
  const wh_real *u = wh_at_start(self->u);
  for (int c = 0; c < 3; c++) {
    const int next = (c + 1) % 3, last = (c + 2) % 3;
    if (v[next] != 0 || v[last] != 0)
      wh_affine_add(space, (wh_affine_args){.constant = v[last] * own->wind[next] - v[next] * own->wind[last],
                                            .c = {v[next], -v[last]},
                                            .x = {wh_field_of(space, u, last), wh_field_of(space, u, next)},
                                            .weight = space->mass,
                                            .y = wh_from(space, to, c * stride)});
  }
}

static whorl_status find_frequency(const wh_active_source *self, double *frequency) {
  const double *v = ((const coriolis *)self->own)->vector;
  *frequency = hypot(hypot(v[0], v[1]), v[2]);
  return WHORL_OK;
}

const wh_source_type wh_coriolis_source = {.key = {"coriolis", .keys = keys},
                                           .size = sizeof(coriolis),
                                           .read = read_force,
                                           .suits_axis = suits_axis,
                                           .add_at_start = add_force,
                                           .stiffness = WH_OSCILLATION,
                                           .title = "the Coriolis force",
                                           .frequency = find_frequency};
