#include "equation/condition.h"

#include "mesh/parts.h"

const wh_condition_type wh_no_flux_condition = {.fixes = WH_FIXES_NOTHING};

const wh_driver *wh_driver_of(const wh_condition *condition) {
  const wh_driver *driver = condition->type->follows_mesh ? condition->own : NULL;
  return driver && (driver->is_body || driver->displacement[0]) ? driver : NULL;
}

bool wh_is_wall(const wh_condition *condition) {
  const wh_condition_type *type = condition->type;
  if (type->follows_mesh) return true;
  if (condition->wall != WH_BY_TYPE) return condition->wall == WH_WALL;
  if (type->fixes != WH_FIXES_ALL) return type->fixes == WH_FIXES_NORMAL && type->apply;
  for (int c = 0; c < 3 && type->has_values; c++)
    if (!wh_formula_is_zero(condition->value[c])) return false;
  return true;
}

void wh_told_velocity(const wh_condition *condition, const double position[3], const double outward[3],
                      double time, double u[3]) {
  const double size = sqrt(wh_dot(outward, outward));
  for (int c = 0; c < 3; c++)
    u[c] = condition->bulk
               ? -wh_formula_value(condition->bulk, position, time) * (size > 0 ? outward[c] / size : 0)
               : wh_formula_value(condition->value[c], position, time);
}

whorl_status wh_read_dirichlet_values(const wh_entry *entry, wh_condition *condition) {
  return wh_read_formulas(entry, entry->json, "value", condition->value);
}

whorl_status wh_read_user_condition(const wh_entry *entry, wh_condition *condition) {
  (void)condition;
  return wh_need_callback(entry, WH_FOR_BOUNDARY);
}

whorl_status wh_read_condition(const wh_key *const *kinds, const wh_entry *entry, wh_condition *condition) {
  const wh_key *kind;
  WH_CHECK(wh_entry_kind(kinds, entry, &kind));
  const wh_condition_type *type = condition->type = (const wh_condition_type *)kind;
  if (wh_member(entry->json, "wall")) condition->wall = wh_flag(entry->json, "wall") ? WH_WALL : WH_NO_WALL;
  if (type->size > 0) condition->own = wh_pool_host(entry->reader->pool, 1, type->size, "boundary condition");
  WH_CHECK(entry->reader->pool->status);
  return type->read ? type->read(entry, condition) : WHORL_OK;
}
