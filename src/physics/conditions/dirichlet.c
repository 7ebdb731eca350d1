/* The velocity or a scalar is given: by numbers, by formulas, or by the user's callback. */
#include "config/tables.h"
#include "equation/condition.h"

#define DIRICHLET(name, its_code, how, ...)                                                                  \
  {                                                                                                          \
    .key = {name, __VA_ARGS__}, .fixes = WH_FIXES_ALL, .has_values = true, .code = (its_code),               \
    .strength = 5, .read = (how)                                                                             \
  }
#define VALUE(type, length)                                                                                  \
  { "value", type, length, .required = true, .sees_flow = (type) == WH_FORMULA }
#define WALL                                                                                                 \
  { "wall", WH_FLAG }

const wh_condition_type wh_velocity_value_condition =
    DIRICHLET("velocity_value", 2, wh_read_dirichlet_values, .keys = KEYS(VALUE(WH_NUMBER, 3), WALL));
const wh_condition_type wh_expression_velocity_condition =
    DIRICHLET("expression_velocity", 7, wh_read_dirichlet_values, .keys = KEYS(VALUE(WH_FORMULA, 3), WALL));
const wh_condition_type wh_user_velocity_condition =
    DIRICHLET("user_velocity", 7, wh_read_user_condition, .keys = KEYS(WALL));

const wh_condition_type wh_dirichlet_condition =
    DIRICHLET("dirichlet", 0, wh_read_dirichlet_values, .keys = KEYS(VALUE(WH_NUMBER, 0)));
const wh_condition_type wh_expression_dirichlet_condition =
    DIRICHLET("expression_dirichlet", 0, wh_read_dirichlet_values, .keys = KEYS(VALUE(WH_FORMULA, 0)));
const wh_condition_type wh_user_condition = DIRICHLET("user", 0, wh_read_user_condition, .keys = NULL);
const wh_condition_type wh_user_dirichlet_condition =
    DIRICHLET("user_dirichlet", 0, wh_read_user_condition, .keys = NULL);
