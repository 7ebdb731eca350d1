/* Fields on the fluid and the solids that conduct. They are vectors on the parted mesh, so they may jump from
 * one part to the next, and no derivative is averaged across. The flow's own are zero in a solid, but for the
 * scalars that live there. All calls are collective, but for the first. */
#ifndef WH_SIM_SOLID_FIELDS_H
#define WH_SIM_SOLID_FIELDS_H

#include "sim/fields.h"

/* Whether it depends on a scalar that lives in solids. Accepts NULL. */
bool wh_field_has_solids(const wh_field *field);

/* The fields of that kind, which are made when they are first asked for. They have no names of their own. */
whorl_status wh_fields_with_solids(wh_fields *fields, wh_fields **out);

/* Replaces a field of the fluid by the same on the parted mesh. Leaves any other, and NULL. */
whorl_status wh_field_lift(wh_field **field);

/* Of a scalar with solids. The conductivity is in units of that in its settings. */
whorl_status wh_fields_of_conduction(wh_fields *fields, wh_flow_field scalar, wh_field **values,
                                     wh_field *gradient[3], wh_field **conductivity);

/* As wh_field_read over the elements of the mesh's `whole`: of `derived`, or of the flow's own field if that
 * is NULL. */
whorl_status wh_read_with_solids(wh_flow *flow, wh_flow_field own, wh_field *derived, double *values);

/* The inside, for fields.c. */

/* The lists are on the device, and have an entry for each node, as in gs/pick.sweeps.h. */
typedef struct wh_parts {
  wh_space *space;
  const int32_t *of_fluid;  /* or zero */
  const int32_t *of_either; /* of the fluid, or else of the whole */
  const int32_t *of_copies; /* of a split vector of the whole */
} wh_parts;

/* Computes a field that is taken from the flow, or from a field of the fluid. */
whorl_status wh_extend_field(wh_field *field);

#endif
