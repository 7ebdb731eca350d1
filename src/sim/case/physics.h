/* Between the files that read the physics of a case. `key` is the path of an object, for messages. */
#ifndef WH_SIM_CASE_PHYSICS_H
#define WH_SIM_CASE_PHYSICS_H

#include "sim/case.h"

/* Item i of an array of numbers, or 0 if there is no array. */
static inline double wh_number_at(json_object *object, const char *key, int i) {
  return wh_member(object, key) ? json_object_get_double(wh_item(wh_member(object, key), i)) : 0;
}

/* The text of a formula that is a member, or item i of one. */
static inline const char *wh_text_at(json_object *object, const char *key, int i) {
  json_object *value = wh_member(object, key);
  return json_object_get_string(json_object_is_type(value, json_type_array) ? wh_item(value, i) : value);
}

/* Notes that the entry at `key` has a type that only a callback can serve. */
void wh_case_need_callback(wh_case *c, wh_callback_use use, const char *key, json_object *entry);

wh_solver_settings wh_case_read_solver(json_object *solver, int32_t max_iterations);

/* Sets `fields` formulas from a start of the type uniform, expression or point_zone, or else *by_user. */
whorl_status wh_case_read_start(wh_case *c, const char *key, json_object *start, int fields,
                                const wh_formula **formula, bool *by_user);

/* freeze, advection and source_terms of the fluid, which has three fields, or of a scalar. */
whorl_status wh_case_read_terms(wh_case *c, const char *key, json_object *owner, int fields, wh_terms *terms,
                                wh_filter *filter);

/* The scalars, the LES models, and the fields that act as eddy diffusivities. */
whorl_status wh_case_read_fields(wh_case *c);
whorl_status wh_case_bind_scalars(wh_case *c, const wh_mesh *mesh);

/* The path of scalar i. It may be NULL, as for wh_case_text. */
const char *wh_case_scalar_key(wh_case *c, int i);

/* Local. Refuses a formula that is not finite at a node where it is first used. */
whorl_status wh_case_try_formulas(wh_case *c, const wh_mesh *mesh);

whorl_status wh_case_check_point_zones(wh_case *c);

enum { WH_MAX_ZONE_TEXT = 60000 }; /* it leaves room for the rest of a formula */

/* The text of a formula that is 1 in the zone of this name, and 0 elsewhere. */
whorl_status wh_case_point_zone(wh_case *c, const char *key, const char *name, const char **text);

#endif
