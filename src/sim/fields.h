/* Every field that a case can name: the flow's own, and those derived from them, which are computed when they
 * are asked for, once a step. docs/results.md lists the names. Each is a vector of the flow's space. */
#ifndef WH_SIM_FIELDS_H
#define WH_SIM_FIELDS_H

#include "sim/case.h"

typedef struct wh_fields wh_fields;
typedef struct wh_field wh_field;

whorl_status wh_fields_create(wh_case *c, wh_flow *flow, wh_fields **out); /* Collective. */
void wh_fields_destroy(wh_fields *fields);                                 /* Accepts NULL. */

/* The flow has changed. */
void wh_fields_expire(wh_fields *fields);

/* Local, and alike on all ranks. `name` may also be a formula of position, time and fields. A message begins
 * with `key`. */
whorl_status wh_fields_find(wh_fields *fields, const char *key, const char *name, wh_field **out);

const char *wh_field_name(const wh_field *field);

/* Collective. Device memory, valid until the next step. Uses the space's split vector and sums. */
whorl_status wh_field_values(wh_field *field, const double **values);

/* The fields that components add to the main field output, after the flow's own. NULL beyond the last. */
wh_field *wh_fields_added(const wh_fields *fields, int index);

#endif
