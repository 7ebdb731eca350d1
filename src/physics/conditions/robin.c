/* A scalar passes to its surroundings: the flux that enters is h (value - s). */
#include "config/tables.h"
#include "equation/condition.h"

static whorl_status read_robin(const wh_entry *entry, wh_condition *condition) {
  wh_reader *r = entry->reader;
  const char *given = wh_text(entry->json, "h");
  /* Beyond this it is a Dirichlet condition in any units, and would overflow the solver's single precision.
   */
  const char *h = wh_reader_text(r, "if((%s) > 1e20, 1e20, %s)", given, given);
  condition->transfer_key = wh_reader_text(r, "%s.h", entry->key);
  WH_CHECK(r->pool->status);
  condition->transfer = wh_reader_formula(r, h);
  condition->flux[0] = wh_reader_formula(r, wh_reader_text(r, "(%s)*(%s)", h, wh_text(entry->json, "value")));
  WH_CHECK(r->pool->status);
  if (wh_formula_is_constant(condition->transfer) &&
      wh_formula_value(condition->transfer, (double[3]){0}, 0) < 0)
    return WH_ENTRY_FAULT(entry, ".h: must not be negative, as %.80s is", given);
  return WHORL_OK;
}

const wh_condition_type wh_robin_condition = {
    .key = {"robin", .keys = KEYS({"h", WH_FORMULA, .required = true, .sees_flow = true},
                                  {"value", WH_FORMULA, .required = true, .sees_flow = true})},
    .has_flux = true,
    .read = read_robin};
