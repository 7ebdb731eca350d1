/* A scalar's `solids`, and the regions that a case names. All calls are local. */
#ifndef WH_SIM_CASE_SOLIDS_H
#define WH_SIM_CASE_SOLIDS_H

#include "sim/case.h"

whorl_status wh_case_read_solids(const wh_entry *owner, wh_equation_settings *settings);

static inline json_object *wh_case_solids(const wh_case *c, int scalar) {
  return wh_member(wh_case_scalar(c, scalar), "solids");
}

static inline bool wh_case_has_solids(const wh_case *c) {
  for (int n = 0; n < c->flow.scalar_count; n++)
    if (wh_length(wh_case_solids(c, n)) > 0) return true;
  return false;
}

/* Marks the regions that conduct, in the mesh of the fluid. */
whorl_status wh_case_mark_solids(const wh_case *c, wh_mesh *mesh);

/* Gives the scalar its regions, and its conditions on the whole. Those are `given` in the order of the case,
 * and then the default. */
whorl_status wh_case_bind_solids(wh_case *c, const wh_entry *owner, const wh_mesh *mesh,
                                 const wh_condition *given, wh_equation_settings *settings);

/* Sets the flags of the regions that a list of labels or names means. A message begins with `key`. */
whorl_status wh_case_find_regions(whorl_context *ctx, const wh_mesh *mesh, json_object *list, const char *key,
                                  bool *regions);

#endif
