/* Sources that are given outright: by numbers, by formulas, or by the user's callback. */
#include "config/tables.h"
#include "equation/source.h"

#define COUPLED .has_values = true, .finds_sink = true, .add_at_end = wh_add_source_values

/* For formulas that use the field that they act on. */
static const wh_source_type implicit_source = {COUPLED, .is_implicit = true};
static const wh_source_type explicit_source = {COUPLED, .stiffness = WH_DECAY, .follows_flow = true,
                                               .title = "a force that depends on the velocity",
                                               .add_decay = wh_add_source_sink};

static whorl_status read_values(const wh_entry *entry, wh_source *source) {
  WH_CHECK(wh_read_formulas(entry, entry->json, wh_member(entry->json, "values") ? "values" : "value",
                            source->value));
  const bool is_implicit = entry->components == 1 || wh_flag(entry->json, "implicit");
  for (int c = 0; c < entry->components; c++) {
    const char component[] = {"uvw"[c], '\0'};
    if (wh_formula_find_input(source->value[c], entry->components == 1 ? entry->field : component) >= 0)
      source->type = is_implicit ? &implicit_source : &explicit_source;
  }
  return WHORL_OK;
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
    GIVEN(read_values, "expression",
          .keys = KEYS({"value", WH_FORMULA, 3, .required = true, .sees_flow = true},
                       {"implicit", WH_FLAG, .preset = "false"}));
const wh_source_type wh_constant_source =
    GIVEN(read_values, "constant", .keys = KEYS({"values", WH_NUMBER, 1, .required = true}));
const wh_source_type wh_expression_source = GIVEN(
    read_values, "expression", .keys = KEYS({"value", WH_FORMULA, .required = true, .sees_flow = true}));
const wh_source_type wh_user_source = GIVEN(read_user, "user");
