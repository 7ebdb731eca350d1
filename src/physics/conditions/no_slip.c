/* A wall at rest. */
#include "config/tables.h"
#include "equation/condition.h"

const wh_condition_type wh_no_slip_condition = {
    .key = {"no_slip", .keys = KEYS({"moving", .role = WH_LACKED})},
    .fixes = WH_FIXES_ALL,
    .code = 1,
    .strength = 6};
