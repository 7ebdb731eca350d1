/* Buoyancy: -beta (scalar - reference) g */
#include "config/tables.h"
#include "equation/source.h"

#include "mesh/parts.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include <math.h>
#include <string.h>

static const wh_key keys[] = {{"g", WH_NUMBER, 3, .required = true},
                              {"reference_value", WH_NUMBER, .required = true},
                              {"beta", WH_NUMBER},
                              {"scalar_field", WH_TEXT},
                              {0}};

typedef struct {
  const char *scalar;
  double lift[3], size, reference; /* -beta g, and its length */
} buoyancy;

static whorl_status read_force(const wh_entry *entry, wh_source *source) {
  json_object *json = entry->json;
  buoyancy *own = source->own;
  const char *given = wh_text(json, "scalar_field");
  const char *name = given ? given : entry->scalar_count == 1 ? entry->scalar[0] : "temperature";
  for (int32_t n = 0; n < entry->scalar_count; n++)
    if (strcmp(entry->scalar[n], name) == 0) own->scalar = entry->scalar[n];
  if (!own->scalar)
    return WH_ENTRY_FAULT(entry, ".scalar_field: the case has no scalar named \"%.80s\"", name);
  own->reference = wh_number(json, "reference_value");
  const double beta = wh_member(json, "beta") ? wh_number(json, "beta") : 1 / own->reference;
  if (!isfinite(beta)) return WH_ENTRY_FAULT(entry, ".beta: %s", "is required if reference_value is 0");
  for (int x = 0; x < 3; x++) own->lift[x] = -beta * wh_number_at(json, "g", x);
  own->size = hypot(hypot(own->lift[0], own->lift[1]), own->lift[2]);
  if (own->size > 0)
    wh_info(entry->reader->ctx,
            "boussinesq: g points down, as in Neko 1.1, so fluid with a higher %s rises along (%g, %g, %g)",
            name, own->lift[0] / own->size + 0, own->lift[1] / own->size + 0, own->lift[2] / own->size + 0);
  return WHORL_OK;
}

static bool suits_axis(const wh_source *source, const double axis[3]) {
  return wh_lies_along(((const buoyancy *)source->own)->lift, axis);
}

static void add_force(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  const buoyancy *own = self->own;
  const wh_real *scalar = wh_at_start(wh_find_variable(self->system, own->scalar));
  for (int c = 0; c < 3; c++)
    if (own->lift[c] != 0)
      wh_affine_add(space, (wh_affine_args){.constant = -own->lift[c] * own->reference,
                                            .c = {own->lift[c]},
                                            .x = {scalar},
                                            .weight = space->mass,
                                            .y = wh_from(space, to, c * stride)});
}

/* The highest frequency of internal waves. A scalar with no history is frozen, and makes none. */
static whorl_status find_frequency(const wh_active_source *self, double *frequency) {
  const wh_space *space = self->system->space;
  const buoyancy *own = self->own;
  const wh_variable *scalar = wh_find_variable(self->system, own->scalar);
  if (!scalar->level[1]) return WHORL_OK;
  wh_real *slope = wh_borrow(space, 3);
  double steepest = 0;
  wh_gradient_of(space, wh_newest(scalar), slope);
  wh_lengths(space, slope, slope);
  const whorl_status st = wh_largest_of(space, slope, 0, &steepest);
  wh_return(space, slope);
  *frequency = sqrt(own->size * steepest);
  return st;
}

const wh_source_type wh_boussinesq_source = {.key = {"boussinesq", .keys = keys},
                                             .size = sizeof(buoyancy),
                                             .read = read_force,
                                             .suits_axis = suits_axis,
                                             .add_at_start = add_force,
                                             .stiffness = WH_WAVE,
                                             .title = "buoyancy",
                                             .frequency = find_frequency};
