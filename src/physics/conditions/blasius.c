#include "physics/conditions/blasius.h"

#include "config/tables.h"
#include "equation/condition.h"
#include <math.h>

const wh_key wh_blasius_keys[] = {
    {"delta", WH_POSITIVE, .required = true},
    {"freestream_velocity", WH_NUMBER, 3, .required = true},
    {"approximation", WH_TEXT, .required = true, .choices = "linear, quadratic, cubic, quartic, sin, tanh"},
    {0}};

/* u/U in a boundary layer of thickness `delta`, as a formula in the coordinate `across`. */
static const char *blasius_shape(wh_reader *r, json_object *entry, char across) {
  const double delta = wh_number(entry, "delta");
  if (wh_text_is(entry, "approximation", "tanh")) /* the fit of Savas (2012) */
    return wh_reader_text(r, "tanh((0.33245*5.075*max(%c, 0)/%.17g)^(5/3))^(3/5)", across, delta);
  const char *e = wh_reader_text(r, "min(%c/%.17g, 1)", across, delta);
  if (!e || wh_text_is(entry, "approximation", "linear")) return e;
  if (wh_text_is(entry, "approximation", "quadratic")) return wh_reader_text(r, "2*%s - %s^2", e, e);
  if (wh_text_is(entry, "approximation", "cubic")) return wh_reader_text(r, "1.5*%s - 0.5*%s^3", e, e);
  if (wh_text_is(entry, "approximation", "quartic"))
    return wh_reader_text(r, "2*%s - 2*%s^3 + %s^4", e, e, e);
  return wh_reader_text(r, "sin(%.17g*%s)", M_PI / 2, e);
}

whorl_status wh_read_blasius(const wh_entry *entry, const wh_formula *velocity[3]) {
  wh_reader *r = entry->reader;
  int directions = 0;
  for (int i = 0; i < 3; i++) {
    const double speed = wh_number_at(entry->json, "freestream_velocity", i);
    const char *shape = speed != 0 ? blasius_shape(r, entry->json, "zxy"[i]) : NULL;
    velocity[i] = wh_reader_formula(r, shape ? wh_reader_text(r, "%.17g*(%s)", speed, shape) : "0");
    directions += speed != 0;
  }
  if (directions > 1) return WH_ENTRY_FAULT(entry, ".freestream_velocity: %s", "must lie along one axis");
  return r->pool->status;
}

static whorl_status read_profile(const wh_entry *entry, wh_condition *condition) {
  return wh_read_blasius(entry, condition->value);
}

const wh_condition_type wh_blasius_profile_condition = {.key = {"blasius_profile", .keys = wh_blasius_keys},
                                                        .fixes = WH_FIXES_ALL,
                                                        .has_values = true,
                                                        .code = 11,
                                                        .strength = 5,
                                                        .read = read_profile};
