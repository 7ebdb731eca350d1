/* A flux is given: a scalar's, or the stress on the fluid along a wall that lets nothing through. */
#include "config/tables.h"
#include "equation/condition.h"

static whorl_status read_flux(const wh_entry *entry, wh_condition *condition) {
  return wh_read_formulas(entry, entry->json, entry->components == 1 ? "flux" : "value", condition->flux);
}

const wh_condition_type wh_neumann_condition = {
    .key = {"neumann", .keys = KEYS({"flux", WH_FORMULA, .required = true, .sees_flow = true})},
    .has_flux = true,
    .read = read_flux};

const wh_condition_type wh_shear_stress_condition = {
    .key = {"shear_stress", .keys = KEYS({"value", WH_FORMULA, 3, .required = true, .sees_flow = true})},
    .fixes = WH_FIXES_NORMAL,
    .has_flux = true,
    .code = 9,
    .strength = 1,
    .read = read_flux};
