/* A wall that moves with the mesh. It may drive the mesh too: by formulas, or as a rigid body on springs. */
#include "config/tables.h"
#include "equation/condition.h"
#include "motion/driver.h"
#include <math.h>

#define SPRING_KEYS                                                                                          \
  {"stiffness", WH_NUMBER, .preset = "0", FROM(0)}, {"damping", WH_NUMBER, .preset = "0", FROM(0)},          \
      {"position", WH_NUMBER, .preset = "0"}, {"velocity", WH_NUMBER, .preset = "0"}, {                      \
    "force", WH_FORMULA, .preset = "\"0\""                                                                   \
  }

static const wh_key spring[] = {SPRING_KEYS, {0}};
static const wh_key rotation[] = {{"inertia", WH_POSITIVE, .required = true},
                                  {"center", WH_NUMBER, 3, .required = true},
                                  {"axis", WH_NUMBER, 3, .preset = "[0, 0, 1]"},
                                  SPRING_KEYS,
                                  {0}};
static const wh_key body[] = {{"mass", WH_POSITIVE},
                              {"x", WH_OBJECT, .keys = spring},
                              {"y", WH_OBJECT, .keys = spring},
                              {"z", WH_OBJECT, .keys = spring},
                              {"rotation", WH_OBJECT, .keys = rotation},
                              {0}};

static whorl_status read_axis(const wh_entry *entry, json_object *json, wh_driver *driver) {
  wh_triple(json, "center", driver->centre);
  wh_triple(json, "axis", driver->axis);
  const double length = hypot(driver->axis[0], hypot(driver->axis[1], driver->axis[2]));
  if (length == 0) return WH_ENTRY_FAULT(entry, ".body.rotation.axis: %s", "must not be zero");
  for (int x = 0; x < 3; x++) driver->axis[x] /= length;
  return WHORL_OK;
}

static whorl_status read_body(const wh_entry *entry, json_object *json, wh_driver *driver) {
  for (int n = 0; n < WH_BODY_FREEDOMS; n++) {
    const char *name = body[1 + n].name;
    json_object *own = wh_member(json, name);
    if (!own) continue;
    const wh_freedom *freedom = &driver->freedom[n];
    driver->is_body = true;
    driver->freedom[n] =
        (wh_freedom){.is_free = true,
                     .inertia = n == WH_ANGLE ? wh_number(own, "inertia") : wh_number(json, "mass"),
                     .damping = wh_number(own, "damping"),
                     .stiffness = wh_number(own, "stiffness"),
                     .position = wh_number(own, "position"),
                     .velocity = wh_number(own, "velocity"),
                     .force = wh_reader_formula(entry->reader, wh_text(own, "force"))};
    WH_CHECK(entry->reader->pool->status);
    if (freedom->inertia == 0)
      return WH_ENTRY_FAULT(entry, ".body.mass: is required, since it is free along %s", name);
    if (wh_formula_uses_position(freedom->force))
      return WH_ENTRY_FAULT(entry, ".body.%s.force: may depend on t alone", name);
    if (n == WH_ANGLE) WH_CHECK(read_axis(entry, own, driver));
  }
  return driver->is_body ? WHORL_OK
                         : WH_ENTRY_FAULT(entry, ".body: %s", "needs a way to move: x, y, z or rotation");
}

static whorl_status read_wall(const wh_entry *entry, wh_condition *condition) {
  wh_driver *driver = condition->own;
  json_object *given = wh_member(entry->json, "body");
  driver->key = entry->key;
  if (given && wh_member(entry->json, "displacement"))
    return WH_ENTRY_FAULT(entry, ": %s", "give displacement or body, not both");
  if (given) return read_body(entry, given, driver);
  return wh_member(entry->json, "displacement")
             ? wh_read_formulas(entry, entry->json, "displacement", driver->displacement)
             : WHORL_OK;
}

const wh_condition_type wh_moving_wall_condition = {
    .key = {"moving_wall", .keys = KEYS({"displacement", WH_FORMULA, 3}, {"body", WH_OBJECT, .keys = body})},
    .fixes = WH_FIXES_ALL,
    .has_values = true,
    .follows_mesh = true,
    .code = 1,
    .strength = 6,
    .size = sizeof(wh_driver),
    .read = read_wall};
