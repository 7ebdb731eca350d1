/* No flow through the boundary, and no friction along it. */
#include "config/tables.h"
#include "equation/condition.h"

const wh_condition_type wh_symmetry_condition = {
    .key = {"symmetry"}, .fixes = WH_FIXES_NORMAL, .is_mirror = true, .code = 4, .strength = 4};
