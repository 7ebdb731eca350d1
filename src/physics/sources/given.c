/* Sources that are given outright: by numbers, by formulas, or by the user's callback. */
#include "config/tables.h"
#include "equation/source.h"

static whorl_status read_values(const wh_entry *entry, wh_source *source) {
  return wh_read_formulas(entry, entry->json, wh_member(entry->json, "values") ? "values" : "value",
                          source->value);
}

static whorl_status read_user(const wh_entry *entry, wh_source *source) {
  (void)source;
  return wh_need_callback(entry, WH_FOR_SOURCE);
}

#define GIVEN(how, ...)                                                                                      \
  { .key = {__VA_ARGS__}, .has_values = true, .read = (how), .add_at_end = wh_add_source_values }

const wh_source_type wh_constant_force_source =
    GIVEN(read_values, "constant", .keys = KEYS({"values", WH_NUMBER, 3, .required = true}));
const wh_source_type wh_expression_force_source =
    GIVEN(read_values, "expression", .keys = KEYS({"value", WH_FORMULA, 3, .required = true}));
const wh_source_type wh_constant_source =
    GIVEN(read_values, "constant", .keys = KEYS({"values", WH_NUMBER, 1, .required = true}));
const wh_source_type wh_expression_source =
    GIVEN(read_values, "expression", .keys = KEYS({"value", WH_FORMULA, .required = true}));
const wh_source_type wh_user_source = GIVEN(read_user, "user");
